/* A simulated command runs as it would by itself, and its samples have all that others have. */
#include "tests/support/support.h"

#include <signal.h>

#define RECORD "flamewatch-cli record --force -o s "
#define SIMULATE RECORD "--mem=simulated "
#define WORKLOADS SOURCE_ROOT "/tests/workloads/"

static gint64
count_samples(const char *condition)
{
  return sql_number("s", "SELECT count(*) FROM samples WHERE %s", condition);
}

static void
test_event(void)
{
  shell(SIMULATE "-- caches ijk 50");
  g_assert_cmpstr(sql("s", "SELECT name, unit, lost FROM events"), ==, "simulated|accesses|0");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT addr_source, weight, cpu FROM samples"), ==,
                  "simulated|NULL|NULL");
  assert_matches(shell("flamewatch-cli report s"), "*simulated, with L1 *slower*");
}

static void
test_input_output_and_status(void)
{
  g_auto(Outcome) outcome = attempt("echo in | " SIMULATE "-- sh -c 'cat; echo err >&2; exit 7'");

  g_assert_cmpint(outcome.status, ==, 7);
  g_assert_cmpstr(g_strstrip(outcome.out), ==, "in");
  assert_matches(outcome.err, "*\nerr\n*");
  g_assert_cmpstr(shell("flamewatch-cli report s --format json | jq .exit_status"), ==, "7");
}

static void
test_executions(void)
{
  const char *commands = "SELECT command, start_ns < end_ns FROM processes ORDER BY start_ns";

  shell(SIMULATE "-- sh -c '/bin/true \"a b\"; :'");
  assert_matches(sql("s", "%s", commands), "*sh -c '/bin/true \"a b\"; :'|1\n/bin/true 'a b'|1");
  shell(SIMULATE "--no-arguments -- /bin/true hunter2 && ! grep -q hunter2 s");
  g_assert_cmpstr(sql("s", "%s", commands), ==, "true|1");
}

static void
test_doctor(void)
{
  assert_matches(shell("flamewatch-cli doctor"),
                 "*\nok *Cache simulator: a trial simulated*Caches*");
  /* Away from its build folder, the program is one that was built without the simulator. */
  shell("mkdir -p alone && cp " BUILD_ROOT "/flamewatch-cli alone");
  assert_matches(shell("alone/flamewatch-cli doctor || true"),
                 "*\nmissing *Cache simulator: *the package valgrind*");
}

static void
test_signals(void)
{
  g_auto(Outcome) killed = attempt(SIMULATE "-- sh -c 'kill -SEGV $$'");

  g_assert_cmpint(killed.status, ==, 128 + SIGSEGV);
  /* Valgrind's own report of the fault stays out of the program's output. */
  g_assert_null(strstr(killed.err, "=="));
  g_assert_cmpstr(shell(SIMULATE "-- sh -c 'trap \"echo caught\" USR1; kill -USR1 $$'"), ==,
                  "caught");
}

static void
test_surroundings(void)
{
  const char *probe = "sh -c 'echo \"$0 $PWD $ADDED [$LD_PRELOAD]\"; cat /proc/$$/comm; "
                      "for fd in 3 4 5 6 7 8 9; do [ ! -e /proc/self/fd/$fd ] || echo $fd; done'";

  shell("mkdir -p 'a folder' && echo --no-such-option >.valgrindrc");
  g_assert_cmpstr(
      shell("VALGRIND_OPTS=--nor-this " SIMULATE "--cwd 'a folder' --env ADDED=1 -- %s", probe), ==,
      shell("cd 'a folder' && ADDED=1 %s", probe));
  g_assert_cmpstr(shell(SIMULATE "--env LD_PRELOAD=libm.so.6 -- env printenv LD_PRELOAD"), ==,
                  "libm.so.6");
  shell("rm .valgrindrc");
}

static void
test_threads_forks_and_execs(void)
{
  shell(SIMULATE "--allocations -- sh -c 'env caches family; true'");
  g_assert_cmpstr(sql("s", "SELECT count(DISTINCT pid), count(DISTINCT tid), "
                           "group_concat(DISTINCT comm) FROM samples WHERE symbol = 'fill'"),
                  ==, "2|3|caches,filler");
  /* The child knows the block by the name that it got in the parent. */
  assert_matches(sql("s", "SELECT count(DISTINCT tid), data_object FROM samples WHERE symbol = "
                          "'fill' AND data_object NOT LIKE '[stack%%' GROUP BY 2"),
                 "3|heap: run_family (caches.c:*) < main (caches.c:*)");
}

