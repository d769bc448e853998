/* Names and stacks of programs that are built here, so that the truth is in their source. */
#include "tests/import/forge.h"
#include "tests/support/support.h"

#include <signal.h>

#define WORKLOADS SOURCE_ROOT "/tests/workloads/"
#define CC "gcc -D_GNU_SOURCE -O2 -g " WORKLOADS "scenes.c "
#define RECORD "flamewatch-cli record --force -o s --no-kernel "
#define FOLDED "flamewatch-cli export s -o - --format folded "
#define COUNT "SELECT count(*) FROM samples "
#define PLAIN "*;_start;*;main;plain;burn"

/* A line of folded output is a stack, a space and a count. */
#define KEEP_LARGEST_COUNT "awk '$NF > n {n = $NF; line = $0} END {print line}'"
#define DROP_COUNT "sed 's/ [0-9]*$//'"

/* The most frequent stack among the samples of the session "s" that match @filter. */
static const char *
hottest(const char *filter)
{
  return shell(FOLDED "--filter '%s' | " KEEP_LARGEST_COUNT " | " DROP_COUNT, filter);
}

/* Records @command into "s", and returns its most frequent stack. */
static const char *
record(const char *command)
{
  shell(RECORD "-- %s", command);
  return hottest("");
}

/* Each way of linking relates file offsets to addresses differently. */
static void
test_layouts(void)
{
  static const char *const builds[] = {"-fuse-ld=gold",
                                       "-fuse-ld=lld",
                                       "-fuse-ld=lld -no-pie -Wl,-z,max-page-size=0x200000",
                                       "-no-pie",
                                       "-Wl,-z,noseparate-code",
                                       "-no-pie -Wl,-Ttext-segment=0x10000000",
                                       "-DSTATIC -static",
                                       "-DSTATIC -static-pie"};

  for (guint i = 0; i < G_N_ELEMENTS(builds); i++) {
    shell(CC "%s -o p", builds[i]);
    assert_matches(record("./p plain"), PLAIN);
  }
}

/* Stacks pass through the vDSO, signal frames and PLT entries. */
static void
test_system_code(void)
{
  static const char *const builds[] = {"", "-fuse-ld=lld", "-fcf-protection -Wl,-z,ibtplt,-z,now"};

  record("scenes vdso");
  assert_matches(hottest("dso == \"[vdso]\""), "*;_start;*;main;vdso;*clock_gettime*;*");
  assert_matches(record("scenes interrupted"),
                 "*;_start;*;main;interrupted;[signal];on_signal;burn");
  for (guint i = 0; i < G_N_ELEMENTS(builds); i++) {
    /* A timer hardly ever lands on a lone jump, so a breakpoint stops there. */
    shell(CC "%s -no-pie -o p && " RECORD
             "-e mem:0x$(objdump -d p | awk '/<rand_r@plt>:/ {print $1}'):x -- ./p linkage",
          builds[i]);
    assert_matches(hottest("symbol ~ \"rand*@plt\""), "*;_start;*;main;linkage;rand_r@plt");
  }
}

static void
test_kernel_module(void)
{
  g_autoptr(GByteArray) data = forge_new(1, PERF_ATTR_SIZE_VER0);
  const char *kallsyms = "ffffffff81000000 T schedule\n"
                         "ffffffffc0001000 t read_page\t[ext4]\n";
  const guint64 addresses[] = {0xffffffff81000010, 0xffffffffc0001010};

  for (guint i = 0; i < G_N_ELEMENTS(addresses); i++) {
    guint start = data->len;

    forge_sample(data, 1, 1, 1 + i, addresses[i]);
    data->data[start + offsetof(struct perf_event_header, misc)] = PERF_RECORD_MISC_KERNEL;
  }
  forge_save(data, "forged");
  g_assert_true(g_file_set_contents("kallsyms", kallsyms, -1, NULL));
  shell("flamewatch-cli import forged --kallsyms kallsyms --force -o s");
  g_assert_cmpstr(sql("s", "SELECT symbol, dso FROM samples"), ==,
                  "schedule|[kernel.kallsyms]\nread_page|[ext4]");
}

/* The functions that have more than a few samples, as "symbol@dso", in the order in which they ran.
 */
#define IN_ORDER                                                                                   \
  "SELECT group_concat(name, ' ') FROM ("                                                          \
  "  SELECT symbol || '@' || dso AS name FROM samples"                                             \
  "  GROUP BY name HAVING count(*) > 20 ORDER BY min(time_ns))"

