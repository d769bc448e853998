/* The instructions that run just before and just after an interrupt, in the order of running, and
 * the access among them that the sample is blamed on. Private to this folder. Any thread. */
#pragma once

#include "isa/x86/decode.h"
#include "isa/x86/flow.h"

/* How many instructions a path has at most on either side of the interrupt. */
#define FW_PATH_REACH 32

/* The index of the instruction that was about to run. */
#define FW_PATH_INTERRUPTED FW_PATH_REACH
#define FW_PATH_NONE (-1)

typedef struct {
  ZydisDecodedInstruction decoded;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  guint32 end;                       /* the offset of the byte after it */
  const ZydisDecodedOperand *memory; /* the first operand that it accesses in memory, or NULL */
} FwPathInstruction;

typedef struct {
  FwPathInstruction instructions[2 * FW_PATH_REACH];
  int first, end;  /* the range of indexes in use */
  int certain_end; /* those from here on follow a branch whose direction was assumed */
} FwPath;

/* For an interrupt just before the instruction at @offset. The path is empty if none starts there.
 * Free it with g_free(). */
FwPath *fw_x86_path_new(const FwFlow *flow, guint32 offset);

/* The index of the last access before the interrupt, or else of the one that is sure to come next;
 * or FW_PATH_NONE. */
int fw_x86_path_nearest_access(const FwPath *path);

/* The index of the next turn of the access at @index: the same instruction again, or its copy in an
 * unrolled loop; or FW_PATH_NONE. */
int fw_x86_path_next_turn(const FwPath *path, int index);
