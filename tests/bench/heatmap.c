/* bench-heatmap SAMPLES: times the way from a selection of that many synthetic samples to the cells
 * of the address heatmap. It prints the milliseconds of each round. */
#include "tests/support/script.h"

#include "analysis/memory/heatmap.h"
#include "analysis/memory/memory.h"
#include "session/session.h"

#define ROUNDS 9

/* The area that the cells get in a window 1,920 pixels wide. */
#define WIDTH 1660
#define HEIGHT 800

static void
make_heatmap(FwSelection *selection)
{
  g_autoptr(FwBands) bands = fw_bands_new(selection);
  FwHeatOptions options = {.kind = FW_HEAT_ADDRESSES, .colour = FW_COLOUR_COST};

  fw_heatmap_free(fw_heatmap_new(bands, options, WIDTH, HEIGHT));
}

int
main(int argc, char **argv)
{
  g_autoptr(FwProfile) profile = NULL;
  g_autoptr(FwSelection) first_event = NULL;
  g_autoptr(FwSelection) all_events = NULL;

  script_memory_session("synthetic", g_ascii_strtoull(argv[1], NULL, 10));
  profile = fw_session_load("synthetic", NULL, NULL);
  first_event = fw_selection_new(profile, NULL, NULL);
  all_events = fw_selection_for_memory(first_event);
  for (int round = 0; round < ROUNDS; round++) {
    guint64 start = fw_now_ns();

    make_heatmap(all_events);
    g_print("%.2f\n", (double)(fw_now_ns() - start) / 1e6);
  }
  return 0;
}
