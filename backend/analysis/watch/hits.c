#include "analysis/watch/hits.h"

#include "analysis/tables/samples.h"
#include "analysis/watch/blame.h"
#include "analysis/watch/hit-text.h"
#include "analysis/watch/watchpoints.h"
#include "base/int-map.h"

/* clang-format off */

/* The last is the function that made the access, if that is not the blamed one. */
#define BLAME_COLUMNS                                                                              \
  {.key = "symbol", .title = N_("Function"), .type = FW_CELL_FUNCTION},                            \
  {.key = "line", .title = N_("Line"), .type = FW_CELL_ID},                                        \
  {.key = "file", .title = N_("File"), .type = FW_CELL_PATH},                                      \
  {.key = "inside", .title = N_("Inside"), .type = FW_CELL_TEXT}
#define N_BLAME_COLUMNS 4

/* clang-format on */

/* Fills the cells of BLAME_COLUMNS, and returns the cell after them. */
static FwCell *
put_blame(const FwProfile *profile, guint32 stack, FwCell *cells)
{
  const FwFrame *frame;
  const FwSymbol *leaf;

  if (stack == 0) {
    memset(cells, 0, N_BLAME_COLUMNS * sizeof *cells);
    return cells + N_BLAME_COLUMNS;
  }
  frame = fw_blamed_frame(profile, stack);
  leaf = fw_profile_leaf(profile, stack);
  *cells++ = fw_function_cell(frame->symbol);
  *cells++ = fw_optional_cell(frame->file != NULL, frame->line);
  *cells++ = fw_text_cell(frame->file);
  *cells++ = fw_text_cell(leaf != frame->symbol ? leaf->name : NULL);
  return cells;
}

static const FwColumn hit_columns[] = {
    {.key = "time_ns", .title = N_("Time"), .type = FW_CELL_TIME},
    {.key = "event", .title = N_("Watchpoint"), .type = FW_CELL_TEXT},
    {.key = "pid", .type = FW_CELL_ID},
    {.key = "tid", .title = N_("TID"), .type = FW_CELL_ID},
    {.key = "comm", .title = N_("Thread"), .type = FW_CELL_TEXT},
    {.key = "mem_op", .title = N_("Access"), .type = FW_CELL_TEXT},
    {.key = "addr", .type = FW_CELL_ADDRESS},
    {.key = "data_object", .title = N_("Object"), .type = FW_CELL_TEXT},
    {.key = "old_value", .title = N_("Old Value"), .type = FW_CELL_VALUE},
    {.key = "value", .title = N_("Value"), .type = FW_CELL_VALUE},
    {.key = "value_source", .type = FW_CELL_TEXT},
    {.key = "value_uncertain", .type = FW_CELL_COUNT},
    {.key = "value_note", .title = N_("From"), .type = FW_CELL_TEXT},
    {.key = "ip", .type = FW_CELL_ADDRESS},
    {.key = "stack", .type = FW_CELL_TEXT},
    BLAME_COLUMNS,
    {.key = "freed_ns", .type = FW_CELL_TIME},
    {.key = "freed_by", .title = N_("Freed By"), .type = FW_CELL_TEXT},
    {.key = "free_stack", .type = FW_CELL_TEXT},
    {0},
};

static const FwEvent *
event_of_hit(const FwProfile *profile, guint32 sample)
{
  return fw_profile_event(profile, sample);
}

static FwCell
value_cell(const FwProfile *profile, guint32 sample, FwField field)
{
  FwCell cell = fw_sample_cell(profile, sample, field);

  cell.event = event_of_hit(profile, sample);
  return cell;
}

static FwCell
freed_by_cell(const FwProfile *profile, guint32 sample)
{
  guint32 stack = fw_profile_free_stack(profile, sample);

  if (!fw_hit_is_after_free(profile, sample))
    return fw_empty_cell();
  return fw_text_cell(stack != 0 ? fw_blamed_frame(profile, stack)->symbol->name : FW_UNKNOWN);
}

static char *
list_stacks_of_row(const FwTable *table, guint row)
{
  return fw_hit_list_stacks(table->selection->profile, fw_hits_sample_of_row(table, row));
}

static void
keep_path(FwTable *table, guint32 stack, GString *path)
{
  if (stack != 0 && !table->texts[stack])
    table->texts[stack] = g_string_chunk_insert(
        table->strings, fw_profile_write_path(table->selection->profile, stack, path));
}

/* The table's texts become the paths of the stacks that its rows have. */
static FwTable *
finish_table(FwTable *table, FwHitOptions options)
{
  const FwProfile *profile = table->selection->profile;
  g_autoptr(GString) path = g_string_new(NULL);
  gboolean has_freed = FALSE;

  table->texts = g_new0(const char *, profile->n_stacks);
  for (guint row = 0; row < table->n_rows; row++) {
    guint32 sample = fw_hits_sample_of_row(table, row);

    keep_path(table, profile->stack[sample], path);
    keep_path(table, fw_profile_free_stack(profile, sample), path);
    has_freed |= fw_hit_is_after_free(profile, sample);
  }
  if (!has_freed)
    fw_table_hide(table, "freed_by");
  if (!options.of_all_watchpoints)
    fw_table_hide(table, "event");
  if (options.with_stacks)
    table->describe_row = list_stacks_of_row;
  return table;
}

