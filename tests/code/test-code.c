/* The code view, against objdump, addr2line and perf annotate. */
#include "analysis/code/choice.h"
#include "analysis/code/jumps.h"
#include "analysis/code/listing.h"
#include "model/code-map.h"
#include "session/session.h"
#include "tests/import/forge.h"
#include "tests/support/support.h"

#define WORKLOAD SOURCE_ROOT "/tests/workloads/hashing.c"
#define PERF "perf record -q -e cpu-clock:u -F 2000 "
#define IMPORT "flamewatch-cli import --force "
#define REPORT "flamewatch-cli report --view code "
#define HOT_LINE "*buckets[seed % N_BUCKETS] += i;*"
#define BY_DATE "*only their dates were checked*"

/* For jq: the address, the mnemonic, and the target of a jump or a call. */
#define ESSENTIALS                                                                                 \
  ".[] | (.instruction / \" \") as $words | [.address, $words[0], "                                \
  "($words[1] // \"\" | select(test(\"^0x\")))] | join(\" \")"

static const char *
query(const char *session, const char *function, const char *program)
{
  return shell(REPORT "%s --function %s --format json >rows.json && jq -r '%s' rows.json", session,
               function, program);
}

/* The same essentials. objdump has several names for the instructions that do nothing. */
static const char *
ask_objdump(const char *function)
{
  return shell("objdump -M intel --no-show-raw-insn --disassemble=%s hashing | "
               "sed -E 's/(data16 |cs )+nop|xchg +ax,ax/nop/' | awk '$1 ~ /^[0-9a-f]+:$/ "
               "{ sub(/:/, \"\"); print \"0x\" $1, $2 ($4 ~ /^</ ? \" 0x\" $3 : \"\") }'",
               function);
}

static void
test_objdump(void)
{
  assert_matches(ask_objdump("churn"), "* imul\n* jne 0x*");
  g_assert_cmpstr(query("s", "churn", ESSENTIALS), ==, ask_objdump("churn"));
  g_assert_cmpstr(query("s", "main", ESSENTIALS), ==, ask_objdump("main"));
  g_assert_cmpstr(query("s", "main", ".[].target // empty"), ==, "churn\nclock@plt");
  g_assert_cmpstr(query("s", "churn", ".[].target // empty"), ==, "buckets");
}

static void
test_perf_annotate(void)
{
  const char *theirs =
      shell("perf annotate -i perf.data --stdio --show-nr-samples --no-source -s churn | "
            "awk '$2 == \":\" && $3 ~ /^[0-9a-f]+:$/ && $1 ~ /^[1-9][0-9]*$/ "
            "{ sub(/:/, \"\", $3); print \"0x\" $3, $1 }'");

  assert_matches(theirs, "0x* *\n0x* *");
  g_assert_cmpstr(query("s", "churn", ".[] | select(.samples > 0) | \"\\(.address) \\(.samples)\""),
                  ==, theirs);
}

/* For each address, addr2line prints a line for each inlined call, the innermost first. */
static void
test_addr2line(void)
{
  const char *ours =
      query("s", "churn",
            ".[] | (.inlined // empty), (select(.inlined) | \"\\(.file):\\(.line)\"), "
            "\"churn\", \"\\(.function_file):\\(.function_line)\"");

  assert_matches(ours, "*mix\n*");
  g_assert_cmpstr(ours, ==,
                  shell("jq -r .[].address rows.json | addr2line -f -i -e hashing | "
                        "sed 's/ (discriminator.*//'"));
}

static void
test_inlined_function(void)
{
  g_assert_cmpstr(
      query("s", "mix", ".[] | \"\\(.address) \\(.samples) \\(.host)\""), ==,
      query("s", "churn", ".[] | select(.inlined) | \"\\(.address) \\(.samples) churn\""));
  assert_matches(query("s", "mix", ".[].instruction"), "*imul*");
}

