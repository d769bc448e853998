/* Live recordings on the real kernel, through the command line and a private helper. */
#include "tests/support/support.h"

#include <signal.h>

#define RECORD "flamewatch-cli record --force -o s "
/* Where the workload `pages` maps the pages that it touches. */
#define BASE 0x500000000000LL
#define PAGE_BYTES 4096LL
#define FAULTS "-e page-faults -c 1 "
#define ALL_PAGES "addr in 0x500000000000..0x500100000000"
#define HAS_FRAME(name) "stack_id IN (SELECT stack_id FROM stack_frames WHERE symbol = '" name "')"

/* Of the samples in the session "s", those that meet an SQL @condition. */
static double
percent(const char *condition)
{
  return (double)sql_number("s", "SELECT 10000 * sum(%s) / count(*) FROM samples", condition) / 100;
}

/* The session is whole, its counts add up, and no temporary file is left. */
static void
assert_accounted(void)
{
  g_assert_cmpstr(sql("s", "PRAGMA integrity_check"), ==, "ok");
  g_assert_cmpint(
      sql_number("s", "SELECT count(*) FROM events WHERE seen != filtered + kept + lost OR kept != "
                      "(SELECT count(*) FROM samples WHERE event = name)"),
      ==, 0);
  g_assert_cmpstr(shell("ls -A | grep '^s-\\|^.flamewatch' || true"), ==, "");
}

/* The workload `split` divides its time between three functions in known shares. */
static void
assert_split(void)
{
  g_assert_cmpfloat_with_epsilon(percent(HAS_FRAME("heavy") " AND " HAS_FRAME("main")), 50, 3);
  g_assert_cmpfloat_with_epsilon(percent(HAS_FRAME("light") " AND " HAS_FRAME("main")), 20, 3);
  g_assert_cmpfloat_with_epsilon(
      percent(HAS_FRAME("late") " AND " HAS_FRAME("thread_main") " AND comm = 'latecomer'"), 30, 3);
  assert_accounted();
}

/* Starts the recorder, and returns once its events are armed. */
static Job
start_recording(const char *format, int number)
{
  g_autofree char *options = g_strdup_printf(format, number);
  Job job;

  shell("rm -f log");
  job = start(RECORD "%s 2>log", options);
  wait_until("grep -q 'Ctrl-C stops' log");
  return job;
}

/* It has its first two threads, and touches no page until it is finished. */
static Job
start_pages(void)
{
  Job job = start("pages 100 wait");

  wait_until("grep -q early /proc/%d/task/*/comm", job.pid);
  return job;
}

static const char *
pages_by_thread(void)
{
  return sql("s",
             "SELECT comm, count(*) FROM samples WHERE addr >= %lld AND addr < %lld GROUP BY comm "
             "ORDER BY comm",
             BASE, BASE + 400 * PAGE_BYTES);
}

static void
test_split(gconstpointer options)
{
  if (skip_unless_root())
    return;
  shell(RECORD "%s -- split 1500", (const char *)options);
  assert_split();
  g_assert_cmpfloat(percent(HAS_FRAME("[truncated]")), <, 1);
  g_assert_cmpstr(
      sql("s", "SELECT DISTINCT file LIKE '%%/split.c' FROM stack_frames WHERE symbol = 'heavy'"),
      ==, "1");
}

