/* Turns records, in time order, into samples for a sink. The records are perf's, and the typed ones
 * of model/typed-records.h. Live recording and import share all of it. Free a decoder only after
 * its sink has finished.
 *
 * One thread at a time, except that fw_decoder_stream() may be called from another while no stream
 * or id is being added. */
#pragma once

#include "records/hits.h"

/* perf's records of one layout. An event has several streams if it was opened on several PMUs. */
typedef struct {
  struct perf_event_attr attr;
  FwEvent *event;             /* borrowed; NULL if it only tracks processes */
  FwHits *hits;               /* borrowed; NULL unless it is a live watchpoint on data */
  gboolean with_ids;          /* the user and group of its threads are known */
  gboolean is_decoded;        /* its addresses come from its registers */
  gboolean stack_comes_apart; /* perf's samples lack the snapshot, and the reader adds it */
  gsize red_zone;             /* its snapshots start this far below the stack pointer */
  gboolean has_own_registers; /* they start with user registers, which replace perf's */
  guint n_ids;                /* how many counters write to it */
  guint64 lost_records;       /* by PERF_RECORD_LOST */
  guint64 lost_samples;       /* by the kernel's PERF_RECORD_LOST_SAMPLES */
  guint64 lost_in_all; /* perf's own count at the end of a file, which repeats @lost_records */
} FwStream;

/* Sees each record once the decoder has dealt with it. Any of its functions may be NULL. */
typedef struct FwObserver FwObserver;
struct FwObserver {
  /* @sample has no frames if the sink did not want it. */
  void (*sample)(FwObserver *observer, const FwStream *stream, const FwRawSample *raw,
                 const FwSample *sample);
  void (*record)(FwObserver *observer, const FwStream *stream, FwRecord record);
  void (*typed_record)(FwObserver *observer, const FwTypedHeader *record);
  /* Sees a sample before the decoder does, and may change it. FALSE drops it without counting it.
   */
  gboolean (*admits)(FwObserver *observer, const FwStream *stream, FwRawSample *raw);
};

typedef struct FwDecoder FwDecoder;

FwDecoder *fw_decoder_new(FwFileSource *file_source, FwSink *sink);
void fw_decoder_free(FwDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwDecoder, fw_decoder_free)

FwMachine *fw_decoder_machine(FwDecoder *decoder);
FwStacks *fw_decoder_stacks(FwDecoder *decoder);

/* It borrows @observer. Observers are called in the order in which they were added. */
void fw_decoder_add_observer(FwDecoder *decoder, FwObserver *observer);

/* Also fills in what @attr says about @event. */
FwStream *fw_decoder_add_stream(FwDecoder *decoder, const struct perf_event_attr *attr,
                                FwEvent *event);
/* Says that typed waits are samples of @stream, and has the addresses of their locks named. */
void fw_decoder_expect_waits(FwDecoder *decoder, const FwStream *stream);
/* Says that typed allocations and blocks are samples of @stream, if they are marked so. Of its
 * attributes, only the period counts. */
void fw_decoder_expect_heap(FwDecoder *decoder, const FwStream *stream);
/* See fw_allocations_keep_freed(). */
void fw_decoder_keep_freed_blocks(FwDecoder *decoder);
/* Says that the counter @id writes to @stream. */
void fw_decoder_add_id(FwDecoder *decoder, FwStream *stream, guint64 id);
gboolean fw_decoder_has_ids(const FwDecoder *decoder);
GPtrArray *fw_decoder_streams(FwDecoder *decoder);
FwStream *fw_decoder_stream_for_id(const FwDecoder *decoder, guint64 id);

/* The stream that wrote one of perf's records. NULL for a sample of no known stream. */
FwStream *fw_decoder_stream(const FwDecoder *decoder, FwRecord record);

/* FALSE if @record is a sample that cannot be read. Other records that are unknown or too short are
 * ignored. */
gboolean fw_decoder_feed(FwDecoder *decoder, FwRecord record);

/* For a source that makes samples in another form than perf's records. */
void fw_decoder_feed_parsed(FwDecoder *decoder, const FwStream *stream, FwRawSample *raw);

/* fw_decoder_feed() for each record of a backlog, with up to @n_threads for the stacks. */
void fw_decoder_feed_many(FwDecoder *decoder, const FwRecord *records, guint n_records,
                          guint n_threads);
