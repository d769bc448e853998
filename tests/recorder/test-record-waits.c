/* Recorded waits, against the clocks of the workload that waited. */
#include "tests/support/support.h"

#include "capture/waits/iterator.h"

#include <math.h>
#include <signal.h>

#define RECORD "flamewatch-cli record --force -o s "
/* Conditions on a sample, which take a function's name. */
#define UNDER                                                                                      \
  "EXISTS (SELECT 1 FROM stack_frames AS f WHERE f.stack_id = samples.stack_id AND "               \
  "f.symbol = '%s')"
#define WOKEN_FROM                                                                                 \
  "EXISTS (SELECT 1 FROM stack_frames AS f WHERE f.stack_id = waker_stack_id AND f.symbol = '%s')"

#define MOUNT_OVERLAY "mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged"

#define TOLERANCE 0.03
#define SHORT_TOLERANCE 0.1
#define MILLISECOND 1e6
/* How far a sum of samples that were drawn may stray, in standard deviations. */
#define DEVIATIONS 5

/* A line of the workload's output. */
typedef struct {
  char function[32];
  gint64 tid;
  double off_cpu;
  gint64 born, ended;
} Truth;

static GArray *
record_truths(const char *arguments)
{
  g_auto(GStrv) lines = g_strsplit(shell(RECORD "%s", arguments), "\n", -1);
  GArray *truths = g_array_new(FALSE, FALSE, sizeof(Truth));

  for (char **line = lines; *line; line++) {
    g_auto(GStrv) words = g_strsplit(*line, " ", -1);
    Truth truth;

    g_assert_cmpuint(g_strv_length(words), ==, 5);
    truth = (Truth){
        .tid = g_ascii_strtoll(words[1], NULL, 10),
        .off_cpu = g_ascii_strtod(words[2], NULL),
        .born = g_ascii_strtoll(words[3], NULL, 10),
        .ended = g_ascii_strtoll(words[4], NULL, 10),
    };
    g_strlcpy(truth.function, words[0], sizeof truth.function);
    g_array_append_val(truths, truth);
  }
  g_assert_cmpstr(sql("s", "SELECT lost FROM events WHERE name = 'waits'"), ==, "0");
  return truths;
}

static const Truth *
find_truth(const GArray *truths, const char *function)
{
  for (guint i = 0; i < truths->len; i++)
    if (strcmp(g_array_index(truths, Truth, i).function, function) == 0)
      return &g_array_index(truths, Truth, i);
  g_error("The workload did not run %s.", function);
}

/* What chance may add to the error of a thread's sum. A sample that was drawn stands for 1 ms. */
static double
chance_error(const Truth *truth, const char *condition)
{
  gint64 n_drawn = sql_number("s", "SELECT count(*) FROM samples WHERE tid = %ld AND (%s)",
                              (long)truth->tid, condition);

  return DEVIATIONS * sqrt((double)n_drawn + 1) * MILLISECOND;
}

static void
assert_close(const char *what, double recorded, double truth, double allowed)
{
  g_test_message("%s: %.1f ms recorded, %.1f ms by its own clock", what, recorded / MILLISECOND,
                 truth / MILLISECOND);
  g_assert_cmpfloat_with_epsilon(recorded, truth, allowed);
}

static void
check_total(const Truth *truth)
{
  gint64 recorded = sql_number("s",
                               "SELECT coalesce(sum(period), 0) FROM samples "
                               "WHERE event = 'waits' AND tid = %ld AND " UNDER,
                               (long)truth->tid, truth->function);

  assert_close(truth->function, (double)recorded, truth->off_cpu,
               TOLERANCE * truth->off_cpu + chance_error(truth, "period > duration_ns"));
}

