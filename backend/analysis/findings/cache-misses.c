/* Data that the program waits for, because it comes from L3 or from RAM.
 *
 * Most accesses hit L1 even in a program that waits for RAM, so a share of the accesses would hide
 * the trouble. The misses are weighed by how far they went, and must make up a notable part of the
 * weight of all accesses. Misses that a prefetcher would hide do not count. Every program misses
 * while it starts, so a simulation, which counts all accesses, also needs enough misses to take
 * some milliseconds.
 *
 * The hardware counts a line that comes from another core as a miss too. Its remedy is another, and
 * it is left out where a finding of sharing has told of it.
 *
 * If no one object is to blame, but all together miss enough, the finding is about them all. */
#include "analysis/findings/checks.h"
#include "analysis/findings/words.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "base/text.h"

#define LEAST_WEIGHT 0.1
#define LEAST_SIMULATED_MISSES 50000
#define MAX_FINDINGS 3

/* How far a miss went. The farthest comes first. */
typedef struct {
  FwTier tier;
  const char *sentence;       /* it takes the object, and the share of its accesses */
  const char *whole_sentence; /* it takes a share, such as "5% of the accesses" */
} Depth;

static const Depth depths[] = {
    {
        .tier = FW_TIER_REMOTE,
        .sentence = N_("%s is far away: %s of its accesses wait for a remote cache or memory."),
        .whole_sentence = N_("%s wait for a remote cache or memory."),
    },
    {
        .tier = FW_TIER_RAM,
        .sentence = N_("%s misses every cache: %s of its accesses wait for RAM."),
        .whole_sentence = N_("%s miss every cache, and wait for RAM."),
    },
    {
        .tier = FW_TIER_L3,
        .sentence = N_("%s misses the core’s own caches: %s of its accesses wait for L3."),
        .whole_sentence = N_("%s miss the core’s own caches, and wait for L3."),
    },
};

static gboolean
has_enough_misses(const FwSearch *search, const FwObjectUse *use, FwTier tier)
{
  if (fw_event_is_simulated(search->memory->event) &&
      use->levels.costs[tier] < LEAST_SIMULATED_MISSES)
    return FALSE;
  return use->samples[tier] >= FW_LEAST_EVIDENCE;
}

/* The depth whose misses weigh most, or NULL if the misses are not notable. */
static const Depth *
find_depth(const FwSearch *search, const FwObjectUse *use)
{
  const Depth *worst = NULL;
  double worst_weight = 0, all_weight = 0;

  for (guint i = 0; i < G_N_ELEMENTS(depths); i++) {
    FwTier tier = depths[i].tier;
    FwLevelMix misses = {0};
    double weight;

    if (!has_enough_misses(search, use, tier))
      continue;
    misses.costs[tier] = use->levels.costs[tier];
    weight = fw_search_weigh(search, &misses);
    all_weight += weight;
    if (weight > worst_weight) {
      worst = &depths[i];
      worst_weight = weight;
    }
  }
  return all_weight >= LEAST_WEIGHT ? worst : NULL;
}

static gboolean
is_from_other_cores(const FwObjectUse *use, const Depth *depth)
{
  return use->hitm_costs[depth->tier] > use->levels.costs[depth->tier] / 2;
}

static gboolean
is_told_as_sharing(const FwSearch *search, const FwObjectUse *use, const Depth *depth)
{
  for (guint i = 0; i < search->findings->len && is_from_other_cores(use, depth); i++) {
    const FwFinding *earlier = &g_array_index(search->findings, FwFinding, i);

    if (strcmp(earlier->view, "cachelines") == 0 &&
        (!use->data || earlier->object == use->data->object))
      return TRUE;
  }
  return FALSE;
}

/* A NULL @object stands for all data. */
static const FwSymbol *
find_function(const FwSelection *selection, const char *object, FwTier tier)
{
  const FwProfile *profile = selection->profile;
  g_autoptr(GArray) misses = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    const FwData *data = fw_profile_data(profile, sample);

    /* A profile interns its strings. */
    if ((!object || (data && data->object == object)) && fw_profile_tier(profile, sample) == tier)
      g_array_append_val(misses, sample);
  }
  return fw_busiest_function(selection, misses);
}

