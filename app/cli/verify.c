/* Each trial records one workload of app/demo/known.c from one source. What must be true of the
 * session is a list of claims, each of which is two filters: of the samples that match the first,
 * so many must match the second too. A claim about too few samples stays open, and does not pass.
 */
#include "cli/verify.h"

#include "analysis/select/selection.h"
#include "cli/trial.h"
#include "filter/program.h"
#include "protocol/bus.h"

#include <stdio.h>
#include <sys/utsname.h>

/* For a share to mean something. */
#define FEWEST_SAMPLES 30
/* In cycles. With Intel's lowest threshold, hits in L1 are sampled too. */
#define ANY_LOAD_LATENCY 3

typedef struct {
  const char *text; /* untranslated; NULL ends a list */
  const char *among, *are;
  guint least_percent, most_percent; /* a most of 0 stands for 100 */
  guint exactly;                     /* if not 0, so many are among them, and all must match */
} Claim;

#define NEAR_LOADS "symbol == \"chase_near\", mem_op == load"
#define FAR_LOADS "symbol == \"chase_far\", mem_op == load"

static const Claim time_claims[] = {
    {.text = N_("stacks are whole without frame pointers"),
     .among = "symbol == \"spin\"",
     .are = "path ~ \"*;main;divide_time;heavy;spin\" || path ~ \"*;main;divide_time;light;spin\"",
     .least_percent = 98},
    {.text = N_("three quarters of the time are below the right caller"),
     .among = "symbol == \"spin\"",
     .are = "stack == \"heavy\"",
     .least_percent = 65,
     .most_percent = 85},
    {0},
};

static const Claim address_claims[] = {
    {.text = N_("loads are in the right array"),
     .among = "symbol == \"chase_far\", mem_op != store",
     .are = "data_object == \"far_nodes\"",
     .least_percent = 90},
    {.text = N_("stores are in the right array"),
     .among = "symbol == \"write_words\", mem_op == store",
     .are = "data_object == \"written\"",
     .least_percent = 90},
    {.text = N_("their stacks are whole"),
     .among = "symbol == \"chase_far\"",
     .are = "stack == \"use_memory\", stack == \"main\", stack != \"" FW_UNCERTAIN "\"",
     .least_percent = 95},
    {0},
};

static const Claim level_claims[] = {
    {.text = N_("a chain of 8 KiB is served from L1"),
     .among = NEAR_LOADS,
     .are = "mem_lvl == l1",
     .least_percent = 90},
    {.text = N_("a chain of 64 MiB is served from beyond L2"),
     .among = FAR_LOADS,
     .are = "mem_lvl != l1, mem_lvl != l2, mem_lvl != na",
     .least_percent = 80},
    {0},
};

static const Claim latency_claims[] = {
    {.text = N_("its loads take more than 30 cycles"),
     .among = FAR_LOADS,
     .are = "weight > 30",
     .least_percent = 80},
    {0},
};

#define BEYOND_L1 "mem_op == load, mem_lvl != l1"

static const Claim level_filter_claims[] = {
    {.text = N_("only the long chain’s loads pass a filter on the level"),
     .among = "symbol ~ \"chase_*\"",
     .are = "symbol == \"chase_far\"",
     .least_percent = 90},
    {0},
};

/* It keeps every other stretch of the workload's array. */
#define ODD_STRETCH "addr & 0x10000"

static const Claim fault_claims[] = {
    {.text = N_("a filter keeps half of 64 faults"),
     .among = "symbol == \"touch_pages\", data_object == \"fresh\"",
     .are = ODD_STRETCH,
     .exactly = 32},
    {0},
};

static const Claim watch_claims[] = {
    {.text = N_("every write is seen"),
     .among = "",
     .are = "data_object == \"stock\"",
     .exactly = 102},
    {.text = N_("the two bad values are blamed on their writer"),
     .among = "value < 0",
     .are = "symbol == \"rogue\", old_value == 50 || old_value == 100",
     .exactly = 2},
    {0},
};