static void
test_data_names(void)
{
  static const char *const names[][2] = {
      {"in_first", "heap: make_first (places.c:*) < main (places.c:*)"},
      {"in_second", "heap: make_second *"},
      {"in_grown", "heap: make_grown *"},
      {"in_aligned", "heap: make_aligned *"},
      {"in_small", "[heap]"},
      {"in_stack", "[stack]"},
      {"in_thread", "[stack:*]"},
      {"in_file", "*/mapped"},
      {"in_anonymous", "[anon:*]"},
      {"in_field", "table.rows[42].cells[1][3]"},
  };

  shell("head -c 65536 /dev/zero >mapped && " SIMULATE "--allocations -- places mapped");
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    assert_matches(sql("s",
                       "SELECT data_object FROM samples WHERE symbol = '%s' GROUP BY 1 "
                       "ORDER BY sum(period) DESC LIMIT 1",
                       names[i][0]),
                   names[i][1]);
}

/* Most accesses here are pushes, pops, calls and returns, around which the stack pointer moves. */
static void
test_stacks(void)
{
  shell(SIMULATE "--filter 'stack == \"main\" || stack == \"[truncated]\" || symbol ~ \"room*\"' "
                 "-- maze 20000");
  g_assert_cmpint(count_samples("symbol LIKE 'room%'"), >, 200);
  g_assert_cmpint(count_samples("symbol LIKE 'room%' AND stack_id NOT IN (SELECT stack_id FROM "
                                "stack_frames WHERE symbol = 'main')"),
                  ==, 0);

  shell(SIMULATE "--call-graph none -- caches ijk 50");
  g_assert_cmpint(count_samples("symbol = 'multiply'"), >, 0);
  g_assert_cmpint(sql_number("s", "SELECT max(calls) FROM (SELECT count(*) AS calls FROM "
                                  "stack_frames WHERE NOT inlined GROUP BY stack_id)"),
                  ==, 1);
}

static void
test_filter(void)
{
  shell(SIMULATE "--filter 'mem_lvl == ram, !prefetched, stack == \"scatter\"' -- caches stream");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT symbol, mem_lvl, prefetched FROM samples"), ==,
                  "scatter|ram|0");
  g_assert_cmpint(sql_number("s", "SELECT filtered FROM events"), >, 0);
  expect_failure("*no weight*", SIMULATE "--filter 'weight > 30' -- true");
  expect_failure("*no prefetched*--mem=simulated*", RECORD "--filter prefetched -- true");
}

typedef struct {
  const char *name, *build, *function, *caller;
} Language;

static void
test_language(gconstpointer data)
{
  const Language *language = data;

  shell("%s", language->build);
  shell(SIMULATE "--allocations -- ./program ijk 100");
  g_assert_cmpint(sql_number("s",
                             "SELECT count(*) FROM samples JOIN stack_frames AS own USING "
                             "(stack_id) JOIN stack_frames AS caller USING (stack_id) WHERE "
                             "own.symbol LIKE '%s' AND caller.symbol LIKE '%s' AND "
                             "caller.depth > own.depth AND own.line > 0",
                             language->function, language->caller),
                  >, 100);
}

static void
test_needs_no_privileges(void)
{
  if (skip_unless_root())
    return;
  /* The build folder may be closed to other users. */
  shell("mkdir -p own/backend/simulator && cp '" BUILD_ROOT "/flamewatch-cli' own && "
        "cp '" BUILD_ROOT "'/backend/simulator/flamewatch-*-linux own/backend/simulator && "
        "chown -R nobody own");
  shell("setpriv --reuid nobody --regid nogroup --clear-groups own/flamewatch-cli record -o own/s "
        "--mem=simulated --filter 'uid == 65534' -- /bin/ls");
  g_assert_cmpint(sql_number("own/s", "SELECT count(*) FROM samples"), >, 100);
}

/* The program waits for its input to end, and by then nobody is listening to the simulator. */
static void
test_outlives_its_recorder(void)
{
  Job recorder;

  shell("rm -f started finished");
  recorder = start(SIMULATE "-- sh -c 'touch started; cat; caches ijk 200 && "
                            "touch finished' 2>/dev/null");
  wait_until("test -e started");
  kill(recorder.pid, SIGKILL);
  finish(&recorder, 0);
  wait_until("test -e finished");
  assert_matches(shell("flamewatch-cli report s 2>&1; rm -f s s-*"), "*interrupted*");
}

static void
test_duration(void)
{
  assert_matches(shell(SIMULATE "--duration 2 -- sh -c 'while :; do :; done' 2>&1"),
                 "*Recorded 2.*");
  g_assert_cmpstr(shell("flamewatch-cli report s --format json | jq -r .state"), ==, "complete");
}

static void
test_unfollowed_programs(void)
{
  shell("cp /bin/echo privileged && chmod u+s privileged");
  assert_matches(shell(SIMULATE "-- sh -c './privileged native; caches ijk 50' 2>&1"),
                 "*\nnative\n*privileged” and its children ran without the simulator*");
  g_assert_cmpint(count_samples("symbol = 'multiply'"), >, 0);
}

