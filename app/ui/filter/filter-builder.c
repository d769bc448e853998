#include "ui/filter/filter-builder.h"

#include "ui/common/dialogs.h"
#include "ui/filter/filter-row.h"
#include "ui/filter/saved-filters.h"

#define TYPING_PAUSE_US 1000000
/* More rows than anyone reads would only make typing slow. */
#define MAX_ROWS 100

struct _FwFilterBuilder {
  GtkBox parent;

  GtkEntry *entry;
  GtkLabel *message;
  GtkMenuButton *presets;
  AdwBin *rows;

  FwFilterSubject subject;
  FwRow *root;
  GPtrArray *history; /* of the text */
  guint position;
  gint64 last_typed;
  gboolean is_showing; /* the entry is being set */
};

G_DEFINE_FINAL_TYPE(FwFilterBuilder, fw_filter_builder, GTK_TYPE_BOX)

const char *
fw_filter_builder_get_text(FwFilterBuilder *self)
{
  return gtk_editable_get_text(GTK_EDITABLE(self->entry));
}

char *
fw_entry_check_filter(GtkEntry *entry)
{
  g_autoptr(GError) error = NULL;
  FwSpan place = {0};
  g_autoptr(FwFilter) filter =
      fw_filter_parse(gtk_editable_get_text(GTK_EDITABLE(entry)), &place, &error);
  g_autoptr(PangoAttrList) marks = pango_attr_list_new();
  PangoAttribute *underline = pango_attr_underline_new(PANGO_UNDERLINE_ERROR);

  underline->start_index = place.start;
  underline->end_index = place.end;
  pango_attr_list_insert(marks, underline);
  gtk_entry_set_attributes(entry, marks);
  fw_set_css_class(entry, "error", !filter);
  return filter ? NULL : g_strdup(error->message);
}

static guint
count_rows(const FwRow *row)
{
  guint count = 1;

  for (guint i = 0; row->children && i < row->children->len; i++)
    count += count_rows(row->children->pdata[i]);
  return count;
}

static void
show_rows(FwFilterBuilder *self)
{
  if (count_rows(self->root) > MAX_ROWS)
    adw_bin_set_child(
        self->rows,
        gtk_label_new(_("This filter has too many parts to show as rows. Edit its text.")));
  else
    adw_bin_set_child(self->rows, GTK_WIDGET(fw_filter_row_new(self->root, &self->subject)));
}

/* While the text does not parse, the rows keep the last one that did, and cannot overwrite it. */
static void
follow_text(FwFilterBuilder *self)
{
  g_autofree char *mistake = fw_entry_check_filter(self->entry);
  g_autoptr(FwFilter) filter = fw_filter_parse(fw_filter_builder_get_text(self), NULL, NULL);

  fw_label_show(self->message, mistake);
  gtk_widget_set_sensitive(GTK_WIDGET(self->rows), filter != NULL);
  if (!filter)
    return;
  adw_bin_set_child(self->rows, NULL);
  g_clear_pointer(&self->root, fw_row_free);
  self->root = fw_rows_new(filter);
  show_rows(self);
}

static void
show_text(FwFilterBuilder *self, const char *text)
{
  self->is_showing = TRUE;
  gtk_editable_set_text(GTK_EDITABLE(self->entry), text);
  self->is_showing = FALSE;
}

static void
enable_history(FwFilterBuilder *self)
{
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "builder.undo", self->position > 0);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "builder.redo",
                                self->position + 1 < self->history->len);
}

/* Returns whether it only went on typing. */
static gboolean
remember(FwFilterBuilder *self, gboolean is_typing)
{
  gint64 now = g_get_monotonic_time();
  gboolean goes_on = is_typing && now - self->last_typed < TYPING_PAUSE_US;

  self->last_typed = is_typing ? now : 0;
  if (strcmp(fw_filter_builder_get_text(self), self->history->pdata[self->position]) == 0)
    return goes_on;
  self->position += !goes_on || self->position == 0;
  g_ptr_array_set_size(self->history, (int)self->position);
  g_ptr_array_add(self->history, g_strdup(fw_filter_builder_get_text(self)));
  enable_history(self);
  return goes_on;
}

void
fw_filter_builder_set_text(FwFilterBuilder *self, const char *text)
{
  show_text(self, text);
  follow_text(self);
  remember(self, FALSE);
}

static void
on_typed(FwFilterBuilder *self)
{
  if (!self->is_showing) {
    follow_text(self);
    g_signal_emit_by_name(self, "changed", remember(self, TRUE));
  }
}

static void
on_rows_edited(GtkWidget *widget, const char *action, GVariant *is_typing)
{
  FwFilterBuilder *self = FW_FILTER_BUILDER(widget);
  g_autofree char *text = fw_row_print(self->root);

  show_text(self, text);
  /* The row itself says what is wrong. */
  g_free(fw_entry_check_filter(self->entry));
  g_signal_emit_by_name(self, "changed", remember(self, g_variant_get_boolean(is_typing)));
}

