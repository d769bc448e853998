#include "analysis/waits/wait-tables.h"

#include "analysis/tables/samples.h"
#include "analysis/waits/locks.h"
#include "analysis/waits/wait-sample.h"
#include "base/int-map.h"

#include <math.h>

static FwCell
duration_cell(guint64 ns, gboolean is_lower_bound)
{
  return (FwCell){.is_set = TRUE, .number = ns, .text = is_lower_bound ? "≥ " : NULL};
}

/* Fills the cells of a function, its file and its line, and returns the cell after them. */
static FwCell *
put_frame(const FwFrame *frame, FwCell *cells)
{
  *cells++ = fw_function_cell(frame ? frame->symbol : NULL);
  *cells++ = fw_text_cell(frame ? frame->file : NULL);
  *cells++ = frame && frame->file ? FW_NUMBER(frame->line) : fw_empty_cell();
  return cells;
}

/* Locks */

static const FwColumn lock_columns[] = {
    {.key = "percent", .title = N_("Of Waiting"), .type = FW_CELL_SHARE},
    {.key = "wait_ns", .title = N_("Total Wait"), .type = FW_CELL_DURATION},
    {.key = "lock", .title = N_("Lock"), .type = FW_CELL_TEXT},
    {.key = "kind", .title = N_("Kind"), .type = FW_CELL_WORD},
    {.key = "waits", .title = N_("Waits"), .type = FW_CELL_COUNT},
    {.key = "longest_ns", .title = N_("Longest"), .type = FW_CELL_DURATION},
    {.key = "threads", .title = N_("Threads"), .type = FW_CELL_COUNT},
    {.key = "symbol", .title = N_("Waits In"), .type = FW_CELL_FUNCTION},
    {.key = "file", .type = FW_CELL_PATH},
    {.key = "line", .type = FW_CELL_ID},
    {.key = "waker_symbol", .title = N_("Released In"), .type = FW_CELL_FUNCTION},
    {.key = "waker_file", .type = FW_CELL_PATH},
    {.key = "waker_line", .type = FW_CELL_ID},
    {.key = "pid", .type = FW_CELL_ID},
    {.key = "addr", .type = FW_CELL_ADDRESS},
    {.key = "samples", .type = FW_CELL_COUNT},
    {.key = "estimated", .type = FW_CELL_COUNT},
    {.key = "cut", .type = FW_CELL_COUNT},
    {0},
};

static void
get_lock_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  const FwLock *lock = &g_array_index(table->rows, FwLock, row);

  *cells++ = FW_SHARE(lock->weight.cost, table->selection->cost);
  *cells++ = duration_cell(lock->weight.cost, lock->is_cut);
  *cells++ = fw_text_cell(table->texts[row]);
  *cells++ = fw_text_cell(fw_awaited_word(lock->awaited));
  *cells++ = FW_NUMBER((guint64)MIN(round(lock->n_waits), (double)G_MAXINT64));
  *cells++ = duration_cell(fw_wait_duration(profile, lock->longest),
                           fw_wait_cut(profile, lock->longest) != 0);
  *cells++ = FW_NUMBER(lock->tids->len);
  cells = put_frame(lock->waiter.frame, cells);
  cells = put_frame(lock->releaser.frame, cells);
  *cells++ = fw_optional_cell(lock->pid >= 0, lock->pid);
  *cells++ = fw_optional_cell(lock->has_address, lock->low_address);
  *cells++ = FW_NUMBER(lock->weight.samples);
  *cells++ = FW_NUMBER(lock->is_drawn);
  *cells = FW_NUMBER(lock->is_cut);
}

static char *
get_lock_clause(const FwTable *table, guint row)
{
  return fw_lock_clause(table->selection->profile, &g_array_index(table->rows, FwLock, row));
}

static const char *
note_on_locks(const FwSelection *waits, const GArray *locks)
{
  for (guint32 i = 0; i < waits->n_samples; i++)
    if (fw_profile_wait_reason(waits->profile, waits->samples[i]) == FW_WAIT_NO_REASON)
      return _("Some waits do not say what they were for, so locks may be missing.");
  if (locks->len == 0)
    return _("None of these waits is for a lock.");
  for (guint i = 0; i < locks->len; i++)
    if (g_array_index(locks, FwLock, i).is_drawn)
      return _("Waits under 1 ms were sampled, so counts and totals are estimates.");
  return NULL;
}

