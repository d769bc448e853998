/* How a caller follows a recording, and learns how it ended. */
#pragma once

#include "protocol/status.h"

#include <gio/gio.h>

typedef struct {
  /* Called when the recording has started, and about four times a second from then on. */
  void (*progress)(const FwStatus *status, const char *path, gpointer data);
  /* Called at once for what went wrong on the way. If it is not NULL, then after a failure the
   * command is waited for. */
  void (*warn)(const char *text, gpointer data);
  gpointer data;
  GCancellable *stop; /* ends the recording in good order, or gives up before it has started */
} FwRecordObserver;

typedef enum {
  FW_NOT_SAVED,
  FW_SAVED,
  FW_RESCUED, /* its file was removed on the way, and was written again */
} FwSaving;

typedef struct {
  FwStatus *status;       /* the last one; NULL if it never started, and then there is no file */
  gboolean command_ended; /* by itself */
  FwSaving saving;
  int wait_status;
  int running_pid; /* a command that outlived a failure, or did not end when asked to; or 0 */
} FwOutcome;

void fw_outcome_clear(FwOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwOutcome, fw_outcome_clear)
