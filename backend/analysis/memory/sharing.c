#include "analysis/memory/sharing.h"

#include "analysis/memory/contention.h"
#include "analysis/memory/memory.h"
#include "analysis/tables/samples.h"
#include "base/int-map.h"

/* A line's row names this many offsets, fields and functions, and then an ellipsis. */
#define MAX_LISTED 4

typedef struct {
  FwContendedLine line;
  const char *offsets, *fields, *functions; /* lists for people to read, or NULL */
} LineRow;

/* The samples of a cache line that have the same offset, task and source line. Where the code has
 * no source lines, the instruction takes their place. */
typedef struct {
  guint32 sample; /* the first of them */
  FwTally tally;
} Use;

static guint64
address_of(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_ADDR);
}

static guint
offset_of(const FwProfile *profile, guint32 sample)
{
  return address_of(profile, sample) % FW_LINE_BYTES;
}

static guint32
leaf_frame_id(const FwProfile *profile, guint32 sample)
{
  return profile->stacks[profile->stack[sample]].frame;
}

/* By address, and then the costliest first. */
static int
compare_uses(gconstpointer left, gconstpointer right, gpointer profile)
{
  const Use *a = left, *b = right;
  guint64 address_a = address_of(profile, a->sample);
  guint64 address_b = address_of(profile, b->sample);

  if (address_a != address_b)
    return FW_COMPARE(address_a, address_b);
  return FW_COMPARE(b->tally.all.cost, a->tally.all.cost);
}

static GArray *
list_uses(const FwSelection *selection, const FwContendedLine *line)
{
  FwProfile *profile = selection->profile;
  GArray *uses = g_array_new(FALSE, FALSE, sizeof(Use));
  g_auto(FwIntMap) use_numbers = {0};
  g_auto(FwIntMap) source_lines = {0}; /* from a function and a line to its first frame */

  for (guint32 i = 0; i < line->n_samples; i++) {
    guint32 sample = line->samples[i];
    guint32 task_and_offset =
        fw_profile_task_id(profile, sample) * FW_LINE_BYTES + offset_of(profile, sample);
    guint32 code = leaf_frame_id(profile, sample);
    const FwFrame *frame = &profile->frames[code];
    guint32 number;

    if (frame->line)
      code = fw_int_map_intern(&source_lines, fw_pair(frame->symbol->id, frame->line), code);
    number = fw_int_map_intern(&use_numbers, fw_pair(code, task_and_offset), uses->len + 1);
    if (number > uses->len) {
      Use use = {.sample = sample};

      g_array_append_val(uses, use);
    }
    fw_tally_add(&g_array_index(uses, Use, number - 1).tally, selection, sample);
  }
  g_array_sort_with_data(uses, compare_uses, profile);
  return uses;
}

/* Returns new text, or NULL if the sample has nothing to name. */
typedef char *(*NameFunc)(const FwProfile *profile, guint32 sample);

static char *
name_offset(const FwProfile *profile, guint32 sample)
{
  return g_strdup_printf("%u", offset_of(profile, sample));
}

static char *
name_function(const FwProfile *profile, guint32 sample)
{
  guint32 stack = profile->stack[sample];

  return stack ? g_strdup(fw_profile_leaf(profile, stack)->name) : NULL;
}

/* The first few distinct names of @uses with commas between them, or NULL if there are none. */
static char *
list_names(const FwProfile *profile, const GArray *uses, NameFunc name_of)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(MAX_LISTED + 1, g_free, TRUE);

  for (guint i = 0; i < uses->len; i++) {
    g_autofree char *name = name_of(profile, g_array_index(uses, Use, i).sample);

    if (!name || g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      continue;
    if (names->len == MAX_LISTED) {
      g_ptr_array_add(names, g_strdup("…"));
      break;
    }
    g_ptr_array_add(names, g_steal_pointer(&name));
  }
  return names->len > 0 ? g_strjoinv(", ", (char **)names->pdata) : NULL;
}

static void
describe_line(FwTable *table, LineRow *row)
{
  const FwProfile *profile = table->selection->profile;
  g_autoptr(GArray) uses = list_uses(table->selection, &row->line);

  row->offsets = fw_table_keep(table, list_names(profile, uses, name_offset));
  row->fields = fw_table_keep(table, list_names(profile, uses, fw_profile_data_name));
  row->functions = fw_table_keep(table, list_names(profile, uses, name_function));
}

