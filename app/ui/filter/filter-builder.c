#include "ui/filter/filter-builder.h"

#include "ui/common/dialogs.h"
#include "ui/common/scrolling.h"
#include "ui/filter/filter-row.h"
#include "ui/filter/saved-filters.h"
#include "ui/filter/text-history.h"

/* The rows are made again at every key. More than anyone reads would only make typing slow. */
#define MAX_ROWS 100
/* The room around a row that has been scrolled into sight. */
#define ROW_MARGIN 4

struct _FwFilterBuilder {
  GtkBox parent;

  /* Template */
  GtkEntry *entry;
  GtkLabel *message;
  GtkMenuButton *presets;
  AdwBin *head; /* holds the controls of the outermost group */
  AdwBin *body; /* holds @rows, in a scroller if their height is limited */
  GtkBox *rows;

  /* Owned */
  FwFilterSubject subject; /* it borrows its profile and its event */
  FwRow *root;             /* the row widgets borrow this tree */
  FwTextHistory *history;

  gboolean is_setting_text; /* the entry's change does not come from the user's typing */
};

G_DEFINE_FINAL_TYPE(FwFilterBuilder, fw_filter_builder, GTK_TYPE_BOX)

const char *
fw_filter_builder_get_text(FwFilterBuilder *self)
{
  return gtk_editable_get_text(GTK_EDITABLE(self->entry));
}

/* An empty @place removes the underline. */
static void
underline_mistake(GtkEntry *entry, FwSpan place)
{
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  PangoAttribute *underline = pango_attr_underline_new(PANGO_UNDERLINE_ERROR);

  underline->start_index = place.start;
  underline->end_index = place.end;
  pango_attr_list_insert(attributes, underline);
  gtk_entry_set_attributes(entry, attributes);
}

/* Parses the entry's text, and marks the entry if that fails. */
static FwFilter *
parse_entry(GtkEntry *entry, GError **error)
{
  FwSpan place = {0};
  FwFilter *filter = fw_filter_parse(gtk_editable_get_text(GTK_EDITABLE(entry)), &place, error);

  underline_mistake(entry, place);
  fw_set_css_class(entry, "error", filter == NULL);
  return filter;
}

char *
fw_entry_check_filter(GtkEntry *entry)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = parse_entry(entry, &error);

  if (filter)
    return NULL;
  return g_strdup(error->message);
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
clear_rows(FwFilterBuilder *self)
{
  fw_box_clear(self->rows);
  adw_bin_set_child(self->head, NULL);
}

static void
show_rows(FwFilterBuilder *self)
{
  GtkWidget *child;

  clear_rows(self);
  if (count_rows(self->root) > MAX_ROWS)
    child = gtk_label_new(_("This filter has too many parts to show as rows. Edit its text."));
  else
    child = GTK_WIDGET(fw_filter_row_new_root(self->root, &self->subject, self->rows));
  adw_bin_set_child(self->head, child);
}

/* While the text does not parse, the rows show the last text that did. They are insensitive
 * meanwhile, because editing one would overwrite what the user is typing. */
static void
update_rows_from_text(FwFilterBuilder *self)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = parse_entry(self->entry, &error);

  fw_label_show(self->message, error ? error->message : NULL);
  gtk_widget_set_sensitive(GTK_WIDGET(self->rows), filter != NULL);
  if (!filter)
    return;

  /* The widgets go before the tree that they borrow. */
  clear_rows(self);
  g_clear_pointer(&self->root, fw_row_free);
  self->root = fw_rows_new(filter);
  /* An empty filter gets a row to fill in. */
  if (self->root->children->len == 0)
    fw_row_add(self->root, FW_FILTER_COMPARISON, fw_terms());
  show_rows(self);
}

static void
set_entry_text(FwFilterBuilder *self, const char *text)
{
  self->is_setting_text = TRUE;
  gtk_editable_set_text(GTK_EDITABLE(self->entry), text);
  self->is_setting_text = FALSE;
  fw_entry_close_suggestions(self->entry);
}

static void
update_history_actions(FwFilterBuilder *self)
{
  GtkWidget *widget = GTK_WIDGET(self);

  gtk_widget_action_set_enabled(widget, "builder.undo", fw_text_history_can_undo(self->history));
  gtk_widget_action_set_enabled(widget, "builder.redo", fw_text_history_can_redo(self->history));
}

/* Returns whether the change continues a run of typing. */
static gboolean
add_to_history(FwFilterBuilder *self, gboolean is_typing)
{
  const char *text = fw_filter_builder_get_text(self);
  gboolean continues_typing = fw_text_history_add(self->history, text, is_typing);

  update_history_actions(self);
  return continues_typing;
}

/* The last part of every edit that the user makes in the entry or in the rows. */
static void
finish_edit(FwFilterBuilder *self, gboolean is_typing)
{
  gboolean continues_typing = add_to_history(self, is_typing);

  g_signal_emit_by_name(self, "changed", continues_typing);
}

void
fw_filter_builder_set_text(FwFilterBuilder *self, const char *text)
{
  set_entry_text(self, text);
  update_rows_from_text(self);
  add_to_history(self, FALSE);
}

void
fw_filter_builder_show_error(FwFilterBuilder *self, const GError *error)
{
  g_autofree char *mistake = fw_entry_check_filter(self->entry);

  if (!mistake)
    fw_label_show(self->message, error->message);
}

static void
on_typed(FwFilterBuilder *self)
{
  if (self->is_setting_text)
    return;
  update_rows_from_text(self);
  finish_edit(self, TRUE);
}