FwTable *
fw_locks_table(FwSelection *selection)
{
  static const FwTableKind kind = {
      .columns = lock_columns,
      .get_row = get_lock_row,
      .get_clause = get_lock_clause,
  };
  g_autoptr(FwSelection) waits = fw_selection_for_waits(selection);
  g_auto(FwLocks) locks = fw_locks_find(waits);
  FwTable *table = fw_table_new(&kind, waits, g_array_ref(locks.list));

  table->texts = g_new(const char *, table->n_rows);
  table->samples = g_new(guint32, table->n_rows);
  for (guint row = 0; row < table->n_rows; row++) {
    const FwLock *lock = &g_array_index(locks.list, FwLock, row);

    table->texts[row] = fw_table_keep(table, fw_lock_describe(lock));
    table->samples[row] = lock->releaser.frame ? lock->releaser.sample : lock->longest;
  }
  table->note = note_on_locks(waits, locks.list);
  fw_table_hide_empty_columns(table);
  return table;
}

guint
fw_locks_first_held(const FwTable *table)
{
  for (guint row = 0; row < table->n_rows; row++)
    if (g_array_index(table->rows, FwLock, row).awaited == FW_AWAITED_LOCK)
      return row;
  return 0;
}

/* Single waits. The table's texts are the names of their locks, by row. */

static const FwColumn wait_columns[] = {
    {.key = "duration_ns", .title = N_("Duration"), .type = FW_CELL_DURATION},
    {.key = "time_ns", .title = N_("Start"), .type = FW_CELL_TIME},
    {.key = "pid", .type = FW_CELL_ID},
    {.key = "tid", .title = N_("TID"), .type = FW_CELL_ID},
    {.key = "comm", .title = N_("Thread"), .type = FW_CELL_TEXT},
    {.key = "wait_reason",
     .title = N_("Reason"),
     .type = FW_CELL_TEXT,
     .needs = FW_BIT(WAIT_REASON)},
    {.key = "lock", .title = N_("Lock"), .type = FW_CELL_TEXT, .needs = FW_BIT(ADDR)},
    {.key = "symbol", .title = N_("Waits In"), .type = FW_CELL_FUNCTION},
    {.key = "file", .type = FW_CELL_PATH},
    {.key = "line", .type = FW_CELL_ID},
    {.key = "waker_tid", .type = FW_CELL_ID},
    {.key = "waker_comm", .title = N_("Waker"), .type = FW_CELL_TEXT, .needs = FW_BIT(WAKER_TID)},
    {.key = "waker_symbol",
     .title = N_("Woken From"),
     .type = FW_CELL_FUNCTION,
     .needs = FW_BIT(WAKER_TID)},
    {.key = "waker_file", .type = FW_CELL_PATH},
    {.key = "waker_line", .type = FW_CELL_ID},
    {.key = "addr", .type = FW_CELL_ADDRESS},
    {.key = "cost", .type = FW_CELL_COST},
    {.key = "wait_cut", .type = FW_CELL_TEXT},
    {0},
};

/* The details of such a table lead from a thread's number to its last task. */
static const char *
name_waker(const FwTable *table, FwCell tid)
{
  guint32 task = tid.is_set ? fw_int_map_get(table->details, tid.number) : 0;

  return task != 0 ? table->selection->profile->tasks[task].comm : NULL;
}

static void
free_thread_map(gpointer map)
{
  fw_int_map_clear(map);
  g_free(map);
}

static FwIntMap *
map_threads(const FwProfile *profile)
{
  FwIntMap *map = g_new0(FwIntMap, 1);

  for (guint32 id = profile->n_tasks; id-- > 1;)
    fw_int_map_intern(map, (guint64)profile->tasks[id].tid, id);
  return map;
}

static void
get_wait_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  guint32 sample = table->samples[row];
  const FwTask *task = fw_wait_task(profile, sample);
  FwWaitReason reason = fw_profile_wait_reason(profile, sample);
  FwCell waker = fw_sample_cell(profile, sample, FW_FIELD_WAKER_TID);
  guint cut = fw_wait_cut(profile, sample);

  *cells++ = duration_cell(fw_wait_duration(profile, sample), cut != 0);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_TIME);
  *cells++ = fw_optional_cell(task->pid >= 0, task->pid);
  *cells++ = fw_optional_cell(task->tid >= 0, task->tid);
  *cells++ = fw_text_cell(task->comm);
  *cells++ = fw_text_cell(fw_wait_reason_word(reason));
  *cells++ = fw_text_cell(table->texts[row]);
  cells = put_frame(fw_waiting_frame(profile, profile->stack[sample]), cells);
  *cells++ = waker;
  *cells++ = fw_text_cell(name_waker(table, waker));
  cells = put_frame(fw_waiting_frame(profile, fw_profile_waker_stack(profile, sample)), cells);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_ADDR);
  *cells++ = FW_NUMBER(fw_selection_cost(table->selection, sample));
  *cells = fw_text_cell(cut != 0 ? fw_term_word(fw_term_for_field(FW_FIELD_WAIT_CUT), cut) : NULL);
}

