/* The sink that applies each event's whole filter, whatever the kernel did before, and counts what
 * it drops. It asks for a stack only if the sample can still be kept. One thread. */
#pragma once

#include "filter/program.h"

typedef struct {
  FwSink sink;
  FwSink *next;
  GPtrArray *programs; /* by event */
} FwFilterSink;

/* The samples that pass go on to @next, which must take blocks too. */
void fw_filter_sink_init(FwFilterSink *filter_sink, FwSink *next);
void fw_filter_sink_clear(FwFilterSink *filter_sink);

/* Call it once for each event, in their order. It borrows @filter. */
void fw_filter_sink_add(FwFilterSink *filter_sink, const FwFilter *filter, FwBasis basis);

/* For a watchpoint whose type has become known. */
void fw_filter_sink_replace(FwFilterSink *filter_sink, guint event, const FwFilter *filter,
                            FwBasis basis);
