#include "analysis/memory/levels.h"

#include "analysis/memory/memory.h"

#define RANKS 15

/* From near to far. */
static const struct {
  guint8 level, tier;
  const char *title;
} ranks[RANKS] = {
    {FW_LEVEL_L0, FW_TIER_L1, "L0"},
    {FW_LEVEL_L1, FW_TIER_L1, "L1"},
    {FW_LEVEL_LFB, FW_TIER_LFB, "LFB"},
    {FW_LEVEL_L2, FW_TIER_L2, "L2"},
    {FW_LEVEL_L2_MHB, FW_TIER_OTHER, N_("L2 miss buffer")},
    {FW_LEVEL_L3, FW_TIER_L3, "L3"},
    {FW_LEVEL_L4, FW_TIER_OTHER, "L4"},
    {FW_LEVEL_ANY_CACHE, FW_TIER_OTHER, N_("some cache")},
    {FW_LEVEL_MSC, FW_TIER_OTHER, N_("memory-side cache")},
    {FW_LEVEL_RAM, FW_TIER_RAM, "RAM"},
    {FW_LEVEL_CXL, FW_TIER_OTHER, "CXL"},
    {FW_LEVEL_PMEM, FW_TIER_OTHER, "PMEM"},
    {FW_LEVEL_UNCACHED, FW_TIER_OTHER, N_("uncached")},
    {FW_LEVEL_IO, FW_TIER_OTHER, "I/O"},
    {FW_LEVEL_NA, FW_TIER_UNKNOWN, N_("level unknown")},
};

static guint
rank_of(guint64 data_src)
{
  static const guint8 by_level[] = {14, 1, 3, 5, 6, 4, 8, 0, 12, 10, 13, 7, 2, 9, 11, 14};

  return by_level[fw_data_src_level(data_src)];
}

static gboolean
is_remote(guint64 data_src)
{
  return (data_src >> PERF_MEM_REMOTE_SHIFT) & 1;
}

FwTier
fw_tier_of(guint64 data_src)
{
  return is_remote(data_src) ? FW_TIER_REMOTE : ranks[rank_of(data_src)].tier;
}

const char *
fw_tier_title(FwTier tier)
{
  const char *const titles[] = {"L1",  "LFB",       "L2",       "L3",
                                "RAM", _("Remote"), _("Other"), _("Level unknown")};

  return titles[tier];
}

const char *
fw_access_title(FwAccessClass access)
{
  return access == FW_LOAD ? _("Load") : access == FW_STORE ? _("Store") : _("Other or unknown");
}

const char *
fw_access_clause(FwAccessClass access)
{
  return access == FW_LOAD    ? "mem_op == load"
         : access == FW_STORE ? "mem_op == store"
                              : "!(mem_op == load || mem_op == store)";
}

guint
fw_route_of(guint64 data_src)
{
  return fw_access_class(data_src) * 32 + rank_of(data_src) * 2 + is_remote(data_src);
}

static const char *
level_word(guint route)
{
  return fw_data_src_word((guint64)ranks[route % 32 / 2].level << PERF_MEM_LVLNUM_SHIFT,
                          FW_FIELD_MEM_LVL);
}

char *
fw_route_title(guint route)
{
  return g_strdup_printf(route % 2 ? _("%s, %s (remote)") : "%s, %s", fw_access_title(route / 32),
                         _(ranks[route % 32 / 2].title));
}

char *
fw_route_clause(guint route)
{
  FwTier tier = ranks[route % 32 / 2].tier;

  /* This form also holds for a sample without any data source. */
  if (tier == FW_TIER_UNKNOWN && route / 32 == FW_OTHER_ACCESS)
    return g_strconcat(fw_access_clause(route / 32), " && !(mem_lvl != na)", NULL);
  return g_strdup_printf("%s && mem_lvl == %s%s", fw_access_clause(route / 32), level_word(route),
                         route % 2                                      ? " && mem_remote == 1"
                         : tier < FW_TIER_L3 || tier == FW_TIER_UNKNOWN ? ""
                                                                        : " && mem_remote == 0");
}

FwCell *
fw_tally_put(const FwTally *tally, const FwSelection *selection, FwCell *cells)
{
  gboolean has_kinds = tally->accesses[FW_OTHER_ACCESS] < tally->samples;

  *cells++ = FW_NUMBER(tally->samples);
  *cells++ = FW_SHARE(tally->samples, selection->n_samples);
  *cells++ = fw_optional_cell(has_kinds, tally->accesses[FW_LOAD]);
  *cells++ = fw_optional_cell(has_kinds, tally->accesses[FW_STORE]);
  *cells++ = fw_optional_cell(fw_event_has_levels(selection->event), tally->hitm);
  *cells++ = FW_NUMBER(tally->weighed);
  *cells++ = (FwCell){tally->weighed > 0, .real = (double)tally->latency / MAX(tally->weighed, 1)};
  return cells;
}

typedef struct {
  guint route;
  FwTally tally;
  guint32 locked, with_address;
} Row;

static const FwColumn columns[] = {
    {"mem_op", N_("Access"), FW_CELL_TEXT},
    {"mem_lvl", N_("Level"), FW_CELL_TEXT},
    {"remote", NULL, FW_CELL_COUNT},
    {"locked", N_("Locked"), FW_CELL_COUNT, FW_BIT(DATA_SRC)},
    {"with_address", N_("With Address"), FW_CELL_COUNT},
    FW_TALLY_COLUMNS,
    {"description", N_("Meaning"), FW_CELL_TEXT},
    {NULL},
};

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  static const char *const operations[] = {"load", "store", "na"};
  const Row *row = &g_array_index(table->rows, Row, index);

  cells[0] = fw_text_cell(operations[row->route / 32]);
  cells[1] = fw_text_cell(level_word(row->route));
  cells[2] = fw_optional_cell(fw_event_has_levels(table->selection->event), row->route % 2);
  cells[3] = fw_optional_cell(row->route / 32 != FW_OTHER_ACCESS, row->locked);
  cells[4] = FW_NUMBER(row->with_address);
  *fw_tally_put(&row->tally, table->selection, cells + 5) = fw_text_cell(table->texts[index]);
}

static char *
get_clause(const FwTable *table, guint row)
{
  return fw_route_clause(g_array_index(table->rows, Row, row).route);
}

FwTable *
fw_levels_table(FwSelection *given)
{
  static const FwTableKind kind = {columns, get_row, get_clause};
  g_autoptr(FwSelection) selection = fw_selection_for_memory(given);
  const FwProfile *profile = selection->profile;
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
  Row all[FW_N_ROUTES] = {{0}};
  FwTable *table;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 source = fw_profile_data_src(profile, sample);
    Row *row = &all[fw_route_of(source)];

    fw_tally_add(&row->tally, profile, sample);
    row->locked += (source & FW_DATA_SRC_LOCKED) != 0;
    row->with_address += fw_profile_has(profile, sample, FW_FIELD_ADDR);
  }
  for (guint route = 0; route < FW_N_ROUTES; route++) {
    all[route].route = route;
    if (all[route].tally.samples)
      g_array_append_val(rows, all[route]);
  }
  table = fw_table_new(&kind, selection, rows);
  table->texts = g_new(const char *, rows->len);
  for (guint i = 0; i < rows->len; i++)
    table->texts[i] = fw_table_keep(table, fw_route_title(g_array_index(rows, Row, i).route));
  return table;
}
