/* Starts a recorder and its broker. */
#pragma once

#include "protocol/grant.h"

/* Returns the socket to the recorder, which has been told what to do. */
GSocket *fw_spawn_recorder(const FwRequest *request, FwGrant grant, const FwCaller *caller,
                           GError **error);
