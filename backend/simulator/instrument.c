/* A block has one entry and several exits, which cut it into segments. It gets two kinds of code:
 *
 *   before a segment     countdown -= its accesses; if (countdown < 0) fw_on_alarm(its accesses);
 *   before an access     if (the fast path does not have it) fw_on_load(address, site);
 *
 * The accesses are found first, because a segment's code needs their number. */
#include "simulator/instrument.h"

#include "simulator/accesses.h"
#include "simulator/allocator.h"
#include "simulator/countdown.h"
#include "simulator/fast-path.h"
#include "simulator/ir.h"

/* A larger access, such as xsave's, is simulated by its start. */
#define LARGEST_ACCESS FW_SIMULATED_LINE_BYTES

typedef struct {
  IRExpr *address; /* NULL if the statement makes no access */
  IRExpr *guard;   /* NULL if it always makes it */
  Int size;
  Bool is_store, is_locked, is_push;
  Addr ip;
} Access;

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

/* Fills @accesses, which has a zeroed element for each statement of @block. */
static void
find_accesses(const IRSB *block, const VexGuestLayout *layout, Access *accesses)
{
  /* These are of the current instruction. */
  Addr ip = 0;
  const IRExpr *new_sp = NULL;
  const IRExpr *stored_address = NULL;

  for (Int i = 0; i < block->stmts_used; i++) {
    const IRStmt *statement = block->stmts[i];
    Access access = access_of(block, statement);

    if (statement->tag == Ist_IMark) {
      ip = statement->Ist.IMark.addr;
      new_sp = NULL;
      stored_address = NULL;
    } else if (statement->tag == Ist_Put && statement->Ist.Put.offset == layout->offset_SP) {
      new_sp = statement->Ist.Put.data;
    }
    if (!ip || !access.address || is_same_operand(access.address, stored_address))
      continue;

    if (!access.is_store && !access.guard)
      access = merge_with_later_store(block, i, access);
    if (access.is_store)
      stored_address = access.address;
    access.is_push = access.is_store && is_same_operand(access.address, new_sp);
    access.ip = ip;
    accesses[i] = access;
  }
}

/* Adds the code for the segment that starts with @original's statement @first. */
static void
add_segment(IRSB *block, const VexGuestLayout *layout, const IRSB *original, const Access *accesses,
            Int first)
{
  UInt count = 0;

  for (Int i = first; i < original->stmts_used && original->stmts[i]->tag != Ist_Exit; i++)
    if (accesses[i].address && !accesses[i].guard)
      count++;
  if (count > 0)
    fw_countdown_instrument(block, layout, count, fw_on_alarm);
}

static void
add_access(IRSB *block, Access access)
{
  /* A push or a call lowers the stack pointer before it stores. The unwind rules for its address
   * are those from before the instruction. */
  FwAccessSite site = {
      .ip = access.ip,
      .size = access.size,
      .pushed_bytes = access.is_push ? access.size : 0,
      .is_store = access.is_store,
      .is_locked = access.is_locked,
  };
  IRExpr **arguments = mkIRExprVec_2(access.address, fw_ir_word(site.packed));
  IRExpr *is_slow;

  if (access.guard) {
    fw_ir_call(block, access.guard, fw_on_uncounted_access, arguments);
    return;
  }
  is_slow = fw_fast_path_add_test(block, access.address, access.size, access.is_store);
  if (access.is_store)
    fw_ir_call(block, is_slow, fw_on_store, arguments);
  else
    fw_ir_call(block, is_slow, fw_on_load, arguments);
}

IRSB *
fw_instrument(IRSB *original, const VexGuestLayout *layout)
{
  IRSB *block = deepCopyIRSBExceptStmts(original);
  Access *accesses;
  Int index = 0;

  /* What comes before the first instruction is Valgrind's own check for modified code. */
  for (; index < original->stmts_used && original->stmts[index]->tag != Ist_IMark; index++)
    addStmtToIRSB(block, original->stmts[index]);
  if (index == original->stmts_used)
    return block;

  accesses = VG_(calloc)("fw.accesses", original->stmts_used, sizeof *accesses);
  find_accesses(original, layout, accesses);
  fw_allocator_instrument_entry(block, original->stmts[index]->Ist.IMark.addr);
  add_segment(block, layout, original, accesses, index);
  for (; index < original->stmts_used; index++) {
    if (accesses[index].address)
      add_access(block, accesses[index]);
    addStmtToIRSB(block, original->stmts[index]);
    if (original->stmts[index]->tag == Ist_Exit)
      add_segment(block, layout, original, accesses, index + 1);
  }
  if (block->jumpkind == Ijk_Ret)
    fw_allocator_instrument_return(block, layout);
  VG_(free)(accesses);
  return block;
}
