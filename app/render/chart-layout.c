#include "render/chart-layout.h"

#include "analysis/waits/chart-text.h"
#include "base/text.h"
#include "render/time-scale.h"

#include <math.h>

/* In pixels. */
#define GAP_BELOW_CALLS 8

void
fw_chart_open_busiest(const FwChart *chart, guint8 *lanes, guint count)
{
  for (guint i = 0; i < count; i++) {
    guint32 most = 0;
    guint busiest = 0;

    for (guint thread = 0; thread < chart->n_threads; thread++) {
      if (lanes[thread] != FW_LANE_OPEN && chart->threads[thread].n_selected > most) {
        most = chart->threads[thread].n_selected;
        busiest = thread;
      }
    }
    if (most > 0)
      lanes[busiest] = FW_LANE_OPEN;
  }
}

FwChartOptions
fw_chart_layout_options(const FwChartLayout *layout)
{
  FwChartOptions options = {
      .is_as_seen = TRUE,
      .from_ns = layout->from_ns,
      .to_ns = layout->to_ns,
      .has_mark = layout->mark.slice != NULL,
      .at_waker = layout->mark.at_waker,
      .marked_sample = layout->mark.slice ? layout->mark.slice->sample : 0,
  };

  for (guint i = 0; i < layout->chart->n_threads && options.n_open < FW_CHART_MAX_OPEN; i++)
    if (layout->lanes[i] == FW_LANE_OPEN)
      options.open_tids[options.n_open++] = layout->chart->threads[i].task->tid;
  return options;
}

void
fw_chart_open_as_in(const FwChart *chart, guint8 *lanes, const FwChartOptions *options)
{
  for (guint thread = 0; thread < chart->n_threads; thread++)
    for (guint i = 0; i < options->n_open; i++)
      if (chart->threads[thread].task->tid == options->open_tids[i])
        lanes[thread] = FW_LANE_OPEN;
}

/* The slice at @ns in the next lane after @thread that is not hidden. */
static const FwSlice *
step_to_lane(const FwChartLayout *layout, gint64 thread, int down, guint64 ns)
{
  for (gint64 i = thread + down; i >= 0 && i < layout->chart->n_threads; i += down) {
    const FwChartThread *other = &layout->chart->threads[i];

    if (fw_chart_lane_height(layout, i) > 0)
      return &other->slices[MIN(fw_chart_slice_after(other, ns), other->n_slices - 1)];
  }
  return NULL;
}

const FwSlice *
fw_chart_layout_step(const FwChartLayout *layout, int across, int down)
{
  const FwChartMark *mark = &layout->mark;
  const FwSlice *slice = mark->slice;

  if (!slice)
    return step_to_lane(layout, -1, 1, (guint64)layout->from_ns);
  if (down != 0)
    return step_to_lane(layout, fw_chart_mark_thread(layout->chart, mark), down,
                        slice->start_ns + (slice->end_ns - slice->start_ns) / 2);
  return fw_chart_step(layout->chart, slice, across);
}

static gboolean
is_in_mark(const FwChartLayout *layout, guint thread)
{
  const FwChartMark *mark = &layout->mark;

  return mark->slice &&
         (thread == fw_chart_thread_of(layout->chart, mark->slice) ||
          (int)thread == mark->wakeup.thread || (int)thread == mark->earlier_wakeup.thread);
}

/* A filter by time or by function keeps all lanes, so that they stay in their places. */
static gboolean
is_unwanted(const FwChartLayout *layout, guint thread)
{
  const FwChart *chart = layout->chart;

  return chart->has_chosen_threads && chart->threads[thread].n_selected == 0 &&
         !is_in_mark(layout, thread);
}

int
fw_chart_lane_height(const FwChartLayout *layout, guint thread)
{
  int depth = (int)layout->chart->threads[thread].usual_depth;

  if (layout->lanes[thread] == FW_LANE_HIDDEN || is_unwanted(layout, thread))
    return 0;
  if (layout->lanes[thread] == FW_LANE_OPEN)
    return FW_CHART_BAND_ROW + depth * FW_CHART_CALL_ROW + GAP_BELOW_CALLS;
  return FW_CHART_BAND_ROW;
}

double
fw_chart_lane_top(const FwChartLayout *layout, guint thread)
{
  double top = 0;

  for (guint i = 0; i < thread; i++)
    top += fw_chart_lane_height(layout, i);
  return top;
}

FwChartGrid
fw_chart_grid(const FwChartLayout *layout, double width)
{
  FwTimeScale scale = fw_time_scale_new(layout->from_ns, layout->to_ns, width);
  double ns_per_column = (scale.to_ns - scale.from_ns) / scale.width;

  return (FwChartGrid){
      .first = (guint64)round(scale.from_ns / ns_per_column),
      .ns_per_column = ns_per_column,
      .n_columns = (guint)scale.width,
  };
}

const FwSlice *
fw_chart_item_slice(const FwChartItem *item, double ns)
{
  if (!item->first)
    return NULL;
  return item->first +
         fw_slices_count_ended(item->first, item->last - item->first, (guint64)fmax(ns, 0));
}

static char *
explain_call(const FwChartLayout *layout, const FwChartItem *item)
{
  const FwSymbol *symbol = fw_profile_leaf(layout->chart->selection->profile, item->stack);
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

  g_ptr_array_add(lines, fw_short_name(fw_symbol_label(symbol)));
  if (symbol->dso)
    g_ptr_array_add(lines, g_strdup(symbol->dso->name));
  if (item->first == item->last) {
    g_ptr_array_add(lines, fw_chart_slice_title(layout->chart, item->first));
    g_ptr_array_add(lines, fw_chart_slice_details(layout->chart, item->first));
  } else {
    double from_ns = fmax((double)item->first->start_ns, layout->from_ns);
    double to_ns = fmin((double)item->last->end_ns, layout->to_ns);
    g_autofree char *length = fw_format_duration(fmax(to_ns - from_ns, 0));

    g_ptr_array_add(lines,
                    g_strdup_printf(_("About %s are in sight. It may be several calls."), length));
  }
  if (item->hides_calls)
    g_ptr_array_add(lines, g_strdup(_("The stack goes deeper than the lane.")));
  return fw_printable_lines(lines);
}

char *
fw_chart_explain(const FwChartLayout *layout, const FwChartItem *item)
{
  const FwChart *chart = layout->chart;

  switch (item->kind) {
  case FW_CHART_NAME:
    return fw_chart_explain_thread(chart, &chart->threads[item->thread]);
  case FW_CHART_GAP:
    return g_strdup(chart->waits ? _("No kept wait and no sample") : _("No sample"));
  case FW_CHART_SLICE:
    return fw_chart_explain_slice(chart, item->first);
  case FW_CHART_CALL:
    break;
  }
  return explain_call(layout, item);
}
