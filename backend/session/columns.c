/* The parallel loader.
 *
 * Nearly all of a session is its stacks and samples, and one SQLite connection decodes rows on one
 * core. So the work is cut into jobs: the first reads all stacks, and each other one reads a range
 * of sample ids from the tables `sample` and `detail`. Every thread opens a connection of its own,
 * and takes the next job until none is left.
 *
 * The tables are measured first, so every array has its final size, and a job writes only the items
 * of its own range. The one lock is for allocating a slot's column, which happens when the first
 * sample with that slot appears. A later connection may see more of a running recording than the
 * first one did. That is harmless, because no job reads past the measured end, and a row changes
 * only by getting the time at which its block was freed.
 *
 * A column has the width that its field's row gives. If a file has a value that does not fit, the
 * jobs run again with that column 8 bytes wide, so no value is ever cut. Otherwise each row is read
 * once. */
#include "session/columns.h"

#include "base/bulk.h"

/* A multiple of 64, so that no two jobs share a word of a column's presence bits. */
#define SAMPLES_PER_JOB 32768U
#define STACKS_JOB 0

/* A frame in an array of callers takes at least a digit and a comma. */
#define LEAST_STACK_FRAME_BYTES 2

typedef struct {
  FwScan *first_scan;
  const FwProgress *progress;
  const FwScanTable *stacks, *samples, *details;

  /* Only the job for the stacks uses these. */
  guint16 *depths; /* by stack */
  guint32 next_stack;

  gint n_jobs, next_job;
  GMutex lock;                  /* for allocating a column, and for @too_narrow */
  FwFields too_narrow;          /* the slots with a value that did not fit */
  GError *errors[FW_MAX_PARTS]; /* by thread */
} Load;

/* Reads the digits at @text, and steps over them. Without any, the result is 0. */
static inline guint64
take_number(const guchar **text)
{
  guint64 number = 0;

  for (; **text >= '0' && **text <= '9'; (*text)++)
    number = number * 10 + (**text - '0');
  return number;
}

/* Expands one run into a stack for each of its frames. tables.c describes the row. */
static gboolean
read_stack(FwScan *scan, sqlite3_value **row)
{
  Load *load = scan->data;
  const FwProfile *profile = scan->profile;
  guint32 outermost = load->next_stack;
  guint64 innermost = fw_row_number(row[FW_STACK_ID]);
  guint64 parent = fw_row_number(row[FW_STACK_PARENT]);
  guint64 frame = fw_row_number(row[FW_STACK_FRAME]);
  const guchar *callers = sqlite3_value_text(row[FW_STACK_CALLERS]);

  if (innermost < outermost || innermost >= profile->n_stacks || parent >= outermost)
    return FALSE;
  if (load->depths[parent] + innermost - outermost >= FW_MAX_DEPTH)
    return FALSE;
  if (!callers || *callers != '[')
    return FALSE;
  callers++;

  for (guint32 id = innermost; id >= outermost; id--) {
    if (id < innermost)
      frame = take_number(&callers);
    if (frame == 0 || frame >= profile->n_frames)
      return FALSE;
    /* A comma follows every caller but the last. */
    if (id < innermost && id > outermost) {
      if (*callers != ',')
        return FALSE;
      callers++;
    }
    profile->stacks[id] = (FwStack){.parent = id > outermost ? id - 1 : parent, .frame = frame};
    load->depths[id] = load->depths[parent] + id - outermost + 1;
  }
  load->next_stack = innermost + 1;
  return *callers == ']';
}

static G_GNUC_NO_INLINE void
allocate_column(const FwScan *scan, FwProfileColumn *column)
{
  Load *load = scan->data;
  guint32 n_samples = scan->profile->n_samples;

  g_mutex_lock(&load->lock);
  if (!column->values) {
    /* Other threads look at @values without the lock, so it is set last. */
    column->present = fw_bulk_new(guint64, n_samples / 64 + 1);
    g_atomic_pointer_set(&column->values, fw_bulk_alloc(n_samples, column->width));
  }
  g_mutex_unlock(&load->lock);
}

static G_GNUC_NO_INLINE void
note_too_narrow(Load *load, FwField slot)
{
  g_mutex_lock(&load->lock);
  load->too_narrow |= 1ULL << slot;
  g_mutex_unlock(&load->lock);
}

