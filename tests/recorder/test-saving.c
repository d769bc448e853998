/* Whatever happens to its file meanwhile, a recording ends as one whole session. */
#include "tests/support/support.h"

#include <signal.h>

#define JOB "-- sh -c 'until [ -e over ]; do split 50; done; split 100' 2>told"
#define COUNT "SELECT count(*) FROM samples"

static Job
start_recording(const char *path)
{
  Job recording;

  shell("rm -rf over d e; mkdir d");
  recording = start("flamewatch-cli record -o %s " JOB, path);
  wait_until("flamewatch-cli report %s --view functions | grep -q heavy", path);
  return recording;
}

static void
end_recording(Job *recording)
{
  shell("touch over");
  g_assert_cmpint(finish(recording, 0), ==, 0);
}

/* A copy of @path alone has all that the user was told of. */
static void
assert_saved(const char *path)
{
  g_autofree char *told = NULL;

  shell("rm -f copy*; cp '%s' copy && [ ! -e '%s-wal' ] && [ ! -e '%s-shm' ]", path, path, path);
  told = g_strdup_printf("*: %s kept*Re* to “*%s”*", sql("copy", COUNT), path);
  assert_matches(shell("tr -d , <told"), told);
  g_assert_cmpstr(shell("flamewatch-cli report copy --format json | jq -r .state"), ==, "complete");
}

static void
test_force_over_live(void)
{
  Job recording;

  if (skip_unless_root())
    return;
  recording = start_recording("d/s");
  expect_failure("*still being recorded*", "flamewatch-cli record --force -o d/s -- true");
  expect_failure("*still being recorded*", "flamewatch-cli import --force -o d/s - </dev/null");
  /* It does not wait for a recording that is about to end, either. */
  expect_failure("*still being recorded*", "(sleep 2; touch over) >/dev/null 2>&1 & "
                                           "flamewatch-cli record --force -o d/s -- true");
  g_assert_cmpint(finish(&recording, 0), ==, 0);
  assert_saved("d/s");
}

static void
test_renamed(gconstpointer command)
{
  Job recording;

  if (skip_unless_root())
    return;
  recording = start_recording("d/s");
  shell("%s", (const char *)command);
  wait_until("[ -e e/s-wal ] && flamewatch-cli report e/s --view functions | grep -q heavy");
  end_recording(&recording);
  assert_saved("e/s");
  g_assert_cmpstr(shell("find d e -type f 2>/dev/null || true"), ==, "e/s");
}

static void
test_removed(void)
{
  Job recording;

  if (skip_unless_root())
    return;
  recording = start_recording("d/s");
  shell("rm d/*");
  wait_until("grep -q 'was removed' told");
  end_recording(&recording);
  assert_saved("d/s");
}

static void
test_reader_stays(gconstpointer meanwhile)
{
  const char query[] = "BEGIN; " COUNT ";\n.shell touch reading\n";
  Job recording, reader;

  if (skip_unless_root())
    return;
  recording = start_recording("d/s");
  reader = start("sqlite3 -readonly d/s >/dev/null");
  g_assert_cmpint(write(reader.input, query, strlen(query)), ==, strlen(query));
  wait_until("[ -e reading ]");
  shell("rm reading; %s", (const char *)meanwhile);
  end_recording(&recording);
  assert_saved("d/s");
  finish(&reader, 0);
  assert_saved("d/s");
}

static void
test_name_is_taken(void)
{
  Job first, second;

  if (skip_unless_root())
    return;
  first = start_recording("d/s");
  shell("mv d/s d/first");
  wait_until("[ -e d/first-wal ]");
  second = start("flamewatch-cli record -o d/s -- split 60000 2>/dev/null");
  wait_until("flamewatch-cli report d/s --view functions | grep -q heavy");
  end_recording(&first);
  assert_saved("d/first");
  shell("[ -e d/s-wal ] && flamewatch-cli report d/s --view functions | grep -q heavy");
  g_assert_cmpint(finish(&second, SIGTERM), ==, 0);
}

/* A folder in the place of the log's index fails it as a folder without shared mappings does. */
static void
test_no_shared_index(void)
{
  if (skip_unless_root())
    return;
  shell("rm -rf d; mkdir -p d/s-shm; touch over; flamewatch-cli record -o d/s " JOB
        " && rmdir d/s-shm");
  assert_saved("d/s");
}

static void
test_kill_while_replacing(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(20);

  if (skip_unless_root())
    return;
  shell("flamewatch-cli record -o old -- split 50");
  for (guint i = 0; i < 12; i++) {
    Job recording;

    shell("cp old new%u", i);
    recording = start("flamewatch-cli record --force -o new%u -- split 100 2>/dev/null", i);
    g_usleep(g_rand_int_range(random, 0, 200000));
    finish(&recording, SIGKILL);
    shell("flamewatch-cli report new%u", i);
  }
}

/* Its input never comes, so it waits with its temporary file open. */
static void
test_interrupt_leaves_nothing(void)
{
  Job import;

  shell("rm -rf d; mkdir d");
  import = start("env --default-signal flamewatch-cli import -o d/s -");
  wait_until("ls -A d | grep -q flamewatch");
  g_assert_cmpint(kill(import.pid, SIGHUP), ==, 0);
  wait_until("[ -z \"$(ls -A d)\" ]");
  g_assert_cmpint(finish(&import, 0), ==, 128 + SIGHUP);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/saving/force-over-live", test_force_over_live);
  g_test_add_data_func("/saving/file-renamed", "mkdir e; mv d/s e", test_renamed);
  g_test_add_data_func("/saving/folder-renamed", "mv d e", test_renamed);
  g_test_add_func("/saving/removed", test_removed);
  g_test_add_data_func("/saving/reader-stays", "true", test_reader_stays);
  g_test_add_data_func("/saving/reader-stays-on-removed", "rm d/*", test_reader_stays);
  g_test_add_data_func("/saving/reader-stays-without-log", "rm d/s-*", test_reader_stays);
  g_test_add_func("/saving/name-is-taken", test_name_is_taken);
  g_test_add_func("/saving/no-shared-index", test_no_shared_index);
  g_test_add_func("/saving/kill-while-replacing", test_kill_while_replacing);
  g_test_add_func("/saving/interrupt-leaves-nothing", test_interrupt_leaves_nothing);
  return support_run(NULL);
}
