/* The generated functions that a process has at one time. Private to jit.c. */
#pragma once

#include "base/base.h"

typedef struct {
  guint64 address;
  const char *file;
  guint32 line;
} FwJitLine;

/* Its texts are borrowed. */
typedef struct {
  guint64 start, end;
  const char *name;
  guint32 number; /* no other function of its process has had the same */

  /* Only a jitdump file has these. */
  guint64 code_offset; /* in that file, or 0 */
  GArray *lines;       /* FwJitLine, by address; or NULL */
  GBytes *eh_frame;    /* or NULL */
} FwJitFunction;

typedef struct {
  GTree *by_end;
  guint32 n_added;
} FwJitFunctions;

void fw_jit_functions_init(FwJitFunctions *functions);
void fw_jit_functions_clear(FwJitFunctions *functions);

/* It takes what @function owns, and removes every older function that it overlaps. */
void fw_jit_functions_add(FwJitFunctions *functions, FwJitFunction function);
void fw_jit_functions_move(FwJitFunctions *functions, guint64 from, guint64 to);

/* NULL if there is none. */
const FwJitFunction *fw_jit_functions_find(const FwJitFunctions *functions, guint64 address);

void fw_jit_function_clear(FwJitFunction *function);
