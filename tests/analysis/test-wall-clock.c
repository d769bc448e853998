/* Waits in a session, in filters and in the views of calls, alone and as a part of the wall clock.
 */
#include "tests/support/script.h"
#include "tests/support/support.h"

#include "analysis/select/selection.h"
#include "session/session.h"

#define MS 1000000ULL

/* Each thread lives for 100 ms. The rows are in the order of their ends, as in a recording. */
static const ScriptSpan spans[] = {
    {.stack = "ui|main|draw", .start = 0, .length = 10},
    {.stack = "db|serve|update", .start = 0, .length = 60},
    {.stack = "ui|main|save|lock",
     .start = 10,
     .length = 50,
     .reason = FW_WAIT_LOCK,
     .lock = "book_lock",
     .waker = "db|serve|update|unlock"},
    {.stack = "ui|main|save|lock", .start = 60, .length = 4, .reason = FW_WAIT_CPU},
    {.stack = "db|serve|flush", .start = 60, .length = 0.25, .period = 1, .reason = FW_WAIT_IO},
    {.stack = "ui|main|save", .start = 64, .length = 36},
    {.stack = "db|serve|read",
     .start = 61,
     .length = 39,
     .reason = FW_WAIT_POLL,
     .cut = FW_WAIT_UNFINISHED},
    {.stack = "pool|work|park",
     .start = 0,
     .length = 100,
     .reason = FW_WAIT_LOCK,
     .lock = "jobs",
     .cut = FW_WAIT_BEGAN_BEFORE | FW_WAIT_UNFINISHED},
    {0},
};

static FwProfile *profile;

static FwSelection *
select_in(const char *event, const char *text)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, &error);

  g_assert_no_error(error);
  return fw_selection_new(profile, filter, fw_profile_find_event(profile, event, NULL));
}

static guint64
cost_of(const char *event, const char *filter)
{
  g_autoptr(FwSelection) selection = select_in(event, filter);

  return selection->cost;
}

static void
test_sql(void)
{
  g_assert_cmpstr(sql("s", "SELECT time_ns / 1000000, tid, period, duration_ns, wait_reason, "
                           "waker_tid, data_object, addr_source, wait_cut FROM samples "
                           "WHERE event = 'waits'"),
                  ==,
                  "10|100|50000000|50000000|lock|101|book_lock|NULL|NULL\n"
                  "60|100|4000000|4000000|cpu|NULL|NULL|NULL|NULL\n"
                  "60|101|1000000|250000|io|NULL|NULL|NULL|NULL\n"
                  "61|101|39000000|39000000|poll|NULL|NULL|NULL|unfinished\n"
                  "0|102|100000000|100000000|lock|NULL|jobs|NULL|both");
  g_assert_cmpstr(sql("s", "SELECT f.symbol FROM samples JOIN stack_frames AS f "
                           "ON f.stack_id = waker_stack_id ORDER BY depth"),
                  ==, "unlock\nupdate\nserve");
}

static void
test_terms(void)
{
  g_assert_cmpuint(cost_of("waits", ""), ==, 194 * MS);
  g_assert_cmpuint(cost_of("waits", "duration > 39ms"), ==, 150 * MS);
  g_assert_cmpuint(cost_of("waits", "duration < 0.5ms"), ==, 1 * MS);
  g_assert_cmpuint(cost_of("waits", "wait_reason == io || wait_reason == CPU"), ==, 5 * MS);
  g_assert_cmpuint(cost_of("waits", "waker_tid == 101"), ==, 50 * MS);
  g_assert_cmpuint(cost_of("waits", "waker_stack == \"update\""), ==, 50 * MS);
  g_assert_cmpuint(cost_of("waits", "waker_stack == \"save\""), ==, 0);
  g_assert_cmpuint(cost_of("waits", "waker_stack != \"save\""), ==, 50 * MS);
  g_assert_cmpuint(cost_of("waits", "wait_cut == unfinished"), ==, 139 * MS);
  g_assert_cmpuint(cost_of("waits", "data_object == \"jobs\""), ==, 100 * MS);
  g_assert_cmpuint(cost_of("wall-clock", ""), ==, 300 * MS);
  g_assert_cmpuint(cost_of("wall-clock", "comm == \"ui\""), ==, 100 * MS);
}

static void
test_damaged_waker(void)
{
  g_autoptr(GError) error = NULL;

  shell("cp s damaged");
  sql("damaged", "UPDATE detail SET waker_stack_id = 999");
  g_assert_null(fw_session_load("damaged", NULL, &error));
  assert_matches(error->message, "*damaged (table detail*");
}

int
main(int argc, char **argv)
{
  int status;

  support_init(&argc, &argv);
  script_waits_session("s", spans);
  profile = fw_session_load("s", NULL, NULL);
  g_assert_nonnull(profile);
  g_test_add_func("/wall-clock/sql", test_sql);
  g_test_add_func("/wall-clock/terms", test_terms);
  g_test_add_func("/wall-clock/damaged-waker", test_damaged_waker);
  status = support_run(NULL);
  fw_profile_unref(profile);
  return status;
}
