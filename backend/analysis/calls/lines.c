#include "analysis/calls/lines.h"

#include "analysis/code/source-file.h"
#include "base/int-map.h"

/* A function's source shows this many lines before and after those that have a cost. */
#define CONTEXT_LINES 3
/* It also shows all the lines between two that have a cost and are at most this far apart. */
#define MAX_GAP_LINES 60

typedef struct {
  const FwSymbol *symbol;
  const char *file;
  guint32 line;
  FwWeight self, total;
  const char *text;
} Row;

/* The two tables have the same columns, but a function's source does not show its name. */
/* clang-format off */
#define COLUMNS(function_title)                                                                    \
  {.key = "self_percent", .title = N_("Self %"), .type = FW_CELL_SHARE},                           \
  {.key = "self_cost", .title = N_("Self"), .type = FW_CELL_COST},                                 \
  {.key = "self_samples", .type = FW_CELL_COUNT},                                                  \
  {.key = "total_percent", .title = N_("Total %"), .type = FW_CELL_SHARE},                         \
  {.key = "total_cost", .title = N_("Total"), .type = FW_CELL_COST},                               \
  {.key = "symbol", .title = (function_title), .type = FW_CELL_FUNCTION},                          \
  {.key = "dso", .type = FW_CELL_TEXT},                                                            \
  {.key = "unit", .type = FW_CELL_TEXT},                                                           \
  {.key = "file", .title = N_("File"), .type = FW_CELL_PATH},                                      \
  {.key = "line", .title = N_("Line"), .type = FW_CELL_ID},                                        \
  {.key = "source", .title = N_("Source"), .type = FW_CELL_CODE}
/* clang-format on */

static const FwColumn lines_columns[] = {COLUMNS(N_("Function")), {0}};
static const FwColumn source_columns[] = {COLUMNS(NULL), {0}};

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  gboolean has_cost = row->total.samples > 0;
  guint64 whole = table->selection->cost;

  *cells++ = has_cost ? FW_SHARE(row->self.cost, whole) : fw_empty_cell();
  *cells++ = fw_optional_cell(has_cost, row->self.cost);
  *cells++ = fw_optional_cell(has_cost, row->self.samples);
  *cells++ = has_cost ? FW_SHARE(row->total.cost, whole) : fw_empty_cell();
  *cells++ = fw_optional_cell(has_cost, row->total.cost);
  *cells++ = fw_function_cell(row->symbol);
  *cells++ = fw_binary_cell(row->symbol);
  *cells++ = fw_text_cell(table->selection->event->unit);
  *cells++ = fw_text_cell(row->file);
  *cells++ = fw_optional_cell(row->file != NULL, row->line);
  *cells = fw_text_cell(row->text);
}

static char *
get_clause(const FwTable *table, guint index)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  g_autofree char *function = NULL;

  /* The terms `symbol` and `line` only see the frame that was running. */
  if (row->self.samples == 0)
    return NULL;
  function = fw_filter_clause("symbol", FW_OP_EQ, fw_symbol_label(row->symbol));
  if (!row->file)
    return g_steal_pointer(&function);
  return g_strdup_printf("%s, line == %u", function, row->line);
}

/* Gives the frames that have the same function, file and line one row. A map's key holds only two
 * numbers, so the three are numbered in steps. */
typedef struct {
  GArray *rows;
  guint32 *row_of_frame; /* 1 + its row, or 0 until it is looked up */
  FwIntMap files;        /* from a file's interned name to a number */
  FwIntMap functions;    /* from a symbol and a file's number to a number */
  FwIntMap lines;        /* from that number and a line to 1 + a row */
} RowIndex;

