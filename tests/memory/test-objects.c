/* The tables of objects, functions and shared lines, for simulations of known workloads. */
#include "tests/support/support.h"

#define REPORT "flamewatch-cli report s "
#define KIB 1024.0
#define MIB (KIB * KIB)

static void
simulate_once(void)
{
  shell("test -e s || flamewatch-cli record -o s --mem=simulated --caches 32K,256K,4M "
        "--allocations -- footprints");
}

/* The values of the jq expressions @columns, for the objects whose names start with @name. */
static const char *
object(const char *name, const char *columns)
{
  return shell(REPORT "--view objects --format json | jq -r '.[] | select(.data_object | "
                      "startswith(\"%s\")) | [%s] | join(\"|\")'",
               name, columns);
}

static void
test_touched_bytes(void)
{
  static const struct {
    const char *name;
    double bytes;
    const char *fit;
  } arrays[] = {
      {.name = "small", .bytes = 16 * KIB, .fit = "estimate|l1|32768"},
      {.name = "corner", .bytes = 128 * KIB, .fit = "estimate|l2|262144"},
      {.name = "medium", .bytes = MIB, .fit = "estimate|l3|4194304"},
      {.name = "sparse", .bytes = MIB, .fit = "estimate|l3|4194304"},
      {.name = "swept", .bytes = 16 * MIB, .fit = "estimate|not l3|4194304"},
  };

  simulate_once();
  for (guint i = 0; i < G_N_ELEMENTS(arrays); i++) {
    double touched = g_ascii_strtod(object(arrays[i].name, ".touched_bytes"), NULL);

    g_test_message("%s: %+.1f%%", arrays[i].name, 100 * (touched / arrays[i].bytes - 1));
    g_assert_cmpstr(object(arrays[i].name, ".touched_is, .fits_in, .cache_bytes"), ==,
                    arrays[i].fit);
    g_assert_cmpfloat_with_epsilon(touched / arrays[i].bytes, 1, 0.35);
  }
}

static void
test_sizes(void)
{
  simulate_once();
  g_assert_cmpstr(object("corner", ".size, .size_of"), ==, "67108864|object");
  g_assert_cmpstr(object("heap: fill_equal", ".size, .size_of"), ==, "32768|each block");
  g_assert_cmpstr(object("heap: fill_growing", ".size, .size_of"), ==, "327680|largest block");
  assert_matches(shell(REPORT "--view objects"), "* ≤ 320 KiB a block * 32 KiB a block *");
}

/* `small` has by far the most accesses, and `swept` the most from RAM, but those are prefetched. */
static void
test_order(void)
{
  simulate_once();
  g_assert_cmpstr(shell(REPORT "--view objects --format json | jq -r '.[:4] | map(.data_object) | "
                               "join(\" \")'"),
                  ==, "sparse medium corner swept");
}

static void
test_columns(void)
{
  const char *heading;

  simulate_once();
  heading = shell(REPORT "--view objects | head -1 | tr -s ' '");
  g_assert_cmpstr(
      heading, ==,
      "Object Simulated Levels Misses Share Touched Fits In Size Stores Threads Samples "
      "Hottest Field Kind");
  assert_matches(shell(REPORT "--view objects --format csv | head -1"),
                 "samples,percent,loads,stores,hitm,with_latency,mean_latency,threads,size,kind,"
                 "level_mix,hottest_field,data_object,l1,lfb,l2,l3,ram,remote,other_level,"
                 "unknown_level,cost,unit,*");
}

/* One word in eight of `swept` starts a line. */
static void
test_levels_by_function(void)
{
  simulate_once();
  assert_matches(shell(REPORT
                       "--view functions --format json --filter 'data_object == \"swept\"' | "
                       "jq -r '.[] | select(.level_mix) | .symbol + \": \" + .level_mix'"),
                 "fill: L1 8?.?%, RAM prefetched 1?.?%*");
}

/* What is said of the line that has the two counters of the workload `neighbours`. */
static const char *
simulated_sharing(const char *mode)
{
  shell("flamewatch-cli record --force -o shared --mem=simulated -- neighbours %s", mode);
  return shell(
      "flamewatch-cli report shared --view cachelines --format json | jq -r '.[] | select(.fields "
      "// \"\" | startswith(\"stats\")) | [.sharing, .threads, .interleaved > 0] | join(\"|\")'");
}

static void
test_sharing(void)
{
  g_assert_cmpstr(simulated_sharing("near"), ==, "false sharing|2|true");
  g_assert_cmpstr(simulated_sharing("same"), ==, "true sharing|2|true");
  g_assert_cmpstr(simulated_sharing("turns"), ==, "unknown|2|false");
}

/* On real cores these threads could contend, but here one is done before the other starts. */
static void
test_no_false_all_clear(void)
{
  assert_matches(simulated_sharing("brief"), "*|2|*");
  assert_matches(shell("flamewatch-cli report shared --view cachelines"),
                 "*cannot judge threads that run only briefly*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/objects/touched-bytes", test_touched_bytes);
  g_test_add_func("/objects/sizes", test_sizes);
  g_test_add_func("/objects/order", test_order);
  g_test_add_func("/objects/columns", test_columns);
  g_test_add_func("/objects/levels-by-function", test_levels_by_function);
  g_test_add_func("/objects/sharing", test_sharing);
  g_test_add_func("/objects/no-false-all-clear", test_no_false_all_clear);
  return support_run(NULL);
}
