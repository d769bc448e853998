#include "analysis/memory/access.h"

/* The kernel numbers levels in the order in which they were invented. These go from near to far. */
typedef enum {
  RANK_L0,
  RANK_L1,
  RANK_LFB,
  RANK_L2,
  RANK_L2_MHB,
  RANK_L3,
  RANK_L4,
  RANK_ANY_CACHE,
  RANK_MSC,
  RANK_RAM,
  RANK_CXL,
  RANK_PMEM,
  RANK_UNCACHED,
  RANK_IO,
  RANK_UNKNOWN,
  N_RANKS
} Rank;

G_STATIC_ASSERT(N_RANKS == FW_N_LEVEL_RANKS);

static const struct {
  guint level;
  FwTier tier;
  const char *title;
} ranks[N_RANKS] = {
    [RANK_L0] = {.level = FW_LEVEL_L0, .tier = FW_TIER_L1, .title = "L0"},
    [RANK_L1] = {.level = FW_LEVEL_L1, .tier = FW_TIER_L1, .title = "L1"},
    [RANK_LFB] = {.level = FW_LEVEL_LFB, .tier = FW_TIER_LFB, .title = "LFB"},
    [RANK_L2] = {.level = FW_LEVEL_L2, .tier = FW_TIER_L2, .title = "L2"},
    [RANK_L2_MHB] = {.level = FW_LEVEL_L2_MHB,
                     .tier = FW_TIER_OTHER,
                     .title = N_("L2 miss buffer")},
    [RANK_L3] = {.level = FW_LEVEL_L3, .tier = FW_TIER_L3, .title = "L3"},
    [RANK_L4] = {.level = FW_LEVEL_L4, .tier = FW_TIER_OTHER, .title = "L4"},
    [RANK_ANY_CACHE] = {.level = FW_LEVEL_ANY_CACHE,
                        .tier = FW_TIER_OTHER,
                        .title = N_("some cache")},
    [RANK_MSC] = {.level = FW_LEVEL_MSC, .tier = FW_TIER_OTHER, .title = N_("memory-side cache")},
    [RANK_RAM] = {.level = FW_LEVEL_RAM, .tier = FW_TIER_RAM, .title = "RAM"},
    [RANK_CXL] = {.level = FW_LEVEL_CXL, .tier = FW_TIER_OTHER, .title = "CXL"},
    [RANK_PMEM] = {.level = FW_LEVEL_PMEM, .tier = FW_TIER_OTHER, .title = "PMEM"},
    [RANK_UNCACHED] = {.level = FW_LEVEL_UNCACHED, .tier = FW_TIER_OTHER, .title = N_("uncached")},
    [RANK_IO] = {.level = FW_LEVEL_IO, .tier = FW_TIER_OTHER, .title = "I/O"},
    [RANK_UNKNOWN] = {.level = FW_LEVEL_NA, .tier = FW_TIER_UNKNOWN, .title = N_("level unknown")},
};

/* This runs for every sample, so it has a table of its own and does not search `ranks`. */
static Rank
rank_of(guint64 data_src)
{
  static const guint8 by_level[FW_LEVEL_NA + 1] = {
      [0] = RANK_UNKNOWN,
      [FW_LEVEL_L1] = RANK_L1,
      [FW_LEVEL_L2] = RANK_L2,
      [FW_LEVEL_L3] = RANK_L3,
      [FW_LEVEL_L4] = RANK_L4,
      [FW_LEVEL_L2_MHB] = RANK_L2_MHB,
      [FW_LEVEL_MSC] = RANK_MSC,
      [FW_LEVEL_L0] = RANK_L0,
      [FW_LEVEL_UNCACHED] = RANK_UNCACHED,
      [FW_LEVEL_CXL] = RANK_CXL,
      [FW_LEVEL_IO] = RANK_IO,
      [FW_LEVEL_ANY_CACHE] = RANK_ANY_CACHE,
      [FW_LEVEL_LFB] = RANK_LFB,
      [FW_LEVEL_RAM] = RANK_RAM,
      [FW_LEVEL_PMEM] = RANK_PMEM,
      [FW_LEVEL_NA] = RANK_UNKNOWN,
  };

  return by_level[fw_data_src_level(data_src)];
}

