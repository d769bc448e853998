#include "ui/record/live-page.h"

#include "base/text.h"
#include "client/record.h"
#include "session/session.h"
#include "ui/document/document.h"
#include "ui/flame/flame-area.h"

#include <fcntl.h>
#include <glib-unix.h>

#define OUTPUT_BYTES 8192
#define TICK_MS 100
/* The preview may take a tenth of the time, so that it does not disturb what is measured. */
#define PREVIEW_REST 10
#define PREVIEW_PAUSE_US 700000

/* Shared with the recording's thread. */
typedef struct {
  FwPlan *plan;
  GCancellable *stop;
  FwOutcome outcome;
  GError *error;
  GMutex lock; /* of what follows */
  char *path;  /* once it has started */
  FwCounts counts;
  guint64 elapsed_ns;
} Run;

struct _FwLivePage {
  GtkBox parent;

  AdwWindowTitle *title;
  GtkLabel *elapsed, *kept, *filtered, *lost, *output;
  GtkButton *stop;
  GtkStack *stack;
  FwFlameArea *area;
  GtkScrolledWindow *output_scroller;

  Run *run;
  GCancellable *recording, *previewing;
  gint64 preview_start, next_preview;
  guint timer, output_watch;
  int output_fd;
  GString *printed;
  gboolean has_new_output;
};

G_DEFINE_FINAL_TYPE(FwLivePage, fw_live_page, GTK_TYPE_BOX)

static void
on_progress(const FwStatus *status, const char *path, gpointer data)
{
  Run *run = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);

  run->path = run->path ? run->path : g_strdup(path);
  run->counts = fw_status_total(status);
  run->elapsed_ns = status->elapsed_ns;
}

static gpointer
record(gpointer input, GCancellable *cancellable, GError **error)
{
  g_autoptr(GMainContext) context = g_main_context_new();
  Run *run = input;

  g_main_context_push_thread_default(context);
  fw_record(run->plan, &(FwRecordObserver){on_progress, run, run->stop}, &run->outcome,
            &run->error);
  g_main_context_pop_thread_default(context);
  return run;
}

static void
free_run(gpointer input)
{
  Run *run = input;

  fw_plan_free(run->plan);
  fw_outcome_clear(&run->outcome);
  g_object_unref(run->stop);
  g_clear_error(&run->error);
  g_mutex_clear(&run->lock);
  g_free(run->path);
  g_free(run);
  g_application_release(g_application_get_default());
}

/* Returns whether there was any. */
static gboolean
read_output(FwLivePage *self)
{
  char block[65536];
  gssize length = self->output_fd >= 0 ? read(self->output_fd, block, sizeof block) : 0;

  if (length <= 0)
    return FALSE;
  g_string_append_len(self->printed, block, length);
  g_string_erase(self->printed, 0,
                 (gssize)(self->printed->len - MIN(self->printed->len, OUTPUT_BYTES)));
  self->has_new_output = TRUE;
  return TRUE;
}

static gboolean
on_output(int fd, GIOCondition condition, gpointer data)
{
  FwLivePage *self = data;

  if (read_output(self) || !(condition & G_IO_HUP))
    return G_SOURCE_CONTINUE;
  self->output_watch = 0;
  return G_SOURCE_REMOVE;
}

static void
show_output(FwLivePage *self)
{
  g_autofree char *text = self->has_new_output
                              ? g_utf8_make_valid(self->printed->str, (gssize)self->printed->len)
                              : NULL;
  GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment(self->output_scroller);

  if (text)
    gtk_label_set_text(self->output, g_strchomp(text));
  gtk_widget_set_visible(GTK_WIDGET(self->output_scroller), self->printed->len > 0);
  gtk_adjustment_set_value(scroll, gtk_adjustment_get_upper(scroll));
  self->has_new_output = FALSE;
}

const char *
fw_live_page_get_output(FwLivePage *self)
{
  return gtk_label_get_text(self->output);
}

static gpointer
load_preview(gpointer path, GCancellable *cancellable, GError **error)
{
  g_autoptr(FwProfile) profile = fw_session_load(path, NULL, NULL);
  g_autoptr(FwSelection) selection = profile ? fw_selection_new(profile, NULL, NULL) : NULL;

  return selection && selection->n_samples ? fw_tree_new(selection, (FwTreeOptions){0}) : NULL;
}

static void
show_preview(gpointer owner, gpointer tree, const GError *error)
{
  FwLivePage *self = owner;
  gint64 now = g_get_monotonic_time();

  if (tree)
    fw_flame_area_take_tree(self->area, tree);
  self->next_preview = now + MAX(PREVIEW_PAUSE_US, PREVIEW_REST * (now - self->preview_start));
}

static void
show_count(GtkLabel *label, guint64 count)
{
  g_autofree char *text = fw_format_count(count);

  gtk_label_set_text(label, text);
}

