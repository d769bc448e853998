#include "analysis/heap/measure.h"

#include "analysis/heap/peak.h"

FwSelection *
fw_selection_for_heap(FwSelection *selection)
{
  const FwEvent *heap = selection->profile->heap;

  if (selection->event == heap)
    return fw_selection_ref(selection);
  return fw_selection_of_events(selection, heap, NULL);
}

char *
fw_heap_measure_clause(const FwSelection *selection, FwMeasure measure)
{
  if (measure == FW_MEASURE_PEAK)
    return fw_held_at_clause(selection->profile, fw_heap_find_peak(selection).time_ns);
  if (measure == FW_MEASURE_END)
    return g_strdup(FW_LIVE_CLAUSE);
  return NULL;
}

static FwSelection *
measure_one_side(FwSelection *selection, FwMeasure measure)
{
  g_autoptr(FwEvent) in_blocks = NULL;
  g_autofree char *clause = NULL;
  FwSelection *measured;

  if (measure == FW_MEASURE_PEAK) {
    g_autoptr(FwSelection) heap = fw_selection_for_heap(selection);

    clause = fw_heap_measure_clause(heap, measure);
  } else {
    clause = fw_heap_measure_clause(selection, measure);
  }
  if (measure == FW_MEASURE_COUNT)
    in_blocks = fw_heap_event_in_blocks(selection->profile);
  measured =
      fw_selection_narrow(selection, clause, in_blocks ? in_blocks : selection->profile->heap);
  measured->measure = measure;
  return measured;
}

FwSelection *
fw_heap_measure(FwSelection *selection, FwMeasure measure)
{
  FwSelection *measured = measure_one_side(selection, measure);

  if (selection->baseline && selection->baseline->profile->heap) {
    measured->baseline = measure_one_side(selection->baseline, measure);
    measured->by_share = selection->by_share;
  }
  return measured;
}
