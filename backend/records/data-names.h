/* Names the data at a sample's address, as it was at the sample's time. One thread at a time. */
#pragma once

#include "records/origins.h"
#include "records/stacks.h"

typedef struct FwDataNames FwDataNames;

/* It borrows all three. The functions below are about the process that @stacks has entered. */
FwDataNames *fw_data_names_new(FwMachine *machine, FwStacks *stacks, const FwOrigins *origins);
void fw_data_names_free(FwDataNames *data_names);

/* Learns from a sample where its thread's stack is. */
void fw_data_names_observe(FwDataNames *data_names, const struct perf_event_attr *attr,
                           const FwRawSample *raw);

/* Gives @sample, which has an address, its data and its offset in that, where those are known. The
 * data lives as long as @data_names. */
void fw_data_names_describe(FwDataNames *data_names, FwSample *sample);
