#include "ui/session/session-page.h"

#include "analysis/summary/summary.h"
#include "session/session.h"
#include "ui/common/dialogs.h"
#include "ui/common/table-view.h"
#include "ui/filter/filter-bar.h"
#include "ui/flame/flame-view.h"
#include "ui/session/baseline-bar.h"
#include "ui/session/body.h"
#include "ui/session/export-menu.h"
#include "ui/session/header.h"
#include "ui/session/pages.h"
#include "ui/session/sidebar.h"
#include "ui/session/transform-bar.h"
#include "ui/strip/time-strip.h"

#define SESSION_SUFFIX ".flamewatch"
#define HINT_SECONDS 10
/* The side buttons of a mouse. */
#define BUTTON_BACK 8
#define BUTTON_FORWARD 9

struct _FwSessionPage {
  GtkBox parent;

  /* From the template. */
  GtkShortcutController *shortcuts;
  FwSessionHeader *header;
  FwSidebar *sidebar;
  AdwBin *filter_slot, *strip_slot, *transform_slot, *baseline_slot;
  GtkLabel *warning;
  AdwViewStack *pages;
  AdwToastOverlay *toasts;

  /* Borrowed from their slots. */
  FwFilterBar *filter_bar;
  FwBaselineBar *baseline;

  FwDocument *document;
  GCancellable *writing;
};

G_DEFINE_FINAL_TYPE(FwSessionPage, fw_session_page, GTK_TYPE_BOX)

FwDocument *
fw_session_page_get_document(FwSessionPage *self)
{
  return self->document;
}

void
fw_session_page_offer_again(FwSessionPage *self, const char *target)
{
  fw_session_header_offer_again(self->header, target);
}

void
fw_session_page_refresh_runs(FwSessionPage *self)
{
  fw_session_header_refresh(self->header);
}

/* Pages */

static GtkWidget *
widget_of(FwSessionPage *self, const FwPage *page)
{
  return adw_view_stack_get_child_by_name(self->pages, page->name);
}

static void
add_page(FwSessionPage *self, const FwPage *page, const FwPageContext *context)
{
  GtkShortcut *shortcut =
      gtk_shortcut_new_with_arguments(gtk_shortcut_trigger_parse_string(fw_page_get_shortcut(page)),
                                      gtk_named_action_new("session.view"), "s", page->name);

  adw_view_stack_add_titled_with_icon(self->pages, page->create(context), page->name,
                                      _(page->title), page->icon);
  gtk_shortcut_controller_add_shortcut(self->shortcuts, shortcut);
}

/* Places */

static void
go_to(FwSessionPage *self, const FwPlace *place)
{
  g_autoptr(GError) error = NULL;

  if (!fw_document_go_to(self->document, place, &error))
    fw_show_error(self, _("Could Not Filter"), error);
}

static void
on_link(FwSessionPage *self, GVariant *parameter)
{
  const FwProfile *profile = fw_document_get_selection(self->document)->profile;
  g_autoptr(FwPlace) place = fw_place_from_variant(parameter, profile);

  go_to(self, place);
}

static void
add_link_action(FwSessionPage *self, GSimpleActionGroup *actions, const char *view)
{
  g_autoptr(GSimpleAction) action = g_simple_action_new(view, FW_PLACE_VARIANT_TYPE);

  g_signal_connect_object(action, "activate", G_CALLBACK(on_link), self, G_CONNECT_SWAPPED);
  g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(action));
}

static void
add_link_actions(FwSessionPage *self)
{
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();

  add_link_action(self, actions, FW_PLACE_SAME_VIEW);
  for (const FwPage *page = fw_pages(); page->name; page++) {
    add_link_action(self, actions, page->name);
    for (const char *const *view = page->views; *view; view++)
      add_link_action(self, actions, *view);
  }
  gtk_widget_insert_action_group(GTK_WIDGET(self), FW_PLACE_ACTIONS, G_ACTION_GROUP(actions));
}

static const FwPage *
current_page(FwSessionPage *self)
{
  return fw_page_find(fw_document_get_place(self->document)->view);
}

static void
on_place_changed(FwSessionPage *self, gboolean has_moved)
{
  GtkWidget *widget = GTK_WIDGET(self);
  const FwPage *page = current_page(self);
  g_autofree char *view = g_strdup(fw_document_get_place(self->document)->view);

  fw_document_set_need(self->document, fw_page_get_need(page));
  /* A new filter alone must not turn a page back from the view that the user has chosen on it. */
  if (has_moved && page->show_view && g_strv_contains(page->views, view))
    page->show_view(widget_of(self, page), view);
  adw_view_stack_set_visible_child_name(self->pages, page->name);
  gtk_widget_action_set_enabled(widget, "session.back", fw_document_can_go(self->document, -1));
  gtk_widget_action_set_enabled(widget, "session.forward", fw_document_can_go(self->document, 1));
}