static FwRoute
route_of(const FwProfile *profile, guint32 sample, guint64 data_src)
{
  const guint found_in_other_core = PERF_MEM_SNOOP_HIT | PERF_MEM_SNOOP_HITM;

  /* Every simulated sample has this field, and no other sample has. */
  if (!fw_profile_has(profile, sample, FW_FIELD_PREFETCHED))
    return (data_src >> PERF_MEM_REMOTE_SHIFT) & 1 ? FW_ROUTE_REMOTE : FW_ROUTE_LOCAL;
  if (fw_profile_value(profile, sample, FW_FIELD_PREFETCHED))
    return FW_ROUTE_PREFETCHED;
  if (fw_data_src_snoop(data_src) & found_in_other_core)
    return FW_ROUTE_OTHER_CORE;
  return FW_ROUTE_ON_DEMAND;
}

static FwAccessLevel
level_of(const FwProfile *profile, guint32 sample)
{
  guint64 data_src = fw_profile_data_src(profile, sample);

  return (FwAccessLevel){
      .access = fw_access_class(data_src),
      .rank = rank_of(data_src),
      .route = route_of(profile, sample, data_src),
  };
}

static FwTier
prefetched_tier(FwTier tier)
{
  switch (tier) {
  case FW_TIER_L2:
    return FW_TIER_L2_PREFETCHED;
  case FW_TIER_L3:
    return FW_TIER_L3_PREFETCHED;
  case FW_TIER_RAM:
    return FW_TIER_RAM_PREFETCHED;
  default:
    return tier;
  }
}

FwTier
fw_access_level_tier(FwAccessLevel level)
{
  switch (level.route) {
  case FW_ROUTE_PREFETCHED:
    return prefetched_tier(ranks[level.rank].tier);
  case FW_ROUTE_OTHER_CORE:
    return FW_TIER_OTHER_CORE;
  case FW_ROUTE_REMOTE:
    return FW_TIER_REMOTE;
  default:
    return ranks[level.rank].tier;
  }
}

FwTier
fw_profile_tier(const FwProfile *profile, guint32 sample)
{
  return fw_access_level_tier(level_of(profile, sample));
}

FwTier
fw_tier_plain(FwTier tier)
{
  switch (tier) {
  case FW_TIER_L2_PREFETCHED:
    return FW_TIER_L2;
  case FW_TIER_L3_PREFETCHED:
  case FW_TIER_OTHER_CORE:
    return FW_TIER_L3;
  case FW_TIER_RAM_PREFETCHED:
    return FW_TIER_RAM;
  default:
    return tier;
  }
}

const char *
fw_tier_title(FwTier tier)
{
  static const char *const titles[FW_N_TIERS] = {
      [FW_TIER_L1] = "L1",
      [FW_TIER_LFB] = "LFB",
      [FW_TIER_L2_PREFETCHED] = N_("L2 prefetched"),
      [FW_TIER_L2] = "L2",
      [FW_TIER_L3_PREFETCHED] = N_("L3 prefetched"),
      [FW_TIER_L3] = "L3",
      [FW_TIER_OTHER_CORE] = N_("Other core"),
      [FW_TIER_RAM_PREFETCHED] = N_("RAM prefetched"),
      [FW_TIER_RAM] = "RAM",
      [FW_TIER_REMOTE] = N_("Remote"),
      [FW_TIER_OTHER] = N_("Other"),
      [FW_TIER_UNKNOWN] = N_("Level unknown"),
  };

  return _(titles[tier]);
}

const char *
fw_access_title(FwAccessClass access)
{
  switch (access) {
  case FW_LOAD:
    return _("Load");
  case FW_STORE:
    return _("Store");
  default:
    return _("Other or unknown");
  }
}

