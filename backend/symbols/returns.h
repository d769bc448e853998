/* Finds the instructions by which a function returns, also from the functions that it jumps to.
 * Addresses are the binary's own. One thread at a time. */
#pragma once

#include "symbols/binary.h"
#include "symbols/objects.h"

typedef struct {
  FwBinary *binary;
  const FwObjects *objects; /* of the same file */
  /* A set of functions' addresses. A path that calls one, or jumps to it, is not followed on. */
  GHashTable *ends;
} FwReturnSearch;

/* Adds the addresses for the function at @entry to the set @returns. Returns FALSE if it may also
 * return in a way that was not found. */
gboolean fw_returns_find(const FwReturnSearch *search, guint64 entry, GHashTable *returns);
