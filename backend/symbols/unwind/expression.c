#include "symbols/unwind/expression.h"

#include <dwarf.h>

#define MAX_DEPTH 16

typedef struct {
  guint64 items[MAX_DEPTH];
  guint depth;
} Stack;

static gboolean
push(Stack *stack, guint64 value)
{
  if (stack->depth == MAX_DEPTH)
    return FALSE;
  stack->items[stack->depth++] = value;
  return TRUE;
}

static gboolean
pop(Stack *stack, guint64 *value)
{
  if (stack->depth == 0)
    return FALSE;
  *value = stack->items[--stack->depth];
  return TRUE;
}

static gboolean
push_register(Stack *stack, const FwSnapshot *snapshot, guint64 reg, guint64 offset)
{
  if (reg >= snapshot->isa->n_registers)
    return FALSE;
  return push(stack, snapshot->regs[reg] + offset);
}

/* Replaces the top two items with the result of the operation @atom. */
static gboolean
run_binary(Stack *stack, guint atom)
{
  guint64 a, b;

  if (!pop(stack, &b) || !pop(stack, &a))
    return FALSE;
  switch (atom) {
  case DW_OP_plus:
    return push(stack, a + b);
  case DW_OP_minus:
    return push(stack, a - b);
  case DW_OP_mul:
    return push(stack, a * b);
  case DW_OP_and:
    return push(stack, a & b);
  case DW_OP_or:
    return push(stack, a | b);
  case DW_OP_shl:
    return push(stack, b < 64 ? a << b : 0);
  case DW_OP_shr:
    return push(stack, b < 64 ? a >> b : 0);
  case DW_OP_ge:
    return push(stack, (gint64)a >= (gint64)b);
  case DW_OP_lt:
    return push(stack, (gint64)a < (gint64)b);
  default:
    return FALSE;
  }
}

static gboolean
run(const Dwarf_Op *op, Stack *stack, const FwSnapshot *snapshot, guint64 cfa, gboolean *is_value)
{
  guint64 top;

  switch (op->atom) {
  case DW_OP_lit0 ... DW_OP_lit31:
    return push(stack, op->atom - DW_OP_lit0);
  case DW_OP_const1u ... DW_OP_consts:
    return push(stack, op->number);
  case DW_OP_breg0 ... DW_OP_breg31:
    return push_register(stack, snapshot, op->atom - DW_OP_breg0, op->number);
  case DW_OP_bregx:
    return push_register(stack, snapshot, op->number, op->number2);
  case DW_OP_regx:
    *is_value = TRUE;
    return push_register(stack, snapshot, op->number, 0);
  case DW_OP_call_frame_cfa:
    return push(stack, cfa);
  case DW_OP_stack_value:
    *is_value = TRUE;
    return TRUE;
  case DW_OP_plus_uconst:
    return pop(stack, &top) && push(stack, top + op->number);
  case DW_OP_deref:
    return pop(stack, &top) && fw_snapshot_read(snapshot, top, &top) && push(stack, top);
  case DW_OP_dup:
    return pop(stack, &top) && push(stack, top) && push(stack, top);
  case DW_OP_drop:
    return pop(stack, &top);
  default:
    return run_binary(stack, op->atom);
  }
}

gboolean
fw_expression_evaluate(const FwLocation *location, const FwSnapshot *snapshot, guint64 cfa,
                       guint64 *result, gboolean *is_value)
{
  Stack stack = {0};

  *is_value = FALSE;
  for (guint i = 0; i < location->n_ops; i++)
    if (!run(&location->ops[i], &stack, snapshot, cfa, is_value))
      return FALSE;
  return pop(&stack, result);
}
