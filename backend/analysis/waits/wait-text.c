#include "analysis/waits/wait-text.h"

#include "analysis/waits/locks.h"
#include "analysis/waits/wait-sample.h"
#include "base/text.h"

#define NS_PER_SECOND 1e9

/* The thread @tid under its last name, or NULL if the session has no sample of it. */
static const FwTask *
find_thread(const FwProfile *profile, gint64 tid)
{
  for (guint32 id = profile->n_tasks; id-- > 1;)
    if (profile->tasks[id].tid == tid)
      return &profile->tasks[id];
  return NULL;
}

static char *
name_thread(const FwTask *task, gint64 tid)
{
  g_autofree char *name = task && task->comm ? fw_printable(task->comm) : NULL;

  if (!name)
    return g_strdup_printf(_("thread %lld"), (long long)tid);
  return g_strdup_printf("%s (%lld)", name, (long long)tid);
}

static char *
describe_cause(const FwProfile *profile, guint32 sample)
{
  static const char *const causes[FW_N_WAIT_REASONS] = {
      /* Translators: these end the sentence “… waited 5 ms”. */
      [FW_WAIT_NO_REASON] = N_("for an unknown reason"),
      [FW_WAIT_IO] = N_("for a disk"),
      [FW_WAIT_POLL] = N_("for a socket, a pipe or a terminal"),
      [FW_WAIT_SLEEP] = N_("in a sleep"),
      [FW_WAIT_CHILD] = N_("for a child"),
      [FW_WAIT_CPU] = N_("for a CPU"),
      [FW_WAIT_OTHER] = N_("in the kernel"),
  };
  static const char *const futexes[] = {
      [FW_AWAITED_UNKNOWN] = N_("for a lock or a condition"),
      [FW_AWAITED_LOCK] = N_("for a lock"),
      [FW_AWAITED_CONDITION] = N_("for a condition"),
      [FW_AWAITED_SEMAPHORE] = N_("for a semaphore"),
      [FW_AWAITED_BARRIER] = N_("at a barrier"),
      [FW_AWAITED_THREAD] = N_("for a thread to end"),
  };
  FwWaitReason reason = fw_profile_wait_reason(profile, sample);
  const FwData *data = fw_profile_data(profile, sample);
  g_autofree char *name = NULL;
  g_autofree char *printable = NULL;

  if (reason != FW_WAIT_LOCK)
    return g_strdup(_(causes[reason]));
  if (!data || data->kind != FW_DATA_VARIABLE)
    return g_strdup(_(futexes[fw_awaited_by(profile, profile->stack[sample])]));
  name = fw_lock_name(data, fw_profile_value(profile, sample, FW_FIELD_ADDR));
  printable = fw_printable(name);
  /* Translators: this ends the sentence “… waited 5 ms”, with the name of a lock. */
  return g_strdup_printf(_("for %s"), printable);
}

char *
fw_wait_headline(const FwProfile *profile, guint32 sample)
{
  const FwTask *task = fw_wait_task(profile, sample);
  g_autofree char *thread = name_thread(task, task->tid);
  g_autofree char *duration = fw_format_duration((double)fw_wait_duration(profile, sample));
  g_autofree char *cause = describe_cause(profile, sample);

  if (fw_wait_cut(profile, sample) != 0)
    return g_strdup_printf(_("%s waited at least %s %s"), thread, duration, cause);
  return g_strdup_printf(_("%s waited %s %s"), thread, duration, cause);
}

char *
fw_wait_describe_time(const FwProfile *profile, guint32 sample)
{
  gint64 start = (gint64)(fw_profile_value(profile, sample, FW_FIELD_TIME) - profile->start_ns);

  if (fw_wait_cut(profile, sample) & FW_WAIT_BEGAN_BEFORE)
    return g_strdup(_("Waiting since before the recording"));
  return g_strdup_printf(_("Waiting from %.6f s"), (double)start / NS_PER_SECOND);
}

char *
fw_wait_describe_waker(const FwProfile *profile, guint32 sample)
{
  gint64 tid = (gint64)fw_profile_value(profile, sample, FW_FIELD_WAKER_TID);
  g_autofree char *thread = NULL;

  if (fw_wait_cut(profile, sample) & FW_WAIT_UNFINISHED)
    return g_strdup(_("Still waiting when the recording ended"));
  if (fw_profile_wait_reason(profile, sample) == FW_WAIT_CPU)
    return g_strdup(_("Ended when the scheduler gave it a CPU"));
  if (!FW_HAS(profile->fields, FW_FIELD_WAKER_TID))
    return g_strdup(_("This recording has no wakers"));
  if (tid <= 0)
    return g_strdup(_("Not woken by a recorded thread"));
  thread = name_thread(find_thread(profile, tid), tid);
  return g_strdup_printf(_("Woken by %s"), thread);
}
