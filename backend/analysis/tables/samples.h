/* The table with a row for each selected sample, in the order of the recording. Any thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_samples_table(FwSelection *selection);

/* A number of a sample, or an empty cell if it has none. */
static inline FwCell
fw_sample_cell(const FwProfile *profile, guint32 sample, FwField slot)
{
  return FW_HAS(profile->present[sample], slot) ? FW_NUMBER(profile->column[slot][sample])
                                                : (FwCell){0};
}

/* The name of its data. */
static inline FwCell
fw_data_cell(const FwProfile *profile, guint32 sample)
{
  const FwData *data = fw_profile_data(profile, sample);

  return data ? (FwCell){TRUE, data->object, profile->column[FW_FIELD_ADDR][sample], .data = data}
              : (FwCell){0};
}
