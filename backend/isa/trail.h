/* Where the result of a call goes in the first instructions after it, in terms that suit every
 * architecture. Registers have DWARF's numbers. Any thread. */
#pragma once

#include "isa/instruction.h"

#define FW_MAX_TRAIL_STEPS 32

/* The memory at a register plus a number. With FW_NO_REGISTER, the number counts from the start of
 * the trail. */
typedef struct {
  guint8 base;
  gint64 displacement;
} FwTrailPlace;

/* One instruction. */
typedef struct {
  guint32 offset;  /* from the start of the trail */
  guint32 holders; /* a bit for each register that has the result before it runs */

  gboolean stores; /* it stores the result, at @place */
  FwTrailPlace place;
  gboolean base_was_loaded; /* the base of @place was read on the trail, from @base_source */
  FwTrailPlace base_source;
} FwTrailStep;

typedef struct {
  FwTrailStep steps[FW_MAX_TRAIL_STEPS];
  guint n_steps;
  gboolean is_returned; /* the function returns the very same value */
} FwTrail;