/* Two libraries are loaded at the same address, one after the other. */
static void
test_reused_address(void)
{
  gint64 n_addresses;

  shell("gcc -O2 -shared -fPIC -DLEAF=one -o one.so " WORKLOADS "scenes-plugin.c");
  shell("gcc -O2 -shared -fPIC -DLEAF=two -o two.so " WORKLOADS "scenes-plugin.c");
  n_addresses = shell_number(RECORD "-- scenes plugins ./one.so ./two.so | uniq | wc -l");
  g_assert_cmpint(n_addresses, ==, 1);
  g_assert_cmpstr(sql("s", IN_ORDER), ==, "one@one.so two@two.so");
}

static void
test_processes(void)
{
  shell(CC "-no-pie -o first && " CC "-no-pie -DLEAF=heat -o other");

  /* A child keeps the names of its parent until it executes another program. */
  record("./first family ./other");
  g_assert_cmpstr(sql("s", IN_ORDER), ==, "burn@first heat@other");
  assert_matches(hottest("symbol == \"burn\""), "first;_start;*;main;family;burn");

  /* A new process does not get the names of an earlier one with the same pid. */
  record("./first reuse ./other");
  g_assert_cmpstr(sql("s", IN_ORDER), ==, "heat@other burn@first");
  g_assert_cmpstr(sql("s", "SELECT count(DISTINCT pid), group_concat(DISTINCT comm) FROM samples "
                           "WHERE symbol IN ('burn', 'heat')"),
                  ==, "1|other,first");

  /* Processes that end at once still get names. */
  shell(RECORD "-F 10000 -- sh -c 'for i in $(seq 100); do scenes brief; done'");
  g_assert_cmpint(sql_number("s", "SELECT count(DISTINCT pid) FROM samples WHERE symbol = 'brief'"),
                  >, 50);
  g_assert_cmpint(sql_number("s", COUNT "WHERE dso IS NULL"), ==, 0);
}

/* Starts @command, which runs `scenes later` as "p", and then runs @meanwhile. Only then does it
 * attach the recorder and let the workload go on. Returns the most frequent stack. */
