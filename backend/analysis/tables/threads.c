#include "analysis/tables/threads.h"

#include "analysis/tables/samples.h"
#include "analysis/tables/task-groups.h"
#include "filter/pick.h"

typedef struct {
  FwWeight weight;
  guint32 first_sample, last_sample;
} Row;

static const FwColumn thread_columns[] = {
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

  return fw_profile_task(profile, row->last_sample);
}

static void
get_thread(const FwTable *table, guint index, FwCell *cells)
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
  *cells = fw_text_cell(table->selection->event->unit);
}

static char *
get_thread_clause(const FwTable *table, guint index)
{
  gint64 tid = task_of(table, index)->tid;

  return tid < 0 ? NULL : g_strdup_printf("tid == %" G_GINT64_FORMAT, tid);
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  return FW_COMPARE(b->weight.cost, a->weight.cost);
}

/* Samples are stored in order of time, but a wait only when it has ended. */
static gboolean
is_before(const FwSelection *selection, guint32 sample, guint32 other)
{
  if (!fw_event_has_waits(selection->event))
    return sample < other;
  return fw_profile_value(selection->profile, sample, FW_FIELD_TIME) <
         fw_profile_value(selection->profile, other, FW_FIELD_TIME);
}

/* Returns a row for each of @groups that has selected samples. */
static GArray *
add_up_rows(const FwSelection *selection, const FwTaskGroups *groups)
{
  const FwProfile *profile = selection->profile;
  /* For each group, 1 + its row. It is 0 until the group has a sample. */
  g_autofree guint32 *row_numbers = g_new0(guint32, groups->n_groups + 1);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    guint32 group = groups->of_task[fw_profile_task_id(profile, sample)];
    Row *row;

    if (row_numbers[group] == 0) {
      Row new_row = {.first_sample = sample, .last_sample = sample};

      g_array_append_val(rows, new_row);
      row_numbers[group] = rows->len;
    }
    row = &g_array_index(rows, Row, row_numbers[group] - 1);
    row->weight.samples++;
    row->weight.cost += fw_selection_cost(selection, sample);
    if (is_before(selection, sample, row->first_sample))
      row->first_sample = sample;
    if (!is_before(selection, sample, row->last_sample))
      row->last_sample = sample;
  }
  g_array_sort(rows, costliest_first);
  return rows;
}

FwTable *
fw_threads_table(FwSelection *selection)
{
  static const FwTableKind kind = {
      .columns = thread_columns, .get_row = get_thread, .get_clause = get_thread_clause};
  g_auto(FwTaskGroups) threads = fw_task_groups_find(selection->profile, FW_GROUP_BY_THREAD, NULL);

  return fw_table_new(&kind, selection, add_up_rows(selection, &threads));
}

static FwSelection *
select_any_thread(FwSelection *selection)
{
  g_autoptr(FwFilter) rest = fw_filter_without_choices(selection->filter_tree, FW_THREAD_FIELDS);

  if (!rest)
    return fw_selection_ref(selection);
  return fw_selection_new(selection->profile, rest, selection->event);
}

FwTable *
fw_thread_choices_table(FwSelection *selection)
{
  static const char *const shown_keys[] = {"comm", "tid",     "pid", "percent",
                                           "cost", "samples", NULL};
  static const FwTableKind kind = {
      .columns = thread_columns,
      .shown_keys = shown_keys,
      .get_row = get_thread,
      .get_clause = get_thread_clause,
  };
  g_autoptr(FwSelection) wider = select_any_thread(selection);
  g_auto(FwTaskGroups) threads = fw_task_groups_find(wider->profile, FW_GROUP_BY_THREAD, NULL);

  return fw_table_new(&kind, wider, add_up_rows(wider, &threads));
}
