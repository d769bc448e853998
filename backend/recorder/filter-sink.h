/* The sink that applies each event's whole filter, whatever the kernel did before, and counts what
 * it drops. It asks for a stack only if the sample can still be kept. One thread. */
#pragma once

#include "filter/program.h"

typedef struct {
  FwSink sink;
  FwSink *next;
  GPtrArray *programs; /* by event */
} FwSieve;

void fw_sieve_init(FwSieve *sieve);
void fw_sieve_clear(FwSieve *sieve);

/* For the next event. It borrows @filter. */
void fw_sieve_add(FwSieve *sieve, const FwFilter *filter, FwBasis basis);