static void
test_unknown_instruction(void)
{
  shell("echo 'int main(void) { __asm__(\"vpxord %%zmm0, %%zmm0, %%zmm0\"); }' | "
        "cc -x c -o avx512 -");
  expect_failure("*instruction that Valgrind does not know*AVX-512*", SIMULATE "-- ./avx512");
}

/* Builds ./program, whose main() has this @body. */
static void
build_program(const char *body)
{
  g_autofree char *source =
      g_strdup_printf("#define _GNU_SOURCE\n#include <errno.h>\n#include <sched.h>\n"
                      "#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\n"
                      "int main(int argc, char **argv) { %s }\n",
                      body);

  g_assert_true(g_file_set_contents("program.c", source, -1, NULL));
  shell("cc -o program program.c");
}

/* Valgrind reports ud2 as it does an instruction that it does not know. */
static void
test_trap(void)
{
  build_program("__builtin_trap();");
  g_assert_cmpint(shell_number(SIMULATE "-- ./program; echo $?"), ==, 128 + SIGILL);
}

static void
test_exec_of_itself(void)
{
  build_program("if (argc == 1) execl(\"/proc/self/exe\", \"program\", \"again\", NULL);"
                "execlp(\"echo\", \"echo\", argv[1], NULL);");
  g_assert_cmpstr(shell(SIMULATE "-- ./program"), ==, "again");
}

static void
test_failing_execs(void)
{
  shell("printf '#!/no/such/shell\\n' >script && chmod +x script");
  build_program("static char word[1 << 20]; memset(word, 'a', sizeof word - 1);"
                "execl(argv[1], argv[1], argv[2] ? word : NULL, NULL); printf(\"%d\", errno);");
  g_assert_cmpint(shell_number(SIMULATE "-- ./program ./script"), ==, ENOENT);
  g_assert_null(strstr(shell("flamewatch-cli report s"), "without the simulator"));
  expect_failure("*ended a process whose exec had failed*/bin/true*",
                 SIMULATE "-- ./program /bin/true too-long");
}

static void
test_unknown_clone(void)
{
  build_program("static char stack[65536]; clone((void *)getpid, stack + 65536, CLONE_VM, NULL);");
  expect_failure("*made a child in a way that it does not know*", SIMULATE "-- ./program");
}

static void
test_stack_limit(void)
{
  build_program("volatile char large[40 << 20];"
                "for (int i = sizeof large - 1; i > 0; i -= 4096) large[i] = 1;");
  g_assert_cmpstr(shell("ulimit -S -s 8192 && " SIMULATE
                        "-- sh -c 'ulimit -S -s 65536; ./program && sh -c \"ulimit -s\"'"),
                  ==, "65536");
}

static void
test_needs_no_temporary_folder(void)
{
  assert_matches(shell(SIMULATE "--env TMPDIR=/nonexistent -- cat -v /proc/self/cmdline"),
                 "*cat^@-v^@/proc/self/cmdline^@");
}

static void
test_downloads_nothing(void)
{
  shell("mkdir -p fake && printf '#!/bin/sh\\n: >asked\\n' >fake/debuginfod-find && "
        "chmod +x fake/debuginfod-find");
  g_assert_cmpstr(shell(SIMULATE "--allocations --env PATH=\"$PWD/fake:$PATH\" "
                                 "--env DEBUGINFOD_URLS=file:///none -- printenv DEBUGINFOD_URLS"),
                  ==, "file:///none");
  g_assert_false(g_file_test("asked", G_FILE_TEST_EXISTS));
}

static void
test_simulator_out_of_reach(void)
{
  g_assert_cmpstr(shell(SIMULATE "-- sh -c 'ulimit -f 0; /bin/echo native' | cat"), ==, "native");
  if (skip_unless_root())
    return;
  assert_matches(shell(SIMULATE "-- unshare -m sh -c 'mount -t tmpfs none \"$VALGRIND_LIB\" && "
                                "/bin/echo native' 2>&1"),
                 "*\nnative\n*/bin/echo” and its children ran without the simulator*");
}

static void
test_processes_left_behind(void)
{
  shell("mkfifo gate");
  shell(SIMULATE "-- sh -c '(read word <gate) >/dev/null 2>&1 &'");
  shell("echo go >gate");
  assert_matches(shell("flamewatch-cli report s"), "*left processes behind*");
  shell(SIMULATE "-- sh -c 'true | true'");
  g_assert_null(strstr(shell("flamewatch-cli report s"), "left processes behind"));
}