/* Whoever turns the stack to another page takes a step, as if by a link. */
static void
on_page_turned(FwSessionPage *self)
{
  const char *name = adw_view_stack_get_visible_child_name(self->pages);

  if (self->document && name && strcmp(name, current_page(self)->name) != 0)
    go_to(self, &(FwPlace){.view = name});
}

/* Returns the widget of the flame graph. */
static FwFlameView *
show_flame_graph(FwSessionPage *self)
{
  go_to(self, &(FwPlace){.view = "flame"});
  return FW_FLAME_VIEW(widget_of(self, fw_page_of_view("flame")));
}

/* The parameter names a page, or a view that is on some page. This is the keyboard's way there, so
 * the focus comes along. */
static void
show_view(GtkWidget *widget, const char *action, GVariant *parameter)
{
  GtkWidget *pages = GTK_WIDGET(FW_SESSION_PAGE(widget)->pages);

  fw_go_to(widget, &(FwPlace){.view = g_variant_get_string(parameter, NULL)});
  if (!gtk_widget_get_focus_child(pages))
    gtk_widget_child_focus(pages, GTK_DIR_TAB_FORWARD);
}

void
fw_session_page_introduce(FwSessionPage *self, const char *hint)
{
  AdwToast *toast = adw_toast_new(hint);

  go_to(self, &(FwPlace){.view = "summary"});
  adw_toast_set_timeout(toast, HINT_SECONDS);
  adw_toast_overlay_add_toast(self->toasts, toast);
}

/* Saving and exporting */

typedef struct {
  char *session; /* the document's file */
  char *path;
  FwSelection *selection; /* what to export, or NULL to save the session itself */
  FwExport export;
} WriteJob;

static void
free_write_job(gpointer input)
{
  WriteJob *job = input;

  g_clear_pointer(&job->selection, fw_selection_unref);
  g_free(job->session);
  g_free(job->path);
  g_free(job);
  g_application_release(g_application_get_default());
}

static void
run_export(const WriteJob *job, GError **error)
{
  const FwExport *export = &job->export;
  g_autoptr(FwSelection) shown = NULL;

  if (export->view)
    shown = fw_view_select(export->view, job->selection, &export->options, error);
  else
    shown = fw_selection_ref(job->selection);
  if (shown)
    fw_export_save(export, shown, job->session, job->path, TRUE, error);
}

static gpointer
run_write_job(gpointer input, GCancellable *cancellable, GError **error)
{
  WriteJob *job = input;

  if (job->selection)
    run_export(job, error);
  else
    fw_session_copy(job->session, job->path, error);
  return job;
}

/* One file is written at a time. */
static void
set_writing(FwSessionPage *self, gboolean is_writing)
{
  GtkWidget *widget = GTK_WIDGET(self);

  gtk_widget_action_set_enabled(widget, "session.save", !is_writing);
  gtk_widget_action_set_enabled(widget, "session.export", !is_writing);
  gtk_widget_set_cursor_from_name(widget, is_writing ? "progress" : NULL);
}

static void
on_written(gpointer owner, gpointer result, const GError *error)
{
  FwSessionPage *self = owner;
  const WriteJob *job = result;
  g_autofree char *name = NULL;
  g_autofree char *message = NULL;

  set_writing(self, FALSE);
  if (!job) {
    fw_show_error(self, _("Could Not Save"), error);
    return;
  }
  name = g_filename_display_basename(job->path);
  message = g_markup_printf_escaped(_("Saved “%s”"), name);
  adw_toast_overlay_add_toast(self->toasts, adw_toast_new(message));
  if (!job->selection) {
    fw_document_set_saved(self->document, job->path);
    fw_session_header_refresh(self->header);
    g_signal_emit_by_name(self, "saved");
  }
}

/* What the item @target of the Export menu means, with the options that the window now shows. */
static FwExport
plan_export(FwSessionPage *self, const char *target)
{
  FwExport export = fw_export_from_target(target);
  const FwPage *page = export.view ? fw_page_of_view(export.view->name) : NULL;

  if (page && page->get_options)
    page->get_options(widget_of(self, page), &export.options);
  export.is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  return export;
}

