#include "analysis/memory/levels.h"

#include "analysis/memory/memory.h"
#include "analysis/memory/tally.h"

typedef struct {
  FwAccessLevel level;
  const char *title;
  FwTally tally;
  guint32 locked, with_address; /* samples */
  guint64 locked_cost, tlb_miss_cost;
  gboolean knows_tlb;
} Row;

#define SIMULATED_COUNT(name, heading)                                                             \
  {                                                                                                \
    .key = (name), .title = (heading), .type = FW_CELL_ESTIMATE, .needs = FW_BIT(PREFETCHED)       \
  }

static const FwColumn columns[] = {
    {.key = "mem_op", .title = N_("Access"), .type = FW_CELL_WORD},
    {.key = "mem_lvl", .title = N_("Level"), .type = FW_CELL_TEXT},
    {.key = "remote", .type = FW_CELL_COUNT},
    {.key = "locked", .title = N_("Locked"), .type = FW_CELL_COUNT, .needs = FW_BIT(DATA_SRC)},
    {.key = "with_address", .title = N_("With Address"), .type = FW_CELL_COUNT},
    FW_TALLY_COLUMNS,
    {.key = "description", .title = N_("Meaning"), .type = FW_CELL_TEXT},
    FW_TALLY_COST_COLUMNS,
    {.key = "tlb_miss_percent", .title = N_("TLB Miss Rate"), .type = FW_CELL_SHARE},
    /* The rest is only for a simulation. Its figures are estimated accesses, and not samples. */
    {.key = "prefetched", .type = FW_CELL_COUNT},
    {.key = "other_core", .type = FW_CELL_COUNT},
    SIMULATED_COUNT("accesses", N_("Accesses")),
    SIMULATED_COUNT("tlb_misses", N_("TLB Misses")),
    SIMULATED_COUNT("hitm_accesses", N_("HITM")),
    SIMULATED_COUNT("locked_accesses", N_("Locked")),
    {0},
};

/* A simulation samples each level at its own rate, so the columns that count kinds of samples would
 * only mislead. */
static const char *const simulated_keys[] = {
    "description",   "accesses",        "percent", "tlb_misses", "tlb_miss_percent",
    "hitm_accesses", "locked_accesses", "samples", NULL,
};

static void
put_simulated(const Row *row, gboolean is_simulated, FwCell *cells)
{
  *cells++ = fw_optional_cell(is_simulated, row->level.route == FW_ROUTE_PREFETCHED);
  *cells++ = fw_optional_cell(is_simulated, row->level.route == FW_ROUTE_OTHER_CORE);
  *cells++ = fw_optional_cell(is_simulated, row->tally.all.cost);
  *cells++ = fw_optional_cell(is_simulated && row->knows_tlb, row->tlb_miss_cost);
  *cells++ = fw_optional_cell(is_simulated, row->tally.hitm.cost);
  *cells = fw_optional_cell(is_simulated, row->locked_cost);
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  static const char *const access_words[FW_N_ACCESSES] = {
      [FW_LOAD] = NC_("table cell", "load"),
      [FW_STORE] = NC_("table cell", "store"),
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
  cells = fw_tally_put_cost(&row->tally, selection, cells);
  *cells++ = row->knows_tlb ? FW_SHARE(row->tlb_miss_cost, row->tally.all.cost) : fw_empty_cell();
  put_simulated(row, fw_event_is_simulated(selection->event), cells);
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

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    guint64 data_src = fw_profile_data_src(profile, sample);
    guint64 cost = fw_selection_cost(selection, sample);
    Row *row = &by_number[fw_access_level_number(profile, sample)];

    fw_tally_add(&row->tally, selection, sample);
    if (data_src & FW_DATA_SRC_LOCKED) {
      row->locked++;
      row->locked_cost += cost;
    }
    if (fw_data_src_part(data_src, FW_FIELD_MEM_DTLB) != FW_FLAG_NA)
      row->knows_tlb = TRUE;
    if (fw_is_tlb_miss(data_src))
      row->tlb_miss_cost += cost;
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
  static const FwTableKind measured = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  static const FwTableKind simulated = {.columns = columns,
                                        .shown_keys = simulated_keys,
                                        .get_row = get_row,
                                        .get_clause = get_clause};
  g_autoptr(FwSelection) selection = fw_selection_for_memory(given);
  gboolean is_simulated = fw_event_is_simulated(selection->event);
  FwTable *table =
      fw_table_new(is_simulated ? &simulated : &measured, selection, add_up_rows(selection));

  for (guint i = 0; i < table->n_rows; i++) {
    Row *row = &g_array_index(table->rows, Row, i);

    row->title = fw_table_keep(table, fw_access_level_title(row->level));
  }
  if (is_simulated)
    table->note = _("Accesses are estimated from the samples of a simulation, which has no "
                    "latencies. “Prefetched” misses follow a stride that a prefetcher would hide. "
                    "The TLB is looked at only when an access misses L1.");
  else
    table->note = fw_why_no_levels(selection);
  if (!fw_event_has_levels(selection->event))
    fw_table_hide(table, "tlb_miss_percent");
  return table;
}
