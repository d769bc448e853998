/* Functions are told apart, and debug information is read in the forms that builds ship. */
#include "tests/symbols/share.h"

#define REPORT "flamewatch-cli report s "

static void
record_twins(const char *compiler, const char *flags)
{
  shell("cp " LANGUAGES "twins.cpp one.cpp && cp one.cpp two.cpp && %s -O1 %s -c one.cpp && %s -O1 "
        "%s -DOTHER -c two.cpp && %s %s -o p one.o two.o",
        compiler, flags, compiler, flags, compiler, flags);
  shell(RECORD "-- ./p");
}

static const char *
signatures(const char *glob)
{
  return sql("s", "SELECT DISTINCT signature FROM samples WHERE symbol GLOB '%s' ORDER BY 1", glob);
}

static void
test_namesakes(gconstpointer compiler)
{
  if (skip_unless_root())
    return;
  record_twins(compiler, "-g");
  g_assert_cmpstr(signatures("work"), ==, "work(char const*)\nwork(int)");
  g_assert_cmpstr(signatures("helper"), ==, "helper() [one.cpp]\nhelper() [two.cpp]");
  g_assert_cmpstr(
      sql("s", "SELECT DISTINCT symbol FROM samples WHERE symbol GLOB '*run' ORDER BY 1"), ==,
      "(anonymous namespace)::Reader::run\n(anonymous namespace)::Writer::run");
  g_assert_cmpstr(shell(REPORT
                        "--view functions --format json --filter 'symbol == \"work\"' | jq -c "
                        "'map(select(.self_samples > 0) | .symbol)'"),
                  ==, "[\"work\",\"work\"]");
  assert_matches(shell(REPORT "--view tree"), "*work(int)*");
  g_assert_cmpstr(shell(REPORT "--view samples --format json --filter 'stack == \"work(int)\" || "
                               "signature ~ \"*two.cpp*\"' | jq -c 'map(.signature) | unique'"),
                  ==, "[\"helper() [two.cpp]\",\"work(int)\"]");
  g_assert_cmpint(
      shell_number(
          "flamewatch-cli diff s s --format json | jq 'map(select(.symbol == \"work\")) | length'"),
      ==, 2);
}

static void
test_namesakes_without_dwarf(void)
{
  if (skip_unless_root())
    return;
  record_twins("g++", "");
  g_assert_cmpstr(signatures("helper"), ==, "helper() [one.cpp]\nhelper() [two.cpp]");
}

static void
test_inlined_lambdas(void)
{
  if (skip_unless_root())
    return;
  shell("echo 'volatile long sink; int main() { auto a = [] { for (int i = 0; i < 1 << 26; i++) "
        "sink = sink + 1; }; a(); { auto b = [] { for (int i = 0; i < 1 << 26; i++) sink = sink * "
        "3; }; b(); } }' >lambdas.cpp && g++ -O2 -g -o p lambdas.cpp && " RECORD "-- ./p");
  g_assert_cmpstr(signatures("*operator()"), ==,
                  "main::{unnamed type#1}::operator()()\n"
                  "main::{unnamed type#2}::operator()()");
}

static void
test_stripped_and_static(void)
{
  g_autofree char *name = NULL;

  if (skip_unless_root())
    return;
  record_twins("g++", "-static");
  name = g_strdup_printf("p+0x%s", shell("nm p | sed -n 's/^0*\\(.*\\) T _Z4worki$/\\1/p'"));
  shell("strip p && " RECORD "-- ./p");
  g_assert_cmpstr(signatures(name), ==, name);
}

/* A form that this elfutils can read gives the inlined calls, and any other a note. */
static void
assert_read_or_noted(const char *note)
{
  if (*signatures("*::run") == '\0')
    assert_matches(shell(REPORT), note);
  else
    shell("! " REPORT "| grep elfutils");
}

static void
test_forms(void)
{
  if (skip_unless_root())
    return;
  record_twins("g++", "-g -Wl,--compress-debug-sections=zstd");
  assert_read_or_noted("*compressed with zstd*");
  record_twins("g++", "-gdwarf-4 -gsplit-dwarf");
  assert_matches(signatures("*::run"), "*Reader::run*Writer::run*");
  shell(RECORD "--watch sink --filter 'value < 0' --duration 0.1 -- ./p || true");
  g_assert_cmpstr(sql("s", "SELECT value_type FROM watch"), ==, "1");
  shell("dwp -e p && rm *.dwo && " RECORD "-- ./p");
  assert_read_or_noted("*.dwp file needs*");
}

static void
test_discarded_function(void)
{
  if (skip_unless_root())
    return;
  shell(
      "(echo 'volatile long sink; void unused(void) {'; seq -f 'sink += %%g;' 3000; echo '}'; echo "
      "'int main(void) { for (long i = 0; i < 100000000; i++) sink += i; }') >gc.c && gcc -O1 -g "
      "-ffunction-sections -fuse-ld=lld -Wl,--gc-sections -o p gc.c");
  shell(RECORD "-- ./p");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT line FROM stack_frames WHERE symbol = 'main'"), ==,
                  "3003");
}

static void
test_aliases(void)
{
  if (skip_unless_root())
    return;
  shell("echo 'int main(void) { for (int i = 0; i < 500000; i++) { getppid(); write(-1, 0, 0); } "
        "}' | gcc -w -x c -o p -");
  shell("flamewatch-cli record --force -o s --kernel -- ./p");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT symbol FROM stack_frames WHERE symbol GLOB '*write' "
                           "AND dso GLOB 'libc*' OR symbol GLOB '__[xi]*_sys_getppid' ORDER BY 1"),
                  ==, "__x64_sys_getppid\nwrite");
}

/* The child is gone before its first sample is read, and the library's file with it. */
static void
test_replaced_library(void)
{
  Job workload, recorder;

  if (skip_unless_root())
    return;
  shell("cp \"$(gcc -print-file-name=libc.so.6)\" . && echo 'int main(void) { char c; read(0, &c, "
        "1); "
        "if (!fork()) { for (int i = 0; i < 30000; i++) getppid(); _exit(0); } wait(0); "
        "for (int i = 0; i < 3000000; i++) getppid(); }' | gcc -w -x c -Wl,-rpath,$PWD -o p -");
  workload = start("./p");
  wait_until("grep -q $PWD/libc /proc/%d/maps && rm libc.so.6", workload.pid);
  recorder = start(RECORD "-p %d 2>log", workload.pid);
  wait_until("grep -q 'Ctrl-C stops' log");
  finish(&workload, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
  g_assert_cmpint(share("1", UNDER("main")), >=, 80);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_data_func("/debug-forms/namesakes-gcc", "g++", test_namesakes);
  g_test_add_data_func("/debug-forms/namesakes-clang", "clang++", test_namesakes);
  g_test_add_func("/debug-forms/namesakes-without-dwarf", test_namesakes_without_dwarf);
  g_test_add_func("/debug-forms/forms", test_forms);
  g_test_add_func("/debug-forms/discarded-function", test_discarded_function);
  g_test_add_func("/debug-forms/aliases", test_aliases);
  g_test_add_func("/debug-forms/replaced-library", test_replaced_library);
  g_test_add_func("/debug-forms/inlined-lambdas", test_inlined_lambdas);
  g_test_add_func("/debug-forms/stripped-and-static", test_stripped_and_static);
  return support_run(NULL);
}
