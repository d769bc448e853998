/* Writes a session from a list of what a made-up program does, so that a test knows its faults. */
#pragma once

#include "base/base.h"

/* Samples that are alike, and spread evenly over a time. Only the first two members are needed. */
typedef struct {
  guint count;
  /* From the root to the leaf, as in "main|copy|libc:memcpy". That prefix puts a function into a
   * system library, and "inlined:" into its caller. */
  const char *stack;

  /* "cpu-clock", the default, has decoded addresses. "loads" is the hardware's, and "simulated" the
   * simulator's. "limit" is a watchpoint on the writes to an int. Any other is a plain event. */
  const char *event;
  guint64 period;         /* by default 1 */
  guint thread;           /* 0 or 1 */
  guint start_ms, end_ms; /* by default the whole second that the program runs */

  /* An array. "counters" and "table" have longs. "orders" and "users" have a struct of 128 bytes,
   * with the longs `key` at 0, `next` at 8 and `flags` at 120. */
  const char *object;
  guint offset;     /* in the array */
  guint n_elements; /* each sample goes to one of so many from there on, at random; by default 1 */
  guint level;      /* an FW_LEVEL_, or 0 */
  gboolean is_store, is_hitm;

  int value; /* what a watchpoint's hit wrote */
} Activity;

/* @activities ends with one whose count is 0. */
void scene_write(const char *path, const Activity *activities);

#define SCENE(path, ...) scene_write(path, (const Activity[]){__VA_ARGS__, {0}})
