#include "ui/session/session-page.h"

#include "analysis/memory/memory.h"
#include "analysis/summary/summary.h"
#include "analysis/views.h"
#include "analysis/watch/hits.h"
#include "export/export.h"
#include "session/session.h"
#include "ui/common/dialogs.h"
#include "ui/filter/filter-bar.h"
#include "ui/flame/flame-view.h"
#include "ui/functions/functions-view.h"
#include "ui/memory/memory-view.h"
#include "ui/session/baseline-bar.h"
#include "ui/strip/time-strip.h"
#include "ui/summary/summary-view.h"
#include "ui/watch/watch-view.h"

struct _FwSessionPage {
  GtkBox parent;

  AdwViewSwitcherTitle *title;
  GtkWidget *save_button;
  GtkMenuButton *export_button;
  GMenu *session_menu;
  GtkBox *top;
  GtkLabel *warning;
  AdwViewStack *views;
  AdwToastOverlay *toasts;
  FwFilterBar *filter_bar;
  FwFlameView *flame;
  FwMemoryView *memory;
  FwBaselineBar *baseline;

  FwDocument *document;
  GCancellable *writing;
  gboolean saves_to_leave;
};

G_DEFINE_FINAL_TYPE(FwSessionPage, fw_session_page, GTK_TYPE_BOX)

FwDocument *
fw_session_page_get_document(FwSessionPage *self)
{
  return self->document;
}

void
fw_session_page_introduce(FwSessionPage *self, const char *hint)
{
  adw_view_stack_set_visible_child_name(self->views, "flame");
  adw_toast_overlay_add_toast(self->toasts,
                              g_object_new(ADW_TYPE_TOAST, "title", hint, "timeout", 10, NULL));
}

static void
show_name(FwSessionPage *self)
{
  adw_view_switcher_title_set_title(self->title, fw_document_get_name(self->document));
  gtk_widget_set_visible(self->save_button,
                         fw_document_get_origin(self->document) != FW_ORIGIN_SAVED);
}

typedef struct {
  char *session, *path;
  FwSelection *selection; /* NULL to save the session itself */
  FwExport export;
} Writing;

static gpointer
write_file(gpointer input, GCancellable *cancellable, GError **error)
{
  Writing *writing = input;

  if (writing->selection)
    fw_export_save(&writing->export, writing->selection, writing->session, writing->path, TRUE,
                   error);
  else
    fw_session_copy(writing->session, writing->path, error);
  return writing;
}

static void
on_written(gpointer owner, gpointer result, const GError *error)
{
  FwSessionPage *self = owner;
  const Writing *writing = result;
  g_autofree char *name = writing ? g_filename_display_basename(writing->path) : NULL;
  g_autofree char *message = writing ? g_markup_printf_escaped(_("Saved “%s”"), name) : NULL;

  gtk_widget_action_set_enabled(owner, "session.save", TRUE);
  gtk_widget_action_set_enabled(owner, "session.export", TRUE);
  gtk_widget_set_cursor(owner, NULL);
  if (!writing) {
    fw_show_error(self, _("Could Not Save"), error);
    return;
  }
  adw_toast_overlay_add_toast(self->toasts, adw_toast_new(message));
  if (!writing->selection) {
    fw_document_set_saved(self->document, writing->path);
    show_name(self);
    g_signal_emit_by_name(self, "saved", self->saves_to_leave);
  }
}

static void
free_writing(gpointer input)
{
  Writing *writing = input;

  g_clear_pointer(&writing->selection, fw_selection_unref);
  g_free(writing->session);
  g_free(writing->path);
  g_free(writing);
  g_application_release(g_application_get_default());
}

/* @what is "VIEW.FORMAT", or NULL for the session. */
static void
write_to(gpointer widget, const char *path, const char *what)
{
  static const FwWork work = {write_file, on_written, free_writing};
  FwSessionPage *self = widget;
  Writing writing = {g_strdup(fw_document_get_path(self->document)), g_strdup(path)};

  if (what) {
    g_auto(GStrv) parts = g_strsplit(what, ".", 2);

    writing.selection = fw_selection_ref(fw_document_get_selection(self->document));
    writing.export =
        (FwExport){.view = g_intern_string(parts[0]),
                   .tree = fw_flame_view_get_options(self->flame),
                   .heat = fw_memory_view_get_options(self->memory),
                   .is_dark = adw_style_manager_get_dark(adw_style_manager_get_default())};
    while (strcmp(fw_format_names[writing.export.format], parts[1]) != 0)
      writing.export.format++;
  }
  gtk_widget_action_set_enabled(widget, "session.save", FALSE);
  gtk_widget_action_set_enabled(widget, "session.export", FALSE);
  gtk_widget_set_cursor_from_name(widget, "progress");
  g_application_hold(g_application_get_default());
  fw_work_start(&self->writing, &work, self, g_memdup2(&writing, sizeof writing));
}

