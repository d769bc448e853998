#include "ui/record/live-page.h"

#include "base/text.h"
#include "simulation/geometry.h"
#include "ui/document/document.h"
#include "ui/flame/flame-preview.h"
#include "ui/heap/heap-preview.h"
#include "ui/record/live-recording.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>

#define TICK_MS 100
#define NS_PER_SECOND 1000000000

/* Only this much of the end of the command's output is kept. */
#define MAX_OUTPUT_BYTES 8192
/* As much as a pipe holds, so that one read empties it. */
#define READ_BYTES 65536

/* The preview must not disturb what is measured. After making one, the page pauses for ten times as
 * long as that took, and never for less than the minimum. */
#define PREVIEW_PAUSE_FACTOR 10
#define MIN_PREVIEW_PAUSE_US 700000

struct _FwLivePage {
  GtkBox parent;

  /* Template */
  AdwWindowTitle *title;
  GtkButton *stop;
  GtkLabel *simulation; /* the notice that it is one */
  GtkStack *stack;
  AdwStatusPage *waiting;
  GtkLabel *elapsed;
  GtkWidget *accesses_card;
  GtkLabel *accesses;
  GtkLabel *kept;
  GtkLabel *filtered;
  GtkWidget *lost_card;
  GtkLabel *lost;
  FwFlamePreview *flame;
  FwHeapPreview *heap;
  GtkScrolledWindow *output_scroller;
  GtkLabel *output;

  /* Borrowed */
  FwLiveRecording *recording; /* the work in @running owns it; NULL if nothing is recorded */

  /* Owned */
  GCancellable *running;
  GCancellable *previewing;
  guint tick_source;
  guint output_source;
  int output_fd;    /* the pipe that the command prints to, or -1 */
  GString *printed; /* the end of what came through it */

  gboolean has_new_output;
  int running_pid;
  gint64 preview_start_us;
  gint64 next_preview_us;
};

G_DEFINE_FINAL_TYPE(FwLivePage, fw_live_page, GTK_TYPE_BOX)

/* The command's output */

/* Returns whether there was anything to read. */
static gboolean
read_output(FwLivePage *self)
{
  char block[READ_BYTES];
  gssize length;

  if (self->output_fd < 0)
    return FALSE;
  length = read(self->output_fd, block, sizeof block);
  if (length <= 0)
    return FALSE;

  g_string_append_len(self->printed, block, length);
  if (self->printed->len > MAX_OUTPUT_BYTES)
    g_string_erase(self->printed, 0, (gssize)(self->printed->len - MAX_OUTPUT_BYTES));
  self->has_new_output = TRUE;
  return TRUE;
}

static gboolean
on_output(int fd, GIOCondition condition, gpointer data)
{
  FwLivePage *self = data;
  gboolean is_empty = !read_output(self);

  if (is_empty && (condition & G_IO_HUP)) {
    self->output_source = 0;
    return G_SOURCE_REMOVE;
  }
  return G_SOURCE_CONTINUE;
}

/* If no pipe can be made, the command prints to our own output. */
static void
capture_output(FwLivePage *self, FwPlan *plan)
{
  int ends[2];

  if (pipe2(ends, O_CLOEXEC) != 0)
    return;
  self->output_fd = ends[0];
  plan->terminal_fd = ends[1];
  g_unix_set_fd_nonblocking(self->output_fd, TRUE, NULL);

  /* At a higher priority, a command that never stops printing would keep the window from drawing.
   */
  self->output_source = g_unix_fd_add_full(G_PRIORITY_DEFAULT_IDLE, self->output_fd,
                                           G_IO_IN | G_IO_HUP, on_output, self, NULL);
}

/* A process of the command may outlive the recording, and the window too. If nobody read the pipe
 * any more, the next line that it prints would end it with SIGPIPE. */
static void
discard_further_output(FwLivePage *self)
{
  struct pollfd output = {.fd = self->output_fd};
  g_autoptr(GSubprocessLauncher) launcher = NULL;
  g_autoptr(GSubprocess) reader = NULL;
  gboolean has_hung_up = poll(&output, 1, 0) > 0;

  if (self->output_fd < 0 || has_hung_up)
    return;
  g_unix_set_fd_nonblocking(self->output_fd, FALSE, NULL);
  launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE |
                                       G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_subprocess_launcher_take_stdin_fd(launcher, fw_steal_fd(&self->output_fd));
  reader = g_subprocess_launcher_spawn(launcher, NULL, "cat", NULL);
}

