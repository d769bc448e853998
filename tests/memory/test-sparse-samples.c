/* What is concluded from few samples, in made-up sessions whose truth is known. */
#include "tests/support/support.h"

#include "model/perf-abi.h"
#include "session/writer.h"

#define REPORT "flamewatch-cli report s --format json "
#define LINE_BYTES 64
#define ARRAY_START 0x10000000
#define NS_PER_MS 1000000

typedef struct {
  guint64 offset; /* in the array */
  guint thread;   /* 0 or 1 */
  guint64 ms;
} Store;

typedef Store (*StoreFunc)(guint index, GRand *random);

/* Writes the session "s", with decoded stores to one array of unknown size. */
static void
write_session(guint n_samples, StoreFunc make_store)
{
  FwData array = {.object = "array", .path = "", .rest = ""};
  FwTask threads[] = {
      {.pid = 1, .tid = 1, .uid = -1, .gid = -1, .comm = "first"},
      {.pid = 1, .tid = 2, .uid = -1, .gid = -1, .comm = "second"},
  };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(FwWriter) writer = NULL;
  FwEvent *event;
  FwSink *sink;

  shell("rm -f s && touch s");
  writer = fw_writer_new("s", FALSE, NULL);
  sink = fw_writer_sink(writer);
  event = fw_writer_add_event(writer, "cpu-clock");
  event->addr_source = g_strdup("decoded");
  for (guint i = 0; i < n_samples; i++) {
    Store store = make_store(i, random);
    FwSample sample = {.event = event, .task = &threads[store.thread], .data = &array};

    fw_values_set(&sample.values, FW_FIELD_TIME, (1 + store.ms) * NS_PER_MS);
    fw_values_set(&sample.values, FW_FIELD_PERIOD, 1 + i % 7 * 1000);
    fw_values_set(&sample.values, FW_FIELD_ADDR, ARRAY_START + store.offset);
    fw_values_set(&sample.values, FW_FIELD_DATA_SRC, PERF_MEM_OP_STORE);
    sink->add(sink, &sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}

/* The footprints */

#define LINE_BITS 14
#define N_LINES (1 << LINE_BITS)

/* The lines lie far apart, so their range says nothing of their number. */
static Store
store_to_line(guint64 line)
{
  return (Store){.offset = line * 100 * LINE_BYTES};
}

static Store
evenly(guint index, GRand *random)
{
  return store_to_line(g_rand_int_range(random, 0, N_LINES));
}

/* A line is used half as often as the line with half its number. */
static Store
unevenly(guint index, GRand *random)
{
  int first = 1 << g_rand_int_range(random, 0, LINE_BITS);

  return store_to_line(g_rand_int_range(random, first, 2 * first));
}

static const char *
certainty(void)
{
  return shell(REPORT "--view objects | jq -r '.[0].touched_is'");
}

static gint64
touched_lines(void)
{
  return shell_number(REPORT "--view objects | jq '.[0].touched_bytes'") / LINE_BYTES;
}

static gint64
seen_lines(void)
{
  return sql_number("s", "SELECT count(DISTINCT addr) FROM samples");
}

static void
test_estimate(void)
{
  write_session(N_LINES / 4, evenly);
  g_assert_cmpstr(certainty(), ==, "estimate");
  g_assert_cmpfloat_with_epsilon((double)touched_lines() / N_LINES, 1, 0.15);
}

static void
assert_lower_bound(void)
{
  g_assert_cmpstr(certainty(), ==, "at least");
  g_assert_cmpint(touched_lines(), >=, seen_lines());
  g_assert_cmpint(touched_lines(), <=, N_LINES);
}

static void
test_lower_bounds(void)
{
  write_session(100, evenly);
  assert_lower_bound();
  write_session(N_LINES / 4, unevenly);
  assert_lower_bound();
  write_session(10, evenly);
  g_assert_cmpstr(certainty(), ==, "null");
}

/* The verdicts. Each thread has a word of its own, and there is a sample in each millisecond. */

#define TURN_MS 200

static Store
store_by(guint thread, guint ms)
{
  return (Store){.offset = thread * sizeof(guint64), .thread = thread, .ms = ms};
}

static Store
in_turns(guint index, GRand *random)
{
  return store_by(index / TURN_MS % 2, index);
}

/* In the middle of the first turn, the other thread has two samples. */
static Store
in_turns_but_for_a_moment(guint index, GRand *random)
{
  if (index == TURN_MS / 2 || index == TURN_MS / 2 + 1)
    return store_by(1, index);
  return in_turns(index, random);
}

static Store
together(guint index, GRand *random)
{
  return store_by(index % 2, index);
}

static const char *
verdict(StoreFunc make_store)
{
  write_session(5 * TURN_MS, make_store);
  return shell(
      REPORT "--view cachelines | jq -r '.[] | [.sharing, .interleaved, .samples] | join(\"|\")'");
}

static void
test_interleaving(void)
{
  g_assert_cmpstr(verdict(in_turns), ==, "");
  g_assert_cmpstr(verdict(in_turns_but_for_a_moment), ==, "false sharing|4|1000");
  g_assert_cmpstr(verdict(together), ==, "false sharing|1000|1000");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/sparse-samples/estimate", test_estimate);
  g_test_add_func("/sparse-samples/lower-bounds", test_lower_bounds);
  g_test_add_func("/sparse-samples/interleaving", test_interleaving);
  return support_run(NULL);
}
