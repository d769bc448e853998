/* A selection's baseline: another selection, perhaps of another profile, that it is compared with.
 * Any thread. */
#pragma once

#include "analysis/select/selection.h"

/* Gives a new @selection its baseline. With @by_share, the two count as equally large. */
void fw_selection_compare(FwSelection *selection, FwSelection *baseline, gboolean by_share);

/* Gives a new @selection one more @run for its side of a comparison. */
void fw_selection_add_run(FwSelection *selection, FwSelection *run);

/* The event of @profile that can be compared with @event: the one that has its name, or else any
 * clock if @event is a clock. */
const FwEvent *fw_comparable_event(const FwProfile *profile, const FwEvent *event, GError **error);

/* A cost in @run is multiplied by this to be in the unit of @selection. */
double fw_unit_factor(const FwSelection *selection, const FwSelection *run);

/* A cost in @run is multiplied by this before it is compared with one in @selection. When shares
 * are compared, that makes their totals equal. */
double fw_run_factor(const FwSelection *selection, const FwSelection *run);

static inline double
fw_baseline_factor(const FwSelection *selection)
{
  return fw_run_factor(selection, selection->baseline);
}

/* A printable line that says what the baseline is, by what tells it from @selection. */
char *fw_baseline_describe(const FwSelection *selection);

/* Lets that line name the file @path. Call it right after loading, before others use @profile. */
void fw_baseline_name_file(FwProfile *profile, const char *path);

/* Whether some thread is in both, as when one process was recorded twice. */
gboolean fw_profiles_share_threads(const FwProfile *a, const FwProfile *b);

/* What @filter, which is about @profile, means in @baseline. Threads and processes have other
 * numbers in another run, so a comparison such as `tid == 7` gets the number of that thread's
 * counterpart. */
FwFilter *fw_baseline_translate(const FwFilter *filter, const FwProfile *profile,
                                const FwProfile *baseline);
