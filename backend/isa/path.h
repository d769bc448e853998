/* The instructions that run just before and just after an interrupt, in the order of running, and
 * the access among them that the sample is blamed on. Private to this folder. Any thread. */
#pragma once

#include "isa/flow.h"

/* How many instructions a path has at most on either side of the interrupt. */
#define FW_PATH_REACH 32

/* The index of the instruction that was about to run. */
#define FW_PATH_INTERRUPTED FW_PATH_REACH
#define FW_PATH_NONE (-1)

typedef struct {
  guint32 offset; /* in its function */
  FwControl control;
  gboolean has_access; /* it may wait for memory */
  gboolean repeats;    /* it can be interrupted halfway, and then runs again */
  gpointer decoded;    /* in the architecture's own terms; the path frees it with g_free() */
} FwPathInstruction;

/* All that a path needs to know of an architecture. */
typedef struct {
  /* Fills in what follows @instruction's `control`. FALSE, with nothing to free, if it cannot. */
  gboolean (*decode)(const guint8 *code, gsize length, FwPathInstruction *instruction);
  /* Whether two accesses are the same instruction, or its copies in an unrolled loop. */
  gboolean (*is_same_access)(gconstpointer decoded, gconstpointer other);
} FwPathReader;

typedef struct {
  const FwPathReader *reader;
  FwPathInstruction instructions[2 * FW_PATH_REACH];
  int first, end;  /* the range of indexes in use */
  int certain_end; /* those from here on follow a branch whose direction was assumed */
} FwPath;

/* For an interrupt just before the instruction at @offset. It is empty if none starts there. */
FwPath *fw_path_new(const FwPathReader *reader, const FwFlow *flow, guint32 offset);
void fw_path_free(FwPath *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwPath, fw_path_free)

/* The index of the last access before the interrupt, or else of the one that is sure to come next;
 * or FW_PATH_NONE. */
int fw_path_nearest_access(const FwPath *path);

/* The index of the next turn of the access at @index: the same instruction again, or its copy in an
 * unrolled loop; or FW_PATH_NONE. */
int fw_path_next_turn(const FwPath *path, int index);
