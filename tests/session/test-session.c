/* The session file: its public views, damaged and incomplete files, and saving. */
#include "tests/support/script.h"
#include "tests/support/support.h"

#include "session/session.h"

#include <signal.h>
#include <sys/resource.h>

#define FOLDED "flamewatch-cli export -o - --format folded "
#define STACKS "ui;main 2\nui;main;f;g 4"

static void
test_views(void)
{
  g_assert_cmpstr(sql("s", "SELECT group_concat(name, ' ') FROM pragma_table_info('samples')"), ==,
                  "time_ns event pid tid comm cpu period ip symbol dso stack_id addr addr_source "
                  "data_object data_src mem_op mem_lvl weight value value_source old_value "
                  "value_uncertain access_size data_pgsz prefetched duration_ns wait_reason "
                  "waker_tid waker_stack_id wait_cut size freed_ns free_stack_id signature");
  g_assert_cmpstr(sql("s", "SELECT group_concat(name, ' ') FROM pragma_table_info('stack_frames')"),
                  ==, "stack_id depth symbol dso file line inlined signature kind");
  g_assert_cmpstr(
      sql("s", "SELECT stack_id, depth, symbol, dso, file, line, inlined FROM stack_frames WHERE "
               "stack_id = (SELECT stack_id FROM samples WHERE "
               "time_ns = 5000000)"),
      ==,
      "4|0|g|prog|/src/prog.c|11|0\n4|1|f|prog|/src/prog.c|12|0\n4|2|main|prog|/src/prog.c|10|0");
  g_assert_cmpstr(sql("s", "SELECT name, unit, scale, filter, seen, filtered, kept, lost, count, "
                           "time_enabled_ns, time_running_ns FROM events"),
                  ==, "cpu-clock|ns|1.0|NULL|6|0|6|0|NULL|NULL|NULL");
}

static void
test_odd_names(void)
{
  g_assert_cmpstr(
      shell("for name in ':memory:' 'file:x?mode=rw' \"a b'%%41#\" \"$(printf 'caf\\351')\"; do cp "
            "s \"$name\" && " FOLDED "\"$name\" >out || exit; done; cat out"),
      ==, STACKS);
  if (geteuid() == 0)
    g_assert_cmpstr(shell("mkdir locked && cp s locked && unshare -m sh -c 'mount --bind -o ro "
                          "locked locked && " FOLDED "locked/s'"),
                    ==, STACKS);
}

