#include "tests/import/forge.h"
#include "tests/support/support.h"

#include "import/perf/order.h"
#include "import/perf/stream.h"

#include <signal.h>

#define IMPORT "flamewatch-cli import --force -o s "
#define PERF "perf record -q -e cpu-clock -F 2000 "
#define OWN_SAMPLES "(SELECT * FROM samples WHERE event != 'waits')"
#define COUNT "SELECT count(*) FROM " OWN_SAMPLES

/* Each sample of @file as perf prints it. FALSE if this perf cannot read it. */
static gboolean
compare_with_perf(const char *file)
{
  gboolean has_memory = sql_number("s", "SELECT count(data_src) FROM samples") > 0;
  g_auto(Outcome) perf =
      attempt("perf script -f --no-itrace --ns -G -i '%s' -F pid,tid,time,period,ip%s", file,
              has_memory ? ",addr,data_src,weight" : "");
  g_autoptr(GRegex) noise =
      g_regex_new("\\|.*?(?= +[0-9]+ +[0-9a-f]+$)|^ +", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *theirs = g_regex_replace_literal(noise, perf.out, -1, 0, " ", 0, NULL);

  if (perf.status != 0 || !*perf.out)
    return FALSE;
  g_assert_true(g_file_set_contents("theirs", theirs, -1, NULL));
  g_assert_true(g_file_set_contents(
      "ours",
      sql("s",
          "SELECT printf('%%d/%%d %%d.%%09d: %%d %%s%%x', ifnull(pid, -1), ifnull(tid, -1), "
          "time_ns / 1000000000, time_ns %% 1000000000, period, iif(%d, printf('%%x %%x %%d ', "
          "addr, data_src, weight), ''), ip) FROM " OWN_SAMPLES,
          has_memory),
      -1, NULL));
  shell("for f in theirs ours; do awk '{$1 = $1; print}' $f | sort >$f.sorted; done; diff "
        "theirs.sorted ours.sorted >differences || { head differences; false; }");
  return TRUE;
}

static GStrv
rows_of(const char *table)
{
  g_autofree char *path = shared_recording(table);

  return path ? g_strsplit(shell("tail -n +2 '%s'", path), "\n", -1) : NULL;
}

static void
test_real_files(void)
{
  g_auto(GStrv) rows = rows_of("samples.tsv");
  guint n_compared = 0;

  for (guint i = 0; rows && rows[i]; i++) {
    g_auto(GStrv) cells = g_strsplit(rows[i], "\t", -1);
    g_autofree char *file = shared_recording(cells[0]);

    g_test_message("%s", cells[0]);
    shell(IMPORT "'%s'", file);
    g_assert_cmpstr(sql("s", COUNT), ==, cells[1]);
    if (compare_with_perf(file))
      n_compared++;
    g_assert_cmpint(sql_number("s", COUNT " WHERE dso = '[kernel.kallsyms]' AND symbol != dso"), ==,
                    0);
    shell("cat '%s' | " IMPORT "-", file);
    g_assert_cmpstr(sql("s", COUNT), ==, cells[1]);
  }
  g_assert_true(!rows || n_compared >= 12);
}

static void
test_real_filters(void)
{
  g_auto(GStrv) rows = rows_of("filters.tsv");

  for (guint i = 0; rows && rows[i]; i++) {
    g_auto(GStrv) cells = g_strsplit(rows[i], "\t", -1);
    g_autofree char *file = shared_recording(cells[0]);

    g_assert_cmpstr(
        shell(IMPORT "'%s' && flamewatch-cli report s --format json --filter '%s' | jq .samples",
              file, cells[1]),
        ==, cells[2]);
  }
}

static void
test_what_was_skipped(void)
{
  g_autofree char *folder = shared_recording("perf_data_converter");

  if (!folder)
    return;
  assert_matches(shell(IMPORT "%s/perf.data.branch-4.14 2>&1", folder),
                 "*branch stacks were skipped*--kallsyms*were not found*/lib*");
  assert_matches(shell(IMPORT "%s/perf.data.intel_pt-4.14 2>&1", folder),
                 "*hardware trace*was skipped*");
  assert_matches(shell(IMPORT "%s/perf.data.throttle-3.8 && flamewatch-cli report s", folder),
                 "*kernel throttled*");
  shell(IMPORT "%s/perf.data.lost_samples-4.4", folder);
  g_assert_cmpstr(sql("s", "SELECT sum(seen), sum(lost) FROM events"), ==, "193|2");
}

static void
test_local_perf(gconstpointer command)
{
  gboolean has_stacks = strstr(command, " -g") || strstr(command, "dwarf");

  if (skip_unless_root())
    return;
  shell("rm -rf p && %s && " IMPORT "p", (const char *)command);
  g_assert_cmpstr(
      sql("s", "SELECT count(*) || ' ' || name FROM (SELECT (SELECT symbol FROM stack_frames AS f "
               "WHERE f.stack_id = s.stack_id AND NOT inlined ORDER BY depth) AS name FROM samples "
               "AS s WHERE event LIKE 'cpu-clock%%') GROUP BY name ORDER BY count(*) DESC LIMIT 3"),
      ==,
      shell("perf report -i p --stdio -q -n --no-children -g none --sort "
            "symbol 2>/dev/null | awk '/%%/ && n++ < 3 {print $2, $4}'"));
  g_assert_cmpstr(sql("s", "SELECT DISTINCT comm FROM samples WHERE symbol = 'late'"), ==,
                  "latecomer");
  if (has_stacks)
    g_assert_cmpstr(sql("s", "SELECT DISTINCT f.symbol FROM samples AS s JOIN stack_frames AS f "
                             "USING (stack_id) WHERE s.symbol = 'heavy' AND depth = 1"),
                    ==, "main");
  else if (!strstr(command, ":S"))
    g_assert_true(compare_with_perf("p"));
}

static void
test_group_reads(void)
{
  if (skip_unless_root())
    return;
  shell("perf record -q -o p --per-thread -T -e '{cpu-clock,page-faults}:S' -- xz -k -c "
        "\"$(command -v perf)\" -0 >/dev/null && " IMPORT "p");
  g_assert_true(compare_with_perf("p"));
  g_assert_cmpint(sql_number("s", "SELECT count(DISTINCT event) FROM samples"), ==, 2);
}

static void
test_names_need_the_same_build(void)
{
  const char *named = COUNT " WHERE symbol = 'heavy'";

  if (skip_unless_root())
    return;
  shell("cp \"$(command -v split)\" prog && " PERF "-N -o p ./prog 100 && " PERF
        "-o - ./prog 100 >piped && " PERF "-o cached ./prog 100 && mv .debug cache");
  shell("mkdir -p \"root$PWD\" && mv prog \"root$PWD\" && cp \"$(command -v pages)\" prog");
  assert_matches(shell(IMPORT "p 2>&1"), "*not the recorded build*/prog*");
  g_assert_cmpint(sql_number("s", COUNT " WHERE dso = 'prog' AND symbol != '[prog]'"), ==, 0);
  shell(IMPORT "piped");
  g_assert_cmpint(sql_number("s", COUNT " WHERE dso = 'prog' AND symbol != '[prog]'"), ==, 0);
  shell(IMPORT "p --sysroot root");
  g_assert_cmpint(sql_number("s", "%s", named), >, 0);
  shell("mv cache .debug && " IMPORT "cached");
  g_assert_cmpint(sql_number("s", "%s", named), >, 0);
}

static void
test_kernel_names(void)
{
  const char *named = "SELECT count(*) FROM stack_frames WHERE symbol = 'vfs_read'";

  if (skip_unless_root())
    return;
  shell(PERF "-g -N -o p dd if=/dev/zero of=/dev/null bs=1M count=2000 && " IMPORT "p");
  g_assert_cmpint(sql_number("s", "%s", named), >, 0);
  shell("rm -rf .debug; unshare -u sh -c 'hostname elsewhere; " IMPORT "p'");
  g_assert_cmpint(sql_number("s", "%s", named), ==, 0);
  shell("cat /proc/kallsyms >kallsyms; unshare -u sh -c 'hostname elsewhere; " IMPORT
        "p --kallsyms kallsyms'");
  g_assert_cmpint(sql_number("s", "%s", named), >, 0);
}

static void
test_killed_writer(void)
{
  Job perf;

  if (skip_unless_root())
    return;
  shell("rm -rf p");
  perf = start(PERF "-m 4 -o p -- split 3000");
  wait_until("[ $(stat -c %%s p) -gt 40000 ]");
  finish(&perf, SIGKILL);
  assert_matches(shell(IMPORT "p 2>&1"), "Warning: perf did not finish*");
  g_assert_cmpint(sql_number("s", COUNT " WHERE symbol = 'heavy'"), >, 500);
}

static void
test_time_order(void)
{
  g_autoptr(GByteArray) data = forge_new(1, 200);

  forge_map(data, 10, 0, 0x1000, 0, "/parent");
  forge_comm(data, 11, 0, "running", FALSE);
  forge_map(data, 11, 0, 0x1000, 0, "/own");
  forge_fork(data, 11, 10, 0);
  forge_sample(data, 1, 12, 60, 0x1800);
  forge_sample(data, 1, 12, 40, 0x1800);
  forge_sample(data, 1, 11, 10, 0x1800);
  forge_record(data, FW_PERF_FINISHED_ROUND, 0, NULL, 0);
  /* Another CPU's buffer, written a round later. */
  forge_fork(data, 12, 10, 20);
  forge_sample(data, 1, 12, 25, 0x1800);
  forge_comm(data, 12, 30, "new", TRUE);
  forge_map(data, 12, 31, 0x1000, 0, "/executed");
  forge_map(data, 12, 50, 0x1400, 0, "/remapped");
  forge_record(data, FW_PERF_FINISHED_ROUND, 0, NULL, 0);
  forge_save(data, "p.data");
  shell(IMPORT "p.data");
  g_assert_cmpstr(sql("s", "SELECT time_ns, comm, dso FROM samples"), ==,
                  "10|running|own\n25|NULL|parent\n40|new|executed\n60|new|remapped");
}

static void
test_event_updates(void)
{
  static const struct {
    guint16 words[10];
    const char *cpus;
  } forms[] = {
      {.words = {0, 3, 1, 2, 7}, .cpus = "1-2,7"},       /* a list */
      {.words = {1, 1, 4, 0x0d}, .cpus = "0,2-3"},       /* a mask of 32-bit words */
      {.words = {1, 1, 8, 0, 0, 0, 0, 1}, .cpus = "32"}, /* a mask of 64-bit words */
      {.words = {2, 0, 4, 9}, .cpus = "4-9"},            /* a range */
  };

  for (guint i = 0; i < G_N_ELEMENTS(forms); i++) {
    g_autoptr(GByteArray) data = forge_new(7, PERF_ATTR_SIZE_VER0);

    forge_event(data, PERF_COUNT_HW_INSTRUCTIONS, 123, PERF_ATTR_SIZE_VER0);
    forge_update(data, 0, 123, "KRAVA", 6);
    forge_update(data, 1, 123, &(double){0.123}, 8);
    forge_update(data, 2, 123, "moo", 4);
    forge_update(data, 3, 123, forms[i].words, sizeof forms[i].words);
    forge_update(data, 0, 999, "nobody's", 9);
    forge_sample(data, 123, 1, 5, 0x10);
    forge_save(data, "p.data");
    shell(IMPORT "p.data");
    g_assert_cmpstr(sql("s", "SELECT name, unit, scale FROM events"), ==,
                    "cycles|NULL|1.0\nmoo|KRAVA|0.123");
    g_assert_cmpstr(shell("flamewatch-cli report s | sed -n 's/^CPUs: *//p'"), ==, forms[i].cpus);
  }
  shell(
      "for view in summary functions lines samples; do for format in text csv json; do "
      "flamewatch-cli report s --view $view --format $format | grep -q KRAVA || exit; done; done");
  shell("flamewatch-cli export s -o - --format svg | grep -q '123 KRAVA' && flamewatch-cli export "
        "s -o - --format pprof | gunzip | grep -q KRAVA");
}

static void
test_cut_and_damaged(void)
{
  g_autoptr(GByteArray) data = forge_new(1, PERF_ATTR_SIZE_VER0);
  guint start = data->len;

  for (guint i = 1; i <= 10; i++)
    forge_sample(data, 1, 1, i, 0x10);
  forge_save(data, "whole");
  for (guint length = start + 49; length < data->len; length += 61) {
    assert_matches(shell("head -c %u whole | " IMPORT "- 2>&1", length), "Warning:*cut short*");
    g_assert_cmpint(sql_number("s", COUNT), ==, (length - start) / 48);
  }
  assert_matches(
      shell("(cat whole; echo '[ perf record: Woken up 1 times to write data ]') | " IMPORT
            "- 2>/dev/null && flamewatch-cli report s"),
      "*Warning:*ends with text*");
  g_assert_cmpint(sql_number("s", COUNT), ==, 10);

  shell("cp s before");
  expect_failure("*is empty*", IMPORT "- </dev/null");
  expect_failure("*not a perf.data file*", "gzip <whole | " IMPORT "-");
  expect_failure("*big-endian*", "printf 2ELIFREP12345678 | " IMPORT "-");
  expect_failure("*has no samples*", "head -c %u whole | " IMPORT "-", start);
  expect_failure("*ends before its first sample*", "head -c %u whole | " IMPORT "-", start + 9);
  expect_failure("*is not a record*",
                 "(cat whole; printf '\\1\\0\\0\\0\\0\\0\\3\\0'; cat whole) | " IMPORT "-");
  expect_failure("*shorter than its event says*",
                 "(cat whole; printf '\\11\\0\\0\\0\\0\\0\\10\\0') | " IMPORT "-");
  expect_failure("*do not unpack*",
                 "(cat whole; printf '\\121\\0\\0\\0\\0\\0\\20\\0notzstd!') | " IMPORT "-");
  expect_failure("*ends before its list of events*",
                 "(printf 'PERFILE2h\\0\\0\\0\\0\\0\\0\\0'; yes | head -c 200) | " IMPORT "-");
  expect_failure("*cannot be opened*", IMPORT "missing");
  expect_failure("*is the input*", "flamewatch-cli import whole -o whole --force");
  expect_failure("*is a perf.data file*flamewatch-cli import*", "flamewatch-cli report whole");
  shell("cmp s before && ! ls -A | grep '^.flamewatch'");
}

/* A file's architecture is untrusted text, and GLib's patterns abort on bytes that are not UTF-8.
 */
static void
test_architecture_is_not_utf8(void)
{
  struct {
    guint64 feature;
    guint32 length;
    char text[12];
  } architecture = {.feature = 6, .length = 12, .text = "i\xf0\x38\x36"};
  g_autoptr(GByteArray) data = forge_new(1, PERF_ATTR_SIZE_VER0);

  forge_record(data, FW_PERF_FEATURE, 0, &architecture, sizeof architecture);
  forge_sample(data, 1, 1, 5, 0x10);
  forge_save(data, "p.data");
  shell("G_DEBUG=fatal-criticals " IMPORT "p.data");
  g_assert_cmpint(sql_number("s", COUNT), ==, 1);
  g_assert_cmpstr(shell("flamewatch-cli report s --format json | jq -r .arch"), ==, "i\uFFFD86");
}

typedef struct {
  struct perf_event_header header;
  guint64 time, arrival;
} RecordStart;

/* With so little memory that most records wait in the temporary file. */
static void
test_spilling(void)
{
  const guint n_records = 20000;
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  g_autoptr(FwOrder) order = fw_order_new(400000);
  RecordStart previous = {0};
  guint n_popped = 0;
  FwRecord record;

  for (guint i = 1; i <= n_records; i++) {
    int most_words = i % 50 == 0 ? 1000 : 30;
    RecordStart start = {.header.type = PERF_RECORD_SAMPLE, .arrival = i};
    guint8 bytes[8000] = {0};

    start.header.size = 8 * g_rand_int_range(random, 3, most_words);
    start.time = g_rand_int_range(random, 1, 3000);
    memcpy(bytes, &start, sizeof start);
    g_assert_true(fw_order_push(order, start.time, bytes, NULL));
  }
  g_assert_null(fw_order_pop(order, 0));
  while ((record = fw_order_pop(order, G_MAXUINT64))) {
    RecordStart start;

    memcpy(&start, record, sizeof start);
    g_assert_cmpuint(start.time, >=, previous.time);
    if (start.time == previous.time)
      g_assert_cmpuint(start.arrival, >, previous.arrival);
    previous = start;
    n_popped++;
  }
  g_assert_cmpuint(n_popped, ==, n_records);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/import/real-files", test_real_files);
  g_test_add_func("/import/real-filters", test_real_filters);
  g_test_add_func("/import/what-was-skipped", test_what_was_skipped);
  g_test_add_data_func("/import/perf/plain", PERF "-o p split 400", test_local_perf);
  g_test_add_data_func("/import/perf/frame-pointers", PERF "-g -o p split-fp 400", test_local_perf);
  g_test_add_data_func("/import/perf/dwarf", PERF "--call-graph dwarf -o p split 400",
                       test_local_perf);
  g_test_add_data_func("/import/perf/compressed", PERF "-z -m 8 -o p split 400", test_local_perf);
  g_test_add_data_func("/import/perf/piped", PERF "-e sched:sched_process_exit -o - split 400 >p",
                       test_local_perf);
  g_test_add_data_func("/import/perf/threads", PERF "--threads -o p split 400", test_local_perf);
  g_test_add_data_func("/import/perf/threads-compressed", PERF "--threads -z -o p split 400",
                       test_local_perf);
  g_test_add_func("/import/perf/group-reads", test_group_reads);
  g_test_add_func("/import/names-need-the-same-build", test_names_need_the_same_build);
  g_test_add_func("/import/kernel-names", test_kernel_names);
  g_test_add_func("/import/killed-writer", test_killed_writer);
  g_test_add_func("/import/time-order", test_time_order);
  g_test_add_func("/import/event-updates", test_event_updates);
  g_test_add_func("/import/cut-and-damaged", test_cut_and_damaged);
  g_test_add_func("/import/architecture-is-not-utf8", test_architecture_is_not_utf8);
  g_test_add_func("/import/spilling", test_spilling);
  return support_run(NULL);
}
