/* The preloaded library does no harm to a program, whatever that does and whatever becomes of the
 * recorder. */
#include "tests/support/support.h"

#define RECORD "flamewatch-cli record --force -o s "
#define BLOCKS "FROM samples WHERE event = 'heap' AND symbol = '%s'"

/* The functions on the stack of the first block from @site, from the inside out. */
static const char *
stack_of(const char *site)
{
  return sql("s",
             "SELECT group_concat(symbol, ' ') FROM (SELECT symbol FROM stack_frames WHERE "
             "stack_id = (SELECT stack_id " BLOCKS ") ORDER BY depth)",
             site);
}

static gint64
count_under(const char *site, const char *caller)
{
  return sql_number("s",
                    "SELECT count(*) " BLOCKS " AND stack_id IN (SELECT stack_id FROM stack_frames "
                    "WHERE symbol = '%s')",
                    site, caller);
}

static void
test_signal_handlers(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap=1 -- unruly signals");
  g_assert_cmpstr(sql("s", "SELECT count(*), count(freed_ns) " BLOCKS, "in_handler"), ==,
                  "200|200");
  /* The walk goes on through the signal's frame. Only a stub of the linker's stops it. */
  g_assert_cmpint(count_under("in_handler", "main"), >, 150);
  g_assert_cmpint(count_under("in_handler", "main") + count_under("in_handler", "[truncated]"), ==,
                  200);
}

static void
test_beginnings_and_endings(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap=1 -- unruly endings");
  g_assert_cmpstr(sql("s", "SELECT group_concat(symbol || ':' || size, ' ') FROM (SELECT * FROM "
                           "samples WHERE event = 'heap' AND symbol GLOB 'in_*' ORDER BY size)"),
                  ==,
                  "in_constructor:1001 in_destructor:1002 in_exit_handler:1003 "
                  "in_key_destructor:1004");
  assert_matches(stack_of("in_exit_handler"), "in_exit_handler *exit *_start");
}

static void
test_stays_unseen(void)
{
  if (skip_unless_root())
    return;
  shell("unruly probing");
  shell(RECORD "--heap=1 -- unruly probing");
  g_assert_cmpint(sql_number("s", "SELECT sum(size) " BLOCKS, "run_probing"), ==, 5000 + 9000);
}

static void
test_coroutine(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap=1 -- unruly coroutine");
  g_assert_cmpstr(sql("s", "SELECT size " BLOCKS, "in_coroutine"), ==, "1005");
  g_assert_null(strstr(stack_of("in_coroutine"), "main"));
}

static void
test_forks_among_threads(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap -- unruly forks");
  g_assert_cmpstr(sql("s", "SELECT count(*), count(DISTINCT pid) " BLOCKS, "in_child"), ==,
                  "40|40");
}

/* With nobody reading, the lanes fill up. */
static void
test_recorder_fails(gconstpointer signal)
{
  gint64 recorder;
  Job client;

  if (skip_unless_root())
    return;
  shell("rm -f said");
  client = start(RECORD "--heap=4K -- sh -c 'unruly lasting >said' 2>log");
  wait_until("grep -qs started said");
  recorder = shell_number("pgrep -n -P $(pgrep -d, -P %d) flamewatch-reco", client.pid);
  shell("kill -%s %" G_GINT64_FORMAT, (const char *)signal, recorder);
  fw_close(&client.input);
  wait_until("grep -q finished said");
  shell("kill -CONT %" G_GINT64_FORMAT " 2>/dev/null || true", recorder);
  finish(&client, 0);
}

static void
test_client_is_killed(void)
{
  Job client;

  if (skip_unless_root())
    return;
  shell("rm -f said hold; mkfifo hold");
  client = start(RECORD "--heap=4K -- sh -c 'unruly lasting <hold >said; ledger known; echo $? "
                        ">>said' 2>log");
  shell("exec 3>hold; until grep -qs started said; do sleep 0.05; done; kill -KILL %d", client.pid);
  finish(&client, 0);
  /* The second program starts when the shared memory is gone. */
  wait_until("test \"$(xargs <said)\" = 'started finished 0'");
}

static void
test_memory_is_overwritten(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap=1 -- unruly scribbling");
  g_assert_cmpstr(sql("s", "SELECT command FROM processes"), ==, "unruly scribbling");
  assert_matches(shell("flamewatch-cli report s"), "*ignored, because they were*damaged*");
}

static void
test_users_preload_is_kept(void)
{
  if (skip_unless_root())
    return;
  /* It is preloaded into Flamewatch too, where another allocator would crash a sanitizer. */
  assert_matches(shell("LD_PRELOAD=libm.so.6 " RECORD "--heap -- printenv LD_PRELOAD"),
                 "*/libflamewatch-heap.so:libm.so.6");
  assert_matches(shell("flamewatch-cli report s"), "*libflamewatch-heap.so was preloaded*");
  /* Nothing is added unless it was asked for. */
  g_assert_cmpstr(shell(RECORD "-- sh -c 'env | grep -c \"PRELOAD\\|_HEAP\" || true'"), ==, "0");
}

/* Both end a program that overruns its block, and must do neither more nor less. */
static void
test_checkers_still_work(void)
{
  if (skip_unless_root())
    return;
  shell("echo 'char *malloc(); int main(int n) { volatile char *p = malloc(8); p[7 + n / 2] = 1; "
        "free(p); } char *__asan_default_options() { return \"\"; }' >overrun.c && gcc -w "
        "-fno-builtin "
        "-o plain overrun.c && gcc -w -fno-builtin -fsanitize=address -o checked overrun.c");
  g_assert_cmpstr(shell(RECORD "--heap -- sh -c './checked; echo $?; ./checked x 2>&1 | grep -c "
                               "^SUMMARY.*overflow'"),
                  ==, "0\n1");
  g_assert_cmpstr(shell(RECORD "--heap -- sh -c 'export MALLOC_CHECK_=3 "
                               "LD_PRELOAD=$LD_PRELOAD:libc_malloc_debug.so.0; ./plain; echo $?; "
                               "./plain x; echo $?'"),
                  ==, "0\n134");
}

static void
test_static_child_is_named(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap -- sh -c 'probed-static known </dev/null; true'");
  assert_matches(shell("flamewatch-cli report s | xargs -0 echo | tr -s ' \\n' ' '"),
                 "*allocations of 1 program were not followed (probed-static)*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/preload/signal-handlers", test_signal_handlers);
  g_test_add_func("/preload/beginnings-and-endings", test_beginnings_and_endings);
  g_test_add_func("/preload/stays-unseen", test_stays_unseen);
  g_test_add_func("/preload/coroutine", test_coroutine);
  g_test_add_func("/preload/forks-among-threads", test_forks_among_threads);
  g_test_add_data_func("/preload/recorder-is-killed", "KILL", test_recorder_fails);
  g_test_add_data_func("/preload/recorder-is-stopped", "STOP", test_recorder_fails);
  g_test_add_func("/preload/client-is-killed", test_client_is_killed);
  g_test_add_func("/preload/memory-is-overwritten", test_memory_is_overwritten);
  g_test_add_func("/preload/users-preload-is-kept", test_users_preload_is_kept);
  g_test_add_func("/preload/checkers-still-work", test_checkers_still_work);
  g_test_add_func("/preload/static-child-is-named", test_static_child_is_named);
  return support_run(NULL);
}