/* @target is from the Export menu, or NULL to save the session. */
static void
on_file_chosen(gpointer widget, const char *path, const char *target)
{
  static const FwWork work = {
      .run = run_write_job,
      .done = on_written,
      .free_input = free_write_job,
  };
  FwSessionPage *self = widget;
  WriteJob *job = g_new0(WriteJob, 1);

  job->session = g_strdup(fw_document_get_path(self->document));
  job->path = g_strdup(path);
  if (target) {
    job->selection = fw_selection_ref(fw_document_get_selection(self->document));
    job->export = plan_export(self, target);
  }
  set_writing(self, TRUE);
  /* The program outlives its last window until the file is written. Freeing the job releases it. */
  g_application_hold(g_application_get_default());
  fw_work_start(&self->writing, &work, self, job);
}

/* A new recording has no name of its own, so it is called after the present time. */
static char *
file_name_stem(FwDocument *document)
{
  const char *name = fw_document_get_name(document);

  if (fw_document_get_origin(document) == FW_ORIGIN_RECORDED) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();

    return g_date_time_format(now, "%Y-%m-%d-%H%M");
  }
  if (g_str_has_suffix(name, SESSION_SUFFIX))
    return g_strndup(name, strlen(name) - strlen(SESSION_SUFFIX));
  return g_strdup(name);
}

static void
save(GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *stem = file_name_stem(FW_SESSION_PAGE(widget)->document);
  g_autofree char *name = g_strconcat(stem, SESSION_SUFFIX, NULL);

  fw_choose_file(widget, _("Save Session"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_file_chosen,
                 NULL);
}

static void
export_view(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const char *target = g_variant_get_string(parameter, NULL);
  g_autofree char *stem = file_name_stem(FW_SESSION_PAGE(widget)->document);
  g_autofree char *name = g_strconcat(stem, ".", target, NULL);

  fw_choose_file(widget, _("Export"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_file_chosen, target);
}

/* Other actions */

static void
narrow(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const char *clauses = g_variant_get_string(parameter, NULL);
  FwPickMode mode = strcmp(action, "session.also") == 0 ? FW_PICK_ALSO : FW_PICK_INSTEAD;
  g_autoptr(GError) error = NULL;

  if (!fw_document_pick(FW_SESSION_PAGE(widget)->document, clauses, mode, &error))
    fw_show_error(widget, _("Could Not Filter"), error);
}

static void
go_back(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_document_go(FW_SESSION_PAGE(widget)->document, -1);
}

static void
go_forward(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_document_go(FW_SESSION_PAGE(widget)->document, 1);
}

static void
on_button_pressed(GtkGestureSingle *click)
{
  GtkWidget *widget = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(click));
  guint button = gtk_gesture_single_get_current_button(click);

  if (button != BUTTON_BACK && button != BUTTON_FORWARD) {
    gtk_gesture_set_state(GTK_GESTURE(click), GTK_EVENT_SEQUENCE_DENIED);
    return;
  }
  gtk_gesture_set_state(GTK_GESTURE(click), GTK_EVENT_SEQUENCE_CLAIMED);
  fw_document_go(FW_SESSION_PAGE(widget)->document, button == BUTTON_BACK ? -1 : 1);
}

/* A comparison is seen only in the table of changes and in the flame graph. */
static void
show_comparing_page(FwSessionPage *self)
{
  if (adw_view_stack_get_visible_child(self->pages) != widget_of(self, fw_page_of_view("changes")))
    show_flame_graph(self);
}

static void
compare_with_session(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwSessionPage *self = FW_SESSION_PAGE(widget);

  show_comparing_page(self);
  fw_baseline_bar_choose(self->baseline);
}

static void
compare_with_path(GtkWidget *widget, const char *action, GVariant *path)
{
  FwSessionPage *self = FW_SESSION_PAGE(widget);

  show_comparing_page(self);
  fw_baseline_bar_open(self->baseline, g_variant_get_bytestring(path));
}

static void
use_as_baseline(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwSessionPage *self = FW_SESSION_PAGE(widget);

  show_comparing_page(self);
  fw_document_set_baseline(self->document, fw_document_get_selection(self->document));
  adw_toast_overlay_add_toast(self->toasts,
                              adw_toast_new(_("Now change the filter to see what differs")));
}

static void
copy_text(GtkWidget *widget, const char *action, GVariant *parameter)
{
  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), g_variant_get_string(parameter, NULL));
}

static void
focus_filter(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_filter_bar_focus(FW_SESSION_PAGE(widget)->filter_bar, FALSE);
}

static void
focus_builder(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_filter_bar_focus(FW_SESSION_PAGE(widget)->filter_bar, TRUE);
}

