#include "render/heap-picture.h"

#include "analysis/tables/activity.h"
#include "render/heap.h"

/* In pixels. */
#define CHART_HEIGHT 400
#define SCALE_HEIGHT 22

typedef struct {
  FwPicture picture;
  FwLiveBytes *live;
  FwHeapChart chart;
  FwMoment moment;
  GArray *items; /* of the last painting, or NULL */
} HeapPicture;

static double
picture_height(FwPicture *picture, double width)
{
  return CHART_HEIGHT + SCALE_HEIGHT;
}

static void
paint_picture(FwPicture *picture, FwPen *pen, double width, double height)
{
  HeapPicture *self = (HeapPicture *)picture;
  FwHeapLayout layout = fw_heap_lay_out(self->chart, width, CHART_HEIGHT);

  g_clear_pointer(&self->items, g_array_unref);
  self->items = fw_heap_paint(&layout, pen);
  fw_heap_paint_figures(&layout, pen, self->moment);
  if (self->moment.kind == FW_MOMENT_TIME)
    fw_heap_paint_mark(&layout, pen, pen->ink, self->moment.time_ns);
  fw_time_scale_paint(&layout.scale, pen, CHART_HEIGHT);
}

static char *
explain_picture(FwPicture *picture, guint32 item)
{
  const HeapPicture *self = (HeapPicture *)picture;

  return fw_heap_explain(self->live, &g_array_index(self->items, FwHeapItem, item));
}

static void
free_picture(FwPicture *picture)
{
  HeapPicture *self = (HeapPicture *)picture;

  g_clear_pointer(&self->items, g_array_unref);
  fw_live_bytes_unref(self->live);
  g_free(self);
}

FwPicture *
fw_heap_picture(FwSelection *selection, double from_ns, double to_ns)
{
  HeapPicture *self = g_new0(HeapPicture, 1);
  FwProfile *profile = selection->profile;
  g_autoptr(FwFilter) rest = fw_filter_take_moment(selection->filter_tree, profile, &self->moment);
  g_autoptr(FwSelection) all_times = fw_selection_new(profile, rest, profile->heap);

  self->picture = (FwPicture){
      .height = picture_height,
      .paint = paint_picture,
      .explain = explain_picture,
      .free = free_picture,
  };
  self->live = fw_live_bytes_new(all_times);
  self->chart = (FwHeapChart){
      .live = self->live,
      .from_ns = from_ns,
      .to_ns = to_ns > 0 ? to_ns : (double)fw_profile_duration(profile),
  };
  return &self->picture;
}