static void
clear_row_index(RowIndex *index)
{
  g_free(index->row_of_frame);
  fw_int_map_clear(&index->files);
  fw_int_map_clear(&index->functions);
  fw_int_map_clear(&index->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowIndex, clear_row_index)

/* Returns 1 + the row of @frame, which is added if there is none. */
static guint32
intern_row(RowIndex *index, const FwFrame *frame)
{
  guint32 file = fw_int_map_intern(&index->files, GPOINTER_TO_SIZE(frame->file), frame->id);
  guint32 function =
      fw_int_map_intern(&index->functions, fw_pair(frame->symbol->id, file), frame->id);
  guint32 number =
      fw_int_map_intern(&index->lines, fw_pair(function, frame->line), index->rows->len + 1);

  if (number > index->rows->len) {
    Row row = {.symbol = frame->symbol, .file = frame->file, .line = frame->line};

    g_array_append_val(index->rows, row);
  }
  return number;
}

static inline guint32
find_row(RowIndex *index, const FwFrame *frame)
{
  if (index->row_of_frame[frame->id] == 0)
    index->row_of_frame[frame->id] = intern_row(index, frame);
  return index->row_of_frame[frame->id] - 1;
}

static int
compare_places(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  if (a->file != b->file)
    return g_strcmp0(a->file, b->file);
  return FW_COMPARE(a->line, b->line);
}

/* Returns a row for each line that is on a selected stack, ordered by file and line. If @only is
 * not NULL, the lines of other functions are left out.
 *
 * The outline has no lines, so this walks the frames of each distinct stack that has samples. */
static GArray *
weigh_lines(const FwSelection *selection, const FwSymbol *only)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  /* For each row, the last stack in its total. Recursion must not add a stack twice. */
  g_autofree guint32 *last_counted = g_new0(guint32, profile->n_frames);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
  g_auto(RowIndex) index = {.rows = rows, .row_of_frame = g_new0(guint32, profile->n_frames)};

  for (guint32 sampled = 1; sampled < profile->n_stacks; sampled++) {
    if (weights[sampled].samples == 0)
      continue;
    for (guint32 stack = sampled; stack != 0; stack = profile->stacks[stack].parent) {
      const FwFrame *frame = &profile->frames[profile->stacks[stack].frame];
      guint32 row;

      if (only && frame->symbol != only)
        continue;
      row = find_row(&index, frame);
      if (stack == sampled)
        fw_weight_add(&g_array_index(rows, Row, row).self, weights[sampled]);
      if (last_counted[row] != sampled)
        fw_weight_add(&g_array_index(rows, Row, row).total, weights[sampled]);
      last_counted[row] = sampled;
    }
  }
  g_array_sort(rows, compare_places);
  return rows;
}

static void
append_row(FwTable *table, Row row, const FwSourceFile *source, gboolean keep_indent)
{
  row.text = fw_table_keep(table, fw_source_file_text(source, row.line, keep_indent));
  g_array_append_val(table->rows, row);
  table->n_rows = table->rows->len;
  if (source->state == FW_SOURCE_OLD_ENOUGH)
    table->note = fw_source_dates_note();
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  return FW_COMPARE(b->self.cost, a->self.cost);
}

FwTable *
fw_lines_table(FwSelection *selection, const char *source_folder)
{
  static const FwTableKind kind = {
      .columns = lines_columns,
      .get_row = get_row,
      .get_clause = get_clause,
  };
  g_autoptr(GArray) weighed = weigh_lines(selection, NULL);
  FwTable *table = fw_table_new(&kind, selection, g_array_new(FALSE, FALSE, sizeof(Row)));
  g_auto(FwSourceFile) source = {0};

  /* The rows are still in the order of their files, so each file is read once. */
  for (guint i = 0; i < weighed->len; i++) {
    Row row = g_array_index(weighed, Row, i);

    if (row.self.samples == 0)
      continue;
    fw_source_file_open(&source, selection->profile, source_folder, row.file);
    append_row(table, row, &source, FALSE);
  }
  g_array_sort(table->rows, costliest_first);
  return table;
}

static gboolean
are_close(const Row *earlier, const Row *later)
{
  return earlier->file == later->file && later->line - earlier->line <= MAX_GAP_LINES;
}

/* Appends the lines from @first up to, but without, @end that the file has. They have no cost. */
static void
append_context(FwTable *table, const FwSymbol *symbol, const FwSourceFile *source, guint64 first,
               guint64 end)
{
  for (guint64 line = first; line < end; line++)
    if (fw_source_file_has_line(source, line))
      append_row(table, (Row){.symbol = symbol, .file = source->path, .line = line}, source, TRUE);
}

FwTable *
fw_source_table(FwSelection *selection, const FwSymbol *symbol, const char *source_folder)
{
  static const FwTableKind kind = {
      .columns = source_columns,
      .get_row = get_row,
      .get_clause = get_clause,
  };
  g_autoptr(GArray) weighed = weigh_lines(selection, symbol);
  const Row *rows = (const Row *)weighed->data;
  FwTable *table = fw_table_new(&kind, selection, g_array_new(FALSE, FALSE, sizeof(Row)));
  g_auto(FwSourceFile) source = {0};

  for (guint i = 0; i < weighed->len; i++) {
    guint64 line = rows[i].line;
    guint64 first = line - MIN(line, CONTEXT_LINES);
    gboolean joins_next = i + 1 < weighed->len && are_close(&rows[i], &rows[i + 1]);

    if (i > 0 && are_close(&rows[i - 1], &rows[i]))
      first = (guint64)rows[i - 1].line + 1;
    fw_source_file_open(&source, selection->profile, source_folder, rows[i].file);
    append_context(table, symbol, &source, first, line);
    append_row(table, rows[i], &source, TRUE);
    if (!joins_next)
      append_context(table, symbol, &source, line + 1, line + 1 + CONTEXT_LINES);
  }
  return table;
}
