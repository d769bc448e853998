/* Watchpoints on the real debug registers, against workloads whose every access is known. */
#include "tests/support/support.h"

#include "events/watch.h"

#define RECORD "flamewatch-cli record --force -o s "
#define HITS "flamewatch-cli report s --view hits --format json "
#define LEAF "FROM samples AS s JOIN stack_frames AS f ON f.stack_id = s.stack_id AND depth = 0 "

/* The line of the workload that has a comment with just this @word. */
static gint64
line_of(const char *word)
{
  return shell_number(
      "grep -n '/\\* %s \\*/' " SOURCE_ROOT "/tests/workloads/watched.c | cut -d: -f1", word);
}

/* The values of an event's hits, in order. */
static const char *
values(const char *event)
{
  return sql("s", "SELECT group_concat(value, ' ') FROM samples WHERE event = '%s'", event);
}

static void
assert_limit_hits(gboolean with_constructor)
{
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE event = 'config.limit'"), ==,
                  with_constructor ? 105 : 104);
  g_assert_cmpstr(sql("s",
                      "SELECT count(*), sum(value), sum(old_value = value - 1) " LEAF
                      "WHERE event = 'config.limit' AND line = %d",
                      (int)line_of("loop")),
                  ==, "100|5050|99");
  g_assert_cmpstr(sql("s", "SELECT group_concat(value, ' '), count(DISTINCT tid), count(DISTINCT "
                           "pid) FROM samples WHERE value < 0"),
                  ==, "-5 -6 -7|3|2");
  g_assert_cmpint(sql_number("s", "SELECT line " LEAF "WHERE value = -7"), ==, line_of("child"));
  g_assert_cmpstr(sql("s", "SELECT DISTINCT value_source, data_object, addr_source, mem_op FROM "
                           "samples WHERE event = 'config.limit'"),
                  ==, "instruction|config.limit|watchpoint|store");
  g_assert_cmpstr(shell(HITS "| jq '[.[] | select(.stack | test(\"truncated\"))] | length'"), ==,
                  "0");
}

static void
test_launched(gconstpointer arguments)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-e cpu-clock --watch config.limit %s", (const char *)arguments);
  assert_limit_hits(TRUE);
  g_assert_cmpstr(sql("s",
                      "SELECT old_value, value, s.symbol " LEAF
                      "WHERE event = 'config.limit' AND line = %d",
                      (int)line_of("constructor")),
                  ==, "7|8|construct");
}

static void
test_attached(void)
{
  Job workload, recorder;

  if (skip_unless_root())
    return;
  workload = start("watched wait");
  wait_until("[ $(ls /proc/%d/task | wc -l) = 2 ]", workload.pid);
  recorder = start(RECORD "--watch config.limit -p %d 2>log", workload.pid);
  wait_until("grep -q 'Ctrl-C stops' log");
  finish(&workload, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
  assert_limit_hits(FALSE);
}

static void
test_names(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--watch libwatched:library_count --watch hidden --watch ' config.slots[1].flags[2] "
               "' --watch watched-twin.c:twin -- watched");
  g_assert_cmpstr(values("libwatched:library_count"), ==, "1 11 12");
  g_assert_cmpstr(values("hidden"), ==, "41 42");
  g_assert_cmpstr(values("config.slots[1].flags[2]"), ==, "200");
  g_assert_cmpstr(values("watched-twin.c:twin"), ==, "2");
  shell(RECORD "--watch tick --watch calls --watch table+4/4:W --watch library_count -- watched");
  g_assert_cmpstr(sql("s", "SELECT count(*), count(value), min(symbol), max(symbol) FROM samples "
                           "WHERE event = 'tick'"),
                  ==, "12|0|tick|tick");
  g_assert_cmpstr(values("calls"), ==, "1 2 3 4 5 6 7 8 9 10 11 12");
  g_assert_cmpstr(values("table+4/4:W"), ==, "2 6 10 0");
  g_assert_cmpstr(values("library_count"), ==, "1 11 12");
}

static void
test_types(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--watch ratio --watch mode --watch done --watch wide[1] -- watched");
  g_assert_cmpstr(
      sql("s", "SELECT value, value_source, value_uncertain FROM samples WHERE event = 'ratio' AND "
               "value < 0"),
      ==, sql("s", "SELECT -0.25, value_source, 0 FROM samples WHERE event = 'ratio' LIMIT 1"));
  g_assert_cmpstr(shell(HITS "-e ratio --filter 'value in -0.3..0.1' | jq -c 'map(.value)'"), ==,
                  "[-0.25]");
  assert_matches(shell("flamewatch-cli report s --view hits -e mode"),
                 "*IDLE (0) *BUSY (1)*BUSY (1) *FAILED (-2)*");
  assert_matches(shell("flamewatch-cli report s --view hits -e done"), "*false (0) *true (1)*");
  /* memcpy() is blamed on its caller, and read() writes in the kernel. */
  g_assert_cmpint(shell_number(HITS "-e wide[1] | jq '.[0] | select(.value == -9 and .symbol == "
                                    "\"main\" and (.inside | length > 0)) | .line'"),
                  ==, line_of("copy"));
  g_assert_cmpstr(
      shell(HITS
            "-e wide[1] | jq -c '.[-1] | [.value, .value_source, (.stack | test(\"pipe_read\"))]'"),
      ==, "[77,\"memory\",true]");
}

