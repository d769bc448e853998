/* The tables of locks and waits, the division of wall time, and the findings about them, on made-up
 * sessions. Each fault is found where it was planted, and not in the nearest harmless case. */
#include "tests/findings/ask.h"
#include "tests/support/script.h"

#define SPANS(...) script_waits_session("s", (const ScriptSpan[]){__VA_ARGS__, {0}})
#define RUN(who, from, ms)                                                                         \
  {                                                                                                \
    .stack = who "|main|work", .start = (from), .length = (ms)                                     \
  }
#define WAIT(its_stack, from, ms, why, ...)                                                        \
  {                                                                                                \
    .stack = (its_stack), .start = (from), .length = (ms), .reason = (why), __VA_ARGS__            \
  }
#define TAKE(who, name, from, ms, ...)                                                             \
  WAIT(who "|main|book|pthread_mutex_lock", from, ms, FW_WAIT_LOCK, .lock = (name), __VA_ARGS__)
#define IDLE(who, from, ms, ...)                                                                   \
  WAIT(who "|main|take_job|pthread_cond_wait", from, ms, FW_WAIT_LOCK, .lock = "queue", __VA_ARGS__)

#define ABOUT_WAITS "lock|standstill|overloaded"

static const char *
report(const char *options, const char *query)
{
  return shell("flamewatch-cli report s --format json %s | jq -r '%s'", options, query);
}

/* "audit" holds the lock, and then the threads that have queued up wake each other. */
static void
write_queue(void)
{
  SPANS(RUN("a", 0, 20), RUN("b", 0, 20), RUN("c", 0, 20), RUN("holder", 0, 100),
        TAKE("a", "book_lock", 20, 70, .waker = "holder|main|audit"),
        TAKE("b", "book_lock", 20, 72, .waker = "a|main|book"),
        TAKE("c", "book_lock", 20, 74, .waker = "b|main|book"), RUN("a", 90, 10), RUN("b", 92, 8),
        RUN("c", 94, 6), IDLE("idle", 0, 100, .cut = FW_WAIT_UNFINISHED));
}

static void
test_tables(void)
{
  write_queue();
  g_assert_cmpstr(report("--view locks", ".[] | [.lock, .kind, .wait_ns, .waits, .longest_ns, "
                                         ".threads, .symbol, .waker_symbol, .cut] | join(\" \")"),
                  ==,
                  "book_lock lock 216000000 3 74000000 3 book audit 0\n"
                  "queue condition 100000000 1 100000000 1 take_job  1");
  g_assert_cmpstr(report("--view waits", "map([.comm, .lock, .waker_comm, .waker_symbol, "
                                         ".wait_cut] | join(\" \")) | join(\";\")"),
                  ==,
                  "idle queue   unfinished;c book_lock b book ;b book_lock a book ;"
                  "a book_lock holder audit");
  assert_matches(shell("flamewatch-cli report s --view locks"), "*  216 ms*≥ 100 ms*queue*");
  assert_matches(shell("flamewatch-cli report s --view waits --event wall-clock"),
                 "*≥ 100 ms*idle*\n 74.0 ms*");
  g_assert_cmpstr(report("--view locks --filter 'time in 30ms..40ms'", ".[0].wait_ns"), ==,
                  "30000000");
  expect_failure("*needs waits*--waits*", "flamewatch-cli report s --view locks --event cpu-clock");
}

static void
test_drawn_waits(void)
{
  const char *word = "m.__data.__lock";

  SPANS(TAKE("a", word, 0, 0.05, .period = 1), TAKE("a", word, 5, 0.25, .period = 1),
        TAKE("a", word, 10, 3, .period = 0),
        WAIT("a|main|save|flock", 20, 2, FW_WAIT_LOCK, .period = 0));
  g_assert_cmpstr(
      report("--view locks", ".[] | [.lock, .symbol, .wait_ns, .waits, .estimated] | join(\" \")"),
      ==, "m book 5000000 25 1\n flock 2000000 1 0");
  assert_matches(shell("flamewatch-cli report s --view locks 2>&1"), "*are estimates*");
}