static void
test_calls(void)
{
  g_assert_cmpstr(query("s", "main", ".[] | select(.target == \"churn\") | .total_samples"), ==,
                  sql("s", "SELECT count(*) FROM samples JOIN stack_frames AS f USING (stack_id) "
                           "WHERE f.symbol = 'churn'"));
}

static FwListing *
list_function(const char *name)
{
  g_autoptr(FwProfile) profile = fw_session_load("s", NULL, NULL);
  g_autoptr(FwSelection) all = fw_selection_new(profile, NULL, NULL);
  g_autoptr(GArray) choices = fw_code_choices(all);

  return fw_listing_new(all, fw_code_choose_named(choices, name, NULL));
}

static void
test_arrows_and_callees(void)
{
  g_autoptr(FwListing) listing = list_function("main");
  g_autoptr(GArray) arrows = fw_listing_arrows(listing);
  const FwListedInstruction *call = fw_listing_instruction(listing, listing->hottest);
  const FwArrow *loop;

  g_assert_cmpstr(call->callee->name, ==, "churn");
  g_assert_cmpuint(arrows->len, ==, 1);
  loop = &g_array_index(arrows, FwArrow, 0);
  g_assert_cmpuint(loop->first, <=, listing->hottest);
  g_assert_cmpuint(loop->last, >, listing->hottest);
  g_assert_cmpuint(fw_listing_instruction(listing, loop->last)->target, ==,
                   fw_listing_instruction(listing, loop->first)->address);
}

static void
test_choosing(void)
{
  assert_matches(shell(REPORT "s"), "*churn: *Skid: a timer*");
  expect_failure("*Did you mean “churn”?*", REPORT "s --function chrun");
  expect_failure("*--function is for --view code*", "flamewatch-cli report s --function churn");
  expect_failure("*is not a folder*", REPORT "s --source-folder nowhere");
}

/* The binary is gone when the session is read, and never had a symbol. */
static void
test_stripped(void)
{
  const char *ours;

  shell("strip -o bare hashing && " PERF "-N -o bare.data ./bare && "
        "HOME=/nonexistent " IMPORT "bare.data -o bare.fw && rm bare");
  ours = shell(REPORT "bare.fw --format json | jq -r '" ESSENTIALS "'");
  /* Without a symbol's size, the padding before the next function is listed too. */
  g_assert_true(g_str_has_prefix(ours, ask_objdump("churn")));
  assert_matches(shell(REPORT "bare.fw"), "*This code has no source lines*");
}

static void
test_no_code(void)
{
  const char *sampled = ".[] | select(.samples > 0) | \"\\(.address) \\(.samples)\"";

  shell(IMPORT "--no-code perf.data -o without && flamewatch-cli names without -o renamed");
  g_assert_cmpint(sql_number("without", "SELECT count(*) FROM machine_code"), ==, 0);
  g_assert_cmpint(sql_number("renamed", "SELECT count(*) FROM machine_code"), ==, 0);
  g_assert_cmpstr(query("without", "churn", sampled), ==, query("s", "churn", sampled));
  assert_matches(shell(REPORT "without"), "*made without machine code*");
}

static void
test_names_adds_code(void)
{
  shell("cp s old && sqlite3 old \"DROP TABLE machine_code; DELETE FROM meta WHERE key = 'code'\"");
  assert_matches(shell(REPORT "old"), "*The session lacks this machine code*");
  shell("flamewatch-cli names old -o new");
  g_assert_cmpstr(query("new", "churn", ESSENTIALS), ==, ask_objdump("churn"));
}

static void
test_recording(void)
{
  if (skip_unless_root())
    return;
  shell("flamewatch-cli record -e cpu-clock -o live -- ./hashing");
  g_assert_cmpstr(query("live", "churn", ESSENTIALS), ==, ask_objdump("churn"));
  g_assert_cmpstr(sql("live", "SELECT checksum FROM source_file WHERE path LIKE '%%/hashing.c'"),
                  ==, shell("md5sum <src/hashing.c | cut -d' ' -f1"));

  shell("flamewatch-cli record --no-code -e cpu-clock -o live-without -- ./hashing");
  g_assert_cmpint(sql_number("live-without", "SELECT count(*) FROM machine_code"), ==, 0);
}