static gboolean
tick(gpointer data)
{
  static const FwWork preview = {load_preview, show_preview, g_free, (GDestroyNotify)fw_tree_free};
  FwLivePage *self = data;
  Run *run = self->run;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
  guint seconds = run->elapsed_ns / 1000000000;
  g_autofree char *elapsed = g_strdup_printf("%u:%02u", seconds / 60, seconds % 60);

  gtk_stack_set_visible_child_name(self->stack, run->path ? "running" : "waiting");
  gtk_button_set_label(self->stop, g_cancellable_is_cancelled(run->stop) ? _("Stopping…")
                                   : run->path                           ? _("_Stop")
                                                                         : _("_Cancel"));
  gtk_label_set_text(self->elapsed, elapsed);
  show_count(self->kept, run->counts.kept);
  show_count(self->filtered, run->counts.filtered);
  show_count(self->lost, run->counts.lost);
  fw_set_css_class(self->lost, "error", run->counts.lost > 0);
  show_output(self);
  if (run->counts.kept && g_get_monotonic_time() >= self->next_preview) {
    self->preview_start = g_get_monotonic_time();
    self->next_preview = G_MAXINT64;
    fw_work_start(&self->previewing, &preview, self, g_strdup(run->path));
  }
  return G_SOURCE_CONTINUE;
}

static void
stop_following(FwLivePage *self)
{
  g_clear_handle_id(&self->timer, g_source_remove);
  g_clear_handle_id(&self->output_watch, g_source_remove);
  fw_work_cancel(&self->previewing);
  fw_work_cancel(&self->recording);
  fw_close(&self->output_fd);
  self->run = NULL;
}

static void
on_recorded(gpointer owner, gpointer result, const GError *error)
{
  FwLivePage *self = owner;
  Run *run = result;

  read_output(self);
  show_output(self);
  stop_following(self);
  fw_flame_area_take_tree(self->area, NULL);
  g_signal_emit_by_name(self, "finished", run->outcome.status ? run->plan->output : NULL,
                        run->error);
}

void
fw_live_page_start(FwLivePage *self, FwPlan *plan)
{
  static const FwWork work = {record, on_recorded, free_run};
  g_autofree char *command = plan->argv ? g_strjoinv(" ", plan->argv) : NULL;
  g_autofree char *subtitle = fw_printable(command ? command : plan->request->description);
  int ends[2];

  plan->output = fw_cache_new_path("recording");
  if (plan->argv && pipe2(ends, O_CLOEXEC) == 0) {
    self->output_fd = ends[0];
    plan->terminal_fd = ends[1];
    g_unix_set_fd_nonblocking(self->output_fd, TRUE, NULL);
    self->output_watch = g_unix_fd_add_full(G_PRIORITY_DEFAULT_IDLE, self->output_fd,
                                            G_IO_IN | G_IO_HUP, on_output, self, NULL);
  }
  g_string_truncate(self->printed, 0);
  self->has_new_output = TRUE;
  self->next_preview = 0;
  self->run = g_memdup2(&(Run){plan, g_cancellable_new()}, sizeof(Run));
  g_mutex_init(&self->run->lock);
  adw_window_title_set_subtitle(self->title, subtitle);
  self->timer = g_timeout_add(TICK_MS, tick, self);
  tick(self);
  gtk_widget_grab_focus(GTK_WIDGET(self->stop));
  g_application_hold(g_application_get_default());
  fw_work_start(&self->recording, &work, self, self->run);
}

void
fw_live_page_stop(FwLivePage *self)
{
  if (self->run)
    g_cancellable_cancel(self->run->stop);
}

static void
dispose(GObject *object)
{
  fw_live_page_stop(FW_LIVE_PAGE(object));
  stop_following(FW_LIVE_PAGE(object));
  G_OBJECT_CLASS(fw_live_page_parent_class)->dispose(object);
}

static void
finalize(GObject *object)
{
  g_string_free(FW_LIVE_PAGE(object)->printed, TRUE);
  G_OBJECT_CLASS(fw_live_page_parent_class)->finalize(object);
}

static void
fw_live_page_class_init(FwLivePageClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("finished", FW_TYPE_LIVE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               2, G_TYPE_STRING, G_TYPE_POINTER);
  g_type_ensure(FW_TYPE_FLAME_AREA);
  FW_TEMPLATE("record/live-page.ui");
  FW_CHILD(FwLivePage, title);
  FW_CHILD(FwLivePage, elapsed);
  FW_CHILD(FwLivePage, kept);
  FW_CHILD(FwLivePage, filtered);
  FW_CHILD(FwLivePage, lost);
  FW_CHILD(FwLivePage, output);
  FW_CHILD(FwLivePage, stop);
  FW_CHILD(FwLivePage, stack);
  FW_CHILD(FwLivePage, area);
  FW_CHILD(FwLivePage, output_scroller);
  FW_CALLBACK(fw_live_page_stop);
}

static void
fw_live_page_init(FwLivePage *self)
{
  self->output_fd = -1;
  self->printed = g_string_new(NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
}