static const char *
record_later(const char *command, const char *meanwhile)
{
  Job workload = start("%s", command);
  Job recorder;

  wait_until("grep -qx p /proc/%d/comm || pgrep -P %d -x p", workload.pid, workload.pid);
  shell("%s; rm -f log", meanwhile);
  recorder = start(RECORD "-p %d 2>log", workload.pid);
  wait_until("grep -q Ctrl-C log");
  finish(&workload, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
  return hottest("");
}

/* The binary is deleted, is replaced, or is visible only in a container. */
static void
test_gone_files(void)
{
  shell(CC "-o good && " CC "-DLEAF=wrong -o bad && mkdir -p inside && cp good p");
  assert_matches(record_later("./p later", "rm p"), "*;main;later;burn");
  shell("cp good p");
  assert_matches(record_later("./p later", "cp bad new; mv new p"), "*;main;later;burn");
  shell("cp bad inside/p");
  assert_matches(
      record_later(
          "unshare -mpf sh -c 'mount -t tmpfs none inside; cp good inside/p; exec inside/p later'",
          "true"),
      "*;main;later;burn");
  /* The workload is process 1 in its container, but the session has its pid on the host. */
  g_assert_cmpint(sql_number("s", "SELECT min(pid) FROM samples"), >, 1);
}

/* Checks the three innermost frames of `scenes inlines` against the marked lines of its source. */
static void
assert_inlines(void)
{
  static const char *const marks[] = {"hot line", "inner call", "outer call"};
  const char *lines[G_N_ELEMENTS(marks)];
  g_autofree char *expected = NULL;

  for (guint i = 0; i < G_N_ELEMENTS(marks); i++)
    lines[i] = shell("grep -n 'the %s' " WORKLOADS "scenes.c | cut -d: -f1", marks[i]);
  expected =
      g_strdup_printf("innermost|%s|1\nmiddle|%s|1\ninlines|%s|0", lines[0], lines[1], lines[2]);
  g_assert_cmpstr(
      sql("s",
          "SELECT symbol, line, inlined FROM stack_frames WHERE depth < 3 AND file = '" WORKLOADS
          "scenes.c' AND "
          "stack_id = (SELECT min(stack_id) FROM stack_frames WHERE line = %s AND symbol = "
          "'innermost')",
          lines[0]),
      ==, expected);
}

static void
test_inlines(void)
{
  static const char *const builds[] = {CC "-gdwarf-4", CC "-gdwarf-5 -gz",
                                       "clang -D_GNU_SOURCE -O2 -gdwarf-5 " WORKLOADS "scenes.c"};

  for (guint i = 0; i < G_N_ELEMENTS(builds); i++) {
    shell("%s -o p", builds[i]);
    assert_matches(record("./p inlines"), "*;main;inlines;middle;innermost");
    assert_inlines();
  }
  assert_matches(shell("flamewatch-cli report s --view lines"),
                 "*innermost*scenes.c*COUNT_DOWN; /* the hot line*");
}

/* Builds "whole", and splits it into the stripped program "p" and its debug file "kept". */
#define SPLIT                                                                                      \
  CC "-o whole && objcopy --only-keep-debug --compress-debug-sections whole kept && strip whole "  \
     "-o p && "
#define BUILD_ID "$(readelf -n p | sed -n 's/.*Build ID: //p')"

static void
test_debug_files(void)
{
  /* By debug link. */
  shell(SPLIT "mkdir -p .debug && cp kept .debug/p.dbg");
  shell("objcopy --add-gnu-debuglink=.debug/p.dbg p");
  record("./p inlines");
  assert_inlines();

  /* A file from another build is not used. */
  shell(CC "-DLEAF=wrong -o .debug/p.dbg");
  assert_matches(record("./p plain"), "*;p+0x*;p+0x*;p+0x*");

  /* By build id, in a private /usr/lib/debug. */
  shell(SPLIT "file=lib/.build-id/$(echo " BUILD_ID " | sed 's|..|&/|').debug && "
              "mkdir -p $(dirname $file) && cp kept $file");
  shell("unshare -m sh -c 'mount --bind lib /usr/lib/debug && " RECORD "-- ./p inlines'");
  assert_inlines();

  /* As MiniDebugInfo. */
  shell(SPLIT "strip -g kept && xz -f kept && objcopy --add-section .gnu_debugdata=kept.xz p");
  assert_matches(record("./p plain"), PLAIN);
}

static void
test_stripped(void)
{
  shell(SPLIT RECORD "-- ./p plain");
  g_assert_cmpstr(sql("s", "SELECT symbol FROM samples GROUP BY symbol HAVING count(*) > 10"), ==,
                  shell("nm whole | sed -n 's/^0*\\(.*\\) t burn$/p+0x\\1/p'"));
  assert_matches(shell("flamewatch-cli report s"),
                 "*without a function’s name are mostly in p (*flamewatch-cli names*");
}

/* libdebuginfod reads a folder as it would a server. */
static void
test_later_names(void)
{
  const char *samples;

  shell(SPLIT "d=server/buildid/" BUILD_ID "; mkdir -p $d; mv kept $d/debuginfo; "
              "export DEBUGINFOD_URLS=file://$PWD/server; " RECORD
              "-- ./p inlines; flamewatch-cli names s -o s --force");
  samples = sql("s", "SELECT time_ns, pid, ip FROM samples");
  g_assert_cmpint(sql_number("s", COUNT "WHERE symbol = 'innermost'"), ==, 0);
  expect_failure("*Set DEBUGINFOD_URLS*",
                 "DEBUGINFOD_URLS= flamewatch-cli names s -o t --debuginfod");
  shell("rm p; DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/downloads "
        "flamewatch-cli names s -o s --force --debuginfod");
  assert_inlines();
  g_assert_cmpstr(sql("s", "SELECT time_ns, pid, ip FROM samples"), ==, samples);
}

static void
test_cpp_and_rust(void)
{
  shell("g++ -O2 -o p " WORKLOADS "languages/burn.cpp");
  assert_matches(record("./p"), "*;main;shop::Till<std::map<std::*basic_string<char*>::count");
  assert_matches(shell("flamewatch-cli report s --view functions"), "* shop::Till<…>::count *");
  shell("/usr/bin/rustc -O -g -o p " WORKLOADS "languages/burn.rs");
  assert_matches(record("./p"), "*;_start;*;burn::main;burn::shop::Till::count*");
}

static void
test_go(void)
{
  static const char *const flags[] = {"", "-s -w"};

  for (guint i = 0; i < G_N_ELEMENTS(flags); i++) {
    shell("GOCACHE=$PWD/go-cache go build -ldflags '%s' -o p " WORKLOADS "languages/burn.go",
          flags[i]);
    assert_matches(record("./p"), "p;runtime.goexit*;runtime.main;main.main;main.till;main.count");
  }
}

/* Inside namespaces, the map file is named after another pid and is in another /tmp. */
static void
test_node(void)
{
  /* That /tmp goes with the process, so the process waits for a slow recorder. */
  shell("(cat " WORKLOADS "languages/burn.js; echo 'setTimeout(() => {}, 3000);') >lingering.js");
  assert_matches(record("unshare -mpf sh -c 'mount -t tmpfs none /tmp; cd /tmp; exec node "
                        "--perf-basic-prof -' <lingering.js"),
                 "*;_start;*;node::Start*;*count *");
}

static void
test_deep_stacks(void)
{
  record("scenes recursion 1000");
  g_assert_cmpint(
      shell_number(
          FOLDED
          "--filter 'symbol == \"burn\"' | grep ';_start;' | head -1 | grep -o descend | wc -l"),
      ==, 1000);
  assert_matches(record("scenes recursion 10000"), "scenes;[truncated];descend;*;descend;burn");
  g_assert_cmpint(shell_number(FOLDED "--filter 'symbol == \"burn\"' | wc -l"), ==, 1);
  assert_matches(shell("flamewatch-cli report s"),
                 "*cut short, mostly in scenes*snapshot, which has at most 64 KiB*");
}

#define N_DAMAGED 24
#define N_ALSO_TRUNCATED 2

/* Writes a copy of "whole" in which between 4 and 512 bytes are overwritten, all from @first on.
 * The last few copies are also cut short. */
static void
write_damaged_copy(guint number, gsize first, GRand *random)
{
  g_autofree char *name = g_strdup_printf("damaged/p%u", number);
  g_autofree char *bytes = NULL;
  guint n_overwritten = 4U << (number % 8);
  gsize length;

  g_assert_true(g_file_get_contents("whole", &bytes, &length, NULL));
  for (guint i = 0; i < n_overwritten; i++)
    bytes[g_rand_int_range(random, (int)first, (int)length)] = (char)g_rand_int(random);
  if (number >= N_DAMAGED - N_ALSO_TRUNCATED)
    length = first + 99UL * number;
  g_assert_true(g_file_set_contents_full(name, bytes, (gssize)length, 0, 0755, NULL));
}

/* The damage starts at .comment, after all that the program loads, so the copies still run. */
static void
test_damaged(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  gsize first;

  shell(CC "-o whole && mkdir damaged");
  first = shell_number("printf %%d 0x$(objdump -h whole | awk '/.comment/ {print $6}')");
  for (guint i = 0; i < N_DAMAGED; i++)
    write_damaged_copy(i, first, random);
  shell(RECORD "-- sh -c 'for p in damaged/*; do $p inlines; done; scenes plain'");
  g_assert_cmpint(
      sql_number("s", "SELECT count(DISTINCT dso) FROM samples WHERE dso GLOB 'p[0-9]*'"), ==,
      N_DAMAGED);
  assert_matches(hottest("comm == \"scenes\""), PLAIN);
}

static void
run_as_root(gconstpointer test)
{
  if (!skip_unless_root())
    ((void (*)(void))test)();
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_data_func("/names/layouts", test_layouts, run_as_root);
  g_test_add_data_func("/names/system-code", test_system_code, run_as_root);
  g_test_add_data_func("/names/kernel-module", test_kernel_module, run_as_root);
  g_test_add_data_func("/names/reused-address", test_reused_address, run_as_root);
  g_test_add_data_func("/names/processes", test_processes, run_as_root);
  g_test_add_data_func("/names/gone-files", test_gone_files, run_as_root);
  g_test_add_data_func("/names/inlines", test_inlines, run_as_root);
  g_test_add_data_func("/names/debug-files", test_debug_files, run_as_root);
  g_test_add_data_func("/names/stripped", test_stripped, run_as_root);
  g_test_add_data_func("/names/later-names", test_later_names, run_as_root);
  g_test_add_data_func("/names/cpp-and-rust", test_cpp_and_rust, run_as_root);
  g_test_add_data_func("/names/go", test_go, run_as_root);
  g_test_add_data_func("/names/node", test_node, run_as_root);
  g_test_add_data_func("/names/deep-stacks", test_deep_stacks, run_as_root);
  g_test_add_data_func("/names/damaged", test_damaged, run_as_root);
  return support_run(NULL);
}