static void
test_damaged(void)
{
  static const char *const cases[][2] = {
      {"PRAGMA application_id = 7", "*not a Flamewatch session*"},
      {"PRAGMA user_version = 999", "*newer Flamewatch*"},
      {"UPDATE stack SET parent_id = 3 WHERE id = 1", "*damaged (table stack*"},
      {"UPDATE stack SET callers = '[1,99]' WHERE id = 4", "*damaged (table stack*"},
      {"UPDATE stack SET id = 4000000000 WHERE id = 4", "*damaged (table stack*"},
      {"UPDATE stack SET id = 20002, callers = '[1' || replace(hex(zeroblob(19999)), '00', ',1') "
       "|| ']' WHERE id = 4",
       "*damaged (table stack*"},
      {"INSERT INTO detail (sample_id) VALUES (7)", "*damaged (table detail*"},
      {"DELETE FROM sample WHERE id = 2", "*damaged (table sample*"},
      {"ALTER TABLE task DROP COLUMN cgroup; ALTER TABLE task ADD cgroup AS "
       "(hex(zeroblob(8000000)))",
       "*damaged (table task*"},
      {"UPDATE sample SET stack_id = 99", "*damaged (table sample*"},
      {"UPDATE sample SET event_id = 0", "*damaged (table sample*"},
      {"UPDATE frame SET symbol_id = -1", "*damaged (table frame*"},
      {"ALTER TABLE task DROP COLUMN cgroup", "*damaged (table task*cgroup*"},
      {"DROP TABLE detail", "*damaged (table detail*"},
      {"DELETE FROM symbol WHERE id = 1", "*damaged (table symbol*"},
      {"DROP TABLE task; CREATE VIEW task AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id "
       "+ 1 FROM n) SELECT * FROM n",
       "*damaged (table task*"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    shell("cp s bad");
    sql("bad", "%s", cases[i][0]);
    expect_failure(cases[i][1], "flamewatch-cli report bad");
  }
  expect_failure("*cannot be read*", "head -c 9000 s >bad; flamewatch-cli report bad");
  expect_failure("*not a Flamewatch session*", "echo text >bad; flamewatch-cli report bad");
  expect_failure("*not a Flamewatch session*", ": >bad; flamewatch-cli report bad");
  expect_failure("*not a Flamewatch session*", "mkfifo pipe; flamewatch-cli report pipe");
  expect_failure("*cannot be opened*", "flamewatch-cli report missing");
}

static void
test_copy(void)
{
  g_autoptr(GError) error = NULL;

  shell("echo old >copy; echo stale >copy-wal; echo text >text");
  g_assert_false(fw_session_copy("text", "copy", &error));
  g_assert_cmpstr(shell("cat copy"), ==, "old");
  g_assert_true(fw_session_copy("s", "copy", NULL));
  g_assert_true(fw_session_copy("copy", "copy", NULL));
  g_assert_cmpstr(shell(FOLDED "copy && test ! -e copy-wal"), ==, STACKS);
}

/* A limit on the size of files stands in for a disk that fills up. */
static void
test_copy_cut_short(void)
{
  g_autoptr(GError) error = NULL;
  struct rlimit usual;

  shell("mkdir saved && echo old >saved/copy");
  signal(SIGXFSZ, SIG_IGN);
  getrlimit(RLIMIT_FSIZE, &usual);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 16384, .rlim_max = usual.rlim_max});
  fw_session_copy("s", "saved/copy", &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  g_assert_nonnull(error);
  g_assert_cmpstr(shell("cat saved/* && ls -A saved"), ==, "old\ncopy");
}

static void
test_opening_changes_nothing(void)
{
  static const char state[] = "stat -c '%n %y %z' kept kept/* && cksum kept/*";
  const char *before = shell("mkdir kept && cp s kept && %s", state);

  g_assert_cmpstr(shell("flamewatch-cli report kept/s >/dev/null && %s", state), ==, before);
}

/* A file from before a column or a table was added opens without it, and gains it when saved. */
static void
test_optional_parts(void)
{
  g_autoptr(FwProfile) profile = NULL;

  shell("cp s older");
  sql("older", "DROP VIEW samples; DROP TABLE note; DROP TABLE data_source;"
               "ALTER TABLE sample DROP COLUMN cpu; ALTER TABLE detail DROP COLUMN weight");
  profile = fw_session_load("older", NULL, NULL);
  g_assert_nonnull(profile);
  g_assert_false(fw_profile_has(profile, 0, FW_FIELD_CPU));
  g_assert_cmpuint(fw_profile_value(profile, 5, FW_FIELD_TIME), ==, 5000000);

  g_assert_true(fw_session_copy("older", "newer", NULL));
  g_assert_cmpstr(sql("newer", "SELECT * FROM samples"), ==, sql("s", "SELECT * FROM samples"));
  g_assert_cmpint(sql_number("newer", "SELECT count(*) FROM note"), ==, 0);

  sql("older", "ALTER TABLE task DROP COLUMN cgroup");
  g_assert_false(fw_session_copy("older", "newer", NULL));
}

/* The main file of an interrupted recording may be copied without its log. */
static void
test_log_is_missing(void)
{
  shell("mkdir alone && cp s 'alone/a?b%%41'");
  sql("alone/a?b%41", "PRAGMA journal_mode = WAL");
  g_assert_cmpstr(shell(FOLDED "alone/*"), ==, STACKS);
  g_assert_cmpstr(shell("ls -A alone"), ==, "a?b%41");
}

