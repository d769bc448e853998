/* A thread that empties the rings into a queue, so that reading a large binary or waiting for the
 * disk loses no samples. The queue is bounded; beyond that the rings fill, and count their losses.
 * One thread calls these. */
#pragma once

#include "capture/capture.h"
#include "records/decoder.h"

typedef struct FwReader FwReader;

/* @decoder has all its streams and ids. */
FwReader *fw_reader_start(FwCapture *capture, FwDecoder *decoder);

/* Waits up to @timeout_us for records, and feeds the decoder those that have come. */
void fw_reader_feed(FwReader *reader, gint64 timeout_us);

/* Feeds the decoder all that is left of a stopped capture, and frees @reader. */
void fw_reader_finish(FwReader *reader);