static void
test_ranges(void)
{
  gint64 table;

  if (skip_unless_root())
    return;
  /* The last store covers both debug registers, and is one hit. */
  shell(RECORD "--watch table -- watched");
  g_assert_cmpstr(sql("s", "SELECT count(*), group_concat(iif(value = 7, data_object || ' was ' || "
                           "old_value, NULL)) FROM samples"),
                  ==, "13|table[2] was 3");
  table = shell_number(
      "echo $((0x$(nm \"$(command -v watched-fixed)\" | awk '$3 == \"table\" {print $1}')))");
  assert_matches(shell(RECORD "-e mem:0x%llx/0xf:w,mem:%lld/3:w -- watched-fixed 2>&1",
                       (long long)table + 5, (long long)table + 3),
                 "*writes to [0x*0, 0x*0), 16 bytes*3 bytes, with 2 debug registers*");
  g_assert_cmpstr(sql("s", "SELECT kept FROM events"), ==, "13\n7");
  shell(RECORD "--watch config.limit:rw --filter 'mem_op == load' -- watched");
  g_assert_cmpstr(
      sql("s", "SELECT count(*), sum(value), min(value_source), max(value_source) FROM samples"),
      ==, "100|5050|instruction|instruction");
}

static void
test_filters(void)
{
  static const struct {
    const char *filter, *values;
  } cases[] = {
      {"value < 0", "-5 -6 -7"},           {"value in -6..3", "1 2 -5 -6"},
      {"!changed, old_value > 0", "100"},  {"old_value == 99 || old_value == -5", "100 -6"},
      {"value > 98.5, changed", "99 100"}, {"file == \"watched.c\", line < 40", "8"},
  };

  if (skip_unless_root())
    return;
  shell("flamewatch-cli record -o all --watch config.limit -- watched");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    shell(RECORD "--watch config.limit --filter '%s' -- watched", cases[i].filter);
    g_assert_cmpstr(values("config.limit"), ==, cases[i].values);
    g_assert_cmpstr(shell("flamewatch-cli report all --view hits --format json --filter '%s' | jq "
                          "-r 'map(.value) | join(\" \")'",
                          cases[i].filter),
                    ==, cases[i].values);
  }
  /* Once the store is decoded, the kernel drops the hits, and still knows the value before. */
  shell(RECORD "--watch shared --filter 'value == 1049999' -- race 1 50000");
  g_assert_cmpstr(sql("s", "SELECT old_value, value, (SELECT seen || ' ' || (filtered_in_kernel > "
                           "0) FROM events) FROM samples"),
                  ==, "1049998|1049999|50000 1");
}

static void
test_own_values(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--watch shared -- race 3 20000");
  g_assert_cmpstr(sql("s", "SELECT comm, count(*), sum(value_source = 'instruction' AND 'w' || "
                           "(value / 1000000) = comm) FROM samples GROUP BY comm"),
                  ==, "w1|20000|20000\nw2|20000|20000\nw3|20000|20000");
}

static void
test_rogue(gconstpointer how)
{
  if (skip_unless_root())
    return;
  /* The threads race, so one run proves little. */
  for (guint run = 0; run < 20; run++) {
    shell(RECORD "--watch shared --filter 'value < 0' -- race 3 8000 %s", (const char *)how);
    g_assert_cmpstr(shell(HITS "| jq -c 'map([.comm, .symbol]) | unique'"), ==,
                    "[[\"w3\",\"rogue\"]]");
  }
}

static void
test_views(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-e cpu-clock --watch shared --watch how:rw --watch n_stores/1:w --filter 'value == "
               "0' -- race 2 5000 store");
  g_assert_cmpstr(shell("flamewatch-cli report s --view writers --format json | jq -c "
                        "'map([.symbol, .hits, .threads])'"),
                  ==, "[[\"work\",10000,2],[\"rogue\",1,1]]");
  assert_matches(shell("flamewatch-cli export s -o - --format svg --view timeline | xmllint "
                       "--xpath '//*[local-name() = \"title\"]/text()' - | grep -A2 -e '→ -1 '"),
                 "shared: * → -1 (from instruction)\nAt *, w2\nrogue  race.c:*");
  /* The one rogue hit among ten thousand has its own colour. */
  g_assert_cmpint(
      shell_number("flamewatch-cli export s -o - --format png --view timeline | convert - -crop "
                   "1000x+200+0 -format %%c histogram:info: | grep -c E66100"),
      ==, 1);
  assert_matches(shell(RECORD "--watch ratio -- watched-static 2>&1 && " RECORD
                              "--watch wide[5] -- watched 2>&1 && flamewatch-cli report s"),
                 "*wide[5] had no hits*watchpoint had no hits*");
}

