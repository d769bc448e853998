/* bench-heatmap SAMPLES: prints, for each round, the milliseconds that so many synthetic samples
 * take from a selection to the cells of the address heatmap, in a window 1,920 pixels wide. */
#include "tests/support/script.h"

#include "analysis/memory/heatmap.h"
#include "analysis/memory/memory.h"
#include "session/session.h"

int
main(int argc, char **argv)
{
  g_autoptr(FwProfile) profile = NULL;
  g_autoptr(FwSelection) first = NULL, all = NULL;

  script_memory_session("synthetic", g_ascii_strtoull(argv[1], NULL, 10));
  profile = fw_session_load("synthetic", NULL, NULL);
  all = fw_selection_for_memory(first = fw_selection_new(profile, NULL, NULL));
  for (int round = 0; round < 9; round++) {
    guint64 start = fw_now_ns();
    g_autoptr(FwBands) bands = fw_bands_new(all);

    fw_heatmap_free(fw_heatmap_new(bands, (FwHeatOptions){0}, 1660, 800));
    g_print("%.2f\n", (double)(fw_now_ns() - start) / 1e6);
  }
  return 0;
}
