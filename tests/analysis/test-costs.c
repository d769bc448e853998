/* Shares and heights follow cost, and counts follow samples. In this session the two disagree: one
 * thread has nearly all the samples, and the other has nearly all the cost. */
#include "tests/support/support.h"

#include "analysis/summary/summary.h"
#include "render/flame.h"
#include "render/strip.h"
#include "session/session.h"
#include "session/writer.h"

/* Thread "often" has complete stacks of named code in the binary "prog", and hits L1. */
#define N_CHEAP 996
#define CHEAP_PERIOD 1
/* Thread "seldom" has cut stacks of unnamed code in "libbig.so". Its last sample hits L3, and the
 * others go to RAM. */
#define N_COSTLY 4
#define COSTLY_PERIOD 1000000

#define WIDTH 1001
#define HEIGHT 100

static FwProfile *profile;

static void
add_sample(FwWriter *writer, FwSample sample, guint64 time, guint64 period, guint64 level)
{
  FwSink *sink = fw_writer_sink(writer);

  fw_values_set(&sample.values, FW_FIELD_TIME, time);
  fw_values_set(&sample.values, FW_FIELD_PERIOD, period);
  fw_values_set(&sample.values, FW_FIELD_DATA_SRC,
                PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | level);
  sink->add(sink, &sample);
}

static void
write_session(void)
{
  FwDso program = {.name = "prog", .path = "/bin/prog"};
  FwDso library = {.name = "libbig.so", .path = "/lib/libbig.so"};
  FwSymbol named = {.name = "main", .dso = &program, .is_named = TRUE};
  FwSymbol unnamed = {.name = "libbig.so+0x10", .dso = &library};
  FwSymbol cut = {.name = FW_TRUNCATED, .is_named = TRUE};
  FwFrame named_frame = {.symbol = &named, .address = 0x1000};
  FwFrame unnamed_frame = {.symbol = &unnamed, .address = 0x10};
  FwFrame cut_frame = {.symbol = &cut};
  FwFrame *complete_stack[] = {&named_frame};
  FwFrame *cut_stack[] = {&unnamed_frame, &cut_frame};
  FwTask often = {.pid = 1, .tid = 1, .uid = -1, .gid = -1, .comm = "often"};
  FwTask seldom = {.pid = 1, .tid = 2, .uid = -1, .gid = -1, .comm = "seldom"};
  FwSample cheap = {.task = &often, .frames = complete_stack, .n_frames = 1};
  FwSample costly = {.task = &seldom, .frames = cut_stack, .n_frames = 2};
  g_autoptr(FwWriter) writer = NULL;

  shell("touch s");
  writer = fw_writer_new("s", FALSE, NULL);
  cheap.event = fw_writer_add_event(writer, "loads");
  costly.event = cheap.event;
  for (guint i = 0; i < N_CHEAP; i++)
    add_sample(writer, cheap, i, CHEAP_PERIOD, PERF_MEM_S(LVL, L1));
  for (guint i = 0; i < N_COSTLY - 1; i++)
    add_sample(writer, costly, N_CHEAP + i, COSTLY_PERIOD, PERF_MEM_S(LVL, LOC_RAM));
  add_sample(writer, costly, N_CHEAP + N_COSTLY - 1, COSTLY_PERIOD, PERF_MEM_S(LVL, L3));
  g_assert_true(fw_writer_finish(writer, NULL));
}

typedef struct {
  cairo_surface_t *surface;
  cairo_t *cr;
  FwPen pen;
} Image;

static void
image_init(Image *image)
{
  image->surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  image->cr = cairo_create(image->surface);
  fw_pen_init(&image->pen, image->cr, &(FwStyle){0});
}

static void
image_clear(Image *image)
{
  fw_pen_clear(&image->pen);
  cairo_destroy(image->cr);
  cairo_surface_destroy(image->surface);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Image, image_clear)

