/* The table with a row for each selected sample, in the order of the recording. Any thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_samples_table(FwSelection *selection);

/* A number of a sample, or an empty cell if it has none. */
static inline FwCell
fw_sample_cell(const FwProfile *profile, guint32 sample, FwField slot)
{
  return fw_profile_has(profile, sample, slot) ? FW_NUMBER(fw_profile_value(profile, sample, slot))
                                               : (FwCell){0};
}

/* The name of its data. */
static inline FwCell
fw_data_cell(const FwProfile *profile, guint32 sample)
{
  const FwData *data = fw_profile_data(profile, sample);

  return data ? (FwCell){TRUE, data->object, fw_profile_value(profile, sample, FW_FIELD_ADDR),
                         .data = data}
              : (FwCell){0};
}
