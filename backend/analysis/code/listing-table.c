#include "analysis/code/listing-table.h"

#include "analysis/code/choice.h"
#include "analysis/code/listing-text.h"
#include "analysis/code/listing.h"
#include "analysis/code/source-file.h"
#include "base/text.h"

/* Its texts belong to the table. */
typedef struct {
  guint64 address;
  const char *symbol, *dso, *host;
  const char *text, *label, *shown_text;
  FwListedLine line, own_line; /* the innermost, and the one in the listed function */
  const char *inlined, *source, *data;
  FwWeight self, total;
  guint64 whole;
  FwLevelMix mix;
} Row;

static const FwColumn columns[] = {
    {.key = "address", .title = N_("Address"), .type = FW_CELL_ADDRESS},
    {.key = "instruction", .type = FW_CELL_CODE},
    {.key = "target", .type = FW_CELL_TEXT},
    {.key = "text", .title = N_("Instruction"), .type = FW_CELL_CODE},
    {.key = "samples", .title = N_("Samples"), .type = FW_CELL_COUNT},
    {.key = "self_percent", .title = N_("Self %"), .type = FW_CELL_SHARE},
    {.key = "self_cost", .type = FW_CELL_COST},
    {.key = "total_samples", .type = FW_CELL_COUNT},
    {.key = "total_percent", .title = N_("Total %"), .type = FW_CELL_SHARE},
    {.key = "total_cost", .type = FW_CELL_COST},
    {.key = "unit", .type = FW_CELL_TEXT},
    {.key = "symbol", .type = FW_CELL_FUNCTION},
    {.key = "dso", .type = FW_CELL_TEXT},
    {.key = "host", .title = N_("In"), .type = FW_CELL_FUNCTION},
    {.key = "file", .title = N_("File"), .type = FW_CELL_PATH},
    {.key = "line", .title = N_("Line"), .type = FW_CELL_ID},
    {.key = "inlined", .title = N_("Inlined"), .type = FW_CELL_FUNCTION},
    {.key = "function_file", .type = FW_CELL_PATH},
    {.key = "function_line", .type = FW_CELL_ID},
    {.key = "levels", .title = N_("Levels"), .type = FW_CELL_LEVELS},
    {.key = "data", .title = N_("Data"), .type = FW_CELL_TEXT},
    {.key = "source", .title = N_("Source"), .type = FW_CELL_CODE},
    {0},
};

static const char *const shown_keys[] = {
    "self_percent", "total_percent", "samples", "address", "text",   "levels", "data",
    "host",         "file",          "line",    "inlined", "source", NULL,
};

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);

  *cells++ = FW_NUMBER(row->address);
  *cells++ = fw_text_cell(row->text);
  *cells++ = fw_text_cell(row->label);
  *cells++ = fw_text_cell(row->shown_text);
  *cells++ = FW_NUMBER(row->self.samples);
  *cells++ = row->self.samples > 0 ? FW_SHARE(row->self.cost, row->whole) : fw_empty_cell();
  *cells++ = FW_NUMBER(row->self.cost);
  *cells++ = FW_NUMBER(row->total.samples);
  *cells++ = row->total.samples > 0 ? FW_SHARE(row->total.cost, row->whole) : fw_empty_cell();
  *cells++ = FW_NUMBER(row->total.cost);
  *cells++ = fw_text_cell(table->selection->event->unit);
  *cells++ = fw_text_cell(row->symbol);
  *cells++ = fw_text_cell(row->dso);
  *cells++ = fw_text_cell(row->host);
  *cells++ = fw_text_cell(row->line.file);
  *cells++ = fw_optional_cell(row->line.file != NULL, row->line.number);
  *cells++ = fw_text_cell(row->inlined);
  *cells++ = fw_text_cell(row->own_line.file);
  *cells++ = fw_optional_cell(row->own_line.file != NULL, row->own_line.number);
  *cells++ = fw_level_mix_cell(&row->mix);
  *cells++ = fw_text_cell(row->data);
  *cells = fw_text_cell(row->source);
}

static const char *
keep_copy(FwTable *table, const char *text)
{
  return fw_table_keep(table, g_strdup(text));
}

static FwListedLine
keep_line(FwTable *table, const FwListedLine *line)
{
  return (FwListedLine){.file = keep_copy(table, line->file), .number = line->number};
}

