#include "ui/code/heat-gutter.h"

#include "base/text.h"
#include "render/listing.h"
#include "ui/common/ui.h"

#include <math.h>

/* In pixels. */
#define WIDTH 54
#define PADDING 4

#define DOT_OPACITY 0.5F

struct _FwHeatGutter {
  GtkSourceGutterRenderer parent;

  GHashTable *lines; /* a copy of each FwListedLine, by its number */
  guint64 whole, greatest;
};

G_DEFINE_FINAL_TYPE(FwHeatGutter, fw_heat_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

void
fw_heat_gutter_show(FwHeatGutter *self, const FwListing *listing, const char *file)
{
  g_hash_table_remove_all(self->lines);
  self->whole = listing->total.cost;
  self->greatest = 0;
  for (guint i = 0; i < listing->lines->len; i++) {
    const FwListedLine *line = &g_array_index(listing->lines, FwListedLine, i);

    if (line->file != file)
      continue;
    g_hash_table_insert(self->lines, GUINT_TO_POINTER(line->number), g_memdup2(line, sizeof *line));
    self->greatest = MAX(self->greatest, line->total.cost);
  }
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void
append_text(FwHeatGutter *self, GtkSnapshot *snapshot, const char *text,
            const graphene_rect_t *cell, float opacity)
{
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
  gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  float grey = is_dark ? 1 : 0;
  GdkRGBA ink = {.red = grey, .green = grey, .blue = grey, .alpha = opacity};
  graphene_point_t corner;
  int width, height;

  pango_layout_get_pixel_size(layout, &width, &height);
  corner.x = cell->size.width - PADDING - (float)width;
  corner.y = cell->origin.y + floorf((cell->size.height - (float)height) / 2);
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &corner);
  gtk_snapshot_append_layout(snapshot, layout, &ink);
  gtk_snapshot_restore(snapshot);
}

static GdkRGBA
heat_of(FwHeatGutter *self, const FwListedLine *line)
{
  gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  FwColour heat = fw_code_heat_colour(is_dark, line->self, line->total, self->greatest);

  return (GdkRGBA){
      .red = (float)heat.red, .green = (float)heat.green, .blue = (float)heat.blue, .alpha = 1};
}

/* GtkSourceView numbers lines from 0. */
static void
snapshot_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot, GtkSourceGutterLines *lines,
              guint index)
{
  FwHeatGutter *self = FW_HEAT_GUTTER(renderer);
  const FwListedLine *line = g_hash_table_lookup(self->lines, GUINT_TO_POINTER(index + 1));
  g_autofree char *share = NULL;
  graphene_rect_t cell;
  int y, height;
  GdkRGBA heat;

  if (!line)
    return;
  /* GtkSourceView 5.18 deprecates this for every version, and 5.6 lacks its successor. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gtk_source_gutter_lines_get_line_yrange(
      lines, index, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y, &height);
  G_GNUC_END_IGNORE_DEPRECATIONS
  graphene_rect_init(&cell, 0, (float)y, WIDTH, (float)height);
  if (line->total.samples == 0) {
    append_text(self, snapshot, "·", &cell, DOT_OPACITY);
    return;
  }
  share = fw_format_share(line->total.cost, self->whole);
  heat = heat_of(self, line);
  gtk_snapshot_append_color(snapshot, &heat, &cell);
  append_text(self, snapshot, share, &cell, 1);
}

static void
finalize(GObject *object)
{
  g_hash_table_unref(FW_HEAT_GUTTER(object)->lines);
  G_OBJECT_CLASS(fw_heat_gutter_parent_class)->finalize(object);
}

static void
fw_heat_gutter_class_init(FwHeatGutterClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GTK_SOURCE_GUTTER_RENDERER_CLASS(klass)->snapshot_line = snapshot_line;
}

static void
fw_heat_gutter_init(FwHeatGutter *self)
{
  self->lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  gtk_widget_set_size_request(GTK_WIDGET(self), WIDTH, -1);
}
