#include "tests/support/support.h"

#include "events/attr.h"
#include "events/memory.h"
#include "events/parse.h"

#define MEMORY (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT)

/* @machine is one of the imitations of sysfs that make-sysfs.sh writes. */
static FwEventSpec *
parse(const char *machine, const char *text, GError **error)
{
  g_autoptr(GPtrArray) pmus = fw_pmus_load(machine);
  FwEventSpec *spec = fw_event_parse(text, pmus, error);

  if (spec)
    fw_event_default_rate(spec, 0, 0);
  return spec;
}

/* "type:config:config1:config2 pPRECISION", and then words for what sets the part apart. */
static void
describe_part(GString *text, const FwEventSpec *spec, const FwEventPart *part)
{
  FwAttrOptions options = {.with_kernel = spec->kernel == FW_KERNEL_YES};
  struct perf_event_attr attr = fw_attr_build(spec, part, &options);

  /* Without either of these, PEBS would batch samples, and they would bypass the filter. */
  g_assert_true(attr.use_clockid);
  g_assert_true(attr.sample_type & PERF_SAMPLE_TIME);

  g_string_append_printf(text, "%u:%llx:%llx:%llx p%u", attr.type, attr.config, attr.config1,
                         attr.config2, (guint)attr.precise_ip);
  if ((attr.sample_type & MEMORY) == MEMORY)
    g_string_append(text, " memory");
  if (!attr.exclude_kernel)
    g_string_append(text, " kernel");
  if (attr.exclude_user)
    g_string_append(text, " only");
  if (part->leader_config)
    g_string_append_printf(text, " led by %llx", fw_attr_leader(&attr, part).config);
  if (part->cpus)
    g_string_append_printf(text, " on %s", part->cpus);
}

static char *
describe(const FwEventSpec *spec)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < spec->parts->len; i++) {
    if (i > 0)
      g_string_append(text, "; ");
    describe_part(text, spec, &g_array_index(spec->parts, FwEventPart, i));
  }
  return g_string_free(text, FALSE);
}

static void
test_attributes(void)
{
  /* The machine, the event, and its description. */
  static const char *const cases[][3] = {
      {"intel", "cycles", "0:0:0:0 p0"},
      {"intel", " Instructions:k ", "0:1:0:0 p0 kernel only"},
      {"intel", "branch-misses:uk", "0:5:0:0 p0 kernel"},
      {"intel", "L1-dcache-load-misses", "3:10000:0:0 p0"},
      {"intel", "dtlb-stores", "3:103:0:0 p0"},
      {"intel", "rc0", "4:c0:0:0 p0"},
      {"intel", "r21d0:pp", "4:21d0:0:0 p2 memory"},
      {"intel", "cpu/event=0xc0,umask=1,inv,cmask=16/ppp", "4:108001c0:0:0 p3 memory"},
      {"intel", "cpu/mem-loads/pp", "4:1cd:3:0 p2 memory"},
      {"intel", "cpu/mem-loads,ldlat=30/P", "4:1cd:1e:0 p3 memory"},
      {"intel", "mem-stores:p", "4:82d0:0:0 p1 memory"},
      {"intel", "power/energy-pkg/", "23:2:0:0 p0 kernel on 0"},
      {"hybrid", "cycles", "0:a00000000:0:0 p0 on 16-23; 0:400000000:0:0 p0 on 0-15"},
      {"hybrid", "rc0", "10:c0:0:0 p0 on 16-23; 4:c0:0:0 p0 on 0-15"},
      {"hybrid", "cpu_atom/cycles/", "0:a00000000:0:0 p0 on 16-23"},
      {"hybrid", "cpu/mem-loads/pp",
       "10:5d0:3:0 p2 memory on 16-23; 4:1cd:3:0 p2 memory led by 8203 on 0-15"},
      {"hybrid", "cpu_core/mem-stores/pp", "4:2cd:0:0 p2 memory on 0-15"},
      {"hybrid", "r1cd:pp",
       "10:1cd:0:0 p2 memory on 16-23; 4:1cd:0:0 p2 memory led by 8203 on 0-15"},
      {"p-cores", "cycles", "0:0:0:0 p0"},
      {"p-cores", "cpu/cycles/", "0:0:0:0 p0 on 0-15"},
      {"p-cores", "cpu/mem-loads/pp", "4:1cd:3:0 p2 memory led by 8203 on 0-15"},
      {"sapphire", "r1cd:pp", "4:1cd:0:0 p2 memory led by 8203"},
      {"sapphire", "cpu/event=0xcd,umask=1,ldlat=8/pp", "4:1cd:8:0 p2 memory led by 8203"},
      {"sapphire", "mem-stores", "4:2cd:0:0 p3 memory"},
      {"amd", "cpu/event=0x1c2,umask=4/", "4:1000004c2:0:0 p0"},
      {"amd", "ibs_op//", "11:0:0:0 p0 memory"},
      {"amd-swfilt", "ibs_op/cnt_ctl=1/u", "11:80000:0:1 p0 memory"},
      {"amd", "faults", "1:2:0:0 p0"},
      /* Through libpfm, which main() has told that this is a Skylake. */
      {"intel", "MEM_INST_RETIRED:LOCK_LOADS:pp", "4:21d0:0:0 p2 memory"},
      {"intel", "mem_load_retired.l3_miss", "4:20d1:0:0 p0"},
      {"intel", "skl::mem_load_retired.l3_miss", "4:20d1:0:0 p0"},
      {"hybrid", "mem_load_retired.l3_miss", "4:20d1:0:0 p0 on 0-15"},
      {"sapphire", "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=8:pp", "4:1cd:8:0 p2 memory led by 8203"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(FwEventSpec) spec = parse(cases[i][0], cases[i][1], &error);
    g_autofree char *actual = NULL;

    g_assert_no_error(error);
    actual = describe(spec);
    g_assert_cmpstr(actual, ==, cases[i][2]);
  }
}

/* libpfm is told its CPU only once in a process. */
static void
test_architectural(void)
{
  g_autoptr(FwEventSpec) spec = NULL;
  g_autofree char *actual = NULL;

  if (!g_test_subprocess()) {
    g_setenv("LIBPFM_FORCE_PMU", "ix86arch", TRUE);
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_test_trap_assert_passed();
    return;
  }
  spec = parse("hybrid", "MISPREDICTED_BRANCH_RETIRED", NULL);
  actual = describe(spec);
  g_assert_cmpstr(actual, ==, "4:c5:0:0 p0 on 0-15; 10:c5:0:0 p0 on 16-23");
}

static void
test_memory(void)
{
  /* The machine, and a glob for the description of each event of --mem. */
  static const char *const cases[][2] = {
      {"intel", "4:1cd:32:0 p3 memory | 4:82d0:0:0 p3 memory | "},
      {"hybrid", "10:5d0:32:0 p3 memory on 16-23; 4:1cd:32:0 p3 memory led by 8203 on 0-15 | "
                 "*4:2cd:0:0 p3 memory on 0-15 | "},
      {"p-cores", "4:1cd:32:0 p3 memory led by 8203 on 0-15 | 4:2cd:0:0 p3 memory on 0-15 | "},
      {"amd", "11:0:0:0 p0 memory | only accesses"},
      {"none", "1:0:0:0 p0 | "},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GPtrArray) pmus = fw_pmus_load(cases[i][0]);
    g_autoptr(GPtrArray) events =
        g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_spec_free);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *reason;

    g_assert_true(fw_memory_add_events(events, fw_memory_choose(pmus, &reason), 50, pmus, NULL));
    for (guint e = 0; e < events->len; e++) {
      const FwEventSpec *spec = events->pdata[e];
      g_autofree char *parts = describe(spec);

      g_string_append_printf(text, "%s | %s", parts, spec->only_accesses ? "only accesses" : "");
    }
    assert_matches(text->str, cases[i][1]);
  }
}