static void
test_memory(void)
{
  const char *accesses = ".[] | select(.data == \"buckets[]\") | \"\\(.instruction) \\(.levels)\"";

  if (!g_file_test(BUILD_ROOT "/backend/simulator/flamewatch-amd64-linux", G_FILE_TEST_EXISTS)) {
    g_test_skip("The simulator was not built.");
    return;
  }
  shell("flamewatch-cli record --mem=simulated --caches 32K,256K,4M -o simulated -- ./hashing");
  assert_matches(query("simulated", "churn", accesses), "add [*], e?? L1 *");
  g_assert_null(strstr(shell(REPORT "simulated --function churn"), "Skid"));
}

static void
test_checksums(void)
{
  const char *report = shell(REPORT "s");

  assert_matches(report, HOT_LINE);
  g_assert_false(g_pattern_match_simple(BY_DATE, report));

  /* The date does not matter, either way. */
  shell("mv src kept && mkdir src && cp kept/hashing.c src");
  g_assert_cmpstr(shell(REPORT "s"), ==, report);
  shell("sed -i '1i /* moved */' src/hashing.c && touch -d 2001-01-01 src/hashing.c");
  assert_matches(shell(REPORT "s"), "*hashing.c” has changed since the recording*");
  g_assert_null(strstr(shell(REPORT "s && flamewatch-cli report s --view lines"), "seed"));

  g_assert_cmpstr(shell(REPORT "s --source-folder kept"), ==, report);
  shell("rm -r src");
  assert_matches(shell(REPORT "s"), "*hashing.c” was not found*");
  assert_matches(shell("flamewatch-cli report s --view lines --source-folder kept"), "*seed*");
  shell("mv kept src");
}

static void
test_dates(void)
{
  /* This file was edited between the recording and the import. */
  shell("mv src kept && mkdir src && sed '1i /* moved */' kept/hashing.c >src/hashing.c");
  shell(IMPORT "perf.data -o late");
  assert_matches(shell(REPORT "late"), "*hashing.c” is newer than the recorded program*");
  g_assert_null(strstr(shell(REPORT "late && flamewatch-cli report late --view lines"), "seed"));

  shell("rm -r src && mv kept src");
  assert_matches(shell(REPORT "late"), HOT_LINE);
  assert_matches(shell(REPORT "late"), BY_DATE);
}

static const char *
report_with_source(const char *name)
{
  shell("cp s foreign && sqlite3 foreign \"UPDATE machine_code SET map = NULL, bytes = x'90'; "
        "UPDATE source_file SET path = '$PWD/%s', checksum = NULL, built_ns = NULL\"",
        name);
  return shell(REPORT "foreign && flamewatch-cli report foreign --view lines");
}

static void
test_only_source_files(void)
{
  shell("yes private | head -99 | tee notes.txt >plain.c && touch -d 2001-01-01 notes.txt plain.c");
  shell("ln -s notes.txt link.c && mkfifo pipe.c");
  assert_matches(report_with_source("plain.c"), "*private*");
  assert_matches(report_with_source("notes.txt"), "*is not named like source code*");
  g_assert_null(strstr(report_with_source("notes.txt"), "private"));
  g_assert_null(strstr(report_with_source("link.c"), "private"));
  assert_matches(report_with_source("pipe.c"), "*was not found*");
}

static guint
count_lines_after_packing(FwCodeLine line, guint32 parent)
{
  g_autoptr(FwCodeMap) map = fw_code_map_new();
  g_autoptr(FwCodeMap) unpacked = NULL;
  g_autoptr(GBytes) packed = NULL;
  FwInlinedCall call = {.parent = parent, .name = fw_code_map_add_text(map, "text")};

  g_array_append_val(map->calls, call);
  g_array_append_val(map->lines, line);
  packed = fw_code_map_pack(map);
  unpacked = fw_code_map_unpack(packed);
  return unpacked->lines->len;
}

