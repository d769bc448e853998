#include "analysis/memory/site-uses.h"

#include "analysis/heap/peak.h"
#include "analysis/memory/memory.h"
#include "base/int-map.h"

#define UNNAMED_DIVISOR 10

/* What is needed of a site only while it is added up. */
typedef struct {
  GArray *named_blocks; /* their samples, or NULL */
  guint64 bytes, unnamed_bytes;
  double byte_ns; /* the sum of each named block's bytes × the time that it was held */
} Sums;

/* Page faults are no such source: a block on a page that was used before has none. */
static FwSelection *
select_accesses(FwProfile *profile)
{
  const FwEvent *best = NULL;
  g_autoptr(FwSelection) selection = NULL;

  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (!fw_event_has_addresses(event) || event->counts.kept == 0 ||
        strcmp(event->addr_source, "fault") == 0)
      continue;
    if (!best || (fw_event_has_levels(event) && !fw_event_has_levels(best)))
      best = event;
  }
  if (!best)
    return NULL;
  selection = fw_selection_new(profile, NULL, best);
  return fw_selection_for_memory(selection);
}

/* Gives a site to each name of a block. */
static void
list_sites(FwSiteUses *uses, const FwProfile *profile)
{
  g_autofree guint32 *first_rows = fw_profile_group_data(profile);

  for (guint32 id = 1; id < profile->n_data; id++) {
    FwSiteUse use = {.name = profile->data[id].object};

    if (first_rows[id] == id && profile->data[id].kind == FW_DATA_BLOCK) {
      g_array_append_val(uses->sites, use);
      uses->number_of_data[id] = uses->sites->len;
    }
    uses->number_of_data[id] = uses->number_of_data[first_rows[id]];
  }
}

FwSiteUse *
fw_site_uses_find(const FwSiteUses *uses, const FwData *data)
{
  guint32 number = data ? uses->number_of_data[data->id] : 0;

  return number > 0 ? &g_array_index(uses->sites, FwSiteUse, number - 1) : NULL;
}

/* Types */

/* Gives each site that has no samples in @done the type of more than half of its cost in
 * @selection. Then it marks the sites that it has seen. */
static void
choose_types(FwSiteUses *uses, const FwSelection *selection, gboolean *done)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *rows = fw_selection_weigh(selection, profile->datum, profile->n_data);
  g_autofree guint64 *site_costs = g_new0(guint64, uses->sites->len + 1);
  g_autofree guint64 *type_costs = g_new0(guint64, profile->n_data); /* by a type's first row */
  g_auto(FwIntMap) type_rows = {0};

  for (guint32 id = 1; id < profile->n_data; id++)
    site_costs[uses->number_of_data[id]] += rows[id].cost;
  for (guint32 id = 1; id < profile->n_data; id++) {
    const FwData *data = &profile->data[id];
    guint32 number = uses->number_of_data[id];
    guint32 type_row;

    if (number == 0 || done[number] || !data->type)
      continue;
    type_row = fw_int_map_intern(&type_rows, fw_pair(number, data->type->id), id);
    type_costs[type_row] += rows[id].cost;
    if (type_costs[type_row] > site_costs[number] / 2)
      fw_site_uses_find(uses, data)->type = data->type;
  }
  for (guint number = 1; number <= uses->sites->len; number++)
    done[number] |= site_costs[number] > 0;
}

static void
find_types(FwSiteUses *uses, const FwProfile *profile)
{
  g_autofree gboolean *done = g_new0(gboolean, uses->sites->len + 1);

  choose_types(uses, uses->blocks, done);
  if (uses->accesses)
    choose_types(uses, uses->accesses, done);
  for (guint32 id = 1; id < profile->n_data; id++) {
    const FwData *data = &profile->data[id];
    FwSiteUse *use = fw_site_uses_find(uses, data);

    if (use && data->type && data->type == use->type && data->type->element &&
        data->size != data->type->element->size)
      use->is_array = TRUE;
  }
}

/* Bytes and accesses */

static void
add_accesses(FwSiteUses *uses)
{
  const FwSelection *selection = uses->accesses;
  const FwProfile *profile = selection->profile;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    FwSiteUse *use = fw_site_uses_find(uses, fw_profile_data(profile, sample));
    FwWeight weight = {.samples = 1, .cost = fw_selection_cost(selection, sample)};
    FwTier tier = fw_profile_tier(profile, sample);

    uses->levels.costs[tier] += weight.cost;
    if (!use)
      continue;
    fw_weight_add(&use->accesses, weight);
    use->levels.costs[tier] += weight.cost;
    if (fw_tier_is_miss(tier))
      use->n_miss_samples++;
  }
}