/* A thread's life begins when it is first made runnable, which a busy parent may do late. */
static void
check_life(const Truth *truth)
{
  gint64 first =
      sql_number("s", "SELECT min(time_ns) FROM samples WHERE tid = %ld", (long)truth->tid);
  gint64 recorded =
      sql_number("s", "SELECT sum(period) FROM samples WHERE tid = %ld AND time_ns < %ld",
                 (long)truth->tid, (long)truth->ended);
  double life = (double)(truth->ended - first);

  g_assert_cmpint(first, >=, truth->born);
  assert_close("its life", (double)recorded, life,
               TOLERANCE * life + chance_error(truth, "period IS NOT duration_ns"));
}

/* These @columns of the longest time that @function was blocked. */
static const char *
longest_wait(const GArray *truths, const char *function, const char *columns)
{
  return sql("s",
             "SELECT %s FROM samples WHERE event = 'waits' AND tid = %ld AND wait_reason != 'cpu' "
             "ORDER BY duration_ns DESC LIMIT 1",
             columns, (long)find_truth(truths, function)->tid);
}

static void
check_reasons(const GArray *truths)
{
  g_autofree char *of_lock = g_strdup_printf(
      "wait_reason, data_object, waker_tid = pid, " WOKEN_FROM ", wait_cut", "release_book");
  g_autofree char *of_pipe =
      g_strdup_printf("wait_reason, waker_tid = %ld, " WOKEN_FROM,
                      (long)find_truth(truths, "write_pipe")->tid, "write_pipe");
  const char *by_child = "wait_reason, waker_tid IN (SELECT tid FROM samples AS other "
                         "WHERE other.pid != samples.pid)";

  /* A timer ends a sleep from an interrupt, in whichever thread is running. */
  g_assert_cmpstr(longest_wait(truths, "nap", "wait_reason, waker_tid, addr"), ==,
                  "sleep|NULL|NULL");
  g_assert_cmpstr(sql("s", "SELECT count(waker_tid) FROM samples WHERE wait_reason IN ('sleep', "
                           "'cpu') AND waker_tid IN (SELECT tid FROM samples)"),
                  ==, "0");
  g_assert_cmpstr(longest_wait(truths, "take_book", of_lock), ==, "lock|book_lock|1|1|NULL");
  g_assert_cmpstr(longest_wait(truths, "read_pipe", of_pipe), ==, "poll|1|1");
  g_assert_cmpstr(longest_wait(truths, "await_child", by_child), ==, "child|1");
  g_assert_cmpstr(sql("s",
                      "SELECT wait_reason FROM samples WHERE event = 'waits' AND " UNDER
                      " GROUP BY 1 ORDER BY sum(period) DESC LIMIT 1",
                      "share_cpu"),
                  ==, "cpu");
  /* A file in memory has no disk to wait for. */
  if (strcmp(shell("stat -f -c %%T ."), "tmpfs") != 0)
    g_assert_cmpstr(sql("s",
                        "SELECT DISTINCT wait_reason FROM samples WHERE wait_reason != 'cpu' "
                        "AND " UNDER,
                        "fsync"),
                    ==, "io");
}

static void
test_scenes(void)
{
  g_autoptr(GArray) truths = NULL;

  if (skip_unless_root())
    return;
  truths = record_truths("--waits -- waiter scenes");
  g_assert_cmpstr(sql("s", "SELECT name, unit FROM events"), ==, "cpu-clock|ns\nwaits|ns");
  g_assert_cmpuint(truths->len, ==, 9);
  for (guint i = 0; i < truths->len; i++) {
    check_total(&g_array_index(truths, Truth, i));
    check_life(&g_array_index(truths, Truth, i));
  }
  check_reasons(truths);
}

static void
test_short_waits(void)
{
  g_autoptr(GArray) truths = NULL;
  double off_cpu = 0;

  if (skip_unless_root())
    return;
  truths = record_truths("-F 10 --off-cpu -- waiter short 100000");
  for (guint i = 0; i < truths->len; i++)
    off_cpu += g_array_index(truths, Truth, i).off_cpu;
  assert_close("doze",
               (double)sql_number(
                   "s", "SELECT sum(period) FROM samples WHERE event = 'waits' AND tid != pid"),
               off_cpu, SHORT_TOLERANCE * off_cpu);
  g_assert_cmpstr(sql("s", "SELECT count(*) BETWEEN 1000 AND 50000, "
                           "sum(period != max(duration_ns, 1000000)) "
                           "FROM samples WHERE wait_reason = 'sleep'"),
                  ==, "1|0");
}