static const FwColumn line_columns[] = {
    {.key = "line", .title = N_("Cache Line"), .type = FW_CELL_ADDRESS},
    {.key = "pid", .type = FW_CELL_ID},
    {.key = "sharing", .title = N_("Sharing"), .type = FW_CELL_WORD},
    {.key = "threads", .title = N_("Threads"), .type = FW_CELL_COUNT},
    FW_TALLY_COLUMNS,
    {.key = "offsets", .title = N_("Offsets"), .type = FW_CELL_TEXT},
    {.key = "fields", .title = N_("Fields"), .type = FW_CELL_TEXT},
    {.key = "code", .title = N_("Code"), .type = FW_CELL_TEXT},
    FW_TALLY_COST_COLUMNS,
    {.key = "interleaved", .title = N_("Interleaved"), .type = FW_CELL_COUNT},
    {0},
};

static const char *const shown_line_keys[] = {
    "line",    "sharing", "fields",       "threads", "interleaved", "samples",
    "percent", "hitm",    "mean_latency", "offsets", "code",        NULL,
};

static void
get_line_row(const FwTable *table, guint index, FwCell *cells)
{
  static const char *const verdicts[] = {
      [FW_SHARING_UNKNOWN] = NC_("table cell", "unknown"),
      [FW_SHARING_FALSE] = NC_("table cell", "false sharing"),
      [FW_SHARING_TRUE] = NC_("table cell", "true sharing"),
      [FW_SHARING_TRUE | FW_SHARING_FALSE] = NC_("table cell", "true and false sharing"),
  };
  const LineRow *row = &g_array_index(table->rows, LineRow, index);
  const FwContendedLine *line = &row->line;

  *cells++ = FW_NUMBER(line->address);
  *cells++ = fw_optional_cell(line->pid >= 0, line->pid);
  *cells++ = fw_text_cell(verdicts[line->sharing]);
  *cells++ = FW_NUMBER(line->n_threads);
  cells = fw_tally_put(&line->tally, table->selection, cells);
  *cells++ = fw_text_cell(row->offsets);
  *cells++ = fw_text_cell(row->fields);
  *cells++ = fw_text_cell(row->functions);
  cells = fw_tally_put_cost(&line->tally, table->selection, cells);
  *cells = FW_NUMBER(line->n_interleaved);
}

static char *
get_line_clause(const FwTable *table, guint index)
{
  const FwContendedLine *line = &g_array_index(table->rows, LineRow, index).line;

  return fw_address_clause(line->pid, line->address, line->address + FW_LINE_BYTES - 1);
}

static int
most_contended_first(gconstpointer left, gconstpointer right)
{
  const FwTally *a = &((const FwContendedLine *)left)->tally;
  const FwTally *b = &((const FwContendedLine *)right)->tally;

  if (a->hitm.cost != b->hitm.cost)
    return FW_COMPARE(b->hitm.cost, a->hitm.cost);
  return FW_COMPARE(b->all.cost, a->all.cost);
}

static gboolean
has_several_threads(const FwProfile *profile)
{
  for (guint32 id = 1; id < profile->n_tasks; id++)
    if (profile->tasks[id].tid != profile->tasks[id].pid)
      return TRUE;
  return FALSE;
}

static const char *
explain_verdicts(const FwTable *table)
{
  if (table->n_rows == 0 && !has_several_threads(table->selection->profile))
    return NULL;
  if (fw_event_is_simulated(table->selection->event))
    return _(
        "The simulator runs one thread at a time. It undercounts transfers, and cannot judge "
        "threads that run only briefly. To be sure, record with decoded or hardware addresses.");
  if (g_strcmp0(table->selection->event->addr_source, "fault") == 0)
    return _("Page faults show only the first touch of a page, so they cannot show sharing. Record "
             "with decoded or hardware addresses.");
  if (table->n_rows > 0)
    return _("A verdict rests on the interleaved samples: those in which the line went from one "
             "thread to another and back within 20 ms.");
  return NULL;
}

