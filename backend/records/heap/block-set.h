/* The live heap blocks of one process, in the order of their addresses. They never overlap. Its
 * memory follows their number, and a forked child shares it until one of the two changes. A zeroed
 * struct is an empty set. One thread at a time. */
#pragma once

#include "base/base.h"

typedef struct {
  guint64 address, size;
  guint64 weight;
  guint32 sample;      /* the sink's number for it, or 0 */
  guint32 origin : 31; /* see origins.h */
  guint32 is_named : 1;
} FwBlock;

#define FW_N_LEAF_HINTS 128

typedef struct {
  struct FwLeaf **leaves;
  guint64 *starts; /* for each leaf, the lowest address that belongs in it */
  guint n_leaves, capacity;
  guint hints[FW_N_LEAF_HINTS]; /* by page, the leaf that was changed last; may be out of date */
  guint32 generation;           /* how many forks it has been handed down through */
} FwBlockSet;

void fw_block_set_clear(FwBlockSet *set);

/* Makes @set a copy of @parent, in which no block is a sample. */
void fw_block_set_inherit(FwBlockSet *set, const FwBlockSet *parent);

/* Is called for a block that has been taken out. It must not change the set. */
typedef void (*FwBlockFunc)(const FwBlock *block, gpointer data);

/* The next two first take out all that overlap the given bytes. An empty block counts as one byte.
 * No block may reach the end of the address space. */
void fw_block_set_add(FwBlockSet *set, const FwBlock *block, FwBlockFunc on_removed, gpointer data);
void fw_block_set_vacate(FwBlockSet *set, guint64 address, guint64 size, FwBlockFunc on_removed,
                         gpointer data);

/* Takes out the block that starts at @address, if there is one. */
gboolean fw_block_set_take(FwBlockSet *set, guint64 address, FwBlock *block);

/* The block that has the byte at @address, or NULL. It is valid until the set changes, and its
 * `sample` means nothing. */
const FwBlock *fw_block_set_find(const FwBlockSet *set, guint64 address);
