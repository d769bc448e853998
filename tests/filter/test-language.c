/* The filter language by example: what it accepts, what that means, and what it refuses. */
#include "tests/support/support.h"

#include "filter/program.h"
#include "filter/rows.h"
#include "model/perf-abi.h"

/* Whether the filter @text keeps a sample with @values, in a recording that started at 1000 ns. */
static gboolean
keeps(const char *text, FwValues values)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, &error);
  g_autoptr(FwProgram) program = NULL;

  g_assert_no_error(error);
  program = fw_program_new(filter, (FwBasis){.start_ns = 1000}, NULL);
  return fw_program_may_keep(program, &(FwSample){.values = values}, TRUE);
}

static FwValues
access_of(guint64 data_src, guint64 weight)
{
  FwValues values = {0};

  fw_values_set(&values, FW_FIELD_DATA_SRC, data_src);
  fw_values_set(&values, FW_FIELD_WEIGHT, weight);
  return values;
}

static void
test_known_values(void)
{
  static const struct {
    guint64 source, weight;
    const char *truth;
  } loads[] = {
      {.source = 0x10668100842,
       .weight = 47,
       .truth = "mem_lvl == l3, mem_dtlb == l1_hit, mem_lock != locked"},
      {.source = 0x11868100242, .weight = 57, .truth = "mem_lvl == lfb"},
      {.source = 0x10468100442,
       .weight = 16,
       .truth = "mem_op == load, mem_lvl <= l2, mem_dtlb == l1_hit"},
      {.source = 0x1026a100142, .weight = 193, .truth = "mem_lvl == l1, mem_lock == locked"},
      {.source = 0x10650100842,
       .weight = 144,
       .truth = "mem_lvl == l3, mem_dtlb == l2_miss, mem_dtlb != l1_hit"},
  };
  const guint64 three_hops = 3ULL << PERF_MEM_HOPS_SHIFT;
  /* What software events report. */
  const guint64 nothing_known = 0x1e05080021;
  /* Remote RAM, as older Intel CPUs report it. */
  const guint64 remote_ram = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) |
                             PERF_MEM_S(LVL, REM_RAM1) | PERF_MEM_S(LVLNUM, L3) |
                             PERF_MEM_S(REMOTE, REMOTE);
  const guint64 store_that_missed_l1 =
      PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L1);
  const char *slow = "mem_lvl == l2 || weight > 30";

  for (guint i = 0; i < G_N_ELEMENTS(loads); i++) {
    g_assert_true(keeps(slow, access_of(loads[i].source, loads[i].weight)));
    g_assert_true(keeps(loads[i].truth, access_of(loads[i].source, loads[i].weight)));
    g_assert_false(keeps("mem_lvl == ram, mem_remote == 1", access_of(loads[i].source, 1)));
    g_assert_false(keeps("mem_dtlb == l2_miss, mem_hops > hops1", access_of(loads[i].source, 1)));
  }
  g_assert_false(keeps(slow, access_of(0x10668100842, 30)));
  g_assert_true(
      keeps("mem_dtlb == l2_miss, mem_hops > hops1", access_of(0x10650100842 | three_hops, 1)));
  g_assert_true(
      keeps("mem_op == na, mem_lvl == na, mem_snoop == na, mem_lock == na, mem_dtlb == na, mem_blk "
            "== na, mem_hops == na, mem_remote == na, !(mem_lvl > l1), !(weight < 1)",
            access_of(nothing_known, 0)));
  g_assert_true(keeps("mem_lvl == ram, mem_remote == 1", access_of(remote_ram, 1)));
  g_assert_true(keeps("mem_op == store, mem_lvl != l1", access_of(store_that_missed_l1, 1)));
}

static void
test_numbers(void)
{
  FwValues values = {0};

  fw_values_set(&values, FW_FIELD_DATA_PGSZ, 2 << 20);
  fw_values_set(&values, FW_FIELD_PERIOD, 2000000);
  fw_values_set(&values, FW_FIELD_TIME, 1500001000);
  fw_values_set(&values, FW_FIELD_IP, G_MAXUINT64);
  fw_values_set(&values, FW_FIELD_CPU, 0);
  g_assert_true(keeps("data_pgsz == 2M, data_pgsz == 2048 KiB, period == 2M, period == 2ms, time "
                      "== 1.5s, time == 1500001000, ip == -1, cpu > -1",
                      values));
  g_assert_true(keeps("time in 1.5s..2s, !(time in 0..1.5s), !(addr == 0), !(addr != 0)", values));
  g_assert_false(keeps("cpu == 0 || cpu == 1, cpu == 2", values));
  g_assert_true(keeps("cpu == 0 || cpu == 1 && cpu == 2", values));
}