static void
test_wall_time(void)
{
  static const char parts[] = ".wall_time | map(\"\\(.state) \\(.wall_ns / 1e6)\") | join(\", \")";

  write_queue();
  g_assert_cmpstr(report("", parts), ==, "lock 316, running 184");
  g_assert_cmpstr(report("--filter 'comm == \"a\"'", parts), ==, "lock 70, running 30");
  g_assert_cmpstr(report("--filter 'time in 30ms..40ms'", parts), ==, "lock 40, running 10");
  assert_matches(shell("flamewatch-cli report s"), "*63.2%*316 ms*Waiting for a lock*5 threads*");

  /* The clock sees only a tenth of what the thread does between its waits. */
  SPANS(TAKE("a", "m", 0, 60, .period = 0), RUN("a", 60, 90),
        WAIT("a|main|read", 960, 40, FW_WAIT_IO, .period = 0));
  g_assert_cmpstr(report("", parts), ==, "unsampled 810, running 90, lock 60, io 40");
  g_assert_cmpstr(found(ABOUT_WAITS), ==, "");
}

static void
test_contended_lock(void)
{
  write_queue();
  g_assert_cmpstr(found(""), ==,
                  "hot-function work 100 measured; contended-lock book_lock 72 measured");
  g_assert_cmpstr(finding_says("contended-lock", "sentence"), ==,
                  "72.0% of the wall time of 3 threads waits for “book_lock”.");
  assert_matches(finding_says("contended-lock", "evidence"),
                 "*took 74.0 ms. 97.2% of the waiting is for a release in “audit”.");
  g_assert_cmpstr(proof_shows("contended-lock", "map(.wait_ns) | join(\" \")"), ==, "216000000");

  /* A lock that is built from a semaphore is a lock, and a bare semaphore is not. */
  SPANS(WAIT("a|main|flush|LWLockAcquire|sem_wait", 0, 90, FW_WAIT_LOCK, .lock = "wal"),
        WAIT("b|main|next|sem_wait", 0, 90, FW_WAIT_LOCK, .lock = "jobs"));
  g_assert_cmpstr(found(ABOUT_WAITS), ==, "contended-lock wal 100 measured");
  g_assert_cmpstr(finding_says("contended-lock", "function"), ==, "flush");
}

static void
test_harmless(void)
{
  /* A pool without work, a main thread that joins it, and a lock that costs little. */
  SPANS(IDLE("a", 0, 2000, .cut = FW_WAIT_UNFINISHED), IDLE("b", 0, 2000, .waker = "c"),
        WAIT("m|main|pthread_join", 0, 2000, FW_WAIT_LOCK, .cut = FW_WAIT_UNFINISHED),
        RUN("c", 0, 600), TAKE("c", "m", 600, 60, .period = 0));
  g_assert_cmpstr(found(""), ==, "hot-function work 100 measured");
  assert_matches(shell(FINDINGS), "*Checked:*Locks: No known lock*CPUs: The threads lose little*");

  SPANS(WAIT("a|main|syscall", 0, 2000, FW_WAIT_LOCK, .lock = "word", .cut = FW_WAIT_UNFINISHED));
  g_assert_cmpstr(found(""), ==, "");
  assert_matches(shell(FINDINGS), "*cannot show:*whether a thread wanted a lock or had no work*");

  /* Without privileges, only the waits for a CPU have a reason. That proves nothing about locks. */
  SPANS(TAKE("a", "m", 0, 2000, .cut = FW_WAIT_UNFINISHED),
        WAIT("b|main", 0, 1, FW_WAIT_CPU, .period = 0));
  sql("s", "UPDATE detail SET wait_reason = NULL WHERE wait_reason = %d", FW_WAIT_LOCK);
  assert_matches(shell(FINDINGS), "*cannot show:*Locks: The source of these waits does not say*");
  g_assert_null(strstr(shell(FINDINGS), "No known lock"));
  assert_matches(shell("flamewatch-cli report s --view locks 2>&1"), "*locks may be missing*");

  script_session("s", (const char *const[]){"5 a|main", NULL});
  assert_matches(shell(FINDINGS), "*Locks: No waits were recorded. Record with --waits.*");
}

