/* A sample has the registers at one point of a path of instructions, and the address that is wanted
 * was formed at another point. This file writes down how the two are related.
 *
 * It executes the path symbolically. Each register starts with a value of its own. An instruction
 * that writes a register gives it a new value, and adds the steps that define that value from older
 * ones. Only the integer arithmetic that compilers use for addresses is modelled, along with loads
 * of local variables that the stack snapshot holds. Any other result is a value with no step. So an
 * instruction that is not understood can leave an address unknown, but cannot make it wrong.
 *
 * The path is short, and is translated once for each sampled instruction. */
#include "isa/translator.h"

/* More values than the translation of any one instruction makes. */
#define MAX_VALUES_PER_INSTRUCTION 48

gint64
fw_translator_distance(const FwTranslator *translator)
{
  return (gint64)fw_translator_current(translator)->offset - translator->offset;
}

FwValueNumber
fw_emit_unknown(FwTranslator *translator)
{
  return translator->equations->n_values++;
}

FwValueNumber
fw_emit(FwTranslator *translator, FwStep step)
{
  FwEquations *equations = translator->equations;

  step.result = fw_emit_unknown(translator);
  equations->steps[equations->n_steps++] = step;
  return step.result;
}

FwValueNumber
fw_emit_plus(FwTranslator *translator, FwValueNumber value, gint64 constant)
{
  return fw_emit(translator, (FwStep){.kind = FW_STEP_SUM, .a = value, .constant = constant});
}

FwValueNumber
fw_emit_constant(FwTranslator *translator, gint64 constant)
{
  return fw_emit_plus(translator, FW_EQUATIONS_ZERO, constant);
}

FwValueNumber
fw_emit_low_bits(FwTranslator *translator, FwValueNumber value, guint bits)
{
  FwValueNumber mask;

  if (bits >= 64)
    return value;
  mask = fw_emit_constant(translator, (gint64)((1ULL << bits) - 1));
  return fw_emit(translator, (FwStep){.kind = FW_STEP_AND, .a = value, .b = mask});
}

static void
mark_interrupt(FwTranslator *translator)
{
  memcpy(translator->equations->at_interrupt, translator->registers, sizeof translator->registers);
}

/* Goes along the path until it has met the interrupt, the access at @nearest and its next turn. */
static void
translate_path(FwTranslator *translator, const FwSemantics *semantics, int nearest)
{
  FwEquations *equations = translator->equations;
  int again = fw_path_next_turn(translator->path, nearest);
  int last = MAX(MAX(nearest, again), FW_PATH_INTERRUPTED);

  for (int i = translator->path->first; i <= last; i++) {
    if (equations->n_values > FW_EQUATIONS_MAX_VALUES - MAX_VALUES_PER_INSTRUCTION) {
      equations->nearest.size = 0;
      equations->again.size = 0;
      return;
    }
    translator->index = i;
    if (i == FW_PATH_INTERRUPTED)
      mark_interrupt(translator);
    if (i == nearest) {
      equations->nearest = semantics->translate_access(translator);
      equations->nearest_distance = (gint32)fw_translator_distance(translator);
    }
    if (i == again)
      equations->again = semantics->translate_access(translator);
    if (i < last)
      semantics->execute(translator);
  }
}

FwEquations *
fw_translate(const FwSemantics *semantics, const FwFlow *flow, guint32 offset)
{
  g_autoptr(FwPath) path = fw_path_new(&semantics->reader, flow, offset);
  int nearest = fw_path_nearest_access(path);
  FwEquations *equations = g_malloc0(sizeof *equations + FW_EQUATIONS_MAX_VALUES * sizeof(FwStep));
  FwTranslator translator = {.path = path, .offset = offset, .equations = equations};

  equations->n_registers = semantics->n_registers;
  equations->n_values = FW_EQUATIONS_ZERO + 1;
  for (guint reg = 0; reg < semantics->n_registers; reg++)
    translator.registers[reg] = fw_emit_unknown(&translator);
  /* This keeps the equations valid if the translation never gets as far as the interrupt. */
  mark_interrupt(&translator);
  if (nearest != FW_PATH_NONE)
    translate_path(&translator, semantics, nearest);
  return g_realloc(equations, sizeof *equations + equations->n_steps * sizeof(FwStep));
}
