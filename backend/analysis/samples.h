/* The table with a row for each selected sample, in the order of the recording. Any thread. */
#pragma once

#include "analysis/table.h"

FwTable *fw_samples_table(FwSelection *selection);

/* A number of a sample, or an empty cell if it has none. */
static inline FwCell
fw_sample_cell(const FwProfile *profile, guint32 sample, FwField slot)
{
  return FW_HAS(profile->present[sample], slot) ? FW_NUMBER(profile->column[slot][sample])
                                                : (FwCell){0};
}
