#include "render/chart-picture.h"

#include "analysis/tables/activity.h"
#include "analysis/waits/chart-text.h"
#include "filter/pick.h"
#include "render/chart.h"
#include "render/time-scale.h"

#define USUALLY_OPEN 4

/* These are in pixels. cairo's images end at 32,767. */
#define MAX_LANES_HEIGHT 6000
#define SCALE_HEIGHT 26
#define LINE_HEIGHT 20
#define LEAST_TOOLTIP_WIDTH (FW_CROWDED_BAR_COLUMNS + 1)

typedef struct {
  FwPicture picture;
  FwChart *chart;
  guint8 *lanes;
  guint n_left_out;
  FwChartLayout layout;
  GArray *items; /* of the last painting, or NULL */
} ChartPicture;

static double
lanes_height(const ChartPicture *self)
{
  return fw_chart_lane_top(&self->layout, self->chart->n_threads);
}

static double
picture_height(FwPicture *picture, double width)
{
  const ChartPicture *self = (ChartPicture *)picture;
  guint n_lines = self->n_left_out > 0 ? 3 : 2;

  return lanes_height(self) + SCALE_HEIGHT + n_lines * LINE_HEIGHT;
}

static void
paint_picture(FwPicture *picture, FwPen *pen, double width, double height)
{
  ChartPicture *self = (ChartPicture *)picture;
  FwTimeScale scale = fw_time_scale_new(self->layout.from_ns, self->layout.to_ns, width);
  g_autofree char *caveat = fw_chart_caveat(self->chart);
  double bottom = lanes_height(self);
  double middle = bottom + SCALE_HEIGHT + LINE_HEIGHT / 2.0;

  g_clear_pointer(&self->items, g_array_unref);
  self->items = fw_chart_paint(&self->layout, pen, width, bottom, LEAST_TOOLTIP_WIDTH);
  fw_chart_paint_mark(&self->layout, pen, width);
  fw_time_scale_paint(&scale, pen, bottom);
  fw_chart_paint_legend(self->chart, pen, 0, middle);
  fw_pen_whole_text(pen, pen->faint_ink, caveat, 0, middle + LINE_HEIGHT, width);
  if (self->n_left_out > 0) {
    g_autofree char *note = g_strdup_printf(
        ngettext("%u more thread is left out. A filter can choose it.",
                 "%u more threads are left out. A filter can choose them.", self->n_left_out),
        self->n_left_out);

    fw_pen_whole_text(pen, pen->ink, note, 0, middle + 2 * LINE_HEIGHT, width);
  }
}

static char *
explain_picture(FwPicture *picture, guint32 item)
{
  const ChartPicture *self = (ChartPicture *)picture;

  return fw_chart_explain(&self->layout, &g_array_index(self->items, FwChartItem, item));
}

static void
free_picture(FwPicture *picture)
{
  ChartPicture *self = (ChartPicture *)picture;

  g_clear_pointer(&self->items, g_array_unref);
  g_free(self->lanes);
  fw_chart_free(self->chart);
  g_free(self);
}

static void
show_as_seen(ChartPicture *self, const FwChartOptions *options)
{
  self->layout.from_ns = options->from_ns;
  self->layout.to_ns = options->to_ns;
  if (options->has_mark)
    self->layout.mark = fw_chart_mark(self->chart, options->marked_sample, options->at_waker);
  fw_chart_open_as_in(self->chart, self->lanes, options);
}

static void
show_as_usual(ChartPicture *self)
{
  const FwSelection *selection = self->chart->selection;
  guint64 duration = fw_profile_duration(selection->profile), from_ns, to_ns;

  if (!fw_filter_time_span(selection->filter_tree, &from_ns, &to_ns) ||
      from_ns >= MIN(to_ns, duration)) {
    from_ns = 0;
    to_ns = duration;
  }
  self->layout.from_ns = (double)from_ns;
  self->layout.to_ns = (double)MIN(to_ns, duration);
  fw_chart_open_busiest(self->chart, self->lanes, USUALLY_OPEN);
}

static void
leave_out_last_lanes(ChartPicture *self)
{
  int height = 0;

  for (guint thread = 0; thread < self->chart->n_threads; thread++) {
    int lane_height = fw_chart_lane_height(&self->layout, thread);

    height += lane_height;
    if (lane_height > 0 && height > MAX_LANES_HEIGHT) {
      self->lanes[thread] = FW_LANE_HIDDEN;
      self->n_left_out++;
    }
  }
}

FwPicture *
fw_chart_picture(FwSelection *selection, const FwChartOptions *options, GError **error)
{
  const FwProfile *profile = selection->profile;
  ChartPicture *self;

  if (profile->n_samples > 0 && !FW_HAS(profile->fields, FW_FIELD_TIME))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("The samples of this session have no times, so there is no chart. The "
                          "view “flame” shows their stacks."));
  self = g_new0(ChartPicture, 1);
  self->picture = (FwPicture){
      .height = picture_height,
      .paint = paint_picture,
      .explain = explain_picture,
      .free = free_picture,
  };
  self->chart = fw_chart_new(selection);
  self->lanes = g_new0(guint8, self->chart->n_threads);
  self->layout = (FwChartLayout){.chart = self->chart, .lanes = self->lanes};
  if (options->is_as_seen)
    show_as_seen(self, options);
  else
    show_as_usual(self);
  leave_out_last_lanes(self);
  return &self->picture;
}
