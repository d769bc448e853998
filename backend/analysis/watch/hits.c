#include "analysis/watch/hits.h"

#include "analysis/tables/samples.h"
#include "base/int-map.h"
#include "base/text.h"

#define NS_PER_SECOND 1e9

static const FwEvent *
first_watchpoint(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (event->watch.access)
      return event;
  }
  return NULL;
}

gboolean
fw_profile_has_watchpoints(const FwProfile *profile)
{
  return first_watchpoint(profile) != NULL;
}

FwSelection *
fw_selection_for_event(FwSelection *selection, const FwEvent *event)
{
  if (event == selection->event)
    return fw_selection_ref(selection);
  return fw_selection_of_events(selection, event, NULL);
}

FwSelection *
fw_selection_for_watchpoint(FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;
  const FwEvent *first = first_watchpoint(selection->profile);

  if (selection->event->watch.access || !first)
    return fw_selection_ref(selection);
  for (guint i = 0; i < events->len; i++) {
    const FwEvent *event = events->pdata[i];

    if (event->watch.access && selection->matches[i] > 0)
      return fw_selection_for_event(selection, event);
  }
  return fw_selection_for_event(selection, first);
}

static const FwFrame *
leaf_frame(const FwProfile *profile, guint32 stack)
{
  return &profile->frames[profile->stacks[stack].frame];
}

gboolean
fw_frame_is_program_code(const FwFrame *frame)
{
  const FwDso *dso = frame->symbol->dso;

  if (!dso || dso->is_kernel || fw_frame_is_from_header(frame))
    return FALSE;
  return !g_str_has_prefix(dso->path, "/usr/lib") && !g_str_has_prefix(dso->path, "/lib");
}

const FwFrame *
fw_blamed_frame(const FwProfile *profile, guint32 stack)
{
  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent)
    if (fw_frame_is_program_code(leaf_frame(profile, at)))
      return leaf_frame(profile, at);
  return leaf_frame(profile, stack);
}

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
  *cells++ = fw_text_cell(frame->symbol->name);
  *cells++ = fw_optional_cell(frame->file != NULL, frame->line);
  *cells++ = fw_text_cell(frame->file);
  *cells++ = fw_text_cell(leaf != frame->symbol ? leaf->name : NULL);
  return cells;
}

static const FwColumn hit_columns[] = {
    {.key = "time_ns", .title = N_("Time"), .type = FW_CELL_TIME},
    {.key = "event", .type = FW_CELL_TEXT},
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
    {0},
};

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
  const FwTask *task = &profile->tasks[profile->task[sample]];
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
  *cells++ = fw_text_cell(table->selection->event->name);
  *cells++ = fw_optional_cell(task->pid >= 0, task->pid);
  *cells++ = fw_optional_cell(task->tid >= 0, task->tid);
  *cells++ = fw_text_cell(task->comm);
  *cells++ = fw_text_cell(access);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_ADDR);
  *cells++ = fw_data_cell(profile, sample);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_OLD_VALUE);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_VALUE);
  *cells++ = fw_text_cell(source_word);
  *cells++ = fw_optional_cell(source.is_set, is_uncertain(profile, sample));
  *cells++ = fw_text_cell(source_note);
  *cells++ = fw_sample_cell(profile, sample, FW_FIELD_IP);
  *cells++ = fw_text_cell(table->texts[stack]);
  put_blame(profile, stack, cells);
}

FwTable *
fw_hits_table(FwSelection *given)
{
  static const FwTableKind kind = {.columns = hit_columns, .get_row = get_hit_row};
  g_autoptr(FwSelection) selection = fw_selection_for_watchpoint(given);
  const FwProfile *profile = selection->profile;
  g_autoptr(GString) path = g_string_new(NULL);
  FwTable *table = fw_table_new(&kind, selection, NULL);

  /* The table's texts are the paths of the stacks that have hits. */
  table->texts = g_new0(const char *, profile->n_stacks);
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 stack = profile->stack[selection->samples[i]];

    if (stack != 0 && !table->texts[stack])
      table->texts[stack] =
          g_string_chunk_insert(table->strings, fw_profile_write_path(profile, stack, path));
  }
  return table;
}

/* The hits that one source line is blamed for. */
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
    {0},
};

static void
get_writer_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  const Writer *writer = &g_array_index(table->rows, Writer, row);

  *cells++ = FW_NUMBER(writer->hits.samples);
  *cells++ = fw_sample_cell(profile, writer->last_sample, FW_FIELD_VALUE);
  cells = put_blame(profile, profile->stack[writer->last_sample], cells);
  *cells++ = FW_SHARE(writer->hits.cost, table->selection->cost);
  *cells++ = FW_NUMBER(writer->n_threads);
  *cells = FW_NUMBER(writer->n_uncertain);
}

char *
fw_writer_clause(const FwProfile *profile, guint32 stack)
{
  g_autofree char *function = NULL;
  g_autofree char *detail = NULL;
  const FwFrame *blamed;
  const FwSymbol *leaf;

  if (stack == 0)
    return NULL;
  blamed = fw_blamed_frame(profile, stack);
  leaf = fw_profile_leaf(profile, stack);
  if (blamed->symbol == leaf) {
    function = fw_filter_clause("symbol", FW_OP_EQ, leaf->name);
    if (blamed->file)
      detail = g_strdup_printf("line == %u", blamed->line);
  } else {
    /* The term `line` sees only the leaf, so the function that was called takes its place. */
    function = fw_filter_clause("stack", FW_OP_EQ, blamed->symbol->name);
    detail = fw_filter_clause("symbol", FW_OP_EQ, leaf->name);
  }
  return fw_filter_join(function, detail);
}

