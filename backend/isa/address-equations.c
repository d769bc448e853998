#include "isa/address-equations.h"

#include "model/values.h"

typedef struct {
  guint64 value[FW_EQUATIONS_MAX_VALUES];
  guint8 is_known[FW_EQUATIONS_MAX_VALUES];
  gboolean has_grown;
} Knowledge;

static void
learn(Knowledge *knowledge, guint16 number, guint64 value)
{
  knowledge->value[number] = value;
  knowledge->is_known[number] = TRUE;
  knowledge->has_grown = TRUE;
}

static void
step_forwards(Knowledge *knowledge, const FwStep *step, const FwThreadState *state)
{
  guint64 a = knowledge->value[step->a], b = knowledge->value[step->b], result = 0;

  switch (step->kind) {
  case FW_STEP_SUM:
    result = a + b * step->factor + step->constant;
    break;
  case FW_STEP_PRODUCT:
    result = a * b;
    break;
  case FW_STEP_AND:
    result = a & b;
    break;
  case FW_STEP_OR:
    result = a | b;
    break;
  case FW_STEP_XOR:
    result = a ^ b;
    break;
  case FW_STEP_SHIFT_RIGHT:
    result = a >> step->constant;
    break;
  case FW_STEP_EXTEND:
    result = fw_value_extend(a, step->constant, TRUE);
    break;
  default:
    a -= state->stack_start;
    if (a >= state->stack_bytes || state->stack_bytes - a < (guint64)step->constant)
      return;
    memcpy(&result, state->stack + a, step->constant);
  }
  learn(knowledge, step->result, result);
}

/* The result and one operand are known. */
static void
step_backwards(Knowledge *knowledge, const FwStep *step)
{
  guint64 result = knowledge->value[step->result];
  gboolean has_a = knowledge->is_known[step->a];
  guint64 other = knowledge->value[has_a ? step->a : step->b];

  if (step->kind == FW_STEP_XOR)
    learn(knowledge, has_a ? step->b : step->a, result ^ other);
  else if (step->kind == FW_STEP_SUM && !has_a)
    learn(knowledge, step->a, result - other * step->factor - step->constant);
  else if (step->kind == FW_STEP_SUM && (step->factor == 1 || step->factor == -1))
    learn(knowledge, step->b, (result - other - step->constant) * step->factor);
}

const FwAccess *
fw_equations_solve(const FwEquations *recipe, const FwThreadState *state, guint64 *address)
{
  Knowledge knowledge;
  const guint8 *is_known = knowledge.is_known;
  const FwAccess *access;

  memset(knowledge.is_known, FALSE, recipe->n_values);
  learn(&knowledge, FW_EQUATIONS_ZERO, 0);
  for (guint reg = 0; reg < FW_EQUATIONS_REGISTERS; reg++)
    learn(&knowledge, recipe->now[reg], state->registers[reg]);
  while (knowledge.has_grown && !is_known[recipe->nearest.address]) {
    knowledge.has_grown = FALSE;
    for (const FwStep *step = recipe->steps; step < recipe->steps + recipe->n_steps; step++) {
      if (!is_known[step->result] && is_known[step->a] && is_known[step->b])
        step_forwards(&knowledge, step, state);
      else if (is_known[step->result] && is_known[step->a] != is_known[step->b])
        step_backwards(&knowledge, step);
    }
  }
  access = is_known[recipe->nearest.address] ? &recipe->nearest : &recipe->again;
  if (!access->size || !is_known[access->address])
    return NULL;
  *address = knowledge.value[access->address];
  return access;
}
