/* How the cost of a set of samples is divided among the memory levels, and the table cell that
 * shows it. Any thread. */
#pragma once

#include "analysis/memory/access.h"
#include "analysis/tables/table.h"

/* A zeroed struct is an empty mix. */
typedef struct FwLevelMix {
  guint64 costs[FW_N_TIERS];
  const char *text, *brief; /* NULL until fw_level_mix_keep_text() */
} FwLevelMix;

static inline void
fw_level_mix_add(FwLevelMix *mix, const FwSelection *selection, guint32 sample)
{
  mix->costs[fw_profile_tier(selection->profile, sample)] += fw_selection_cost(selection, sample);
}

guint64 fw_level_mix_total(const FwLevelMix *mix);

/* A miss is served from beyond L1, and no prefetcher would hide it. */
gboolean fw_tier_is_miss(FwTier tier);
guint64 fw_level_mix_misses(const FwLevelMix *mix);

/* A number to order mixes by, which grows with the misses and with how far they went. It is not a
 * latency, and is never shown. */
double fw_level_mix_rank(const FwLevelMix *mix);

/* Such as "L1 90.0%, RAM 10.0%", or NULL if no level is known. */
char *fw_level_mix_describe(const FwLevelMix *mix);

/* Gives a complete @mix its texts, which live as long as @table. */
void fw_level_mix_keep_text(FwLevelMix *mix, FwTable *table);

/* For a column of FW_CELL_LEVELS. It is empty if @mix is NULL or has no text. @mix must live as
 * long as the table. */
FwCell fw_level_mix_cell(const FwLevelMix *mix);

/* For a column of FW_CELL_REAL: the cost of the misses. It is empty when the cell above is. */
FwCell fw_level_mix_misses_cell(const FwLevelMix *mix);
