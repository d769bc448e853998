#include "analysis/tables/threads.h"

#include "analysis/tables/samples.h"
#include "base/int-map.h"

typedef struct {
  FwWeight weight;
  guint32 first, last; /* samples */
} Row;

static const FwColumn columns[] = {
    {"percent", N_("Share"), FW_CELL_SHARE},
    {"cost", N_("Cost"), FW_CELL_COST},
    {"samples", N_("Samples"), FW_CELL_COUNT},
    {"first_ns", N_("First Sample"), FW_CELL_TIME, FW_BIT(TIME)},
    {"last_ns", N_("Last Sample"), FW_CELL_TIME, FW_BIT(TIME)},
    {"pid", N_("PID"), FW_CELL_ID},
    {"tid", N_("TID"), FW_CELL_ID},
    {"comm", N_("Thread"), FW_CELL_TEXT},
    {"unit", NULL, FW_CELL_TEXT},
    {NULL},
};

static const FwTask *
task_of(const FwTable *table, guint row)
{
  const FwProfile *profile = table->selection->profile;

  return &profile->tasks[profile->task[g_array_index(table->rows, Row, row).last]];
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  const FwTask *task = task_of(table, index);

  *cells++ = FW_SHARE(row->weight.cost, table->selection->cost);
  *cells++ = FW_NUMBER(row->weight.cost);
  *cells++ = FW_NUMBER(row->weight.samples);
  *cells++ = fw_sample_cell(table->selection->profile, row->first, FW_FIELD_TIME);
  *cells++ = fw_sample_cell(table->selection->profile, row->last, FW_FIELD_TIME);
  *cells++ = fw_optional_cell(task->pid >= 0, task->pid);
  *cells++ = fw_optional_cell(task->tid >= 0, task->tid);
  *cells++ = fw_text_cell(task->comm);
  *cells = fw_text_cell(table->selection->event->unit);
}

static char *
get_clause(const FwTable *table, guint row)
{
  return task_of(table, row)->tid < 0
             ? NULL
             : g_strdup_printf("tid == %" G_GINT64_FORMAT, task_of(table, row)->tid);
}

static int
costliest_first(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const Row *)b)->weight.cost, ((const Row *)a)->weight.cost);
}

FwTable *
fw_threads_table(FwSelection *selection)
{
  static const FwTableKind kind = {columns, get_row, get_clause};
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *numbers = g_new0(guint32, profile->n_tasks); /* 1 + each task's row */
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
  g_auto(FwIntMap) threads = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i], *number = &numbers[profile->task[sample]];

    if (!*number &&
        (*number = fw_int_map_intern(&threads, profile->tasks[profile->task[sample]].tid,
                                     rows->len + 1)) > rows->len)
      g_array_append_vals(rows, &(Row){.first = sample}, 1);
    fw_weight_add(&g_array_index(rows, Row, *number - 1).weight,
                  (FwWeight){1, fw_selection_cost(selection, sample)});
    g_array_index(rows, Row, *number - 1).last = sample;
  }
  g_array_sort(rows, costliest_first);
  return fw_table_new(&kind, selection, rows);
}