static void
on_rows_edited(GtkWidget *widget, const char *action, GVariant *is_typing)
{
  FwFilterBuilder *self = FW_FILTER_BUILDER(widget);
  g_autofree char *text = fw_row_print(self->root);

  set_entry_text(self, text);
  fw_label_show(self->message, NULL);
  /* This only underlines a mistake. The row that has it shows the message. */
  g_free(fw_entry_check_filter(self->entry));
  finish_edit(self, g_variant_get_boolean(is_typing));
}

/* Replaces the whole filter at the user's request. */
static void
replace_filter(FwFilterBuilder *self, const char *text)
{
  fw_filter_builder_set_text(self, text);
  g_signal_emit_by_name(self, "changed", FALSE);
}

static void
on_use(GtkWidget *widget, const char *action, GVariant *text)
{
  replace_filter(FW_FILTER_BUILDER(widget), g_variant_get_string(text, NULL));
}

static void
show_history_step(FwFilterBuilder *self, const char *text)
{
  /* The focus may be in a row, and all rows are about to be replaced. */
  gtk_entry_grab_focus_without_selecting(self->entry);
  replace_filter(self, text);
}

static void
on_undo(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwFilterBuilder *self = FW_FILTER_BUILDER(widget);

  show_history_step(self, fw_text_history_undo(self->history));
}

static void
on_redo(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwFilterBuilder *self = FW_FILTER_BUILDER(widget);

  show_history_step(self, fw_text_history_redo(self->history));
}

/* A NULL @filter forgets the name. */
static void
set_saved_filter(FwFilterBuilder *self, const char *name, const char *filter)
{
  g_autoptr(GError) error = NULL;

  if (!fw_saved_filters_set(name, filter, &error))
    fw_show_error(self, _("Could Not Save"), error);
}

static void
on_save_response(FwFilterBuilder *self, const char *response, AdwMessageDialog *dialog)
{
  GtkEditable *name_entry = GTK_EDITABLE(adw_message_dialog_get_extra_child(dialog));
  g_autofree char *name = fw_editable_dup_stripped(name_entry);
  const char *filter = fw_filter_builder_get_text(self);

  if (strcmp(response, "save") != 0 || *filter == '\0')
    return;
  /* A filter without a name is listed under its own text. */
  set_saved_filter(self, name ? name : filter, filter);
}

static void
on_save(GtkWidget *widget, const char *action, GVariant *parameter)
{
  GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(widget));
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, _("Save Filter"), NULL));
  GtkWidget *name_entry =
      g_object_new(GTK_TYPE_ENTRY, "placeholder-text", _("Name"), "activates-default", TRUE, NULL);

  adw_message_dialog_set_extra_child(dialog, name_entry);
  adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "save", _("_Save"), NULL);
  adw_message_dialog_set_default_response(dialog, "save");
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_save_response), widget,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
  gtk_widget_grab_focus(name_entry);
}

static void
on_forget(GtkWidget *widget, const char *action, GVariant *name)
{
  set_saved_filter(FW_FILTER_BUILDER(widget), g_variant_get_string(name, NULL), NULL);
}

/* Called whenever the menu opens, because another window may have saved a filter. */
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
  fw_suggester_free(self->subject.suggester);
  self->subject.suggester = fw_suggester_new(profile, profile->fields);
  show_rows(self);
}

GPtrArray *
fw_filter_builder_suggest(const FwSuggestQuery *query, gpointer builder)
{
  FwFilterBuilder *self = builder;

  return fw_suggest_filter(self->subject.suggester, query->text, query->cursor);
}

void
fw_filter_builder_limit_rows(FwFilterBuilder *self, int height)
{
  g_autoptr(GtkWidget) rows = g_object_ref(GTK_WIDGET(self->rows));
  GtkScrolledWindow *scroller;

  adw_bin_set_child(self->body, NULL);
  scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", rows, "propagate-natural-height", TRUE,
                          "max-content-height", height, "overlay-scrolling", FALSE, NULL);
  fw_scroller_follow_focus(scroller, ROW_MARGIN);
  adw_bin_set_child(self->body, GTK_WIDGET(scroller));
}

void
fw_filter_builder_set_event(FwFilterBuilder *self, const FwEventSpec *event, gboolean has_bpf)
{
  FwFilterSubject *subject = &self->subject;

  subject->event = event;
  g_clear_pointer(&subject->kernel.cgroups, g_hash_table_unref);

  /* An empty view leaves every comparison to the recorder. */
  if (event && has_bpf && !event->tracepoint)
    subject->kernel = fw_kernel_view_here(event, TRUE);
  else
    subject->kernel = (FwKernelView){0};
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
  fw_text_history_free(self->history);
  fw_suggester_free(self->subject.suggester);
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
  FW_CHILD(FwFilterBuilder, head);
  FW_CHILD(FwFilterBuilder, body);
  FW_CHILD(FwFilterBuilder, rows);
  FW_CALLBACK(on_typed);

  FW_ACTION("builder.edited", "b", on_rows_edited);
  FW_ACTION("builder.use", "s", on_use);
  FW_ACTION("builder.forget", "s", on_forget);
  FW_ACTION("builder.save", NULL, on_save);
  FW_ACTION("builder.undo", NULL, on_undo);
  FW_ACTION("builder.redo", NULL, on_redo);
}

static void
fw_filter_builder_init(FwFilterBuilder *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->history = fw_text_history_new();
  self->subject.suggester = fw_suggester_new(NULL, ~(FwFields)0);
  fw_entry_suggest(self->entry, FW_SUGGEST_PLAIN, fw_filter_builder_suggest, self);
  gtk_menu_button_set_create_popup_func(self->presets, make_menu, NULL, NULL);
  update_history_actions(self);
  update_rows_from_text(self);
}
