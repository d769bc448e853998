/* The file that a recording is written to, in place. Until the recording has started, freeing it
 * leaves everything as it was. Any thread. */
#pragma once

#include "base/output.h"
#include "client/outcome.h"
#include "client/plan.h"

typedef struct {
  FwOutput *output;
  char *path;    /* where the recorder writes */
  char *staging; /* a folder of our own, if the recorder cannot reach the real one */
  int fd;
  int attendance_fd; /* the same file, but never passed on */
  int log_fd;        /* once it has started */
  gboolean is_replacing, has_started, is_removed;
  gboolean may_be_written; /* the recorder was lost sight of, and may not have finished */
  gboolean is_lent;        /* to the user who ran sudo, until the recording ends */
  guint32 own_gid;         /* the group that a lent file had */
} FwDestination;

FwDestination *fw_destination_new(const char *path, gboolean replace, GError **error);
/* The same, for a file that a recorder writes. Under sudo, it is lent to the invoking user if that
 * user can write in its folder, so that the recorder need not stay root. */
FwDestination *fw_destination_new_for_recorder(const char *path, gboolean replace, GError **error);
/* Says that the recording has started. A session that it replaces is now removed. */
void fw_destination_start(FwDestination *destination);
/* Call it now and then. It follows a file that was renamed, and warns of one that was removed. */
void fw_destination_check(FwDestination *destination, const FwRecordObserver *observer);
/* Makes the session one file of the user's, and changes the output of @plan if that is now
 * somewhere else. Call it after any recording that started, however it ended. */
gboolean fw_destination_finish(FwDestination *destination, const FwRecordObserver *observer,
                               FwPlan *plan, FwOutcome *outcome, GError **error);
void fw_destination_free(FwDestination *destination);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwDestination, fw_destination_free)
