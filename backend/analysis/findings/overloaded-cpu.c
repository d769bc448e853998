/* Threads that could run, but have no CPU.
 *
 * A thread is starved if that takes a good part of its wall time. This leaves out idle threads,
 * whose rare wakeups may each take longer than their work. The starved threads' waits must also be
 * a notable part of the time in which any thread could run. */
#include "analysis/findings/checks.h"
#include "analysis/findings/waiting.h"
#include "analysis/findings/words.h"

#define LEAST_STARVED_PERCENT 25
#define LEAST_OVERLOAD_PERCENT 10
#define LEAST_OVERLOAD_NS FW_MILLISECONDS(100)

static FwWeight
weigh_cpu_waits(const FwSelection *waits, gboolean *is_drawn)
{
  FwWeight weight = {0};

  for (guint32 i = 0; i < waits->n_samples; i++) {
    guint32 sample = waits->samples[i];

    if (fw_profile_wait_reason(waits->profile, sample) != FW_WAIT_CPU)
      continue;
    fw_weight_add(&weight, (FwWeight){.samples = 1, .cost = fw_selection_cost(waits, sample)});
    *is_drawn = *is_drawn || fw_profile_wait_is_drawn(waits->profile, sample);
  }
  return weight;
}

static void
add_overload(FwSearch *search, const FwSelection *waits, const FwWallTime *wall,
             const FwTimeSplit *starved, guint n_threads)
{
  gboolean is_drawn = FALSE;
  FwWeight weight = weigh_cpu_waits(waits, &is_drawn);
  g_autofree char *share = NULL;
  FwFinding finding = {
      .kind = "overloaded-cpu",
      .title = _("Overloaded CPU"),
      .evidence = fw_describe_evidence(waits, weight.samples),
      .advice = _("More threads want to run than there are CPUs for them. Look at other programs, "
                  "at the number of threads, and at limits on their CPUs."),
      .part = starved->waiting[FW_WAIT_CPU],
      .whole = fw_time_split_total(starved),
      .measure = fw_measure_of_wall_time(waits),
      .n_samples = weight.samples,
      .basis = is_drawn ? FW_BASIS_ESTIMATED : FW_BASIS_MEASURED,
      .rank = fw_rank_waiting(wall, starved->waiting[FW_WAIT_CPU]),
      .view = "waits",
      .filter = g_strdup("wait_reason == cpu"),
  };

  share = fw_describe_wall_share(&finding, n_threads);
  finding.sentence = g_strdup_printf(_("%s waits for a CPU."), share);
  fw_search_add(search, waits, finding);
}

void
fw_check_overloaded_cpu(FwSearch *search)
{
  FwSelection *waits = fw_search_waits(search);
  g_auto(FwWallTime) wall = {0};
  FwTimeSplit starved = {0};
  guint n_threads = 0;
  guint64 could_run;

  if (!waits || !FW_HAS(waits->profile->fields, FW_FIELD_WAIT_REASON))
    return;
  wall = fw_wall_time_measure(waits);
  if (!wall.is_whole)
    return;
  for (guint i = 0; i < wall.threads->len; i++) {
    const FwTimeSplit *thread = &g_array_index(wall.threads, FwTimeSplit, i);
    double share = fw_ratio(thread->waiting[FW_WAIT_CPU], fw_time_split_total(thread));

    if (100 * share >= LEAST_STARVED_PERCENT) {
      fw_time_split_add(&starved, thread);
      n_threads++;
    }
  }
  could_run = wall.all.running + wall.all.unsampled + wall.all.waiting[FW_WAIT_CPU];
  if (starved.waiting[FW_WAIT_CPU] >= LEAST_OVERLOAD_NS &&
      100 * fw_ratio(starved.waiting[FW_WAIT_CPU], could_run) >= LEAST_OVERLOAD_PERCENT)
    add_overload(search, waits, &wall, &starved, n_threads);
  else
    fw_search_remark(search, FW_OUTCOME_CLEAR, _("The threads lose little time waiting for one."));
}
