/* The table with a row for each selected sample, in the order of the recording. Any thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_samples_table(FwSelection *selection);

/* A number of a sample, or an empty cell if it has none. */
static inline FwCell
fw_sample_cell(const FwProfile *profile, guint32 sample, FwField slot)
{
  if (!fw_profile_has(profile, sample, slot))
    return (FwCell){0};
  return FW_NUMBER(fw_profile_value(profile, sample, slot));
}

/* The name of its data. */
static inline FwCell
fw_data_cell(const FwProfile *profile, guint32 sample)
{
  const FwData *data = fw_profile_data(profile, sample);

  if (!data)
    return (FwCell){0};
  return (FwCell){
      .is_set = TRUE,
      .text = data->object,
      .number = fw_profile_value(profile, sample, FW_FIELD_ADDR),
      .data = data,
  };
}
