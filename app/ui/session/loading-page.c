#include "ui/session/loading-page.h"

#include "analysis/calls/outline.h"
#include "analysis/select/match.h"
#include "base/output.h"
#include "client/download.h"
#include "import/import.h"
#include "naming/rename.h"
#include "session/session.h"
#include "ui/flame/flame-preview.h"
#include "ui/runs/runs.h"

/* Importing or finding names takes about this part of the time, and loading takes the rest. */
#define CONVERSION_SHARE 0.85

/* The worker reports its progress as an integer, which can be written atomically. */
#define PROGRESS_STEPS 1000
#define PROGRESS_INTERVAL_MS 40

/* A smaller session is loaded about as soon as its preview would be. */
#define LEAST_SAMPLES_FOR_PREVIEW 2000000

typedef struct {
  char *path;
  FwFilter *part;     /* if only the samples that match this are loaded */
  gboolean renames;   /* it opens a copy of @path with better names */
  gboolean downloads; /* and may ask servers for them */

  /* Only for the worker. */
  GCancellable *cancellable;
  double stage_start, stage_end; /* the current stage's part of the progress bar */

  gint progress;      /* out of PROGRESS_STEPS; the main thread reads it */
  FwPreview *preview; /* atomic; the main thread takes it */
} Load;

struct _FwLoadingPage {
  GtkBox parent;

  /* From the template. */
  GtkWidget *status;
  GtkLabel *name;
  GtkProgressBar *bar;
  FwFlamePreview *preview;

  Load *load; /* the work owns it, so it is valid only while @timer runs */
  GCancellable *loading;
  guint timer;
};

G_DEFINE_FINAL_TYPE(FwLoadingPage, fw_loading_page, GTK_TYPE_BOX)

static gboolean
on_progress(double fraction, gpointer data)
{
  Load *load = data;
  double overall = load->stage_start + (load->stage_end - load->stage_start) * MAX(fraction, 0);

  g_atomic_int_set(&load->progress, (int)(overall * PROGRESS_STEPS));
  return !g_cancellable_is_cancelled(load->cancellable);
}

/* The stage starts where the one before it ended. */
static FwProgress
begin_stage(Load *load, double end)
{
  load->stage_start = load->stage_end;
  load->stage_end = end;
  return (FwProgress){.report = on_progress, .data = load};
}

static FwProfile *
load_profile(const Load *load, const char *path, const FwProgress *progress, GError **error)
{
  g_autofree char *text = load->part ? fw_filter_print(load->part) : NULL;
  FwSessionPart part = {.match = fw_match_any_filter, .filter = load->part, .filter_text = text};

  if (load->part)
    return fw_session_load_part(path, &part, progress, error);
  return fw_session_load(path, progress, error);
}

static gpointer
make_outline(gpointer profile, GCancellable *cancellable, GError **error)
{
  fw_outline_unref(fw_outline_get(profile, (FwOutlineOptions){0}, NULL));
  return NULL;
}

static void
ignore_result(gpointer owner, gpointer result, const GError *error)
{
}

/* The first view needs the outline, which can be made while the main thread makes the widgets. */
static void
start_outline(FwDocument *document)
{
  static const FwWork work = {
      .run = make_outline,
      .done = ignore_result,
      .free_input = (GDestroyNotify)fw_profile_unref,
  };
  static GCancellable *slot;

  fw_work_start(&slot, &work, NULL, fw_profile_ref(fw_document_get_selection(document)->profile));
}

/* The last stage, which loads the session @path. */
static FwDocument *
load_document(Load *load, const char *path, FwOrigin origin, GError **error)
{
  FwProgress progress = begin_stage(load, 1);
  g_autoptr(FwProfile) profile = load_profile(load, path, &progress, error);
  g_autoptr(FwSelection) selection = NULL;
  g_autofree char *name = NULL;

  if (!profile)
    return NULL;
  selection = fw_selection_new(profile, NULL, NULL);
  if (origin == FW_ORIGIN_RECORDED)
    name = fw_run_name(profile);
  else
    name = g_filename_display_basename(load->path);
  return fw_document_new(selection, path, name, origin);
}

/* The same for a session that was just made in the cache, and is of no use if it does not load. */
static FwDocument *
load_converted(Load *load, const char *path, FwOrigin origin, GError **error)
{
  FwDocument *document = load_document(load, path, origin, error);

  if (!document)
    fw_session_remove(path);
  return document;
}

static FwDocument *
open_with_better_names(Load *load, GError **error)
{
  g_autofree char *copy = fw_run_new_path();
  FwProgress progress = begin_stage(load, CONVERSION_SHARE);
  FwRenameOptions options = {.fetch = load->downloads ? fw_download : NULL, .progress = &progress};
  FwRenameResult result;

  if (!fw_rename(load->path, copy, FALSE, &options, &result, error))
    return NULL;
  if (result.improved == 0) {
    fw_session_remove(copy);
    return fw_fail_null(error, FW_ERROR_FAILED,
                        _("No file with more names was found for these binaries’ build ids. "
                          "Install their debug symbols, or try another server."));
  }
  return load_converted(load, copy, FW_ORIGIN_RECORDED, error);
}