static void
test_value_wider_than_its_column(void)
{
  g_autoptr(FwProfile) profile = NULL;

  shell("cp s wide");
  sql("wide",
      "UPDATE sample SET cpu = 3 WHERE id = 1; UPDATE sample SET cpu = 1 << 40 WHERE id = 3;"
      "INSERT INTO detail (sample_id, weight) VALUES (2, 4294967295)");
  profile = fw_session_load("wide", NULL, NULL);
  g_assert_cmpuint(fw_profile_value(profile, 0, FW_FIELD_CPU), ==, 3);
  g_assert_false(fw_profile_has(profile, 1, FW_FIELD_CPU));
  g_assert_cmpuint(fw_profile_value(profile, 2, FW_FIELD_CPU), ==, 1ULL << 40);
  g_assert_cmpuint(fw_profile_value(profile, 1, FW_FIELD_WEIGHT), ==, G_MAXUINT32);
}

/* Random stacks over three functions share their beginnings, so most enter runs in the middle. The
 * expected rows come from the script's own text. */
static void
test_stack_frames(void)
{
  enum { N_STACKS = 300, MAX_FRAMES = 14 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(N_STACKS, g_free, TRUE);
  g_autoptr(GString) expected = g_string_new(NULL);

  for (guint i = 0; i < N_STACKS; i++) {
    GString *line = g_string_new(NULL);
    int n_frames = g_rand_int_range(random, 1, MAX_FRAMES + 1);

    for (int depth = 0; depth < n_frames; depth++) {
      char function[] = {'|', (char)g_rand_int_range(random, 'f', 'h' + 1), '\0'};

      g_string_prepend(line, function);
      g_string_append_printf(expected, "%u|%d%s\n", i, depth, function);
    }
    g_string_prepend(line, "1 ui");
    g_ptr_array_add(lines, g_string_free(line, FALSE));
  }
  script_session("tree", (const char *const *)lines->pdata);
  g_assert_cmpstr(sql("tree", "SELECT time_ns / 1000000, depth, f.symbol FROM samples JOIN "
                              "stack_frames AS f USING (stack_id) ORDER BY 1, 2"),
                  ==, g_strchomp(expected->str));

  /* Expanding any other stack would now fail. */
  sql("tree", "UPDATE stack SET callers = 'not JSON' WHERE id > (SELECT min(id) FROM stack)");
  g_assert_cmpint(sql_number("tree", "SELECT count(*) FROM stack_frames WHERE stack_id = (SELECT "
                                     "min(id) FROM stack)"),
                  >, 0);
}

static gint64
count_hits(const char *filter)
{
  return shell_number(
      "flamewatch-cli report mixed --view hits --format json --filter '%s' | jq length", filter);
}

/* Printing adds spaces, which take this filter over the limit for parsing. The first event is made
 * an ordinary one, so that the view has to select again, for the watchpoint "rogue". */
static void
test_filter_too_long_to_print(void)
{
  g_autoptr(GString) filter = g_string_new(NULL);

  shell("cp '" SOURCE_ROOT "/tests/session/formats/1/watchpoints.flamewatch' mixed");
  sql("mixed", "DELETE FROM watch WHERE event_id = 1");
  for (guint i = 0; i < 1000; i++)
    g_string_append_printf(filter, "tid==%u||", 9000000 + i);
  g_string_append(filter, "event!=\"rogue\"");
  g_assert_cmpint(count_hits("tid>0"), ==, 1);
  g_assert_cmpint(count_hits(filter->str), ==, 0);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  script_session("s", (const char *[]){"2 ui|main", "4 ui|main|f|g", NULL});
  g_test_add_func("/session/views", test_views);
  g_test_add_func("/session/odd-names", test_odd_names);
  g_test_add_func("/session/damaged", test_damaged);
  g_test_add_func("/session/copy", test_copy);
  g_test_add_func("/session/copy-cut-short", test_copy_cut_short);
  g_test_add_func("/session/opening-changes-nothing", test_opening_changes_nothing);
  g_test_add_func("/session/optional-parts", test_optional_parts);
  g_test_add_func("/session/log-is-missing", test_log_is_missing);
  g_test_add_func("/session/value-wider-than-its-column", test_value_wider_than_its_column);
  g_test_add_func("/session/stack-frames", test_stack_frames);
  g_test_add_func("/session/filter-too-long-to-print", test_filter_too_long_to_print);
  return support_run(NULL);
}
