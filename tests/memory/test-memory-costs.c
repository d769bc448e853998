/* The memory views of samples whose periods differ. In each session, counting samples would give
 * the opposite of the right answer. */
#include "tests/support/support.h"

#include "analysis/memory/heatmap-text.h"
#include "analysis/memory/memory.h"
#include "session/session.h"
#include "session/writer.h"

#define REPORT "flamewatch-cli report s --format json "

enum { HOT_KEY, HOT_NOTE, COLD, N_FIELDS };
enum { SPIN, SCAN, N_FUNCTIONS };
enum { FIRST_THREAD, SECOND_THREAD, N_THREADS };

/* @count equal samples. A list of these ends with a count of 0. */
typedef struct {
  guint count;
  guint64 period;
  guint event, field, function, thread;
  guint level, latency;
  gboolean is_store, is_hitm;
} Accesses;

/* An L1 sample stands for 100,000 accesses, and a RAM sample for one. */
static const Accesses skewed[] = {
    {.count = 1000,
     .period = 1,
     .field = COLD,
     .function = SCAN,
     .thread = SECOND_THREAD,
     .level = FW_LEVEL_RAM,
     .latency = 300},
    {.count = 100,
     .period = 1,
     .field = HOT_NOTE,
     .function = SPIN,
     .thread = SECOND_THREAD,
     .level = FW_LEVEL_RAM,
     .latency = 300},
    {.count = 10,
     .period = 100000,
     .field = HOT_KEY,
     .function = SPIN,
     .thread = FIRST_THREAD,
     .level = FW_LEVEL_L1,
     .latency = 4},
    {0},
};

#define COLD_COST 1000
#define HOT_COST 1000100
#define HOT_MEAN_LATENCY ((1000000 * 4 + 100 * 300.0) / HOT_COST)

static guint64
data_src_of(const Accesses *accesses)
{
  guint64 data_src = accesses->is_store ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;

  data_src |= (guint64)accesses->level << PERF_MEM_LVLNUM_SHIFT;
  if (accesses->is_hitm)
    data_src |= (guint64)PERF_MEM_SNOOP_HITM << PERF_MEM_SNOOP_SHIFT;
  return data_src;
}

/* Writes the session "s". It has two hardware events, whose unit is @unit. All its samples have the
 * same time, and the two fields of `hot` are in one cache line. */
