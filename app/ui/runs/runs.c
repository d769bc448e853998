#include "ui/runs/runs.h"

#include "base/output.h"
#include "session/session.h"

#include <fcntl.h>
#include <sys/stat.h>

#define RUN_PREFIX "recording"
#define HOLDS_FILE ".holds"
#define NS_PER_SECOND G_GINT64_CONSTANT(1000000000)

char *
fw_cache_folder(void)
{
  return g_build_filename(g_get_user_cache_dir(), "flamewatch", NULL);
}

char *
fw_cache_new_path(const char *prefix)
{
  g_autofree char *folder = fw_cache_folder();
  g_autofree char *unique = g_uuid_string_random();

  g_mkdir_with_parents(folder, 0700);
  return g_strdup_printf("%s/%s-%s.flamewatch", folder, prefix, unique);
}

char *
fw_run_new_path(void)
{
  return fw_cache_new_path(RUN_PREFIX);
}

gboolean
fw_is_run(const char *path)
{
  g_autofree char *cache = fw_cache_folder();
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);

  return strcmp(folder, cache) == 0 && g_pattern_match_simple(RUN_PREFIX "-*.flamewatch", name);
}

/* Listing */

static void
free_run(gpointer data)
{
  FwRun *run = data;

  g_free(run->path);
  fw_profile_unref(run->heading);
  g_free(run);
}

/* An interrupted recording has a part of its samples in SQLite's log. */
static guint64
measure_log(const char *path)
{
  g_autofree char *log = g_strconcat(path, "-wal", NULL);
  struct stat info;

  return stat(log, &info) == 0 ? info.st_size : 0;
}

static void
add_run(GPtrArray *runs, const char *path)
{
  FwProfile *heading = fw_session_load_heading(path, NULL);
  struct stat info = {0};
  FwRun run;

  if (!heading)
    return;
  stat(path, &info);
  run = (FwRun){
      .path = g_strdup(path),
      .heading = heading,
      .bytes = info.st_size + measure_log(path),
      .modified_ns = info.st_mtim.tv_sec * NS_PER_SECOND + info.st_mtim.tv_nsec,
  };
  g_ptr_array_add(runs, g_memdup2(&run, sizeof run));
}

static int
newest_first(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE((*(const FwRun **)b)->modified_ns, (*(const FwRun **)a)->modified_ns);
}

GPtrArray *
fw_runs_list(void)
{
  GPtrArray *runs = g_ptr_array_new_with_free_func(free_run);
  g_autofree char *folder = fw_cache_folder();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

  if (!dir)
    return runs;
  for (const char *name = g_dir_read_name(dir); name; name = g_dir_read_name(dir)) {
    g_autofree char *path = g_build_filename(folder, name, NULL);

    if (fw_is_run(path))
      add_run(runs, path);
  }
  g_ptr_array_sort(runs, newest_first);
  return runs;
}

gboolean
fw_run_is_finished(const FwProfile *profile)
{
  return g_strcmp0(fw_profile_meta(profile, FW_META_STATE), "complete") == 0;
}

/* In local time. NULL if the session does not say. */
static GDateTime *
date_of(const FwProfile *profile)
{
  const char *text = fw_profile_meta(profile, FW_META_DATE);
  g_autoptr(GDateTime) date = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;

  return date ? g_date_time_to_local(date) : NULL;
}

static gboolean
is_today(GDateTime *date)
{
  g_autoptr(GDateTime) now = g_date_time_new_now_local();

  return g_date_time_get_year(date) == g_date_time_get_year(now) &&
         g_date_time_get_day_of_year(date) == g_date_time_get_day_of_year(now);
}

char *
fw_run_name(const FwProfile *profile)
{
  g_autoptr(GDateTime) date = date_of(profile);
  g_autofree char *when = NULL;

  if (!date)
    return g_strdup(_("Run Without a Date"));
  when = g_date_time_format(date, is_today(date) ? "%T" : "%F %T");
  return g_strdup_printf(is_today(date) ? _("Run at %s") : _("Run of %s"), when);
}

/* A date has whole seconds. Within one of those, the machine's clock decides. */
static gboolean
started_before(const FwProfile *a, const FwProfile *b)
{
  g_autoptr(GDateTime) date_a = date_of(a);
  g_autoptr(GDateTime) date_b = date_of(b);

  if (!date_a || !date_b)
    return FALSE;
  if (g_date_time_equal(date_a, date_b))
    return a->start_ns < b->start_ns;
  return g_date_time_compare(date_a, date_b) < 0;
}

static gboolean
have_same_first_event(const FwProfile *a, const FwProfile *b)
{
  const FwEvent *event_a = a->events->pdata[0];
  const FwEvent *event_b = b->events->pdata[0];

  return strcmp(event_a->name, event_b->name) == 0;
}

const FwRun *
fw_runs_find_previous(const GPtrArray *runs, const FwProfile *profile)
{
  const char *target = fw_profile_meta(profile, FW_META_TARGET);
  const FwRun *of_other_target = NULL;

  for (guint i = 0; i < runs->len; i++) {
    const FwRun *run = runs->pdata[i];

    if (!fw_run_is_finished(run->heading) || !started_before(run->heading, profile) ||
        !have_same_first_event(run->heading, profile))
      continue;
    if (g_strcmp0(fw_profile_meta(run->heading, FW_META_TARGET), target) == 0)
      return run;
    if (!of_other_target)
      of_other_target = run;
  }
  return of_other_target;
}

/* Holding.
 *
 * A hold is a shared lock on one byte of an empty file, at an offset that the run's name gives. The
 * kernel drops it when its process dies. The run's own file cannot carry the lock: it may not exist
 * yet, and closing a descriptor of it would release the locks of SQLite in this process. */

static int
open_holds(int flags)
{
  g_autofree char *folder = fw_cache_folder();
  g_autofree char *path = g_build_filename(folder, HOLDS_FILE, NULL);

  return open(path, O_RDWR | O_CLOEXEC | flags, 0600);
}

static struct flock
lock_of(const char *path, short type)
{
  g_autofree char *name = g_path_get_basename(path);

  return (struct flock){.l_type = type, .l_start = g_str_hash(name), .l_len = 1};
}

int
fw_run_hold(const char *path)
{
  struct flock lock = lock_of(path, F_RDLCK);
  int fd = fw_is_run(path) ? open_holds(O_CREAT) : -1;

  if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &lock) != 0)
    fw_close(&fd);
  return fd;
}

gboolean
fw_run_is_held(const char *path)
{
  struct flock lock = lock_of(path, F_WRLCK);
  fw_autofd int fd = open_holds(0);

  return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* Removing */

gboolean
fw_run_remove(const char *path, GError **error)
{
  if (fw_run_is_held(path))
    return fw_fail(error, FW_ERROR_FAILED,
                   _("This run is open in a window. Close it there first."));
  fw_session_remove(path);
  return TRUE;
}

/* A run that is too large goes alone, and does not take the smaller ones behind it along. */
void
fw_runs_trim(guint most, guint64 most_bytes)
{
  g_autoptr(GPtrArray) runs = fw_runs_list();
  guint n_kept = FW_RUNS_ALWAYS_KEPT;
  guint64 bytes = 0;

  for (guint i = FW_RUNS_ALWAYS_KEPT; i < runs->len; i++) {
    const FwRun *run = runs->pdata[i];

    if (n_kept < most && bytes + run->bytes <= most_bytes) {
      n_kept++;
      bytes += run->bytes;
    } else {
      fw_run_remove(run->path, NULL);
    }
  }
}