static void
use(GtkWidget *widget, const char *action, GVariant *text)
{
  fw_filter_builder_set_text(FW_FILTER_BUILDER(widget), g_variant_get_string(text, NULL));
  g_signal_emit_by_name(widget, "changed", FALSE);
}

static void
step(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwFilterBuilder *self = FW_FILTER_BUILDER(widget);

  self->position += strcmp(action, "builder.undo") == 0 ? -1 : 1;
  enable_history(self);
  /* The row with the focus is about to go. */
  gtk_entry_grab_focus_without_selecting(self->entry);
  fw_filter_builder_set_text(self, self->history->pdata[self->position]);
  g_signal_emit_by_name(self, "changed", FALSE);
}

static void
store(FwFilterBuilder *self, const char *name, const char *filter)
{
  g_autoptr(GError) error = NULL;

  if (!fw_saved_filters_set(name, filter, &error))
    fw_show_error(self, _("Could Not Save"), error);
}

static void
on_named(FwFilterBuilder *self, const char *response, AdwMessageDialog *dialog)
{
  g_autofree char *name = g_strstrip(
      g_strdup(gtk_editable_get_text(GTK_EDITABLE(adw_message_dialog_get_extra_child(dialog)))));

  if (strcmp(response, "save") == 0 && *fw_filter_builder_get_text(self))
    store(self, *name ? name : fw_filter_builder_get_text(self), fw_filter_builder_get_text(self));
}

static void
save(GtkWidget *widget, const char *action, GVariant *parameter)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), _("Save Filter"), NULL));
  GtkWidget *name =
      g_object_new(GTK_TYPE_ENTRY, "placeholder-text", _("Name"), "activates-default", TRUE, NULL);

  adw_message_dialog_set_extra_child(dialog, name);
  adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "save", _("_Save"), NULL);
  adw_message_dialog_set_default_response(dialog, "save");
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_named), widget, G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
  gtk_widget_grab_focus(name);
}

static void
forget(GtkWidget *widget, const char *action, GVariant *name)
{
  store(FW_FILTER_BUILDER(widget), g_variant_get_string(name, NULL), NULL);
}

static void
make_menu(GtkMenuButton *button, gpointer data)
{
  g_autoptr(GMenuModel) menu = fw_saved_filters_menu();

  gtk_menu_button_set_menu_model(button, menu);
}

void
fw_filter_builder_set_profile(FwFilterBuilder *self, const FwProfile *profile)
{
  self->subject.profile = profile;
}

void
fw_filter_builder_set_event(FwFilterBuilder *self, const FwEventSpec *event, gboolean has_bpf)
{
  FwKernelView *view = &self->subject.kernel;

  self->subject.event = event;
  g_clear_pointer(&view->cgroups, g_hash_table_unref);
  *view =
      event && has_bpf && !event->tracepoint ? fw_kernel_view_here(event, TRUE) : (FwKernelView){0};
  show_rows(self);
}

static gboolean
grab_focus(GtkWidget *widget)
{
  return gtk_entry_grab_focus_without_selecting(FW_FILTER_BUILDER(widget)->entry);
}

static void
finalize(GObject *object)
{
  FwFilterBuilder *self = FW_FILTER_BUILDER(object);

  fw_row_free(self->root);
  g_ptr_array_unref(self->history);
  g_clear_pointer(&self->subject.kernel.cgroups, g_hash_table_unref);
  G_OBJECT_CLASS(fw_filter_builder_parent_class)->finalize(object);
}

static void
fw_filter_builder_class_init(FwFilterBuilderClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = grab_focus;
  g_signal_new("changed", FW_TYPE_FILTER_BUILDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  FW_TEMPLATE("filter/filter-builder.ui");
  FW_CHILD(FwFilterBuilder, entry);
  FW_CHILD(FwFilterBuilder, message);
  FW_CHILD(FwFilterBuilder, presets);
  FW_CHILD(FwFilterBuilder, rows);
  FW_CALLBACK(on_typed);
  FW_ACTION("builder.edited", "b", on_rows_edited);
  FW_ACTION("builder.use", "s", use);
  FW_ACTION("builder.forget", "s", forget);
  FW_ACTION("builder.save", NULL, save);
  FW_ACTION("builder.undo", NULL, step);
  FW_ACTION("builder.redo", NULL, step);
}

static void
fw_filter_builder_init(FwFilterBuilder *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->history = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(self->history, g_strdup(""));
  gtk_menu_button_set_create_popup_func(self->presets, make_menu, NULL, NULL);
  enable_history(self);
  follow_text(self);
}
