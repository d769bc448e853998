/* Every CPU's ring buffers, read as one stream in time order. One thread at a time. */
#pragma once

#include "bpf/ring.h"
#include "capture/perf/ring.h"

typedef struct FwRings FwRings;

/* Each CPU has one of each, so that a flood of samples cannot crowd out the tracking records, which
 * name processes and code. BPF programs write to the ring for samples. */
typedef enum { FW_RING_FOR_TRACKING, FW_RING_FOR_SAMPLES, FW_N_RING_USES } FwRingUse;

/* Each CPU's ring for samples gets @sample_bytes, or less if that much cannot be locked. It borrows
 * @cpus. */
FwRings *fw_rings_new(const GArray *cpus, gsize sample_bytes, guint n_events, gboolean for_bpf,
                      GError **error);
void fw_rings_free(FwRings *rings);

const GArray *fw_rings_cpus(const FwRings *rings);

/* @cpu_index is an index into fw_rings_cpus(). */
int fw_rings_fd(const FwRings *rings, guint cpu_index, FwRingUse use);

void fw_rings_wait(FwRings *rings, int timeout_ms);

#define FW_NO_EVENT (-1)

/* A record is valid only during the call. */
typedef struct {
  /* The event that has the counter @id, or FW_NO_EVENT. */
  int (*event_of)(guint64 id, gpointer data);
  /* Called before each of the next two, with its record's time. @perf_record may be NULL. */
  void (*advance)(guint64 time, const guint8 *perf_record, gpointer data);
  /* Only a sample can have an @event and a @note. */
  void (*perf_record)(const guint8 *record, int event, const struct fw_ring_header *note,
                      gpointer data);
  /* What a BPF program wrote, other than a note. */
  void (*probe_record)(const struct fw_ring_header *record, gpointer data);
} FwRingsReader;

/* Hands over all that happened up to @limit, which is a time from before the call. Returns whether
 * a ring for samples was nearly full. */
gboolean fw_rings_read(FwRings *rings, guint64 limit, const FwRingsReader *reader, gpointer data);
