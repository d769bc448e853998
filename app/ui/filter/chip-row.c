#include "ui/filter/chip-row.h"

#define CHIP_SPACING 4
/* The text of a long chip is shortened to a length between these two, as the room allows. */
#define CHIP_MIN_CHARS 14
#define CHIP_MAX_CHARS 60

struct _FwChipRow {
  GtkBox parent;

  /* Template */
  GtkMenuButton *all;
  GtkAdjustment *position; /* of @chips */
  GtkBox *chips;
};

G_DEFINE_FINAL_TYPE(FwChipRow, fw_chip_row, GTK_TYPE_BOX)

static GtkWidget *
new_chip_content(const char *text)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, CHIP_SPACING);
  GtkLabel *label = GTK_LABEL(gtk_label_new(text));

  gtk_label_set_ellipsize(label, PANGO_ELLIPSIZE_MIDDLE);
  gtk_label_set_width_chars(label, (int)MIN(g_utf8_strlen(text, -1), CHIP_MIN_CHARS));
  gtk_label_set_max_width_chars(label, CHIP_MAX_CHARS);
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(label));
  gtk_box_append(GTK_BOX(box), gtk_image_new_from_icon_name("window-close-symbolic"));
  return box;
}

static void
add_chip(FwChipRow *self, const char *text, guint index)
{
  g_autofree char *hint = g_strdup_printf(_("Remove %s"), text);
  GtkWidget *chip = gtk_button_new();

  gtk_button_set_child(GTK_BUTTON(chip), new_chip_content(text));
  gtk_widget_set_tooltip_text(chip, hint);
  gtk_widget_add_css_class(chip, "chip");
  gtk_accessible_update_property(GTK_ACCESSIBLE(chip), GTK_ACCESSIBLE_PROPERTY_LABEL, hint, -1);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(chip), "u", index);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(chip), "bar.remove");
  gtk_box_append(self->chips, chip);
}

static void
add_menu_item(GMenu *menu, const char *text, guint index)
{
  g_autoptr(GString) label = g_string_new(text);
  g_autoptr(GMenuItem) item = NULL;

  if (g_utf8_strlen(text, -1) > CHIP_MAX_CHARS) {
    g_string_truncate(label, g_utf8_offset_to_pointer(text, CHIP_MAX_CHARS) - text);
    g_string_append(label, "…");
  }
  /* In a menu, a single underscore would mark a mnemonic. */
  g_string_replace(label, "_", "__", 0);
  item = g_menu_item_new(label->str, NULL);
  g_menu_item_set_action_and_target(item, "bar.remove", "u", index);
  g_menu_append_item(menu, item);
}

void
fw_chip_row_set_clauses(FwChipRow *self, const GPtrArray *clauses)
{
  g_autoptr(GMenu) items = g_menu_new();
  g_autofree char *count = g_strdup_printf("%u", clauses->len);
  GMenu *menu = G_MENU(gtk_menu_button_get_menu_model(self->all));

  fw_box_clear(self->chips);
  for (guint i = 0; i < clauses->len; i++) {
    g_autofree char *text = fw_filter_print(clauses->pdata[i]);

    add_chip(self, text, i);
    add_menu_item(items, text, i);
  }
  g_menu_remove(menu, 0);
  g_menu_prepend_section(menu, _("Remove a Clause"), G_MENU_MODEL(items));
  gtk_menu_button_set_label(self->all, count);
  gtk_widget_set_visible(GTK_WIDGET(self->all), clauses->len > 1);
  gtk_widget_set_visible(GTK_WIDGET(self), clauses->len > 0);
}

static gboolean
scroll_to_end(gpointer position)
{
  gtk_adjustment_set_value(position, gtk_adjustment_get_upper(position));
  return G_SOURCE_REMOVE;
}

/* The newest chip is the last. This is called during a layout, which would not see the new value.
 */
static void
on_resized(FwChipRow *self)
{
  g_idle_add_full(G_PRIORITY_HIGH_IDLE, scroll_to_end, g_object_ref(self->position),
                  g_object_unref);
}

/* Most wheels turn only up and down. */
static gboolean
on_wheel(FwChipRow *self, double dx, double dy)
{
  double step = gtk_adjustment_get_step_increment(self->position);

  gtk_adjustment_set_value(self->position, gtk_adjustment_get_value(self->position) + dy * step);
  return GDK_EVENT_STOP;
}

static void
fw_chip_row_class_init(FwChipRowClass *klass)
{
  FW_TEMPLATE("filter/chip-row.ui");
  FW_CHILD(FwChipRow, all);
  FW_CHILD(FwChipRow, position);
  FW_CHILD(FwChipRow, chips);
  FW_CALLBACK(on_wheel);
}

static void
fw_chip_row_init(FwChipRow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_object(self->position, "changed", G_CALLBACK(on_resized), self,
                          G_CONNECT_SWAPPED);
}
