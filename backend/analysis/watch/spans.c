#include "analysis/watch/spans.h"

FwSpanLists
fw_span_lists_new(const FwProfile *profile, const FwEvent *event)
{
  FwSpanLists lists = {
      .all = fw_hit_list_new(profile->n_watch_spans),
      .gaps = fw_hit_list_new(profile->n_watch_spans),
  };

  for (guint32 i = 0; i < profile->n_watch_spans; i++) {
    const FwWatchSpan *span = &profile->watch_spans[i];
    guint64 time = MAX(span->start_ns, profile->start_ns) - profile->start_ns;

    if (span->event != event->index)
      continue;
    fw_hit_list_append(&lists.all, time, i);
    if (span->state == FW_SPAN_WATCHED)
      lists.n_places++;
    if (fw_span_is_gap(span->state))
      fw_hit_list_append(&lists.gaps, time, i);
  }
  return lists;
}

void
fw_span_lists_clear(FwSpanLists *lists)
{
  fw_hit_list_clear(&lists->all);
  fw_hit_list_clear(&lists->gaps);
}

int
fw_span_lists_find(const FwSpanLists *lists, double time)
{
  return (int)fw_hit_list_find(&lists->all, time + 1) - 1;
}

const char *
fw_span_state_describe(FwSpanState state)
{
  switch (state) {
  case FW_SPAN_WATCHED:
    return NULL;
  case FW_SPAN_ABSENT:
    return _("no program");
  case FW_SPAN_NULL:
    return _("null pointer");
  case FW_SPAN_UNWATCHED:
    return _("not watched");
  default:
    return _("moving");
  }
}
