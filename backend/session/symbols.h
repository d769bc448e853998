/* What follows from a session's binaries and symbols once all are loaded. Private to this folder.
 */
#pragma once

#include "model/profile.h"

/* Marks the namesakes, and gives each binary a kind if the session has none. */
void fw_symbols_settle(FwProfile *profile);
