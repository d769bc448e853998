/* Unwinds a backlog of samples on several threads, before the decoder goes through them in order.
 * Private to the decoder, and called only on its thread. */
#pragma once

#include "records/stacks.h"

typedef struct FwParallelUnwinder FwParallelUnwinder;

/* Parses a sample and returns its attributes, or returns NULL for a record that is not to be
 * unwound ahead. It is called on any thread. */
typedef const struct perf_event_attr *(*FwParseFunc)(gconstpointer data, FwRecord record,
                                                     FwRawSample *raw);

/* It borrows all its arguments. */
FwParallelUnwinder *fw_parallel_unwinder_new(FwMachine *machine, FwStacks *stacks,
                                             FwParseFunc parse, gconstpointer data);
void fw_parallel_unwinder_free(FwParallelUnwinder *unwinder);

/* Returns when all the threads have finished. The results replace those of the last backlog. */
void fw_parallel_unwinder_unwind(FwParallelUnwinder *unwinder, const FwRecord *records,
                                 guint n_records, guint n_threads);

/* Call this at the turn of record @index, after entering its process. It gives @sample its frames
 * if they are ready and still right, and otherwise leaves @sample alone. */
void fw_parallel_unwinder_deliver(const FwParallelUnwinder *unwinder, guint index,
                                  FwSample *sample);
