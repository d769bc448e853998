/* Estimates how many bytes of an object were touched, in whole cache lines, and says which cache
 * holds that many. Any thread. */
#pragma once

#include "analysis/select/selection.h"
#include "system/caches.h"

typedef enum {
  FW_FOOTPRINT_UNKNOWN, /* the samples support no figure */
  FW_FOOTPRINT_AT_LEAST,
  FW_FOOTPRINT_ESTIMATE,
} FwFootprintCertainty;

typedef struct {
  FwFootprintCertainty certainty;
  guint64 bytes;
  guint64 most_bytes; /* what the object's size allows; 0 if it has none */
} FwFootprint;

/* @samples are from @selection, and all have an address in one object. @size is the object's, or 0
 * if it has no fixed one. Each process's copy of the object counts. */
FwFootprint fw_footprint_find(const FwSelection *selection, const guint32 *samples,
                              guint32 n_samples, guint64 size);

/* The nearest cache that holds a footprint, or else the farthest that is known not to. */
typedef struct {
  guint64 cache_bytes; /* 0 if neither is known */
  guint level;         /* 0 for L1 */
  gboolean is_too_small;
} FwFit;

FwFit fw_footprint_fit(const FwFootprint *footprint, const FwCaches *caches);
