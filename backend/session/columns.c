/* The parallel loader.
 *
 * Nearly all of a session is its stacks and samples, and one SQLite connection decodes rows on one
 * core. So the work is cut into jobs: the first reads all stacks, and each other one fills a few
 * segments of every column. Every thread opens a connection of its own, and takes the next job
 * until none is left.
 *
 * The tables are measured first, so every array has its final size, and a job writes only the items
 * of its own range. The one lock is for making a slot's column, which happens when the first
 * sample with that slot appears. A later connection may see more of a running recording than the
 * first one did. That is harmless, because no job reads past the measured end, and a row changes
 * only by getting the time at which its block was freed. */
#include "session/columns.h"

#include "base/bulk.h"
#include "session/stack-runs.h"

#define STACKS_JOB 0

/* A new query takes as long as stepping over about this many words of unwanted samples. */
#define LONGEST_SKIPPED_WORDS 3

typedef struct {
  FwScan *first_scan;
  const FwLargeTables *tables;
  const FwSampleChoice *choice;
  const FwProgress *progress;

  GArray *starts; /* job n reads the file's samples from item n - 1 to item n */
  gint next_job;
  GMutex lock;
  GError *errors[FW_MAX_PARTS]; /* by thread */
} Load;

/* Gives each job FW_MAX_ROWS samples. Returns how many there are in all. */
static guint32
plan_jobs(const FwSampleChoice *choice, GArray *starts)
{
  guint32 n_samples = 0;

  if (!choice->wanted) {
    for (guint32 start = choice->from; start < choice->to; start += FW_MAX_ROWS)
      g_array_append_val(starts, start);
    n_samples = choice->to - choice->from;
  }
  for (guint32 word = 0; choice->wanted && word * 64 < choice->to; word++) {
    for (guint64 bits = choice->wanted[word]; bits != 0; bits &= bits - 1) {
      guint32 sample = word * 64 + __builtin_ctzll(bits);

      if (sample < choice->from || sample >= choice->to)
        continue;
      if (n_samples % FW_MAX_ROWS == 0)
        g_array_append_val(starts, sample);
      n_samples++;
    }
  }
  g_array_append_val(starts, choice->to);
  return n_samples;
}

/* Reads each stretch of wanted samples with a query of its own. */
static gboolean
read_wanted(FwRowBuffer *rows, FwScan *scan, const guint64 *wanted, guint32 from, guint32 to,
            GError **error)
{
  guint32 n_words = (to + 63) / 64;

  for (guint32 first = from / 64; first < n_words; first++) {
    guint32 last = first;

    if (wanted[first] == 0)
      continue;
    for (guint32 word = first; word < n_words && word <= last + LONGEST_SKIPPED_WORDS; word++)
      if (wanted[word] != 0)
        last = word;
    if (!fw_row_buffer_read(rows, scan, MAX(first * 64, from), MIN((last + 1) * 64, to), error))
      return FALSE;
    first = last;
  }
  return TRUE;
}

static void
make_columns(Load *load, FwProfile *profile, FwFields slots)
{
  g_mutex_lock(&load->lock);
  while (slots) {
    FwPackedColumn *column = &profile->columns[fw_take_slot(&slots)];

    if (!column->segments)
      fw_packed_init(column, profile->n_samples);
  }
  g_mutex_unlock(&load->lock);
}

static gboolean
read_samples(Load *load, FwScan *scan, FwRowBuffer *rows, guint job, GError **error)
{
  const FwSampleChoice *choice = load->choice;
  guint32 from = g_array_index(load->starts, guint32, job - 1);
  guint32 to = g_array_index(load->starts, guint32, job);

  fw_row_buffer_begin(rows, (job - 1) * FW_MAX_ROWS);
  if (choice->wanted ? !read_wanted(rows, scan, choice->wanted, from, to, error)
                     : !fw_row_buffer_read(rows, scan, from, to, error))
    return FALSE;
  if (choice->factor > 1)
    fw_row_buffer_scale(rows, choice->factor);
  make_columns(load, scan->profile, fw_row_buffer_slots(rows));
  fw_row_buffer_pack(rows, scan->profile);
  return TRUE;
}

static gboolean
run_job(Load *load, FwScan *scan, FwRowBuffer *rows, guint job, GError **error)
{
  if (job != STACKS_JOB)
    return read_samples(load, scan, rows, job, error);
  return !load->choice->with_all_stacks ||
         fw_stack_runs_read_all(scan, &load->tables->stacks, error);
}

static void
take_jobs(Load *load, FwScan *scan, const FwProgress *progress, GError **error)
{
  g_autoptr(FwRowBuffer) rows = fw_row_buffer_new(load->tables, load->choice->wanted);
  int n_jobs = (int)load->starts->len;

  for (;;) {
    int job = g_atomic_int_add(&load->next_job, 1);

    if (job >= n_jobs)
      return;
    if (!run_job(load, scan, rows, job, error) ||
        !fw_progress_report(progress, (job + 1.0) / n_jobs, error)) {
      /* This stops the other threads too. */
      g_atomic_int_set(&load->next_job, n_jobs);
      return;
    }
  }
}

/* Thread 0 is the caller's. It has the first connection, and reports the progress. A thread that
 * cannot open the file leaves the jobs to the others. */
static void
run_thread(gpointer data, guint thread, gsize from, gsize to)
{
  Load *load = data;
  FwScan *first = load->first_scan;
  g_auto(FwScan) own = {.path = first->path, .profile = first->profile};

  if (thread == 0)
    take_jobs(load, first, load->progress, &load->errors[thread]);
  else if (fw_scan_open_again(&own, first))
    take_jobs(load, &own, NULL, &load->errors[thread]);
}

static gboolean
run_all_jobs(Load *load, GError **error)
{
  gboolean succeeded = TRUE;

  fw_bulk_pass(load->first_scan->profile->n_samples, run_thread, load);
  for (guint thread = 0; thread < FW_MAX_PARTS; thread++) {
    g_autoptr(GError) failure = g_steal_pointer(&load->errors[thread]);

    if (failure && succeeded) {
      g_propagate_error(error, g_steal_pointer(&failure));
      succeeded = FALSE;
    }
  }
  return succeeded;
}

static gboolean
has_watchpoints(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++)
    if (((const FwEvent *)profile->events->pdata[i])->watch.access)
      return TRUE;
  return FALSE;
}

static gboolean
has_waits(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++)
    if (fw_event_is_waits(profile->events->pdata[i]))
      return TRUE;
  return FALSE;
}

static void
allocate_arrays(FwProfile *profile)
{
  fw_packed_init(&profile->event_indexes, profile->n_samples);
  fw_packed_init(&profile->task_ids, profile->n_samples);
  profile->stack = fw_bulk_new(guint32, profile->n_samples + 1);
  if (profile->n_data > 1)
    profile->datum = fw_bulk_new(guint32, profile->n_samples + 1);
  if (has_watchpoints(profile))
    profile->free_stack = fw_bulk_new(guint32, profile->n_samples + 1);
  if (has_waits(profile))
    profile->waker_stack = fw_bulk_new(guint32, profile->n_samples + 1);
}

gboolean
fw_columns_load(FwScan *scan, const FwLargeTables *tables, const FwSampleChoice *choice,
                const FwProgress *progress, GError **error)
{
  g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint32));
  Load load = {
      .first_scan = scan,
      .tables = tables,
      .choice = choice,
      .progress = progress,
      .starts = starts,
  };

  scan->profile->n_samples = plan_jobs(choice, starts);
  allocate_arrays(scan->profile);
  return run_all_jobs(&load, error);
}
