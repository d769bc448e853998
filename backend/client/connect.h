/* Reaches a helper: the one on the system bus, or else a private one. These block. Any thread. */
#pragma once

#include "protocol/bus.h"

typedef enum {
  FW_ROUTE_SYSTEM,       /* the installed helper */
  FW_ROUTE_DIRECT,       /* a private one, as root */
  FW_ROUTE_PKEXEC,       /* a private one, through pkexec */
  FW_ROUTE_UNPRIVILEGED, /* a private one, with this user's rights */
  FW_ROUTE_NONE,
} FwRoute;

/* Whether this runs in a Flatpak, where only the host's helper can record, and only the host's
 * processes. */
gboolean fw_is_sandboxed(void);

/* The message that explains FW_ROUTE_NONE. */
const char *fw_no_route_message(void);

/* How a privileged recording would reach its helper. */
FwRoute fw_helper_route(void);

/* A connection of its own, so that closing it ends what it started. It may wait for a password. */
GDBusConnection *fw_helper_connect(FwRoute route, GCancellable *cancellable, GError **error);

/* The name to address on such a connection; NULL on a private one. */
const char *fw_helper_destination(GDBusConnection *connection);

/* As FW_PROCESSES_TYPE, numbered as the helper on @route numbers them. It never prompts. */
GVariant *fw_helper_list_processes(FwRoute route);
