/* Works out which memory access a thread was making when a timer interrupted it.
 *
 * The interrupt lands after the load or store that stalled, and by then the registers that gave its
 * address may have changed. So an architecture's decoder translates the instructions around that
 * place into equations between numbered values, each of which is assigned once. That is done once
 * for each place. This module then solves the equations for each sample. Any thread. */
#pragma once

#include "isa/instruction.h"

#define FW_EQUATIONS_MAX_VALUES 1024

/* The number of the value that is always 0. A step that needs only one operand has it for `b`. */
#define FW_EQUATIONS_ZERO 0

typedef enum {
  FW_STEP_SUM,         /* a + b * factor + constant */
  FW_STEP_PRODUCT,     /* a * b */
  FW_STEP_AND,         /* a & b */
  FW_STEP_OR,          /* a | b */
  FW_STEP_XOR,         /* a ^ b */
  FW_STEP_SHIFT_RIGHT, /* a >> constant */
  FW_STEP_EXTEND,      /* the lowest `constant` bytes of a, with their sign extended */
  FW_STEP_LOAD,        /* `constant` bytes of the stack, from the address a */
} FwStepKind;

/* One equation. */
typedef struct {
  guint16 kind;         /* FwStepKind */
  guint16 result, a, b; /* numbers of values */
  gint64 factor, constant;
} FwStep;

typedef struct {
  guint16 address; /* the number of a value */
  guint8 size;     /* 0 if there is no such access */
  guint8 writes, is_locked;
} FwAccess;

typedef struct {
  /* By perf's register number: the number of the value that it holds at the interrupt. */
  guint16 at_interrupt[FW_MAX_PERF_REGISTERS];
  guint16 n_registers, n_values, n_steps;
  FwAccess nearest; /* the access that the sample is blamed on */
  FwAccess again;   /* its next turn in the loop, for when it has overwritten its own address */
  gint32 nearest_distance; /* in bytes, from the interrupted instruction to that of @nearest */
  FwStep steps[];
} FwEquations;

/* What a sample holds of its thread. */
typedef struct {
  const guint64 *registers; /* all that the architecture has, by perf's numbers */
  guint64 stack_start;      /* the address of @stack */
  const guint8 *stack;
  gsize stack_bytes;
} FwThreadState;

/* Returns the nearest access or its next turn, and sets its @address. NULL if @state gives the
 * address of neither. */
const FwAccess *fw_equations_solve(const FwEquations *equations, const FwThreadState *state,
                                   guint64 *address);
