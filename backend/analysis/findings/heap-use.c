/* Heap sites whose bytes and accesses are out of proportion: much memory without a sampled access,
 * and little memory that takes the misses.
 *
 * Each errs against itself. A site is large by the bytes that it held on average, so a block that
 * was there for a moment is not. It is small by the most that it held at once, and by as much more
 * as the drawing of blocks may have hidden. */
#include "analysis/findings/checks.h"
#include "analysis/findings/words.h"
#include "analysis/heap/peak.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "analysis/memory/site-uses.h"
#include "base/text.h"

#include <math.h>

#define MAX_FINDINGS 3

#define LEAST_IDLE_BYTES (1024 * 1024ULL)
#define LEAST_IDLE_SHARE 0.1
/* A drawn block stands for at least the heap's period, so one of them is no evidence. */
#define LEAST_IDLE_PERIODS 8

#define LEAST_MISS_SHARE 0.3
#define MOST_SMALL_SHARE 0.05
#define LEAST_MISS_WEIGHT 0.1
#define LEAST_SIMULATED_MISSES 50000

typedef struct {
  FwSearch *search;
  const FwSiteUses *uses;
  guint64 peak_bytes; /* of the whole heap */
} Check;

static gboolean
is_idle(const Check *check, const FwSiteUse *use)
{
  guint64 period = check->uses->blocks->event->period;

  return use->verdict == FW_SITE_NO_SAMPLED_ACCESS &&
         use->mean_bytes >= MAX(LEAST_IDLE_BYTES, LEAST_IDLE_PERIODS * period) &&
         fw_ratio(use->mean_bytes, check->peak_bytes) >= LEAST_IDLE_SHARE;
}

/* Such as "4 MiB", or "about 4 MiB". */
static char *
describe_bytes(const Check *check, guint64 bytes)
{
  g_autofree char *size = fw_format_size(bytes);

  if (!fw_profile_heap_is_sampled(check->uses->blocks->profile))
    return g_steal_pointer(&size);
  return g_strdup_printf(_("about %s"), size);
}

static void
add_idle(const Check *check, const FwSiteUse *use)
{
  const FwSiteUses *uses = check->uses;
  gboolean is_sampled = fw_profile_heap_is_sampled(uses->blocks->profile);
  g_autofree char *name = fw_prose_name(use->name);
  g_autofree char *bytes = describe_bytes(check, use->peak_bytes);
  g_autofree char *n_accesses = fw_format_count(uses->accesses->n_samples);
  FwFinding finding = {
      .kind = "idle-memory",
      .title = _("Memory without accesses"),
      .subject = g_strdup(use->name),
      .sentence = g_strdup_printf(_("%s holds %s, and has no sampled access."), name, bytes),
      .evidence = g_strdup_printf(
          _("None of the %s samples of accesses is in its blocks. They may still be used rarely, "
            "or by the kernel."),
          n_accesses),
      .advice = _("Allocate it when it is needed, or make it smaller. Pages that were never "
                  "written take no RAM."),
      .part = MIN(use->peak_bytes, check->peak_bytes),
      .whole = check->peak_bytes,
      .measure = g_strdup(_("of the heap’s peak")),
      .n_samples = use->n_blocks,
      .basis = is_sampled ? FW_BASIS_ESTIMATED : fw_basis_of_addresses(uses->accesses->event),
      .view = "allocations",
      .filter = fw_object_clause(use->name),
      .object = use->name,
  };

  fw_search_add(check->search, uses->blocks, finding);
}

/* A site that holds this much is drawn 19 times in 20. */
static guint64
most_bytes(const Check *check, const FwSiteUse *use)
{
  double period = (double)check->uses->blocks->event->period;

  if (!fw_profile_heap_is_sampled(check->uses->blocks->profile))
    return use->peak_bytes;
  return use->peak_bytes + (guint64)(3 * period + 2 * sqrt(period * (double)use->peak_bytes));
}

static gboolean
takes_the_misses(const Check *check, const FwSiteUse *use)
{
  const FwSiteUses *uses = check->uses;
  guint64 misses = fw_level_mix_misses(&use->levels);
  FwLevelMix only_misses = {0};

  if (use->verdict != FW_SITE_ACCESSED || use->n_miss_samples < FW_LEAST_EVIDENCE)
    return FALSE;
  if (fw_event_is_simulated(uses->accesses->event) && misses < LEAST_SIMULATED_MISSES)
    return FALSE;
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    if (fw_tier_is_miss(tier))
      only_misses.costs[tier] = use->levels.costs[tier];
  return fw_ratio(misses, fw_level_mix_misses(&uses->levels)) >= LEAST_MISS_SHARE &&
         (double)most_bytes(check, use) <= MOST_SMALL_SHARE * (double)check->peak_bytes &&
         fw_search_weigh(check->search, &only_misses) >= LEAST_MISS_WEIGHT;
}

