#include "session/columns.h"

#include "base/bulk.h"

#define STRETCH_SAMPLES 32768U

/* Job 0 is the stacks, and each other one a stretch of samples. A later connection may see more of
 * a running recording than the first, but rows are only ever added. */
typedef struct {
  FwScan *first;
  const FwProgress *progress;
  char *sample_columns, *detail_columns;
  guint16 *depths;
  guint32 next_stack;
  gint n_jobs, next_job;
  GMutex lock; /* for a new column */
  GError *errors[FW_MAX_PARTS];
} Load;

static gboolean
read_stack(FwScan *scan, guint32 number, sqlite3_value **row)
{
  Load *load = scan->data;
  const FwProfile *profile = scan->profile;
  guint64 id = fw_row_number(row[0]), parent = fw_row_number(row[1]), frame = fw_row_number(row[2]);
  const guchar *text = sqlite3_value_text(row[3]);
  guint32 first = load->next_stack;

  if (id < first || id >= profile->n_stacks || parent >= first || !text || *text != '[' ||
      load->depths[parent] + id - first >= FW_MAX_DEPTH)
    return FALSE;
  for (guint32 at = id;; at--) {
    if (frame - 1 >= profile->n_frames - 1)
      return FALSE;
    profile->stacks[at] = (FwStack){at > first ? at - 1 : parent, frame};
    load->depths[at] = load->depths[parent] + at - first + 1;
    if (at == first)
      break;
    if (*text != (at == id ? '[' : ','))
      return FALSE;
    for (frame = 0; *++text >= '0' && *text <= '9';)
      frame = frame * 10 + (*text - '0');
  }
  load->next_stack = id + 1;
  return text[id == first] == ']';
}

static G_GNUC_NO_INLINE guint64 *
add_column(const FwScan *scan, guint slot)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&((Load *)scan->data)->lock);
  guint64 **column = &scan->profile->column[slot];

  if (!*column)
    g_atomic_pointer_set(column, fw_bulk_new(guint64, scan->profile->n_samples));
  return *column;
}

/* @row has a value for each of @slots. */
static inline void
read_slots(const FwScan *scan, guint32 sample, FwFields slots, sqlite3_value **row)
{
  guint32 present = 0;

  for (; slots; slots &= slots - 1, row++) {
    guint slot = __builtin_ctzll(slots);
    int type = sqlite3_value_type(*row);
    guint64 *column;

    if (type == SQLITE_NULL)
      continue;
    column = g_atomic_pointer_get(&scan->profile->column[slot]) ?: add_column(scan, slot);
    column[sample] =
        type == SQLITE_FLOAT ? fw_value_from_real(sqlite3_value_double(*row)) : fw_row_number(*row);
    present |= 1U << slot;
  }
  scan->profile->present[sample] |= present;
}

static gboolean
read_sample(FwScan *scan, guint32 id, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  guint64 event = fw_row_number(row[1]) - 1, task = fw_row_number(row[2]),
          stack = fw_row_number(row[3]);

  if (event >= profile->events->len || task == 0 || task >= profile->n_tasks ||
      stack >= profile->n_stacks)
    return FALSE;
  profile->event[id - 1] = event;
  profile->task[id - 1] = task;
  profile->stack[id - 1] = stack;
  read_slots(scan, id - 1, FW_SAMPLE_SLOTS, row + 4);
  return TRUE;
}

static gboolean
read_detail(FwScan *scan, guint32 number, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  guint64 id = fw_row_number(row[0]), data = fw_row_number(row[1]);

  if (id < scan->first || id > scan->last || data >= profile->n_data)
    return FALSE;
  read_slots(scan, id - 1, FW_DETAIL_SLOTS, row + 2);
  if (data)
    profile->datum[id - 1] = data;
  return !data || (profile->present[id - 1] & FW_BIT(ADDR));
}

