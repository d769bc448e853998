/* Two things make equal programs differ.
 *
 * Sampling error. A sample of cost c stands for itself and for others like it, and was taken with
 * a chance p of its own size over c. Such a sample adds c²(1 − p) to the variance of a sum, which
 * is the Horvitz-Thompson estimate. So a wait or a block that is always kept adds nothing. A
 * timer's ticks are more regular than chance, so for those the figure errs on the large side.
 *
 * Noise from run to run, as from a busy machine. Only several runs can show it. Their spread gives
 * Welch's interval for the difference of two means. That includes the sampling error, but a few
 * runs can agree by luck, so the margin is never less than the sampling error alone. */
#include "analysis/calls/noise.h"

#include "analysis/calls/baseline.h"
#include "analysis/memory/access.h"
#include "analysis/select/blocks.h"

#include <math.h>

/* A normal variable is within so many standard deviations of its mean 95 times in 100. */
#define Z_95 1.959964

static const FwSelection *
first_run(const FwSelection *selection, FwSide side)
{
  return side == FW_BEFORE ? selection->baseline : selection;
}

guint
fw_count_runs(const FwSelection *selection, FwSide side)
{
  const GPtrArray *others = first_run(selection, side)->other_runs;

  return 1 + (others ? others->len : 0);
}

FwSelection *
fw_get_run(const FwSelection *selection, FwSide side, guint index)
{
  const FwSelection *first = first_run(selection, side);

  return index == 0 ? (FwSelection *)first : first->other_runs->pdata[index - 1];
}

/* How much of its period a sample is itself. */
static guint64
own_size(const FwProfile *profile, guint32 sample)
{
  if (fw_profile_has(profile, sample, FW_FIELD_DURATION))
    return fw_profile_value(profile, sample, FW_FIELD_DURATION);
  return 1;
}

double
fw_sample_variance(const FwSelection *run, guint32 sample)
{
  const FwProfile *profile = run->profile;
  double cost = (double)fw_selection_cost(run, sample);
  guint64 period = fw_profile_cost(profile, sample);
  guint64 size = own_size(profile, sample);

  /* An imported sum is of many samples. It is the only kind whose event's period is not its own. */
  if (profile->is_summed)
    return cost * (double)run->event->period;
  if (profile->heap && fw_profile_event_index(profile, sample) == profile->heap->index)
    return fw_block_variance(profile, sample, fw_selection_cost(run, sample));
  if (size >= period)
    return 0;
  return cost * cost * (1 - (double)size / (double)period);
}

void
fw_run_sums_add(FwRunSums *sums, guint64 cost, double sampling_variance, double factor)
{
  double scaled = factor * (double)cost;

  sums->costs += scaled;
  sums->squared_costs += scaled * scaled;
  sums->sampling_variances += factor * factor * MAX(sampling_variance, 0);
}