static void
search(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwSessionPage *self = FW_SESSION_PAGE(widget);
  GtkWidget *page = adw_view_stack_get_visible_child(self->pages);

  /* A page that has this action searches in a way of its own. */
  if (gtk_widget_activate_action(page, "page.search", NULL))
    return;
  if (!fw_table_view_search_in(page))
    fw_flame_view_focus_search(show_flame_graph(self));
}

/* The widget */

static void
show_warnings(gpointer widget, FwSelection *selection)
{
  FwSessionPage *self = widget;
  g_autoptr(GPtrArray) warnings = fw_selection_warnings(selection);
  g_autofree char *text = NULL;

  if (warnings->len > 0) {
    g_ptr_array_add(warnings, NULL);
    text = g_strjoinv("\n", (char **)warnings->pdata);
  }
  fw_label_show(self->warning, text);
}

FwSessionPage *
fw_session_page_new(FwDocument *document, GMenuModel *app_menu, const char *output)
{
  FwSessionPage *self = g_object_new(FW_TYPE_SESSION_PAGE, NULL);
  FwPageContext context = {.document = document, .output = output};
  const FwPage *first_page = fw_page_to_open(fw_document_get_selection(document));

  self->document = g_object_ref(document);
  self->filter_bar = fw_filter_bar_new(document);
  self->baseline = fw_baseline_bar_new(document);
  adw_bin_set_child(self->filter_slot, GTK_WIDGET(self->filter_bar));
  adw_bin_set_child(self->strip_slot, fw_time_strip_new(document));
  adw_bin_set_child(self->transform_slot, fw_transform_bar_new(document, GTK_WIDGET(self)));
  adw_bin_set_child(self->baseline_slot, GTK_WIDGET(self->baseline));

  for (const FwPage *page = fw_pages(); page->name; page++)
    add_page(self, page, &context);
  add_link_actions(self);
  if (!fw_document_get_place(document)->view)
    fw_document_note_place(document, &(FwPlace){.view = first_page->name});
  fw_sidebar_set_document(self->sidebar, document);
  fw_session_header_set_document(self->header, document, app_menu);

  g_signal_connect_object(document, "place-changed", G_CALLBACK(on_place_changed), self,
                          G_CONNECT_SWAPPED);
  fw_document_watch(document, self, show_warnings);
  on_place_changed(self, TRUE);
  g_signal_connect_swapped(self->pages, "notify::visible-child", G_CALLBACK(on_page_turned), self);
  return self;
}

static void
dispose(GObject *object)
{
  FwSessionPage *self = FW_SESSION_PAGE(object);

  fw_work_cancel(&self->writing);
  g_clear_object(&self->document);
  G_OBJECT_CLASS(fw_session_page_parent_class)->dispose(object);
}

static void
fw_session_page_class_init(FwSessionPageClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_signal_new("saved", FW_TYPE_SESSION_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);

  g_type_ensure(FW_TYPE_SESSION_HEADER);
  g_type_ensure(FW_TYPE_SIDEBAR);
  g_type_ensure(FW_TYPE_SESSION_BODY);
  FW_TEMPLATE("session/session-page.ui");
  FW_CHILD(FwSessionPage, shortcuts);
  FW_CHILD(FwSessionPage, header);
  FW_CHILD(FwSessionPage, sidebar);
  FW_CHILD(FwSessionPage, filter_slot);
  FW_CHILD(FwSessionPage, strip_slot);
  FW_CHILD(FwSessionPage, transform_slot);
  FW_CHILD(FwSessionPage, baseline_slot);
  FW_CHILD(FwSessionPage, warning);
  FW_CHILD(FwSessionPage, pages);
  FW_CHILD(FwSessionPage, toasts);
  FW_CALLBACK(on_button_pressed);

  FW_ACTION("session.save", NULL, save);
  FW_ACTION("session.export", "s", export_view);
  FW_ACTION("session.narrow", "s", narrow);
  FW_ACTION("session.also", "s", narrow);
  FW_ACTION("session.compare", NULL, compare_with_session);
  FW_ACTION("session.compare-path", "ay", compare_with_path);
  FW_ACTION("session.baseline", NULL, use_as_baseline);
  FW_ACTION("session.copy", "s", copy_text);
  FW_ACTION("session.view", "s", show_view);
  FW_ACTION("session.back", NULL, go_back);
  FW_ACTION("session.forward", NULL, go_forward);
  FW_ACTION("session.filter", NULL, focus_filter);
  FW_ACTION("session.builder", NULL, focus_builder);
  FW_ACTION("session.search", NULL, search);
}

static void
fw_session_page_init(FwSessionPage *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
