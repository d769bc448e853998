/* Cuts waits where a filter's ranges of time begin and end. Any thread.
 *
 * A sample is an instant, but a wait lasts. `time in 1s..2s` holds for some moments of a wait that
 * lasts from 0 s to 5 s, and the wait should count for just those. Between two neighbouring bounds
 * of a filter, none of its comparisons changes its answer. So a wait that crosses a bound is cut
 * into pieces there, and each piece is matched as a sample of its own. A thread has at most one
 * wait at any moment, so the pieces are few. */
#pragma once

#include "filter/filter.h"
#include "model/profile.h"

typedef struct {
  guint32 sample;
  guint64 start_ns, end_ns; /* on the perf clock */
} FwWaitPiece;

/* Whether @comparison asks about each moment of a wait. `time == T` asks about its start. */
gboolean fw_comparison_is_time_range(const FwFilter *comparison);

/* The FwWaitPieces of all waits that cross a bound of @filter, by sample and then by time. */
GArray *fw_wait_pieces_cut(const FwProfile *profile, const FwFilter *filter);

/* The part of its wait's cost that @piece has. The parts of one wait add up exactly. */
guint64 fw_wait_piece_cost(const FwProfile *profile, const FwWaitPiece *piece);
