/* What ran: from live recordings, simulations and imports to the SQL view and the report. */
#include "tests/import/forge.h"
#include "tests/support/script.h"
#include "tests/support/support.h"

#include "model/execution.h"

#define RECORD "flamewatch-cli record --force -o s "
#define COMMANDS "SELECT command FROM processes ORDER BY start_ns"
#define EVENT_ID 7

/* Each row of the report as the array @keys of jq, with commas between the rows. */
static const char *
rows(const char *options, const char *keys)
{
  return shell("flamewatch-cli report s --view processes --format json %s | "
               "jq -r 'map(%s | map(tostring) | join(\" \")) | join(\", \")'",
               options, keys);
}

/* bash must read every byte back. */
static void
test_quoting(void)
{
  g_autoptr(GString) bytes = g_string_new_len("a b\0\0it's\0é…\0~\0", sizeof "a b\0\0it's\0é…\0~");
  g_autofree char *command = NULL;
  g_autofree char *script = NULL;

  for (int byte = 1; byte <= G_MAXUINT8; byte++)
    g_string_append_printf(bytes, "%c%cx%c%c", byte, 0, byte, 0);
  command = fw_arguments_quote(bytes->str, bytes->len, FALSE);
  g_assert_true(g_utf8_validate(command, -1, NULL));
  script = g_strconcat("printf '%s\\0' ", command, NULL);
  g_assert_true(g_file_set_contents("script", script, -1, NULL));
  g_assert_true(g_file_set_contents("bytes", bytes->str, (gssize)bytes->len, NULL));
  shell("bash script | cmp - bytes");
}

static void
test_shortening(void)
{
  g_autofree char *brief = fw_arguments_without_options(
      fw_arguments_without_folder("/usr/lib/cc1 -quiet -I ../include -D 'A=1' 'my file.c' -O2 "
                                  "-mtune=generic -o /tmp/x.s"));

  g_assert_cmpstr(brief, ==, "cc1 … 'my file.c' … /tmp/x.s");
  g_assert_cmpstr(fw_arguments_without_folder("kworker/0:1"), ==, "kworker/0:1");
}

static void
test_short_programs(void)
{
  if (skip_unless_root())
    return;
  shell("echo 'for i in $(seq 100); do /bin/true $i & done; wait; echo $$ >pid' >many");
  shell(RECORD "-- sh many");
  g_assert_cmpstr(sql("s",
                      "SELECT count(*), sum(substr(command, 11)) FROM processes WHERE command GLOB "
                      "'/bin/true *' AND start_ns < end_ns AND ppid = %s",
                      shell("cat pid")),
                  ==, "100|5050");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM processes"), ==, 102);
  g_assert_cmpstr(rows("", "select(.depth == 0) | [.command, .total_samples]"), ==,
                  sql("s", "SELECT 'sh many ' || count(*) FROM samples"));

  shell("flamewatch-cli names s -o renamed");
  g_assert_cmpstr(sql("renamed", "SELECT * FROM processes"), ==,
                  sql("s", "SELECT * FROM processes"));
}

static void
test_odd_arguments(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- env /bin/true \"$(printf '\\033[2J\\377')\" '' $(seq 30000)");
  assert_matches(sql("s", COMMANDS), "env /bin/true $'\\x1b[2J\\xff' '' 1 2 * …\n"
                                     "/bin/true $'\\x1b[2J\\xff' '' 1 2 * …");
  g_assert_cmpint(sql_number("s", "SELECT max(length(command)) FROM processes"), <,
                  FW_MAX_ARGUMENT_BYTES + 20);
}

