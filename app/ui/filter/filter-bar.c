#include "ui/filter/filter-bar.h"

#include "analysis/summary/summary.h"
#include "base/text.h"
#include "ui/filter/filter-builder.h"

#define CHIP_SPACING 6
/* The text of a long chip is shortened to a length between these two, as the room allows. */
#define CHIP_MIN_CHARS 18
#define CHIP_MAX_CHARS 60

/* The key under which a chip holds the number of its clause. */
#define CLAUSE_KEY "clause"

struct _FwFilterBar {
  GtkBox parent;

  /* Template */
  GtkDropDown *event;
  GtkBox *chips;
  GtkWidget *chip_row;
  GtkEntry *entry;
  GtkLabel *count;
  GtkLabel *message;
  GtkToggleButton *toggle; /* opens the builder */
  FwFilterBuilder *builder;

  /* Borrowed */
  FwDocument *document; /* NULL while the bar is set up, and after dispose() */

  guint n_chips;
  gboolean is_applying_builder; /* the document is taking over the builder's text right now */
  gboolean can_amend;           /* more typing may replace the last step of the filter's history */
};

G_DEFINE_FINAL_TYPE(FwFilterBar, fw_filter_bar, GTK_TYPE_BOX)

static gboolean
is_builder_open(FwFilterBar *self)
{
  return gtk_toggle_button_get_active(self->toggle);
}

void
fw_filter_bar_focus(FwFilterBar *self, gboolean builder)
{
  if (builder)
    gtk_toggle_button_set_active(self->toggle, !is_builder_open(self));
  else
    gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

static void
on_toggled(FwFilterBar *self)
{
  if (is_builder_open(self)) {
    fw_filter_builder_set_text(self->builder, fw_document_get_filter(self->document));
    gtk_widget_grab_focus(GTK_WIDGET(self->builder));
  } else {
    gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  }
}

static void
on_chip_clicked(GtkWidget *chip, FwFilterBar *self)
{
  guint index = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(chip), CLAUSE_KEY));

  /* The chip has the focus, and is about to be removed. */
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  fw_document_remove_clause(self->document, index);
}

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
add_chip(FwFilterBar *self, const FwFilter *clause, guint index)
{
  g_autofree char *text = fw_filter_print(clause);
  g_autofree char *hint = g_strdup_printf(_("Remove %s"), text);
  GtkWidget *chip = gtk_button_new();

  gtk_button_set_child(GTK_BUTTON(chip), new_chip_content(text));
  gtk_widget_set_tooltip_text(chip, hint);
  gtk_widget_add_css_class(chip, "chip");
  gtk_accessible_update_property(GTK_ACCESSIBLE(chip), GTK_ACCESSIBLE_PROPERTY_LABEL, hint, -1);
  g_object_set_data(G_OBJECT(chip), CLAUSE_KEY, GUINT_TO_POINTER(index));
  g_signal_connect(chip, "clicked", G_CALLBACK(on_chip_clicked), self);
  gtk_box_append(self->chips, chip);
}

static void
show_chips(FwFilterBar *self, const FwFilter *filter)
{
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(filter);

  fw_box_clear(self->chips);
  for (guint i = 0; i < clauses->len; i++)
    add_chip(self, clauses->pdata[i], i);
  self->n_chips = clauses->len;
  gtk_widget_set_visible(self->chip_row, self->n_chips > 0);
}

static void
on_filter_changed(FwFilterBar *self)
{
  const char *text = fw_document_get_filter(self->document);
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, &error);

  /* The document accepts a filter only if its printed form parses. */
  g_assert_no_error(error);
  show_chips(self, filter);
  self->can_amend = self->is_applying_builder;

  /* The builder keeps its own spelling of a change that it made. */
  if (is_builder_open(self) && !self->is_applying_builder)
    fw_filter_builder_set_text(self->builder, text);
}

static void
on_built(FwFilterBar *self, gboolean continues_typing)
{
  const char *text = fw_filter_builder_get_text(self->builder);
  g_autoptr(GError) error = NULL;

  if (!continues_typing)
    self->can_amend = FALSE;

  self->is_applying_builder = TRUE;
  if (!fw_document_set_filter(self->document, text, self->can_amend, &error))
    fw_filter_builder_show_error(self->builder, error);
  self->is_applying_builder = FALSE;
}

static void
on_activate(FwFilterBar *self)
{
  GtkEditable *entry = GTK_EDITABLE(self->entry);
  g_autofree char *mistake = fw_entry_check_filter(self->entry);
  g_autoptr(GError) error = NULL;

  if (mistake) {
    fw_label_show(self->message, mistake);
    return;
  }
  if (!fw_document_narrow(self->document, gtk_editable_get_text(entry), &error)) {
    fw_label_show(self->message, error->message);
    return;
  }
  gtk_editable_set_text(entry, "");
  fw_label_show(self->message, NULL);
}

/* A clause is unfinished for most of the time that it is typed, so the first check waits for Enter.
 * Once a mistake is shown, each key checks again. */
static void
on_typed(FwFilterBar *self)
{
  if (gtk_widget_get_visible(GTK_WIDGET(self->message))) {
    g_autofree char *mistake = fw_entry_check_filter(self->entry);

    fw_label_show(self->message, mistake);
  }
}

/* Backspace in the empty entry removes the last clause. */
static gboolean
on_key(FwFilterBar *self, guint key)
{
  if (key != GDK_KEY_BackSpace || gtk_entry_get_text_length(self->entry) > 0 || self->n_chips == 0)
    return GDK_EVENT_PROPAGATE;
  fw_document_remove_clause(self->document, self->n_chips - 1);
  return GDK_EVENT_STOP;
}

static gboolean
on_builder_key(FwFilterBar *self, guint key)
{
  if (key != GDK_KEY_Escape)
    return GDK_EVENT_PROPAGATE;
  gtk_toggle_button_set_active(self->toggle, FALSE);
  return GDK_EVENT_STOP;
}

static void
on_event(FwFilterBar *self)
{
  guint index = gtk_drop_down_get_selected(self->event);
  const FwSelection *selection;

  if (!self->document)
    return;
  selection = fw_document_get_selection(self->document);
  if (index != selection->event->index)
    fw_document_set_event(self->document, selection->profile->events->pdata[index]);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  FwFilterBar *self = view;
  g_autofree char *text = fw_selection_describe(selection);

  gtk_label_set_text(self->count, text);
  gtk_drop_down_set_selected(self->event, selection->event->index);
}

static void
list_events(FwFilterBar *self, const GPtrArray *events)
{
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  for (guint i = 0; i < events->len; i++) {
    const FwEvent *event = events->pdata[i];

    gtk_string_list_take(names, fw_printable(event->name));
  }
  gtk_drop_down_set_model(self->event, G_LIST_MODEL(names));
  gtk_widget_set_visible(GTK_WIDGET(self->event), events->len > 1);
}

FwFilterBar *
fw_filter_bar_new(FwDocument *document)
{
  FwFilterBar *self = g_object_new(FW_TYPE_FILTER_BAR, NULL);
  const FwProfile *profile = fw_document_get_selection(document)->profile;

  /* Filling the menu selects its first event, which must not reach the document. */
  list_events(self, profile->events);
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
