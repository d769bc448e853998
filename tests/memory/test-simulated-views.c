/* The views of a simulated session. It is written here, so every figure is known. Its rarest levels
 * have the most samples, so counting rows would give the wrong answer everywhere. */
#include "tests/support/support.h"

#include "analysis/memory/heat-classes.h"
#include "analysis/memory/heatmap-text.h"
#include "analysis/memory/levels.h"
#include "filter/rows.h"
#include "render/heatmap.h"
#include "session/session.h"
#include "session/writer.h"

#define CACHES "32768/8,262144/8,4194304/16"
#define LABEL "Simulated with L1 32 KiB, L2 256 KiB, L3 4 MiB, on a slowed clock"
#define DURATION_NS 1000000000
#define ARRAY_BYTES (1 << 20)

/* Each function has an array of the same name. */
enum { SPIN, STREAM, SCATTER, BUMP, N_FUNCTIONS };

static const char *const names[N_FUNCTIONS] = {"spin", "stream", "scatter", "bump"};

/* @count samples, at random times and places in their function's array. */
typedef struct {
  guint function, count;
  guint64 period;
  guint level, snoop;
  gboolean is_store, is_prefetched, missed_tlb;
} Accesses;

static const Accesses all_accesses[] = {
    /* One access in a million goes to RAM. */
    {.function = SPIN, .count = 20000, .period = 1000000, .level = FW_LEVEL_L1},
    {.function = SPIN, .count = 2000, .period = 10, .level = FW_LEVEL_RAM},
    /* One in eight does, and a prefetcher hides it. */
    {.function = STREAM, .count = 7000, .period = 1000, .level = FW_LEVEL_L1},
    {.function = STREAM, .count = 10000, .period = 100, .level = FW_LEVEL_RAM, .is_prefetched = 1},
    /* One in four does, and nothing hides it. */
    {.function = SCATTER, .count = 3000, .period = 100, .level = FW_LEVEL_L1},
    {.function = SCATTER, .count = 10000, .period = 10, .level = FW_LEVEL_RAM, .missed_tlb = 1},
    {.function = BUMP, .count = 5, .period = 3, .level = FW_LEVEL_L3, .is_store = 1},
    {.function = BUMP,
     .count = 20,
     .period = 2,
     .level = FW_LEVEL_L3,
     .is_store = 1,
     .snoop = PERF_MEM_SNOOP_HITM},
    {.function = BUMP,
     .count = 10,
     .period = 2,
     .level = FW_LEVEL_L3,
     .is_store = 1,
     .snoop = PERF_MEM_SNOOP_HIT},
};

static guint64
data_src_of(const Accesses *accesses)
{
  union perf_mem_data_src source = {0};

  source.mem_op = accesses->is_store ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;
  source.mem_lvl_num = accesses->level;
  source.mem_snoop = accesses->snoop ? accesses->snoop : PERF_MEM_SNOOP_NONE;
  source.mem_dtlb = accesses->missed_tlb ? PERF_MEM_TLB_MISS | PERF_MEM_TLB_WK : PERF_MEM_TLB_HIT;
  return source.val;
}

static void
write_accesses(FwSink *sink, FwSample sample, const Accesses *accesses, GRand *random)
{
  guint64 array = (accesses->function + 1ULL) * ARRAY_BYTES;

  fw_values_set(&sample.values, FW_FIELD_PERIOD, accesses->period);
  if (fw_event_is_simulated(sample.event)) {
    fw_values_set(&sample.values, FW_FIELD_DATA_SRC, data_src_of(accesses));
    fw_values_set(&sample.values, FW_FIELD_PREFETCHED, accesses->is_prefetched);
  }
  for (guint i = 0; i < accesses->count; i++) {
    fw_values_set(&sample.values, FW_FIELD_TIME, g_rand_int_range(random, 1, DURATION_NS));
    fw_values_set(&sample.values, FW_FIELD_ADDR, array + g_rand_int_range(random, 0, ARRAY_BYTES));
    sink->add(sink, &sample);
  }
}