static FwDocument *
open_other_format(Load *load, GError **error)
{
  g_autofree char *session = fw_cache_new_path("import");
  FwProgress progress = begin_stage(load, CONVERSION_SHARE);
  FwImportOptions options = {.progress = &progress};
  g_auto(FwImportResult) result = {0};

  if (!fw_import(load->path, session, FALSE, &options, &result, error))
    return NULL;
  return load_converted(load, session, FW_ORIGIN_IMPORTED, error);
}

static FwDocument *
open_session(Load *load, GError **error)
{
  FwOrigin origin = fw_is_run(load->path) ? FW_ORIGIN_RECORDED : FW_ORIGIN_SAVED;
  FwDocument *document = load_document(load, load->path, origin, error);

  /* A file with another name may have been meant as any kind. */
  if (g_error_matches(*error, FW_ERROR, FW_ERROR_FORMAT) &&
      !g_str_has_suffix(load->path, ".flamewatch"))
    g_prefix_error(error, _("This is not a perf.data file, a pprof profile or folded stacks. "));
  return document;
}

static gpointer
run(gpointer input, GCancellable *cancellable, GError **error)
{
  Load *load = input;

  load->cancellable = cancellable;
  if (load->renames)
    return open_with_better_names(load, error);
  if (fw_import_recognise(load->path) != FW_IMPORT_NONE)
    return open_other_format(load, error);
  /* The preview comes first, because beside the loading it would get only a share of the CPUs. */
  if (!load->part && fw_session_count_samples(load->path) >= LEAST_SAMPLES_FOR_PREVIEW)
    g_atomic_pointer_set(&load->preview, fw_preview_load(load->path));
  return open_session(load, error);
}

/* Without a preview, the progress bar is in the middle of the page. */
static void
show_preview(FwLoadingPage *self, FwPreview *preview)
{
  fw_flame_preview_show(self->preview, preview);
  gtk_widget_set_visible(GTK_WIDGET(self->preview), preview != NULL);
  gtk_widget_set_vexpand(self->status, preview == NULL);
  if (preview)
    fw_preview_free(preview);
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
  show_preview(owner, NULL);
  if (document)
    start_outline(document);
  g_signal_emit_by_name(owner, "finished", document, error);
}

static void
on_cancel(FwLoadingPage *self)
{
  on_loaded(self, NULL, NULL);
}

static void
free_load(gpointer input)
{
  Load *load = input;

  g_free(load->path);
  g_clear_pointer(&load->preview, fw_preview_free);
  g_clear_pointer(&load->part, fw_filter_free);
  g_free(load);
}

/* For a document that was ready only after the user had cancelled. */
static void
drop_document(gpointer document)
{
  fw_document_discard(document);
  g_object_unref(document);
}

static gboolean
show_progress(gpointer data)
{
  FwLoadingPage *self = data;
  int progress = g_atomic_int_get(&self->load->progress);
  FwPreview *preview = g_atomic_pointer_exchange(&self->load->preview, NULL);

  if (preview)
    show_preview(self, preview);
  gtk_progress_bar_set_fraction(self->bar, (double)progress / PROGRESS_STEPS);
  return G_SOURCE_CONTINUE;
}

static void
start(FwLoadingPage *self, Load load, const char *title)
{
  static const FwWork work = {
      .run = run,
      .done = on_loaded,
      .free_input = free_load,
      .free_result = drop_document,
  };

  stop(self);
  gtk_label_set_text(self->name, title);
  gtk_progress_bar_set_fraction(self->bar, 0);
  self->load = g_memdup2(&load, sizeof load);
  self->timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, self);
  fw_work_start(&self->loading, &work, self, self->load);
}

void
fw_loading_page_open(FwLoadingPage *self, const char *path, const FwFilter *part)
{
  g_autofree char *name = g_filename_display_basename(path);

  start(self, (Load){.path = g_strdup(path), .part = part ? fw_filter_ref(part) : NULL}, name);
}

void
fw_loading_page_rename(FwLoadingPage *self, const char *path, gboolean downloads)
{
  Load load = {.path = g_strdup(path), .renames = TRUE, .downloads = downloads};

  start(self, load, _("Finding names…"));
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
  g_type_ensure(FW_TYPE_FLAME_PREVIEW);
  FW_TEMPLATE("session/loading-page.ui");
  FW_CHILD(FwLoadingPage, status);
  FW_CHILD(FwLoadingPage, preview);
  FW_CHILD(FwLoadingPage, name);
  FW_CHILD(FwLoadingPage, bar);
  FW_CALLBACK(on_cancel);
}

static void
fw_loading_page_init(FwLoadingPage *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