static void
test_refusals(void)
{
  shell("echo old >s && cp /bin/echo privileged && chmod u+s privileged");
  shell("echo 'void _start(void) {}' | cc -m32 -nostdlib -static -x c -o narrow -");
  shell("printf '#!/no/such/shell\\n' >script && chmod +x script");
  expect_failure("*cannot record what already runs*", SIMULATE "-p $$");
  expect_failure("*cannot record what already runs*", SIMULATE "-a -- true");
  expect_failure("*would measure the simulator*", SIMULATE "-e cpu-clock -- true");
  expect_failure("*would measure the simulator*", SIMULATE "--watch counter -- caches turns");
  expect_failure("*rate of its own*", SIMULATE "-F 99 -- true");
  expect_failure("*neither the kernel*", SIMULATE "--kernel -- true");
  expect_failure("*Add --mem=simulated*", RECORD "--mem=decoded --caches 32K,256K,4M -- true");
  expect_failure("*not three cache sizes*", SIMULATE "--caches 32K -- true");
  expect_failure("*gains privileges*", SIMULATE "-- ./privileged");
  expect_failure("*not a program for x86-64*", SIMULATE "-- ./narrow");
  expect_failure("*Valgrind could not start*", SIMULATE "-- ./script");
  expect_failure("*was not found*", SIMULATE "-- no-such-program");
  g_assert_cmpstr(shell("cat s"), ==, "old");
}

static void
test_without_valgrind(void)
{
  if (skip_unless_root())
    return;
  expect_failure("*Install the package valgrind*",
                 "unshare -m sh -c 'mount --bind /dev/null " FW_VALGRIND " && " SIMULATE
                 "-- true'");
}

int
main(int argc, char **argv)
{
  static const Language languages[] = {
      {.name = "gcc",
       .build = "gcc -D_GNU_SOURCE -O2 -g -o program " WORKLOADS "caches.c",
       .function = "multiply",
       .caller = "main"},
      {.name = "clang",
       .build = "clang -D_GNU_SOURCE -O2 -gdwarf-5 -o program " WORKLOADS "caches.c",
       .function = "multiply",
       .caller = "main"},
      {.name = "static",
       .build = "gcc -D_GNU_SOURCE -O2 -g -static -o program " WORKLOADS "caches.c",
       .function = "multiply",
       .caller = "main"},
      /* The store is in a function that is inlined. */
      {.name = "rust",
       .build = "/usr/bin/rustc -O -g -o program " WORKLOADS "languages/burn.rs",
       .function = "%write_volatile%",
       .caller = "%Till::count%"},
      {.name = "go",
       .build = "GOCACHE=$PWD/go-cache go build -o program " WORKLOADS "languages/burn.go",
       .function = "main.count",
       .caller = "main.till"},
  };

  support_init(&argc, &argv);
  g_test_add_func("/command/event", test_event);
  g_test_add_func("/command/input-output-and-status", test_input_output_and_status);
  g_test_add_func("/command/signals", test_signals);
  g_test_add_func("/command/surroundings", test_surroundings);
  g_test_add_func("/command/threads-forks-and-execs", test_threads_forks_and_execs);
  g_test_add_func("/command/data-names", test_data_names);
  g_test_add_func("/command/stacks", test_stacks);
  g_test_add_func("/command/filter", test_filter);
  for (guint i = 0; i < G_N_ELEMENTS(languages); i++) {
    g_autofree char *path = g_strconcat("/command/languages/", languages[i].name, NULL);

    g_test_add_data_func(path, &languages[i], test_language);
  }
  g_test_add_func("/command/needs-no-privileges", test_needs_no_privileges);
  g_test_add_func("/command/outlives-its-recorder", test_outlives_its_recorder);
  g_test_add_func("/command/duration", test_duration);
  g_test_add_func("/command/unfollowed-programs", test_unfollowed_programs);
  g_test_add_func("/command/unknown-instruction", test_unknown_instruction);
  g_test_add_func("/command/trap", test_trap);
  g_test_add_func("/command/exec-of-itself", test_exec_of_itself);
  g_test_add_func("/command/failing-execs", test_failing_execs);
  g_test_add_func("/command/unknown-clone", test_unknown_clone);
  g_test_add_func("/command/stack-limit", test_stack_limit);
  g_test_add_func("/command/needs-no-temporary-folder", test_needs_no_temporary_folder);
  g_test_add_func("/command/downloads-nothing", test_downloads_nothing);
  g_test_add_func("/command/simulator-out-of-reach", test_simulator_out_of_reach);
  g_test_add_func("/command/executions", test_executions);
  g_test_add_func("/command/processes-left-behind", test_processes_left_behind);
  g_test_add_func("/command/refusals", test_refusals);
  g_test_add_func("/command/without-valgrind", test_without_valgrind);
  g_test_add_func("/command/doctor", test_doctor);
  return support_run(NULL);
}
