#include "analysis/summary/events-table.h"

#include "base/text.h"

typedef struct {
  const char *rate; /* NULL for an event that was only counted */
} Row;

static const FwColumn columns[] = {
    {.key = "name", .title = N_("Event"), .type = FW_CELL_TEXT},
    {.key = "rate", .title = N_("Rate"), .type = FW_CELL_TEXT},
    {.key = "seen", .title = N_("Seen"), .type = FW_CELL_COUNT},
    {.key = "filtered", .title = N_("Filtered"), .type = FW_CELL_COUNT},
    {.key = "filtered_in_kernel", .title = N_("In Kernel"), .type = FW_CELL_COUNT},
    {.key = "kept", .title = N_("Kept"), .type = FW_CELL_COUNT},
    {.key = "lost", .title = N_("Lost"), .type = FW_CELL_COUNT},
    {.key = "matching", .title = N_("Matching"), .type = FW_CELL_COUNT},
    {.key = "total", .title = N_("Counted"), .type = FW_CELL_COST},
    {.key = "unit", .type = FW_CELL_TEXT},
    {.key = "scale", .type = FW_CELL_REAL},
    {.key = "filter", .type = FW_CELL_TEXT},
    {.key = "count", .type = FW_CELL_COUNT},
    {.key = "time_enabled_ns", .type = FW_CELL_COUNT},
    {.key = "time_running_ns", .type = FW_CELL_COUNT},
    {.key = "throttled", .type = FW_CELL_COUNT},
    {0},
};

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const FwEvent *event = table->selection->profile->events->pdata[index];
  const FwCell values[] = {
      fw_text_cell(event->name),
      fw_text_cell(g_array_index(table->rows, Row, index).rate),
      FW_NUMBER(fw_counts_seen(&event->counts)),
      FW_NUMBER(event->counts.filtered),
      FW_NUMBER(event->counts.filtered_in_kernel),
      FW_NUMBER(event->counts.kept),
      FW_NUMBER(event->counts.lost),
      FW_NUMBER(table->selection->matches[index]),
      event->has_count ? fw_cost_cell(event, event->count) : fw_empty_cell(),
      fw_text_cell(event->unit),
      fw_real_cell(event->scale),
      fw_text_cell(event->filter),
      fw_optional_cell(event->has_count, event->count),
      fw_optional_cell(event->has_count, event->time_enabled),
      fw_optional_cell(event->has_count, event->time_running),
      FW_NUMBER(event->throttled),
  };

  G_STATIC_ASSERT(G_N_ELEMENTS(values) + 1 == G_N_ELEMENTS(columns));
  memcpy(cells, values, sizeof values);
}

static char *
describe_rate(const FwProfile *profile, const FwEvent *event)
{
  if (profile->is_summed)
    return g_strdup("sums by stack");
  /* Each level has a rate of its own, which changes during the run. */
  if (fw_event_is_simulated(event))
    return g_strdup("varies");
  /* Long waits are all kept, and short ones may be drawn by their length. */
  if (fw_event_is_waits(event))
    return g_strdup("by length");
  if (fw_event_is_heap(event) && event->period == FW_HEAP_EVERY_BLOCK)
    return g_strdup("every block");
  if (fw_event_is_heap(event)) {
    g_autofree char *size = fw_format_size(event->period);

    return g_strconcat("1/", size, NULL);
  }
  if (event->frequency)
    return g_strdup_printf("%" G_GUINT64_FORMAT " Hz", event->frequency);
  if (event->period)
    return g_strdup_printf("1/%" G_GUINT64_FORMAT, event->period);
  return NULL;
}

FwTable *
fw_events_table(FwSelection *selection)
{
  static const FwTableKind kind = {.columns = columns, .get_row = get_row, .spans_events = TRUE};
  const GPtrArray *events = selection->profile->events;
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Row));
  FwTable *table;

  g_array_set_size(rows, events->len);
  table = fw_table_new(&kind, selection, rows);
  for (guint i = 0; i < events->len; i++)
    g_array_index(rows, Row, i).rate =
        fw_table_keep(table, describe_rate(selection->profile, events->pdata[i]));
  return table;
}
