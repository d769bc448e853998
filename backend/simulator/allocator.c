/* The entry of an allocating function notes its arguments and its stack pointer. Every return in
 * the program compares the stack pointer with that, so the call is seen to end whichever way it
 * takes, tail calls included. Calls that the allocator makes of itself meanwhile are ignored. */
#include "simulator/allocator.h"

#include "simulator/allocator-functions.h"
#include "simulator/ir.h"
#include "simulator/machine.h"

#include <pub_tool_options.h>

#define NO_CALL (~0UL)
#define MAP_NORESERVE 0x4000
#define MAP_FAILED (~0UL)

typedef struct {
  Addr sp; /* at its entry; NO_CALL if the thread is not in the allocator */
  FwCallKind kind;
  SizeT size;
  Addr result_pointer; /* where it puts the block, or 0 if it returns it */

  /* The block that it replaces, or 0. */
  Addr old_block;
  SizeT old_size; /* known only for a mapping */
  ULong old_serial;
} Call;

static Call *calls; /* by ThreadId */
/* That of the running thread's call, where the translated code reads it. */
static Addr running_call_sp = NO_CALL;

void
fw_allocator_init(FwBlockOptions options)
{
  fw_blocks_init(options);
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

/* @number counts from 1, and 0 gives @otherwise. */
static UWord
argument(UChar number, UWord otherwise)
{
  return number > 0 ? fw_machine_argument(number - 1) : otherwise;
}

static Call
read_call(const FwAllocatorFunction *function)
{
  Call call = {
      .sp = VG_(get_SP)(VG_(get_running_tid)()),
      .kind = function->kind,
      .result_pointer = argument(function->result_pointer, 0),
      .old_block = argument(function->old_block, 0),
      .old_size = argument(function->old_size, 0),
  };

  /* Such a call fails. */
  if (__builtin_mul_overflow(argument(function->size, 0), argument(function->count, 1), &call.size))
    call.size = ~0UL;
  return call;
}

/* Whether a call of mmap() makes what the program uses as a heap block. A reservation holds no
 * memory. The preloaded library has the same rule. */
static Bool
maps_a_block(const Call *call)
{
  UWord protection = fw_machine_argument(2);
  UWord flags = fw_machine_argument(3);

  if (!(flags & VKI_MAP_ANONYMOUS) || !(protection & VKI_PROT_WRITE) || (flags & MAP_NORESERVE))
    return False;
  return !fw_is_runtime_code(fw_machine_return_address(call->sp));
}

static void
on_entry(const FwAllocatorFunction *function)
{
  Call call = read_call(function);

  /* A call that is not below the running one shows that an exception has left that. */
  if (running_call_sp != NO_CALL && call.sp <= running_call_sp)
    return;
  /* It is not waited for, so what it calls is seen. That frees the same block again, in vain. */
  if (call.kind == FW_CALL_FREES) {
    fw_blocks_free(call.old_block);
    return;
  }
  if (call.kind == FW_CALL_MAPS && !maps_a_block(&call))
    return;
  if (call.old_block)
    call.old_serial = fw_blocks_serial(call.old_block);
  calls[VG_(get_running_tid)()] = call;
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

/* A realloc() that fails keeps its block, so that ends only now. Meanwhile, another thread may have
 * got its address for a new one. */
static void
finish_allocating(const Call *call, const FwNewBlock *block)
{
  Bool has_freed = block->address != 0 || call->size == 0;

  if (has_freed && call->old_serial != 0 && fw_blocks_serial(call->old_block) == call->old_serial)
    fw_blocks_free(call->old_block);
  if (block->address != 0)
    fw_blocks_add(block);
}

static void
finish_mapping(const Call *call, const FwNewBlock *block)
{
  Bool has_failed =
      call->kind == FW_CALL_UNMAPS ? (Int)block->address != 0 : block->address == MAP_FAILED;

  if (has_failed)
    return;
  fw_blocks_unmap(call->old_block, call->old_size);
  if (call->kind == FW_CALL_MAPS || (call->kind == FW_CALL_REMAPS && call->old_serial != 0))
    fw_blocks_add(block);
}

static void
on_return(Addr ip, Addr sp)
{
  Call *call = &calls[VG_(get_running_tid)()];
  FwNewBlock block = {
      .size = call->size,
      .is_mapping = call->kind != FW_CALL_ALLOCATES,
      .ip = ip,
      .sp = sp,
  };
  /* Otherwise an exception or longjmp() has left the allocator. */
  Bool has_returned = sp == call->sp + FW_RETURN_ADDRESS_BYTES;

  call->sp = NO_CALL;
  running_call_sp = NO_CALL;
  if (!has_returned)
    return;
  block.address = result_of(call);
  if (block.is_mapping)
    finish_mapping(call, &block);
  else
    finish_allocating(call, &block);
}

void
fw_allocator_instrument_entry(IRSB *block, Addr address)
{
  const FwAllocatorFunction *function = calls ? fw_allocator_function_at(address) : NULL;

  if (function)
    fw_ir_call(block, NULL, on_entry, mkIRExprVec_1(fw_ir_word((UWord)function)));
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
