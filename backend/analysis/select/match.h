/* Evaluates a filter over a profile's columns, one comparison at a time. A comparison of text is
 * made once for each task, symbol or stack, and not for each sample. Any thread. */
#pragma once

#include "analysis/select/wait-pieces.h"

#define FW_MATCH_WORDS(n_samples) (((gsize)(n_samples) + 63) / 64)

/* A bit for each sample. The bits beyond the last sample mean nothing. A wait matches if any
 * moment of it does. */
guint64 *fw_match(const FwProfile *profile, const FwFilter *filter);

/* The same, and it sets @parts to the FwWaitPieces that match, of the waits that a range of time
 * cuts through. */
guint64 *fw_match_with_parts(const FwProfile *profile, const FwFilter *filter, GArray **parts);

/* The same as fw_match(), for a caller that knows no filters, as the loader of sessions. */
guint64 *fw_match_any_filter(const FwProfile *profile, gconstpointer filter);
