/* The table of a profile's events: how often each was sampled, and what became of its samples. Any
 * thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_events_table(FwSelection *selection);
