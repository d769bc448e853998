/* Turns the simulator's packets into what the decoder gets from any other source. The packets are
 * untrusted. One thread. */
#pragma once

#include "records/decoder.h"
#include "simulation/thinning.h"
#include "simulation/valgrind-log.h"

typedef struct {
  FwDecoder *decoder;
  FwStream *stream;
  FwThinning thinning;

  gboolean has_started; /* a program has announced itself */
  guint64 n_accesses;   /* the exact number that was simulated */
  guint64 n_damaged;    /* packets that were not valid from some point on */
  FwValgrindLog *log;
  GPtrArray *unfollowed; /* the first few programs that ran without the simulator */

  /* The last stack of the packet that is being read is at the end of this. */
  guint8 stack[FW_SIMULATED_MAX_STACK_BYTES];
  gsize stack_bytes;
} FwReceiver;

/* Adds the stream of @event to @decoder, and borrows both. */
void fw_receiver_init(FwReceiver *receiver, FwDecoder *decoder, FwEvent *event,
                      gboolean with_stacks);
void fw_receiver_clear(FwReceiver *receiver);

/* Adds the stream of the heap's @event, and borrows that. */
void fw_receiver_expect_heap(FwReceiver *receiver, FwEvent *event, guint64 mean_bytes);

void fw_receiver_feed(FwReceiver *receiver, const guint8 *packet, gsize length);
