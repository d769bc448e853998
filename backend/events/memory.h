/* The events that give data addresses, and the choice among them. One thread at a time. */
#pragma once

#include "events/pmu.h"

typedef enum {
  FW_MEMORY_AUTO,
  FW_MEMORY_HARDWARE,
  FW_MEMORY_DECODED,
  FW_MEMORY_FAULTS,
  FW_MEMORY_SIMULATED,
} FwMemorySource;

/* By FwMemorySource, then NULL. */
extern const char *const fw_memory_source_names[];

/* In cycles. It is perf's default too. */
#define FW_DEFAULT_LOAD_LATENCY 30

/* What FW_MEMORY_AUTO means on this machine. @reason gets a sentence that says which, and why. */
FwMemorySource fw_memory_choose(const GPtrArray *pmus, const char **reason);

/* Adds FwEventSpec to @events. Intel's hardware samples only loads slower than @latency. */
gboolean fw_memory_add_events(GPtrArray *events, FwMemorySource source, guint latency,
                              const GPtrArray *pmus, GError **error);
