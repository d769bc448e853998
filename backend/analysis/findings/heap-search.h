/* What the checks of the heap share. Any thread. */
#pragma once

#include "analysis/findings/search.h"

#define FW_ONE_SECOND G_GUINT64_CONSTANT(1000000000) /* in nanoseconds */

/* A check names no more sites. */
#define FW_MAX_SITE_FINDINGS 3

/* The name of @site as prose. */
char *fw_prose_site(const FwHeapSite *site);

/* A finding with its subject, evidence and proof. It is about @site, which may be the total of
 * @sites, and rests on @sum. The proof has the site's blocks that match @clause, or for NULL all.
 */
FwFinding fw_heap_finding(const FwHeapSites *sites, const FwHeapSite *site, const FwBlockSum *sum,
                          const char *clause);
