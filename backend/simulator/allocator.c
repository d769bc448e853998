/* The entry of an allocating function notes its arguments and its stack pointer. Every return in
 * the program compares the stack pointer with that, so the call is seen to end whichever way it
 * takes, tail calls included. Calls that the allocator makes of itself meanwhile are ignored. */
#include "simulator/allocator.h"

#include "simulator/channel.h"
#include "simulator/ir.h"
#include "simulator/machine.h"

#include <pub_tool_debuginfo.h>
#include <pub_tool_options.h>
#include <pub_tool_oset.h>

/* A block is named by its few innermost callers. */
#define STACK_BYTES (16 * 1024UL)
#define NO_CALL (~0UL)

typedef enum {
  MALLOC,
  CALLOC,
  REALLOC,
  MEMALIGN,
  POSIX_MEMALIGN,
  FREE,
} Signature;

typedef struct {
  Addr sp; /* at its entry; NO_CALL if the thread is not in the allocator */
  SizeT size;
  Addr old_block;      /* that it replaces, or 0 */
  Addr result_pointer; /* where it puts the block, or 0 if it returns it */
} Call;

static const struct {
  const HChar *name;
  Signature signature;
} functions[] = {
    {"malloc", MALLOC},
    {"valloc", MALLOC},
    {"calloc", CALLOC},
    {"realloc", REALLOC},
    {"memalign", MEMALIGN},
    {"aligned_alloc", MEMALIGN},
    {"free", FREE},
    {"posix_memalign", POSIX_MEMALIGN},
    {"operator new", MALLOC},
    {"operator new[]", MALLOC},
    {"operator delete", FREE},
    {"operator delete[]", FREE},
};

static SizeT least_block_bytes;
static OSet *live_blocks; /* the addresses of those that were reported */
static Call *calls;       /* by ThreadId */
/* That of the running thread's call, where the translated code reads it. */
static Addr running_call_sp = NO_CALL;

void
fw_allocator_init(SizeT least_bytes)
{
  least_block_bytes = least_bytes;
  live_blocks = VG_(OSetWord_Create)(VG_(malloc), "fw.blocks", VG_(free));
  calls = VG_(malloc)("fw.calls", VG_N_THREADS * sizeof *calls);
  for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
    calls[thread] = (Call){.sp = NO_CALL};

  /* So that a function starts a block of code, where all registers are up to date. */
  VG_(clo_vex_control).guest_chase = False;
}

Bool
fw_allocator_is_followed(void)
{
  return calls != NULL;
}

void
fw_allocator_switch_to(ThreadId thread)
{
  if (calls)
    running_call_sp = calls[thread].sp;
}

void
fw_allocator_end_thread(ThreadId thread)
{
  if (calls)
    calls[thread].sp = NO_CALL;
}

static void
report_free(Addr block)
{
  FwFreeMessage message = {.address = block};

  if (VG_(OSetWord_Remove)(live_blocks, block))
    fw_channel_send(FW_MESSAGE_FREE, &message, sizeof message, NULL, 0);
}

static void
report_allocation(Addr block, SizeT size, Addr ip, Addr sp)
{
  FwAllocationMessage message = {.address = block, .size = size, .ip = ip};

  if (!VG_(OSetWord_Contains)(live_blocks, block))
    VG_(OSetWord_Insert)(live_blocks, block);
  fw_machine_read_registers(&message.registers, ip, sp);
  fw_channel_send_with_stack(FW_MESSAGE_ALLOCATION, fw_now(), &message, sizeof message, sp,
                             STACK_BYTES);
}

static void
on_entry(UWord signature)
{
  ThreadId thread = VG_(get_running_tid)();
  Call call = {.sp = VG_(get_SP)(thread)};

  if (running_call_sp != NO_CALL)
    return;
  switch (signature) {
  case MALLOC:
    call.size = fw_machine_argument(0);
    break;
  case CALLOC:
    call.size = fw_machine_argument(0) * fw_machine_argument(1);
    break;
  case REALLOC:
    call.old_block = fw_machine_argument(0);
    call.size = fw_machine_argument(1);
    break;
  case MEMALIGN:
    call.size = fw_machine_argument(1);
    break;
  case POSIX_MEMALIGN:
    call.result_pointer = fw_machine_argument(0);
    call.size = fw_machine_argument(2);
    break;
  default:
    report_free(fw_machine_argument(0));
    return;
  }
  /* Another thread may get the old block's address before this call returns. A realloc() that fails
   * therefore leaves its block without a name. */
  if (call.old_block)
    report_free(call.old_block);
  calls[thread] = call;
  running_call_sp = call.sp;
}

/* The block that @call made, or 0. */
static Addr
result_of(const Call *call)
{
  if (!call->result_pointer)
    return fw_machine_result();
  if ((Int)fw_machine_result() != 0 ||
      !VG_(am_is_valid_for_client)(call->result_pointer, sizeof(Addr), VKI_PROT_READ))
    return 0;
  return *(const Addr *)call->result_pointer;
}

static void
on_return(Addr ip, Addr sp)
{
  Call *call = &calls[VG_(get_running_tid)()];
  /* Otherwise an exception or longjmp() has left the allocator. */
  Bool has_returned = sp == call->sp + FW_RETURN_ADDRESS_BYTES;

  call->sp = NO_CALL;
  running_call_sp = NO_CALL;
  if (has_returned && call->size >= least_block_bytes && result_of(call))
    report_allocation(result_of(call), call->size, ip, sp);
}

/* @symbol may go on with its parameters or its version. */
static Bool
is_called(const HChar *symbol, const HChar *name)
{
  SizeT length = VG_(strlen)(name);

  if (VG_(strncmp)(symbol, name, length) != 0)
    return False;
  /* Placement new allocates nothing. */
  if (VG_(strstr)(symbol, ", void*)"))
    return False;
  return symbol[length] == '\0' || symbol[length] == '(' || symbol[length] == '@';
}

void
fw_allocator_instrument_entry(IRSB *block, Addr address)
{
  const HChar *symbol;

  if (!calls || !VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &symbol))
    return;
  for (UInt i = 0; i < FW_N_ELEMENTS(functions); i++)
    if (is_called(symbol, functions[i].name))
      fw_ir_call(block, NULL, on_entry, mkIRExprVec_1(fw_ir_word(functions[i].signature)));
}

void
fw_allocator_instrument_return(IRSB *block, const VexGuestLayout *layout)
{
  IRExpr *sp, *call_sp;

  if (!calls)
    return;
  sp = fw_ir_assign(block, IRExpr_Get(layout->offset_SP, Ity_I64));
  call_sp = fw_ir_load(block, fw_ir_word((UWord)&running_call_sp));
  fw_ir_call(block, fw_ir_binary(block, Iop_CmpLT64U, call_sp, sp), on_return,
             mkIRExprVec_2(block->next, sp));
}
