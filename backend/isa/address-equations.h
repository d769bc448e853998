/* How to get, from a thread's registers at one instruction, the memory access that it was making.
 *
 * A timer's interrupt lands after the load or store that stalled, and by then the registers of its
 * address may have changed. So the instructions around that place become equations between values,
 * each of which is assigned once. Those that the registers hold at the interrupt are known, and the
 * equations give others, forwards or backwards. Any thread. */
#pragma once

#include "base/base.h"

/* Numbered as perf samples them on x86-64. */
#define FW_EQUATIONS_REGISTERS 24
#define FW_EQUATIONS_IP 8
#define FW_EQUATIONS_ZERO FW_EQUATIONS_REGISTERS
#define FW_EQUATIONS_MAX_VALUES 1024

typedef enum {
  FW_STEP_SUM, /* a + b * factor + constant */
  FW_STEP_PRODUCT,
  FW_STEP_AND,
  FW_STEP_OR,
  FW_STEP_XOR,
  FW_STEP_SHIFT_RIGHT, /* a, by the constant */
  FW_STEP_EXTEND,      /* a, signed, from as many bytes as the constant says */
  FW_STEP_LOAD,        /* that many bytes from the stack at a */
} FwStepKind;

typedef struct {
  guint16 kind, result, a, b;
  gint64 factor, constant;
} FwStep;

typedef struct {
  guint16 address; /* a value */
  guint8 size;     /* 0 if there is no such access */
  guint8 writes, is_locked;
} FwAccess;

typedef struct {
  guint16 now[FW_EQUATIONS_REGISTERS]; /* the value in each register at the interrupt */
  guint16 n_values, n_steps;
  FwAccess nearest;
  FwAccess again; /* its next turn in the loop, for when it has overwritten its own address */
  FwStep steps[];
} FwEquations;

typedef struct {
  const guint64 *registers;
  guint64 stack_start; /* the address of @stack */
  const guint8 *stack;
  gsize stack_bytes;
} FwThreadState;

/* One of the recipe's accesses, and its @address; NULL if the values do not give one. */
const FwAccess *fw_equations_solve(const FwEquations *recipe, const FwThreadState *state,
                                   guint64 *address);
