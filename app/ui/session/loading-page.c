#include "ui/session/loading-page.h"

#include "base/output.h"
#include "client/download.h"
#include "import/import.h"
#include "naming/rename.h"
#include "session/session.h"

typedef struct {
  char *path;
  GCancellable *cancellable;
  double from, span; /* the current stage's part of the whole */
  gint thousandths;
  gboolean renames, downloads;
} Load;

struct _FwLoadingPage {
  GtkBox parent;

  GtkLabel *name;
  GtkProgressBar *bar;

  Load *load;
  GCancellable *loading;
  guint timer;
};

G_DEFINE_FINAL_TYPE(FwLoadingPage, fw_loading_page, GTK_TYPE_BOX)

static gboolean
on_progress(double fraction, gpointer data)
{
  Load *load = data;

  g_atomic_int_set(&load->thousandths, (int)(1000 * (load->from + load->span * MAX(fraction, 0))));
  return !g_cancellable_is_cancelled(load->cancellable);
}

static gboolean
find_names(const Load *load, const char *output, const FwProgress *progress, GError **error)
{
  FwRenameResult result;

  if (!fw_rename(load->path, output, FALSE,
                 &(FwRenameOptions){NULL, load->downloads ? fw_download : NULL, progress}, &result,
                 error))
    return FALSE;
  if (result.improved == 0)
    fw_session_remove(output);
  return result.improved > 0 ||
         fw_fail(error, FW_ERROR_FAILED,
                 _("No file with more names was found for these binaries’ build ids. Install their "
                   "debug symbols, or try another server."));
}

static gpointer
run(gpointer input, GCancellable *cancellable, GError **error)
{
  Load *load = input;
  FwProgress progress = {on_progress, load};
  g_autofree char *cache = fw_cache_folder();
  g_autofree char *folder = g_path_get_dirname(load->path);
  g_autofree char *imported = load->renames                 ? fw_cache_new_path("recording")
                              : fw_is_perf_data(load->path) ? fw_cache_new_path("import")
                                                            : NULL;
  g_autofree char *name = g_filename_display_basename(load->path);
  FwOrigin origin = imported && !load->renames                    ? FW_ORIGIN_IMPORTED
                    : load->renames || strcmp(folder, cache) == 0 ? FW_ORIGIN_RECORDED
                                                                  : FW_ORIGIN_SAVED;
  g_auto(FwImportResult) result = {0};
  g_autoptr(FwSelection) selection = NULL;
  g_autoptr(FwProfile) profile = NULL;

  load->cancellable = cancellable;
  load->span = imported ? 0.85 : 0;
  if (load->renames && !find_names(load, imported, &progress, error))
    return NULL;
  if (imported && !load->renames &&
      !fw_import(load->path, imported, FALSE, &(FwImportOptions){.progress = &progress}, &result,
                 error))
    return NULL;
  load->from = load->span;
  load->span = 1 - load->from;
  profile = fw_session_load(imported ? imported : load->path, &progress, error);
  if (!profile && (*error)->code == FW_ERROR_FORMAT && !g_str_has_suffix(load->path, ".flamewatch"))
    g_prefix_error(error, _("This is not a perf.data file. "));
  if (!profile && imported)
    fw_session_remove(imported);
  if (!profile)
    return NULL;
  selection = fw_selection_new(profile, NULL, NULL);
  return fw_document_new(selection, imported ? imported : load->path,
                         origin == FW_ORIGIN_RECORDED ? _("Unsaved Recording") : name, origin);
}

static void
stop(FwLoadingPage *self)
{
  fw_work_cancel(&self->loading);
  g_clear_handle_id(&self->timer, g_source_remove);
}

static void
on_loaded(gpointer owner, gpointer result, const GError *error)
{
  g_autoptr(FwDocument) document = result;

  stop(owner);
  g_signal_emit_by_name(owner, "finished", document, error);
}

static void
on_cancel(FwLoadingPage *self)
{
  on_loaded(self, NULL, NULL);
}

static void
free_load(gpointer load)
{
  g_free(((Load *)load)->path);
  g_free(load);
}

static void
drop_document(gpointer document)
{
  if (fw_document_get_origin(document) == FW_ORIGIN_IMPORTED)
    fw_document_discard(document);
  g_object_unref(document);
}

static gboolean
show_progress(gpointer data)
{
  FwLoadingPage *self = data;

  gtk_progress_bar_set_fraction(self->bar, g_atomic_int_get(&self->load->thousandths) / 1000.0);
  return G_SOURCE_CONTINUE;
}

static void
start(FwLoadingPage *self, Load load, const char *title)
{
  static const FwWork work = {run, on_loaded, free_load, drop_document};

  stop(self);
  gtk_label_set_text(self->name, title);
  gtk_progress_bar_set_fraction(self->bar, 0);
  self->load = g_memdup2(&load, sizeof load);
  self->timer = g_timeout_add(50, show_progress, self);
  fw_work_start(&self->loading, &work, self, self->load);
}

void
fw_loading_page_open(FwLoadingPage *self, const char *path)
{
  g_autofree char *name = g_filename_display_basename(path);

  start(self, (Load){g_strdup(path)}, name);
}

void
fw_loading_page_rename(FwLoadingPage *self, const char *path, gboolean downloads)
{
  start(self, (Load){g_strdup(path), .renames = TRUE, downloads}, _("Finding names…"));
}

static void
dispose(GObject *object)
{
  stop(FW_LOADING_PAGE(object));
  G_OBJECT_CLASS(fw_loading_page_parent_class)->dispose(object);
}

static void
fw_loading_page_class_init(FwLoadingPageClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_signal_new("finished", FW_TYPE_LOADING_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 2, FW_TYPE_DOCUMENT, G_TYPE_POINTER);
  FW_TEMPLATE("session/loading-page.ui");
  FW_CHILD(FwLoadingPage, name);
  FW_CHILD(FwLoadingPage, bar);
  FW_CALLBACK(on_cancel);
}

static void
fw_loading_page_init(FwLoadingPage *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
