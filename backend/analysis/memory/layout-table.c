#include "analysis/memory/layout-table.h"

#include "analysis/memory/layout-text.h"

typedef struct {
  FwLayoutRow row; /* only its numbers are still valid, and what belongs to the profile */
  const char *name, *type, *lines, *clause;
  const char *type_source;
  guint64 first_line, last_line;
  guint32 first_bit, n_bits;
} Row;

static const FwColumn columns[] = {
    {.key = "field", .title = N_("Field"), .type = FW_CELL_TEXT},
    {.key = "offset", .title = N_("Offset"), .type = FW_CELL_COUNT},
    {.key = "size", .title = N_("Size"), .type = FW_CELL_SIZE},
    {.key = "lines", .title = N_("Cache Line"), .type = FW_CELL_TEXT},
    {.key = "type", .title = N_("Type"), .type = FW_CELL_FUNCTION},
    {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "loads", .title = N_("Loads"), .type = FW_CELL_COST},
    {.key = "stores", .title = N_("Stores"), .type = FW_CELL_COST},
    {.key = "threads", .title = N_("Threads"), .type = FW_CELL_COUNT},
    {.key = "verdict", .title = N_("Use"), .type = FW_CELL_WORD},
    {.key = "level_mix", .title = N_("Levels"), .type = FW_CELL_LEVELS},
    {.key = "kind", .type = FW_CELL_TEXT},
    {.key = "depth", .type = FW_CELL_COUNT},
    {.key = "first_bit", .type = FW_CELL_COUNT},
    {.key = "bits", .type = FW_CELL_COUNT},
    {.key = "first_line", .type = FW_CELL_COUNT},
    {.key = "last_line", .type = FW_CELL_COUNT},
    {.key = "type_source", .type = FW_CELL_TEXT},
    {.key = "samples", .type = FW_CELL_COUNT},
    {.key = "misses", .type = FW_CELL_REAL},
    {.key = "filter", .type = FW_CELL_TEXT},
    {.key = "cost", .type = FW_CELL_COST},
    {.key = "unit", .type = FW_CELL_TEXT},
    {0},
};

static const char *const kind_words[] = {
    [FW_LAYOUT_WHOLE] = "whole",
    [FW_LAYOUT_FIELD] = "field",
    [FW_LAYOUT_HOLE] = "hole",
    [FW_LAYOUT_PADDING] = "padding",
};

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const FwLayoutRow *whole = &g_array_index(table->rows, Row, 0).row;
  const Row *shown = &g_array_index(table->rows, Row, index);
  const FwLayoutRow *row = &shown->row;
  gboolean is_data = !fw_layout_row_is_gap(row);
  gboolean is_sampled = row->all.samples > 0;
  gboolean knows_kinds = is_sampled && row->costs[FW_OTHER_ACCESS] < row->all.cost;

  *cells++ = fw_text_cell(shown->name);
  *cells++ = FW_NUMBER(row->offset);
  *cells++ = FW_NUMBER(row->size);
  *cells++ = fw_text_cell(shown->lines);
  *cells++ = fw_text_cell(shown->type);
  *cells++ = is_sampled ? FW_SHARE(row->all.cost, whole->all.cost) : fw_empty_cell();
  *cells++ = fw_optional_cell(knows_kinds, row->costs[FW_LOAD]);
  *cells++ = fw_optional_cell(knows_kinds, row->costs[FW_STORE]);
  *cells++ = fw_optional_cell(is_sampled, row->n_threads);
  *cells++ = fw_text_cell(fw_layout_row_verdict(row));
  *cells++ = fw_level_mix_cell(&row->levels);
  *cells++ = fw_text_cell(kind_words[row->kind]);
  *cells++ = FW_NUMBER(row->depth);
  *cells++ = fw_optional_cell(shown->n_bits > 0, shown->first_bit);
  *cells++ = fw_optional_cell(shown->n_bits > 0, shown->n_bits);
  *cells++ = FW_NUMBER(shown->first_line);
  *cells++ = FW_NUMBER(shown->last_line);
  *cells++ = fw_text_cell(shown->type_source);
  *cells++ = fw_optional_cell(is_data, row->all.samples);
  *cells++ = fw_level_mix_misses_cell(&row->levels);
  *cells++ = fw_text_cell(shown->clause);
  *cells++ = fw_optional_cell(is_data, row->all.cost);
  *cells = fw_text_cell(table->selection->event->unit);
}

static char *
get_clause(const FwTable *table, guint index)
{
  return g_strdup(g_array_index(table->rows, Row, index).clause);
}

static const char *
type_source(const FwLayout *layout)
{
  if (layout->stretches)
    return "unknown";
  return layout->object.data->kind == FW_DATA_BLOCK ? "inferred" : "declared";
}

static char *
format_lines(guint64 first, guint64 last)
{
  if (first == last)
    return g_strdup_printf("%" G_GUINT64_FORMAT, first);
  return g_strdup_printf("%" G_GUINT64_FORMAT "–%" G_GUINT64_FORMAT, first, last);
}

static void
fill_row(FwTable *table, const FwLayout *layout, guint index)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);
  Row *shown = &g_array_index(table->rows, Row, index);

  *shown = (Row){
      .row = *row,
      .name = fw_table_keep(table, g_strdup(fw_layout_row_name(layout, index))),
      .type = fw_table_keep(table, fw_layout_row_type(layout, index)),
      .clause = fw_table_keep(table, fw_layout_row_clause(layout, index)),
      .type_source = type_source(layout),
      .first_line = fw_layout_first_line(layout, row),
      .last_line = fw_layout_last_line(layout, row),
      .first_bit = row->member ? row->member->first_bit : 0,
      .n_bits = row->member ? row->member->n_bits : 0,
  };
  shown->lines = fw_table_keep(table, format_lines(shown->first_line, shown->last_line));
  fw_level_mix_keep_text(&shown->row.levels, table);
}

FwTable *
fw_layout_table(FwSelection *selection, FwLayoutOptions options, GError **error)
{
  static const FwTableKind kind = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  g_autoptr(FwLayout) layout = fw_layout_new(selection, options, error);
  g_autoptr(GPtrArray) notes = NULL;
  FwTable *table;
  GArray *rows;

  if (!layout)
    return NULL;
  rows = g_array_new(FALSE, TRUE, sizeof(Row));
  g_array_set_size(rows, layout->rows->len);
  table = fw_table_new(&kind, layout->selection, rows);
  for (guint i = 0; i < rows->len; i++)
    fill_row(table, layout, i);
  fw_table_hide_empty_columns(table);
  notes = fw_layout_notes(layout);
  if (notes->len > 0)
    table->note = fw_table_keep(table, g_strjoinv("\n", (char **)notes->pdata));
  return table;
}
