/* A block has one entry and several exits. It gets three kinds of code:
 *
 *   at its entry         if (n_accesses + its accesses > check_at) fw_on_block();
 *   before an access     if (loadable[set of its first byte] != line of its last byte)
 * fw_on_load(); before an exit       n_accesses += the accesses since the exit before;
 *
 * An access that lies in two lines always makes the call, because the line of its last byte belongs
 * to another set. */
#include "simulator/instrument.h"

#include "simulator/accesses.h"
#include "simulator/allocator.h"
#include "simulator/ir.h"

/* A larger access, such as xsave's, is simulated by its start. */
#define LARGEST_ACCESS FW_SIMULATED_LINE_BYTES

typedef struct {
  IRExpr *address; /* NULL if the statement makes no access */
  IRExpr *guard;   /* NULL if it always makes it */
  Int size;
  Bool is_store, is_locked;
} Access;

typedef struct {
  const IRSB *original;
  IRSB *block;
  Int sp_offset;
  UInt n_l1_sets;
  UInt n_uncounted; /* accesses since n_accesses was last brought up to date */

  /* Of the current instruction. */
  Addr ip;
  IRExpr *new_sp;         /* what it has put in the stack pointer, or NULL */
  IRExpr *stored_address; /* where it has been found to store, or NULL */
} Instrumenter;

static Bool
is_always_true(const IRExpr *guard)
{
  return guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1;
}

static Int
size_of(const IRSB *block, const IRExpr *value)
{
  return sizeofIRType(typeOfIRExpr(block->tyenv, value));
}

static Access
access_of_guarded_load(const IRLoadG *load)
{
  IRType widened, loaded;

  typeOfIRLoadGOp(load->cvt, &widened, &loaded);
  return (Access){.address = load->addr, .guard = load->guard, .size = sizeofIRType(loaded)};
}

static Access
access_of_swap(const IRSB *block, const IRCAS *swap)
{
  Int n_words = swap->dataHi ? 2 : 1;

  return (Access){
      .address = swap->addr,
      .size = n_words * size_of(block, swap->dataLo),
      .is_store = True,
      .is_locked = True,
  };
}

/* VEX leaves some instructions to functions of its own, which declare what they access. */
static Access
access_of_helper(const IRDirty *call)
{
  if (call->mFx == Ifx_None)
    return (Access){0};
  return (Access){
      .address = call->mAddr,
      .guard = is_always_true(call->guard) ? NULL : call->guard,
      .size = FW_MIN(call->mSize, LARGEST_ACCESS),
      .is_store = call->mFx != Ifx_Read,
  };
}

static Access
access_of(const IRSB *block, const IRStmt *statement)
{
  const IRExpr *value;
  const IRStoreG *store;

  switch (statement->tag) {
  case Ist_WrTmp:
    value = statement->Ist.WrTmp.data;
    if (value->tag != Iex_Load)
      return (Access){0};
    return (Access){.address = value->Iex.Load.addr, .size = sizeofIRType(value->Iex.Load.ty)};
  case Ist_Store:
    return (Access){
        .address = statement->Ist.Store.addr,
        .size = size_of(block, statement->Ist.Store.data),
        .is_store = True,
    };
  case Ist_LoadG:
    return access_of_guarded_load(statement->Ist.LoadG.details);
  case Ist_StoreG:
    store = statement->Ist.StoreG.details;
    return (Access){
        .address = store->addr,
        .guard = store->guard,
        .size = size_of(block, store->data),
        .is_store = True,
    };
  case Ist_CAS:
    return access_of_swap(block, statement->Ist.CAS.details);
  case Ist_Dirty:
    return access_of_helper(statement->Ist.Dirty.details);
  default:
    return (Access){0};
  }
}

static Bool
is_same_operand(const IRExpr *a, const IRExpr *b)
{
  return a && b && eqIRAtom(a, b);
}

/* An instruction that loads and then stores the same bytes makes one access, which is that store.
 * Returns the access of statement @index, as such a store if it is the load. */
static Access
merge_with_later_store(const IRSB *block, Int index, Access access)
{
  for (Int i = index + 1; i < block->stmts_used && block->stmts[i]->tag != Ist_IMark; i++) {
    Access later = access_of(block, block->stmts[i]);

    if (later.is_store && !later.guard && later.size == access.size &&
        is_same_operand(later.address, access.address))
      return later;
  }
  return access;
}

/* At least as many as the block makes. */
static UInt
count_accesses(const IRSB *block)
{
  UInt count = 0;

  for (Int i = 0; i < block->stmts_used; i++)
    if (access_of(block, block->stmts[i]).address)
      count++;
  return count;
}

static void
add_entry_check(Instrumenter *instrumenter)
{
  IRSB *block = instrumenter->block;
  UInt most = count_accesses(instrumenter->original);
  IRExpr *so_far, *at_exit, *check_at;

  if (most == 0)
    return;
  so_far = fw_ir_load(block, fw_ir_word((UWord)&fw_fast_path.n_accesses));
  at_exit = fw_ir_binary(block, Iop_Add64, so_far, fw_ir_word(FW_MIN(most, FW_MAX_BLOCK_ACCESSES)));
  check_at = fw_ir_load(block, fw_ir_word((UWord)&fw_fast_path.check_at));
  fw_ir_call(block, fw_ir_binary(block, Iop_CmpLT64U, check_at, at_exit), fw_on_block,
             mkIRExprVec_0());
}

