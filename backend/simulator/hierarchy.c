/* A miss fills the line into every level that it passed, and no level evicts from another. That is
 * cachegrind's model with one more level, so the two can be compared.
 *
 * Cores are kept coherent by invalidation. A store removes the line from all other cores. A load
 * that misses its own core takes the line from a core that has modified it, and leaves both copies
 * clean.
 *
 * Searching every core for every miss would make the cost grow with the number of threads. So a
 * table counts the private caches that hold each line, indexed by the line's low bits. Lines that
 * share a counter only cause a search that finds nothing. A process with one thread keeps no such
 * table, and no marks on modified lines. */
#include "simulator/hierarchy.h"

#define TLB_WAYS 12
#define HOLDER_COUNTERS (1UL << 21)

FwCore *fw_running_core;
Bool fw_cores_may_share;

static FwGeometry l1_geometry, l2_geometry;
static FwCache l3;
static FwCore **core_of_thread; /* by ThreadId */
static FwCore **cores;
static UInt n_cores;
static UShort *holder_counts;

void
fw_hierarchy_init(FwGeometry l1, FwGeometry l2, FwGeometry shared)
{
  l1_geometry = l1;
  l2_geometry = l2;
  fw_cache_init(&l3, shared);
  core_of_thread = VG_(calloc)("fw.cores", VG_N_THREADS, sizeof(FwCore *));
  cores = VG_(calloc)("fw.cores", VG_N_THREADS, sizeof(FwCore *));
}

static UShort *
holders_of(UWord line)
{
  return &holder_counts[line % HOLDER_COUNTERS];
}

static void
count_contents(const FwCache *cache, Int change)
{
  for (SizeT i = 0; i < (SizeT)cache->n_sets * cache->n_ways; i++)
    if (cache->entries[i] != FW_EMPTY_ENTRY)
      *holders_of(fw_entry_line(cache->entries[i])) += change;
}

static void
count_core(const FwCore *core, Int change)
{
  count_contents(&core->l1, change);
  count_contents(&core->l2, change);
}

static FwCore *
add_core(void)
{
  FwCore *core = VG_(calloc)("fw.core", 1, sizeof *core);
  FwGeometry tlb = {.n_sets = FW_SIMULATED_TLB_ENTRIES / TLB_WAYS, .n_ways = TLB_WAYS};

  fw_cache_init(&core->l1, l1_geometry);
  fw_cache_init(&core->l2, l2_geometry);
  fw_cache_init(&core->tlb, tlb);
  if (n_cores == 1 && !fw_cores_may_share) {
    fw_cores_may_share = True;
    holder_counts = VG_(calloc)("fw.holders", HOLDER_COUNTERS, sizeof *holder_counts);
    count_core(cores[0], 1);
  }
  cores[n_cores++] = core;
  return core;
}

void
fw_hierarchy_switch_to(ThreadId thread)
{
  if (!core_of_thread[thread])
    core_of_thread[thread] = add_core();
  fw_running_core = core_of_thread[thread];
}

void
fw_hierarchy_end_thread(ThreadId thread)
{
  FwCore *core = core_of_thread[thread];

  if (!core)
    return;
  core_of_thread[thread] = NULL;
  for (UInt i = 0; i < n_cores; i++)
    if (cores[i] == core)
      cores[i] = cores[--n_cores];
  if (fw_cores_may_share)
    count_core(core, -1);
  if (fw_running_core == core)
    fw_running_core = NULL;
  fw_cache_clear(&core->l1);
  fw_cache_clear(&core->l2);
  fw_cache_clear(&core->tlb);
  VG_(free)(core);
}

/* What the other cores had of a line. Later ones take precedence. */
typedef enum { NO_COPY, CLEAN_COPY, MODIFIED_COPY } Copy;

/* A store removes @cache's copy of @line, and a load leaves it clean. */
static Copy
snoop_cache(FwCache *cache, UWord line, Bool is_store)
{
  UWord *entry = fw_cache_find(cache, line);
  Copy copy;

  if (!entry)
    return NO_COPY;
  copy = *entry & FW_ENTRY_MODIFIED ? MODIFIED_COPY : CLEAN_COPY;
  if (is_store) {
    fw_cache_remove(cache, entry);
    --*holders_of(line);
  } else {
    *entry &= ~FW_ENTRY_MODIFIED;
  }
  return copy;
}

