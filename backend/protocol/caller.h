/* The user that a recording is for, and how to act with that user's rights. Any thread. */
#pragma once

#include "base/base.h"

typedef struct {
  guint32 uid, gid;
  GArray *groups; /* guint32 */
} FwCaller;

FwCaller *fw_caller_new(guint32 uid, guint32 gid, const guint32 *groups, gsize n_groups);
FwCaller *fw_caller_copy(const FwCaller *caller);
/* The effective ids and the groups of this process. */
FwCaller *fw_caller_self(void);
void fw_caller_free(FwCaller *caller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwCaller, fw_caller_free)

/* These convert to and from a variant of type (uuau). A written one is floating. */
GVariant *fw_caller_write(const FwCaller *caller);
FwCaller *fw_caller_read(GVariant *value);

/* Calls @func with @caller's ids and no capabilities, and waits for it. Returns NULL without
 * calling it if those cannot be taken. */
gpointer fw_caller_run(const FwCaller *caller, GThreadFunc func, gpointer data);

/* Whether @caller, without capabilities, can make files in the folder that @path is in. */
gboolean fw_caller_can_write_beside(const FwCaller *caller, const char *path);

/* Whether the task whose folder in /proc is open as @task_fd has @caller's ids, and the kernel lets
 * @caller inspect it. */
gboolean fw_caller_may_trace(const FwCaller *caller, int task_fd);

/* Makes this process @caller for good, without capabilities and not dumpable. It must have only one
 * thread. */
gboolean fw_caller_become(const FwCaller *caller, GError **error);