static void
show_output(FwLivePage *self)
{
  GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment(self->output_scroller);

  if (self->has_new_output) {
    g_autofree char *text = g_utf8_make_valid(self->printed->str, (gssize)self->printed->len);

    gtk_label_set_text(self->output, g_strchomp(text));
    self->has_new_output = FALSE;
  }
  gtk_widget_set_visible(GTK_WIDGET(self->output_scroller), self->printed->len > 0);
  gtk_adjustment_set_value(scroll, gtk_adjustment_get_upper(scroll));
}

const char *
fw_live_page_get_output(FwLivePage *self)
{
  return gtk_label_get_text(self->output);
}

int
fw_live_page_get_running_pid(FwLivePage *self)
{
  return self->running_pid;
}

/* The preview: a flame graph of what has been written so far, and a chart of its heap */

typedef struct {
  FwPreview *flame;
  FwLiveBytes *heap; /* or NULL */
} Preview;

static void
free_preview(gpointer data)
{
  Preview *preview = data;

  fw_preview_free(preview->flame);
  g_clear_pointer(&preview->heap, fw_live_bytes_unref);
  g_free(preview);
}

/* A session that cannot be read yet is no error. The next preview tries again. */
static gpointer
load_preview(gpointer path, GCancellable *cancellable, GError **error)
{
  FwPreview *flame = fw_preview_load(path);
  const FwEvent *heap = flame ? flame->selection->profile->heap : NULL;
  Preview *preview;

  if (!flame)
    return NULL;
  preview = g_new0(Preview, 1);
  preview->flame = flame;
  if (heap && heap->counts.kept > 0)
    preview->heap = fw_live_bytes_new(flame->selection);
  return preview;
}

static void
show_preview(gpointer owner, gpointer result, const GError *error)
{
  FwLivePage *self = owner;
  Preview *preview = result;
  gint64 now_us = g_get_monotonic_time();
  gint64 took_us = now_us - self->preview_start_us;

  if (preview) {
    fw_flame_preview_show(self->flame, preview->flame);
    fw_heap_preview_show(self->heap, preview->heap);
    free_preview(preview);
  }
  self->next_preview_us = now_us + MAX(MIN_PREVIEW_PAUSE_US, PREVIEW_PAUSE_FACTOR * took_us);
}

static void
start_preview(FwLivePage *self, const char *path)
{
  static const FwWork work = {
      .run = load_preview,
      .done = show_preview,
      .free_input = g_free,
      .free_result = free_preview,
  };

  self->preview_start_us = g_get_monotonic_time();
  /* No other may start until this one is shown. */
  self->next_preview_us = G_MAXINT64;
  fw_work_start(&self->previewing, &work, self, g_strdup(path));
}

/* The progress */

static void
show_count(GtkLabel *label, guint64 count)
{
  g_autofree char *text = fw_format_count(count);

  gtk_label_set_text(label, text);
}

static const char *
stop_button_label(const FwLiveProgress *progress)
{
  if (progress->is_stopping)
    return _("Stopping…");
  if (progress->path)
    return _("_Stop");
  return _("_Cancel");
}

static void
show_progress(FwLivePage *self, const FwLiveProgress *progress)
{
  g_autofree char *accesses = fw_format_quantity((double)progress->n_accesses, NULL);
  guint seconds = progress->elapsed_ns / NS_PER_SECOND;
  g_autofree char *elapsed = g_strdup_printf("%u:%02u", seconds / 60, seconds % 60);

  gtk_stack_set_visible_child_name(self->stack, progress->path ? "running" : "waiting");
  gtk_button_set_label(self->stop, stop_button_label(progress));
  gtk_label_set_text(self->elapsed, elapsed);
  gtk_label_set_text(self->accesses, accesses);
  show_count(self->kept, progress->counts.kept);
  show_count(self->filtered, progress->counts.filtered);
  show_count(self->lost, progress->counts.lost);
  fw_set_css_class(self->lost, "error", progress->counts.lost > 0);
}

static gboolean
tick(gpointer data)
{
  FwLivePage *self = data;
  FwLiveProgress progress = fw_live_recording_get_progress(self->recording);

  show_progress(self, &progress);
  show_output(self);
  if (progress.counts.kept > 0 && g_get_monotonic_time() >= self->next_preview_us)
    start_preview(self, progress.path);
  return G_SOURCE_CONTINUE;
}

/* Starting and ending */

/* The page lets go of the recording, which may still be running. */
static void
stop_following(FwLivePage *self)
{
  g_clear_handle_id(&self->tick_source, g_source_remove);
  g_clear_handle_id(&self->output_source, g_source_remove);
  fw_work_cancel(&self->previewing);
  fw_work_cancel(&self->running);
  discard_further_output(self);
  fw_close(&self->output_fd);
  self->recording = NULL;
}