static void
describe_object(FwFinding *finding, const FwSearch *search, const Depth *depth)
{
  g_autofree char *name = fw_prose_name(finding->object);
  g_autofree char *share = fw_format_share(finding->part, finding->whole);
  g_autofree char *of_all = fw_format_share(finding->part, search->total.levels.costs[depth->tier]);

  finding->subject = g_strdup(finding->object);
  finding->sentence = g_strdup_printf(_(depth->sentence), name, share);
  finding->measure = g_strdup(_("of its accesses"));
  finding->view = "objects";
  finding->filter = fw_object_clause(finding->object);
  fw_prose_append(&finding->evidence, _("It has %s of all such misses."), of_all);
}

static void
describe_all_data(FwFinding *finding, const FwSearch *search, const Depth *depth)
{
  g_autofree char *percent = fw_format_share(finding->part, finding->whole);
  g_autofree char *share = NULL;

  finding->measure = fw_measure_of_accesses(search->memory);
  share = g_strjoin(" ", percent, finding->measure, NULL);
  finding->sentence = g_strdup_printf(_(depth->whole_sentence), share);
  finding->view = "levels";
  fw_prose_append(&finding->evidence, _("No one named object is to blame."));
}

static void
add_finding(FwSearch *search, const FwObjectUse *use, const Depth *depth)
{
  const FwSelection *selection = search->memory;
  const char *object = use->data ? use->data->object : NULL;
  FwLevelMix misses = {0};
  FwFinding finding = {
      .kind = "cache-misses",
      .title = _("Cache misses"),
      .evidence = fw_describe_evidence(selection, use->samples[depth->tier]),
      .advice = _("Make the data smaller, or visit it in the order in which it lies."),
      .part = use->levels.costs[depth->tier],
      .whole = fw_level_mix_total(&use->levels),
      .n_samples = use->samples[depth->tier],
      .function = find_function(selection, object, depth->tier),
      .object = object,
  };

  misses.costs[depth->tier] = finding.part;
  finding.rank = fw_search_weigh(search, object ? &use->levels : &misses);
  if (object)
    describe_object(&finding, search, depth);
  else
    describe_all_data(&finding, search, depth);
  if (finding.function) {
    g_autofree char *function = fw_prose_function(finding.function);

    fw_prose_append(&finding.evidence, _("Most are in %s."), function);
  }
  if (is_from_other_cores(use, depth))
    finding.advice = _(
        "Another core had just written most of these lines. Hand less data from thread to thread.");
  if (!fw_event_is_simulated(selection->event))
    fw_prose_append(&finding.evidence,
                    _("The share is of what the hardware samples, which may be only slow loads."));
  fw_search_add(search, selection, finding);
}

static gboolean
has_levels(FwSearch *search)
{
  const FwSelection *memory = search->memory;
  guint n_levels = memory ? memory->n_samples - search->total.samples[FW_TIER_UNKNOWN] : 0;

  if (n_levels == 0)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("The samples have no cache levels. Record with --mem=simulated."));
  else if (n_levels < FW_LEAST_SAMPLES)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("It takes %u samples with a cache level, and there are %u."),
                     FW_LEAST_SAMPLES, n_levels);
  return n_levels >= FW_LEAST_SAMPLES;
}

void
fw_check_cache_misses(FwSearch *search)
{
  const Depth *depth;
  guint n_found = 0;

  if (!has_levels(search))
    return;
  for (guint i = 0; i < search->objects->len && n_found < MAX_FINDINGS; i++) {
    const FwObjectUse *use = &g_array_index(search->objects, FwObjectUse, i);

    depth = use->data ? find_depth(search, use) : NULL;
    if (!depth)
      continue;
    if (!is_told_as_sharing(search, use, depth))
      add_finding(search, use, depth);
    n_found++;
  }
  if (n_found > 0)
    return;

  depth = find_depth(search, &search->total);
  if (!depth)
    fw_search_remark(search, FW_OUTCOME_CLEAR, _("Few accesses wait for L3 or for RAM."));
  else if (!is_told_as_sharing(search, &search->total, depth))
    add_finding(search, &search->total, depth);
}
