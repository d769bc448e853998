/* What the loader works out from the samples that it has read. Private to the loader. */
#pragma once

#include "model/profile.h"

/* Sets how many samples each event has kept. */
void fw_facts_count_samples(FwProfile *profile);

/* The session says when it started and ended, unless it was imported or interrupted. */
void fw_facts_find_start_and_end(FwProfile *profile);

/* Sets the fields that some sample has. Those of frames were set when the frames were read. */
void fw_facts_find_fields(FwProfile *profile);
