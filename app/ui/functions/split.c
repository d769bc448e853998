#include "ui/functions/split.h"

/* In pixels. Below this height, two tables above each other would have hardly any rows. */
#define LEAST_STACKED_HEIGHT 280
/* Below this width, two tables side by side have no room for all their columns. */
#define LEAST_ROOMY_WIDTH 1400
/* Below this width, even one table has no room for many columns. */
#define LEAST_WIDE_WIDTH 900

#define FIRST_PART_STACKED 0.58
#define FIRST_PART_BESIDE 0.56

typedef enum {
  NOT_YET_ARRANGED,
  STACKED,
  STACKED_AND_NARROW,
  BESIDE,
  BESIDE_AND_NARROW
} Arrangement;

struct _FwSplit {
  AdwBin parent;

  Arrangement arrangement;
  guint arrange_source;
};

G_DEFINE_FINAL_TYPE(FwSplit, fw_split, ADW_TYPE_BIN)

gboolean
fw_split_is_narrow(FwSplit *self)
{
  return self->arrangement == BESIDE_AND_NARROW;
}

gboolean
fw_split_is_wide(FwSplit *self)
{
  return self->arrangement != STACKED_AND_NARROW && self->arrangement != BESIDE_AND_NARROW;
}

static Arrangement
arrangement_for(int width, int height)
{
  if (height >= LEAST_STACKED_HEIGHT)
    return width >= LEAST_WIDE_WIDTH ? STACKED : STACKED_AND_NARROW;
  return width >= LEAST_ROOMY_WIDTH ? BESIDE : BESIDE_AND_NARROW;
}

/* A paned scales its position when its length changes, also by being turned. So it is turned first,
 * and gets its position after the next layout. */
static gboolean
arrange(gpointer widget)
{
  FwSplit *self = widget;
  GtkOrientable *paned = GTK_ORIENTABLE(adw_bin_get_child(widget));
  Arrangement wanted = arrangement_for(gtk_widget_get_width(widget), gtk_widget_get_height(widget));
  gboolean is_stacked = wanted == STACKED || wanted == STACKED_AND_NARROW;
  GtkOrientation direction = is_stacked ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL;
  double first_part = is_stacked ? FIRST_PART_STACKED : FIRST_PART_BESIDE;

  self->arrange_source = 0;
  if (gtk_orientable_get_orientation(paned) != direction) {
    self->arrangement = NOT_YET_ARRANGED;
    gtk_orientable_set_orientation(paned, direction);
    return G_SOURCE_REMOVE;
  }
  self->arrangement = wanted;
  gtk_paned_set_position(GTK_PANED(paned),
                         (int)(gtk_widget_get_size(widget, direction) * first_part));
  g_signal_emit_by_name(self, "changed");
  return G_SOURCE_REMOVE;
}

static void
measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *least, int *natural,
        int *least_baseline, int *natural_baseline)
{
  gtk_widget_measure(adw_bin_get_child(ADW_BIN(widget)), orientation, -1, least, natural, NULL,
                     NULL);
}

/* Widgets must not change during a layout, so that is left until just after it. */
static void
size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  FwSplit *self = FW_SPLIT(widget);

  gtk_widget_allocate(adw_bin_get_child(ADW_BIN(widget)), width, height, baseline, NULL);
  if (arrangement_for(width, height) != self->arrangement && !self->arrange_source)
    self->arrange_source = g_idle_add_full(G_PRIORITY_HIGH, arrange, self, NULL);
}

static void
dispose(GObject *object)
{
  g_clear_handle_id(&FW_SPLIT(object)->arrange_source, g_source_remove);
  G_OBJECT_CLASS(fw_split_parent_class)->dispose(object);
}

static void
fw_split_class_init(FwSplitClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  GTK_WIDGET_CLASS(klass)->measure = measure;
  GTK_WIDGET_CLASS(klass)->size_allocate = size_allocate;
  g_signal_new("changed", FW_TYPE_SPLIT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
fw_split_init(FwSplit *self)
{
  gtk_widget_set_layout_manager(GTK_WIDGET(self), NULL);
}