static char *
suggested_name(FwSessionPage *self, const char *ending)
{
  const char *name = fw_document_get_name(self->document);
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *stem =
      fw_document_get_origin(self->document) == FW_ORIGIN_RECORDED
          ? g_date_time_format(now, "%Y-%m-%d-%H%M")
          : g_strndup(name,
                      strlen(name) -
                          (g_str_has_suffix(name, ".flamewatch") ? strlen(".flamewatch") : 0));

  return g_strconcat(stem, ".", ending, NULL);
}

static void
save(GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *name = suggested_name(FW_SESSION_PAGE(widget), "flamewatch");

  FW_SESSION_PAGE(widget)->saves_to_leave = strcmp(action, "session.save-first") == 0;
  fw_choose_file(widget, _("Save Session"), GTK_FILE_CHOOSER_ACTION_SAVE, name, write_to, NULL);
}

static void export(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const char *what = g_variant_get_string(parameter, NULL);
  g_autofree char *name = suggested_name(FW_SESSION_PAGE(widget), what);

  fw_choose_file(widget, _("Export"), GTK_FILE_CHOOSER_ACTION_SAVE, name, write_to, what);
}

static void
narrow(GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr(GError) error = NULL;

  if (!fw_document_narrow(FW_SESSION_PAGE(widget)->document, g_variant_get_string(parameter, NULL),
                          &error))
    fw_show_error(widget, _("Could Not Filter"), error);
}

static void
go(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_document_go(FW_SESSION_PAGE(widget)->document, strcmp(action, "session.back") == 0 ? -1 : 1);
}

static void
compare(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwSessionPage *self = FW_SESSION_PAGE(widget);

  if (g_strcmp0(adw_view_stack_get_visible_child_name(self->views), "functions") != 0)
    adw_view_stack_set_visible_child_name(self->views, "flame");
  if (strcmp(action, "session.compare") == 0) {
    fw_baseline_bar_choose(self->baseline);
  } else {
    fw_document_set_baseline(self->document, fw_document_get_selection(self->document));
    adw_toast_overlay_add_toast(self->toasts,
                                adw_toast_new(_("Now change the filter to see what differs")));
  }
}

static void
copy_text(GtkWidget *widget, const char *action, GVariant *parameter)
{
  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), g_variant_get_string(parameter, NULL));
}

static void
show_view(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwSessionPage *self = FW_SESSION_PAGE(widget);
  const char *name = g_variant_get_string(parameter, NULL);

  if (fw_view_need(name) == FW_NEEDS_ADDRESSES) {
    fw_memory_view_show(self->memory, name);
    name = "memory";
  }
  adw_view_stack_set_visible_child_name(self->views, name);
}

static void
focus_filter(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_filter_bar_focus(FW_SESSION_PAGE(widget)->filter_bar, strcmp(action, "session.builder") == 0);
}

static void
search(GtkWidget *widget, const char *action, GVariant *parameter)
{
  adw_view_stack_set_visible_child_name(FW_SESSION_PAGE(widget)->views, "flame");
  fw_flame_view_focus_search(FW_SESSION_PAGE(widget)->flame);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  FwSessionPage *self = view;
  g_autoptr(GPtrArray) warnings = fw_selection_warnings(selection);
  g_autofree char *text = NULL;

  g_ptr_array_add(warnings, NULL);
  text = g_strjoinv("\n", (char **)warnings->pdata);
  fw_label_show(self->warning, *text ? text : NULL);
}

static void
on_filter_changed(FwSessionPage *self)
{
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "session.back",
                                fw_document_can_go(self->document, -1));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "session.forward",
                                fw_document_can_go(self->document, 1));
}

static GMenuModel *
make_export_menu(const FwProfile *profile, gboolean has_baseline)
{
  GMenu *menu = g_menu_new();
  g_autoptr(GMenu) stacks = g_menu_new();
  g_autoptr(GMenu) csv = g_menu_new();
  g_autoptr(GMenu) json = g_menu_new();

  fw_menu_add(stacks, _("Flame Graph as _SVG…"), "session.export", "flame.svg");
  fw_menu_add(stacks, _("Flame Graph as _PNG…"), "session.export", "flame.png");
  if (fw_profile_has_addresses(profile)) {
    fw_menu_add(stacks, _("_Heatmap as SVG…"), "session.export", "heatmap.svg");
    fw_menu_add(stacks, _("H_eatmap as PNG…"), "session.export", "heatmap.png");
  }
  if (fw_profile_has_watchpoints(profile)) {
    fw_menu_add(stacks, _("_Timeline as SVG…"), "session.export", "timeline.svg");
    fw_menu_add(stacks, _("T_imeline as PNG…"), "session.export", "timeline.png");
  }
  fw_menu_add(stacks, _("_Folded Stacks…"), "session.export", "stacks.folded");
  fw_menu_add(stacks, _("p_prof Profile…"), "session.export", "stacks.pprof");
  for (const FwNamedTable *view = fw_named_tables(); view->name; view++) {
    g_autofree char *as_csv = g_strconcat(view->name, ".csv", NULL);
    g_autofree char *as_json = g_strconcat(view->name, ".json", NULL);

    if (!fw_profile_meets(profile, view->need))
      continue;
    fw_menu_add(csv, _(view->title), "session.export", as_csv);
    fw_menu_add(json, _(view->title), "session.export", as_json);
  }
  if (has_baseline) {
    fw_menu_add(csv, _("Changes"), "session.export", "changes.csv");
    fw_menu_add(json, _("Changes"), "session.export", "changes.json");
  }
  g_menu_append_section(menu, NULL, G_MENU_MODEL(stacks));
  g_menu_append_submenu(menu, _("Table as _CSV"), G_MENU_MODEL(csv));
  g_menu_append_submenu(menu, _("Table as _JSON"), G_MENU_MODEL(json));
  return G_MENU_MODEL(menu);
}

