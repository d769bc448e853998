/* The words of a chart of the heap. All results are printable. Any thread. */
#pragma once

#include "analysis/heap/live-bytes.h"

/* Such as "12.5 MiB", after "≈" if it is an estimate. */
char *fw_heap_format_bytes(const FwProfile *profile, guint64 bytes);

/* Such as "900 blocks", in the same way. */
char *fw_heap_format_blocks(const FwProfile *profile, guint64 n_blocks);

/* A moment on the perf clock, in seconds since the start, down to milliseconds. */
char *fw_heap_format_moment(const FwProfile *profile, guint64 time_ns);

/* As much of the name of a band's site as tells it from the other bands. */
char *fw_heap_band_label(const FwLiveBytes *live, guint band);

/* Lines about @band, and its part of what is @held, unless that is NULL. FW_OTHER_BAND stands for
 * @n_others sites. */
char *fw_heap_explain_band(const FwLiveBytes *live, guint band, guint n_others,
                           const FwHeldBytes *held);

/* Lines about all that is @held, and the resident size then. */
char *fw_heap_explain_moment(const FwLiveBytes *live, const FwHeldBytes *held);

/* The last resident size that was measured up to @time_ns. 0 if there is none, and after the last.
 */
guint64 fw_heap_resident_at(const FwLiveBytes *live, guint64 time_ns);