static void
test_standstill(void)
{
  SPANS(TAKE("a", "left", 0, 2000, .cut = FW_WAIT_UNFINISHED | FW_WAIT_BEGAN_BEFORE),
        TAKE("b", "right", 500, 1500, .cut = FW_WAIT_UNFINISHED),
        IDLE("c", 0, 2000, .cut = FW_WAIT_UNFINISHED));
  g_assert_cmpstr(found(""), ==, "standstill left 100 measured");
  g_assert_cmpstr(finding_says("standstill", "sentence"), ==,
                  "When the recording ended, 2 threads had been waiting for “left”, “right” for "
                  "at least 1.50 s.");
  g_assert_cmpstr(proof_shows("standstill", "map(.comm) | join(\" \")"), ==, "a b");

  /* Another thread has just had the lock, so this one is only unlucky. */
  SPANS(TAKE("a", "m", 0, 2000, .cut = FW_WAIT_UNFINISHED),
        TAKE("b", "m", 1800, 100, .waker = "c|main|unlock"));
  g_assert_cmpstr(found(""), ==, "contended-lock m 100 measured");
}

static void
test_killed_deadlock(void)
{
  SPANS(TAKE("a", "left", 0, 2000, .period = 0),
        TAKE("b", "right", 500, 1500, .waker = "timeout|main|__GI___kill"));
  g_assert_cmpstr(found(""), ==, "standstill left 100 measured");
  assert_matches(finding_says("standstill", "evidence"), "*as when a program is killed*");
  g_assert_cmpstr(proof_shows("standstill", "map(.comm) | join(\" \")"), ==, "a b");
  g_assert_cmpstr(report("--view locks", "map(.waker_symbol) | join(\"\")"), ==, "");

  /* One got its lock at the last moment, and one gave up long before the end. */
  SPANS(TAKE("a", "left", 0, 2000, .waker = "c|main|unlock"),
        TAKE("b", "right", 0, 1500, .period = 0));
  g_assert_cmpstr(found("standstill"), ==, "");
}

static void
test_overloaded_cpu(void)
{
  SPANS(RUN("a", 0, 100), WAIT("a|main|work", 100, 300, FW_WAIT_CPU, .period = 0),
        WAIT("b|main|work", 0, 100, FW_WAIT_CPU, .period = 0), RUN("b", 100, 300),
        IDLE("c", 0, 400, .period = 0));
  g_assert_cmpstr(finding_says("overloaded-cpu", "sentence"), ==,
                  "50.0% of the wall time of 2 threads waits for a CPU.");
  g_assert_cmpstr(proof_shows("overloaded-cpu", "map(.comm) | join(\" \")"), ==, "a b");

  /* An idle thread is slow to wake, and a busy one is seldom preempted. */
  SPANS(IDLE("a", 0, 800, .period = 0), WAIT("a|main|work", 800, 110, FW_WAIT_CPU, .period = 0),
        RUN("b", 0, 500), WAIT("b|main|work", 500, 110, FW_WAIT_CPU, .period = 0));
  g_assert_cmpstr(found(ABOUT_WAITS), ==, "");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/wait-findings/tables", test_tables);
  g_test_add_func("/wait-findings/drawn-waits", test_drawn_waits);
  g_test_add_func("/wait-findings/wall-time", test_wall_time);
  g_test_add_func("/wait-findings/contended-lock", test_contended_lock);
  g_test_add_func("/wait-findings/harmless", test_harmless);
  g_test_add_func("/wait-findings/standstill", test_standstill);
  g_test_add_func("/wait-findings/killed-deadlock", test_killed_deadlock);
  g_test_add_func("/wait-findings/overloaded-cpu", test_overloaded_cpu);
  return support_run(NULL);
}
