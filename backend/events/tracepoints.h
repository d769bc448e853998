/* The kernel's tracepoints, which usually only root can see. Where tracefs is not mounted, it is
 * reached without mounting it anywhere. Any thread. */
#pragma once

#include "model/event.h"

/* Every "system:name", sorted; NULL if this process may not list them. */
GStrv fw_tracepoints_list(void);

/* @name has passed fw_is_tracepoint_name(). */
gboolean fw_tracepoint_id(const char *name, guint64 *id, GError **error);