static void
test_attach(void)
{
  Job workload, recorder;

  if (skip_unless_root())
    return;
  workload = start("split 1500 wait");
  wait_until("grep -q split /proc/%d/comm", workload.pid);
  recorder = start_recording("-p %d", workload.pid);
  finish(&workload, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
  assert_split();
}

static void
test_call_graphs(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--call-graph fp -- maze-fp 300000");
  g_assert_cmpfloat(percent(HAS_FRAME("main")), >, 95);
  shell(RECORD "--call-graph none -- split 200");
  g_assert_cmpstr(
      sql("s", "SELECT DISTINCT count(*) FROM stack_frames WHERE NOT inlined GROUP BY stack_id"),
      ==, "1");
  shell(RECORD "--call-graph dwarf,64 -- maze 60000");
  g_assert_cmpfloat(percent(HAS_FRAME("[truncated]")), >, 95);
  assert_matches(
      shell("flamewatch-cli export s -o - --format folded | sort -t' ' -k2 -n | tail -1"),
      "maze;[truncated];room_*");
}

static void
test_kernel_stacks(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- dd if=/dev/zero of=/dev/null bs=1M count=8000");
  g_assert_cmpfloat(percent("dso = '[kernel.kallsyms]' AND " HAS_FRAME(
                        "vfs_read") " AND " HAS_FRAME("__libc_start_main")),
                    >, 70);
  shell(RECORD "--no-kernel -- dd if=/dev/zero of=/dev/null bs=1 count=400000");
  g_assert_cmpstr(sql("s", "SELECT count(*) > 0, sum(ip < 0) FROM samples"), ==, "1|0");
}

static void
test_debian_stacks(gconstpointer command)
{
  if (skip_unless_root())
    return;
  shell("seq 1 500000 >numbers && " RECORD "-- %s", (const char *)command);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples"), >, 200);
  g_assert_cmpfloat(percent(HAS_FRAME("__libc_start_main") " AND NOT " HAS_FRAME("[truncated]")),
                    >=, 99);
}

static void
test_address_range(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD FAULTS "--filter 'addr in 0x500000010000..0x500000200000' -- pages 500");
  g_assert_cmpstr(sql("s", "SELECT count(*), count(DISTINCT addr), printf('%%x %%x', min(addr), "
                           "max(addr)), min(symbol), max(addr_source) FROM samples"),
                  ==, "496|496|500000010000 5000001ff000|touch|fault");
  /* `count` is the kernel's own count of faults, which BPF does not touch. */
  g_assert_cmpstr(
      sql("s",
          "SELECT seen = count, filtered_in_kernel = count - 496, count > 2000, lost FROM events"),
      ==, "1|1|1|0");
  assert_accounted();
}

static void
test_targets(void)
{
  static const struct {
    const char *options;
    gboolean of_thread;
    const char *pages;
  } cases[] = {
      {.options = FAULTS "-p %d",
       .of_thread = FALSE,
       .pages = "child|100\nearly|100\nlater|100\npages|100"},
      {.options = FAULTS "-t %d", .of_thread = TRUE, .pages = "early|100"},
      {.options = FAULTS "-a --filter 'pid == %d'",
       .of_thread = FALSE,
       .pages = "early|100\nlater|100\npages|100"},
      {.options = FAULTS "-a --filter 'tid == %d'", .of_thread = TRUE, .pages = "early|100"},
  };

  if (skip_unless_root())
    return;
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    /* A recording of the whole machine does not end with the workload. */
    int stop_signal = strstr(cases[i].options, "-a") ? SIGINT : 0;
    Job workload = start_pages();
    int target = workload.pid;
    Job recorder;

    if (cases[i].of_thread)
      target = (int)shell_number("grep -l early /proc/%d/task/*/comm | cut -d/ -f5", workload.pid);
    recorder = start_recording(cases[i].options, target);
    finish(&workload, 0);
    g_assert_cmpint(finish(&recorder, stop_signal), ==, 0);
    g_assert_cmpstr(pages_by_thread(), ==, cases[i].pages);
    g_assert_cmpstr(
        sql("s", "SELECT DISTINCT symbol FROM samples WHERE addr - %lld BETWEEN 0 AND 1638399",
            BASE),
        ==, "touch");
    assert_accounted();
  }
}

static void
test_cpus(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD FAULTS "-C 0 -- taskset -c 0 pages 100");
  g_assert_cmpstr(pages_by_thread(), ==, "child|100\nearly|100\nlater|100\npages|100");
  if (g_get_num_processors() > 1) {
    shell(RECORD FAULTS "-C 1 -- taskset -c 0 pages 100");
    g_assert_cmpstr(pages_by_thread(), ==, "");
  }
}

