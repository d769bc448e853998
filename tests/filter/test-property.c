/* Runs random filters over random samples, and compares every evaluator with the naive one. Also
 * checks the reference page against the table of fields. */
#include "tests/filter/world.h"
#include "tests/support/support.h"

#include "analysis/select/match.h"
#include "filter/program.h"
#include "filter/rows.h"
#include "session/session.h"
#include "session/writer.h"

/* The skeleton declares its variable as an FwValues, but in BPF that type has fewer slots. */
typedef struct {
  guint64 words[offsetof(FwValues, slot) / sizeof(guint64) + FW_N_KERNEL_SLOTS];
} KernelValues;
#define FwValues KernelValues
#include "tests/filter/evaluate.skel.h"
#undef FwValues

#include <bpf/bpf.h>

#define SEED 20240229
#define N_SAMPLES 300
#define N_EXPRESSIONS 1500
#define N_DEPTHS 7

static TestSample samples[N_SAMPLES];
static FwProfile *profile;

typedef void (*Check)(const Expression *expression, const FwFilter *filter, const char *text,
                      GRand *random);

static void
for_each_expression(Check check)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

  for (guint i = 0; i < N_EXPRESSIONS; i++) {
    g_autoptr(Expression) expression = expression_new(random, i % N_DEPTHS);
    g_autofree char *text = expression_spell(expression, random);
    g_autoptr(GError) error = NULL;
    g_autoptr(FwFilter) filter = fw_filter_parse_marked(text, &error);

    g_assert_no_error(error);
    check(expression, filter, text, random);
  }
}

static guint n_kept, n_dropped;

static void
check_evaluators(const Expression *expression, const FwFilter *filter, const char *text,
                 GRand *random)
{
  g_autofree guint64 *bits = fw_match(profile, filter);
  g_autoptr(FwProgram) program =
      fw_program_new(filter, (FwBasis){.start_ns = WORLD_START_NS}, NULL);

  for (guint i = 0; i < N_SAMPLES; i++) {
    gboolean truth = expression_holds(expression, &samples[i]);

    if (truth)
      n_kept++;
    else
      n_dropped++;
    if (FW_HAS(bits[i / 64], i % 64) != truth)
      g_error("matching should give %d for sample %u and: %s", truth, i, text);
    if (fw_program_may_keep(program, &samples[i].sample, TRUE) != truth)
      g_error("the recorder should give %d for sample %u and: %s", truth, i, text);
    if (truth && !fw_program_may_keep(program, &samples[i].sample, FALSE))
      g_error("sample %u is dropped before it has a stack, for: %s", i, text);
  }
}

static void
test_evaluators(void)
{
  for_each_expression(check_evaluators);
  g_assert_cmpuint(MIN(n_kept, n_dropped), >, N_SAMPLES * N_EXPRESSIONS / 4);
}

static struct evaluator *bpf;
static guint n_exact, n_dropped_in_doubt;

/* Makes about a quarter of the slots unknown, and fills those with noise. */
static void
hide_some_slots(FwValues *values, GRand *random)
{
  for (guint slot = 0; slot < FW_N_SLOTS; slot++) {
    if (g_rand_int_range(random, 0, 4) == 0) {
      values->unknown |= 1ULL << slot;
      values->slot[slot] = g_rand_int(random);
    }
  }
}

static gboolean
run_in_kernel(void)
{
  struct bpf_test_run_opts run = {.sz = sizeof run};

  g_assert_cmpint(bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.evaluate), &run), ==, 0);
  return (gboolean)run.retval;
}

