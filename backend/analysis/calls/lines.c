#include "analysis/calls/lines.h"

#include "base/int-map.h"

#include <sys/stat.h>

#define MAX_FILE_BYTES (32 * 1024 * 1024)
/* Lines without a cost are shown around those with one, and between two that are this close. */
#define CONTEXT 3
#define MAX_GAP 60

typedef struct {
  const FwSymbol *symbol;
  const char *file;
  guint32 line;
  FwWeight self, total;
  const char *text;
} Row;

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  FwCell blank = fw_text_cell(NULL);
  gboolean has_cost = row->total.samples > 0;

  *cells++ = has_cost ? FW_SHARE(row->self.cost, table->selection->cost) : blank;
  *cells++ = fw_optional_cell(has_cost, row->self.cost);
  *cells++ = fw_optional_cell(has_cost, row->self.samples);
  *cells++ = has_cost ? FW_SHARE(row->total.cost, table->selection->cost) : blank;
  *cells++ = fw_optional_cell(has_cost, row->total.cost);
  *cells++ = fw_text_cell(row->symbol->name);
  *cells++ = fw_text_cell(row->symbol->dso ? row->symbol->dso->name : NULL);
  *cells++ = fw_text_cell(table->selection->event->unit);
  *cells++ = fw_text_cell(row->file);
  *cells++ = fw_optional_cell(row->file != NULL, row->line);
  *cells = fw_text_cell(row->text);
}

#define COLUMNS(function_title)                                                                    \
  {                                                                                                \
    {"self_percent", N_("Self %"), FW_CELL_SHARE}, {"self_cost", N_("Self"), FW_CELL_COST},        \
        {"self_samples", NULL, FW_CELL_COUNT}, {"total_percent", N_("Total %"), FW_CELL_SHARE},    \
        {"total_cost", N_("Total"), FW_CELL_COST}, {"symbol", function_title, FW_CELL_FUNCTION},   \
        {"dso", NULL, FW_CELL_TEXT}, {"unit", NULL, FW_CELL_TEXT},                                 \
        {"file", N_("File"), FW_CELL_PATH}, {"line", N_("Line"), FW_CELL_ID},                      \
        {"source", N_("Source"), FW_CELL_CODE},                                                    \
    {                                                                                              \
      NULL                                                                                         \
    }                                                                                              \
  }

static char *
get_clause(const FwTable *table, guint index)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  g_autofree char *function = fw_filter_clause("symbol", FW_OP_EQ, row->symbol->name);

  return !row->self.samples ? NULL
         : row->file        ? g_strdup_printf("%s, line == %u", function, row->line)
                            : g_steal_pointer(&function);
}

static int
compare_places(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  return a->file != b->file ? g_strcmp0(a->file, b->file) : FW_COMPARE(a->line, b->line);
}

/* A row for each line of @only, or with NULL of any function, that is on a selected stack; by
 * place. */
static GArray *
weigh_lines(const FwSelection *selection, const FwSymbol *only)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  g_autofree guint32 *numbers = g_new0(guint32, profile->n_frames); /* 1 + its row */
  g_autofree guint32 *counted_for = g_new0(guint32, profile->n_frames + 1);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
  g_auto(FwIntMap) files = {0}, units = {0}, lines = {0};

  for (guint32 id = 1; id < profile->n_stacks; id++) {
    for (guint32 stack = weights[id].samples ? id : 0; stack;
         stack = profile->stacks[stack].parent) {
      const FwFrame *frame = &profile->frames[profile->stacks[stack].frame];
      guint32 *number = &numbers[frame->id];

      if (only && frame->symbol != only)
        continue;
      if (!*number) {
        guint32 unit = fw_int_map_intern(
            &units,
            fw_pair(frame->symbol->id,
                    fw_int_map_intern(&files, GPOINTER_TO_SIZE(frame->file), frame->id)),
            frame->id);

        if ((*number = fw_int_map_intern(&lines, fw_pair(unit, frame->line), rows->len + 1)) >
            rows->len)
          g_array_append_vals(rows, &(Row){frame->symbol, frame->file, frame->line}, 1);
      }
      if (stack == id)
        fw_weight_add(&g_array_index(rows, Row, *number - 1).self, weights[id]);
      if (counted_for[*number] != id)
        fw_weight_add(&g_array_index(rows, Row, *number - 1).total, weights[id]);
      counted_for[*number] = id;
    }
  }
  g_array_sort(rows, compare_places);
  return rows;
}

