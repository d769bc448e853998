#include "ui/record/live-recording.h"

struct FwLiveRecording {
  FwPlan *plan;
  GCancellable *stop;

  /* Only the recording's thread touches these until it has ended. */
  FwOutcome outcome;
  GError *error;

  GMutex lock; /* guards the rest */
  char *path;  /* it is set once */
  FwCounts counts;
  guint64 n_accesses;
  guint64 elapsed_ns;
};

FwLiveRecording *
fw_live_recording_new(FwPlan *plan)
{
  FwLiveRecording *recording = g_new0(FwLiveRecording, 1);

  recording->plan = plan;
  recording->stop = g_cancellable_new();
  g_mutex_init(&recording->lock);
  return recording;
}

void
fw_live_recording_free(FwLiveRecording *recording)
{
  fw_plan_free(recording->plan);
  g_object_unref(recording->stop);
  fw_outcome_clear(&recording->outcome);
  g_clear_error(&recording->error);
  g_mutex_clear(&recording->lock);
  g_free(recording->path);
  g_free(recording);
}

static guint64
count_accesses(const FwStatus *status)
{
  const FwEvent *event = status->events->len > 0 ? status->events->pdata[0] : NULL;

  return event && fw_event_is_simulated(event) ? event->count : 0;
}

static void
on_progress(const FwStatus *status, const char *path, gpointer data)
{
  FwLiveRecording *recording = data;

  g_mutex_lock(&recording->lock);
  if (!recording->path)
    recording->path = g_strdup(path);
  recording->counts = fw_status_total(status);
  recording->n_accesses = count_accesses(status);
  recording->elapsed_ns = status->elapsed_ns;
  g_mutex_unlock(&recording->lock);
}

void
fw_live_recording_run(FwLiveRecording *recording)
{
  FwRecordObserver observer = {.progress = on_progress, .data = recording, .stop = recording->stop};
  /* fw_record() iterates this thread's default context, which must not be the window's. */
  g_autoptr(GMainContext) context = g_main_context_new();

  g_main_context_push_thread_default(context);
  fw_record(recording->plan, &observer, &recording->outcome, &recording->error);
  g_main_context_pop_thread_default(context);
  /* From now on, the pipe is open only while a process of the command has it. */
  fw_close(&recording->plan->terminal_fd);
}

FwLiveProgress
fw_live_recording_get_progress(FwLiveRecording *recording)
{
  FwLiveProgress progress = {.is_stopping = g_cancellable_is_cancelled(recording->stop)};

  g_mutex_lock(&recording->lock);
  progress.path = recording->path;
  progress.counts = recording->counts;
  progress.n_accesses = recording->n_accesses;
  progress.elapsed_ns = recording->elapsed_ns;
  g_mutex_unlock(&recording->lock);
  return progress;
}

void
fw_live_recording_stop(FwLiveRecording *recording)
{
  g_cancellable_cancel(recording->stop);
}

const char *
fw_live_recording_get_session(const FwLiveRecording *recording)
{
  gboolean has_started = recording->outcome.status != NULL;

  return has_started ? recording->plan->output : NULL;
}

const GError *
fw_live_recording_get_error(const FwLiveRecording *recording)
{
  return recording->error;
}

int
fw_live_recording_get_running_pid(const FwLiveRecording *recording)
{
  return recording->outcome.running_pid;
}
