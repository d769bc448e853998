#include "ui/common/level-cell.h"

#include "render/level-bar.h"

/* In pixels. */
#define LEAST_WIDTH 170
#define BAR_HEIGHT 18

/* The key under which the widget holds its FwLevelMix. */
#define MIX_KEY "mix"

/* The levels have the same colours in the light and the dark style. */
static void
draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  const FwLevelMix *mix = g_object_get_data(G_OBJECT(area), MIX_KEY);
  PangoContext *pango = gtk_widget_get_pango_context(GTK_WIDGET(area));
  FwStyle style = {.font = pango_context_get_font_description(pango)};
  g_auto(FwPen) pen = {0};

  if (!mix)
    return;
  fw_pen_init(&pen, cr, &style);
  fw_level_bar_paint(&pen, mix, 0, 0, width, height);
}

GtkWidget *
fw_level_cell_new(void)
{
  GtkDrawingArea *area =
      g_object_new(GTK_TYPE_DRAWING_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);

  gtk_drawing_area_set_content_width(area, LEAST_WIDTH);
  gtk_drawing_area_set_content_height(area, BAR_HEIGHT);
  gtk_drawing_area_set_draw_func(area, draw, NULL, NULL);
  gtk_widget_set_valign(GTK_WIDGET(area), GTK_ALIGN_CENTER);
  return GTK_WIDGET(area);
}

void
fw_level_cell_show(GtkWidget *widget, const FwCell *cell)
{
  const char *label = cell->is_set ? cell->text : _("No level is known");
  FwLevelMix *copy = NULL;

  if (cell->is_set) {
    copy = g_new0(FwLevelMix, 1);
    memcpy(copy->costs, cell->mix->costs, sizeof copy->costs);
  }
  g_object_set_data_full(G_OBJECT(widget), MIX_KEY, copy, g_free);
  gtk_widget_set_tooltip_text(widget, cell->text);
  gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  gtk_widget_queue_draw(widget);
}