static void
test_cgroup(void)
{
  const char *mount = shell("findmnt -n -o TARGET -t cgroup2 | head -1");
  g_autofree char *group = g_strdup_printf("%s/flamewatch-test-%d", mount, getpid());
  g_autofree char *inside =
      g_strdup_printf("sh -c 'pages 7; echo $$ >%s/cgroup.procs; exec pages 100'", group);

  if (skip_unless_root())
    return;
  if (!*mount || *shell("findmnt -n -t cgroup -O perf_event || true")) {
    g_test_skip("perf events do not use the unified hierarchy here");
    return;
  }
  shell("mkdir %s", group);
  shell(RECORD FAULTS "--cgroup /flamewatch-test-%d -- %s", getpid(), inside);
  g_assert_cmpstr(pages_by_thread(), ==, "child|100\nearly|100\nlater|100\npages|100");
  shell(RECORD FAULTS "--filter 'cgroup == /flamewatch-test-%d' -- %s", getpid(), inside);
  g_assert_cmpstr(pages_by_thread(), ==, "child|100\nearly|100\nlater|100\npages|100");
  g_assert_cmpstr(sql("s", "SELECT filtered = filtered_in_kernel AND filtered > 28 FROM events"),
                  ==, "1");
  wait_until("rmdir %s", group);
}

/* Two counters of one event see the same faults, so the unfiltered one is the truth for the other.
 */
static void
test_each_term(void)
{
  static const struct {
    const char *filter;
    gboolean in_kernel;
  } cases[] = {
      {.filter = "ip & 0x10 && ip < 0x8000000000000000", .in_kernel = TRUE},
      {.filter = "id & 1 && addr & 0x2000 || addr & 0x1000", .in_kernel = TRUE},
      {.filter = "pid & 1 && addr & 0x2000 || addr & 0x1000", .in_kernel = TRUE},
      {.filter = "tid & 1", .in_kernel = TRUE},
      {.filter = "cpu == 0 && addr & 0x2000 || cpu > 0 && addr & 0x1000", .in_kernel = TRUE},
      {.filter = "time > 40ms", .in_kernel = TRUE},
      {.filter = "!(" ALL_PAGES ")", .in_kernel = TRUE},
      {.filter = "period == 1, addr & 0x1000", .in_kernel = TRUE},
      {.filter = "phys_addr > 0", .in_kernel = TRUE},
      {.filter = "code_pgsz == 4K && addr & 0x1000", .in_kernel = TRUE},
      {.filter = "data_pgsz == 4K", .in_kernel = TRUE},
      {.filter = "uid == 65534", .in_kernel = TRUE},
      {.filter = "gid != 65534", .in_kernel = TRUE},
      {.filter = "comm == \"early\"", .in_kernel = TRUE},
      {.filter = "comm ~ \"la*\"", .in_kernel = TRUE},
      {.filter = "comm ~ \"*l*\"", .in_kernel = FALSE},
      {.filter = "event ~ \"page*\" && addr & 0x1000", .in_kernel = TRUE},
      {.filter = "symbol == \"touch\"", .in_kernel = FALSE},
      {.filter = "dso ~ \"libc*\"", .in_kernel = FALSE},
      {.filter = "!(stack == \"main\") || addr & 0x1000", .in_kernel = FALSE},
      {.filter = "path ~ \"*;later;touch\"", .in_kernel = FALSE},
  };

  if (skip_unless_root())
    return;
  shell("cp \"$(command -v pages)\" .");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    const char *filter = cases[i].filter;
    gint64 kept;

    shell(RECORD "--fields phys_addr,code_pgsz,data_pgsz -c 1 -e page-faults -e page-faults "
                 "--filter '%s' -- sh -c './pages 50; sleep 0.1; setpriv --reuid 65534 --regid "
                 "65534 --clear-groups ./pages 50'",
          filter);
    kept = sql_number("s", "SELECT kept FROM events WHERE name = 'page-faults#2'");
    g_test_message("%s keeps %d", filter, (int)kept);
    g_assert_cmpint(kept, >, 0);
    g_assert_cmpint(kept, <, sql_number("s", "SELECT kept FROM events WHERE name = 'page-faults'"));
    g_assert_cmpstr(sql("s", "SELECT count(DISTINCT seen), sum(lost) FROM events"), ==, "1|0");
    shell("flamewatch-cli report s --view samples --format csv -e page-faults#2 | cut -d, "
          "-f3-6,10-12,14 | sort >kept");
    /* The two counters have ids of their own, so there the truth is that all kept samples match. */
    shell("flamewatch-cli report s --view samples --format csv -e %s --filter '%s' | cut -d, "
          "-f3-6,10-12,14 | sort | diff - kept",
          g_str_has_prefix(filter, "id ") ? "page-faults#2" : "page-faults", filter);
    if (cases[i].in_kernel && g_ascii_strtod(shell("uname -r"), NULL) >= 6.3)
      g_assert_cmpstr(sql("s", "SELECT sum(filtered) = sum(filtered_in_kernel) FROM events"), ==,
                      "1");
  }
}

