#include "ui/common/work.h"

#include "base/cancel.h"

typedef struct {
  const FwWork *work;
  gpointer owner;
  gpointer input;
} Job;

static guint n_jobs;

guint
fw_work_count(void)
{
  return n_jobs;
}

static gboolean
is_cancelled(gpointer cancellable)
{
  return g_cancellable_is_cancelled(cancellable);
}

static void
run_job(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  GError *error = NULL;
  gpointer result = NULL;
  FwCancel cancel = {.is_cancelled = is_cancelled, .data = cancellable};

  fw_cancel_swap(job->work->ends_early ? &cancel : NULL);
  if (!g_cancellable_is_cancelled(cancellable))
    result = job->work->run(job->input, cancellable, &error);
  fw_cancel_swap(NULL);

  if (error)
    g_task_return_error(task, error);
  else if (result)
    g_task_return_pointer(task, result, job->work->free_result);
  else
    g_task_return_pointer(task, NULL, NULL);
}

static void
finish_job(GObject *source, GAsyncResult *async_result, gpointer data)
{
  GTask *task = G_TASK(async_result);
  g_autofree Job *job = data;
  g_autoptr(GError) error = NULL;

  /* The owner of cancelled work may be gone. The task then frees the result itself. */
  if (!g_cancellable_is_cancelled(g_task_get_cancellable(task))) {
    gpointer result = g_task_propagate_pointer(task, &error);

    job->work->done(job->owner, result, error);
  }
  if (job->work->free_input)
    job->work->free_input(job->input);
  n_jobs--;
}

void
fw_work_start(GCancellable **slot, const FwWork *work, gpointer owner, gpointer input)
{
  Job *job = g_new(Job, 1);
  g_autoptr(GTask) task = NULL;

  *job = (Job){.work = work, .owner = owner, .input = input};
  fw_work_cancel(slot);
  *slot = g_cancellable_new();

  task = g_task_new(NULL, *slot, finish_job, job);
  g_task_set_task_data(task, job, NULL);
  n_jobs++;
  g_task_run_in_thread(task, run_job);
}

void
fw_work_cancel(GCancellable **slot)
{
  g_cancellable_cancel(*slot);
  g_clear_object(slot);
}