const char *
fw_access_clause(FwAccessClass access)
{
  switch (access) {
  case FW_LOAD:
    return "mem_op == load";
  case FW_STORE:
    return "mem_op == store";
  default:
    return "!(mem_op == load || mem_op == store)";
  }
}

guint
fw_access_level_number(const FwProfile *profile, guint32 sample)
{
  FwAccessLevel level = level_of(profile, sample);

  return (level.access * N_RANKS + level.rank) * FW_N_ROUTES + level.route;
}

FwAccessLevel
fw_access_level_from_number(guint number)
{
  return (FwAccessLevel){
      .access = number / FW_N_ROUTES / N_RANKS,
      .rank = number / FW_N_ROUTES % N_RANKS,
      .route = number % FW_N_ROUTES,
  };
}

const char *
fw_access_level_word(FwAccessLevel level)
{
  guint64 data_src = (guint64)ranks[level.rank].level << PERF_MEM_LVLNUM_SHIFT;

  return fw_data_src_word(data_src, FW_FIELD_MEM_LVL);
}

char *
fw_access_level_title(FwAccessLevel level)
{
  const char *access = fw_access_title(level.access);
  const char *memory = _(ranks[level.rank].title);

  switch (level.route) {
  case FW_ROUTE_PREFETCHED:
    /* Translators: such as “Load, RAM prefetched”. */
    return g_strdup_printf(_("%s, %s prefetched"), access, memory);
  case FW_ROUTE_OTHER_CORE:
    return g_strdup_printf(_("%s, other core"), access);
  case FW_ROUTE_REMOTE:
    return g_strdup_printf(_("%s, %s (remote)"), access, memory);
  default:
    return g_strdup_printf("%s, %s", access, memory);
  }
}

/* It leaves out what the level implies. A hit in L1 is never prefetched, a line from another core
 * counts as L3, and a core's own caches are never remote. */
static const char *
route_clause(FwAccessLevel level)
{
  FwTier tier = ranks[level.rank].tier;

  switch (level.route) {
  case FW_ROUTE_PREFETCHED:
    return " && prefetched";
  case FW_ROUTE_ON_DEMAND:
    if (tier == FW_TIER_L3)
      return " && !prefetched && mem_snoop == none";
    return tier == FW_TIER_L1 ? "" : " && !prefetched";
  case FW_ROUTE_OTHER_CORE:
    return " && !prefetched && mem_snoop != none";
  case FW_ROUTE_REMOTE:
    return " && mem_remote == 1";
  default:
    return tier < FW_TIER_L3 || tier == FW_TIER_UNKNOWN ? "" : " && mem_remote == 0";
  }
}

char *
fw_access_level_clause(FwAccessLevel level)
{
  const char *access = fw_access_clause(level.access);

  /* Unlike `mem_lvl == na`, this also holds for a sample that has no data source at all. */
  if (level.rank == RANK_UNKNOWN && level.access == FW_OTHER_ACCESS)
    return g_strconcat(access, " && !(mem_lvl != na)", NULL);
  return g_strdup_printf("%s && mem_lvl == %s%s", access, fw_access_level_word(level),
                         route_clause(level));
}

char *
fw_simulated_tier_clause(FwTier tier)
{
  FwTier plain = fw_tier_plain(tier);
  FwAccessLevel level = {.route = FW_ROUTE_ON_DEMAND};

  if (tier == FW_TIER_OTHER_CORE)
    level.route = FW_ROUTE_OTHER_CORE;
  else if (tier != plain)
    level.route = FW_ROUTE_PREFETCHED;
  /* The simulator has no L0, which shares the tier of L1. */
  level.rank = RANK_L1;
  while (level.rank < RANK_UNKNOWN && ranks[level.rank].tier != plain)
    level.rank++;
  return g_strdup_printf("mem_lvl == %s%s", fw_access_level_word(level), route_clause(level));
}