static void
test_filter(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--waits --filter 'duration > 50ms && wait_reason == sleep && comm == \"sleep\"' "
               "-- sh -c 'sleep 0.1 | cat'");
  g_assert_cmpstr(sql("s", "SELECT kept, filtered > 0, filtered = filtered_in_kernel FROM events "
                           "WHERE name = 'waits'"),
                  ==, "1|1|1");
  expect_failure("*only once*", RECORD "--waits --off-cpu -- true");
  expect_failure("*only waits have*", RECORD "--filter 'duration > 1ms' --waits -- true");
}

/* Five threads and the first, which all sleep and have stopped switching. */
static void
wait_until_stuck(gint64 pid)
{
  wait_until("look() { cat /proc/%ld/task/*/status | grep -e ^State -e ctxt; }; before=$(look); "
             "sleep 0.05; [ \"$before\" = \"$(look)\" ] && [ $(look | grep -c sleeping) = 6 ]",
             (long)pid);
}

static Job
start_recording(const char *arguments)
{
  Job job;

  shell("rm -f log");
  job = start(RECORD "%s 2>log", arguments);
  wait_until("grep -q 'Ctrl-C stops' log");
  return job;
}

/* The waits of @function that were cut, if their stacks are whole. */
static const char *
cut_waits(const char *function)
{
  return sql("s",
             "SELECT wait_reason, data_object, wait_cut FROM samples WHERE wait_cut IS NOT NULL "
             "AND " UNDER " AND NOT " UNDER,
             function, "[truncated]");
}

static void
test_deadlock(void)
{
  Job workload, recorder;
  g_autofree char *arguments = NULL;

  if (skip_unless_root())
    return;
  workload = start("sh -c 'read -r line; exec waiter stuck'");
  arguments = g_strdup_printf("--waits -p %d", workload.pid);
  recorder = start_recording(arguments);
  g_assert_cmpint(write(workload.input, "\n", 1), ==, 1);
  wait_until_stuck(workload.pid);
  g_assert_cmpint(finish(&recorder, SIGINT), ==, 0);
  finish(&workload, 0);
  g_assert_cmpstr(cut_waits("left_then_right"), ==, "lock|right_lock|unfinished");
  g_assert_cmpstr(cut_waits("right_then_left"), ==, "lock|left_lock|unfinished");
}

static void
test_blocked_before(void)
{
  Job workload;

  if (skip_unless_root())
    return;
  workload = start("waiter stuck");
  wait_until_stuck(workload.pid);
  /* After a stop, the calls with a timeout go on as restart_syscall(). */
  kill(workload.pid, SIGSTOP);
  wait_until("[ $(cat /proc/%d/task/*/status | grep -c stopped) = 6 ]", workload.pid);
  kill(workload.pid, SIGCONT);
  wait_until_stuck(workload.pid);

  shell(RECORD "--waits --duration 0.05 -p %d", workload.pid);
  g_assert_cmpstr(sql("s", "SELECT count(*), count(DISTINCT time_ns), min(duration_ns) >= 5e7, "
                           "min(wait_cut) = max(wait_cut) FROM samples"),
                  ==, "6|1|1|1");
  g_assert_cmpstr(sql("s", "SELECT min(wait_cut) FROM samples"), ==, "both");
  assert_matches(cut_waits("left_then_right"), "lock|right_lock|*");
  assert_matches(cut_waits("lock_long"), "lock|never_posted|*");
  assert_matches(cut_waits("sleep_long"), "sleep|NULL|*");
  assert_matches(cut_waits("poll_long"), "poll|NULL|*");

  shell(RECORD "--waits --duration 0.05 -t %d", workload.pid);
  g_assert_cmpstr(sql("s", "SELECT count(*) FROM samples"), ==, "1");
  assert_matches(cut_waits("await_input"), "poll|NULL|*");
  finish(&workload, 0);
}

