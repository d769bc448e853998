/* A counting sort puts each site's samples side by side. A median is then found as in quickselect:
 * the values are split around a random one of them, and only the side on which the middle block
 * lies is searched further. That takes linear time, where sorting them would not. */
#include "analysis/allocations/spread.h"

#include "base/bulk.h"

#define PIVOT_SEED 1

typedef struct {
  guint64 value;
  guint64 blocks;
} Item;

/* A run of items in which those less than a pivot come first, and the greater ones last. */
typedef struct {
  guint32 n_less, n_equal;
  guint64 blocks_less, blocks_equal;
} Split;

static void
swap(Item *a, Item *b)
{
  Item kept = *a;

  *a = *b;
  *b = kept;
}

static Split
split_around(Item *items, guint32 n_items, guint64 pivot)
{
  Split split = {0};
  guint32 first_greater = n_items;

  while (split.n_less + split.n_equal < first_greater) {
    Item *item = &items[split.n_less + split.n_equal];

    if (item->value < pivot) {
      split.blocks_less += item->blocks;
      swap(item, &items[split.n_less++]);
    } else if (item->value > pivot) {
      swap(item, &items[--first_greater]);
    } else {
      split.blocks_equal += item->blocks;
      split.n_equal++;
    }
  }
  return split;
}

/* The value of the block that has @rank blocks before it. It reorders @items. */
static guint64
select_value(Item *items, guint32 n_items, guint64 rank, GRand *random)
{
  while (n_items > 1) {
    guint64 pivot = items[g_rand_int(random) % n_items].value;
    Split split = split_around(items, n_items, pivot);
    guint32 n_greater = n_items - split.n_less - split.n_equal;

    if (rank < split.blocks_less) {
      n_items = split.n_less;
    } else if (rank - split.blocks_less < split.blocks_equal || n_greater == 0) {
      return pivot;
    } else {
      rank -= split.blocks_less + split.blocks_equal;
      items += n_items - n_greater;
      n_items = n_greater;
    }
  }
  return items[0].value;
}

static FwSpread
find_spread(Item *items, guint32 n_items, guint64 n_blocks, GRand *random)
{
  FwSpread spread = {.least = G_MAXUINT64};

  for (guint32 i = 0; i < n_items; i++) {
    spread.least = MIN(spread.least, items[i].value);
    spread.most = MAX(spread.most, items[i].value);
  }
  spread.median = select_value(items, n_items, (n_blocks - 1) / 2, random);
  return spread;
}

/* @items has room for all the site's @samples. */
static FwSiteSpread
measure_site(const FwProfile *profile, const FwHeapSite *site, const guint32 *samples, Item *items,
             GRand *random)
{
  guint32 n_samples = site->allocated.samples;
  guint64 youngest_live = G_MAXUINT64;
  FwSiteSpread spread;

  for (guint32 i = 0; i < n_samples; i++)
    items[i] = (Item){
        .value = fw_profile_value(profile, samples[i], FW_FIELD_SIZE),
        .blocks = fw_block_count(profile, samples[i]),
    };
  spread.sizes = find_spread(items, n_samples, site->allocated.blocks, random);

  for (guint32 i = 0; i < n_samples; i++) {
    items[i] = (Item){
        .value = fw_block_time_held(profile, samples[i]),
        .blocks = fw_block_count(profile, samples[i]),
    };
    if (!fw_block_is_freed(profile, samples[i]))
      youngest_live = MIN(youngest_live, items[i].value);
  }
  spread.lifetimes = find_spread(items, n_samples, site->allocated.blocks, random);
  spread.median_is_bound = youngest_live <= spread.lifetimes.median;
  spread.most_is_bound = site->at_end.samples > 0;
  return spread;
}

/* The selected samples, with those of the first site first. */
static guint32 *
sort_by_site(const FwHeapSites *sites)
{
  const FwSelection *selection = sites->selection;
  g_autofree guint32 *next_places = g_new0(guint32, sites->n_sites + 1);
  guint32 *sorted = fw_bulk_new(guint32, selection->n_samples + 1);

  for (guint32 i = 0; i < sites->n_sites; i++)
    next_places[i + 1] = next_places[i] + sites->sites[i].allocated.samples;
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];

    sorted[next_places[fw_heap_sites_index(sites, sample)]++] = sample;
  }
  return sorted;
}

FwSiteSpread *
fw_heap_sites_spread(const FwHeapSites *sites)
{
  FwSiteSpread *spreads = g_new0(FwSiteSpread, sites->n_sites + 1);
  g_autofree guint32 *sorted = sort_by_site(sites);
  g_autoptr(GRand) random = g_rand_new_with_seed(PIVOT_SEED);
  g_autofree Item *items = NULL;
  const guint32 *samples = sorted;
  guint64 most_samples = 0;

  for (guint32 i = 0; i < sites->n_sites; i++)
    most_samples = MAX(most_samples, sites->sites[i].allocated.samples);
  items = fw_bulk_new(Item, most_samples + 1);
  for (guint32 i = 0; i < sites->n_sites; i++) {
    spreads[i] = measure_site(sites->selection->profile, &sites->sites[i], samples, items, random);
    samples += sites->sites[i].allocated.samples;
  }
  return spreads;
}