static void
add_small(const Check *check, const FwSiteUse *use)
{
  const FwSiteUses *uses = check->uses;
  guint64 misses = fw_level_mix_misses(&use->levels);
  guint64 all_misses = fw_level_mix_misses(&uses->levels);
  g_autofree char *name = fw_prose_name(use->name);
  g_autofree char *bytes = fw_format_size(most_bytes(check, use));
  g_autofree char *peak = describe_bytes(check, check->peak_bytes);
  g_autofree char *share = fw_format_share(misses, all_misses);
  FwFinding finding = {
      .kind = "small-site-misses",
      .title = _("Misses in a small site"),
      .subject = g_strdup(use->name),
      .sentence = g_strdup_printf(_("%s takes %s of the cache misses, though it holds at most %s."),
                                  name, share, bytes),
      .evidence = fw_describe_evidence(uses->accesses, use->n_miss_samples),
      .advice = _("So little data is cheap to rearrange. Allocate its blocks together, make them "
                  "smaller, or visit them in the order in which they lie."),
      .part = misses,
      .whole = all_misses,
      .measure = g_strdup(_("of the cache misses")),
      .n_samples = use->n_miss_samples,
      .rank = fw_search_weigh(check->search, &use->levels),
      .view = "objects",
      .filter = fw_object_clause(use->name),
      .object = use->name,
  };

  fw_prose_append(&finding.evidence, _("The heap’s peak is %s."), peak);
  fw_search_add(check->search, uses->accesses, finding);
}

static int
largest_first(gconstpointer left, gconstpointer right)
{
  const FwSiteUse *a = *(FwSiteUse *const *)left, *b = *(FwSiteUse *const *)right;

  return FW_COMPARE(b->mean_bytes, a->mean_bytes);
}

static void
look_for_idle(const Check *check)
{
  const GArray *sites = check->uses->sites;
  g_autoptr(GPtrArray) idle = g_ptr_array_new();
  g_autofree char *named = fw_format_size(check->uses->named_bytes);

  for (guint i = 0; i < sites->len; i++)
    if (is_idle(check, &g_array_index(sites, FwSiteUse, i)))
      g_ptr_array_add(idle, &g_array_index(sites, FwSiteUse, i));
  g_ptr_array_sort(idle, largest_first);
  for (guint i = 0; i < MIN(idle->len, MAX_FINDINGS); i++)
    add_idle(check, idle->pdata[i]);

  if (idle->len == 0)
    fw_search_remark(check->search, FW_OUTCOME_CLEAR,
                     _("No large site that was followed is without a sampled access."));
  if (check->uses->named_bytes > FW_HEAP_EVERY_BLOCK)
    fw_search_remark(check->search, FW_OUTCOME_UNKNOWN,
                     _("The accesses to blocks under %s were not followed. Record with "
                       "--allocations=1."),
                     named);
}

static void
look_for_small(const Check *check)
{
  const GArray *sites = check->uses->sites;
  guint n_found = 0;

  /* The check of cache misses says so if there are no levels. */
  if (fw_level_mix_total(&check->uses->levels) == check->uses->levels.costs[FW_TIER_UNKNOWN])
    return;
  for (guint i = 0; i < sites->len; i++) {
    if (takes_the_misses(check, &g_array_index(sites, FwSiteUse, i))) {
      add_small(check, &g_array_index(sites, FwSiteUse, i));
      n_found++;
    }
  }
  if (n_found == 0)
    fw_search_remark(check->search, FW_OUTCOME_CLEAR, _("No small site takes the misses."));
}

static const FwSelection *
find_heap(const FwSearch *search)
{
  for (guint i = 0; i < search->selections->len; i++) {
    const FwSelection *selection = search->selections->pdata[i];

    if (fw_profile_is_heap_event(selection->profile, selection->event))
      return selection;
  }
  return NULL;
}

void
fw_check_heap_use(FwSearch *search)
{
  const FwSelection *heap = find_heap(search);
  g_autoptr(FwSiteUses) uses = NULL;
  Check check = {.search = search};

  /* With only its own event, the heap has no accesses beside it. */
  if (!heap || (search->selections->len == 1 && heap->profile->events->len > 1))
    return;
  if (!fw_search_has_addresses(search))
    return;
  uses = fw_site_uses_new(heap->profile);
  if (!uses->accesses)
    return;
  if (fw_is_narrowed(heap) || fw_site_uses_are_narrowed(uses)) {
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("Bytes are compared with accesses only where no filter has left any out."));
    return;
  }
  check.uses = uses;
  check.peak_bytes = fw_heap_find_peak(uses->blocks).bytes;
  look_for_idle(&check);
  look_for_small(&check);
}
