/* The allocation sites of a selection of the heap, with their sums.
 *
 * A site is the name of a sample's data, such as "heap: grow (table.c:40) < main (main.c:12)". The
 * accesses to its blocks have the same name, and so one clause selects both. The result never
 * changes, so any thread may read it. */
#pragma once

#include "analysis/heap/peak.h"

/* A block is temporary if it is freed sooner than this. */
#define FW_TEMPORARY_NS 1000000
#define FW_TEMPORARY_CLAUSE "lifetime < 1ms"

typedef struct {
  const FwData
      *data; /* one of the site's rows; NULL for the blocks without a name, and the total */
  FwBlockSum allocated;
  FwBlockSum at_peak; /* held at the peak of the whole selection */
  FwBlockSum at_end;  /* never freed */
  FwBlockSum temporary;
} FwHeapSite;

typedef struct {
  FwSelection *selection; /* of the heap, in bytes */
  FwHeapPeak peak;
  FwHeapSite total;
  FwHeapSite *sites; /* in the order of their first samples */
  guint32 n_sites;
  guint32 *site_of_data; /* for fw_heap_sites_index() */
} FwHeapSites;

/* It uses only the filter of @selection. The profile must have a heap. */
FwHeapSites *fw_heap_sites_new(FwSelection *selection);
void fw_heap_sites_free(FwHeapSites *sites);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwHeapSites, fw_heap_sites_free)

#define FW_NO_HEAP_SITE G_MAXUINT32

/* The place in @sites->sites of the site that names the data of @sample, which may be an access
 * too. FW_NO_HEAP_SITE if no selected block has that name. */
static inline guint32
fw_heap_sites_index(const FwHeapSites *sites, guint32 sample)
{
  const FwProfile *profile = sites->selection->profile;

  return sites->site_of_data[profile->datum ? profile->datum[sample] : 0];
}

/* In bytes, or for FW_MEASURE_COUNT in blocks. */
guint64 fw_heap_site_measure(const FwHeapSite *site, FwMeasure measure);

/* Untrusted text, which lives as long as the profile. */
const char *fw_heap_site_name(const FwHeapSite *site);

/* The same without the "heap: " that every site's name starts with. */
const char *fw_heap_site_short_name(const FwHeapSite *site);

/* The filter for the site's blocks, and for the accesses to them. */
char *fw_heap_site_clause(const FwHeapSite *site);