static void
append_row(FwTable *table, const FwListing *listing, const FwListedInstruction *instruction)
{
  Row row = {
      .address = instruction->address,
      .symbol = listing->symbol->name,
      .dso = listing->symbol->dso ? listing->symbol->dso->name : NULL,
      .host = instruction->host == listing->symbol->name ? NULL : instruction->host,
      .text = keep_copy(table, instruction->text),
      .label = keep_copy(table, instruction->label),
      .line = keep_line(table, fw_listing_line(listing, instruction, instruction->n_frames - 1)),
      .own_line = keep_line(table, fw_listing_line(listing, instruction, 0)),
      .inlined = fw_table_keep(table, fw_listing_inlined_calls(listing, instruction)),
      .data = keep_copy(table, instruction->data),
      .self = instruction->self,
      .total = instruction->total,
      .whole = listing->total.cost,
  };

  row.shown_text = row.text;
  if (row.label) {
    g_autofree char *name = fw_short_name(row.label);

    row.shown_text = fw_table_keep(table, g_strdup_printf("%s <%s>", row.text, name));
  }
  if (instruction->mix) {
    row.mix = *instruction->mix;
    fw_level_mix_keep_text(&row.mix, table);
  }
  g_array_append_val(table->rows, row);
}

static void
add_note(GPtrArray *notes, const char *note)
{
  if (note)
    g_ptr_array_add(notes, g_strdup(note));
}

static int
compare_files(gconstpointer left, gconstpointer right)
{
  const Row *a = *(Row *const *)left, *b = *(Row *const *)right;

  return g_strcmp0(a->line.file, b->line.file);
}

/* Gives the first row of each run of one line its source. Each file is read once. */
static void
add_source(FwTable *table, const char *folder, GPtrArray *notes)
{
  g_autoptr(GPtrArray) firsts = g_ptr_array_new();
  g_auto(FwSourceFile) source = {0};
  gboolean goes_by_dates = FALSE;

  for (guint i = 0; i < table->rows->len; i++) {
    Row *row = &g_array_index(table->rows, Row, i);

    if (i == 0 || row[-1].line.file != row->line.file || row[-1].line.number != row->line.number)
      g_ptr_array_add(firsts, row);
  }
  g_ptr_array_sort(firsts, compare_files);
  for (guint i = 0; i < firsts->len; i++) {
    Row *row = firsts->pdata[i];

    fw_source_file_open(&source, table->selection->profile, folder, row->line.file);
    row->source = fw_table_keep(table, fw_source_file_text(&source, row->line.number, FALSE));
    if (source.state == FW_SOURCE_OLD_ENOUGH)
      goes_by_dates = TRUE;
  }
  if (goes_by_dates)
    add_note(notes, fw_source_dates_note());
}

/* Says why the function's own source is not there. */
static void
explain_own_source(const FwListing *listing, const char *folder, GPtrArray *notes)
{
  g_auto(FwSourceFile) source = {0};

  if (listing->files->len == 0)
    return;
  fw_source_file_open(&source, listing->selection->profile, folder, listing->files->pdata[0]);
  if (!source.contents)
    g_ptr_array_add(notes, fw_source_file_explain(&source));
}

static void
fill(FwTable *table, const FwSymbol *symbol, const char *folder)
{
  g_autoptr(FwListing) listing = fw_listing_new(table->selection, symbol);
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *short_name = fw_short_name(symbol->name);
  g_autofree char *name = fw_printable(short_name);
  g_autofree char *description = fw_listing_describe(listing);
  g_autofree char *remarks = fw_listing_list_notes(listing);

  for (guint i = 0; i < listing->instructions->len; i++)
    append_row(table, listing, fw_listing_instruction(listing, i));
  table->n_rows = table->rows->len;

  g_ptr_array_add(notes, g_strdup_printf("%s: %s", name, description));
  add_note(notes, remarks);
  add_source(table, folder, notes);
  explain_own_source(listing, folder, notes);
  g_ptr_array_add(notes, NULL);
  table->note = fw_table_keep(table, g_strjoinv("\n", (char **)notes->pdata));
  fw_table_hide_empty_columns(table);
}

FwTable *
fw_listing_table(FwSelection *selection, FwCodeViewOptions options, GError **error)
{
  static const FwTableKind kind = {
      .columns = columns, .shown_keys = shown_keys, .get_row = get_row};
  const FwSymbol *symbol = options.symbol;
  FwTable *table;

  if (!symbol) {
    g_autoptr(GArray) choices = fw_code_choices(selection);

    symbol = options.function ? fw_code_choose_named(choices, options.function, error)
                              : fw_code_choose_hottest(choices);
    if (!symbol && options.function)
      return NULL;
  }
  table = fw_table_new(&kind, selection, g_array_new(FALSE, FALSE, sizeof(Row)));
  if (symbol)
    fill(table, symbol, options.source_folder);
  return table;
}
