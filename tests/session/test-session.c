#include "tests/support/script.h"

#include "tests/support/support.h"
#include <signal.h>
#include <sys/resource.h>

#include "session/session.h"

#define FOLDED "flamewatch-cli export -o - --format folded "
#define STACKS "ui;main 2\nui;main;f;g 4"

static void
test_views(void)
{
  g_assert_cmpstr(sql("s", "SELECT group_concat(name, ' ') FROM pragma_table_info('samples')"), ==,
                  "time_ns event pid tid comm cpu period ip symbol dso stack_id addr addr_source "
                  "data_object data_src mem_op mem_lvl weight value value_source old_value "
                  "value_uncertain access_size data_pgsz");
  g_assert_cmpstr(
      sql("s", "SELECT * FROM stack_frames WHERE stack_id = (SELECT stack_id FROM samples WHERE "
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
  g_assert_true(fw_session_copy("s", "copy", NULL) && fw_session_copy("copy", "copy", NULL));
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
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){16384, usual.rlim_max});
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
  return support_run(NULL);
}