static void
test_events(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD
        "-e task-clock/period=2000000/ -e page-faults/period=10/u -e sched:sched_process_fork "
        "--filter 'comm == \"pages\"' -e cs -- sh -c 'pages 500; split 200'");
  g_assert_cmpstr(
      sql("s", "SELECT kept, filtered_in_kernel FROM events WHERE name LIKE 'sched:%%'"), ==,
      "3|0");
  g_assert_cmpstr(
      sql("s", "SELECT abs(count / 10 - kept) < 20, unit FROM events WHERE name LIKE 'page%%'"), ==,
      "1|NULL");
  g_assert_cmpstr(
      sql("s",
          "SELECT count > 200e6, unit, time_running_ns > 0 FROM events WHERE name LIKE 'task%%'"),
      ==, "1|ns|1");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT period FROM samples WHERE event LIKE 'task%%'"), ==,
                  "2000000");
  assert_matches(shell("flamewatch-cli report s --view functions -n 1"), "* ms *heavy*");
  assert_matches(shell("flamewatch-cli events sched_switch"), "sched:sched_switch *tracepoint");
  assert_accounted();
  if (g_file_test("/sys/bus/event_source/devices/msr/events/tsc", G_FILE_TEST_EXISTS)) {
    shell(RECORD "-e msr/tsc/ -e cpu-clock -- split 100");
    g_assert_cmpstr(sql("s", "SELECT seen, count > 1e7 FROM events WHERE name = 'msr/tsc/'"), ==,
                    "0|1");
  }
}

/* Records the whole run of @workload into "s" with a recorder that stands still, so that its rings
 * overflow. No record comes after that, with which the kernel could report the loss. */
static void
record_while_stopped(const char *options, Job *workload)
{
  Job recorder = start_recording(options, workload->pid);
  int pid = (int)shell_number("pgrep -P $(pgrep -P %d) flamewatch-reco", recorder.pid);

  kill(pid, SIGSTOP);
  wait_until("! grep -h ^State /proc/%d/task/*/status | grep -v stopped", pid);
  finish(workload, 0);
  kill(pid, SIGCONT);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
}

static void
test_losses(void)
{
  static const char *const modes[] = {FAULTS "-p %d", FAULTS "--unprivileged -p %d"};

  if (skip_unless_root())
    return;
  for (guint i = 0; i < G_N_ELEMENTS(modes); i++) {
    Job workload = start("pages 20000 wait");

    wait_until("grep -q early /proc/%d/task/*/comm", workload.pid);
    record_while_stopped(modes[i], &workload);
    g_assert_cmpstr(sql("s", "SELECT lost > 0, kept > 0, seen = count FROM events"), ==, "1|1|1");
    assert_matches(shell("flamewatch-cli report s"), "*Warning: * were lost to a full buffer*");
  }
}

static void
test_lost_mappings(void)
{
  Job workload;

  if (skip_unless_root())
    return;
  /* The record of the new name leaves the full ring no room for that of the exit. */
  workload = start("taskset -c 0 /usr/bin/python3 -c 'import mmap, sys\n"
                   "open(\"ready\", \"w\"); sys.stdin.read()\n"
                   "open(\"/proc/self/comm\", \"w\").write(\"mapper\")\n"
                   "for i in range(30000): mmap.mmap(-1, 4096).close()'");
  wait_until("test -e ready");
  record_while_stopped(FAULTS "-p %d", &workload);
  assert_matches(shell("flamewatch-cli report s"),
                 "* records of processes and their code were lost*");
}

