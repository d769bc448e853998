/* Every CPU's ring buffers, read as one stream in time order. Samples have rings of their own, so
 * that a flood of them cannot crowd out the records that name processes and code.
 * Private to this folder. One thread at a time. */
#pragma once

#include "bpf/allocations/allocations.h"
#include "bpf/sampler/sampler.h"
#include "capture/perf/ring.h"

typedef struct FwRings FwRings;

/* Takes @sample_bytes for each CPU, or less where that much cannot be locked. */
FwRings *fw_rings_new(const GArray *cpus, gsize sample_bytes, guint n_events, gboolean for_bpf,
                      GError **error);
void fw_rings_free(FwRings *rings);

/* @index is a place in @cpus. */
int fw_rings_fd(const FwRings *rings, guint index, gboolean for_samples);

void fw_rings_wait(FwRings *rings, int timeout_ms);

typedef struct {
  /* The event that has the counter @id, or -1. */
  int (*event_of)(guint64 id, gpointer data);
  /* @event is -1 and @note is NULL unless it is a sample that has them. An allocation comes as a
   * record of the type FW_RECORD_ALLOCATION. */
  void (*record)(const guint8 *record, int event, const struct fw_note *note, gpointer data);
} FwRingsReader;

/* Hands over all that happened before the call. Returns whether a ring was about full. */
gboolean fw_rings_read(FwRings *rings, const FwRingsReader *reader, gpointer data);
