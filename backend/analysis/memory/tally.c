#include "analysis/memory/tally.h"

#include "analysis/memory/memory.h"

FwCell *
fw_tally_put(const FwTally *tally, const FwSelection *selection, FwCell *cells)
{
  gboolean knows_kinds = tally->accesses[FW_OTHER_ACCESS] < tally->all.samples;
  double mean_latency = fw_latency_sum_mean(&tally->latency);

  *cells++ = FW_NUMBER(tally->all.samples);
  *cells++ = FW_SHARE(tally->all.cost, selection->cost);
  *cells++ = fw_optional_cell(knows_kinds, tally->accesses[FW_LOAD]);
  *cells++ = fw_optional_cell(knows_kinds, tally->accesses[FW_STORE]);
  *cells++ = fw_optional_cell(fw_event_has_levels(selection->event), tally->hitm.samples);
  *cells++ = FW_NUMBER(tally->latency.samples);
  *cells++ = (FwCell){.is_set = mean_latency > 0, .real = mean_latency};
  return cells;
}

FwCell *
fw_tally_put_cost(const FwTally *tally, const FwSelection *selection, FwCell *cells)
{
  *cells++ = FW_NUMBER(tally->all.cost);
  *cells++ = fw_text_cell(selection->event->unit);
  return cells;
}