typedef struct {
  const char *path;
  char *text;
  GPtrArray *lines;
  gboolean has_changed;
} Source;

static void
clear_source(Source *source)
{
  g_free(source->text);
  g_clear_pointer(&source->lines, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, clear_source)

static void
open_source(Source *source, const FwProfile *profile, const char *path)
{
  const char *date = fw_profile_meta(profile, FW_META_DATE);
  g_autoptr(GDateTime) when = NULL;
  struct stat info;

  if (source->lines && source->path == path)
    return;
  clear_source(source);
  *source = (Source){path, NULL, g_ptr_array_new()};
  if (!path || path[0] != '/' || stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
      info.st_size == 0 || info.st_size > MAX_FILE_BYTES)
    return;
  when = date ? g_date_time_new_from_iso8601(date, NULL) : NULL;
  source->has_changed = when && info.st_mtime > g_date_time_to_unix(when);
  if (!source->has_changed)
    g_file_get_contents(path, &source->text, NULL, NULL);
  for (char *rest = source->text; rest && *rest;)
    g_ptr_array_add(source->lines, strsep(&rest, "\n"));
}

static const char *
text_of(FwTable *table, const Source *source, guint32 line, gboolean keep_indent)
{
  g_autoptr(GString) text =
      line - 1 < source->lines->len ? g_string_new(source->lines->pdata[line - 1]) : NULL;

  if (!text)
    return source->has_changed ? _("[the file has changed since]") : NULL;
  g_string_replace(g_string_truncate(text, 500), "\t", "    ", 0);
  return fw_table_keep(
      table, g_utf8_make_valid(keep_indent ? g_strchomp(text->str) : g_strstrip(text->str), -1));
}

static int
costliest_first(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const Row *)b)->self.cost, ((const Row *)a)->self.cost);
}

FwTable *
fw_lines_table(FwSelection *selection)
{
  static const FwColumn columns[] = COLUMNS(N_("Function"));
  static const FwTableKind kind = {columns, get_row, get_clause};
  g_autoptr(GArray) all = weigh_lines(selection, NULL);
  FwTable *table = fw_table_new(&kind, selection, g_array_new(FALSE, FALSE, sizeof(Row)));
  g_auto(Source) source = {0};

  for (guint index = 0; index < all->len; index++) {
    Row *row = &g_array_index(all, Row, index);

    if (!row->self.samples)
      continue;
    open_source(&source, selection->profile, row->file);
    row->text = text_of(table, &source, row->line, FALSE);
    table->n_rows = g_array_append_vals(table->rows, row, 1)->len;
  }
  g_array_sort(table->rows, costliest_first);
  return table;
}

FwTable *
fw_source_table(FwSelection *selection, const FwSymbol *symbol)
{
  static const FwColumn columns[] = COLUMNS(NULL);
  static const FwTableKind kind = {columns, get_row, get_clause};
  g_autoptr(GArray) costly = weigh_lines(selection, symbol);
  FwTable *table = fw_table_new(&kind, selection, g_array_new(FALSE, FALSE, sizeof(Row)));
  g_auto(Source) source = {0};

  for (const Row *rows = (Row *)costly->data, *row = rows, *end = rows + costly->len; row < end;
       row++) {
    gboolean joins_last =
        row > rows && row[-1].file == row->file && row->line - row[-1].line <= MAX_GAP;
    gboolean joins_next =
        row + 1 < end && row[1].file == row->file && row[1].line - row->line <= MAX_GAP;

    open_source(&source, selection->profile, row->file);
    for (guint64 line = joins_last ? row[-1].line + 1ULL : row->line - MIN(row->line, CONTEXT);
         line <= row->line + (joins_next ? 0ULL : CONTEXT); line++) {
      Row shown = line == row->line ? *row : (Row){symbol, row->file, line};

      shown.text = text_of(table, &source, line, TRUE);
      if (line == row->line || line - 1 < source.lines->len)
        table->n_rows = g_array_append_val(table->rows, shown)->len;
    }
  }
  return table;
}