static void
test_sample_fields(void)
{
  g_autoptr(FwEventSpec) spec = parse("intel", "page-faults/period=10/", NULL);
  const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, 0);
  struct perf_event_attr plain = fw_attr_build(spec, part, &(FwAttrOptions){0});
  struct perf_event_attr filtered =
      fw_attr_build(spec, part, &(FwAttrOptions){.wanted = FW_BIT(PHYS_ADDR) | FW_BIT(CODE_PGSZ)});

  g_assert_cmpuint(plain.sample_period, ==, 10);
  g_assert_false(plain.sample_type & PERF_SAMPLE_PERIOD);
  g_assert_cmphex(plain.sample_type ^ filtered.sample_type, ==,
                  PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CODE_PAGE_SIZE);
}

static void
test_units(void)
{
  g_autoptr(FwEventSpec) energy = parse("intel", "power/energy-pkg/", NULL);
  g_autoptr(FwEventSpec) clock = parse("intel", "task-clock", NULL);
  g_autofree char *joules =
      fw_event_format_cost(&(FwEvent){.unit = energy->unit, .scale = energy->scale}, 53257594470);
  g_autofree char *seconds =
      fw_event_format_cost(&(FwEvent){.unit = clock->unit, .scale = clock->scale}, 6058000000);
  g_autofree char *cycles =
      fw_event_format_cost(&(FwEvent){.name = "cycles:u", .scale = 1}, 6058000000);

  g_assert_cmpstr(joules, ==, "12.4 Joules");
  g_assert_cmpstr(seconds, ==, "6.06 s");
  g_assert_cmpstr(cycles, ==, "6.06 G cycles");
}

static void
test_errors(void)
{
  /* The machine, the event, and a glob for the message. */
  static const char *const cases[][3] = {
      {"intel", "cylces", "*Did you mean “cycles”?"},
      {"intel", "cycles:x", "*not a modifier*"},
      {"intel", "cycles:pppp", "*highest precision is ppp*"},
      {"intel", "cpu/mem-lods/", "*Did you mean “mem-loads”?"},
      {"intel", "cpu/event=256/", "*8 bits*at most 255."},
      {"intel", "cpu/event=1", "*closing slash*"},
      {"intel", "{cycles", "*braces*"},
      {"none", "cpu/mem-loads/pp", "*no CPU counters*Use cpu-clock*"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;

    g_assert_null(parse(cases[i][0], cases[i][1], &error));
    assert_matches(error->message, cases[i][2]);
  }
}

int
main(int argc, char **argv)
{
  g_setenv("LIBPFM_FORCE_PMU", "skl", FALSE);
  support_init(&argc, &argv);
  shell(SOURCE_ROOT "/tests/events/make-sysfs.sh");
  g_test_add_func("/events/attributes", test_attributes);
  g_test_add_func("/events/architectural", test_architectural);
  g_test_add_func("/events/sample-fields", test_sample_fields);
  g_test_add_func("/events/memory", test_memory);
  g_test_add_func("/events/units", test_units);
  g_test_add_func("/events/errors", test_errors);
  return support_run(NULL);
}
