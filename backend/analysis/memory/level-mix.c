#include "analysis/memory/level-mix.h"

#include "base/text.h"

/* A brief text has this many levels at most, and only those with a hundredth of the cost. */
#define BRIEF_LEVELS 3
#define BRIEF_DIVISOR 100

/* Each level counts four times as much as the one before it. A prefetched miss takes bandwidth but
 * little time, so it counts as much as a miss that went two levels less far. */
static const double tier_ranks[FW_N_TIERS] = {
    [FW_TIER_LFB] = 1,
    [FW_TIER_L2_PREFETCHED] = 1.0 / 16,
    [FW_TIER_L2] = 1,
    [FW_TIER_L3_PREFETCHED] = 1.0 / 4,
    [FW_TIER_L3] = 4,
    [FW_TIER_OTHER_CORE] = 16,
    [FW_TIER_RAM_PREFETCHED] = 1,
    [FW_TIER_RAM] = 16,
    [FW_TIER_REMOTE] = 64,
    [FW_TIER_OTHER] = 4,
};

guint64
fw_level_mix_total(const FwLevelMix *mix)
{
  guint64 total = 0;

  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    total += mix->costs[tier];
  return total;
}

gboolean
fw_tier_is_miss(FwTier tier)
{
  switch (tier) {
  case FW_TIER_L1:
  case FW_TIER_L2_PREFETCHED:
  case FW_TIER_L3_PREFETCHED:
  case FW_TIER_RAM_PREFETCHED:
  case FW_TIER_UNKNOWN:
    return FALSE;
  default:
    return TRUE;
  }
}

guint64
fw_level_mix_misses(const FwLevelMix *mix)
{
  guint64 misses = 0;

  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    if (fw_tier_is_miss(tier))
      misses += mix->costs[tier];
  return misses;
}

double
fw_level_mix_rank(const FwLevelMix *mix)
{
  double rank = 0;

  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    rank += tier_ranks[tier] * (double)mix->costs[tier];
  return rank;
}

/* It names the levels that cost at least @least_cost, which is not 0. */
static char *
describe_levels(const FwLevelMix *mix, guint64 least_cost)
{
  guint64 total = fw_level_mix_total(mix);
  GString *text;

  if (total == mix->costs[FW_TIER_UNKNOWN])
    return NULL;
  text = g_string_new(NULL);
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++) {
    g_autofree char *share = NULL;

    if (mix->costs[tier] < least_cost)
      continue;
    share = fw_format_share(mix->costs[tier], total);
    if (text->len > 0)
      g_string_append(text, ", ");
    g_string_append_printf(text, "%s %s", fw_tier_title(tier), share);
  }
  return g_string_free(text, FALSE);
}

char *
fw_level_mix_describe(const FwLevelMix *mix)
{
  return describe_levels(mix, 1);
}

static char *
describe_briefly(const FwLevelMix *mix)
{
  guint64 least_cost = MAX(fw_level_mix_total(mix) / BRIEF_DIVISOR, 1);

  for (FwTier tier = 0; tier < FW_N_TIERS; tier++) {
    guint n_larger = 0;

    for (FwTier other = 0; other < FW_N_TIERS; other++)
      if (mix->costs[other] > mix->costs[tier])
        n_larger++;
    if (n_larger >= BRIEF_LEVELS)
      least_cost = MAX(least_cost, mix->costs[tier] + 1);
  }
  return describe_levels(mix, least_cost);
}

void
fw_level_mix_keep_text(FwLevelMix *mix, FwTable *table)
{
  mix->text = fw_table_keep(table, fw_level_mix_describe(mix));
  mix->brief = fw_table_keep(table, describe_briefly(mix));
}

FwCell
fw_level_mix_cell(const FwLevelMix *mix)
{
  if (!mix || !mix->text)
    return fw_empty_cell();
  return (FwCell){
      .is_set = TRUE,
      .text = mix->text,
      .real = fw_level_mix_rank(mix),
      .mix = mix,
      .brief = mix->brief,
  };
}

FwCell
fw_level_mix_misses_cell(const FwLevelMix *mix)
{
  if (!mix || !mix->text)
    return fw_empty_cell();
  return fw_real_cell((double)fw_level_mix_misses(mix));
}
