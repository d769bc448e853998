/* The helper reports the CPU time that each process has used since it started. So the list is
 * fetched twice, a moment apart, and the difference says how busy a process is now. */
#include "ui/record/running-processes.h"

#include "base/text.h"
#include "client/connect.h"

#include <pwd.h>

#define MEASURING_US 200000
#define PASSWD_BUFFER_BYTES 4096

/* An entry of the helper's list: pid, start time, uid, CPU time in clock ticks, name, command. */
#define ENTRY_FORMAT "(utut&s&s)"

static void
clear_process(gpointer data)
{
  FwRunningProcess *process = data;

  g_free(process->name);
  g_free(process->command);
  g_free(process->user);
}

FwRunningProcess *
fw_running_process_ref(FwRunningProcess *process)
{
  return g_atomic_rc_box_acquire(process);
}

void
fw_running_process_unref(FwRunningProcess *process)
{
  g_atomic_rc_box_release_full(process, clear_process);
}

static char *
find_user_name(guint32 uid)
{
  char buffer[PASSWD_BUFFER_BYTES];
  struct passwd entry;
  struct passwd *found = NULL;

  getpwuid_r(uid, &entry, buffer, sizeof buffer, &found);
  return found ? g_strdup(found->pw_name) : NULL;
}

/* A table from each pid to its clock ticks. */
static GHashTable *
read_ticks(FwRoute route)
{
  g_autoptr(GVariant) list = fw_helper_list_processes(route);
  GHashTable *ticks_by_pid = g_hash_table_new(NULL, NULL);
  GVariantIter iter;
  guint32 pid;
  guint64 ticks;

  g_variant_iter_init(&iter, list);
  while (g_variant_iter_next(&iter, ENTRY_FORMAT, &pid, NULL, NULL, &ticks, NULL, NULL))
    g_hash_table_insert(ticks_by_pid, GUINT_TO_POINTER(pid), GSIZE_TO_POINTER(ticks));
  return ticks_by_pid;
}

/* @ticks_elapsed is the time that has passed since @earlier_ticks was read. */
static FwRunningProcess *
new_process(GVariant *entry, GHashTable *earlier_ticks, double ticks_elapsed)
{
  FwRunningProcess *process = g_atomic_rc_box_new0(FwRunningProcess);
  const char *name, *command;
  guint64 ticks, earlier;

  g_variant_get(entry, ENTRY_FORMAT, &process->pid, &process->start_time, &process->uid, &ticks,
                &name, &command);
  process->name = fw_printable(name);
  process->command = fw_printable(command);
  process->user = find_user_name(process->uid);

  /* A new process has no earlier ticks, and a reused pid may have more than it has now. */
  earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(earlier_ticks, GUINT_TO_POINTER(process->pid)));
  if (ticks > earlier)
    process->cpu_percent = (guint)(100 * (double)(ticks - earlier) / ticks_elapsed);
  return process;
}

static int
compare_processes(gconstpointer left, gconstpointer right)
{
  const FwRunningProcess *a = *(FwRunningProcess *const *)left;
  const FwRunningProcess *b = *(FwRunningProcess *const *)right;
  gboolean a_is_own = a->uid == getuid();
  gboolean b_is_own = b->uid == getuid();

  if (a_is_own != b_is_own)
    return a_is_own ? -1 : 1;
  if (a->cpu_percent != b->cpu_percent)
    return FW_COMPARE(b->cpu_percent, a->cpu_percent);
  return FW_COMPARE(b->start_time, a->start_time);
}

GPtrArray *
fw_running_processes(void)
{
  GPtrArray *processes = g_ptr_array_new_with_free_func((GDestroyNotify)fw_running_process_unref);
  FwRoute route = fw_helper_route();
  gint64 start_us = g_get_monotonic_time();
  g_autoptr(GHashTable) earlier_ticks = read_ticks(route);
  g_autoptr(GVariant) list = NULL;
  double seconds, ticks_elapsed;

  g_usleep(MEASURING_US);
  seconds = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
  ticks_elapsed = seconds * (double)sysconf(_SC_CLK_TCK);
  list = fw_helper_list_processes(route);

  for (gsize i = 0; i < g_variant_n_children(list); i++) {
    g_autoptr(GVariant) entry = g_variant_get_child_value(list, i);

    g_ptr_array_add(processes, new_process(entry, earlier_ticks, ticks_elapsed));
  }
  g_ptr_array_sort(processes, compare_processes);
  return processes;
}