/* All that happened while it lasted, which includes what its waker did. */
static char *
get_wait_clause(const FwTable *table, guint row)
{
  const FwProfile *profile = table->selection->profile;
  guint32 sample = table->samples[row];
  guint64 start = MAX(fw_profile_value(profile, sample, FW_FIELD_TIME), profile->start_ns);
  guint64 end = MAX(fw_profile_end_time(profile, sample), start + 1);

  /* Whole microseconds keep the clause short. */
  return g_strdup_printf("time in %" G_GUINT64_FORMAT "us..%" G_GUINT64_FORMAT "us",
                         (start - profile->start_ns) / 1000,
                         (end - profile->start_ns + 999) / 1000);
}

typedef struct {
  guint64 duration;
  guint32 index; /* in the selection */
} Length;

static int
longest_first(gconstpointer left, gconstpointer right)
{
  const Length *a = left, *b = right;

  return FW_COMPARE(b->duration, a->duration);
}

static GArray *
order_by_length(const FwSelection *waits)
{
  GArray *lengths = g_array_sized_new(FALSE, FALSE, sizeof(Length), waits->n_samples);

  for (guint32 i = 0; i < waits->n_samples; i++) {
    Length length = {.duration = fw_wait_duration(waits->profile, waits->samples[i]), .index = i};

    g_array_append_val(lengths, length);
  }
  g_array_sort(lengths, longest_first);
  return lengths;
}

FwTable *
fw_waits_table(FwSelection *selection)
{
  static const FwTableKind kind = {
      .columns = wait_columns,
      .get_row = get_wait_row,
      .get_clause = get_wait_clause,
      .free_details = free_thread_map,
  };
  g_autoptr(FwSelection) waits = fw_selection_for_waits(selection);
  g_autoptr(GArray) lengths = order_by_length(waits);
  g_auto(FwLocks) locks = fw_locks_find(waits);
  g_autofree const char **names = g_new0(const char *, locks.list->len + 1);
  FwTable *table = fw_table_new(&kind, waits, NULL);

  for (guint i = 0; i < locks.list->len; i++)
    names[i + 1] = fw_table_keep(table, fw_lock_describe(&g_array_index(locks.list, FwLock, i)));
  table->details = map_threads(waits->profile);
  table->texts = g_new(const char *, table->n_rows);
  table->samples = g_new(guint32, table->n_rows);
  for (guint row = 0; row < table->n_rows; row++) {
    guint32 index = g_array_index(lengths, Length, row).index;

    table->samples[row] = waits->samples[index];
    table->texts[row] = names[locks.of_samples[index]];
    if (!table->note && fw_profile_wait_is_drawn(waits->profile, table->samples[row]))
      table->note = _("Of the waits under 1 ms, only a sample is listed.");
  }
  return table;
}

/* A stack */

static const FwColumn frame_columns[] = {
    {.key = "symbol", .title = N_("Function"), .type = FW_CELL_FUNCTION},
    {.key = "file", .title = N_("File"), .type = FW_CELL_PATH},
    {.key = "line", .title = N_("Line"), .type = FW_CELL_ID},
    {.key = "dso", .type = FW_CELL_TEXT},
    {0},
};

const FwFrame *
fw_frame_of_row(const FwTable *table, guint row)
{
  return &table->selection->profile->frames[g_array_index(table->rows, guint32, row)];
}

static void
get_frame_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwFrame *frame = fw_frame_of_row(table, row);

  cells = put_frame(frame, cells);
  *cells = fw_binary_cell(frame->symbol);
}

FwTable *
fw_frames_table(FwSelection *selection, guint32 stack)
{
  static const FwTableKind kind = {.columns = frame_columns, .get_row = get_frame_row};
  const FwProfile *profile = selection->profile;
  GArray *frames = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent)
    g_array_append_val(frames, profile->stacks[at].frame);
  return fw_table_new(&kind, selection, frames);
}
