/* Watchpoints that follow pointers. In the workload, only the writes that must be reported have
 * positive values. */
#include "tests/support/support.h"

#include <signal.h>

#define RECORD "flamewatch-cli record --force -o s "
#define TIMEOUT "--watch 'conn->timeout' "
#define REPORT "flamewatch-cli report s "

static const char *
values(const char *event)
{
  return sql("s", "SELECT group_concat(value, ' ') FROM samples WHERE event = '%s'", event);
}

static void
test_step(void)
{
  if (skip_unless_root())
    return;
  assert_matches(shell(RECORD TIMEOUT "-- pointers step 2>&1"), "*needs 2 debug registers*");
  g_assert_cmpstr(values("conn->timeout"), ==, "1 2 3 4");
  g_assert_cmpstr(sql("s", "SELECT group_concat(state, ' ') FROM watch_spans "
                           "WHERE state IN ('watched', 'null')"),
                  ==, "null watched watched null watched");
  /* Each hit lies in a span with its own address. */
  g_assert_cmpstr(sql("s", "SELECT count(*), count(DISTINCT s.addr) FROM samples AS s "
                           "JOIN watch_spans AS w ON w.addr = s.addr AND time_ns >= start_ns "
                           "AND (end_ns IS NULL OR time_ns < end_ns)"),
                  ==, "4|2");
  /* The only thread was held for each move, so there is nothing to warn of. */
  g_assert_cmpstr(shell(REPORT "--view hits 2>&1 >/dev/null"), ==, "");
}

static void
test_expressions(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--watch 'conn->peer->timeout' -- pointers deep");
  g_assert_cmpstr(values("conn->peer->timeout"), ==, "1 2 3");
  shell(RECORD "--watch '*cursor' --watch 'server.clients[3]->state' -- pointers walk");
  g_assert_cmpstr(values("*cursor"), ==, "1 2 3");
  g_assert_cmpstr(values("server.clients[3]->state"), ==, "1 2 3");
  shell(RECORD "--watch '(*conn).timeout' --watch conn.timeout --filter 'value > 2' -- pointers "
               "step");
  g_assert_cmpstr(sql("s", "SELECT sum(value), count(*) FROM samples"), ==, "17|6");
}

static void
test_threads(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD TIMEOUT "-- pointers threads 250");
  g_assert_cmpstr(sql("s", "SELECT count(DISTINCT value), min(value), max(value), "
                           "count(DISTINCT tid), count(DISTINCT addr) FROM samples"),
                  ==, "3000|1|3000|4|8");
  assert_matches(shell(REPORT "--view writers 2>&1"), "*other threads were not watched*");
}

/* gdb also stops when a move changes what the expression is worth. Those stops have no positive
 * value, or one that an earlier stop had. */
static void
test_agrees_with_gdb(void)
{
  const char *writers;

  if (skip_unless_root())
    return;
  shell("printf '%%s\\n' 'set $last = 0' 'break run_threads' run 'watch conn->timeout' commands "
        "silent 'if conn->timeout > $last' 'set $last = conn->timeout' 'info symbol $pc' end "
        "continue end continue >script");
  writers = shell("gdb -q -batch -x script --args pointers threads 5 2>/dev/null | "
                  "awk '/ in section / {print $1}' | sort | uniq -c | awk '{print $2 \"|\" $1}'");
  shell(RECORD TIMEOUT "-- pointers threads 5");
  g_assert_cmpstr(writers, ==, "hand_over|20\nrenew|40");
  g_assert_cmpstr(sql("s", "SELECT symbol, count(*) FROM samples GROUP BY 1"), ==, writers);
}

static void
test_thread_cannot_be_held(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD TIMEOUT "-- pointers blocked");
  g_assert_cmpstr(values("conn->timeout"), ==, "1 2 3");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM watch_spans WHERE state = 'moving'"), ==,
                  3);
  assert_matches(shell(REPORT "--view hits 2>&1"), "*lagged behind a pointer*");
  g_assert_cmpint(
      shell_number("flamewatch-cli export s -o - --format png --view timeline | convert - -crop "
                   "500x+200+0 +repage -delete 1--1 -format %%c histogram:info: | grep -c E5A50A"),
      ==, 1);
}

static void
test_after_free(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap " TIMEOUT "-- pointers free");
  g_assert_cmpstr(shell(REPORT "--view hits --format json | jq -c 'map([.value, .freed_by])'"), ==,
                  "[[1,null],[2,\"drop_connection\"],[3,null]]");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE event = 'conn->timeout' AND "
                                  "data_object GLOB 'heap: new_connection*'"),
                  ==, 3);
  assert_matches(shell(REPORT "--view writers --stacks"),
                 "*Its block was freed * earlier, by drop_connection  pointers.c:*\n"
                 "      drop_connection  pointers.c:*\n      write_after_free  *");
  assert_matches(shell(REPORT "--view findings"),
                 "1. Use after free: “write_after_free” * makes 1 access *“drop_connection”*");

  shell(RECORD TIMEOUT "-- pointers free");
  assert_matches(shell(REPORT "--view findings"), "*had been freed is not known*--heap*");
}

