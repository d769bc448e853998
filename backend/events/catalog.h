/* The events that this machine has. One thread at a time. */
#pragma once

#include "events/pmu.h"

typedef struct {
  char *name;       /* as it is written in -e */
  const char *kind; /* "hardware", "software", "cache", "pmu", "vendor" or "tracepoint" */
  char *unit;       /* or NULL */
  char *help;
} FwCatalogEntry;

typedef enum {
  FW_CATALOG_ABSENT = 1 << 0,      /* also the generic events that do not open here */
  FW_CATALOG_TRACEPOINTS = 1 << 1, /* as far as this process may list them */
} FwCatalogFlags;

GPtrArray *fw_event_catalog(const GPtrArray *pmus, FwCatalogFlags flags);
