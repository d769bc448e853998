/* All that the Heap page shows for one selection. Any thread may make it. Private to this folder.
 */
#pragma once

#include "analysis/calls/tree.h"
#include "analysis/heap/live-bytes.h"
#include "analysis/heap/moment.h"
#include "analysis/memory/site-uses.h"

/* What stays the same while the user goes from one moment to another. It is reference counted. */
typedef struct {
  FwLiveBytes *live; /* of the filter without its moment */
  FwSiteUses *uses;
} FwHeapOverview;

FwHeapOverview *fw_heap_overview_ref(FwHeapOverview *overview);
void fw_heap_overview_unref(FwHeapOverview *overview);

/* The site of @overview called @name, or NULL. @name may be NULL. */
const FwHeapSite *fw_heap_overview_find(const FwHeapOverview *overview, const char *name);

typedef struct {
  FwSelection *selection;  /* of the heap */
  FwHeapOverview *earlier; /* used again if it fits; or NULL */
  gboolean by_count;
  gboolean wants_tree, bottom_up;
} FwHeapRequest;

typedef struct {
  FwHeapOverview *overview;
  FwMoment moment;
  FwTable *holders;
  FwTree *tree; /* or NULL; it may be stolen */
} FwHeapContents;

/* A copy that holds references. */
FwHeapRequest *fw_heap_request_copy(const FwHeapRequest *request);
void fw_heap_request_free(FwHeapRequest *copy);

FwHeapContents *fw_heap_contents_new(const FwHeapRequest *request);
void fw_heap_contents_free(FwHeapContents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwHeapContents, fw_heap_contents_free)
