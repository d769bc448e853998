#include "analysis/findings/findings-table.h"

static const FwColumn columns[] = {
    {.key = "kind", .type = FW_CELL_TEXT},
    {.key = "subject", .type = FW_CELL_TEXT},
    {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "measure", .type = FW_CELL_TEXT},
    {.key = "samples", .title = N_("Samples"), .type = FW_CELL_COUNT},
    {.key = "basis", .title = N_("Basis"), .type = FW_CELL_WORD},
    {.key = "sentence", .title = N_("Finding"), .type = FW_CELL_TEXT},
    {.key = "evidence", .type = FW_CELL_TEXT},
    {.key = "advice", .type = FW_CELL_TEXT},
    {.key = "view", .type = FW_CELL_TEXT},
    {.key = "event", .type = FW_CELL_TEXT},
    {.key = "filter", .type = FW_CELL_TEXT},
    {.key = "function", .type = FW_CELL_TEXT},
    {.key = "object", .type = FW_CELL_TEXT},
    {.key = "options", .type = FW_CELL_TEXT},
    {0},
};

/* A table outlives its findings, so its cells are made at once, and it keeps their texts. */
typedef struct {
  FwCell cells[G_N_ELEMENTS(columns) - 1];
} Row;

static void
get_row(const FwTable *table, guint row, FwCell *cells)
{
  memcpy(cells, g_array_index(table->rows, Row, row).cells, sizeof(Row));
}

/* It takes @text. */
static FwCell
kept_cell(FwTable *table, char *text)
{
  return fw_text_cell(fw_table_keep(table, text));
}

static void
make_cells(FwTable *table, const FwFinding *finding, FwCell *cells)
{
  *cells++ = fw_text_cell(finding->kind);
  *cells++ = kept_cell(table, g_strdup(finding->subject));
  *cells++ = FW_SHARE(finding->part, finding->whole);
  *cells++ = kept_cell(table, g_strdup(finding->measure));
  *cells++ = FW_NUMBER(finding->n_samples);
  *cells++ = fw_text_cell(fw_basis_name(finding->basis));
  *cells++ = kept_cell(table, fw_prose_to_text(finding->sentence));
  *cells++ = kept_cell(table, fw_prose_to_text(finding->evidence));
  *cells++ = fw_text_cell(finding->advice);
  *cells++ = fw_text_cell(finding->view);
  *cells++ = fw_text_cell(finding->spans_events ? NULL : finding->event->name);
  *cells++ = kept_cell(table, g_strdup(finding->filter));
  *cells++ = fw_function_cell(finding->function);
  *cells++ = fw_text_cell(finding->object);
  *cells = kept_cell(table, fw_finding_options(finding));
}

FwTable *
fw_findings_table(const FwFindings *findings)
{
  static const FwTableKind kind = {.columns = columns, .get_row = get_row, .spans_events = TRUE};
  GArray *rows = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Row)), findings->list->len);
  FwTable *table = fw_table_new(&kind, findings->selection, rows);

  for (guint i = 0; i < rows->len; i++)
    make_cells(table, fw_findings_get(findings, i), g_array_index(rows, Row, i).cells);
  return table;
}
