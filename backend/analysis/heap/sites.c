#include "analysis/heap/sites.h"

#include "analysis/heap/measure.h"
#include "base/int-map.h"

#define SITE_PREFIX "heap: "

/* Gives the name of each selected block a site, and then each row of data with such a name. */
static void
number_sites(FwHeapSites *sites)
{
  const FwSelection *selection = sites->selection;
  const FwProfile *profile = selection->profile;
  guint32 n_data = MAX(profile->n_data, 1);
  GArray *found = g_array_new(FALSE, TRUE, sizeof(FwHeapSite));
  g_auto(FwIntMap) by_name = {0};
  g_autofree guint32 *first_rows = g_new0(guint32, n_data); /* the first with the same name */

  /* A profile interns its strings, so equal names have the same address. */
  for (guint32 id = 1; id < n_data; id++)
    first_rows[id] = fw_int_map_intern(&by_name, GPOINTER_TO_SIZE(profile->data[id].object), id);

  sites->site_of_data = g_new(guint32, n_data);
  for (guint32 id = 0; id < n_data; id++)
    sites->site_of_data[id] = FW_NO_HEAP_SITE;
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint32 first_row = first_rows[profile->datum ? profile->datum[sample] : 0];

    if (sites->site_of_data[first_row] == FW_NO_HEAP_SITE) {
      FwHeapSite site = {.data = fw_profile_data(profile, sample)};

      sites->site_of_data[first_row] = found->len;
      g_array_append_val(found, site);
    }
  }
  for (guint32 id = 1; id < n_data; id++)
    sites->site_of_data[id] = sites->site_of_data[first_rows[id]];

  sites->n_sites = found->len;
  sites->sites = (FwHeapSite *)g_array_free(found, FALSE);
}

static void
add_block(FwHeapSite *site, const FwProfile *profile, guint32 sample, guint64 peak_ns)
{
  FwBlockSum block = {0};

  fw_block_sum_add(&block, profile, sample);
  fw_block_sum_merge(&site->allocated, &block);
  if (fw_block_is_held_at(profile, sample, peak_ns))
    fw_block_sum_merge(&site->at_peak, &block);
  if (!fw_block_is_freed(profile, sample))
    fw_block_sum_merge(&site->at_end, &block);
  else if (fw_profile_value(profile, sample, FW_FIELD_LIFETIME) < FW_TEMPORARY_NS)
    fw_block_sum_merge(&site->temporary, &block);
}

static void
add_site(FwHeapSite *total, const FwHeapSite *site)
{
  fw_block_sum_merge(&total->allocated, &site->allocated);
  fw_block_sum_merge(&total->at_peak, &site->at_peak);
  fw_block_sum_merge(&total->at_end, &site->at_end);
  fw_block_sum_merge(&total->temporary, &site->temporary);
}

FwHeapSites *
fw_heap_sites_new(FwSelection *selection)
{
  FwHeapSites *sites = g_new0(FwHeapSites, 1);

  sites->selection = fw_selection_for_heap(selection);
  sites->peak = fw_heap_find_peak(sites->selection);
  number_sites(sites);
  for (guint32 i = 0; i < sites->selection->n_samples; i++) {
    guint32 sample = sites->selection->samples[i];

    add_block(&sites->sites[fw_heap_sites_index(sites, sample)], selection->profile, sample,
              sites->peak.time_ns);
  }
  for (guint32 i = 0; i < sites->n_sites; i++)
    add_site(&sites->total, &sites->sites[i]);
  return sites;
}

void
fw_heap_sites_free(FwHeapSites *sites)
{
  fw_selection_unref(sites->selection);
  g_free(sites->sites);
  g_free(sites->site_of_data);
  g_free(sites);
}

guint64
fw_heap_site_measure(const FwHeapSite *site, FwMeasure measure)
{
  switch (measure) {
  case FW_MEASURE_PEAK:
    return site->at_peak.bytes;
  case FW_MEASURE_END:
    return site->at_end.bytes;
  case FW_MEASURE_COUNT:
    return site->allocated.blocks;
  default:
    return site->allocated.bytes;
  }
}

const char *
fw_heap_site_name(const FwHeapSite *site)
{
  return site->data ? site->data->object : FW_UNKNOWN;
}

const char *
fw_heap_site_short_name(const FwHeapSite *site)
{
  const char *name = fw_heap_site_name(site);

  if (!g_str_has_prefix(name, SITE_PREFIX))
    return name;
  name += strlen(SITE_PREFIX);
  /* The name of a block without a stack is only the prefix. */
  return *name ? name : FW_UNKNOWN;
}

char *
fw_heap_site_clause(const FwHeapSite *site)
{
  if (!site->data)
    return g_strdup("!(data_object ~ \"*\")");
  return fw_filter_clause("data_object", FW_OP_EQ, site->data->object);
}