static void
test_never_armed(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD TIMEOUT "-- pointers");
  assert_matches(shell(REPORT "--view hits 2>&1"), "*never armed*not every access could be seen*");
  shell("! " REPORT "2>&1 | grep 'nothing touched'");
}

static void
test_exec_from_thread(void)
{
  if (skip_unless_root())
    return;
  shell("timeout -s KILL 60 " RECORD TIMEOUT "-- pointers exec");
  g_assert_cmpstr(values("conn->timeout"), ==, "1 2 3 4");
}

static void
test_misaligned(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--watch 'conn->peer->timeout' -- pointers misalign");
  assert_matches(shell(REPORT "--view hits 2>&1"), "*It was not armed for*");
}

static void
test_without_types(void)
{
  if (skip_unless_root())
    return;
  shell("strip -g -o bare \"$(command -v pointers)\"");
  shell(RECORD "--watch '*(int *)conn+32' -- ./bare step");
  g_assert_cmpstr(values("*(int *)conn+32"), ==, "1 2 3 4");
}

static void
test_leak_check(void)
{
  if (skip_unless_root())
    return;
  shell("echo 'int x, *p = &x; int main(void) { *p = 5; }' | gcc -g -fsanitize=address -x c - -o "
        "checked");
  shell("env -u ASAN_OPTIONS " RECORD "--watch '*p' -- ./checked");
  g_assert_cmpstr(values("*p"), ==, "5");
}

static Job
start_waiting(const char *recording)
{
  Job job;

  shell("rm -f go out");
  job = start("%s pointers wait >out 2>log", recording);
  wait_until("grep -q waiting out");
  return job;
}

static void
test_attached(void)
{
  Job workload, recorder;

  if (skip_unless_root())
    return;
  workload = start_waiting("");
  recorder = start(RECORD TIMEOUT "-p %d 2>attached", workload.pid);
  wait_until("grep -q 'Ctrl-C stops' attached");
  shell("touch go");
  g_assert_cmpint(finish(&workload, 0), ==, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
  g_assert_cmpstr(values("conn->timeout"), ==, "1 1 2 3 4");
}

/* The program is traced, and must come out of that unharmed however the tracer ends. */
static void
test_tracer_ends(gconstpointer signal)
{
  Job workload, recorder;

  if (skip_unless_root())
    return;
  shell("rm -f go");
  workload = start("pointers busy 100");
  recorder = start(RECORD TIMEOUT "-p %d 2>ending", workload.pid);
  wait_until("grep -q 'Ctrl-C stops' ending && rm ending");
  finish(&recorder, GPOINTER_TO_INT(signal));
  shell("touch go");
  g_assert_cmpint(finish(&workload, 0), ==, 0);
}

static void
test_job_control(void)
{
  Job recorder;
  gint64 pid;

  if (skip_unless_root())
    return;
  recorder = start_waiting(RECORD TIMEOUT "--");
  pid = shell_number("pgrep -P %d -x pointers", recorder.pid);
  kill((int)pid, SIGSTOP);
  wait_until("grep -qi '^State:.t' /proc/%d/status", (int)pid);
  shell("touch go && sleep 0.3 && test -e /proc/%d", (int)pid);
  kill((int)pid, SIGCONT);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
  g_assert_cmpstr(values("conn->timeout"), ==, "1 1 2 3 4");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/watch-pointers/step", test_step);
  g_test_add_func("/watch-pointers/expressions", test_expressions);
  g_test_add_func("/watch-pointers/threads", test_threads);
  g_test_add_func("/watch-pointers/agrees-with-gdb", test_agrees_with_gdb);
  g_test_add_func("/watch-pointers/thread-cannot-be-held", test_thread_cannot_be_held);
  g_test_add_func("/watch-pointers/after-free", test_after_free);
  g_test_add_func("/watch-pointers/never-armed", test_never_armed);
  g_test_add_func("/watch-pointers/exec-from-thread", test_exec_from_thread);
  g_test_add_func("/watch-pointers/misaligned", test_misaligned);
  g_test_add_func("/watch-pointers/without-types", test_without_types);
  g_test_add_func("/watch-pointers/leak-check", test_leak_check);
  g_test_add_func("/watch-pointers/attached", test_attached);
  g_test_add_data_func("/watch-pointers/tracer-stops", GINT_TO_POINTER(SIGINT), test_tracer_ends);
  g_test_add_data_func("/watch-pointers/tracer-dies", GINT_TO_POINTER(SIGKILL), test_tracer_ends);
  g_test_add_func("/watch-pointers/job-control", test_job_control);
  return support_run(NULL);
}
