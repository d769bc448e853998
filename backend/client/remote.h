/* One recording that a helper makes for us, as calls and signals on D-Bus. It knows nothing about
 * commands or files.
 *
 * One thread. The functions that wait run that thread's default main context meanwhile. */
#pragma once

#include "protocol/request.h"
#include "protocol/status.h"

typedef struct FwRemote FwRemote;

typedef struct {
  gboolean unprivileged;
  guint64 auth_seconds; /* how long a password prompt may stay unanswered */
  GCancellable *cancellable;
} FwRemoteOptions;

/* Reaches a helper, and waits until it has armed the events of @request. */
FwRemote *fw_remote_start(const FwRequest *request, const FwRemoteOptions *options, GError **error);

/* Asks the helper to finish. @wait_status says how the command ended, and is NULL unless it ended
 * by itself. */
void fw_remote_stop(FwRemote *remote, const int *wait_status);

/* Waits for the next status. Fails if the helper goes away before it has sent the last one. */
FwStatus *fw_remote_next_status(FwRemote *remote, gboolean *is_last, GError **error);

/* Closes the connection, which also ends a recording that still runs. */
void fw_remote_free(FwRemote *remote);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwRemote, fw_remote_free)
