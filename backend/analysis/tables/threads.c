#include "analysis/tables/threads.h"

#include "analysis/tables/samples.h"
#include "analysis/tables/task-groups.h"

typedef struct {
  FwWeight weight;
  guint32 first_sample, last_sample;
} Row;

static const FwColumn columns[] = {
    {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "cost", .title = N_("Cost"), .type = FW_CELL_COST},
    {.key = "samples", .title = N_("Samples"), .type = FW_CELL_COUNT},
    {.key = "first_ns", .title = N_("First Sample"), .type = FW_CELL_TIME, .needs = FW_BIT(TIME)},
    {.key = "last_ns", .title = N_("Last Sample"), .type = FW_CELL_TIME, .needs = FW_BIT(TIME)},
    {.key = "pid", .title = N_("PID"), .type = FW_CELL_ID},
    {.key = "tid", .title = N_("TID"), .type = FW_CELL_ID},
    {.key = "comm", .title = N_("Thread"), .type = FW_CELL_TEXT},
    {.key = "unit", .type = FW_CELL_TEXT},
    {0},
};

/* A thread is shown as it was at its last selected sample. */
static const FwTask *
task_of(const FwTable *table, guint index)
{
  const FwProfile *profile = table->selection->profile;
  const Row *row = &g_array_index(table->rows, Row, index);

  return &profile->tasks[profile->task[row->last_sample]];
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const FwSelection *selection = table->selection;
  const Row *row = &g_array_index(table->rows, Row, index);
  const FwTask *task = task_of(table, index);

  *cells++ = FW_SHARE(row->weight.cost, selection->cost);
  *cells++ = FW_NUMBER(row->weight.cost);
  *cells++ = FW_NUMBER(row->weight.samples);
  *cells++ = fw_sample_cell(selection->profile, row->first_sample, FW_FIELD_TIME);
  *cells++ = fw_sample_cell(selection->profile, row->last_sample, FW_FIELD_TIME);
  *cells++ = fw_optional_cell(task->pid >= 0, task->pid);
  *cells++ = fw_optional_cell(task->tid >= 0, task->tid);
  *cells++ = fw_text_cell(task->comm);
  *cells = fw_text_cell(selection->event->unit);
}

static char *
get_clause(const FwTable *table, guint index)
{
  gint64 tid = task_of(table, index)->tid;

  if (tid < 0)
    return NULL;
  return g_strdup_printf("tid == %" G_GINT64_FORMAT, tid);
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  return FW_COMPARE(b->weight.cost, a->weight.cost);
}

FwTable *
fw_threads_table(FwSelection *selection)
{
  static const FwTableKind kind = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  const FwProfile *profile = selection->profile;
  g_auto(FwTaskGroups) threads = fw_task_groups_find(profile, FW_GROUP_BY_THREAD, NULL);
  /* For each thread, 1 + its row. It is 0 until the thread has a sample. */
  g_autofree guint32 *row_numbers = g_new0(guint32, threads.n_groups + 1);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint32 thread = threads.of_task[profile->task[sample]];
    Row *row;

    if (row_numbers[thread] == 0) {
      Row new_row = {.first_sample = sample};

      g_array_append_val(rows, new_row);
      row_numbers[thread] = rows->len;
    }
    row = &g_array_index(rows, Row, row_numbers[thread] - 1);
    row->weight.samples++;
    row->weight.cost += fw_selection_cost(selection, sample);
    row->last_sample = sample;
  }
  g_array_sort(rows, costliest_first);
  return fw_table_new(&kind, selection, rows);
}