static void
add_count(Instrumenter *instrumenter)
{
  IRSB *block = instrumenter->block;
  IRExpr *counter = fw_ir_word((UWord)&fw_fast_path.n_accesses);
  IRExpr *sum;

  if (instrumenter->n_uncounted == 0)
    return;
  sum = fw_ir_binary(block, Iop_Add64, fw_ir_load(block, counter),
                     fw_ir_word(instrumenter->n_uncounted));
  addStmtToIRSB(block, IRStmt_Store(Iend_LE, counter, sum));
  instrumenter->n_uncounted = 0;
}

/* The condition that @access is not one that FwFastPath allows. */
static IRExpr *
misses_fast_path(Instrumenter *instrumenter, Access access)
{
  /* The set's number times the size of a word, with one shift and one mask. */
  const UChar word_shift = 3;
  UWord offset_mask = (UWord)(instrumenter->n_l1_sets - 1) << word_shift;
  const UWord *table = access.is_store ? fw_fast_path.storable : fw_fast_path.loadable;
  IRSB *block = instrumenter->block;
  IRExpr *shifted = fw_ir_shift_right(block, access.address, FW_LINE_SHIFT - word_shift);
  IRExpr *offset = fw_ir_binary(block, Iop_And64, shifted, fw_ir_word(offset_mask));
  IRExpr *entry = fw_ir_binary(block, Iop_Add64, offset, fw_ir_word((UWord)table));
  IRExpr *last_byte = fw_ir_binary(block, Iop_Add64, access.address, fw_ir_word(access.size - 1));
  IRExpr *last_line = fw_ir_shift_right(block, last_byte, FW_LINE_SHIFT);

  return fw_ir_binary(block, Iop_CmpNE64, last_line, fw_ir_load(block, entry));
}

static void
add_access(Instrumenter *instrumenter, Access access)
{
  IRSB *block = instrumenter->block;
  /* A push or a call lowers the stack pointer before it stores. The unwind rules for its address
   * are those from before the instruction. */
  Bool is_push = access.is_store && is_same_operand(access.address, instrumenter->new_sp);
  FwAccessSite site = {
      .ip = instrumenter->ip,
      .size = access.size,
      .pushed_bytes = is_push ? access.size : 0,
      .is_store = access.is_store,
      .is_locked = access.is_locked,
  };
  IRExpr **arguments = mkIRExprVec_2(access.address, fw_ir_word(site.packed));

  if (access.guard) {
    fw_ir_call(block, access.guard, fw_on_uncounted_access, arguments);
    return;
  }
  if (access.is_store)
    fw_ir_call(block, misses_fast_path(instrumenter, access), fw_on_store, arguments);
  else
    fw_ir_call(block, misses_fast_path(instrumenter, access), fw_on_load, arguments);
  instrumenter->n_uncounted++;
}

/* Adds what goes before the original's statement @index. */
static void
instrument_statement(Instrumenter *instrumenter, Int index)
{
  const IRStmt *statement = instrumenter->original->stmts[index];
  Access access = access_of(instrumenter->original, statement);

  if (statement->tag == Ist_IMark) {
    instrumenter->ip = statement->Ist.IMark.addr;
    instrumenter->new_sp = NULL;
    instrumenter->stored_address = NULL;
  } else if (statement->tag == Ist_Put && statement->Ist.Put.offset == instrumenter->sp_offset) {
    instrumenter->new_sp = statement->Ist.Put.data;
  } else if (statement->tag == Ist_Exit) {
    add_count(instrumenter);
  } else if (access.address && !is_same_operand(access.address, instrumenter->stored_address)) {
    if (!access.is_store && !access.guard)
      access = merge_with_later_store(instrumenter->original, index, access);
    if (access.is_store)
      instrumenter->stored_address = access.address;
    add_access(instrumenter, access);
  }
}

IRSB *
fw_instrument(IRSB *original, const VexGuestLayout *layout, UInt n_l1_sets)
{
  Instrumenter instrumenter = {
      .original = original,
      .block = deepCopyIRSBExceptStmts(original),
      .sp_offset = layout->offset_SP,
      .n_l1_sets = n_l1_sets,
  };
  IRSB *block = instrumenter.block;
  Int index = 0;

  /* What comes before the first instruction is Valgrind's own check for modified code. */
  for (; index < original->stmts_used && original->stmts[index]->tag != Ist_IMark; index++)
    addStmtToIRSB(block, original->stmts[index]);
  if (index == original->stmts_used)
    return block;

  fw_allocator_instrument_entry(block, original->stmts[index]->Ist.IMark.addr);
  add_entry_check(&instrumenter);
  for (; index < original->stmts_used; index++) {
    instrument_statement(&instrumenter, index);
    addStmtToIRSB(block, original->stmts[index]);
  }
  add_count(&instrumenter);
  if (block->jumpkind == Ijk_Ret)
    fw_allocator_instrument_return(block, layout);
  return block;
}
