#include "analysis/views.h"

#include "analysis/functions.h"
#include "analysis/hits.h"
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
      {"hits", N_("Watchpoint Hits"), fw_hits_table, TRUE},
      {"writers", N_("Watchpoint Writers"), fw_writers_table, TRUE},
      {"samples", N_("Samples"), fw_samples_table},
      {NULL},
  };

  return views;
}
