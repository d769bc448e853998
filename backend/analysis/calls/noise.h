/* Tells a change of cost from noise. Each side of a comparison is one or more runs of a program.
 * Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef enum { FW_BEFORE, FW_AFTER, FW_N_SIDES } FwSide;

/* Here and below, @selection has a baseline. Run 0 is the baseline, or @selection itself. */
guint fw_count_runs(const FwSelection *selection, FwSide side);
FwSelection *fw_get_run(const FwSelection *selection, FwSide side, guint index);

/* What one sample adds to the variance of any sum that it is a part of. */
double fw_sample_variance(const FwSelection *run, guint32 sample);

/* What one function, call or total cost in the runs of one side. It starts as zeros. */
typedef struct {
  double costs, squared_costs, sampling_variances;
} FwRunSums;

/* A run in which it cost nothing need not be added. @factor is from fw_run_factor(). */
void fw_run_sums_add(FwRunSums *sums, guint64 cost, double sampling_variance, double factor);

/* In the unit of the selection's own event. */
typedef struct {
  double before, after; /* the means of the runs */
  double margin;        /* their difference is within this of the truth, 95 times in 100 */
} FwChange;

FwChange fw_change_estimate(const FwSelection *selection, const FwRunSums sums[FW_N_SIDES]);

/* FALSE for single imported files that do not tell how they were sampled. */
gboolean fw_has_margins(const FwSelection *selection);

/* That of all selected samples. It takes a pass over them. */
FwChange fw_total_change(const FwSelection *selection);

static inline double
fw_change_size(FwChange change)
{
  return change.after - change.before;
}

static inline gboolean
fw_change_is_noise(FwChange change)
{
  return ABS(fw_change_size(change)) <= change.margin;
}
