#include "ui/session/baseline-bar.h"

#include "analysis/calls/changes.h"
#include "base/output.h"
#include "import/import.h"
#include "session/session.h"
#include "ui/common/dialogs.h"
#include "ui/runs/runs.h"

struct _FwBaselineBar {
  AdwBin parent;

  /* From the template. */
  GtkWidget *bar, *spinner;
  GtkLabel *label;
  GtkCheckButton *shares;

  FwDocument *document; /* kept alive by fw_document_watch() */
  GCancellable *loading;
};

G_DEFINE_FINAL_TYPE(FwBaselineBar, fw_baseline_bar, ADW_TYPE_BIN)

static void
refresh(gpointer view, FwSelection *selection)
{
  FwBaselineBar *self = view;
  g_autofree char *text = selection->baseline ? fw_baseline_describe(selection) : NULL;

  gtk_label_set_text(self->label, text ? text : "");
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->label), text);
  gtk_widget_set_visible(self->bar, text != NULL);
  gtk_widget_set_visible(self->spinner, FALSE);
}

static void
on_shares(FwBaselineBar *self)
{
  fw_document_compare_shares(self->document, gtk_check_button_get_active(self->shares));
}

static void
on_close(FwBaselineBar *self)
{
  fw_work_cancel(&self->loading);
  fw_document_set_baseline(self->document, NULL);
}

static gboolean
is_still_wanted(double fraction, gpointer cancellable)
{
  return !g_cancellable_is_cancelled(cancellable);
}

/* Another tool's file passes through a session in the cache. */
static FwProfile *
load_any_format(const char *path, const FwProgress *progress, GError **error)
{
  g_autofree char *session = NULL;
  g_auto(FwImportResult) result = {0};
  FwProfile *profile;

  if (fw_import_recognise(path) == FW_IMPORT_NONE)
    return fw_session_load(path, progress, error);
  session = fw_cache_new_path("import");
  if (!fw_import(path, session, FALSE, &(FwImportOptions){.progress = progress}, &result, error))
    return NULL;
  profile = fw_session_load(session, progress, error);
  fw_session_remove(session);
  return profile;
}

static gpointer
load(gpointer path, GCancellable *cancellable, GError **error)
{
  FwProgress progress = {.report = is_still_wanted, .data = cancellable};
  g_autoptr(FwProfile) profile = load_any_format(path, &progress, error);

  if (!profile)
    return NULL;
  /* The file of an unsaved run has a random name, so such a run goes by its date alone. */
  if (!fw_is_run(path))
    fw_baseline_name_file(profile, path);
  return fw_selection_new(profile, NULL, NULL);
}

/* The bar goes back to what it showed before. */
static void
fail_to_compare(FwBaselineBar *self, const GError *error)
{
  refresh(self, fw_document_get_selection(self->document));
  fw_show_error(self, _("Could Not Compare"), error);
}

static void
on_loaded(gpointer owner, gpointer result, const GError *error)
{
  FwBaselineBar *self = owner;
  FwSelection *current = fw_document_get_selection(self->document);
  g_autoptr(FwSelection) baseline = result;
  g_autoptr(GError) mismatch = NULL;

  if (!baseline)
    fail_to_compare(self, error);
  else if (!fw_comparable_event(baseline->profile, current->event, &mismatch))
    fail_to_compare(self, mismatch);
  else
    fw_document_set_baseline(self->document, baseline);
}

void
fw_baseline_bar_open(FwBaselineBar *self, const char *path)
{
  static const FwWork work = {
      .run = load,
      .done = on_loaded,
      .free_input = g_free,
      .free_result = (GDestroyNotify)fw_selection_unref,
  };

  gtk_label_set_text(self->label, _("Opening the other session…"));
  gtk_widget_set_visible(self->bar, TRUE);
  gtk_widget_set_visible(self->spinner, TRUE);
  fw_work_start(&self->loading, &work, self, g_strdup(path));
}

static void
on_chosen(gpointer widget, const char *path, const char *detail)
{
  fw_baseline_bar_open(widget, path);
}

void
fw_baseline_bar_choose(FwBaselineBar *self)
{
  fw_choose_file(self, _("Compare With"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_chosen, NULL);
}

FwBaselineBar *
fw_baseline_bar_new(FwDocument *document)
{
  FwBaselineBar *self = g_object_new(FW_TYPE_BASELINE_BAR, NULL);

  self->document = document;
  fw_document_watch(document, self, refresh);
  return self;
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_BASELINE_BAR(object)->loading);
  G_OBJECT_CLASS(fw_baseline_bar_parent_class)->dispose(object);
}

static void
fw_baseline_bar_class_init(FwBaselineBarClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  FW_TEMPLATE("session/baseline-bar.ui");
  FW_CHILD(FwBaselineBar, bar);
  FW_CHILD(FwBaselineBar, spinner);
  FW_CHILD(FwBaselineBar, label);
  FW_CHILD(FwBaselineBar, shares);
  FW_CALLBACK(on_shares);
  FW_CALLBACK(on_close);
}

static void
fw_baseline_bar_init(FwBaselineBar *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