FwTable *
fw_cachelines_table(FwSelection *given)
{
  static const FwTableKind kind = {
      .columns = line_columns,
      .shown_keys = shown_line_keys,
      .get_row = get_line_row,
      .get_clause = get_line_clause,
  };
  g_autoptr(FwSelection) selection = fw_selection_for_memory(given);
  guint32 *storage = g_new(guint32, selection->n_samples + 1);
  g_autoptr(GArray) lines = fw_find_contended_lines(selection, storage);
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(LineRow));
  FwTable *table;

  g_array_sort(lines, most_contended_first);
  g_array_set_size(rows, lines->len);
  table = fw_table_new(&kind, selection, rows);
  table->samples = storage;
  for (guint i = 0; i < lines->len; i++) {
    LineRow *row = &g_array_index(rows, LineRow, i);

    row->line = g_array_index(lines, FwContendedLine, i);
    describe_line(table, row);
  }
  table->note = explain_verdicts(table);
  fw_table_hide_empty_columns(table);
  return table;
}

static const FwColumn use_columns[] = {
    {.key = "offset", .title = N_("Offset"), .type = FW_CELL_ID},
    {.key = "access_size",
     .title = N_("Bytes"),
     .type = FW_CELL_COUNT,
     .needs = FW_BIT(ACCESS_SIZE)},
    {.key = "data_object", .title = N_("Field"), .type = FW_CELL_TEXT},
    {.key = "comm", .title = N_("Thread"), .type = FW_CELL_TEXT},
    {.key = "tid", .title = N_("TID"), .type = FW_CELL_ID},
    FW_TALLY_COLUMNS,
    {.key = "symbol", .title = N_("Function"), .type = FW_CELL_FUNCTION},
    {.key = "file", .title = N_("File"), .type = FW_CELL_PATH},
    {.key = "line", .title = N_("Line"), .type = FW_CELL_ID},
    FW_TALLY_COST_COLUMNS,
    {0},
};

static void
get_use_row(const FwTable *table, guint index, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  const Use *use = &g_array_index(table->rows, Use, index);
  const FwTask *task = fw_profile_task(profile, use->sample);
  const FwFrame *frame = &profile->frames[leaf_frame_id(profile, use->sample)];

  *cells++ = FW_NUMBER(offset_of(profile, use->sample));
  *cells++ = fw_sample_cell(profile, use->sample, FW_FIELD_ACCESS_SIZE);
  *cells++ = fw_data_cell(profile, use->sample);
  *cells++ = fw_text_cell(task->comm);
  *cells++ = fw_optional_cell(task->tid >= 0, task->tid);
  cells = fw_tally_put(&use->tally, table->selection, cells);
  *cells++ = fw_function_cell(frame->symbol);
  *cells++ = fw_text_cell(frame->file);
  *cells++ = fw_optional_cell(frame->file != NULL, frame->line);
  fw_tally_put_cost(&use->tally, table->selection, cells);
}

static char *
get_use_clause(const FwTable *table, guint index)
{
  const FwProfile *profile = table->selection->profile;
  guint32 sample = g_array_index(table->rows, Use, index).sample;

  return g_strdup_printf("addr == 0x%" G_GINT64_MODIFIER "x, tid == %" G_GINT64_FORMAT,
                         address_of(profile, sample), fw_profile_task(profile, sample)->tid);
}

FwTable *
fw_cacheline_uses_table(const FwTable *lines, guint row)
{
  static const FwTableKind kind = {
      .columns = use_columns,
      .get_row = get_use_row,
      .get_clause = get_use_clause,
  };
  const FwContendedLine *line = &g_array_index(lines->rows, LineRow, row).line;
  FwTable *table = fw_table_new(&kind, lines->selection, list_uses(lines->selection, line));

  fw_table_hide_empty_columns(table);
  return table;
}

guint32
fw_cacheline_use_sample(const FwTable *uses, guint row)
{
  return g_array_index(uses->rows, Use, row).sample;
}

char *
fw_cacheline_use_variable(const FwTable *uses, guint row)
{
  const FwProfile *profile = uses->selection->profile;
  guint32 sample = fw_cacheline_use_sample(uses, row);
  const FwData *data = fw_profile_data(profile, sample);

  if (!data || data->kind != FW_DATA_VARIABLE)
    return NULL;
  return fw_profile_data_name(profile, sample);
}
