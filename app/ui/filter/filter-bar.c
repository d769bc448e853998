#include "ui/filter/filter-bar.h"

#include "analysis/summary/summary.h"
#include "base/text.h"
#include "ui/filter/filter-builder.h"

struct _FwFilterBar {
  GtkBox parent;

  GtkDropDown *event;
  GtkBox *chips;
  GtkWidget *chip_row;
  GtkEntry *entry;
  GtkLabel *count, *message;
  GtkToggleButton *toggle;
  FwFilterBuilder *builder;

  FwDocument *document;
  guint n_chips;
  gboolean is_building; /* the builder is the cause of the change */
  gboolean has_built;   /* and of the last step in the history */
};

G_DEFINE_FINAL_TYPE(FwFilterBar, fw_filter_bar, GTK_TYPE_BOX)

void
fw_filter_bar_focus(FwFilterBar *self, gboolean builder)
{
  if (builder)
    gtk_toggle_button_set_active(self->toggle, !gtk_toggle_button_get_active(self->toggle));
  else
    gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

static void
on_toggled(FwFilterBar *self)
{
  if (gtk_toggle_button_get_active(self->toggle))
    fw_filter_builder_set_text(self->builder, fw_document_get_filter(self->document));
  gtk_widget_grab_focus(gtk_toggle_button_get_active(self->toggle) ? GTK_WIDGET(self->builder)
                                                                   : GTK_WIDGET(self->entry));
}

static void
on_chip(GtkWidget *chip, FwFilterBar *self)
{
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  fw_document_remove_clause(self->document,
                            GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(chip), "index")));
}

static void
add_chip(FwFilterBar *self, const FwFilter *clause)
{
  g_autofree char *text = fw_filter_print(clause);
  g_autofree char *hint = g_strdup_printf(_("Remove %s"), text);
  GtkWidget *content = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *chip = g_object_new(GTK_TYPE_BUTTON, "child", content, "tooltip-text", hint, NULL);

  gtk_box_append(GTK_BOX(content),
                 g_object_new(GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                              "width-chars", (int)MIN(g_utf8_strlen(text, -1), 18),
                              "max-width-chars", 60, NULL));
  gtk_box_append(GTK_BOX(content), gtk_image_new_from_icon_name("window-close-symbolic"));
  gtk_widget_add_css_class(chip, "chip");
  gtk_accessible_update_property(GTK_ACCESSIBLE(chip), GTK_ACCESSIBLE_PROPERTY_LABEL, hint, -1);
  g_object_set_data(G_OBJECT(chip), "index", GUINT_TO_POINTER(self->n_chips++));
  g_signal_connect(chip, "clicked", G_CALLBACK(on_chip), self);
  gtk_box_append(self->chips, chip);
}

static void
on_filter_changed(FwFilterBar *self)
{
  const char *text = fw_document_get_filter(self->document);
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, NULL);
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(filter);

  fw_box_clear(self->chips);
  for (self->n_chips = 0; self->n_chips < clauses->len;)
    add_chip(self, clauses->pdata[self->n_chips]);
  gtk_widget_set_visible(self->chip_row, self->n_chips > 0);
  self->has_built = self->is_building;
  if (!self->is_building && gtk_toggle_button_get_active(self->toggle))
    fw_filter_builder_set_text(self->builder, text);
}

static void
on_built(FwFilterBar *self, gboolean goes_on)
{
  self->has_built &= goes_on;
  self->is_building = TRUE;
  fw_document_set_filter(self->document, fw_filter_builder_get_text(self->builder), self->has_built,
                         NULL);
  self->is_building = FALSE;
}

static void
on_activate(FwFilterBar *self)
{
  g_autofree char *mistake = fw_entry_check_filter(self->entry);
  g_autoptr(GError) error = NULL;

  if (!mistake &&
      fw_document_narrow(self->document, gtk_editable_get_text(GTK_EDITABLE(self->entry)), &error))
    gtk_editable_set_text(GTK_EDITABLE(self->entry), "");
  fw_label_show(self->message, error ? error->message : mistake);
}

/* A clause is unfinished for most of the time that it is typed, so it is checked only on Enter. */
static void
on_typed(FwFilterBar *self)
{
  if (gtk_widget_get_visible(GTK_WIDGET(self->message))) {
    g_autofree char *mistake = fw_entry_check_filter(self->entry);

    fw_label_show(self->message, mistake);
  }
}

static gboolean
on_key(FwFilterBar *self, guint key)
{
  if (key != GDK_KEY_BackSpace || gtk_entry_get_text_length(self->entry) > 0 || self->n_chips == 0)
    return FALSE;
  fw_document_remove_clause(self->document, self->n_chips - 1);
  return TRUE;
}

static gboolean
on_builder_key(FwFilterBar *self, guint key)
{
  if (key == GDK_KEY_Escape)
    gtk_toggle_button_set_active(self->toggle, FALSE);
  return key == GDK_KEY_Escape;
}

static void
on_event(FwFilterBar *self)
{
  const FwSelection *selection = self->document ? fw_document_get_selection(self->document) : NULL;

  if (selection && gtk_drop_down_get_selected(self->event) != selection->event->index)
    fw_document_set_event(
        self->document, selection->profile->events->pdata[gtk_drop_down_get_selected(self->event)]);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  FwFilterBar *self = view;
  g_autofree char *text = fw_selection_describe(selection);

  gtk_label_set_text(self->count, text);
  gtk_drop_down_set_selected(self->event, selection->event->index);
}

FwFilterBar *
fw_filter_bar_new(FwDocument *document)
{
  FwFilterBar *self = g_object_new(FW_TYPE_FILTER_BAR, NULL);
  const FwProfile *profile = fw_document_get_selection(document)->profile;
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  for (guint i = 0; i < profile->events->len; i++)
    gtk_string_list_take(names, fw_printable(((FwEvent *)profile->events->pdata[i])->name));
  gtk_drop_down_set_model(self->event, G_LIST_MODEL(names));
  gtk_widget_set_visible(GTK_WIDGET(self->event), profile->events->len > 1);
  fw_filter_builder_set_profile(self->builder, profile);
  self->document = document;
  fw_document_watch(document, self, refresh);
  g_signal_connect_object(document, "filter-changed", G_CALLBACK(on_filter_changed), self,
                          G_CONNECT_SWAPPED);
  return self;
}

static void
dispose(GObject *object)
{
  FW_FILTER_BAR(object)->document = NULL;
  G_OBJECT_CLASS(fw_filter_bar_parent_class)->dispose(object);
}

static void
fw_filter_bar_class_init(FwFilterBarClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_FILTER_BUILDER);
  FW_TEMPLATE("filter/filter-bar.ui");
  FW_CHILD(FwFilterBar, event);
  FW_CHILD(FwFilterBar, chips);
  FW_CHILD(FwFilterBar, chip_row);
  FW_CHILD(FwFilterBar, entry);
  FW_CHILD(FwFilterBar, count);
  FW_CHILD(FwFilterBar, message);
  FW_CHILD(FwFilterBar, toggle);
  FW_CHILD(FwFilterBar, builder);
  FW_CALLBACK(on_toggled);
  FW_CALLBACK(on_built);
  FW_CALLBACK(on_activate);
  FW_CALLBACK(on_typed);
  FW_CALLBACK(on_key);
  FW_CALLBACK(on_event);
  FW_CALLBACK(on_builder_key);
}

static void
fw_filter_bar_init(FwFilterBar *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