/* If the kernel knows everything, it must be exact. Otherwise it must keep whatever matches. */
static void
check_kernel(const Expression *expression, const FwFilter *filter, const char *text, GRand *random)
{
  g_autoptr(GHashTable) cgroups = world_cgroups();
  const char *release = g_rand_int_range(random, 0, 4) == 0 ? "5.15.0" : "6.8.0";
  FwKernelView view = {.fields = fw_kernel_fields(release), .event = "a", .cgroups = cgroups};
  g_autoptr(FwProgram) program =
      fw_program_new(filter, (FwBasis){.start_ns = WORLD_START_NS}, &view);
  gboolean is_all_in_kernel = fw_program_place(program, filter) == FW_PLACE_KERNEL;

  fw_program_export(program, &bpf->bss->program);
  for (guint i = 0; i < N_SAMPLES; i++) {
    const TestSample *given = &samples[i];
    gboolean truth = expression_holds(expression, given);
    gboolean has_unknown_slots = i % 3 == 0;
    gboolean is_exact = is_all_in_kernel && !has_unknown_slots;
    FwValues values = given->sample.values;
    gboolean is_kept;

    /* In the kernel, a program serves one event, and every thread has a name and a group. */
    if (given->sample.event->index != 0 || !given->task.comm)
      continue;
    if (has_unknown_slots)
      hide_some_slots(&values, random);
    memcpy(&bpf->bss->given, &values, sizeof bpf->bss->given);
    is_kept = run_in_kernel();
    if (is_kept != truth && (is_exact || truth))
      g_error("the kernel says %d for sample %u and: %s", is_kept, i, text);
    if (is_exact)
      n_exact++;
    else if (!is_kept)
      n_dropped_in_doubt++;
  }
}

static void
test_kernel(void)
{
  if (skip_unless_root())
    return;
  bpf = evaluator__open_and_load();
  g_assert_nonnull(bpf);
  for_each_expression(check_kernel);
  g_assert_cmpuint(MIN(n_exact, n_dropped_in_doubt), >, 20000);
  evaluator__destroy(bpf);
}

static void
check_round_trips(const Expression *expression, const FwFilter *filter, const char *text,
                  GRand *random)
{
  g_autofree char *printed = fw_filter_print(filter);
  g_autoptr(FwFilter) again = fw_filter_parse(printed, NULL, NULL);
  g_autofree char *reprinted = fw_filter_print(again);
  g_autoptr(FwRow) rows = fw_rows_new(filter);
  g_autofree char *from_rows = fw_row_print(rows);

  g_assert_cmpstr(reprinted, ==, printed);
  g_assert_cmpstr(from_rows, ==, printed);
  check_evaluators(expression, again, printed, random);
}

static void
test_round_trips(void)
{
  for_each_expression(check_round_trips);
}

static void
append_reference_row(GString *table, const FwTerm *term)
{
  g_string_append_printf(table, "| `%s`", term->name);
  for (const char *const *alias = term->aliases; *alias; alias++)
    g_string_append_printf(table, ", `%s`", *alias);
  if (term->values) {
    for (const FwNamedValue *value = term->values; value->name; value++)
      if (!value->is_alias)
        g_string_append_printf(table, "%s%s", value == term->values ? " | `" : " ", value->name);
    g_string_append_c(table, '`');
  } else {
    g_string_append(table, term->kind == FW_KIND_TEXT ? " | text" : " | number");
  }
  g_string_append_printf(table, " | %s |\n", term->help);
}

/* On a difference, this prints the table that the page should have. */
static void
test_table_of_terms(void)
{
  g_autoptr(GString) table = g_string_new("| term | values | meaning |\n|---|---|---|\n");

  for (const FwTerm *term = fw_terms(); term->name; term++)
    append_reference_row(table, term);
  g_string_append_c(table, '\n');
  if (!strstr(shell("cat " SOURCE_ROOT "/docs/filters.md"), table->str))
    g_error("docs/filters.md should have this table:\n%s", table->str);
}

int
main(int argc, char **argv)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  FwWriter *writer;
  FwEvent *events[2];
  int status;

  support_init(&argc, &argv);
  shell("touch s");
  writer = fw_writer_new("s", FALSE, NULL);
  events[0] = fw_writer_add_event(writer, "a");
  events[1] = fw_writer_add_event(writer, "ab");
  fw_writer_set_meta(writer, FW_META_START, "%llu", WORLD_START_NS);
  for (guint i = 0; i < N_SAMPLES; i++) {
    test_sample_init(&samples[i], random, events);
    fw_writer_sink(writer)->add(fw_writer_sink(writer), &samples[i].sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
  profile = fw_session_load("s", NULL, NULL);
  g_assert_nonnull(profile);
  g_test_add_func("/filter/evaluators-agree", test_evaluators);
  g_test_add_func("/filter/kernel-agrees", test_kernel);
  g_test_add_func("/filter/round-trips", test_round_trips);
  g_test_add_func("/filter/table-of-terms", test_table_of_terms);
  status = support_run(NULL);
  fw_profile_unref(profile);
  fw_writer_free(writer);
  return status;
}
