/* Reads the lanes of the preloaded library (preload/shared.h) as one stream in time order.
 *
 * The recorded program can change the memory at any moment. So a message is copied before it is
 * looked at, and the reader keeps its own positions. A read takes no more than the lanes hold. One
 * thread at a time. */
#pragma once

#include "preload/shared.h"

#include <glib.h>

typedef struct {
  FwMessageTag tag; /* its `n_body_words` is at most FW_MAX_BODY_WORDS */
  guint64 time;
  guint64 body[FW_MAX_BODY_WORDS];
} FwMessage;

typedef struct FwLaneReader FwLaneReader;

/* It borrows @shared, whose lanes have @lane_bytes each. No message is from before @start_ns. */
FwLaneReader *fw_lane_reader_new(FwShared *shared, guint64 lane_bytes, guint64 start_ns);
void fw_lane_reader_free(FwLaneReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwLaneReader, fw_lane_reader_free)

/* Starts a read of what has been written so far. */
void fw_lane_reader_refresh(FwLaneReader *reader);

/* The next message of this read if it is no later than @time, or else NULL. It is valid until the
 * next call. */
const FwMessage *fw_lane_reader_next(FwLaneReader *reader, guint64 time);

/* How often a lane or a message's time was impossible, and so was passed over. */
guint64 fw_lane_reader_count_damage(const FwLaneReader *reader);
