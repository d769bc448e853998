/* Sorts accesses by their kind and by the memory that served them. Any thread. */
#pragma once

#include "analysis/tables/table.h"
#include "model/perf-abi.h"

typedef enum { FW_LOAD, FW_STORE, FW_OTHER_ACCESS, FW_N_ACCESSES } FwAccessClass;

/* The levels, coarse enough to have a colour each. */
typedef enum {
  FW_TIER_L1,
  FW_TIER_LFB,
  FW_TIER_L2,
  FW_TIER_L3,
  FW_TIER_RAM,
  FW_TIER_REMOTE,
  FW_TIER_OTHER,
  FW_TIER_UNKNOWN,
  FW_N_TIERS
} FwTier;

static inline guint64
fw_profile_data_src(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_DATA_SRC);
}

static inline FwAccessClass
fw_access_class(guint64 data_src)
{
  return data_src & PERF_MEM_OP_LOAD    ? FW_LOAD
         : data_src & PERF_MEM_OP_STORE ? FW_STORE
                                        : FW_OTHER_ACCESS;
}

static inline gboolean
fw_is_hitm(guint64 data_src)
{
  return (fw_data_src_part(data_src, FW_FIELD_MEM_SNOOP) & PERF_MEM_SNOOP_HITM) != 0;
}

FwTier fw_tier_of(guint64 data_src);
const char *fw_tier_title(FwTier tier);
const char *fw_access_title(FwAccessClass access);
const char *fw_access_clause(FwAccessClass access);

/* A route is a kind of access, a level and whether it was remote. Their numbers put loads first,
 * and near levels before far ones. */
#define FW_N_ROUTES (FW_N_ACCESSES * 32)
guint fw_route_of(guint64 data_src);
char *fw_route_title(guint route);
char *fw_route_clause(guint route);

/* What some samples have in common. */
typedef struct {
  guint32 samples, hitm;
  guint32 accesses[FW_N_ACCESSES];
  guint32 weighed; /* those that have a latency */
  guint64 latency;
} FwTally;

static inline void
fw_tally_add(FwTally *tally, const FwProfile *profile, guint32 sample)
{
  guint64 source = fw_profile_data_src(profile, sample),
          latency = fw_profile_latency(profile, sample);

  tally->samples++;
  tally->hitm += fw_is_hitm(source);
  tally->accesses[fw_access_class(source)]++;
  tally->weighed += latency != 0;
  tally->latency += latency;
}

/* What only the hardware measures stays empty for other sources. */
#define FW_TALLY_COLUMNS                                                                           \
  {"samples", N_("Samples"), FW_CELL_COUNT}, {"percent", N_("Share"), FW_CELL_SHARE},              \
      {"loads", N_("Loads"), FW_CELL_COUNT, FW_BIT(DATA_SRC)},                                     \
      {"stores", N_("Stores"), FW_CELL_COUNT, FW_BIT(DATA_SRC)},                                   \
      {"hitm", N_("HITM"), FW_CELL_COUNT, FW_BIT(WEIGHT)}, {"with_latency", NULL, FW_CELL_COUNT},  \
  {                                                                                                \
    "mean_latency", N_("Mean Cycles"), FW_CELL_REAL, FW_BIT(WEIGHT)                                \
  }

/* Returns the cell after them. */
FwCell *fw_tally_put(const FwTally *tally, const FwSelection *selection, FwCell *cells);

/* A row for each route. */
FwTable *fw_levels_table(FwSelection *selection);
