#include "ui/filter/filter-bar.h"

#include "analysis/summary/summary.h"
#include "ui/filter/chip-row.h"
#include "ui/filter/event-chooser.h"
#include "ui/filter/filter-builder.h"

#define MAX_ROWS_HEIGHT 260
/* The least width of the entry, while it is empty and while it has text. */
#define EMPTY_ENTRY_CHARS 10
#define FILLED_ENTRY_CHARS 24
/* In a narrower window, the count of samples is kept short beside chips or the buttons for waits.
 */
#define WIDE_WINDOW 1100

struct _FwFilterBar {
  GtkBox parent;

  /* Template */
  FwEventChooser *event;
  FwChipRow *chips;
  GtkEntry *entry;
  GtkLabel *count;
  GtkToggleButton *toggle; /* opens the builder */
  FwFilterBuilder *builder;

  /* Borrowed */
  FwDocument *document; /* NULL while the bar is set up, and after dispose() */

  guint n_chips;
  gboolean is_narrow;
  gboolean has_mistake;         /* the entry is showing why its text was refused */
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
on_remove(GtkWidget *widget, const char *action, GVariant *index)
{
  FwFilterBar *self = FW_FILTER_BAR(widget);

  /* The chip has the focus, and is about to be removed. */
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  fw_document_remove_clause(self->document, g_variant_get_uint32(index));
}

static void
on_clear(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwFilterBar *self = FW_FILTER_BAR(widget);

  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  fw_document_set_filter(self->document, "", FALSE, NULL);
}

/* The entry and the chips share one line. The entry takes room only to be typed in, and a long hint
 * would ask for some too. */
static void
fit_entry(FwFilterBar *self)
{
  int chars = gtk_entry_get_text_length(self->entry) > 0 ? FILLED_ENTRY_CHARS : EMPTY_ENTRY_CHARS;

  gtk_editable_set_width_chars(GTK_EDITABLE(self->entry), chars);
  gtk_editable_set_max_width_chars(GTK_EDITABLE(self->entry), chars);
  if (self->n_chips > 0)
    gtk_entry_set_placeholder_text(self->entry, _("Add a filter"));
  else
    gtk_entry_set_placeholder_text(self->entry, _("Filter by a function, a thread, a binary…"));
}

static void
show_chips(FwFilterBar *self, const FwFilter *filter)
{
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(filter);

  fw_chip_row_set_clauses(self->chips, clauses);
  self->n_chips = clauses->len;
  fit_entry(self);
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

/* @mistake may be NULL. */
static void
show_mistake(FwFilterBar *self, const char *mistake)
{
  self->has_mistake = mistake != NULL;
  fw_entry_show_problem(self->entry, mistake);
}

static void
on_activate(FwFilterBar *self)
{
  GtkEditable *entry = GTK_EDITABLE(self->entry);
  g_autofree char *mistake = fw_entry_check_filter(self->entry);
  g_autoptr(GError) error = NULL;

  if (mistake) {
    show_mistake(self, mistake);
    return;
  }
  if (!fw_document_narrow(self->document, gtk_editable_get_text(entry), &error)) {
    show_mistake(self, error->message);
    return;
  }
  gtk_editable_set_text(entry, "");
  show_mistake(self, NULL);
}

/* A clause is unfinished for most of the time that it is typed, so the first check waits for Enter.
 * Once a mistake is shown, each key checks again. */
static void
on_typed(FwFilterBar *self)
{
  fit_entry(self);
  if (self->has_mistake) {
    g_autofree char *mistake = fw_entry_check_filter(self->entry);

    show_mistake(self, mistake);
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
show_count(FwFilterBar *self, const FwSelection *selection)
{
  g_autofree char *text = fw_selection_describe(selection);
  g_autofree char *brief = fw_selection_describe_briefly(selection);
  g_autofree char *qualification = fw_selection_qualify(selection);
  g_autofree char *explained = g_strjoin("\n", text, qualification, NULL);
  gboolean is_crowded = *selection->filter || selection->profile->waits;

  gtk_label_set_text(self->count, self->is_narrow && is_crowded ? brief : text);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->count), explained);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  show_count(view, selection);
}

static void
on_window_layout(FwFilterBar *self, int width)
{
  if (!self->document || self->is_narrow == (width < WIDE_WINDOW))
    return;
  self->is_narrow = width < WIDE_WINDOW;
  show_count(self, fw_document_get_selection(self->document));
}

static void
on_realize(FwFilterBar *self)
{
  GdkSurface *window = gtk_native_get_surface(gtk_widget_get_native(GTK_WIDGET(self)));

  on_window_layout(self, gdk_surface_get_width(window));
  g_signal_connect_object(window, "layout", G_CALLBACK(on_window_layout), self, G_CONNECT_SWAPPED);
}

FwFilterBar *
fw_filter_bar_new(FwDocument *document)
{
  FwFilterBar *self = g_object_new(FW_TYPE_FILTER_BAR, NULL);
  const FwProfile *profile = fw_document_get_selection(document)->profile;

  fw_event_chooser_set_document(self->event, document);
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

  g_type_ensure(FW_TYPE_CHIP_ROW);
  g_type_ensure(FW_TYPE_EVENT_CHOOSER);
  g_type_ensure(FW_TYPE_FILTER_BUILDER);
  FW_TEMPLATE("filter/filter-bar.ui");
  FW_CHILD(FwFilterBar, event);
  FW_CHILD(FwFilterBar, chips);
  FW_CHILD(FwFilterBar, entry);
  FW_CHILD(FwFilterBar, count);
  FW_CHILD(FwFilterBar, toggle);
  FW_CHILD(FwFilterBar, builder);
  FW_CALLBACK(on_toggled);
  FW_CALLBACK(on_built);
  FW_CALLBACK(on_activate);
  FW_CALLBACK(on_typed);
  FW_CALLBACK(on_key);
  FW_CALLBACK(on_builder_key);
  FW_CALLBACK(on_realize);

  FW_ACTION("bar.remove", "u", on_remove);
  FW_ACTION("bar.clear", NULL, on_clear);
}

static void
fw_filter_bar_init(FwFilterBar *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  fit_entry(self);
  fw_filter_builder_limit_rows(self->builder, MAX_ROWS_HEIGHT);
  fw_entry_suggest(self->entry, FW_SUGGEST_ACTIVATES, fw_filter_builder_suggest, self->builder);
}