static void
test_values(void)
{
  static const struct {
    FwValueType type;
    guint64 bytes;
    guint size;
    const char *truth;
  } cases[] = {
      {.type = FW_VALUE_SIGNED,
       .bytes = 0xfffe,
       .size = 2,
       .truth = "value == -2, value < 0, value in -2..3, value > -2.5, value < -1.5, value != "
                "-2.5, value & "
                "0x10000, !(value > 0xffffffffffffff00)"},
      {.type = FW_VALUE_UNSIGNED,
       .bytes = 0xfffe,
       .size = 2,
       .truth = "value == 65534, !(value < 0), value != -2, value > -1, value >= 65.534K"},
      {.type = FW_VALUE_HEX,
       .bytes = G_MAXUINT64,
       .size = 8,
       .truth = "value > 0x8000000000000000, !(value == -1)"},
      {.type = FW_VALUE_REAL,
       .bytes = 0xbe800000,
       .size = 4,
       .truth = "value == -0.25, value < 0, value > -1, value in -0.25..0, !(value <= -0.3)"},
      {.type = FW_VALUE_REAL, .bytes = 1ULL << 63, .size = 8, .truth = "value == 0, !(value < 0)"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(FwFilter) filter = fw_filter_parse(cases[i].truth, NULL, NULL);
    g_autoptr(FwProgram) program =
        fw_program_new(filter, (FwBasis){.value_type = cases[i].type}, NULL);
    FwSample sample = {0};

    g_assert_false(fw_program_may_keep(program, &sample, TRUE));
    fw_values_set(&sample.values, FW_FIELD_VALUE,
                  fw_value_from_bytes(cases[i].type, cases[i].bytes, cases[i].size));
    g_assert_true(fw_program_may_keep(program, &sample, TRUE));
  }
}

static void
test_spellings(void)
{
  /* Each has a filter as it is typed, and as it is printed. */
  static const char *const cases[][2] = {
      {"  MEM_LVL==L2\r\n||\tWeight>30 ", "mem_lvl == l2 || weight > 30"},
      {"comm == “a b”\u00a0&& pid\u202f≥ 7", "comm == \"a b\" && pid >= 7"},
      {"\ufeffcomm ~ 'x*', \\\n symbol != ‘y’", "comm ~ \"x*\", symbol != \"y\""},
      {"cgroup == /user.slice/a-b.scope/, tid IN 1 .. 9",
       "cgroup == \"/user.slice/a-b.scope\", tid in 1..9"},
      {"comm == \"a\\x1b\\\"\\\\\"", "comm == \"a\\x1b\\\"\\\\\""},
      {"((pid == 1)), !!(cpu == 2 || cpu == 3)", "pid == 1, !(!(cpu == 2 || cpu == 3))"},
      {" \n", ""},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(FwFilter) filter = fw_filter_parse(cases[i][0], NULL, NULL);
    g_autofree char *printed = filter ? fw_filter_print(filter) : NULL;

    g_assert_cmpstr(printed, ==, cases[i][1]);
  }
}

static void
assert_refused(const char *text, const char *message)
{
  g_autoptr(GError) error = NULL;

  g_assert_null(fw_filter_parse(text, NULL, &error));
  assert_matches(error->message, message);
}

static void
test_errors(void)
{
  assert_refused("mem_lv == l1", "*column 1:*Did you mean “mem_lvl”?");
  assert_refused("mem_lvl == rma", "*column 12:*l1 l2*Did you mean “ram”?");
  assert_refused("pid = 1", "*column 5:*Did you mean “==”?");
  assert_refused("pid == 1 and tid == 2", "*column 10:*Did you mean “&&”?");
  assert_refused("comm == bash", "*column 9:*Did you mean “\"bash\"”?");
  assert_refused("comm == \"ü\",\n tid < x", "*line 2, column 8:*");
  assert_refused("comm == \"open", "*no closing quote*");
  assert_refused("(pid == 1", "*Expected “)”, but the filter ends here.");
  assert_refused("comm < \"a\"", "*(== != ~)*");
  assert_refused("addr == 7ffe", "*write 0x7ffe.");
  assert_refused("time > 1.5", "*write 1.5s.");
  assert_refused("pid in 9..1", "*“1..9”?");
  assert_refused("ip == 0x1ffffffffffffffff", "*64 bits*");
  assert_refused("comm == \"\xff\"", "*not UTF-8*");
}

static GString *
repeat(const char *first, const char *more, guint times)
{
  GString *text = g_string_new(first);

  for (guint i = 0; i < times; i++)
    g_string_append(text, more);
  return text;
}

static void
test_limits(void)
{
  g_autoptr(GString) most = repeat("pid==1", "||pid==2", FW_FILTER_MAX_COMPARISONS - 1);
  g_autoptr(GString) in_kernel = repeat("pid==1", "||pid==2", FW_KERNEL_MAX_TESTS - 1);
  g_autoptr(GString) deep = repeat("", "(", 10000);
  g_autoptr(GString) huge = repeat("", " ", 1 << 24);
  g_autoptr(FwFilter) large = fw_filter_parse(most->str, NULL, NULL);
  g_autoptr(FwFilter) fitting = fw_filter_parse(in_kernel->str, NULL, NULL);
  FwKernelView view = {.fields = fw_kernel_fields("6.1.0-13-amd64")};
  g_autoptr(FwProgram) split = fw_program_new(large, (FwBasis){0}, &view);
  g_autoptr(FwProgram) whole = fw_program_new(fitting, (FwBasis){0}, &view);

  g_assert_cmpint(fw_program_place(whole, fitting), ==, FW_PLACE_KERNEL);
  g_assert_cmpint(fw_program_place(split, large), ==, FW_PLACE_BOTH);
  g_string_append(most, "||pid==3");
  assert_refused(most->str, "*1024 comparisons*");
  assert_refused(deep->str, "*nest 64 deep*");
  assert_refused(huge->str, "*16384 bytes*");
}

static void
test_places(void)
{
  g_autoptr(FwFilter) filter =
      fw_filter_parse("weight > 3, data_pgsz == 2M, pid == 1 || stack == \"f\"", NULL, NULL);
  g_autoptr(FwProgram) program =
      fw_program_new(filter, (FwBasis){0}, &(FwKernelView){.fields = fw_kernel_fields("6.1.0")});
  g_autofree char *kernel = fw_program_clauses_in(program, FW_PLACE_KERNEL);
  g_autofree char *recorder = fw_program_clauses_in(program, FW_PLACE_RECORDER);

  g_assert_cmpstr(kernel, ==, "weight > 3");
  g_assert_cmpstr(recorder, ==, "data_pgsz == 2M");
}

static void
test_shared_tree(void)
{
  FwFilter *filter = fw_filter_parse("pid == 1, comm == \"a\" || cpu in 2..3", NULL, NULL);
  g_autoptr(FwFilter) part = fw_filter_ref(filter->children->pdata[1]);
  g_autofree char *printed = NULL;

  fw_filter_free(filter);
  printed = fw_filter_print(part);
  g_assert_cmpstr(printed, ==, "comm == \"a\" || cpu in 2..3");
}

static void
test_reference(void)
{
  const char *manual = shell("cat " SOURCE_ROOT "/docs/filters.md");

  for (const FwTerm *term = fw_terms(); term->name; term++) {
    g_autofree char *row = g_strdup_printf("*| `%s`*| %s |*", term->name, term->help);

    assert_matches(manual, row);
  }
  for (const FwPreset *preset = fw_presets(); preset->name; preset++) {
    g_autoptr(FwFilter) filter = fw_filter_parse(preset->filter, NULL, NULL);

    g_assert_nonnull(filter);
  }
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/filter/known-values", test_known_values);
  g_test_add_func("/filter/numbers", test_numbers);
  g_test_add_func("/filter/values", test_values);
  g_test_add_func("/filter/spellings", test_spellings);
  g_test_add_func("/filter/errors", test_errors);
  g_test_add_func("/filter/limits", test_limits);
  g_test_add_func("/filter/places", test_places);
  g_test_add_func("/filter/shared-tree", test_shared_tree);
  g_test_add_func("/filter/reference", test_reference);
  return support_run(NULL);
}
