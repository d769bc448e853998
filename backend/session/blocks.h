/* Works out what a session does not store of its heap blocks: FW_FIELD_LIFETIME, FW_FIELD_LIVE and
 * FW_FIELD_HELD_UNTIL. Private to the loader. */
#pragma once

#include "model/profile.h"

/* @profile has its samples, its executions and its end. It does nothing without a heap. */
void fw_blocks_derive_columns(FwProfile *profile);