/* @source is the name of its event, and where its addresses are from. */
static void
write_session(const char *path, const char *source, const char *caches)
{
  FwTask task = {.pid = 1, .tid = 1, .uid = -1, .gid = -1, .comm = "prog"};
  FwDso dso = {.name = "prog", .path = "/bin/prog"};
  FwSymbol symbols[N_FUNCTIONS];
  FwFrame frames[N_FUNCTIONS];
  FwData arrays[N_FUNCTIONS];
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(FwWriter) writer = NULL;
  FwEvent *event;

  for (guint i = 0; i < N_FUNCTIONS; i++) {
    symbols[i] = (FwSymbol){.name = names[i], .dso = &dso, .is_named = TRUE};
    frames[i] = (FwFrame){.symbol = &symbols[i], .address = 0x10 + i};
    arrays[i] = (FwData){.object = names[i], .path = "", .rest = ""};
  }
  shell("touch %s", path);
  writer = fw_writer_new(path, FALSE, NULL);
  fw_writer_set_meta(writer, FW_META_CACHES, "%s", caches);
  fw_writer_set_meta(writer, FW_META_START, "0");
  fw_writer_set_meta(writer, FW_META_END, "%d", DURATION_NS);
  event = fw_writer_add_event(writer, source);
  event->addr_source = g_strdup(source);
  event->unit = g_strdup("accesses");
  event->period = 1;

  for (guint i = 0; i < G_N_ELEMENTS(all_accesses); i++) {
    guint function = all_accesses[i].function;
    FwFrame *stack[] = {&frames[function]};
    FwSample sample = {
        .event = event, .task = &task, .frames = stack, .n_frames = 1, .data = &arrays[function]};

    write_accesses(fw_writer_sink(writer), sample, &all_accesses[i], random);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}

static FwSelection *
select_from(const char *path, const char *filter_text)
{
  g_autoptr(FwProfile) profile = fw_session_load(path, NULL, NULL);
  g_autoptr(FwFilter) filter = fw_filter_parse(filter_text, NULL, NULL);

  g_assert_nonnull(filter);
  return fw_selection_new(profile, filter, NULL);
}

static guint64
cost_of(const char *filter)
{
  g_autoptr(FwSelection) selection = select_from("s", filter);

  return selection->cost;
}

static FwHeatmap *
make_heatmap(const char *path, FwHeatKind kind, FwHeatColour colour, double height)
{
  g_autoptr(FwSelection) selection = select_from(path, "");
  g_autoptr(FwBands) bands = fw_bands_new(selection);

  return fw_heatmap_new(bands, (FwHeatOptions){.kind = kind, .colour = colour}, 600, height);
}

static void
test_level_rows(void)
{
  static const struct {
    const char *title;
    guint64 cost;
  } expected[] = {
      {.title = "L1", .cost = 20007300000}, {.title = "L3", .cost = 15},
      {.title = "Other core", .cost = 60},  {.title = "RAM prefetched", .cost = 1000000},
      {.title = "RAM", .cost = 120000},
  };
  g_autoptr(FwHeatmap) heatmap = make_heatmap("s", FW_HEAT_LEVELS, FW_COLOUR_LEVEL, 600);
  guint n_columns = heatmap->columns->len;

  g_assert_cmpuint(heatmap->rows->len, ==, G_N_ELEMENTS(expected));
  for (guint row = 0; row < heatmap->rows->len; row++) {
    const FwHeatBin *bin = &g_array_index(heatmap->rows, FwHeatBin, row);
    guint64 cost = 0;

    for (guint column = 0; column < n_columns; column++)
      cost += heatmap->cells[row * n_columns + column].cost;
    g_assert_cmpstr(bin->title, ==, expected[row].title);
    g_assert_cmpuint(cost, ==, expected[row].cost);
    g_assert_cmpuint(cost_of(bin->clause), ==, expected[row].cost);
  }
}

static void
test_levels_table(void)
{
  static const guint64 costs[] = {20007300000, 1000000, 120000, 15, 60};
  g_autoptr(FwSelection) selection = select_from("s", "");
  g_autoptr(FwTable) table = fw_levels_table(selection);

  g_assert_cmpstr(shell("flamewatch-cli report s --view levels --format json | jq -r '.[] | "
                        "[.description, .mem_lvl, .prefetched, .other_core, .accesses, "
                        ".tlb_misses, .hitm_accesses] | join(\"|\")'"),
                  ==,
                  "Load, L1|l1|0|0|20007300000|0|0\n"
                  "Load, RAM prefetched|ram|1|0|1000000|0|0\n"
                  "Load, RAM|ram|0|0|120000|100000|0\n"
                  "Store, L3|l3|0|0|15|0|0\n"
                  "Store, other core|l3|0|1|60|0|40");
  for (guint row = 0; row < G_N_ELEMENTS(costs); row++) {
    g_autofree char *clause = table->kind->get_clause(table, row);

    g_assert_cmpuint(cost_of(clause), ==, costs[row]);
  }
  assert_matches(shell("flamewatch-cli report decoded --view levels"), "*--mem=simulated*");
}

/* There is room for two functions. By accesses alone, stream() would be the second. */
static void
test_misses_rank(void)
{
  g_autoptr(FwHeatmap) heatmap = make_heatmap("s", FW_HEAT_FUNCTIONS, FW_COLOUR_COST, 70);

  g_assert_cmpuint(heatmap->rows->len, ==, 3);
  g_assert_cmpstr(g_array_index(heatmap->rows, FwHeatBin, 0).title, ==, "spin");
  g_assert_cmpstr(g_array_index(heatmap->rows, FwHeatBin, 1).title, ==, "scatter");
}

/* Of the cells of @array that have samples. */
static double
share_of_cells(const FwHeatmap *heatmap, const char *array, FwTier shown)
{
  guint n_cells = 0, n_shown = 0;

  for (guint32 cell = 0; cell < fw_heatmap_n_cells(heatmap); cell++) {
    if (heatmap->cells[cell].samples == 0 ||
        g_strcmp0(fw_heatmap_row_of(heatmap, cell)->band->object, array) != 0)
      continue;
    n_cells++;
    if (fw_heatmap_shown_class(heatmap, cell) == shown)
      n_shown++;
  }
  g_assert_cmpuint(n_cells, >, 100);
  return (double)n_shown / n_cells;
}

static void
test_address_colours(void)
{
  g_autoptr(FwHeatmap) heatmap = make_heatmap("s", FW_HEAT_ADDRESSES, FW_COLOUR_LEVEL, 600);

  g_assert_cmpfloat(share_of_cells(heatmap, "spin", FW_TIER_L1), >, 0.99);
  g_assert_cmpfloat(share_of_cells(heatmap, "stream", FW_TIER_RAM_PREFETCHED), >, 0.99);
  g_assert_cmpfloat(share_of_cells(heatmap, "scatter", FW_TIER_RAM), >, 0.99);
}

/* The view is zoomed into the first array, so nothing but ticks is drawn just left of the cells. */
static void
test_address_scale(void)
{
  const int width = 800, height = 600;
  const cairo_rectangle_t area = fw_heatmap_area(width, height);
  g_autoptr(FwSelection) selection = select_from("s", "symbol == \"spin\"");
  g_autoptr(FwBands) bands = fw_bands_new(selection);
  FwHeatOptions quarter = {.top = 0.25, .bottom = 0.5};
  g_autoptr(FwHeatmap) heatmap = fw_heatmap_new(bands, quarter, area.width, area.height);
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
  const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(image);
  cairo_t *cr = cairo_create(image);
  g_auto(FwPen) pen = {0};
  guint n_ticks = 0;

  fw_pen_init(&pen, cr, &(FwStyle){0});
  fw_heatmap_paint(heatmap, &pen, width, height);
  cairo_surface_flush(image);
  for (int y = (int)area.y; y < area.y + area.height; y++) {
    guint32 cell = fw_heatmap_cell_at(heatmap, &area, area.x, y + 1);

    if (pixels[y * width + (int)area.x - 1] == 0)
      continue;
    n_ticks++;
    g_assert_cmphex(fw_heatmap_row_of(heatmap, cell)->first % 0x4000, ==, 0);
  }
  /* The 256 KiB have 16 steps, and the band's name takes the place of the first two ticks. */
  g_assert_cmpuint(n_ticks, ==, 14);
  cairo_destroy(cr);
  cairo_surface_destroy(image);
}

static void
test_presets(void)
{
  g_autoptr(GHashTable) filters = g_hash_table_new(g_str_hash, g_str_equal);

  for (const FwPreset *preset = fw_presets(); preset->name; preset++)
    g_hash_table_insert(filters, (char *)preset->name, (char *)preset->filter);
  g_assert_cmpuint(cost_of(g_hash_table_lookup(filters, "L1 misses")), ==, 1120075);
  g_assert_cmpuint(cost_of(g_hash_table_lookup(filters, "Misses that no prefetcher hides")), ==,
                   120075);
  g_assert_cmpuint(cost_of(g_hash_table_lookup(filters, "RAM accesses that no prefetcher hides")),
                   ==, 120000);
  g_assert_cmpuint(cost_of(g_hash_table_lookup(filters, "TLB misses")), ==, 100000);
}

static void
test_folded(void)
{
  g_assert_cmpstr(shell("flamewatch-cli export s --format folded -o - | sort"), ==,
                  "prog;bump 75\nprog;scatter 400000\nprog;spin 20000020000\nprog;stream 8000000");
  g_assert_cmpstr(shell("flamewatch-cli export decoded --format folded -o - | grep bump"), ==,
                  "prog;bump 35");
}

static void
test_labels(void)
{
  static const char *const commands[] = {
      "report s --view functions",
      "report s --view levels",
      "export s --format folded -o -",
      "export s --view heatmap --force -o picture.png",
      "diff s s",
  };

  for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
    assert_matches(shell("flamewatch-cli %s 2>&1", commands[i]), "*" LABEL "*");
  assert_matches(shell("flamewatch-cli report s"),
                 "*Simulated caches: L1 32 KiB, L2 256 KiB, L3 4 MiB\n*1.00 s, slowed down*"
                 "Simulated levels: L1 99.9%, *");
  shell("flamewatch-cli export s --format pprof -o - | gunzip | grep -qaF '" LABEL "'");
  g_assert_cmpstr(shell("flamewatch-cli report s --format json | "
                        "jq -r '[.simulated, .caches, .events[0].rate] | join(\" \")'"),
                  ==, "true " CACHES " varies");
  shell("flamewatch-cli report decoded --format json | jq -e '.simulated == false'");
  shell("! flamewatch-cli report decoded 2>&1 | grep 'Simulated\\|slowed'");
}

static void
test_diff(void)
{
  write_session("smaller", FW_SIMULATED, "32768/8,262144/8,1048576/16");
  assert_matches(shell("flamewatch-cli diff smaller s 2>&1"),
                 "*The caches differ*baseline has *L3 1 MiB, and this session has *L3 4 MiB.*");
  shell("! flamewatch-cli diff s s 2>&1 | grep differ");
  expect_failure("*Only one of the two sessions is simulated*", "flamewatch-cli diff s decoded");
  expect_failure("*Only one of the two sessions is simulated*", "flamewatch-cli diff decoded s");
}

static const char *
why_lacking(const char *path, FwHeatKind kind, FwHeatColour colour)
{
  g_autoptr(FwHeatmap) heatmap = make_heatmap(path, kind, colour, 600);

  return fw_heatmap_why_lacking(heatmap);
}

static void
test_what_is_lacking(void)
{
  const char *no_latency = "A simulation has no latencies*";
  const char *no_level = "Timer samples do not tell*--mem=simulated*";

  assert_matches(why_lacking("s", FW_HEAT_LATENCIES, FW_COLOUR_COST), no_latency);
  assert_matches(why_lacking("s", FW_HEAT_ADDRESSES, FW_COLOUR_LATENCY), no_latency);
  expect_failure("*A simulation has no latencies*",
                 "flamewatch-cli export s --by-latency -o f.png");
  g_assert_null(why_lacking("s", FW_HEAT_LEVELS, FW_COLOUR_LEVEL));

  assert_matches(why_lacking("decoded", FW_HEAT_LEVELS, FW_COLOUR_COST), no_level);
  assert_matches(why_lacking("decoded", FW_HEAT_ADDRESSES, FW_COLOUR_LEVEL), no_level);
  g_assert_null(why_lacking("decoded", FW_HEAT_ADDRESSES, FW_COLOUR_COST));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  write_session("s", FW_SIMULATED, CACHES);
  write_session("decoded", "decoded", CACHES);
  g_test_add_func("/simulated-views/level-rows", test_level_rows);
  g_test_add_func("/simulated-views/levels-table", test_levels_table);
  g_test_add_func("/simulated-views/misses-rank", test_misses_rank);
  g_test_add_func("/simulated-views/address-colours", test_address_colours);
  g_test_add_func("/simulated-views/address-scale", test_address_scale);
  g_test_add_func("/simulated-views/presets", test_presets);
  g_test_add_func("/simulated-views/folded", test_folded);
  g_test_add_func("/simulated-views/labels", test_labels);
  g_test_add_func("/simulated-views/diff", test_diff);
  g_test_add_func("/simulated-views/what-is-lacking", test_what_is_lacking);
  return support_run(NULL);
}
