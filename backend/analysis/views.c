#include "analysis/views.h"

#include "analysis/functions.h"
#include "analysis/samples.h"
#include "analysis/summary.h"

static FwTable *
all_lines(FwSelection *selection)
{
  return fw_lines_table(selection, NULL);
}

const FwNamedTable *
fw_named_tables(void)
{
  static const FwNamedTable views[] = {
      {"summary", N_("Summary"), fw_events_table},
      {"functions", N_("Functions"), fw_functions_table},
      {"lines", N_("Source Lines"), all_lines},
      {"samples", N_("Samples"), fw_samples_table},
      {NULL},
  };

  return views;
}