static gboolean
run_job(Load *load, FwScan *scan, guint job, GError **error)
{
  guint32 first = (job - 1) * STRETCH_SAMPLES + 1,
          last = MIN(job * STRETCH_SAMPLES, scan->profile->n_samples);

  if (job == 0)
    return fw_scan_rows(scan, "stack", "stack.id, parent_id, frame_id, callers", 1,
                        scan->profile->n_stacks - 1, read_stack, error) &&
           (load->next_stack == scan->profile->n_stacks ||
            fw_scan_fail(scan, "stack", _("rows are missing"), error));
  return fw_scan_rows(scan, "sample", load->sample_columns, first, last, read_sample, error) &&
         fw_scan_rows(scan, "detail", load->detail_columns, first, last, read_detail, error);
}

/* Unless the name now leads to another file. */
static gboolean
open_again(const Load *load, FwScan *scan)
{
  int has_moved = TRUE;

  if (fw_scan_open(scan, NULL))
    sqlite3_file_control(load->first->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  return !has_moved;
}

static void
work(gpointer data, guint part, gsize from, gsize to)
{
  Load *load = data;
  g_auto(FwScan) own = {load->first->path, load->first->profile, load};
  GError **error = &load->errors[part];

  if (part > 0 && !open_again(load, &own))
    return;
  for (int job; (job = g_atomic_int_add(&load->next_job, 1)) < load->n_jobs;)
    if (!run_job(load, part ? &own : load->first, job, error) ||
        !fw_progress_report(part ? NULL : load->progress, (job + 1.0) / load->n_jobs, error))
      g_atomic_int_set(&load->next_job, load->n_jobs);
}

static char *
list_columns(const char *first, FwFields slots)
{
  GString *list = g_string_new(first);

  for (; slots; slots &= slots - 1)
    g_string_append_printf(list, ", %s", fw_schema_column(__builtin_ctzll(slots)));
  return g_string_free(list, FALSE);
}

gboolean
fw_columns_load(FwScan *scan, const FwProgress *progress, GError **error)
{
  FwProfile *profile = scan->profile;
  g_autofree char *sample_columns =
      list_columns("id, event_id, task_id, stack_id", FW_SAMPLE_SLOTS);
  g_autofree char *detail_columns = list_columns("sample_id, data_id", FW_DETAIL_SLOTS);
  g_autofree guint16 *depths = NULL;
  Load load = {scan, progress, sample_columns, detail_columns, .next_stack = 1};
  guint32 samples, details;
  gboolean loaded = TRUE;

  if (!fw_scan_measure(scan, "stack", strlen("1,"), &profile->n_stacks, error) ||
      !fw_scan_measure(scan, "sample", FW_LEAST_ROW_BYTES, &samples, error) ||
      !fw_scan_measure(scan, "detail", FW_LEAST_ROW_BYTES, &details, error))
    return FALSE;
  if (details > samples)
    return fw_scan_fail(scan, "detail", _("it has too many rows"), error);
  profile->stacks = fw_bulk_new(FwStack, profile->n_stacks);
  profile->n_samples = samples - 1;
  profile->event = fw_bulk_new(guint16, samples);
  profile->task = fw_bulk_new(guint32, samples);
  profile->stack = fw_bulk_new(guint32, samples);
  profile->present = fw_bulk_new(guint32, samples);
  profile->datum = profile->n_data > 1 ? fw_bulk_new(guint32, samples) : NULL;
  load.depths = depths = fw_bulk_new(guint16, profile->n_stacks);
  load.n_jobs = (int)(1 + (profile->n_samples + STRETCH_SAMPLES - 1) / STRETCH_SAMPLES);
  scan->data = &load;
  fw_bulk_pass(samples, work, &load);
  scan->data = NULL;
  for (guint part = 0; part < FW_MAX_PARTS; part++) {
    gboolean failed = load.errors[part] != NULL;

    if (failed)
      g_propagate_error(loaded ? error : NULL, load.errors[part]);
    loaded &= !failed;
  }
  return loaded;
}
