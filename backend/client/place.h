/* Gives a request's watchpoints and its allocator their places in its target. */
#pragma once

#include "client/launch.h"
#include "protocol/request.h"

/* If there are any and the target is a command, @launch is loaded first. */
gboolean fw_place_watches(FwRequest *request, FwLaunch *launch, GError **error);
gboolean fw_place_allocator(FwRequest *request, FwLaunch *launch, GError **error);