static void
test_refusals(void)
{
  static const struct {
    const char *arguments, *message;
  } cases[] = {
      {"--watch table:r -- watched", "*cannot watch only reads*rw*"},
      {"--watch confg -- watched", "*Did you mean “config”?*"},
      {"--watch config.limt -- watched", "*Its fields are: before, limit, after, slots.*"},
      {"--watch table[4] -- watched", "*has 4 elements*"},
      {"--watch 'conn->timeut' -- pointers", "*Its fields are: unused, timeout, state, peer.*"},
      {"--watch 'conn->peer->peer->peer->state' -- pointers", "*more than the CPU’s 4 debug*"},
      {"--watch 'conn->timeout' --unprivileged -- pointers", "*without --unprivileged*"},
      {"--watch twin -- watched", "*names 2 things*watched-twin.c:twin, watched.c:twin.*"},
      {"--watch local -- watched", "*thread-local*"},
      {"--watch none.c:table -- watched-static", "*No library or source file*"},
      {"--watch tick --filter 'value > 1' -- watched", "*not a watchpoint on data*"},
      {"--watch wide+1/47 -- watched", "*47 bytes*more than the CPU’s 4 debug registers*"},
      {"--watch done --watch mode --watch ratio --watch tick --watch hidden -- watched",
       "*need 5 debug registers*"},
      {"--watch shared -- ./stripped 1 1", "*stripped is stripped*"},
      {"--watch config.limit -- ./bare", "*no debug information for config*config+8/4*"},
      {"--watch shared -a --filter 'pid == 1'", "*only in one program*"},
      {"-e mem:here -- watched", "*not a watchpoint*mem:0x1000/8:w*"},
  };

  shell("strip -o stripped \"$(command -v race)\" && strip -g -o bare \"$(command -v "
        "watched-static)\"");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    expect_failure(cases[i].message, "flamewatch-cli record -o refused %s", cases[i].arguments);
  shell("test ! -e refused && ! pgrep -x watched");
}

static void
test_splitting(void)
{
  static const struct {
    const char *text;
    gboolean has_mask;
    const char *parts; /* the kind of access, then each part's address and length */
  } cases[] = {
      {.text = "mem:0x1000", .has_mask = FALSE, .parts = "3 1000/4"},
      {.text = "mem:0x1007/0xf:w", .has_mask = FALSE, .parts = "2 1000/8 1008/8"},
      {.text = "mem:0x1007/0xf:w", .has_mask = TRUE, .parts = "2 1000/16"},
      {.text = "mem:0x1000/15:w", .has_mask = FALSE, .parts = "2 1000/8 1008/4 100c/2 100e/1"},
      {.text = "mem:0x1003/0x1:w", .has_mask = FALSE, .parts = "2 1003/1"},
      {.text = "mem:0x1000/0x10:RW", .has_mask = FALSE, .parts = "3 1000/8 1008/8"},
      {.text = "mem:0x1003/0x3", .has_mask = FALSE, .parts = "3 1000/4"},
      {.text = "mem:0x1001/5", .has_mask = FALSE, .parts = "3 1001/1 1002/2 1004/2"},
      {.text = "mem:0x1001:x", .has_mask = FALSE, .parts = "4 1001/8"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(FwEventSpec) spec = fw_watch_parse_address(cases[i].text, NULL);
    g_autoptr(GString) parts = g_string_new(NULL);

    g_assert_nonnull(spec);
    g_assert_true(fw_watch_split(spec, cases[i].has_mask, NULL));
    g_string_printf(parts, "%u", spec->watch.access);
    for (guint p = 0; p < spec->parts->len; p++) {
      const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, p);

      g_string_append_printf(parts, " %x/%u", (guint)part->config1, (guint)part->config2);
    }
    g_assert_cmpstr(parts->str, ==, cases[i].parts);
  }
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_data_func("/watch/pie", "-- watched", test_launched);
  g_test_add_data_func("/watch/static", "-- watched-static", test_launched);
  g_test_add_data_func("/watch/exec-ends-it", "-- \"$(command -v watched-fixed)\" again",
                       test_launched);
  g_test_add_data_func("/watch/unprivileged", "--unprivileged -- watched", test_launched);
  g_test_add_func("/watch/attached", test_attached);
  g_test_add_func("/watch/names", test_names);
  g_test_add_func("/watch/types", test_types);
  g_test_add_func("/watch/ranges", test_ranges);
  g_test_add_func("/watch/filters", test_filters);
  g_test_add_func("/watch/own-values", test_own_values);
  g_test_add_data_func("/watch/rogue-store", "store", test_rogue);
  g_test_add_data_func("/watch/rogue-memcpy", "memcpy", test_rogue);
  g_test_add_func("/watch/views", test_views);
  g_test_add_func("/watch/refusals", test_refusals);
  g_test_add_func("/watch/splitting", test_splitting);
  return support_run(NULL);
}