/* @own_copies is how many of the running core's caches hold @line. */
static Copy
snoop_other_cores(UWord line, Bool is_store, UInt own_copies)
{
  Copy found = NO_COPY;

  for (UInt i = 0; i<n_cores && * holders_of(line)> own_copies; i++) {
    Copy in_l1, in_l2;

    if (cores[i] == fw_running_core)
      continue;
    in_l1 = snoop_cache(&cores[i]->l1, line, is_store);
    in_l2 = snoop_cache(&cores[i]->l2, line, is_store);
    found = FW_MAX(found, FW_MAX(in_l1, in_l2));
    /* A modified line has no other holder, so a load need not look further. */
    if (found != NO_COPY && !is_store)
      break;
  }
  return found;
}

/* Makes the running core the only holder of @line, which is in its L1. */
static Copy
take_ownership(UWord line)
{
  UWord *in_l1 = fw_cache_set(&fw_running_core->l1, line);
  UWord *in_l2;

  if (*in_l1 & FW_ENTRY_MODIFIED)
    return NO_COPY;
  *in_l1 |= FW_ENTRY_MODIFIED;
  in_l2 = fw_cache_find(&fw_running_core->l2, line);
  if (in_l2)
    *in_l2 |= FW_ENTRY_MODIFIED;
  return snoop_other_cores(line, True, in_l2 ? 2 : 1);
}

FwOutcome
fw_hierarchy_store_to_l1(UWord line)
{
  Bool was_shared = take_ownership(line) != NO_COPY;

  return (FwOutcome){.served_by = was_shared ? FW_SERVED_BY_OTHER_CORE : FW_SERVED_BY_L1};
}

static void
count_fill(UWord line, UWord evicted)
{
  ++*holders_of(line);
  if (evicted != FW_NO_LINE)
    --*holders_of(evicted);
}

/* Corrects @outcome, which is what a lone core would have met, by what the other cores hold. */
static void
keep_coherent(UWord line, Bool is_store, FwOutcome *outcome)
{
  Copy copy = NO_COPY;

  if (is_store)
    copy = take_ownership(line);
  else if (outcome->served_by != FW_SERVED_BY_L2)
    copy = snoop_other_cores(line, False, 2);

  if (copy == MODIFIED_COPY)
    *outcome = (FwOutcome){.served_by = FW_SERVED_BY_OTHER_CORE, .flags = FW_ACCESS_WAS_MODIFIED};
  else if (copy == CLEAN_COPY && is_store)
    outcome->served_by = FW_SERVED_BY_OTHER_CORE;
  else if (copy == CLEAN_COPY)
    outcome->served_by = FW_SERVED_BY_L3;
}

FwOutcome
fw_hierarchy_miss_l1(UWord line, UWord evicted_from_l1, Bool is_store, Addr ip)
{
  FwCore *core = fw_running_core;
  FwOutcome outcome = {.served_by = FW_SERVED_BY_L2};
  UWord evicted_from_l2 = FW_NO_LINE;
  UWord unused;

  if (!fw_cache_use(&core->l2, line, &evicted_from_l2))
    outcome.served_by = fw_cache_use(&l3, line, &unused) ? FW_SERVED_BY_L3 : FW_SERVED_BY_RAM;

  if (fw_cores_may_share) {
    count_fill(line, evicted_from_l1);
    if (outcome.served_by != FW_SERVED_BY_L2)
      count_fill(line, evicted_from_l2);
    keep_coherent(line, is_store, &outcome);
  }

  if (fw_prefetcher_observe(&core->prefetcher, ip, line))
    outcome.flags |= FW_ACCESS_IS_PREFETCHED;
  if (!fw_cache_use(&core->tlb, line >> (FW_PAGE_SHIFT - FW_LINE_SHIFT), &unused))
    outcome.flags |= FW_ACCESS_MISSED_TLB;
  return outcome;
}
