/* The lanes of the time strip, against what SQLite counts in the same session. */
#include "tests/support/server-session.h"
#include "tests/support/support.h"

#include "render/strip.h"
#include "session/session.h"

static FwProfile *profile;

static FwActivity *
make_activity(const char *text, double from_ns, double to_ns)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, NULL);
  g_autoptr(FwSelection) selection = fw_selection_new(profile, filter, profile->events->pdata[0]);

  return fw_activity_new_between(selection, from_ns, to_ns);
}

static gint64
add_up(const guint64 *bins)
{
  gint64 sum = 0;

  for (guint bin = 0; bin < FW_ACTIVITY_BINS; bin++)
    sum += (gint64)bins[bin];
  return sum;
}

/* A lane's clause is valid SQL too. */
static void
check_sums(double from_ns, double to_ns)
{
  g_autoptr(FwActivity) activity = make_activity("tid != 103", from_ns, to_ns);

  g_assert_cmpuint(activity->n_lanes, ==, 14);
  g_assert_cmpuint(activity->n_processes, ==, 2);
  for (guint i = 0; i <= activity->n_lanes + activity->n_processes; i++) {
    const FwLane *lane = &activity->lanes[i];
    g_autofree char *clause = fw_lane_clause(lane);
    g_autofree char *sums =
        g_strdup_printf("%d|%d", (int)add_up(lane->all), (int)add_up(lane->selected));

    g_assert_cmpstr(sums, ==,
                    sql("s",
                        "SELECT count(*), sum(tid != 103) FROM samples WHERE event = 'accesses' "
                        "AND time_ns >= %.0f AND time_ns < %.0f AND %s",
                        from_ns, to_ns, clause ? clause : "TRUE"));
  }
}

static void
test_sums(void)
{
  check_sums(0, (double)fw_profile_duration(profile));
  check_sums(250.5e6, 500.5e6);
}

static void
assert_rows(FwStripLayout *layout, const char *glob)
{
  g_autoptr(GString) titles = g_string_new(NULL);

  fw_strip_list_threads(layout);
  for (guint row = 0; row < layout->n_rows; row++) {
    g_autofree char *clause = fw_lane_clause(&layout->activity->lanes[layout->lanes[row]]);

    g_string_append_printf(titles, "%s;", clause);
  }
  assert_matches(titles->str, glob);
}

static void
test_rows(void)
{
  g_autoptr(FwActivity) activity = make_activity("tid == 111", 0, 1e9);
  gboolean is_folded[FW_MAX_LANES_WITH_SUMS] = {0};
  FwStripLayout layout = {.activity = activity, .is_folded = is_folded};

  assert_rows(&layout, "pid == 100;tid == 100;tid == 101;*;tid == 111;pid == 200;tid == 200;*");
  g_assert_cmpint(fw_strip_row_to_reveal(&layout, 0, 64), ==, 12);
  g_assert_cmpint(fw_strip_row_to_reveal(&layout, 0, 1000), ==, -1);

  /* A folded process stands for its threads. */
  is_folded[layout.lanes[0]] = TRUE;
  assert_rows(&layout, "pid == 100;pid == 200;tid == 200;tid == 201;");
  g_assert_cmpint(fw_strip_row_to_reveal(&layout, 20, 64), ==, 0);
}

int
main(int argc, char **argv)
{
  int status;

  support_init(&argc, &argv);
  server_session("s");
  profile = fw_session_load("s", NULL, NULL);
  g_test_add_func("/lanes/sums", test_sums);
  g_test_add_func("/lanes/rows", test_rows);
  status = support_run(NULL);
  fw_profile_unref(profile);
  return status;
}
