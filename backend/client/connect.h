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

/* How a privileged recording would reach its helper. */
FwRoute fw_helper_route(void);

/* A connection of its own, so that closing it ends what it started. It may wait for a password. */
GDBusConnection *fw_helper_connect(FwRoute route, GCancellable *cancellable, GError **error);

/* Whom to address on such a connection. */
const char *fw_helper_destination(GDBusConnection *connection);

/* As FW_PROCESSES_TYPE, numbered as the helper on @route numbers them. It never prompts. */
GVariant *fw_helper_list_processes(FwRoute route);