static char *
get_writer_clause(const FwTable *table, guint row)
{
  const FwProfile *profile = table->selection->profile;
  guint32 sample = g_array_index(table->rows, Writer, row).last_sample;

  return fw_writer_clause(profile, profile->stack[sample]);
}

/* Stacks that have the same key share a row. */
static guint64
writer_key(const FwProfile *profile, guint32 stack)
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

static GArray *
add_up_writers(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *row_of_stack = g_new0(guint32, profile->n_stacks); /* 1 + its index */
  g_auto(FwIntMap) row_of_key = {0};                                     /* the same */
  g_auto(FwIntMap) threads = {0}; /* the pairs of a row and a thread that were seen */
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Writer));

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint32 stack = profile->stack[sample];
    gint64 tid = profile->tasks[profile->task[sample]].tid;
    FwWeight hit = {.samples = 1, .cost = fw_selection_cost(selection, sample)};
    gsize known_threads = threads.used;
    Writer *writer;

    if (row_of_stack[stack] == 0) {
      row_of_stack[stack] =
          fw_int_map_intern(&row_of_key, writer_key(profile, stack), rows->len + 1);
      if (row_of_stack[stack] > rows->len)
        g_array_set_size(rows, rows->len + 1);
    }
    writer = &g_array_index(rows, Writer, row_of_stack[stack] - 1);
    writer->last_sample = sample;
    fw_weight_add(&writer->hits, hit);
    if (is_uncertain(profile, sample))
      writer->n_uncertain++;

    fw_int_map_intern(&threads, fw_pair(row_of_stack[stack], tid), TRUE);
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

static FwTable *
make_writers_table(FwSelection *given, GCompareFunc order)
{
  static const FwTableKind kind = {
      .columns = writer_columns,
      .get_row = get_writer_row,
      .get_clause = get_writer_clause,
  };
  g_autoptr(FwSelection) selection = fw_selection_for_watchpoint(given);
  GArray *rows = add_up_writers(selection);

  g_array_sort(rows, order);
  return fw_table_new(&kind, selection, rows);
}

FwTable *
fw_writers_table(FwSelection *selection)
{
  return make_writers_table(selection, most_frequent_first);
}

FwTable *
fw_rare_writers_table(FwSelection *selection)
{
  return make_writers_table(selection, rarest_first);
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
  guint64 key = writer_key(profile, profile->stack[sample]);

  if (profile->event[sample] != table->selection->event->index)
    return -1;
  for (guint row = 0; row < table->n_rows; row++) {
    guint32 other = fw_hits_sample_of_row(table, row);

    if (lists_writers(table) ? writer_key(profile, profile->stack[other]) == key : other == sample)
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

static char *
format_value(const FwProfile *profile, guint32 sample, FwField field)
{
  const FwEvent *event = profile->events->pdata[profile->event[sample]];

  if (!fw_profile_has(profile, sample, field))
    return g_strdup("?");
  return fw_value_format(&event->watch, fw_profile_value(profile, sample, field));
}

static char *
explain_change(const FwProfile *profile, guint32 sample)
{
  const FwEvent *event = profile->events->pdata[profile->event[sample]];
  FwCell source = fw_sample_cell(profile, sample, FW_FIELD_VALUE_SOURCE);
  g_autofree char *object = fw_profile_data_name(profile, sample);
  g_autofree char *before = format_value(profile, sample, FW_FIELD_OLD_VALUE);
  g_autofree char *after = format_value(profile, sample, FW_FIELD_VALUE);
  const char *name = object ? object : event->name;

  if (!source.is_set)
    return g_strdup(name);
  return g_strdup_printf(_("%s: %s → %s (from %s)"), name, before, after,
                         fw_value_source_describe(source.number));
}

static char *
explain_time_and_thread(const FwProfile *profile, guint32 sample)
{
  const FwTask *task = &profile->tasks[profile->task[sample]];
  gint64 ns = (gint64)(fw_profile_value(profile, sample, FW_FIELD_TIME) - profile->start_ns);

  return g_strdup_printf(_("At %.6f s, in thread %lld, %s"), (double)ns / NS_PER_SECOND,
                         (long long)task->tid, task->comm ? task->comm : FW_UNKNOWN);
}

static char *
explain_frame(const FwFrame *frame)
{
  g_autofree char *file = NULL;

  if (!frame->file)
    return g_strdup(frame->symbol->name);
  file = g_path_get_basename(frame->file);
  return g_strdup_printf("%s  %s:%u", frame->symbol->name, file, frame->line);
}

char *
fw_hit_explain(const FwProfile *profile, guint32 sample)
{
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  guint32 stack = profile->stack[sample];

  g_ptr_array_add(lines, explain_change(profile, sample));
  g_ptr_array_add(lines, explain_time_and_thread(profile, sample));
  if (stack != 0)
    g_ptr_array_add(lines, explain_frame(fw_blamed_frame(profile, stack)));
  return fw_printable_lines(lines);
}
