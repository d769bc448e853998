#include "ui/heap/heap-preview.h"

#include "render/heap.h"
#include "ui/common/canvas.h"

/* In pixels. */
#define LEAST_HEIGHT 90
#define SCALE_HEIGHT 18

struct _FwHeapPreview {
  AdwBin parent;

  FwCanvas *canvas;

  /* Owned */
  FwLiveBytes *live;
  GArray *items; /* FwHeapItem, of the canvas's painting */
};

G_DEFINE_FINAL_TYPE(FwHeapPreview, fw_heap_preview, ADW_TYPE_BIN)

void
fw_heap_preview_show(FwHeapPreview *self, FwLiveBytes *live)
{
  if (live)
    fw_live_bytes_ref(live);
  g_clear_pointer(&self->live, fw_live_bytes_unref);
  self->live = live;
  gtk_widget_set_visible(GTK_WIDGET(self), live != NULL);
  fw_canvas_repaint(self->canvas);
}

/* The legend has the figures of the newest moment. Every block ends with the recording, so that is
 * the one before its end. */
static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwHeapPreview *self = owner;
  const FwProfile *profile;
  FwHeapChart chart = {.live = self->live};
  FwHeapLayout layout;

  g_clear_pointer(&self->items, g_array_unref);
  if (!self->live)
    return;
  profile = self->live->sites->selection->profile;
  chart.to_ns = (double)(profile->end_ns - profile->start_ns);
  layout = fw_heap_lay_out(chart, width, height - SCALE_HEIGHT);
  self->items = fw_heap_paint(&layout, pen);
  fw_heap_paint_figures(&layout, pen,
                        (FwMoment){.kind = FW_MOMENT_TIME, .time_ns = profile->end_ns - 1});
  fw_time_scale_paint(&layout.scale, pen, layout.height);
}

static char *
explain(gpointer owner, guint32 item)
{
  FwHeapPreview *self = owner;

  return fw_heap_explain(self->live, &g_array_index(self->items, FwHeapItem, item));
}

static void
finalize(GObject *object)
{
  FwHeapPreview *self = FW_HEAP_PREVIEW(object);

  g_clear_pointer(&self->live, fw_live_bytes_unref);
  g_clear_pointer(&self->items, g_array_unref);
  G_OBJECT_CLASS(fw_heap_preview_parent_class)->finalize(object);
}

static void
fw_heap_preview_class_init(FwHeapPreviewClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
}

static void
fw_heap_preview_init(FwHeapPreview *self)
{
  static const FwPainter painter = {.paint = paint, .explain = explain};

  self->canvas = g_object_new(FW_TYPE_CANVAS, "height-request", LEAST_HEIGHT, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->canvas), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Live bytes over time, by site"), -1);
  fw_canvas_set_painter(self->canvas, &painter, self);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->canvas));
  gtk_widget_hide(GTK_WIDGET(self));
}
