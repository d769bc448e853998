/* Translates the instructions around an interrupt into address equations. An architecture says what
 * each of its instructions means, through the functions that emit steps. Private to this folder.
 * Any thread. */
#pragma once

#include "isa/path.h"

/* The number of a value in the equations. */
typedef guint16 FwValueNumber;

typedef struct {
  const FwPath *path;
  guint32 offset; /* of the interrupted instruction */
  int index;      /* in the path, of the instruction that is being translated */
  /* What each register holds before that instruction. No instruction changes the entry for the
   * instruction pointer, so it stands for the address of the interrupted instruction throughout. */
  FwValueNumber registers[FW_MAX_PERF_REGISTERS];
  FwEquations *equations;
} FwTranslator;

/* What an architecture's instructions mean. Both functions are about the current instruction. */
typedef struct {
  guint n_registers; /* by perf's numbers */
  FwPathReader reader;
  FwAccess (*translate_access)(FwTranslator *translator);
  /* Gives a new value to each register that it writes. */
  void (*execute)(FwTranslator *translator);
} FwSemantics;

/* For an interrupt just before the instruction at @offset. The accesses may be empty. */
FwEquations *fw_translate(const FwSemantics *semantics, const FwFlow *flow, guint32 offset);

static inline const FwPathInstruction *
fw_translator_current(const FwTranslator *translator)
{
  return &translator->path->instructions[translator->index];
}

/* In bytes, from the interrupted instruction to the start of the current one. */
gint64 fw_translator_distance(const FwTranslator *translator);

/* A value that no step defines. */
FwValueNumber fw_emit_unknown(FwTranslator *translator);

/* Operands that @step leaves out are FW_EQUATIONS_ZERO. */
FwValueNumber fw_emit(FwTranslator *translator, FwStep step);
FwValueNumber fw_emit_constant(FwTranslator *translator, gint64 constant);
FwValueNumber fw_emit_plus(FwTranslator *translator, FwValueNumber value, gint64 constant);
FwValueNumber fw_emit_low_bits(FwTranslator *translator, FwValueNumber value, guint bits);
