/* The bytes that a selection's blocks hold over time, in bands: one for each of the largest sites,
 * and one for all the others. Times are on the perf clock.
 *
 * Making it is linear in the samples. After that, a question about a moment or a stretch of time is
 * quick enough to be asked for each pixel of each frame. It never changes, so any thread may read
 * it, and it is reference counted. */
#pragma once

#include "analysis/heap/sites.h"

#define FW_MAX_SITE_BANDS 7
#define FW_OTHER_BAND FW_MAX_SITE_BANDS
#define FW_N_BANDS (FW_MAX_SITE_BANDS + 1)

typedef struct {
  guint64 time_ns;
  guint64 total;
  guint64 bytes[FW_N_BANDS];
} FwHeldBytes;

typedef struct {
  FwHeapSites *sites;

  /* The sites that held the most, each at its own best moment. The largest is first. */
  const FwHeapSite *bands[FW_MAX_SITE_BANDS];
  guint n_bands;
  guint n_other_sites; /* that ever held anything */
  /* The numbers of those bands from the bottom up. Steady ones are low, so that they lie flat. */
  guint8 stacking[FW_MAX_SITE_BANDS];

  /* FwResidentSize in time order: the sums over the processes that have selected blocks. */
  GArray *resident;

  /* Private */
  struct FwHeapStep *steps;
  struct FwHeapChunk *chunks;
  gsize n_steps;
} FwLiveBytes;

/* It uses only the filter of @selection. The profile must have a heap. */
FwLiveBytes *fw_live_bytes_new(FwSelection *selection);
FwLiveBytes *fw_live_bytes_ref(FwLiveBytes *live);
void fw_live_bytes_unref(FwLiveBytes *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwLiveBytes, fw_live_bytes_unref)

FwHeldBytes fw_live_bytes_at(const FwLiveBytes *live, guint64 time_ns);

/* The first moment with the most bytes, from @from_ns up to but without @to_ns. So a peak shows in
 * its pixel, however short it is. If no time lies between the two, it is the moment @from_ns. */
FwHeldBytes fw_live_bytes_highest(const FwLiveBytes *live, guint64 from_ns, guint64 to_ns);

/* The blocks that were never freed. They are of no one moment, so the time is the recording's end.
 */
FwHeldBytes fw_live_bytes_never_freed(const FwLiveBytes *live);

/* Of the moments from @time_ns up to but without @limit_ns at which the same blocks are held, the
 * one whose time since the start has the fewest digits. */
guint64 fw_live_bytes_round_time(const FwLiveBytes *live, guint64 time_ns, guint64 limit_ns);

/* How many of @live->resident were measured before @time_ns. */
guint fw_live_bytes_count_resident(const FwLiveBytes *live, guint64 time_ns);