static void
test_damaged(void)
{
  const char *total = "map(.samples) | add";

  g_assert_cmpuint(count_lines_after_packing((FwCodeLine){.file = 1, .call = 1}, 0), ==, 1);
  g_assert_cmpuint(count_lines_after_packing((FwCodeLine){.file = 2, .call = 1}, 0), ==, 0);
  g_assert_cmpuint(count_lines_after_packing((FwCodeLine){.file = 1, .call = 2}, 0), ==, 0);
  g_assert_cmpuint(count_lines_after_packing((FwCodeLine){.file = 1, .call = 1}, 1), ==, 0);

  shell("cp s bad && sqlite3 bad \"UPDATE machine_code SET map = x'ff01', bytes = x'06ff'\"");
  g_assert_cmpstr(query("bad", "churn", total), ==, query("s", "churn", total));
  shell("sqlite3 bad 'UPDATE machine_code SET dso_id = 9999'");
  expect_failure("*damaged*", REPORT "bad");
}

static void
test_aarch64(void)
{
  const guint64 base = 0x400000;
  g_autoptr(GByteArray) data = forge_new(1, sizeof(struct perf_event_attr));
  guint64 start;

  shell("mkdir root && sed -n '/^#define/,/^int$/p' " WORKLOAD
        " | sed 's/^int$//; s/^static _/_/' | "
        "clang --target=aarch64-linux-gnu -O2 -fPIC -shared -nostdlib -fuse-ld=lld "
        "-Wl,-z,separate-code,-z,max-page-size=4096 -x c - -o root/arm.so");
  start = shell_number("echo $((0x$(llvm-nm root/arm.so | awk '/churn/ { print $1 }')))");
  forge_map(data, 7, 1, base + start, start, "/arm.so");
  forge_sample(data, 1, 7, 2, base + start + 8);
  forge_save(data, "arm.data");
  shell(IMPORT "arm.data --sysroot root -o arm");

  g_assert_cmpstr(query("arm", "churn", ".[2].samples"), ==, "1");
  /* Capstone 4 writes movz where others write its alias. */
  g_assert_cmpstr(query("arm", "churn",
                        ".[] | .address + \" \" + (.instruction / \" \")[0] | "
                        "sub(\"movz\"; \"mov\")"),
                  ==,
                  shell("llvm-objdump -d --no-show-raw-insn root/arm.so | "
                        "awk '$1 ~ /^[0-9a-f]+:$/ { sub(/:/, \"\"); print \"0x\" $1, $2 }'"));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  shell("mkdir src && cp " WORKLOAD " src && cc -O2 -g -o hashing src/hashing.c");
  shell(PERF "-o perf.data --call-graph dwarf,2048 ./hashing && " IMPORT "perf.data -o s");
  g_test_add_func("/code/objdump", test_objdump);
  g_test_add_func("/code/perf-annotate", test_perf_annotate);
  g_test_add_func("/code/addr2line", test_addr2line);
  g_test_add_func("/code/inlined-function", test_inlined_function);
  g_test_add_func("/code/calls", test_calls);
  g_test_add_func("/code/arrows-and-callees", test_arrows_and_callees);
  g_test_add_func("/code/choosing", test_choosing);
  g_test_add_func("/code/stripped", test_stripped);
  g_test_add_func("/code/no-code", test_no_code);
  g_test_add_func("/code/names-adds-code", test_names_adds_code);
  g_test_add_func("/code/recording", test_recording);
  g_test_add_func("/code/memory", test_memory);
  g_test_add_func("/code/checksums", test_checksums);
  g_test_add_func("/code/dates", test_dates);
  g_test_add_func("/code/only-source-files", test_only_source_files);
  g_test_add_func("/code/damaged", test_damaged);
  g_test_add_func("/code/aarch64", test_aarch64);
  return support_run(NULL);
}
