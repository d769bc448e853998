#include "ui/runs/run-list.h"

#include "base/text.h"
#include "ui/common/dialogs.h"
#include "ui/runs/runs.h"

#define POPOVER_WIDTH 440
#define POPOVER_MARGIN 6

/* The key under which the dialog that asks about a run holds its path. */
#define PATH_KEY "path"

struct _FwRunList {
  GtkBox parent;

  /* From the template. */
  GtkScrolledWindow *scroller;
  GtkListBox *rows;
  GtkLabel *policy;

  GtkPopover *popover;  /* that it is in, or NULL */
  FwDocument *document; /* or NULL */
  guint most_rows;
};

G_DEFINE_FINAL_TYPE(FwRunList, fw_run_list, GTK_TYPE_BOX)

static char *
describe_target(const FwRun *run)
{
  const char *target = fw_profile_meta(run->heading, FW_META_TARGET);

  return target ? fw_printable(target) : fw_run_name(run->heading);
}

static char *
describe_run(const FwRun *run)
{
  const FwProfile *heading = run->heading;
  const FwEvent *event = heading->events->pdata[0];
  g_autofree char *name = fw_run_name(heading);
  g_autofree char *event_name = fw_printable(event->name);
  g_autofree char *size = g_format_size(run->bytes);
  g_autofree char *length = fw_run_is_finished(heading)
                                ? fw_format_duration((double)(heading->end_ns - heading->start_ns))
                                : g_strdup(_("not finished"));

  return g_strjoin(" · ", name, length, event_name, size, NULL);
}

static void
set_action(gpointer widget, const char *action, const FwRun *run)
{
  gtk_actionable_set_action_target(widget, "^ay", run->path);
  gtk_actionable_set_action_name(widget, action);
}

static void
add_button(AdwActionRow *row, const char *icon, const char *label, const char *action,
           const FwRun *run)
{
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", label,
                                   "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  set_action(button, action, run);
  adw_action_row_add_suffix(row, button);
}

static void
add_open_mark(AdwActionRow *row)
{
  GtkWidget *mark = gtk_label_new(_("In this window"));

  gtk_widget_add_css_class(mark, "caption");
  gtk_widget_add_css_class(mark, "accent");
  adw_action_row_add_suffix(row, mark);
}

static void
add_row(FwRunList *self, const FwRun *run)
{
  gboolean was_interrupted = !fw_run_is_finished(run->heading) && !fw_run_is_held(run->path);
  g_autofree char *target = describe_target(run);
  g_autofree char *details = describe_run(run);
  g_autofree char *title = g_markup_escape_text(target, -1);
  g_autofree char *subtitle = g_markup_escape_text(details, -1);
  AdwActionRow *row =
      g_object_new(ADW_TYPE_ACTION_ROW, "title",
                   was_interrupted ? _("Re_cover an Interrupted Recording") : title,
                   "use-underline", was_interrupted, "subtitle", subtitle, "title-lines", 1,
                   "subtitle-lines", 1, "activatable", TRUE, "tooltip-text", target, NULL);

  set_action(row, "runs.open", run);
  if (self->document && strcmp(run->path, fw_document_get_path(self->document)) == 0) {
    add_open_mark(row);
  } else {
    if (self->document)
      add_button(row, "fw-compare-symbolic", _("Compare With This Run"), "runs.compare", run);
    add_button(row, "user-trash-symbolic", _("Remove This Run"), "runs.remove", run);
  }
  gtk_list_box_append(self->rows, GTK_WIDGET(row));
}

static void
show_policy(FwRunList *self, const GPtrArray *runs)
{
  g_autofree char *limit = g_format_size(FW_RUNS_MOST_BYTES);
  g_autofree char *size = NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  guint64 bytes = 0;

  for (guint i = 0; i < runs->len; i++)
    bytes += ((const FwRun *)runs->pdata[i])->bytes;
  size = g_format_size(bytes);
  if (runs->len == 0)
    g_string_append(text, _("What you record will be listed here."));
  else
    g_string_append_printf(text, ngettext("%u run takes %s.", "%u runs take %s.", runs->len),
                           runs->len, size);
  g_string_append_c(text, ' ');
  g_string_append_printf(text,
                         _("The last %d always stay, and up to %d earlier ones within %s. "
                           "Save a run to keep it for good."),
                         FW_RUNS_ALWAYS_KEPT, FW_RUNS_MOST - FW_RUNS_ALWAYS_KEPT, limit);
  gtk_label_set_text(self->policy, text->str);
}