static void
test_command(void)
{
  g_auto(Outcome) outcome = {0};

  if (skip_unless_root())
    return;
  outcome = attempt("mkdir 'a b' && echo in | " RECORD
                    "--cwd 'a b' --env 'X=1 2' -- sh -c 'echo \"${PWD##*/}|$X|$1|$(cat)\"; ls "
                    "/proc/$$/fd | xargs; exit 7' sh \"it's\"");
  g_assert_cmpstr(outcome.out, ==, "a b|1 2|it's|in\n0 1 2\n");
  g_assert_cmpint(outcome.status, ==, 7);
  assert_matches(outcome.err, "*exited with status 7*");
  g_assert_cmpstr(shell("flamewatch-cli report s --format json | jq .exit_status"), ==, "7");
}

static void
test_stopping(void)
{
  static const int signals[] = {SIGINT, SIGTERM, SIGKILL};

  if (skip_unless_root())
    return;
  for (guint i = 0; i < G_N_ELEMENTS(signals); i++) {
    gboolean is_killed = signals[i] == SIGKILL;
    Job recorder;
    gint64 workload;

    shell("rm -f s");
    recorder = start(RECORD "-- split 60000 2>/dev/null");
    wait_until("flamewatch-cli report s --view functions | grep -q heavy");
    workload = shell_number("pgrep -P %d split", recorder.pid);
    g_assert_cmpint(finish(&recorder, signals[i]), ==, is_killed ? 128 + SIGKILL : 0);
    /* Even when its client is killed, the recorder finishes the file. */
    wait_until("[ ! -e s-wal ] && [ \"$(flamewatch-cli report s --format json | jq -r .state)\" = "
               "complete ]");
    assert_accounted();
    /* Only a killed client leaves its command running. */
    g_assert_cmpint(kill((int)workload, SIGKILL), ==, is_killed ? 0 : -1);
  }
  shell(RECORD "--duration 300ms -- split 60000");
  g_assert_cmpstr(sql("s", "SELECT count(*) BETWEEN 1 AND 5000 FROM samples"), ==, "1");
}

static void
test_private_folder(void)
{
  if (skip_unless_root())
    return;
  shell("mkdir -m 700 theirs && cp \"$(command -v pages)\" theirs && chown -R 65534 theirs && "
        "flamewatch-cli record -o theirs/s " FAULTS "-- theirs/pages 1");
  g_assert_cmpstr(sql("theirs/s", "SELECT count(*) FROM samples WHERE symbol = 'touch'"), ==, "4");
  g_assert_cmpstr(shell("ls -A theirs | xargs"), ==, "pages s");
}

static void
test_bad_input(void)
{
  static const struct {
    const char *arguments, *message;
  } cases[] = {
      {"-- no-such-command", "*was not found. Check its spelling*"},
      {"-- ./broken", "*interpreter is missing*"},
      {"-- ../bad", "*not an executable file*"},
      {"--cwd nowhere -- true", "*no folder*"},
      {"", "*nothing to record*"},
      {"-p 4194304", "*no process 4194304*"},
      {"-p 1 -a", "*one target*"},
      {"--cgroup /no/such/group", "*no control group*"},
      {"--filter 'pid == 1 && cpux > 2' -- true",
       "*column 13*Did you mean “cpu”?\n*pid == 1 && cpux > 2\n              ^^^^\n"},
      {"-e cpu-clock --filter 'mem_lvl == l1' -- true", "*cpu-clock cannot supply mem_lvl*"},
      {"-e page-fautls -- true", "*Did you mean “page-faults”*"},
      {"-e sched:sched_swich -- true", "*Did you mean “sched:sched_switch”*"},
      {"-F 2000000000 -- true", "*at most * samples a second*"},
      {"-C 60000 -- true", "*not online*"},
      {"--duration soon -- true", "*not a duration*"},
      {"--call-graph lbr -- true", "*dwarf, fp, none*"},
      {"--durration 1 -- true", "*Did you mean “--duration”*"},
      {"-o nowhere/s -- true", "*cannot be written*"},
      {"-o /proc/s -- true", "*cannot be written*"},
  };

  if (skip_unless_root())
    return;
  shell("mkdir bad && cd bad && printf '#!/no/shell\\n' >broken && chmod +x broken && echo "
        "precious >old");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    expect_failure(cases[i].message, "cd bad && flamewatch-cli record -o new %s",
                   cases[i].arguments);
    expect_failure(cases[i].message, "cd bad && flamewatch-cli record -o old --force %s",
                   cases[i].arguments);
    g_assert_cmpstr(shell("cd bad && ls -A | xargs && cat old"), ==, "broken old\nprecious");
  }
  expect_failure("*exists*--force*", "flamewatch-cli record -o bad/old -- touch ran");
  g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
}

