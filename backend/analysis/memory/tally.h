/* The sums that every memory table shows for a set of samples, and their columns. Any thread.
 *
 * Counts are counts of samples. Shares and means go by cost, because one sample may stand for many
 * more accesses than another. */
#pragma once

#include "analysis/memory/access.h"
#include "analysis/tables/table.h"

/* The makings of a mean latency, in which each sample counts as often as its period says. */
typedef struct {
  double cycles;   /* the sum of latency × period, which could overflow an integer */
  guint64 periods; /* this and @samples are only of samples that have a latency */
  guint32 samples;
} FwLatencySum;

static inline void
fw_latency_sum_add(FwLatencySum *sum, guint64 latency, guint64 period)
{
  if (latency == 0)
    return;
  sum->cycles += (double)latency * (double)period;
  sum->periods += period;
  sum->samples++;
}

/* In cycles; 0 if no latency was measured. */
static inline double
fw_latency_sum_mean(const FwLatencySum *sum)
{
  return sum->periods > 0 ? sum->cycles / (double)sum->periods : 0;
}

typedef struct {
  FwWeight all;
  FwWeight hitm;
  guint32 accesses[FW_N_ACCESSES]; /* samples */
  FwLatencySum latency;
} FwTally;

static inline void
fw_tally_add(FwTally *tally, const FwSelection *selection, guint32 sample)
{
  const FwProfile *profile = selection->profile;
  guint64 data_src = fw_profile_data_src(profile, sample);
  FwWeight weight = {.samples = 1, .cost = fw_selection_cost(selection, sample)};

  fw_weight_add(&tally->all, weight);
  if (fw_is_hitm(data_src))
    fw_weight_add(&tally->hitm, weight);
  tally->accesses[fw_access_class(data_src)]++;
  fw_latency_sum_add(&tally->latency, fw_profile_latency(profile, sample),
                     fw_profile_cost(profile, sample));
}

/* clang-format off */

/* What only the hardware measures stays empty for other sources. */
#define FW_TALLY_COLUMNS                                                                           \
  {.key = "samples", .title = N_("Samples"), .type = FW_CELL_COUNT},                               \
  {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},                                 \
  {.key = "loads", .title = N_("Loads"), .type = FW_CELL_COUNT, .needs = FW_BIT(DATA_SRC)},        \
  {.key = "stores", .title = N_("Stores"), .type = FW_CELL_COUNT, .needs = FW_BIT(DATA_SRC)},      \
  {.key = "hitm", .title = N_("HITM"), .type = FW_CELL_COUNT,                                      \
   .needs = FW_BIT(WEIGHT) | FW_BIT(PREFETCHED)},                                                  \
  {.key = "with_latency", .type = FW_CELL_COUNT},                                                  \
  {.key = "mean_latency", .title = N_("Mean Cycles"), .type = FW_CELL_REAL, .needs = FW_BIT(WEIGHT)}

/* The cost behind the share. These stand apart from the others, so that readers of CSV who count
 * columns find those where they expect them. */
#define FW_TALLY_COST_COLUMNS                                                                      \
  {.key = "cost", .type = FW_CELL_COST},                                                           \
  {.key = "unit", .type = FW_CELL_TEXT}

/* clang-format on */

/* These fill the cells of the two sets of columns. They return the cell after their own. */
FwCell *fw_tally_put(const FwTally *tally, const FwSelection *selection, FwCell *cells);
FwCell *fw_tally_put_cost(const FwTally *tally, const FwSelection *selection, FwCell *cells);