static FwSelection *
select_hits(FwSelection *given, FwHitOptions options)
{
  g_autoptr(FwSelection) one = fw_selection_for_watchpoint(given);

  return options.of_all_watchpoints ? fw_selection_for_all_watchpoints(one) : g_steal_pointer(&one);
}

static gboolean
is_uncertain(const FwProfile *profile, guint32 sample)
{
  return (fw_profile_value(profile, sample, FW_FIELD_VALUE_SOURCE) & FW_SOURCE_UNCERTAIN) != 0;
}

static void
get_hit_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  guint32 sample = table->selection->samples[row];
  guint32 stack = profile->stack[sample];
  const FwTask *task = fw_profile_task(profile, sample);
  FwCell data_src = fw_sample_cell(profile, sample, FW_FIELD_DATA_SRC);
  FwCell source = fw_sample_cell(profile, sample, FW_FIELD_VALUE_SOURCE);
  const char *access = NULL, *source_word = NULL, *source_note = NULL;

  if (data_src.is_set)
    access = fw_data_src_word(data_src.number, FW_FIELD_MEM_OP);
  if (source.is_set) {
    source_word = source.number & FW_SOURCE_MEMORY ? "memory" : "instruction";
    source_note = fw_value_source_describe(source.number);
  }

  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_TIME);
  *cells++ = fw_text_cell(event_of_hit(profile, sample)->name);
  *cells++ = fw_optional_cell(task->pid >= 0, task->pid);
  *cells++ = fw_optional_cell(task->tid >= 0, task->tid);
  *cells++ = fw_text_cell(task->comm);
  *cells++ = fw_text_cell(access);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_ADDR);
  *cells++ = fw_data_cell(profile, sample);
  *cells++ = value_cell(profile, sample, FW_FIELD_OLD_VALUE);
  *cells++ = value_cell(profile, sample, FW_FIELD_VALUE);
  *cells++ = fw_text_cell(source_word);
  *cells++ = fw_optional_cell(source.is_set, is_uncertain(profile, sample));
  *cells++ = fw_text_cell(source_note);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_IP);
  *cells++ = fw_text_cell(table->texts[stack]);
  cells = put_blame(profile, stack, cells);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_FREED);
  *cells++ = freed_by_cell(profile, sample);
  *cells = fw_text_cell(table->texts[fw_profile_free_stack(profile, sample)]);
}

FwTable *
fw_hits_table(FwSelection *given, FwHitOptions options)
{
  static const FwTableKind kind = {.columns = hit_columns, .get_row = get_hit_row};
  g_autoptr(FwSelection) selection = select_hits(given, options);

  return finish_table(fw_table_new(&kind, selection, NULL), options);
}

/* The hits that one source line is blamed for, or those of one stack. */
typedef struct {
  FwWeight hits;
  guint32 last_sample;
  guint32 n_threads, n_uncertain;
} Writer;

static const FwColumn writer_columns[] = {
    {.key = "hits", .title = N_("Hits"), .type = FW_CELL_COUNT},
    {.key = "last_value", .title = N_("Last Value"), .type = FW_CELL_VALUE},
    BLAME_COLUMNS,
    {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "threads", .title = N_("Threads"), .type = FW_CELL_COUNT},
    {.key = "uncertain", .title = N_("Uncertain"), .type = FW_CELL_COUNT},
    {.key = "event", .title = N_("Watchpoint"), .type = FW_CELL_TEXT},
    {.key = "freed_by", .title = N_("Freed By"), .type = FW_CELL_TEXT},
    {.key = "stack", .type = FW_CELL_TEXT},
    {0},
};

static void
get_writer_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  const Writer *writer = &g_array_index(table->rows, Writer, row);

  *cells++ = FW_NUMBER(writer->hits.samples);
  *cells++ = value_cell(profile, writer->last_sample, FW_FIELD_VALUE);
  cells = put_blame(profile, profile->stack[writer->last_sample], cells);
  *cells++ = FW_SHARE(writer->hits.cost, table->selection->cost);
  *cells++ = FW_NUMBER(writer->n_threads);
  *cells++ = FW_NUMBER(writer->n_uncertain);
  *cells++ = fw_text_cell(event_of_hit(profile, writer->last_sample)->name);
  *cells++ = freed_by_cell(profile, writer->last_sample);
  *cells = fw_text_cell(table->texts[profile->stack[writer->last_sample]]);
}

static char *
get_writer_clause(const FwTable *table, guint row)
{
  const FwProfile *profile = table->selection->profile;
  guint32 sample = g_array_index(table->rows, Writer, row).last_sample;

  return fw_writer_clause(profile, profile->stack[sample]);
}

