/* Finds where a request's watchpoints and its allocator are in its target. */
#pragma once

#include "client/launch.h"
#include "protocol/request.h"

/* If there is something to find and the target is a command, these first let @launch load its
 * libraries. @launch is NULL if there is no command. */
gboolean fw_place_watches(FwRequest *request, FwLaunch *launch, GError **error);
gboolean fw_place_allocator(FwRequest *request, FwLaunch *launch, GError **error);