static gboolean
is_near(guint byte, double channel)
{
  return ABS((double)(byte & 0xff) - channel * 255) <= 1;
}

static gboolean
pixel_is(const Image *image, int x, int y, FwColour colour)
{
  const guchar *data = cairo_image_surface_get_data(image->surface);
  int stride = cairo_image_surface_get_stride(image->surface);
  guint32 rgb;

  cairo_surface_flush(image->surface);
  memcpy(&rgb, data + y * stride + x * sizeof rgb, sizeof rgb);
  return is_near(rgb >> 16, colour.red) && is_near(rgb >> 8, colour.green) &&
         is_near(rgb, colour.blue);
}

static guint
count_in_row(const Image *image, int y, FwColour colour)
{
  guint count = 0;

  for (int x = 0; x < WIDTH; x++)
    if (pixel_is(image, x, y, colour))
      count++;
  return count;
}

static guint64
sum_of_bins(const guint64 *bins)
{
  guint64 sum = 0;

  for (guint bin = 0; bin < FW_ACTIVITY_BINS; bin++)
    sum += bins[bin];
  return sum;
}

static void
test_lanes(void)
{
  g_autoptr(FwFilter) filter = fw_filter_parse("mem_lvl != ram", NULL, NULL);
  g_autoptr(FwSelection) selection = fw_selection_new(profile, filter, NULL);
  g_autoptr(FwActivity) activity = fw_activity_new(selection);

  g_assert_cmpuint(activity->n_lanes, ==, 2);
  g_assert_cmpstr(activity->lanes[0].task->comm, ==, "seldom");
  g_assert_cmpuint(sum_of_bins(activity->lanes[0].all), ==, N_COSTLY * COSTLY_PERIOD);
  g_assert_cmpuint(sum_of_bins(activity->lanes[0].selected), ==, COSTLY_PERIOD);
  g_assert_cmpuint(sum_of_bins(activity->lanes[1].all), ==, N_CHEAP * CHEAP_PERIOD);
  g_assert_cmpuint(sum_of_bins(activity->lanes[1].selected), ==, N_CHEAP * CHEAP_PERIOD);
}

static void
test_strip(void)
{
  g_autoptr(FwSelection) selection = fw_selection_new(profile, NULL, NULL);
  g_autoptr(FwActivity) activity = fw_activity_new(selection);
  FwStripLayout layout = {.activity = activity, .to_ns = activity->to_ns};
  FwColour blue = fw_colour_hex(0x3584e4);
  g_auto(Image) image = {0};
  int lane_height;

  fw_strip_list_threads(&layout);
  lane_height = (int)fw_strip_row_top(&layout, 1);
  image_init(&image);
  fw_strip_paint(&layout, &image.pen, WIDTH);
  /* The costly lane reaches its top. The cheap one shows, but does not reach its middle. */
  g_assert_cmpuint(count_in_row(&image, 1, blue), >, 0);
  g_assert_cmpuint(count_in_row(&image, lane_height + lane_height / 2, blue), ==, 0);
  g_assert_cmpuint(count_in_row(&image, 2 * lane_height - 2, blue), >, WIDTH / 2);
}

static void
test_levels(void)
{
  g_autoptr(FwSelection) selection = fw_selection_new(profile, NULL, NULL);
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){.colour = FW_FLAME_BY_LEVEL});
  g_autofree char *tooltip = fw_flame_explain(tree, 0);
  int top_of_root = HEIGHT - FW_FLAME_ROW;
  g_auto(Image) image = {0};

  g_assert_cmpuint(fw_tree_tier_samples(tree, 0, FW_TIER_L1), ==, N_CHEAP);
  g_assert_cmpuint(fw_tree_tier_weight(tree, 0, FW_TIER_RAM).cost, ==, 3 * COSTLY_PERIOD);
  assert_matches(tooltip, "*L3: * (25.0%), 1 sample*RAM: * (75.0%), 3 samples");

  image_init(&image);
  fw_flame_paint(&(FwFlame){.tree = tree}, &image.pen, WIDTH, HEIGHT);
  g_assert_cmpuint(count_in_row(&image, top_of_root, fw_flame_tier_colour(FW_TIER_L1)), ==, 0);
  g_assert_cmpuint(count_in_row(&image, top_of_root, fw_flame_tier_colour(FW_TIER_L3)), ==, 250);
  g_assert_cmpuint(count_in_row(&image, top_of_root, fw_flame_tier_colour(FW_TIER_RAM)), ==, 750);
}