static void
test_too_many_threads(void)
{
  if (skip_unless_root())
    return;
  assert_matches(shell(RECORD "--waits -- waiter crowd 1100 2>&1 </dev/null"),
                 "*waits were lost, because only 1025 threads could be followed*");
  /* Each thread without a slot has at least waited for its first CPU. */
  g_assert_cmpint(sql_number("s", "SELECT lost FROM events WHERE name = 'waits'"), >=, 1101 - 1025);
}

static void
test_threads_of_descendants(void)
{
  Job workload;

  if (skip_unless_root())
    return;
  workload = start("sh -c 'waiter crowd 1100; true'");
  wait_until("[ $(ls /proc/$(pgrep -P %d)/task | wc -l) = 1101 ]", workload.pid);
  shell(RECORD "--waits --call-graph none --duration 0.01 -p %d", workload.pid);
  finish(&workload, 0);
  g_assert_cmpstr(sql("s", "SELECT lost, (SELECT count(DISTINCT tid) FROM samples) FROM events "
                           "WHERE name = 'waits'"),
                  ==, "0|1102");
}

static gint64
count_waits_of_dd(const char *filter)
{
  return shell_number("flamewatch-cli report s -e waits --view samples --format json "
                      "--filter 'comm == \"dd\", wait_reason == io, %s' | jq length",
                      filter);
}

/* During I/O, overlayfs lends a thread the credentials of root, who mounted it. */
static void
test_overlay(void)
{
  if (skip_unless_root())
    return;
  shell("mkdir lower upper work merged; chmod 777 upper");
  if (strcmp(shell("unshare -m " MOUNT_OVERLAY " 2>/dev/null && stat -f -c %%T . || echo tmpfs"),
             "tmpfs") == 0) {
    g_test_skip("This needs an overlay on a disk.");
    return;
  }
  shell(RECORD
        "--waits --kernel --filter 'uid >= 0' -- unshare -m sh -c '" MOUNT_OVERLAY
        " && cd merged && "
        "setpriv --reuid 65534 dd if=/dev/zero of=file bs=1M count=16 oflag=sync status=none'");
  g_assert_cmpint(count_waits_of_dd("uid == 65534"), >, 0);
  g_assert_cmpint(count_waits_of_dd("uid != 65534"), ==, 0);
  g_assert_cmpstr(sql("s", "SELECT DISTINCT uid FROM task WHERE comm = 'dd'"), ==, "65534");
}

/* A pipe stands in for the iterator. It is stuck for as long as its other end is open. */
static void
test_stuck_iterator(void)
{
  int ends[2];

  g_assert_no_errno(pipe(ends));
  g_assert_cmpint(write(ends[1], "more than one step", 18), ==, 18);
  g_assert_false(fw_iterator_run(dup(ends[0]), 1000));
  close(ends[1]);
  g_assert_true(fw_iterator_run(ends[0], 600ULL * G_USEC_PER_SEC));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/record-waits/scenes", test_scenes);
  g_test_add_func("/record-waits/short-waits", test_short_waits);
  g_test_add_func("/record-waits/filter", test_filter);
  g_test_add_func("/record-waits/deadlock", test_deadlock);
  g_test_add_func("/record-waits/blocked-before", test_blocked_before);
  g_test_add_func("/record-waits/too-many-threads", test_too_many_threads);
  g_test_add_func("/record-waits/threads-of-descendants", test_threads_of_descendants);
  g_test_add_func("/record-waits/stuck-iterator", test_stuck_iterator);
  g_test_add_func("/record-waits/overlay", test_overlay);
  return support_run(NULL);
}
