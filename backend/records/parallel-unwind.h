/* Unwinds a backlog of samples on several threads, ahead of the decoder. They only read what the
 * decoder knows, so a stack is ready if all its code was met before, and it holds if its process's
 * mappings have not changed by its turn. Private to the decoder. */
#pragma once

#include "records/stacks.h"

typedef struct FwCrew FwCrew;

/* Called on any thread. NULL for a record that is not to be unwound ahead. */
typedef const struct perf_event_attr *(*FwParseFunc)(gconstpointer data, FwRecord record,
                                                     FwRawSample *raw);

/* It borrows all. */
FwCrew *fw_crew_new(FwMachine *machine, FwStacks *stacks, FwParseFunc parse, gconstpointer data);
void fw_crew_free(FwCrew *crew);

void fw_crew_unwind(FwCrew *crew, const FwRecord *records, guint n_records, guint n_threads);

/* Gives @sample the frames of record @index, if they hold for the process that was entered. */
void fw_crew_deliver(const FwCrew *crew, guint index, FwSample *sample);
