/* A thread that empties the rings into a queue, so that reading a large binary or waiting for the
 * disk loses no samples. The queue is bounded; beyond that the rings fill, and count their losses.
 * One thread calls these. */
#pragma once

#include "capture/capture.h"
#include "records/decoder.h"

#include <gio/gio.h>

typedef struct FwReader FwReader;

/* @decoder has all its streams and ids. */
FwReader *fw_reader_start(FwCapture *capture, FwDecoder *decoder);

/* Waits up to @timeout_us for records, and feeds the decoder those that have come. */
void fw_reader_feed(FwReader *reader, gint64 timeout_us);

/* Call it once the capture has started. The reading thread then stops the capture when @helper says
 * so, or after @duration_ns unless that is 0, even if the decoder is held up, as long as the queue
 * has room. */
void fw_reader_watch_for_end(FwReader *reader, GSocket *helper, guint64 start_ns,
                             guint64 duration_ns);

/* Stops the capture, unless the reading thread has done that. Returns when it stopped. */
guint64 fw_reader_stop_capture(FwReader *reader);

/* Feeds the decoder all that is left of a stopped capture, and frees @reader. */
void fw_reader_finish(FwReader *reader);
