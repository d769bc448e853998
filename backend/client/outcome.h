/* How a caller follows a recording, and learns how it ended. */
#pragma once

#include "protocol/status.h"

#include <gio/gio.h>

typedef struct {
  /* Called when the recording has started, and about four times a second from then on. */
  void (*progress)(const FwStatus *status, const char *path, gpointer data);
  gpointer data;
  GCancellable *stop; /* ends the recording in good order, or gives up before it has started */
} FwRecordObserver;

typedef struct {
  FwStatus *status;       /* the last one; NULL if it never started, and then there is no file */
  gboolean command_ended; /* by itself */
  int wait_status;
  int running_pid; /* a command that did not end when it was asked to, or 0 */
} FwOutcome;

void fw_outcome_clear(FwOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwOutcome, fw_outcome_clear)
