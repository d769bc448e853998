/* Data addresses and their names, of workloads whose accesses are known and of real hardware. */
#include "tests/support/support.h"

#define RECORD "flamewatch-cli record --force -o s "
#define REPORT "flamewatch-cli report s --format json "

/* The arrays' places come from nm, so the program is built at a fixed address. */
static void
test_decoded(gconstpointer compiler)
{
  static const char *const phases[][2] = {{"random_reads", "read_array"},
                                          {"random_writes", "write_array"},
                                          {"streaming", "stream_array"},
                                          {"pointer_chase", "chase_array"}};

  if (skip_unless_root())
    return;
  shell("%s -g -no-pie -o built " SOURCE_ROOT "/tests/workloads/phases.c && " RECORD
        "--mem=decoded -- ./built 150",
        (const char *)compiler);
  for (guint i = 0; i < G_N_ELEMENTS(phases); i++) {
    gint64 start =
        shell_number("echo $((0x$(nm built | awk '$3 == \"%s\" {print $1}')))", phases[i][1]);
    /* Unoptimised streaming may wait for nothing but its own local variables. */
    int least_inside = i == 2 && strstr(compiler, "-O0") ? 0 : 5;

    g_assert_cmpstr(
        sql("s",
            "SELECT count(addr) >= 0.85 * count(*), sum(inside OR data_object = '[stack]') >= 0.99 "
            "* count(addr), sum(inside) >= %d * count(*) / 100,"
            " sum(inside AND (data_object NOT GLOB '%s[[]' || ((addr - %lld) / %d) || ']*' OR "
            "mem_op != '%s' OR access_size < 8)), group_concat(DISTINCT addr_source || mem_lvl)"
            " FROM (SELECT *, addr - %lld BETWEEN 0 AND (32 << 20) - 1 AS inside FROM samples "
            "WHERE symbol = '%s')",
            least_inside, phases[i][1], (long long)start, i == 3 ? 64 : 8,
            i == 1 ? "store" : "load", (long long)start, phases[i][0]),
        ==, "1|1|1|0|decodedna");
  }
}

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

static const char *
commonest_in(const char *function)
{
  return sql("s",
             "SELECT data_object FROM samples WHERE symbol = '%s' AND addr GROUP BY 1 ORDER BY "
             "count(*) DESC LIMIT 1",
             function);
}

static void
test_places(void)
{
  static const char *const cases[][2] = {
      {"in_first", "heap: make_first (places.c:*) < main (places.c:*)"},
      {"in_second", "heap: make_second (*"},
      {"in_grown", "heap: make_grown (*"},
      {"in_aligned", "heap: make_aligned (*"},
      {"in_small", "[heap]"},
      {"in_stack", "[stack]"},
      {"in_file", "/*/mapped"},
      {"in_anonymous", "[anon:*]"},
      {"in_field", "table.rows[42].cells[1][3]"},
  };

  if (skip_unless_root())
    return;
  g_assert_cmpstr(shell("head -c 65536 /dev/zero >mapped && " RECORD
                        "--mem=decoded --allocations -- places mapped"),
                  ==, "reused");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_matches(commonest_in(cases[i][0]), cases[i][1]);
  g_assert_cmpstr(
      commonest_in("in_thread"), ==,
      sql("s", "SELECT DISTINCT '[stack:' || tid || ']' FROM samples WHERE symbol = 'in_thread'"));
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol != 'in_first' AND "
                                  "symbol GLOB 'in_*' AND data_object GLOB '*make_first*'"),
                  ==, 0);
  shell(RECORD
        "--mem=decoded --allocations=100000 --filter 'data_object ~ \"heap:*\"' -- places mapped");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT symbol FROM samples WHERE symbol GLOB 'in_*'"), ==,
                  "in_grown");
}

/* The probes take over the return addresses of a program that does little but allocate. */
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
test_hardware(void)
{
  g_autofree char *pebs = shared_recording("perf_data_converter/perf.data.weight_struct");
  g_autofree char *ibs = pebs ? shared_recording("low-latency-lob/c2c_ring.data") : NULL;

  if (!ibs)
    return;
  g_assert_cmpstr(
      shell("flamewatch-cli import --force -o s '%s' && " REPORT
            "--view levels | jq -r '.[] | [.mem_op, .mem_lvl, .samples, .locked] | join(\" \")'",
            pebs),
      ==, "load l1 4 2\nload lfb 5 0\nload l2 1 0\nload l3 4 0");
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
  g_test_add_data_func("/memory/decoded/gcc-O0", "gcc -O0", test_decoded);
  g_test_add_data_func("/memory/decoded/gcc-O2", "gcc -O2", test_decoded);
  g_test_add_data_func("/memory/decoded/clang-O0", "clang -O0", test_decoded);
  g_test_add_data_func("/memory/decoded/clang-O2", "clang -O2", test_decoded);
  g_test_add_func("/memory/sharing", test_sharing);
  g_test_add_func("/memory/filters", test_filters);
  g_test_add_func("/memory/places", test_places);
  g_test_add_func("/memory/stacks-under-probes", test_stacks_under_probes);
  g_test_add_func("/memory/faults", test_faults);
  g_test_add_func("/memory/hardware", test_hardware);
  return support_run(NULL);
}