/* No sample has a latency, so weighed by that, nothing has a cost. */
static void
test_levels_without_cost(void)
{
  g_autoptr(FwSelection) selection = fw_selection_new(profile, NULL, NULL);
  g_autoptr(FwTree) tree =
      fw_tree_new(selection, (FwTreeOptions){.by_latency = TRUE, .colour = FW_FLAME_BY_LEVEL});
  g_auto(Image) image = {0};

  image_init(&image);
  fw_flame_paint(&(FwFlame){.tree = tree}, &image.pen, WIDTH, HEIGHT);
  g_assert_cmpuint(count_in_row(&image, HEIGHT - FW_FLAME_ROW, fw_flame_tier_colour(FW_TIER_L1)),
                   ==, N_CHEAP);
}

static void
test_binaries(void)
{
  g_autoptr(FwSelection) selection = fw_selection_new(profile, NULL, NULL);
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){.colour = FW_FLAME_BY_BINARY});

  g_assert_cmpstr(tree->binaries[0], ==, "libbig.so");
  g_assert_cmpstr(tree->binaries[1], ==, "prog");
}

static const char *
find_fact(const FwSummary *summary, const char *title)
{
  for (guint i = 0; i < summary->facts->len; i++) {
    const FwFact *fact = &g_array_index(summary->facts, FwFact, i);

    if (strcmp(fact->title, title) == 0)
      return fact->text;
  }
  g_error("There is no fact %s", title);
}

static void
test_summary(void)
{
  /* This leaves one costly sample, so the cheap ones have 996 of 1,000,996. */
  g_autoptr(FwFilter) filter = fw_filter_parse("mem_lvl != ram", NULL, NULL);
  g_autoptr(FwSelection) selection = fw_selection_new(profile, filter, NULL);
  g_autoptr(FwSummary) summary = fw_summary_new(selection);

  g_assert_cmpuint(summary->stacks, ==, N_CHEAP + 1);
  g_assert_cmpuint(summary->complete_stacks, ==, N_CHEAP);
  g_assert_cmpuint(summary->frames, ==, N_CHEAP + 1);
  g_assert_cmpuint(summary->named_frames, ==, N_CHEAP);

  assert_matches(find_fact(summary, "Stacks"), "*0.1% complete, by unwind rules");
  assert_matches(find_fact(summary, "Names"), "*0.1% of frames");
  g_assert_cmpuint(summary->warnings->len, ==, 1);
  assert_matches(summary->warnings->pdata[0], "Many stacks are cut short*libbig.so (99.9%)*");
  g_assert_cmpuint(summary->notes->len, ==, 1);
  assert_matches(summary->notes->pdata[0], "Frames without a*name*libbig.so (99.9%)*");
}

int
main(int argc, char **argv)
{
  int status;

  support_init(&argc, &argv);
  write_session();
  profile = fw_session_load("s", NULL, NULL);
  g_test_add_func("/costs/lanes", test_lanes);
  g_test_add_func("/costs/strip", test_strip);
  g_test_add_func("/costs/levels", test_levels);
  g_test_add_func("/costs/levels-without-cost", test_levels_without_cost);
  g_test_add_func("/costs/binaries", test_binaries);
  g_test_add_func("/costs/summary", test_summary);
  status = support_run(NULL);
  fw_profile_unref(profile);
  return status;
}