static gpointer
run_recording(gpointer recording, GCancellable *cancellable, GError **error)
{
  fw_live_recording_run(recording);
  return recording;
}

static void
on_recorded(gpointer owner, gpointer result, const GError *error)
{
  FwLivePage *self = owner;
  const FwLiveRecording *recording = result;

  self->running_pid = fw_live_recording_get_running_pid(recording);
  read_output(self);
  show_output(self);
  stop_following(self);
  fw_flame_preview_show(self->flame, NULL);
  fw_heap_preview_show(self->heap, NULL);
  g_signal_emit_by_name(self, "finished", fw_live_recording_get_session(recording),
                        fw_live_recording_get_error(recording));
}

static void
release_recording(gpointer recording)
{
  fw_live_recording_free(recording);
  g_application_release(g_application_get_default());
}

static void
show_target(FwLivePage *self, const FwPlan *plan)
{
  g_autofree char *command = plan->argv ? g_strjoinv(" ", plan->argv) : NULL;
  g_autofree char *subtitle = fw_printable(command ? command : plan->request->description);

  adw_window_title_set_subtitle(self->title, subtitle);
}

/* NULL unless @plan is simulated. */
static char *
describe_simulation(const FwPlan *plan)
{
  g_autofree char *sizes = NULL;
  FwCaches caches;

  if (!fw_plan_is_simulated(plan) ||
      !fw_geometry_choose(plan->caches, FW_CPU_CACHE_FOLDER, &caches, NULL))
    return NULL;
  sizes = fw_caches_describe(&caches);
  return g_strdup_printf(_("Caches are simulated, with %s. The command runs many times slower."),
                         sizes);
}

/* The simulator loses no samples, so its count of accesses takes the place of the losses. */
static void
show_source(FwLivePage *self, const FwPlan *plan)
{
  g_autofree char *simulation = describe_simulation(plan);

  fw_label_show(self->simulation, simulation);
  gtk_widget_set_visible(self->accesses_card, simulation != NULL);
  gtk_widget_set_visible(self->lost_card, simulation == NULL);
  if (simulation) {
    adw_status_page_set_icon_name(self->waiting, "fw-memory-symbolic");
    adw_status_page_set_description(self->waiting, NULL);
  } else {
    adw_status_page_set_icon_name(self->waiting, "dialog-password-symbolic");
    adw_status_page_set_description(self->waiting,
                                    _("Recording may need an administrator’s password."));
  }
}

void
fw_live_page_start(FwLivePage *self, FwPlan *plan)
{
  static const FwWork work = {
      .run = run_recording,
      .done = on_recorded,
      .free_input = release_recording,
  };

  if (plan->argv)
    capture_output(self, plan);
  show_target(self, plan);
  show_source(self, plan);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->stop),
                              plan->argv ? _("End the recording, and ask the command to end")
                                         : NULL);

  /* The first tick clears the last recording's output. */
  g_string_truncate(self->printed, 0);
  self->has_new_output = TRUE;
  self->next_preview_us = 0;

  self->recording = fw_live_recording_new(plan);
  self->tick_source = g_timeout_add(TICK_MS, tick, self);
  tick(self);
  gtk_widget_grab_focus(GTK_WIDGET(self->stop));

  /* The program stays until the recording has ended, even if the window is closed. */
  g_application_hold(g_application_get_default());
  fw_work_start(&self->running, &work, self, self->recording);
}

void
fw_live_page_stop(FwLivePage *self)
{
  if (self->recording)
    fw_live_recording_stop(self->recording);
}

static void
dispose(GObject *object)
{
  FwLivePage *self = FW_LIVE_PAGE(object);

  fw_live_page_stop(self);
  stop_following(self);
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

  g_type_ensure(FW_TYPE_FLAME_PREVIEW);
  g_type_ensure(FW_TYPE_HEAP_PREVIEW);
  FW_TEMPLATE("record/live-page.ui");
  FW_CHILD(FwLivePage, title);
  FW_CHILD(FwLivePage, simulation);
  FW_CHILD(FwLivePage, waiting);
  FW_CHILD(FwLivePage, elapsed);
  FW_CHILD(FwLivePage, accesses_card);
  FW_CHILD(FwLivePage, accesses);
  FW_CHILD(FwLivePage, lost_card);
  FW_CHILD(FwLivePage, kept);
  FW_CHILD(FwLivePage, filtered);
  FW_CHILD(FwLivePage, lost);
  FW_CHILD(FwLivePage, output);
  FW_CHILD(FwLivePage, stop);
  FW_CHILD(FwLivePage, stack);
  FW_CHILD(FwLivePage, flame);
  FW_CHILD(FwLivePage, heap);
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
