/* Random filters over random samples: every evaluator against the naive one. */
#include "tests/filter/world.h"
#include "tests/support/support.h"

#include "analysis/select/match.h"
#include "filter/program.h"
#include "filter/rows.h"
#include "session/session.h"
#include "session/writer.h"

#include "tests/filter/evaluate.skel.h"

#include <bpf/bpf.h>

#define SEED 20240229
#define N_SPECIMENS 300
#define N_QUESTIONS 1500

static Specimen specimens[N_SPECIMENS];
static FwProfile *profile;

typedef void (*Check)(const Question *question, const FwFilter *filter, const char *text,
                      GRand *random);

static void
for_each_question(Check check)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

  for (guint i = 0; i < N_QUESTIONS; i++) {
    g_autoptr(Question) question = question_new(random, i % 7);
    g_autofree char *text = question_spell(question, random);
    g_autoptr(GError) error = NULL;
    g_autoptr(FwFilter) filter = fw_filter_parse_marked(text, &error);

    g_assert_no_error(error);
    check(question, filter, text, random);
  }
}

static guint n_kept, n_dropped;

static void
check_evaluators(const Question *question, const FwFilter *filter, const char *text, GRand *random)
{
  g_autofree guint64 *bits = fw_match(profile, filter);
  g_autoptr(FwProgram) program = fw_program_new(filter, (FwBasis){WORLD_START_NS}, NULL);

  for (guint i = 0; i < N_SPECIMENS; i++) {
    gboolean truth = question_holds(question, &specimens[i]);

    ++*(truth ? &n_kept : &n_dropped);
    if (FW_HAS(bits[i / 64], i % 64) != truth ||
        fw_program_may_keep(program, &specimens[i].sample, TRUE) != truth ||
        (truth && !fw_program_may_keep(program, &specimens[i].sample, FALSE)))
      g_error("sample %u should be %d for: %s", i, truth, text);
  }
}

static void
test_evaluators(void)
{
  for_each_question(check_evaluators);
  g_assert_cmpuint(MIN(n_kept, n_dropped), >, N_SPECIMENS * N_QUESTIONS / 4);
}

static struct evaluator *bpf;
static guint n_exact, n_dropped_in_doubt;

static void
check_kernel(const Question *question, const FwFilter *filter, const char *text, GRand *random)
{
  g_autoptr(GHashTable) cgroups = world_cgroups();
  FwKernelView view = {fw_kernel_fields(g_rand_int_range(random, 0, 4) ? "6.8.0" : "5.15.0"), "a",
                       cgroups};
  g_autoptr(FwProgram) program = fw_program_new(filter, (FwBasis){WORLD_START_NS}, &view);

  fw_program_export(program, &bpf->bss->program);
  for (guint i = 0; i < N_SPECIMENS; i++) {
    const Specimen *specimen = &specimens[i];
    gboolean truth = question_holds(question, specimen),
             is_exact = fw_program_place(program, filter) == FW_PLACE_KERNEL && i % 3 != 0;
    FwValues *given = &bpf->bss->given;
    struct bpf_test_run_opts run = {sizeof run};

    /* In the kernel, a program serves one event, and every thread has a name and a group. */
    if (specimen->sample.event->index != 0 || !specimen->task.comm)
      continue;
    *given = specimen->sample.values;
    given->unknown = i % 3 ? 0 : g_rand_int(random);
    given->unknown &= g_rand_int(random);
    for (guint slot = 0; slot < FW_N_SLOTS; slot++)
      given->slot[slot] = FW_HAS(given->unknown, slot) ? g_rand_int(random) : given->slot[slot];
    g_assert_cmpint(bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.evaluate), &run), ==, 0);
    if (is_exact ? (gboolean)run.retval != truth : truth && !run.retval)
      g_error("the kernel says %u for sample %u and: %s", run.retval, i, text);
    n_exact += is_exact;
    n_dropped_in_doubt += !is_exact && !run.retval;
  }
}

static void
test_kernel(void)
{
  if (skip_unless_root())
    return;
  bpf = evaluator__open_and_load();
  g_assert_nonnull(bpf);
  for_each_question(check_kernel);
  g_assert_cmpuint(MIN(n_exact, n_dropped_in_doubt), >, 20000);
  evaluator__destroy(bpf);
}

static void
check_round_trips(const Question *question, const FwFilter *filter, const char *text, GRand *random)
{
  g_autofree char *printed = fw_filter_print(filter);
  g_autoptr(FwFilter) again = fw_filter_parse(printed, NULL, NULL);
  g_autofree char *reprinted = fw_filter_print(again);
  g_autoptr(FwRow) rows = fw_rows_new(filter);
  g_autofree char *from_rows = fw_row_print(rows);

  g_assert_cmpstr(reprinted, ==, printed);
  g_assert_cmpstr(from_rows, ==, printed);
  check_evaluators(question, again, printed, random);
}

static void
test_round_trips(void)
{
  for_each_question(check_round_trips);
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
  for (guint i = 0; i < N_SPECIMENS; i++) {
    specimen_init(&specimens[i], random, events);
    fw_writer_sink(writer)->add(fw_writer_sink(writer), &specimens[i].sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL) && (profile = fw_session_load("s", NULL, NULL)));
  g_test_add_func("/filter/evaluators-agree", test_evaluators);
  g_test_add_func("/filter/kernel-agrees", test_kernel);
  g_test_add_func("/filter/round-trips", test_round_trips);
  status = support_run(NULL);
  fw_profile_unref(profile);
  fw_writer_free(writer);
  return status;
}