typedef enum { ALWAYS, WITH_COUNTERS, WITH_HARDWARE, WITH_HARDWARE_FILTER, WITH_SIMULATOR } Need;

#define MAX_CLAIM_LISTS 3

typedef struct {
  const char *name;
  Need need;
  const char *workload;
  const char *event, *watch; /* if both are NULL, @memory is recorded */
  FwMemorySource memory;
  const char *filter; /* which the kernel must run; or NULL */
  const Claim *claims[MAX_CLAIM_LISTS];
} Trial;

static const Trial trials[] = {
    {.name = "cpu-clock", .workload = "time", .event = "cpu-clock", .claims = {time_claims}},
    {.name = "cycles",
     .need = WITH_COUNTERS,
     .workload = "time",
     .event = "cycles",
     .claims = {time_claims}},
    {.name = "--mem=hardware",
     .need = WITH_HARDWARE,
     .workload = "memory",
     .memory = FW_MEMORY_HARDWARE,
     .claims = {address_claims, level_claims, latency_claims}},
    {.name = "--mem=hardware --filter",
     .need = WITH_HARDWARE_FILTER,
     .workload = "memory",
     .memory = FW_MEMORY_HARDWARE,
     .filter = BEYOND_L1,
     .claims = {level_filter_claims}},
    {.name = "--mem=decoded",
     .workload = "memory",
     .memory = FW_MEMORY_DECODED,
     .claims = {address_claims}},
    {.name = "--mem=simulated",
     .need = WITH_SIMULATOR,
     .workload = "memory",
     .memory = FW_MEMORY_SIMULATED,
     .claims = {address_claims, level_claims}},
    {.name = "--mem=faults",
     .workload = "faults",
     .memory = FW_MEMORY_FAULTS,
     .filter = ODD_STRETCH,
     .claims = {fault_claims}},
    {.name = "--watch", .workload = "watch", .watch = "stock", .claims = {watch_claims}},
};

static gboolean
is_met(Need need, const GPtrArray *pmus)
{
  struct utsname kernel;
  const char *reason;

  uname(&kernel);
  switch (need) {
  case WITH_COUNTERS:
    return fw_pmus_have_core(pmus);
  case WITH_HARDWARE:
    return fw_memory_choose(pmus, &reason) == FW_MEMORY_HARDWARE;
  case WITH_HARDWARE_FILTER:
    return is_met(WITH_HARDWARE, pmus) &&
           FW_HAS(fw_kernel_fields(kernel.release), FW_FIELD_MEM_LVL);
  case WITH_SIMULATOR:
    return fw_plan_can_simulate(NULL);
  default:
    return TRUE;
  }
}

static gboolean
add_events(FwPlan *plan, const Trial *trial, const GPtrArray *pmus, GError **error)
{
  if (trial->event)
    return fw_plan_add_events(plan, trial->event, pmus, error);
  if (trial->watch)
    return fw_plan_add_watch(plan, trial->watch, error);
  if (trial->memory == FW_MEMORY_SIMULATED)
    plan->caches = g_strdup("32K,256K,4M");
  return fw_plan_add_memory(plan, trial->memory, ANY_LOAD_LATENCY, pmus, error);
}

static FwProfile *
record(const Trial *trial, const GPtrArray *pmus, FwOutcome *outcome, GError **error)
{
  g_autofree char *program = fw_program_path("flamewatch-known");
  const char *argv[] = {program, trial->workload, NULL};
  g_autoptr(FwPlan) plan = fw_plan_new();
  GPtrArray *events = plan->request->events;
  FwProfile *profile = NULL;

  if (!add_events(plan, trial, pmus, error))
    return NULL;
  for (guint i = 0; trial->filter && i < events->len; i++)
    if (!fw_plan_add_filter(events->pdata[i], trial->filter, error))
      return NULL;
  fw_record_trial(plan, argv, outcome, &profile, error);
  return profile;
}