/* What takes the place of Z_95 when the deviation is itself estimated. */
static double
student_t_95(double degrees_of_freedom)
{
  static const double exact[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
  /* Rounding must not take a whole number down to the next. */
  guint whole = (guint)MAX(degrees_of_freedom + 1e-6, 1);
  double z = Z_95;

  if (whole <= G_N_ELEMENTS(exact))
    return exact[whole - 1];
  /* The first terms of the Cornish-Fisher expansion, which are right to a part in a thousand. */
  return z + (pow(z, 3) + z) / (4.0 * whole) +
         (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96.0 * whole * whole);
}

static double
variance_between_runs(const FwRunSums *sums, double n_runs)
{
  return MAX(sums->squared_costs - sums->costs * sums->costs / n_runs, 0) / (n_runs - 1);
}

static double
margin_from_spread(const FwRunSums sums[FW_N_SIDES], const double n_runs[FW_N_SIDES])
{
  double before, after; /* the variances of the two means */

  if (n_runs[FW_BEFORE] == 1 && n_runs[FW_AFTER] == 1)
    return 0;
  /* A single run is taken to vary as those of the other side do. */
  if (n_runs[FW_BEFORE] == 1 || n_runs[FW_AFTER] == 1) {
    FwSide side = n_runs[FW_BEFORE] == 1 ? FW_AFTER : FW_BEFORE;
    double variance = variance_between_runs(&sums[side], n_runs[side]);

    return student_t_95(n_runs[side] - 1) * sqrt(variance + variance / n_runs[side]);
  }
  before = variance_between_runs(&sums[FW_BEFORE], n_runs[FW_BEFORE]) / n_runs[FW_BEFORE];
  after = variance_between_runs(&sums[FW_AFTER], n_runs[FW_AFTER]) / n_runs[FW_AFTER];
  if (before + after == 0)
    return 0;
  return sqrt(before + after) *
         student_t_95(pow(before + after, 2) / (pow(before, 2) / (n_runs[FW_BEFORE] - 1) +
                                                pow(after, 2) / (n_runs[FW_AFTER] - 1)));
}

FwChange
fw_change_estimate(const FwSelection *selection, const FwRunSums sums[FW_N_SIDES])
{
  double n_runs[FW_N_SIDES];
  double sampling_variance = 0;

  for (FwSide side = 0; side < FW_N_SIDES; side++) {
    n_runs[side] = fw_count_runs(selection, side);
    sampling_variance += sums[side].sampling_variances / (n_runs[side] * n_runs[side]);
  }
  return (FwChange){
      .before = sums[FW_BEFORE].costs / n_runs[FW_BEFORE],
      .after = sums[FW_AFTER].costs / n_runs[FW_AFTER],
      .margin = fmax(Z_95 * sqrt(sampling_variance), margin_from_spread(sums, n_runs)),
  };
}

typedef struct {
  double all, selected, variance, largest;
} Level;

/* The simulator takes one access from each stretch of a level, so a whole level's sum is off only
 * by the few stretches that were cut short. A part of a level is as uncertain as its share. */
static double
variance_of_simulation(const FwSelection *run)
{
  const double cut_stretches = 16, variance_of_cut = 0.25;
  const FwProfile *profile = run->profile;
  Level levels[FW_N_TIERS] = {0};
  double variance = 0;

  for (guint32 i = 0; fw_goes_on(i, profile->n_samples); i++)
    if (fw_profile_event_index(profile, i) == run->event->index)
      levels[fw_profile_tier(profile, i)].all += (double)fw_profile_cost(profile, i);
  for (guint32 i = 0; fw_goes_on(i, run->n_samples); i++) {
    Level *level = &levels[fw_profile_tier(profile, run->samples[i])];
    double own = fw_sample_variance(run, run->samples[i]);

    level->selected += (double)fw_profile_cost(profile, run->samples[i]);
    level->variance += own;
    level->largest = fmax(level->largest, own);
  }
  for (const Level *level = levels; level < levels + FW_N_TIERS; level++)
    if (level->selected > 0)
      variance += fmin(level->variance, level->variance * (1 - level->selected / level->all) +
                                            cut_stretches * variance_of_cut * level->largest);
  return variance;
}

static double
variance_of_total(const FwSelection *run)
{
  double variance = 0;

  /* After a filter at recording time, the sums of whole levels are not known. */
  if (fw_event_is_simulated(run->event) && !run->event->filter)
    return variance_of_simulation(run);
  for (guint32 i = 0; fw_goes_on(i, run->n_samples); i++)
    variance += fw_sample_variance(run, run->samples[i]);
  return variance;
}

gboolean
fw_has_margins(const FwSelection *selection)
{
  if (selection->other_runs || selection->baseline->other_runs)
    return TRUE;
  for (FwSide side = 0; side < FW_N_SIDES; side++) {
    const FwSelection *run = first_run(selection, side);

    if (run->profile->is_summed && run->event->period == 0)
      return FALSE;
  }
  return TRUE;
}

FwChange
fw_total_change(const FwSelection *selection)
{
  FwRunSums sums[FW_N_SIDES] = {0};

  for (FwSide side = 0; side < FW_N_SIDES; side++) {
    for (guint index = 0; index < fw_count_runs(selection, side); index++) {
      const FwSelection *run = fw_get_run(selection, side, index);

      fw_run_sums_add(&sums[side], run->cost, variance_of_total(run),
                      fw_unit_factor(selection, run));
    }
  }
  return fw_change_estimate(selection, sums);
}