static void
add_block(const FwSiteUses *uses, guint32 sample, Sums *sums)
{
  const FwProfile *profile = uses->blocks->profile;
  guint64 bytes = fw_profile_cost(profile, sample);
  guint64 start = fw_profile_value(profile, sample, FW_FIELD_TIME);
  guint64 end = fw_profile_value(profile, sample, FW_FIELD_HELD_UNTIL);

  sums->bytes += bytes;
  if (fw_profile_value(profile, sample, FW_FIELD_SIZE) < uses->named_bytes) {
    sums->unnamed_bytes += bytes;
    return;
  }
  if (!sums->named_blocks)
    sums->named_blocks = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_array_append_val(sums->named_blocks, sample);
  if (end > start)
    sums->byte_ns += (double)bytes * (double)(end - start);
}

static FwSiteVerdict
judge(const FwSiteUse *use, const Sums *sums)
{
  if (use->accesses.samples == 0 && !sums->named_blocks)
    return FW_SITE_NOT_FOLLOWED;
  if (sums->unnamed_bytes > sums->bytes / UNNAMED_DIVISOR)
    return FW_SITE_PARTLY_FOLLOWED;
  return use->accesses.samples > 0 ? FW_SITE_ACCESSED : FW_SITE_NO_SAMPLED_ACCESS;
}

static void
finish_site(FwSiteUse *use, const Sums *sums, const FwProfile *profile)
{
  const GArray *blocks = sums->named_blocks;
  guint64 duration_ns = MAX(profile->end_ns - profile->start_ns, 1);

  use->verdict = judge(use, sums);
  if (!blocks)
    return;
  use->n_blocks = blocks->len;
  use->peak_bytes = fw_heap_find_peak_of(profile, (const guint32 *)blocks->data, blocks->len).bytes;
  use->mean_bytes = (guint64)MIN(sums->byte_ns / (double)duration_ns, (double)use->peak_bytes);
}

static void
add_blocks(FwSiteUses *uses)
{
  const FwProfile *profile = uses->blocks->profile;
  g_autofree Sums *sums = g_new0(Sums, uses->sites->len);

  for (guint32 i = 0; i < uses->blocks->n_samples; i++) {
    guint32 sample = uses->blocks->samples[i];
    guint32 number = uses->number_of_data[fw_profile_data_id(profile, sample)];

    if (number > 0)
      add_block(uses, sample, &sums[number - 1]);
  }
  for (guint i = 0; i < uses->sites->len; i++) {
    finish_site(&g_array_index(uses->sites, FwSiteUse, i), &sums[i], profile);
    g_clear_pointer(&sums[i].named_blocks, g_array_unref);
  }
}

FwSiteUses *
fw_site_uses_new(FwProfile *profile)
{
  const char *named_bytes = fw_profile_meta(profile, FW_META_NAMED_BYTES);
  FwSiteUses *uses = g_new(FwSiteUses, 1);

  *uses = (FwSiteUses){
      .blocks = fw_selection_new(profile, NULL, profile->heap),
      .named_bytes = named_bytes ? g_ascii_strtoull(named_bytes, NULL, 10) : 0,
      .sites = g_array_new(FALSE, FALSE, sizeof(FwSiteUse)),
      .number_of_data = g_new0(guint32, profile->n_data + 1),
  };
  if (!profile->datum)
    return uses;
  if (uses->named_bytes > 0)
    uses->accesses = select_accesses(profile);
  list_sites(uses, profile);
  find_types(uses, profile);
  if (uses->accesses) {
    add_accesses(uses);
    add_blocks(uses);
  }
  return uses;
}

void
fw_site_uses_free(FwSiteUses *uses)
{
  fw_selection_unref(uses->blocks);
  g_clear_pointer(&uses->accesses, fw_selection_unref);
  g_array_unref(uses->sites);
  g_free(uses->number_of_data);
  g_free(uses);
}

gboolean
fw_site_uses_are_narrowed(const FwSiteUses *uses)
{
  const GPtrArray *events = uses->blocks->profile->events;

  for (guint i = 0; i < events->len; i++) {
    const FwEvent *event = events->pdata[i];

    if (fw_event_has_addresses(event) && (event->filter || event->cpus))
      return TRUE;
  }
  return FALSE;
}

const char *
fw_site_verdict_word(FwSiteVerdict verdict)
{
  static const char *const words[] = {
      [FW_SITE_ACCESSED] = NC_("table cell", "accessed"),
      [FW_SITE_NO_SAMPLED_ACCESS] = NC_("table cell", "no sampled access"),
      [FW_SITE_PARTLY_FOLLOWED] = NC_("table cell", "partly followed"),
      [FW_SITE_NOT_FOLLOWED] = NC_("table cell", "not followed"),
  };

  return words[verdict];
}
