#include "analysis/views.h"

#include "analysis/calls/functions.h"
#include "analysis/calls/lines.h"
#include "analysis/memory/levels.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "analysis/memory/sharing.h"
#include "analysis/summary/summary.h"
#include "analysis/tables/samples.h"
#include "analysis/tables/threads.h"
#include "analysis/watch/hits.h"

const FwNamedTable *
fw_named_tables(void)
{
  static const FwNamedTable views[] = {
      {"summary", N_("Summary"), fw_events_table},
      {"functions", N_("Functions"), fw_functions_table},
      {"lines", N_("Source Lines"), fw_lines_table},
      {"threads", N_("Threads"), fw_threads_table},
      {"levels", N_("Memory Levels"), fw_levels_table, FW_NEEDS_ADDRESSES},
      {"objects", N_("Data Objects"), fw_objects_table, FW_NEEDS_ADDRESSES},
      {"cachelines", N_("Cache Lines"), fw_cachelines_table, FW_NEEDS_ADDRESSES},
      {"hits", N_("Watchpoint Hits"), fw_hits_table, FW_NEEDS_WATCHPOINT},
      {"writers", N_("Watchpoint Writers"), fw_writers_table, FW_NEEDS_WATCHPOINT},
      {"samples", N_("Samples"), fw_samples_table},
      {NULL},
  };

  return views;
}

FwNeed
fw_view_need(const char *name)
{
  for (const FwNamedTable *view = fw_named_tables(); view->name; view++)
    if (strcmp(view->name, name) == 0)
      return view->need;
  return strcmp(name, "timeline") == 0  ? FW_NEEDS_WATCHPOINT
         : strcmp(name, "heatmap") == 0 ? FW_NEEDS_ADDRESSES
                                        : FW_NEEDS_NOTHING;
}

gboolean
fw_profile_meets(const FwProfile *profile, FwNeed need)
{
  return need == FW_NEEDS_WATCHPOINT
             ? fw_profile_has_watchpoints(profile)
             : need == FW_NEEDS_NOTHING || fw_profile_has_addresses(profile);
}
