/* Unwinds a backlog of samples on several threads, ahead of the decoder. They only read what the
 * decoder knows, so a stack is ready if all its code was met before, and it holds if its process's
 * mappings have not changed by its turn. Private to the decoder. */
#pragma once

#include "records/stacks.h"

typedef struct FwParallelUnwinder FwParallelUnwinder;

/* Called on any thread. NULL for a record that is not to be unwound ahead. */
typedef const struct perf_event_attr *(*FwParseFunc)(gconstpointer data, FwRecord record,
                                                     FwRawSample *raw);

/* It borrows all. */
FwParallelUnwinder *fw_parallel_unwinder_new(FwMachine *machine, FwStacks *stacks,
                                             FwParseFunc parse, gconstpointer data);
void fw_parallel_unwinder_free(FwParallelUnwinder *unwinder);

void fw_parallel_unwinder_unwind(FwParallelUnwinder *unwinder, const FwRecord *records,
                                 guint n_records, guint n_threads);

/* Gives @sample the frames of record @index, if they hold for the process that was entered. */
void fw_parallel_unwinder_deliver(const FwParallelUnwinder *unwinder, guint index,
                                  FwSample *sample);
