/* Data addresses and their names. They come from workloads whose accesses are known, and from
 * recordings of real hardware. */
#include "tests/support/support.h"

#define RECORD "flamewatch-cli record --force -o s "
#define REPORT "flamewatch-cli report s --format json "

/* The phases of the workload `phases`, each of which works on an array of its own. */
enum { RANDOM_READS, RANDOM_WRITES, STREAMING, POINTER_CHASE, N_PHASES };

#define ARRAY_BYTES (32 << 20)

typedef struct {
  const char *function, *array, *access;
  int element_bytes;
} Phase;

static const Phase phases[N_PHASES] = {
    [RANDOM_READS] = {.function = "random_reads",
                      .array = "read_array",
                      .access = "load",
                      .element_bytes = 8},
    [RANDOM_WRITES] = {.function = "random_writes",
                       .array = "write_array",
                       .access = "store",
                       .element_bytes = 8},
    [STREAMING] = {.function = "streaming",
                   .array = "stream_array",
                   .access = "load",
                   .element_bytes = 8},
    [POINTER_CHASE] = {.function = "pointer_chase",
                       .array = "chase_array",
                       .access = "load",
                       .element_bytes = 64},
};

typedef struct {
  const char *name, *compiler;
  int least_in_array[N_PHASES]; /* as a percentage of the phase's samples */
} Build;

/* Optimised code touches only its array. Unoptimised code also spends a little time on its local
 * variables. These percentages were in the array:
 *
 *                  reads   writes   streaming   chase
 *     either -O0   96-97   92-95    92-94       98-99
 *     either -O2   100     100      99-100      100
 */
static const Build builds[] = {
    {.name = "gcc-O0", .compiler = "gcc -O0", .least_in_array = {85, 80, 80, 94}},
    {.name = "gcc-O2", .compiler = "gcc -O2", .least_in_array = {98, 98, 98, 98}},
    {.name = "clang-O0", .compiler = "clang -O0", .least_in_array = {85, 80, 80, 94}},
    {.name = "clang-O2", .compiler = "clang -O2", .least_in_array = {98, 98, 98, 98}},
};

/* Every sample had an address in the same runs. */
#define LEAST_WITH_ADDRESS 98

static gint64
count_samples(const Phase *phase, const char *condition)
{
  return sql_number("s", "SELECT count(*) FROM samples WHERE symbol = '%s' AND (%s)",
                    phase->function, condition);
}

static void
check_phase(const Phase *phase, int least_in_array)
{
  long long start =
      shell_number("echo $((0x$(nm built | awk '$3 == \"%s\" {print $1}')))", phase->array);
  g_autofree char *in_array =
      g_strdup_printf("addr - %lld BETWEEN 0 AND %d", start, ARRAY_BYTES - 1);
  g_autofree char *misdescribed =
      g_strdup_printf("%s AND (data_object NOT GLOB '%s[[]' || ((addr - %lld) / %d) || ']*'"
                      " OR mem_op != '%s' OR access_size < 8)",
                      in_array, phase->array, start, phase->element_bytes, phase->access);
  gint64 n_samples = count_samples(phase, "1");
  gint64 n_with_address = count_samples(phase, "addr IS NOT NULL");
  gint64 n_in_array = count_samples(phase, in_array);
  gint64 n_on_stack = count_samples(phase, "data_object = '[stack]'");

  g_test_message("%s: %d samples, %d with an address, %d in the array, %d on the stack",
                 phase->function, (int)n_samples, (int)n_with_address, (int)n_in_array,
                 (int)n_on_stack);
  g_assert_cmpint(n_samples, >, 100);
  g_assert_cmpint(100 * n_with_address, >=, LEAST_WITH_ADDRESS * n_samples);
  g_assert_cmpint(100 * n_in_array, >=, least_in_array * n_samples);
  g_assert_cmpint(100 * (n_in_array + n_on_stack), >=, 99 * n_with_address);
  g_assert_cmpint(count_samples(phase, misdescribed), ==, 0);
  g_assert_cmpstr(sql("s",
                      "SELECT group_concat(DISTINCT addr_source || ' ' || mem_lvl) FROM samples "
                      "WHERE symbol = '%s'",
                      phase->function),
                  ==, "decoded na");
}

/* The arrays' addresses come from nm, so the program is built for a fixed address. */
static void
test_decoded(gconstpointer data)
{
  const Build *build = data;

  if (skip_unless_root())
    return;
  shell("%s -g -no-pie -o built " SOURCE_ROOT "/tests/workloads/phases.c", build->compiler);
  shell(RECORD "--mem=decoded -- ./built 150");
  for (guint i = 0; i < N_PHASES; i++)
    check_phase(&phases[i], build->least_in_array[i]);
}

