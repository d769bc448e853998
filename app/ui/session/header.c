#include "ui/session/header.h"

#include "base/text.h"
#include "ui/runs/run-list.h"
#include "ui/runs/runs.h"
#include "ui/session/export-menu.h"

struct _FwSessionHeader {
  AdwBin parent;

  /* From the template. */
  AdwWindowTitle *title;
  GtkWidget *again_button, *compare_button, *save_button;
  GtkMenuButton *runs_button, *export_button;
  GMenu *session_menu;

  FwDocument *document;
};

G_DEFINE_FINAL_TYPE(FwSessionHeader, fw_session_header, ADW_TYPE_BIN)

/* A file may be of anything, so only a run of the same target is offered for it. */
static const FwRun *
find_run_to_compare(FwSessionHeader *self, const GPtrArray *runs)
{
  const FwProfile *profile = fw_document_get_selection(self->document)->profile;
  const FwRun *run = fw_runs_find_previous(runs, profile);

  if (!run || fw_document_get_origin(self->document) == FW_ORIGIN_RECORDED)
    return run;
  if (g_strcmp0(fw_profile_meta(run->heading, FW_META_TARGET),
                fw_profile_meta(profile, FW_META_TARGET)) != 0)
    return NULL;
  return run;
}

static char *
describe_target(const FwProfile *profile)
{
  const char *target = fw_profile_meta(profile, FW_META_TARGET);

  return fw_printable(target ? target : "");
}

static void
offer_comparison(FwSessionHeader *self)
{
  g_autoptr(GPtrArray) runs = fw_runs_list();
  const FwRun *run = find_run_to_compare(self, runs);
  g_autofree char *name = NULL;
  g_autofree char *target = NULL;
  g_autofree char *tooltip = NULL;

  gtk_widget_set_visible(self->compare_button, run != NULL);
  if (!run)
    return;
  name = fw_run_name(run->heading);
  target = describe_target(run->heading);
  tooltip = g_strdup_printf("%s\n%s · %s", _("Compare With the Last Run"), name, target);
  gtk_widget_set_tooltip_text(self->compare_button, tooltip);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(self->compare_button), "^ay", run->path);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->compare_button), "session.compare-path");
}

void
fw_session_header_refresh(FwSessionHeader *self)
{
  g_autofree char *subtitle = describe_target(fw_document_get_selection(self->document)->profile);

  adw_window_title_set_title(self->title, fw_document_get_name(self->document));
  adw_window_title_set_subtitle(self->title, subtitle);
  gtk_widget_set_visible(self->save_button,
                         fw_document_get_origin(self->document) != FW_ORIGIN_SAVED);
  offer_comparison(self);
}

void
fw_session_header_offer_again(FwSessionHeader *self, const char *target)
{
  g_autofree char *tooltip = target ? g_strconcat(_("Record Again"), "\n", target, NULL) : NULL;

  gtk_widget_set_tooltip_text(self->again_button, tooltip);
  gtk_widget_set_visible(self->again_button, target != NULL);
}

/* The menu is made each time it opens, because a baseline adds to it. */
static void
on_export_menu(GtkMenuButton *button, gpointer data)
{
  FwSessionHeader *self = data;
  g_autoptr(GMenuModel) menu = fw_export_menu_new(fw_document_get_selection(self->document));

  gtk_menu_button_set_menu_model(button, menu);
}

void
fw_session_header_set_document(FwSessionHeader *self, FwDocument *document, GMenuModel *app_menu)
{
  FwRunList *runs = fw_run_list_add_to_button(self->runs_button, document);

  self->document = document;
  g_signal_connect_swapped(runs, "removed", G_CALLBACK(offer_comparison), self);
  g_menu_append_section(self->session_menu, NULL, app_menu);
  gtk_menu_button_set_create_popup_func(self->export_button, on_export_menu, self, NULL);
  fw_session_header_refresh(self);
}

static void
fw_session_header_class_init(FwSessionHeaderClass *klass)
{
  FW_TEMPLATE("session/header.ui");
  FW_CHILD(FwSessionHeader, title);
  FW_CHILD(FwSessionHeader, again_button);
  FW_CHILD(FwSessionHeader, compare_button);
  FW_CHILD(FwSessionHeader, save_button);
  FW_CHILD(FwSessionHeader, runs_button);
  FW_CHILD(FwSessionHeader, export_button);
  FW_CHILD(FwSessionHeader, session_menu);
}

static void
fw_session_header_init(FwSessionHeader *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
