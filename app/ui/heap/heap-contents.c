#include "ui/heap/heap-contents.h"

#include "analysis/allocations/holders.h"
#include "analysis/heap/measure.h"

static FwHeapOverview *
new_overview(FwProfile *profile, const FwFilter *filter)
{
  FwHeapOverview *overview = g_atomic_rc_box_new(FwHeapOverview);
  g_autoptr(FwSelection) selection = fw_selection_new(profile, filter, profile->heap);

  overview->live = fw_live_bytes_new(selection);
  overview->uses = fw_site_uses_new(profile);
  return overview;
}

FwHeapOverview *
fw_heap_overview_ref(FwHeapOverview *overview)
{
  return g_atomic_rc_box_acquire(overview);
}

static void
clear_overview(gpointer data)
{
  FwHeapOverview *overview = data;

  fw_live_bytes_unref(overview->live);
  fw_site_uses_free(overview->uses);
}

void
fw_heap_overview_unref(FwHeapOverview *overview)
{
  g_atomic_rc_box_release_full(overview, clear_overview);
}

const FwHeapSite *
fw_heap_overview_find(const FwHeapOverview *overview, const char *name)
{
  const FwHeapSites *sites = overview->live->sites;

  for (guint32 i = 0; i < sites->n_sites; i++) {
    if (g_strcmp0(fw_heap_site_name(&sites->sites[i]), name) == 0)
      return &sites->sites[i];
  }
  return NULL;
}

FwHeapRequest *
fw_heap_request_copy(const FwHeapRequest *request)
{
  FwHeapRequest *copy = g_memdup2(request, sizeof *request);

  fw_selection_ref(copy->selection);
  if (copy->earlier)
    fw_heap_overview_ref(copy->earlier);
  return copy;
}

void
fw_heap_request_free(FwHeapRequest *copy)
{
  fw_selection_unref(copy->selection);
  g_clear_pointer(&copy->earlier, fw_heap_overview_unref);
  g_free(copy);
}

static FwTree *
new_tree(const FwHeapRequest *request)
{
  FwTreeOptions options = {
      .outline = {.grouping = FW_GROUP_NONE, .bottom_up = request->bottom_up},
  };
  g_autoptr(FwSelection) counted = NULL;

  if (!request->by_count)
    return fw_tree_new(request->selection, options);
  counted = fw_heap_measure(request->selection, FW_MEASURE_COUNT);
  return fw_tree_new(counted, options);
}

FwHeapContents *
fw_heap_contents_new(const FwHeapRequest *request)
{
  FwSelection *selection = request->selection;
  FwHeapContents *contents = g_new0(FwHeapContents, 1);
  g_autoptr(FwFilter) rest =
      fw_filter_take_moment(selection->filter_tree, selection->profile, &contents->moment);
  g_autofree char *text = fw_filter_print(rest);

  if (request->earlier && strcmp(request->earlier->live->sites->selection->filter, text) == 0)
    contents->overview = fw_heap_overview_ref(request->earlier);
  else
    contents->overview = new_overview(selection->profile, rest);
  contents->holders = fw_heap_holders_table(selection, request->by_count, contents->overview->uses);
  if (request->wants_tree)
    contents->tree = new_tree(request);
  return contents;
}

void
fw_heap_contents_free(FwHeapContents *contents)
{
  fw_heap_overview_unref(contents->overview);
  fw_table_unref(contents->holders);
  g_clear_pointer(&contents->tree, fw_tree_free);
  g_free(contents);
}