static void
test_full_disk(void)
{
  if (skip_unless_root())
    return;
  shell("mkdir small");
  expect_failure("*is full*",
                 "unshare -m sh -c 'mount -t tmpfs -o size=600k none small; flamewatch-cli record "
                 "-o small/s " FAULTS
                 "-- sh -c \"sleep 0.6; pages 30000\"; status=$?; cp small/s* .; exit $status'");
  assert_matches(shell("flamewatch-cli report s"),
                 "*page-faults*Warning: This recording was interrupted*");
  shell("rm -f s s-*");
}

/* The second time, the workloads have lost their names, so every claim that needs one must fail. */
static void
test_verify(void)
{
  g_auto(Outcome) nameless = {0};

  if (skip_unless_root())
    return;
  g_test_message("%s", shell("flamewatch-cli doctor --verify | tee verdicts"));
  g_assert_cmpint(shell_number("grep -c '^right' verdicts"), >=, 9);
  shell("! grep -v -e ^right -e ^absent verdicts");

  shell("mkdir alone && cd " BUILD_ROOT " && cp flamewatch-cli flamewatch-helper "
        "flamewatch-recorder \"$OLDPWD/alone\" && strip -o \"$OLDPWD/alone/flamewatch-known\" "
        "flamewatch-known");
  nameless = attempt("alone/flamewatch-cli doctor --verify");
  g_assert_cmpint(nameless.status, ==, 1);
  assert_matches(nameless.out, "unproven cpu-clock: *wrong    --mem=faults: *failed   --watch: *");
}

static void
test_doctor(void)
{
  if (skip_unless_root())
    return;
  assert_matches(shell("flamewatch-cli doctor"),
                 "ok *Helper*ok *Recording with BPF: a trial recording kept*CPU counters*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_data_func("/record/split", "", test_split);
  g_test_add_data_func("/record/split-unprivileged", "--unprivileged", test_split);
  g_test_add_func("/record/attach", test_attach);
  g_test_add_func("/record/call-graphs", test_call_graphs);
  g_test_add_func("/record/kernel-stacks", test_kernel_stacks);
  g_test_add_data_func("/record/stacks-of-xz", "/usr/bin/xz -T1 -k -f numbers", test_debian_stacks);
  g_test_add_data_func("/record/stacks-of-sqlite3",
                       "/usr/bin/sqlite3 :memory: 'CREATE TABLE t(n)' '.import numbers t' 'CREATE "
                       "INDEX i ON t(hex(n))' 'SELECT count(*) FROM t a JOIN t b ON a.n = b.n'",
                       test_debian_stacks);
  g_test_add_func("/record/address-range", test_address_range);
  g_test_add_func("/record/targets", test_targets);
  g_test_add_func("/record/cpus", test_cpus);
  g_test_add_func("/record/cgroup", test_cgroup);
  g_test_add_func("/record/each-term", test_each_term);
  g_test_add_func("/record/events", test_events);
  g_test_add_func("/record/losses", test_losses);
  g_test_add_func("/record/lost-mappings", test_lost_mappings);
  g_test_add_func("/record/command", test_command);
  g_test_add_func("/record/stopping", test_stopping);
  g_test_add_func("/record/private-folder", test_private_folder);
  g_test_add_func("/record/bad-input", test_bad_input);
  g_test_add_func("/record/full-disk", test_full_disk);
  g_test_add_func("/record/verify", test_verify);
  g_test_add_func("/record/doctor", test_doctor);
  return support_run(NULL);
}