static void
write_session(const char *unit, const Accesses *list)
{
  static const guint64 addresses[N_FIELDS] = {
      [HOT_KEY] = 0x1000, [HOT_NOTE] = 0x1008, [COLD] = 0x900000};
  FwData fields[N_FIELDS] = {
      [HOT_KEY] = {.object = "hot", .path = ".key", .rest = ""},
      [HOT_NOTE] = {.object = "hot", .path = ".note", .rest = ""},
      [COLD] = {.object = "cold", .path = "", .rest = ""},
  };
  FwTask threads[N_THREADS] = {
      {.pid = 1, .tid = 1, .uid = -1, .gid = -1, .comm = "first"},
      {.pid = 1, .tid = 2, .uid = -1, .gid = -1, .comm = "second"},
  };
  FwDso dso = {.name = "prog", .path = "/bin/prog"};
  FwSymbol symbols[N_FUNCTIONS] = {
      [SPIN] = {.name = "spin", .dso = &dso, .is_named = TRUE},
      [SCAN] = {.name = "scan", .dso = &dso, .is_named = TRUE},
  };
  FwFrame frames[N_FUNCTIONS] = {
      [SPIN] = {.symbol = &symbols[SPIN], .address = 0x10},
      [SCAN] = {.symbol = &symbols[SCAN], .address = 0x20},
  };
  g_autoptr(FwWriter) writer = NULL;
  FwEvent *events[2];
  FwSink *sink;

  shell("rm -f s && touch s");
  writer = fw_writer_new("s", FALSE, NULL);
  sink = fw_writer_sink(writer);
  events[0] = fw_writer_add_event(writer, "one");
  events[1] = fw_writer_add_event(writer, "other");
  for (guint i = 0; i < G_N_ELEMENTS(events); i++) {
    events[i]->addr_source = g_strdup("hardware");
    events[i]->unit = g_strdup(unit);
  }

  for (const Accesses *accesses = list; accesses->count > 0; accesses++) {
    FwFrame *stack[] = {&frames[accesses->function]};
    FwSample sample = {
        .event = events[accesses->event],
        .task = &threads[accesses->thread],
        .frames = stack,
        .n_frames = G_N_ELEMENTS(stack),
        .data = &fields[accesses->field],
    };

    fw_values_set(&sample.values, FW_FIELD_TIME, 1000);
    fw_values_set(&sample.values, FW_FIELD_PERIOD, accesses->period);
    fw_values_set(&sample.values, FW_FIELD_ADDR, addresses[accesses->field]);
    fw_values_set(&sample.values, FW_FIELD_DATA_SRC, data_src_of(accesses));
    fw_values_set(&sample.values, FW_FIELD_WEIGHT, accesses->latency);
    for (guint i = 0; i < accesses->count; i++)
      sink->add(sink, &sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}

static FwHeatmap *
make_heatmap(FwHeatKind kind, FwHeatColour colour)
{
  g_autoptr(FwProfile) profile = fw_session_load("s", NULL, NULL);
  g_autoptr(FwSelection) selection = fw_selection_new(profile, NULL, NULL);
  g_autoptr(FwBands) bands = fw_bands_new(selection);

  return fw_heatmap_new(bands, (FwHeatOptions){.kind = kind, .colour = colour}, 600, 600);
}

/* The first cell of @row that has samples. */
static guint32
filled_cell(const FwHeatmap *heatmap, guint row)
{
  guint32 cell = row * heatmap->columns->len;

  while (heatmap->cells[cell].samples == 0)
    cell++;
  return cell;
}

static const char *
row_title(const FwHeatmap *heatmap, guint row)
{
  return g_array_index(heatmap->rows, FwHeatBin, row).title;
}

/* A line for each row of a view, with the values of the jq expressions @columns. */
static const char *
report(const char *view, const char *columns)
{
  return shell(REPORT "--view %s | jq -r '.[] | [%s] | join(\"|\")'", view, columns);
}

static void
test_tables(void)
{
  write_session("accesses", skewed);
  g_assert_cmpstr(
      report("levels", ".mem_lvl, .samples, .loads, .cost, .unit, (.percent * 100 | round)"), ==,
      "l1|10|10|1000000|accesses|9989\n"
      "ram|1100|1100|1100|accesses|11");
  g_assert_cmpstr(report("objects", ".data_object, .samples, .l1, .ram, .cost, .hottest_field, "
                                    ".level_mix, .with_latency, (.mean_latency * 100 | round)"),
                  ==,
                  "hot|110|10|100|1000100|.key|L1 99.9%, RAM <0.1%|110|403\n"
                  "cold|1000|0|1000|1000||RAM 100.0%|1000|30000");
}

static void
test_cache_lines(void)
{
  static const Accesses shared[] = {
      {.count = 50, .period = 1, .field = COLD, .thread = FIRST_THREAD, .is_store = TRUE},
      {.count = 50, .period = 1, .field = COLD, .thread = SECOND_THREAD, .is_store = TRUE},
      {.count = 2, .period = 150, .field = HOT_KEY, .thread = FIRST_THREAD, .is_store = TRUE},
      {.count = 2, .period = 300, .field = HOT_NOTE, .thread = SECOND_THREAD, .is_store = TRUE},
      {0},
  };
  static const Accesses with_hitm[] = {
      {.count = 30, .period = 1, .field = COLD, .is_hitm = TRUE},
      {.count = 1, .period = 9000, .field = COLD},
      {.count = 1, .period = 970, .field = HOT_KEY, .is_hitm = TRUE},
      {0},
  };

  write_session("accesses", shared);
  g_assert_cmpstr(report("cachelines", ".line, .sharing, .samples, (.percent | round)"), ==,
                  "0x1000|false sharing|4|90\n"
                  "0x900000|true sharing|100|10");
  write_session("accesses", with_hitm);
  g_assert_cmpstr(report("cachelines", ".line, .hitm"), ==, "0x1000|1\n0x900000|30");
}

static void
test_cells(void)
{
  g_autoptr(FwHeatmap) heatmap = NULL;
  g_autofree char *explanation = NULL;
  const FwBand *hot, *cold;
  guint32 cell;

  write_session("accesses", skewed);
  heatmap = make_heatmap(FW_HEAT_ADDRESSES, FW_COLOUR_LEVEL);
  hot = &g_array_index(heatmap->bands->bands, FwBand, 0);
  cold = &g_array_index(heatmap->bands->bands, FwBand, 1);
  g_assert_cmpuint(hot->cost, ==, HOT_COST);
  g_assert_cmpuint(cold->cost, ==, COLD_COST);
  /* A thousand times the cost, to the power of 0.6. */
  g_assert_cmpfloat_with_epsilon((hot->bottom - hot->top) / (cold->bottom - cold->top), 63.1, 0.1);

  cell = filled_cell(heatmap, 0);
  g_assert_cmpuint(heatmap->cells[cell].cost, ==, HOT_COST);
  g_assert_cmpuint(fw_heatmap_costliest_class(heatmap, cell), ==, FW_TIER_L1);
  g_assert_cmpfloat_with_epsilon(fw_latency_sum_mean(&heatmap->latencies[cell]), HOT_MEAN_LATENCY,
                                 1e-9);
  explanation = fw_heatmap_explain(heatmap, cell);
  assert_matches(explanation, "*\n1.00 M accesses, from 110 samples\n"
                              "L1: 1.00 M accesses\n"
                              "RAM: 100 accesses\n"
                              "Mean latency 4 cycles, measured in 110\n*");
}

/* With this many samples, each core fills a grid of its own. */
static void
test_many_samples(void)
{
  static const Accesses many[] = {
      {.count = 150000, .period = 1, .level = FW_LEVEL_RAM, .latency = 300},
      {.count = 50000, .period = 5, .level = FW_LEVEL_L1, .latency = 4},
      {0},
  };
  g_autoptr(FwHeatmap) heatmap = NULL;
  guint32 cell;

  write_session("accesses", many);
  heatmap = make_heatmap(FW_HEAT_ADDRESSES, FW_COLOUR_LEVEL);
  cell = filled_cell(heatmap, 0);
  g_assert_cmpuint(g_array_index(heatmap->bands->bands, FwBand, 0).cost, ==, 400000);
  g_assert_cmpuint(heatmap->cells[cell].cost, ==, 400000);
  g_assert_cmpuint(fw_heatmap_class_cost(heatmap, cell, FW_TIER_RAM), ==, 150000);
  g_assert_cmpuint(fw_heatmap_class_cost(heatmap, cell, FW_TIER_L1), ==, 250000);
  g_assert_cmpfloat(fw_latency_sum_mean(&heatmap->latencies[cell]), ==, 115);
}

static void
test_ranking(void)
{
  g_autoptr(FwHeatmap) functions = NULL;
  g_autoptr(FwHeatmap) objects = NULL;

  write_session("accesses", skewed);
  functions = make_heatmap(FW_HEAT_FUNCTIONS, FW_COLOUR_THREAD);
  objects = make_heatmap(FW_HEAT_OBJECTS, FW_COLOUR_COST);
  g_assert_cmpstr(row_title(functions, 0), ==, "spin");
  g_assert_cmpstr(row_title(objects, 0), ==, "hot");
  g_assert_cmpstr(functions->classes->pdata[0], ==, "first 1");
}

/* How many pixels of the exported heatmap have the colour @rgb, give or take rounding. */
static gint64
count_pixels(const char *options, const char *rgb)
{
  shell("flamewatch-cli export s --force -o map.png --view heatmap %s", options);
  return shell_number("convert map.png -fuzz 1%% -fill black +opaque '#%s' -fill white -opaque "
                      "'#%s' -format '%%[fx:round(mean.r * w * h)]' info:",
                      rgb, rgb);
}

/* The two rows have the two ends of the ramp, and the taller one must have the dark end. */
static void
test_picture(void)
{
  write_session("accesses", skewed);
  g_assert_cmpint(count_pixels("", "1D1147"), >, 10 * count_pixels("", "FDD58E"));
  g_assert_cmpint(count_pixels("--colour level", "56B4E9"), >,
                  10 * count_pixels("--colour level", "D55E00"));
}

/* Loads and stores are separate events, each sampled at a rate of its own. */
static void
test_several_events(void)
{
  static const Accesses loads_and_stores[] = {
      {.count = 300, .period = 10, .event = 0, .level = FW_LEVEL_L1},
      {.count = 7, .period = 1000, .event = 1, .level = FW_LEVEL_L1, .is_store = TRUE},
      {0},
  };
  g_autoptr(FwHeatmap) heatmap = NULL;
  g_autofree char *explanation = NULL;

  write_session(NULL, loads_and_stores);
  g_assert_cmpstr(report("levels", ".mem_op, .samples, (.percent | round)"), ==,
                  "load|300|30\nstore|7|70");
  g_assert_cmpstr(report("levels --event one", ".mem_op, (.percent | round)"), ==, "load|100");

  heatmap = make_heatmap(FW_HEAT_ADDRESSES, FW_COLOUR_ACCESS);
  g_assert_cmpuint(fw_heatmap_costliest_class(heatmap, filled_cell(heatmap, 0)), ==, FW_STORE);
  explanation = fw_heatmap_explain(heatmap, filled_cell(heatmap, 0));
  assert_matches(explanation, "*\n10.0 k events, from 307 samples\n*");
}

/* An imported file can have any periods. Samples that cost nothing must still get a place. */
static void
test_zero_periods(void)
{
  static const Accesses free_of_cost[] = {
      {.count = 3, .period = 0, .field = HOT_KEY, .function = SPIN, .latency = 4},
      {.count = 2, .period = 0, .field = COLD, .function = SCAN},
      {0},
  };
  g_autoptr(FwHeatmap) heatmap = NULL;

  write_session(NULL, free_of_cost);
  heatmap = make_heatmap(FW_HEAT_FUNCTIONS, FW_COLOUR_COST);
  g_assert_cmpuint(heatmap->rows->len, ==, 2);
  g_assert_cmpfloat(g_array_index(heatmap->bands->bands, FwBand, 0).bottom, ==, 0.5);
  g_assert_cmpstr(report("objects", ".data_object, .samples, .mean_latency"), ==,
                  "hot|3|\ncold|2|");
  shell("flamewatch-cli export s --force -o map.png --view heatmap");
}

/* On real IBS samples the kernel changed the period all the time, from 16 to 1,765,943. */
static void
test_real_periods(void)
{
  g_autofree char *ibs = shared_recording("low-latency-lob/c2c_ring.data");

  if (!ibs)
    return;
  shell("flamewatch-cli import --force -o s '%s'", ibs);
  g_assert_cmpstr(
      shell(REPORT "--view levels | jq -r '.[] | [.mem_op, .mem_lvl, .cost, (.percent * "
                   "10 | round), (.mean_latency // 0 | round)] | join(\"|\")' | LC_ALL=C sort"),
      ==,
      sql("s", "SELECT mem_op, mem_lvl, sum(period),"
               " CAST(round(1000.0 * sum(period) / (SELECT sum(period) FROM samples)) AS INT),"
               " CAST(round(ifnull(total(weight * period) / sum(period * (weight > 0)), 0)) AS INT)"
               " FROM samples GROUP BY 1, 2 ORDER BY 1, 2"));
}

/* A few of that recording's cells cost about a hundred, and all others about a million or more. The
 * many cells that have one usual sample must be at the faint end of the ramp. */
static void
test_cheap_outliers(void)
{
  g_autofree char *ibs = shared_recording("low-latency-lob/c2c_ring.data");

  if (!ibs)
    return;
  shell("flamewatch-cli import --force -o s '%s'", ibs);
  g_assert_cmpint(count_pixels("", "FBBB78"), >, 1000);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/memory-costs/tables", test_tables);
  g_test_add_func("/memory-costs/cache-lines", test_cache_lines);
  g_test_add_func("/memory-costs/cells", test_cells);
  g_test_add_func("/memory-costs/many-samples", test_many_samples);
  g_test_add_func("/memory-costs/ranking", test_ranking);
  g_test_add_func("/memory-costs/picture", test_picture);
  g_test_add_func("/memory-costs/several-events", test_several_events);
  g_test_add_func("/memory-costs/zero-periods", test_zero_periods);
  g_test_add_func("/memory-costs/real-periods", test_real_periods);
  g_test_add_func("/memory-costs/cheap-outliers", test_cheap_outliers);
  return support_run(NULL);
}
