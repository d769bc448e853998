/* What a click does to a filter. */
#include "tests/support/support.h"

#include "filter/pick.h"

typedef struct {
  const char *filter, *pick, *result;
} Case;

static FwFilter *
parse(const char *text)
{
  FwFilter *filter = fw_filter_parse(text, NULL, NULL);

  g_assert_nonnull(filter);
  return filter;
}

static void
check_cases(const Case *cases, FwPickMode mode)
{
  for (const Case *one = cases; one->filter; one++) {
    g_autoptr(FwFilter) filter = parse(one->filter);
    g_autoptr(FwFilter) pick = parse(one->pick);
    g_autofree char *result = fw_filter_pick(filter, pick, mode);

    g_assert_cmpstr(result, ==, one->result);
  }
}

static void
test_instead(void)
{
  static const Case cases[] = {
      {"", "tid == 1", "tid == 1"},
      {"tid == 1", "tid == 1", "tid == 1"},
      {"tid == 1, cpu == 0", "tid == 2", "cpu == 0, tid == 2"},
      {"tid == 1 || tid == 2", "pid == 9", "pid == 9"},
      {"comm == \"a\" && cpu == 0", "tid == 2", "cpu == 0, tid == 2"},
      {"time >= 1s", "time in 0..5ms", "time in 0..5ms"},
      /* What is no choice about the same subject stays. */
      {"tid != 1", "tid == 2", "tid != 1, tid == 2"},
      {"tid == 1 || cpu == 0", "tid == 2", "tid == 1 || cpu == 0, tid == 2"},
      {"stack == \"f\"", "stack == \"g\"", "stack == \"f\", stack == \"g\""},
      {"tid == 1", "pid == 9 && addr in 0..8", "tid == 1, pid == 9, addr in 0..8"},
      {0},
  };

  check_cases(cases, FW_PICK_INSTEAD);
}

static void
test_also(void)
{
  static const Case cases[] = {
      {"cpu == 0", "tid == 1", "cpu == 0, tid == 1"},
      {"tid == 1, cpu == 0", "tid == 2", "cpu == 0, tid == 1 || tid == 2"},
      {"tid == 1 || tid == 2", "pid == 9", "tid == 1 || tid == 2 || pid == 9"},
      {"pid == 9, addr in 0..8", "pid == 9 && addr in 16..24",
       "pid == 9, addr in 0..8 || addr in 16..24"},
      /* A second pick of the same takes it out. */
      {"tid == 1 || tid == 2", "tid == 1", "tid == 2"},
      {"tid == 1, cpu == 0", "tid == 1", "cpu == 0"},
      {0},
  };

  check_cases(cases, FW_PICK_ALSO);
}

/* In milliseconds, or NULL. */
static void
assert_span(const char *text, const char *expected)
{
  g_autoptr(FwFilter) filter = parse(text);
  g_autofree char *span = NULL;
  guint64 from, to;

  if (fw_filter_time_span(filter, &from, &to))
    span = g_strdup_printf("%u..%u", (guint)(from / 1000000), (guint)(to / 1000000));
  g_assert_cmpstr(span, ==, expected);
}

static void
test_time_span(void)
{
  assert_span("tid == 1, time in 2ms..5ms", "2..5");
  assert_span("time in 0..5ms, time in 3ms..9ms", "3..5");
  assert_span("time in 1ms..2ms || time in 7ms..9ms", "1..9");
  assert_span("", NULL);
  assert_span("time in 1ms..2ms || tid == 1", NULL);
  assert_span("!(time in 1ms..2ms)", NULL);
  assert_span("time in 1000..2000", NULL);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/pick/instead", test_instead);
  g_test_add_func("/pick/also", test_also);
  g_test_add_func("/pick/time-span", test_time_span);
  return support_run(NULL);
}
