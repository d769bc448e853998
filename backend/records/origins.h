/* Where heap blocks were allocated. An origin is as much of a stack as gives a block its name and
 * its type. Each is named once, has a number from 1, and is kept for good. One thread at a time. */
#pragma once

#include "records/binaries.h"
#include "records/heap/callers.h"

typedef struct {
  FwBlockStack stack;
  gboolean is_whole; /* @stack leaves out no callers */
  FwData *data;      /* the site: a name, without a size or a type */

  /* The last answer of fw_origins_site(), or NULL. Most sites have blocks of one size. */
  FwData *last_site;
  guint64 last_size;
} FwOrigin;

typedef struct FwOrigins FwOrigins;

/* It borrows @binaries. */
FwOrigins *fw_origins_new(FwBinaries *binaries);
void fw_origins_free(FwOrigins *origins);

/* The number of @stack's origin. With @keeps_callers, that has the whole stack. */
guint32 fw_origins_intern(FwOrigins *origins, const FwBlockStack *stack, gboolean keeps_callers);

const FwOrigin *fw_origins_get(const FwOrigins *origins, guint32 number);

/* What lies at @offset in a block of @size bytes from that origin: its site's name, and its type if
 * DWARF tells. If the type begins after a wrapper's header, the size and @offset count from there,
 * and the header has no type. */
FwData fw_origins_describe(const FwOrigins *origins, guint32 number, guint64 size, guint64 *offset);

/* The data of such a block's own sample, which lives as long as @origins. So that a site has few of
 * these, it has a size only if the block is a single struct of its type. */
FwData *fw_origins_site(FwOrigins *origins, guint32 number, guint64 size);