/* The well-sampled shared lines of the workload `neighbours`. */
static const char *
sharing_of(const char *mode)
{
  shell(RECORD "--mem=decoded -- neighbours %s", mode);
  return shell(REPORT "--view cachelines | jq -r '.[] | select(.samples > 20) | [.sharing, "
                      ".threads, .offsets, .fields, .code, .hitm] | join(\"|\")'");
}

static void
test_sharing(void)
{
  if (skip_unless_root())
    return;
  g_assert_cmpstr(sharing_of("near"), ==, "false sharing|2|0, 8|stats.hits, stats.misses|count|");
  g_assert_cmpstr(sharing_of("same"), ==, "true sharing|2|0|stats.hits|count|");
  g_assert_cmpstr(sharing_of("padded"), ==, "");

  g_assert_cmpstr(sharing_of("turns"), ==, "");
  g_assert_cmpstr(sql("s", "SELECT count(DISTINCT tid), count(*) > 100 FROM samples WHERE "
                           "data_object GLOB 'stats.*'"),
                  ==, "2|1");
}

/* The timer interrupts the loop's next instruction, which belongs to the line before. */
static void
test_line_of_access(void)
{
  gint64 line = shell_number("grep -n 'the access' " SOURCE_ROOT
                             "/tests/workloads/neighbours.c | cut -d: -f1");
  gint64 access;

  if (skip_unless_root())
    return;
  shell(RECORD "--mem=decoded -- neighbours near");
  g_assert_cmpint(
      shell_number(REPORT "--view lines --filter 'data_object == \"stats\"' | jq 'map(.line) | "
                          "unique | if length == 1 then .[0] else -1 end'"),
      ==, line);
  /* `ip` is still where the interrupt came. The program is moved by whole pages. */
  access = shell_number("echo $((0x$(objdump -d --disassemble=count \"$(command -v neighbours)\" | "
                        "awk -F: '/lock add/ {print $1}' | tr -d ' ')))");
  g_assert_cmpint(sql_number("s", "SELECT ip %% 4096 FROM samples WHERE data_object GLOB 'stats.*' "
                                  "GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"),
                  >, access % 4096);
}

static void
test_filters(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--mem=decoded --filter 'mem_lock == locked, mem_op == store, addr > 0, data_object "
               "== \"stats.misses\"' -- neighbours near");
  g_assert_cmpstr(
      sql("s", "SELECT DISTINCT data_object, kept > 100, filtered > 100 FROM samples, events"), ==,
      "stats.misses|1|1");
  expect_failure("*come without mem_lvl*--mem=hardware*",
                 RECORD "--mem=decoded --filter 'mem_lvl == ram' -- true");
  expect_failure("*Write --mem=faults*", RECORD "--mem faults -- true");
  expect_failure("*--ldlat is for*", RECORD "--ldlat 50 --mem=decoded -- true");
  expect_failure("*Add --mem*", RECORD "-e cpu-clock --allocations -- true");
  expect_failure("*one process*", RECORD "--allocations -a --filter 'pid == 1' -- true");
  expect_failure("*needs data addresses*--mem*", RECORD "-- true && " REPORT "--view objects");
  assert_matches(shell(RECORD "--mem -- true 2>&1"), "*Data addresses*, because *");
}

/* Timer samples see few of the lines. What is said of the rest must still be true. */
static void
test_touched_bytes(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--mem=decoded -- footprints");
  shell(REPORT "--view objects >objects");
  g_assert_cmpstr(shell("jq '.[] | select(.data_object == \"small\") | .touched_bytes | . > 8192 "
                        "and . <= 16384' objects"),
                  ==, "true");
  g_assert_cmpstr(
      shell("jq '.[] | select(.data_object == \"sparse\") | .touched_bytes < 2097152' objects"), ==,
      "true");

  shell(RECORD "--mem=faults -- footprints");
  g_assert_cmpstr(shell(REPORT "--view objects | jq -c 'map(.touched_bytes) | unique'"), ==,
                  "[null]");
}

/* The name of the data that @function has the most samples in. */
static const char *
hottest_data_of(const char *function)
{
  return sql("s",
             "SELECT data_object FROM samples WHERE symbol = '%s' AND addr GROUP BY 1 ORDER BY "
             "count(*) DESC LIMIT 1",
             function);
}