/* Returns whether @value fits. */
static inline gboolean
store_value(const FwProfileColumn *column, guint32 sample, guint64 value)
{
  if (column->width == sizeof(guint64)) {
    ((guint64 *)column->values)[sample] = value;
    return TRUE;
  }
  if (column->width == sizeof(guint32))
    ((guint32 *)column->values)[sample] = value;
  else if (column->width == sizeof(guint16))
    ((guint16 *)column->values)[sample] = value;
  else
    ((guint8 *)column->values)[sample] = value;
  return value >> (8 * column->width) == 0;
}

/* @cells has a value for each of @slots, from the highest to the lowest. */
FW_INLINE void
read_slots(const FwScan *scan, guint32 sample, FwFields slots, sqlite3_value **cells)
{
  FwProfileColumn *columns = scan->profile->columns;

  for (int i = __builtin_popcountll(slots) - 1; i >= 0; i--) {
    FwField slot = fw_take_slot(&slots);
    FwProfileColumn *column = &columns[slot];
    int type = sqlite3_value_type(cells[i]);
    guint64 value;

    if (type == SQLITE_NULL)
      continue;
    if (type == SQLITE_FLOAT)
      value = fw_value_from_real(sqlite3_value_double(cells[i]));
    else
      value = fw_row_number(cells[i]);
    if (G_UNLIKELY(!g_atomic_pointer_get(&column->values)))
      allocate_column(scan, column);
    if (G_UNLIKELY(!store_value(column, sample, value)))
      note_too_narrow(scan->data, slot);
    column->present[sample / 64] |= 1ULL << (sample % 64);
  }
}

static gboolean
read_sample(FwScan *scan, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  guint32 sample = scan->id - 1;
  guint64 event_id = fw_row_number(row[FW_SAMPLE_EVENT]);
  guint64 task = fw_row_number(row[FW_SAMPLE_TASK]);
  guint64 stack = fw_row_number(row[FW_SAMPLE_STACK]);

  if (event_id == 0 || event_id > profile->events->len)
    return FALSE;
  if (task == 0 || task >= profile->n_tasks || stack >= profile->n_stacks)
    return FALSE;
  profile->event[sample] = event_id - 1;
  profile->task[sample] = task;
  profile->stack[sample] = stack;
  read_slots(scan, sample, FW_SAMPLE_SLOTS, row + FW_SAMPLE_FIRST_SLOT);
  return TRUE;
}

static gboolean
read_detail(FwScan *scan, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  guint64 sample_id = fw_row_number(row[FW_DETAIL_SAMPLE]);
  guint64 data = fw_row_number(row[FW_DETAIL_DATA]);
  guint64 waker_stack = fw_row_number(row[FW_DETAIL_WAKER_STACK]);
  guint32 sample = sample_id - 1;

  if (sample_id < scan->first || sample_id > scan->last || data >= profile->n_data)
    return FALSE;
  if (waker_stack != 0) {
    const FwEvent *event = profile->events->pdata[profile->event[sample]];
    guint32 *stacks = event->watch.access ? profile->free_stack : profile->waker_stack;

    if (!stacks || waker_stack >= profile->n_stacks)
      return FALSE;
    stacks[sample] = waker_stack;
  }
  read_slots(scan, sample, FW_DETAIL_SLOTS, row + FW_DETAIL_FIRST_SLOT);
  if (data == 0)
    return TRUE;
  profile->datum[sample] = data;
  /* Data has no name without an address. Another thread may be allocating that column just now. */
  return g_atomic_pointer_get(&profile->columns[FW_FIELD_ADDR].values) &&
         fw_profile_has(profile, sample, FW_FIELD_ADDR);
}

static gboolean
read_all_stacks(Load *load, FwScan *scan, GError **error)
{
  guint32 n_stacks = scan->profile->n_stacks;

  load->next_stack = 1;
  if (!fw_scan_rows(scan, load->stacks, 1, n_stacks - 1, read_stack, error))
    return FALSE;
  if (load->next_stack != n_stacks)
    return fw_fail_damaged(scan->path, fw_stack_table.name, _("rows are missing"), error);
  return TRUE;
}

static gboolean
run_job(Load *load, FwScan *scan, guint job, GError **error)
{
  guint32 first, last;

  if (job == STACKS_JOB)
    return read_all_stacks(load, scan, error);
  first = (job - 1) * SAMPLES_PER_JOB + 1;
  last = MIN(job * SAMPLES_PER_JOB, scan->profile->n_samples);
  if (!fw_scan_rows(scan, load->samples, first, last, read_sample, error))
    return FALSE;
  return fw_scan_rows(scan, load->details, first, last, read_detail, error);
}

