/* Runs slow work on another thread, and hands its result to a widget on the main thread.
 *
 * A widget keeps a slot, which is a GCancellable pointer, for each kind of work that it starts.
 * Only the newest work in a slot delivers its result. Call these from the main thread. */
#pragma once

#include <gio/gio.h>

typedef struct {
  /* Called on another thread. */
  gpointer (*run)(gpointer input, GCancellable *cancellable, GError **error);
  /* Called on the main thread, unless the work was cancelled. It takes over @result. */
  void (*done)(gpointer owner, gpointer result, const GError *error);
  /* Optional. Called on the main thread after `done`, and also if the work was cancelled. */
  GDestroyNotify free_input;
  /* Optional. Frees the result of work that was cancelled. */
  GDestroyNotify free_result;
  /* When it is cancelled, its passes over the samples end early, as base/cancel.h describes. */
  gboolean ends_early;
} FwWork;

/* Cancels the work that @slot holds, and starts @work in its place. No reference to @owner is
 * kept, so an owner must cancel its slots when it is disposed. */
void fw_work_start(GCancellable **slot, const FwWork *work, gpointer owner, gpointer input);
void fw_work_cancel(GCancellable **slot);

/* The number of pieces of work that have started and not yet ended. */
guint fw_work_count(void);