static void
test_no_arguments(void)
{
  Job running;

  if (skip_unless_root())
    return;
  shell(RECORD "--no-arguments -- sh -c '/bin/true hunter2; true'");
  g_assert_cmpstr(sql("s", COMMANDS), ==, "sh\ntrue");
  assert_matches(shell("flamewatch-cli report s --view processes"), "*Arguments were left out*");
  shell("! grep -q hunter2 s");

  running = start("sh -c 'read line' hunter2");
  wait_until("tr '\\0' ' ' </proc/%d/cmdline | grep -q '^sh -c read'", running.pid);
  shell(RECORD "-p %d --duration 0.01", running.pid);
  g_assert_cmpstr(sql("s", "SELECT start_ns, end_ns, command FROM processes"), ==,
                  "NULL|NULL|sh -c 'read line' hunter2");
  shell(RECORD "-p %d --duration 0.01 --no-arguments && ! grep -q hunter2 s", running.pid);
  g_assert_cmpstr(sql("s", COMMANDS), ==, "sh");
  finish(&running, 0);
}

/* The program runs until its own arguments have reached the session. */
static void
test_unprivileged(void)
{
  Job recorder = start(RECORD "--unprivileged -- sh -c 'read line' marker");

  wait_until("for f in s s.* .s*; do [ -f $f ] && sqlite3 -readonly $f '" COMMANDS "'; done | "
             "grep -q marker");
  finish(&recorder, 0);
  g_assert_cmpstr(sql("s", COMMANDS), ==, "sh -c 'read line' marker");
  assert_matches(shell("flamewatch-cli report s --view processes"), "*read from /proc*");
}

static void
test_import(void)
{
  g_autoptr(GByteArray) data = forge_new(EVENT_ID, sizeof(struct perf_event_attr));

  forge_comm(data, 9, 0, "idle", FALSE);
  forge_comm(data, 10, 0, "make", FALSE);
  forge_sample(data, EVENT_ID, 10, 100, 0x1000);
  forge_fork(data, 11, 10, 200);
  forge_comm(data, 11, 300, "sh", TRUE);
  forge_sample(data, EVENT_ID, 11, 399, 0x1000);
  forge_comm(data, 11, 400, "cc1", TRUE);
  forge_sample(data, EVENT_ID, 11, 400, 0x1000);
  forge_sample(data, EVENT_ID, 11, 500, 0x1000);
  forge_fork(data, 12, 10, 600);
  forge_save(data, "perf.data");
  shell("flamewatch-cli import --force -o s perf.data");

  g_assert_cmpstr(sql("s", "SELECT * FROM processes"), ==,
                  "10|NULL|NULL|NULL|make\n11|10|200|400|sh\n11|10|400|NULL|cc1\n"
                  "12|10|600|NULL|make");
  g_assert_cmpstr(rows("", "[.depth, .command, .samples, .total_samples]"), ==,
                  "0 make 1 4, 1 sh 1 3, 2 cc1 2 2, 1 make 0 0");
  g_assert_cmpstr(rows("--filter 'pid == 11 && time < 300ns'", "[.command, .total_samples]"), ==,
                  "make 1, sh 1");
  assert_matches(shell("flamewatch-cli report s --view processes"),
                 "*  (fork) make\n*only the names of programs*");
}

/* A file from elsewhere may have parents in a circle, and a chain of any length. */
static void
test_odd_trees(void)
{
  shell("rm -f s");
  script_session("s", (const char *const[]){"3 a|main", NULL});
  sql("s", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) "
           "INSERT INTO execution(id, pid, ppid, name, is_copy) "
           "SELECT i, i, i %% 20000 + 1, 'p', 0 FROM n");
  g_assert_cmpstr(shell("flamewatch-cli report s --view processes --format csv | cut -d, -f12,13 | "
                        "sed -n '2p;$p;$=' | xargs"),
                  ==, "3,0 0,64 20001");
  sql("s", "DROP VIEW processes; DROP TABLE execution");
  g_assert_cmpstr(rows("", "[.pid, .command, .samples, .start_ns]"), ==, "100 a 3 null");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/executions/quoting", test_quoting);
  g_test_add_func("/executions/shortening", test_shortening);
  g_test_add_func("/executions/short-programs", test_short_programs);
  g_test_add_func("/executions/odd-arguments", test_odd_arguments);
  g_test_add_func("/executions/no-arguments", test_no_arguments);
  g_test_add_func("/executions/unprivileged", test_unprivileged);
  g_test_add_func("/executions/import", test_import);
  g_test_add_func("/executions/odd-trees", test_odd_trees);
  return support_run(NULL);
}
