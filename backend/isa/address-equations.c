/* The equations are solved by propagation. At first only the values that the registers hold at the
 * interrupt are known. A step whose operands are known gives its result. A step whose result and
 * one operand are known gives the other operand, if it can be undone: that is how the pointer in
 * `load (p); p += 64` is recovered. Passes over the steps repeat until the address is known or a
 * pass finds nothing new.
 *
 * Nothing is guessed, so a known value is exact if the thread took the path that was translated.
 * Each pass finds at least one value, so the worst case is quadratic in the number of steps. */
#include "isa/address-equations.h"

#include "model/values.h"

typedef struct {
  guint64 value[FW_EQUATIONS_MAX_VALUES];
  guint8 is_known[FW_EQUATIONS_MAX_VALUES];
  gboolean has_grown; /* in this pass */
} Solution;

static void
set_value(Solution *solution, guint16 number, guint64 value)
{
  solution->value[number] = value;
  solution->is_known[number] = TRUE;
  solution->has_grown = TRUE;
}

static gboolean
read_stack(const FwThreadState *state, guint64 address, gsize bytes, guint64 *value)
{
  guint64 offset = address - state->stack_start;

  if (offset >= state->stack_bytes || state->stack_bytes - offset < bytes)
    return FALSE;
  *value = 0;
  memcpy(value, state->stack + offset, bytes);
  return TRUE;
}

/* Both operands are known. */
static void
solve_for_result(Solution *solution, const FwStep *step, const FwThreadState *state)
{
  guint64 a = solution->value[step->a];
  guint64 b = solution->value[step->b];
  guint64 result = 0;

  switch ((FwStepKind)step->kind) {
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
  case FW_STEP_LOAD:
    if (!read_stack(state, a, step->constant, &result))
      return;
    break;
  }
  set_value(solution, step->result, result);
}

/* The result and b are known. */
static void
solve_for_a(Solution *solution, const FwStep *step)
{
  guint64 result = solution->value[step->result];
  guint64 b = solution->value[step->b];

  if (step->kind == FW_STEP_XOR)
    set_value(solution, step->a, result ^ b);
  else if (step->kind == FW_STEP_SUM)
    set_value(solution, step->a, result - b * step->factor - step->constant);
}

/* The result and a are known. Any factor but 1 and -1 may have pushed bits of b out of the word. */
static void
solve_for_b(Solution *solution, const FwStep *step)
{
  guint64 result = solution->value[step->result];
  guint64 a = solution->value[step->a];

  if (step->kind == FW_STEP_XOR)
    set_value(solution, step->b, result ^ a);
  else if (step->kind == FW_STEP_SUM && (step->factor == 1 || step->factor == -1))
    set_value(solution, step->b, (result - a - step->constant) * step->factor);
}

static void
solve_step(Solution *solution, const FwStep *step, const FwThreadState *state)
{
  gboolean has_result = solution->is_known[step->result];
  gboolean has_a = solution->is_known[step->a];
  gboolean has_b = solution->is_known[step->b];

  if (!has_result && has_a && has_b)
    solve_for_result(solution, step, state);
  else if (has_result && !has_a && has_b)
    solve_for_a(solution, step);
  else if (has_result && has_a && !has_b)
    solve_for_b(solution, step);
}

const FwAccess *
fw_equations_solve(const FwEquations *equations, const FwThreadState *state, guint64 *address)
{
  const FwAccess *access = &equations->nearest;
  Solution solution; /* it is large, so only the part in use is cleared */

  memset(solution.is_known, FALSE, equations->n_values);
  set_value(&solution, FW_EQUATIONS_ZERO, 0);
  for (guint reg = 0; reg < equations->n_registers; reg++)
    set_value(&solution, equations->at_interrupt[reg], state->registers[reg]);

  while (solution.has_grown && !solution.is_known[access->address]) {
    solution.has_grown = FALSE;
    for (guint i = 0; i < equations->n_steps; i++)
      solve_step(&solution, &equations->steps[i], state);
  }

  if (!solution.is_known[access->address])
    access = &equations->again;
  if (access->size == 0 || !solution.is_known[access->address])
    return NULL;
  *address = solution.value[access->address];
  return access;
}