void
fw_run_list_refresh(FwRunList *self)
{
  g_autoptr(GPtrArray) runs = fw_runs_list();

  fw_list_box_clear(self->rows);
  for (guint i = 0; i < MIN(runs->len, self->most_rows); i++)
    add_row(self, runs->pdata[i]);
  show_policy(self, runs);
  gtk_widget_set_visible(GTK_WIDGET(self->scroller), runs->len > 0);
  gtk_widget_set_visible(GTK_WIDGET(self), runs->len > 0 || self->popover);
}

/* Actions */

static void
close_popover(FwRunList *self)
{
  if (self->popover)
    gtk_popover_popdown(self->popover);
}

static void
open_run(GtkWidget *widget, const char *action, GVariant *path)
{
  close_popover(FW_RUN_LIST(widget));
  gtk_widget_activate_action_variant(widget, "win.open-path", path);
}

static void
compare_with_run(GtkWidget *widget, const char *action, GVariant *path)
{
  close_popover(FW_RUN_LIST(widget));
  gtk_widget_activate_action_variant(widget, "session.compare-path", path);
}

static void
on_remove_confirmed(FwRunList *self, const char *response, GObject *dialog)
{
  g_autoptr(GError) error = NULL;

  if (!fw_run_remove(g_object_get_data(dialog, PATH_KEY), &error)) {
    fw_show_error(self, _("Could Not Remove the Run"), error);
    return;
  }
  if (!self->popover)
    fw_run_list_refresh(self);
  g_signal_emit_by_name(self, "removed");
}

static void
ask_to_remove(GtkWidget *widget, const char *action, GVariant *path)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), _("Remove the Run?"),
                             _("Unless you have saved it, it is gone for good.")));

  close_popover(FW_RUN_LIST(widget));
  gtk_window_set_title(GTK_WINDOW(dialog), _("Remove the Run?"));
  adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "remove", _("_Remove"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "remove", ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full(G_OBJECT(dialog), PATH_KEY, g_variant_dup_bytestring(path, NULL), g_free);
  g_signal_connect_object(dialog, "response::remove", G_CALLBACK(on_remove_confirmed), widget,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

/* The widget */

/* A popover takes its size before it is mapped, so its rows must be there by then. */
static void
on_popover_opening(GtkMenuButton *button, gpointer list)
{
  fw_run_list_refresh(list);
}

FwRunList *
fw_run_list_add_to_button(GtkMenuButton *button, FwDocument *document)
{
  FwRunList *self = g_object_new(FW_TYPE_RUN_LIST, "width-request", POPOVER_WIDTH, "margin-start",
                                 POPOVER_MARGIN, "margin-end", POPOVER_MARGIN, "margin-top",
                                 POPOVER_MARGIN, "margin-bottom", POPOVER_MARGIN, NULL);

  self->document = document;
  self->popover = g_object_new(GTK_TYPE_POPOVER, "child", self, NULL);
  gtk_menu_button_set_popover(button, GTK_WIDGET(self->popover));
  gtk_menu_button_set_create_popup_func(button, on_popover_opening, self, NULL);
  return self;
}

void
fw_run_list_shorten(FwRunList *self, guint n_rows)
{
  self->most_rows = n_rows;
  gtk_scrolled_window_set_policy(self->scroller, GTK_POLICY_NEVER, GTK_POLICY_NEVER);
}

static void
fw_run_list_class_init(FwRunListClass *klass)
{
  g_signal_new("removed", FW_TYPE_RUN_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  FW_TEMPLATE("runs/run-list.ui");
  FW_CHILD(FwRunList, scroller);
  FW_CHILD(FwRunList, rows);
  FW_CHILD(FwRunList, policy);
  FW_ACTION("runs.open", "ay", open_run);
  FW_ACTION("runs.compare", "ay", compare_with_run);
  FW_ACTION("runs.remove", "ay", ask_to_remove);
}

static void
fw_run_list_init(FwRunList *self)
{
  self->most_rows = G_MAXUINT;
  gtk_widget_init_template(GTK_WIDGET(self));
}