static void
take_jobs(Load *load, FwScan *scan, const FwProgress *progress, GError **error)
{
  for (;;) {
    int job = g_atomic_int_add(&load->next_job, 1);

    if (job >= load->n_jobs)
      return;
    if (!run_job(load, scan, job, error) ||
        !fw_progress_report(progress, (job + 1.0) / load->n_jobs, error)) {
      /* This stops the other threads too. */
      g_atomic_int_set(&load->next_job, load->n_jobs);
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
  g_auto(FwScan) own = {.path = first->path, .profile = first->profile, .data = load};

  if (thread == 0)
    take_jobs(load, first, load->progress, &load->errors[thread]);
  else if (fw_scan_open_again(&own, first))
    take_jobs(load, &own, NULL, &load->errors[thread]);
}

static gboolean
run_all_jobs(Load *load, GError **error)
{
  gboolean succeeded = TRUE;

  load->next_job = 0;
  load->too_narrow = 0;
  fw_bulk_pass(load->samples->length, run_thread, load);
  for (guint thread = 0; thread < FW_MAX_PARTS; thread++) {
    g_autoptr(GError) failure = g_steal_pointer(&load->errors[thread]);

    if (failure && succeeded) {
      g_propagate_error(error, g_steal_pointer(&failure));
      succeeded = FALSE;
    }
  }
  return succeeded;
}

static void
widen_columns(FwProfile *profile, FwFields slots)
{
  while (slots) {
    FwProfileColumn *column = &profile->columns[fw_take_slot(&slots)];

    g_clear_pointer(&column->values, g_free);
    g_clear_pointer(&column->present, g_free);
    column->width = sizeof(guint64);
  }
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
  profile->stacks = fw_bulk_new(FwStack, profile->n_stacks);
  profile->event = fw_bulk_new(guint16, profile->n_samples + 1);
  profile->task = fw_bulk_new(guint32, profile->n_samples + 1);
  profile->stack = fw_bulk_new(guint32, profile->n_samples + 1);
  if (profile->n_data > 1)
    profile->datum = fw_bulk_new(guint32, profile->n_samples + 1);
  if (has_watchpoints(profile))
    profile->free_stack = fw_bulk_new(guint32, profile->n_samples + 1);
  if (has_waits(profile))
    profile->waker_stack = fw_bulk_new(guint32, profile->n_samples + 1);
  for (const FwTerm *term = fw_terms(); term->name; term++) {
    if (term->column) {
      g_assert(term->width == 1 || term->width == 2 || term->width == 4 || term->width == 8);
      profile->columns[term->field].width = term->width;
    }
  }
}

gboolean
fw_columns_load(FwScan *scan, const FwProgress *progress, GError **error)
{
  FwProfile *profile = scan->profile;
  g_auto(FwScanTable) stacks = {0};
  g_auto(FwScanTable) samples = {0};
  g_auto(FwScanTable) details = {0};
  Load load = {.first_scan = scan,
               .progress = progress,
               .stacks = &stacks,
               .samples = &samples,
               .details = &details};
  gboolean loaded;

  if (!fw_scan_measure(scan, &fw_stack_table, LEAST_STACK_FRAME_BYTES, &stacks, error) ||
      !fw_scan_measure(scan, &fw_sample_table, FW_LEAST_ROW_BYTES, &samples, error) ||
      !fw_scan_measure(scan, &fw_detail_table, FW_LEAST_ROW_BYTES, &details, error))
    return FALSE;
  if (details.length > samples.length)
    return fw_fail_damaged(scan->path, fw_detail_table.name, _("it has too many rows"), error);

  profile->n_stacks = stacks.length;
  profile->n_samples = samples.length - 1;
  allocate_arrays(profile);
  load.depths = fw_bulk_new(guint16, profile->n_stacks);
  load.n_jobs = (int)(1 + (profile->n_samples + SAMPLES_PER_JOB - 1) / SAMPLES_PER_JOB);
  scan->data = &load;
  do {
    widen_columns(profile, load.too_narrow);
    loaded = run_all_jobs(&load, error);
  } while (loaded && load.too_narrow);
  scan->data = NULL;
  g_free(load.depths);
  return loaded;
}
