/* The state of the search for a heap block's type, which goes from the allocator outwards. */
#pragma once

#include "model/type.h"

/* It starts with only its size. */
typedef struct {
  guint64 size;         /* of the whole block */
  guint32 header_bytes; /* what wrappers have kept for themselves, before the type begins */
  FwType *type;         /* NULL until it is found; this and @receiver are as in FwData */
  const char *receiver;
} FwBlockGuess;