static void
on_export_menu(GtkMenuButton *button, gpointer self)
{
  const FwSelection *selection = fw_document_get_selection(FW_SESSION_PAGE(self)->document);
  g_autoptr(GMenuModel) menu = make_export_menu(selection->profile, selection->baseline != NULL);

  gtk_menu_button_set_menu_model(button, menu);
}

FwSessionPage *
fw_session_page_new(FwDocument *document, GMenuModel *app_menu, const char *output)
{
  FwSessionPage *self = g_object_new(FW_TYPE_SESSION_PAGE, NULL);
  const FwSelection *all = fw_document_get_selection(document);
  gboolean has_watchpoints = fw_profile_has_watchpoints(all->profile);

  self->document = g_object_ref(document);
  self->filter_bar = fw_filter_bar_new(document);
  self->flame = fw_flame_view_new(document);
  self->memory = fw_memory_view_new(document);
  gtk_box_append(self->top, GTK_WIDGET(self->filter_bar));
  gtk_box_append(self->top, fw_time_strip_new(document));
  gtk_box_append(self->top, GTK_WIDGET(self->baseline = fw_baseline_bar_new(document)));
  adw_view_stack_add_titled_with_icon(self->views, fw_summary_view_new(document, output), "summary",
                                      _("Summary"), "fw-summary-symbolic");
  adw_view_stack_add_titled_with_icon(self->views, GTK_WIDGET(self->flame), "flame",
                                      _("Flame Graph"), "fw-flame-symbolic");
  adw_view_stack_add_titled_with_icon(self->views, fw_functions_view_new(document), "functions",
                                      _("Functions"), "fw-functions-symbolic");
  adw_view_stack_add_titled_with_icon(self->views, GTK_WIDGET(self->memory), "memory", _("Memory"),
                                      "fw-memory-symbolic");
  adw_view_stack_add_titled_with_icon(self->views, fw_watch_view_new(document), "watchpoints",
                                      _("Watchpoints"), "fw-watch-symbolic");
  adw_view_stack_set_visible_child_name(self->views, has_watchpoints ? "watchpoints"
                                                     : fw_event_has_addresses(all->event) &&
                                                             fw_profile_has_addresses(all->profile)
                                                         ? "memory"
                                                     : all->n_samples ? "flame"
                                                                      : "summary");
  g_menu_append_section(self->session_menu, NULL, app_menu);
  gtk_menu_button_set_create_popup_func(self->export_button, on_export_menu, self, NULL);
  g_signal_connect_object(document, "filter-changed", G_CALLBACK(on_filter_changed), self,
                          G_CONNECT_SWAPPED);
  fw_document_watch(document, self, refresh);
  on_filter_changed(self);
  show_name(self);
  return self;
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_SESSION_PAGE(object)->writing);
  g_clear_object(&FW_SESSION_PAGE(object)->document);
  G_OBJECT_CLASS(fw_session_page_parent_class)->dispose(object);
}

static void
fw_session_page_class_init(FwSessionPageClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_signal_new("saved", FW_TYPE_SESSION_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_BOOLEAN);
  FW_TEMPLATE("session/session-page.ui");
  FW_CHILD(FwSessionPage, title);
  FW_CHILD(FwSessionPage, save_button);
  FW_CHILD(FwSessionPage, session_menu);
  FW_CHILD(FwSessionPage, export_button);
  FW_CHILD(FwSessionPage, top);
  FW_CHILD(FwSessionPage, warning);
  FW_CHILD(FwSessionPage, views);
  FW_CHILD(FwSessionPage, toasts);
  FW_ACTION("session.save", NULL, save);
  FW_ACTION("session.save-first", NULL, save);
  FW_ACTION("session.export", "s", export);
  FW_ACTION("session.narrow", "s", narrow);
  FW_ACTION("session.compare", NULL, compare);
  FW_ACTION("session.baseline", NULL, compare);
  FW_ACTION("session.copy", "s", copy_text);
  FW_ACTION("session.view", "s", show_view);
  FW_ACTION("session.back", NULL, go);
  FW_ACTION("session.forward", NULL, go);
  FW_ACTION("session.filter", NULL, focus_filter);
  FW_ACTION("session.builder", NULL, focus_filter);
  FW_ACTION("session.search", NULL, search);
}

static void
fw_session_page_init(FwSessionPage *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
