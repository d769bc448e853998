/* Classifies a memory access by its kind and by the memory that served it. Both are read from the
 * sample's data source, perf's `data_src`, and from its `prefetched`. Any thread. */
#pragma once

#include "model/perf-abi.h"
#include "model/profile.h"

#define FW_LINE_BITS 6
#define FW_LINE_BYTES (1 << FW_LINE_BITS)

typedef enum { FW_LOAD, FW_STORE, FW_OTHER_ACCESS, FW_N_ACCESSES } FwAccessClass;

/* The memory levels from near to far, grouped coarsely enough to have a colour each. The
 * prefetched ones and FW_TIER_OTHER_CORE occur only in a simulation. */
typedef enum {
  FW_TIER_L1,
  FW_TIER_LFB,
  FW_TIER_L2_PREFETCHED,
  FW_TIER_L2,
  FW_TIER_L3_PREFETCHED,
  FW_TIER_L3,
  FW_TIER_OTHER_CORE,
  FW_TIER_RAM_PREFETCHED,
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
  if (data_src & PERF_MEM_OP_LOAD)
    return FW_LOAD;
  if (data_src & PERF_MEM_OP_STORE)
    return FW_STORE;
  return FW_OTHER_ACCESS;
}

/* Whether the access found its line modified in another core's cache. */
static inline gboolean
fw_is_hitm(guint64 data_src)
{
  return (fw_data_src_part(data_src, FW_FIELD_MEM_SNOOP) & PERF_MEM_SNOOP_HITM) != 0;
}

/* The kernel lives in the upper half of the address space, which all processes share. */
static inline gboolean
fw_is_kernel_data(guint64 address)
{
  return address > G_MAXINT64;
}

/* Whether the access found no translation of its address in the TLB. */
static inline gboolean
fw_is_tlb_miss(guint64 data_src)
{
  return (fw_data_src_part(data_src, FW_FIELD_MEM_DTLB) & PERF_MEM_TLB_MISS) != 0;
}

FwTier fw_profile_tier(const FwProfile *profile, guint32 sample);

/* The tier of the level alone, as `mem_lvl` names it. So FW_TIER_RAM_PREFETCHED gives FW_TIER_RAM,
 * and FW_TIER_OTHER_CORE gives FW_TIER_L3. */
FwTier fw_tier_plain(FwTier tier);
const char *fw_tier_title(FwTier tier);

/* A filter for the samples of @tier in a simulation. */
char *fw_simulated_tier_clause(FwTier tier);

const char *fw_access_title(FwAccessClass access);
const char *fw_access_clause(FwAccessClass access);

/* How the data came from its level. The first three are the simulator's, and the hardware has the
 * last two. */
typedef enum {
  FW_ROUTE_PREFETCHED, /* a miss that a stride prefetcher would hide */
  FW_ROUTE_ON_DEMAND,
  FW_ROUTE_OTHER_CORE, /* which had modified the line, or had to give it up for a store */
  FW_ROUTE_LOCAL,
  FW_ROUTE_REMOTE,
  FW_N_ROUTES
} FwRoute;

/* A row of the Levels view: a kind of access, and the exact level that served it. */
typedef struct {
  FwAccessClass access;
  guint rank; /* of the level, from near to far */
  FwRoute route;
} FwAccessLevel;

#define FW_N_LEVEL_RANKS 15

/* Access levels are numbered, so that they can index an array. Loads come before stores, near
 * levels before far ones, and routes are in their own order. */
#define FW_N_ACCESS_LEVELS (FW_N_ACCESSES * FW_N_LEVEL_RANKS * FW_N_ROUTES)
guint fw_access_level_number(const FwProfile *profile, guint32 sample);
FwAccessLevel fw_access_level_from_number(guint number);

FwTier fw_access_level_tier(FwAccessLevel level);

/* The filter language's word for the level alone, such as "l2". */
const char *fw_access_level_word(FwAccessLevel level);
char *fw_access_level_title(FwAccessLevel level);
char *fw_access_level_clause(FwAccessLevel level);
