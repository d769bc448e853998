#include "analysis/memory/levels.h"

#include "analysis/memory/memory.h"
#include "analysis/memory/tally.h"

typedef struct {
  FwAccessLevel level;
  const char *title;
  FwTally tally;
  guint32 locked, with_address; /* samples */
} Row;

static const FwColumn columns[] = {
    {.key = "mem_op", .title = N_("Access"), .type = FW_CELL_TEXT},
    {.key = "mem_lvl", .title = N_("Level"), .type = FW_CELL_TEXT},
    {.key = "remote", .type = FW_CELL_COUNT},
    {.key = "locked", .title = N_("Locked"), .type = FW_CELL_COUNT, .needs = FW_BIT(DATA_SRC)},
    {.key = "with_address", .title = N_("With Address"), .type = FW_CELL_COUNT},
    FW_TALLY_COLUMNS,
    {.key = "description", .title = N_("Meaning"), .type = FW_CELL_TEXT},
    FW_TALLY_COST_COLUMNS,
    {0},
};

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  static const char *const access_words[FW_N_ACCESSES] = {
      [FW_LOAD] = "load",
      [FW_STORE] = "store",
      [FW_OTHER_ACCESS] = "na",
  };
  const FwSelection *selection = table->selection;
  const Row *row = &g_array_index(table->rows, Row, index);

  *cells++ = fw_text_cell(access_words[row->level.access]);
  *cells++ = fw_text_cell(fw_access_level_word(row->level));
  *cells++ =
      fw_optional_cell(fw_event_has_levels(selection->event), row->level.route == FW_ROUTE_REMOTE);
  *cells++ = fw_optional_cell(row->level.access != FW_OTHER_ACCESS, row->locked);
  *cells++ = FW_NUMBER(row->with_address);
  cells = fw_tally_put(&row->tally, selection, cells);
  *cells++ = fw_text_cell(row->title);
  fw_tally_put_cost(&row->tally, selection, cells);
}

static char *
get_clause(const FwTable *table, guint index)
{
  return fw_access_level_clause(g_array_index(table->rows, Row, index).level);
}

static GArray *
add_up_rows(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
  Row by_number[FW_N_ACCESS_LEVELS] = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 data_src = fw_profile_data_src(profile, sample);
    Row *row = &by_number[fw_access_level_number(profile, sample)];

    fw_tally_add(&row->tally, selection, sample);
    if (data_src & FW_DATA_SRC_LOCKED)
      row->locked++;
    if (fw_profile_has(profile, sample, FW_FIELD_ADDR))
      row->with_address++;
  }
  for (guint number = 0; number < FW_N_ACCESS_LEVELS; number++) {
    Row *row = &by_number[number];

    if (row->tally.all.samples == 0)
      continue;
    row->level = fw_access_level_from_number(number);
    g_array_append_val(rows, *row);
  }
  return rows;
}

FwTable *
fw_levels_table(FwSelection *given)
{
  static const FwTableKind kind = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  g_autoptr(FwSelection) selection = fw_selection_for_memory(given);
  FwTable *table = fw_table_new(&kind, selection, add_up_rows(selection));

  for (guint i = 0; i < table->n_rows; i++) {
    Row *row = &g_array_index(table->rows, Row, i);

    row->title = fw_table_keep(table, fw_access_level_title(row->level));
  }
  return table;
}