static void
test_places(void)
{
  if (skip_unless_root())
    return;
  g_assert_cmpstr(shell("head -c 65536 /dev/zero >mapped && " RECORD
                        "--mem=decoded --allocations -- places mapped"),
                  ==, "reused");
  assert_matches(hottest_data_of("in_first"), "heap: make_first (places.c:*) < main (places.c:*)");
  assert_matches(hottest_data_of("in_second"), "heap: make_second (*");
  assert_matches(hottest_data_of("in_grown"), "heap: make_grown (*");
  assert_matches(hottest_data_of("in_aligned"), "heap: make_aligned (*");
  assert_matches(hottest_data_of("in_small"), "[heap]");
  assert_matches(hottest_data_of("in_stack"), "[stack]");
  assert_matches(hottest_data_of("in_file"), "/*/mapped");
  assert_matches(hottest_data_of("in_anonymous"), "[anon:*]");
  assert_matches(hottest_data_of("in_field"), "table.rows[42].cells[1][3]");
  g_assert_cmpstr(
      hottest_data_of("in_thread"), ==,
      sql("s", "SELECT DISTINCT '[stack:' || tid || ']' FROM samples WHERE symbol = 'in_thread'"));

  /* The second block has the address of the first, and must not inherit its name. */
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol != 'in_first' AND "
                                  "symbol GLOB 'in_*' AND data_object GLOB '*make_first*'"),
                  ==, 0);

  /* Only the block that has grown is large enough for this limit. */
  shell(RECORD
        "--mem=decoded --allocations=100000 --filter 'data_object ~ \"heap:*\"' -- places mapped");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT symbol FROM samples WHERE symbol GLOB 'in_*'"), ==,
                  "in_grown");
}

/* While a probed function runs, the kernel has replaced its return address. Stacks must get past
 * that, and a program that does little but allocate has many such stacks. */
static void
test_stacks_under_probes(void)
{
  if (skip_unless_root())
    return;
  shell("echo '#include <stdlib.h>\nint main() { for (int i = 0; i < 3000; i++) free(calloc(1, "
        "100000)); }' >churn.c && cc -g churn.c -o churn && " RECORD
        "--mem=decoded --no-kernel --allocations -- ./churn");
  g_assert_cmpstr(
      sql("s", "SELECT count(*) > 5, sum(stack_id IN (SELECT stack_id FROM stack_frames WHERE "
               "symbol = 'main')) > 0.8 * count(*) FROM samples WHERE dso GLOB 'libc*'"),
      ==, "1|1");
}

static void
test_faults(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--mem=faults -- pages 100");
  assert_matches(sql("s", "SELECT count(*), group_concat(DISTINCT addr_source || ' ' || "
                          "data_object) FROM samples WHERE addr >> 32 = 0x5000"),
                 "400|fault [anon:5000*");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE data_pgsz = 4096"), >, 0);
}

static void
test_pebs(void)
{
  g_autofree char *pebs = shared_recording("perf_data_converter/perf.data.weight_struct");

  if (!pebs)
    return;
  g_assert_cmpstr(
      shell("flamewatch-cli import --force -o s '%s' && " REPORT
            "--view levels | jq -r '.[] | [.mem_op, .mem_lvl, .samples, .locked] | join(\" \")'",
            pebs),
      ==, "load l1 4 2\nload lfb 5 0\nload l2 1 0\nload l3 4 0");
}

static void
test_ibs(void)
{
  g_autofree char *ibs = shared_recording("low-latency-lob/c2c_ring.data");

  if (!ibs)
    return;
  /* All samples, those that are not accesses, accesses without an address, and latencies. */
  g_assert_cmpstr(shell("flamewatch-cli import --force -o s '%s' && " REPORT
                        "--view levels | jq -c '[(map(.samples) | add), .[-1].samples, (.[:-1] | "
                        "map(.samples - .with_address) | add), (map(.with_latency) | add)]'",
                        ibs),
                  ==, "[27447,20291,1301,13]");
  g_assert_cmpstr(
      shell(REPORT "--view cachelines | jq -r '.[:2][] | [.line, .hitm] | join(\" \")'"), ==,
      "0x624b89b17180 2\n0xff3b73af50bb3200 1");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS(builds); i++) {
    g_autofree char *path = g_strconcat("/memory/decoded/", builds[i].name, NULL);

    g_test_add_data_func(path, &builds[i], test_decoded);
  }
  g_test_add_func("/memory/sharing", test_sharing);
  g_test_add_func("/memory/line-of-access", test_line_of_access);
  g_test_add_func("/memory/filters", test_filters);
  g_test_add_func("/memory/touched-bytes", test_touched_bytes);
  g_test_add_func("/memory/places", test_places);
  g_test_add_func("/memory/stacks-under-probes", test_stacks_under_probes);
  g_test_add_func("/memory/faults", test_faults);
  g_test_add_func("/memory/hardware/pebs", test_pebs);
  g_test_add_func("/memory/hardware/ibs", test_ibs);
  return support_run(NULL);
}