/* Over all events, because loads and stores may have one each. */
static FwWeight
weigh(FwProfile *profile, const char *filter_text)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(filter_text, NULL, NULL);
  FwWeight sum = {0};

  g_assert(filter);
  for (guint i = 0; i < profile->events->len; i++) {
    g_autoptr(FwSelection) selection = fw_selection_new(profile, filter, profile->events->pdata[i]);

    fw_weight_add(&sum, (FwWeight){.samples = selection->n_samples, .cost = selection->cost});
  }
  return sum;
}

static void
print_line(const char *verdict, const Trial *trial, const char *claim, const char *figure)
{
  printf("%-8s %s: %s (%s)\n", verdict, trial->name, claim, figure);
}

static gboolean
print_result(const Trial *trial, gboolean is_right, const char *claim, const char *figure)
{
  print_line(is_right ? _("right") : _("wrong"), trial, claim, figure);
  return is_right;
}

static gboolean
check_claim(const Trial *trial, const Claim *claim, FwProfile *profile)
{
  g_autofree char *both = fw_filter_join(claim->among, claim->are);
  FwWeight whole = weigh(profile, claim->among);
  FwWeight part = weigh(profile, both);
  double percent = whole.cost > 0 ? 100.0 * (double)part.cost / (double)whole.cost : 0;
  g_autofree char *figure = NULL;
  gboolean is_right;

  if (claim->exactly) {
    is_right = whole.samples == claim->exactly && part.samples == claim->exactly;
    figure = g_strdup_printf(_("%u of %u samples"), (guint)part.samples, (guint)whole.samples);
  } else if (whole.samples < FEWEST_SAMPLES) {
    g_autofree char *count = g_strdup_printf(
        ngettext("only %u sample", "only %u samples", whole.samples), (guint)whole.samples);

    print_line(_("unproven"), trial, _(claim->text), count);
    return FALSE;
  } else {
    is_right = percent >= claim->least_percent &&
               (claim->most_percent == 0 || percent <= claim->most_percent);
    figure = g_strdup_printf(_("%.1f%% of %u samples"), percent, (guint)whole.samples);
  }
  return print_result(trial, is_right, _(claim->text), figure);
}

static gboolean
check_filter(const Trial *trial, const FwOutcome *outcome)
{
  FwCounts counts = fw_status_total(outcome->status);
  g_autofree char *figure = g_strdup_printf(_("%u of %u samples"), (guint)counts.filtered_in_kernel,
                                            (guint)counts.filtered);

  return print_result(trial, counts.filtered > 0 && counts.filtered_in_kernel == counts.filtered,
                      _("BPF drops what does not pass"), figure);
}

static gboolean
run_trial(const Trial *trial, const GPtrArray *pmus, GError **error)
{
  g_auto(FwOutcome) outcome = {0};
  g_autoptr(FwProfile) profile = record(trial, pmus, &outcome, error);
  gboolean is_right = TRUE;

  if (!profile)
    return FALSE;
  for (guint i = 0; i < MAX_CLAIM_LISTS && trial->claims[i]; i++)
    for (const Claim *claim = trial->claims[i]; claim->text; claim++)
      if (!check_claim(trial, claim, profile))
        is_right = FALSE;
  if (trial->filter && !check_filter(trial, &outcome))
    is_right = FALSE;
  return is_right;
}

gboolean
fw_verify(const GPtrArray *pmus)
{
  gboolean all_are_right = TRUE;

  for (guint i = 0; i < G_N_ELEMENTS(trials); i++) {
    const Trial *trial = &trials[i];
    g_autoptr(GError) error = NULL;

    if (!is_met(trial->need, pmus)) {
      printf("%-8s %s\n", _("absent"), trial->name);
      continue;
    }
    if (!run_trial(trial, pmus, &error))
      all_are_right = FALSE;
    if (error)
      printf("%-8s %s: %s\n", _("failed"), trial->name, error->message);
    (void)fflush(stdout);
    /* The user is not asked for the same password again. */
    if (g_error_matches(error, FW_ERROR, FW_ERROR_DISMISSED) ||
        g_error_matches(error, FW_ERROR, FW_ERROR_UNANSWERED))
      break;
  }
  return all_are_right;
}