static guint64
blame_key(const FwProfile *profile, guint32 stack)
{
  const FwFrame *frame;

  if (stack == 0)
    return 0;
  frame = fw_blamed_frame(profile, stack);
  /* Without source lines, each instruction stands for itself. */
  if (!frame->file)
    return frame->id;
  return fw_pair(frame->symbol->id, frame->line);
}

/* Hits of the same code share a row only if they are also of the same sort. So a write to a freed
 * block never hides among that line's other writes. */
static guint32
sort_of_hit(const FwProfile *profile, guint32 sample)
{
  return 2 * fw_profile_event_index(profile, sample) +
         (fw_hit_is_after_free(profile, sample) ? 1 : 0);
}

static GArray *
add_up_writers(const FwSelection *selection, gboolean by_stack)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *code_of_stack = g_new0(guint32, profile->n_stacks); /* a number from 1 on */
  g_auto(FwIntMap) code_of_key = {0};
  g_auto(FwIntMap) row_of_code = {0}; /* 1 + its index */
  g_auto(FwIntMap) threads = {0};     /* the pairs of a row and a thread that were seen */
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Writer));

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint32 stack = profile->stack[sample];
    gint64 tid = fw_profile_task(profile, sample)->tid;
    FwWeight hit = {.samples = 1, .cost = fw_selection_cost(selection, sample)};
    gsize known_threads = threads.used;
    Writer *writer;
    guint32 row;

    if (code_of_stack[stack] == 0)
      code_of_stack[stack] = fw_int_map_intern(
          &code_of_key, by_stack ? stack : blame_key(profile, stack), code_of_key.used + 1);
    row = fw_int_map_intern(
        &row_of_code, fw_pair(code_of_stack[stack], sort_of_hit(profile, sample)), rows->len + 1);
    g_array_set_size(rows, MAX(rows->len, row));
    writer = &g_array_index(rows, Writer, row - 1);
    writer->last_sample = sample;
    fw_weight_add(&writer->hits, hit);
    if (is_uncertain(profile, sample))
      writer->n_uncertain++;

    fw_int_map_intern(&threads, fw_pair(row, tid), TRUE);
    if (threads.used > known_threads)
      writer->n_threads++;
  }
  return rows;
}

static int
rarest_first(gconstpointer left, gconstpointer right)
{
  const Writer *a = left, *b = right;

  return FW_COMPARE(a->hits.cost, b->hits.cost);
}

static int
most_frequent_first(gconstpointer a, gconstpointer b)
{
  return rarest_first(b, a);
}

FwTable *
fw_writers_table(FwSelection *given, FwHitOptions options)
{
  static const char *const shown_keys[] = {
      "event",    "hits",   "last_value", "symbol",  "line",      "file",
      "freed_by", "inside", "percent",    "threads", "uncertain", NULL,
  };
  static const FwTableKind kind = {
      .columns = writer_columns,
      .shown_keys = shown_keys,
      .get_row = get_writer_row,
      .get_clause = get_writer_clause,
  };
  g_autoptr(FwSelection) selection = select_hits(given, options);
  GArray *rows = add_up_writers(selection, options.with_stacks);

  g_array_sort(rows, options.rarest_first ? rarest_first : most_frequent_first);
  return finish_table(fw_table_new(&kind, selection, rows), options);
}

static gboolean
lists_writers(const FwTable *table)
{
  return table->kind->columns == writer_columns;
}

guint32
fw_hits_sample_of_row(const FwTable *table, guint row)
{
  if (lists_writers(table))
    return g_array_index(table->rows, Writer, row).last_sample;
  return table->selection->samples[row];
}

int
fw_hits_find_row(const FwTable *table, guint32 sample)
{
  const FwProfile *profile = table->selection->profile;
  guint64 key = blame_key(profile, profile->stack[sample]);

  for (guint row = 0; row < table->n_rows; row++) {
    guint32 other = fw_hits_sample_of_row(table, row);

    if (other == sample)
      return (int)row;
    if (lists_writers(table) && blame_key(profile, profile->stack[other]) == key &&
        sort_of_hit(profile, other) == sort_of_hit(profile, sample))
      return (int)row;
  }
  return -1;
}

gboolean
fw_hits_find_writer(const FwSelection *selection, const FwSymbol *function, guint32 line,
                    guint32 *sample)
{
  const FwProfile *profile = selection->profile;

  for (guint32 i = selection->n_samples; i > 0; i--) {
    guint32 stack = profile->stack[selection->samples[i - 1]];
    const FwFrame *frame = stack != 0 ? fw_blamed_frame(profile, stack) : NULL;

    if (frame && frame->symbol == function && (line == 0 || frame->line == line)) {
      *sample = selection->samples[i - 1];
      return TRUE;
    }
  }
  return FALSE;
}

guint64
fw_writers_count_hits(const FwTable *table, guint row)
{
  return g_array_index(table->rows, Writer, row).hits.samples;
}
