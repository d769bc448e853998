/* One function's instructions and source lines, with what each of them costs in a selection.
 *
 * An instruction's self cost is that of the samples that were taken at it, whatever call it was
 * inlined from. Its total cost adds what the functions that it calls cost. A listing never changes,
 * so any thread may read it. listing.h makes one. */
#pragma once

#include "analysis/memory/level-mix.h"

#define FW_NO_INSTRUCTION G_MAXUINT

/* One step from the listed function to the innermost call that is inlined at an instruction. */
typedef struct {
  const char *function;
  guint line; /* an index in the listing's lines */
} FwListedFrame;

typedef struct {
  const char *file; /* NULL for the one that stands for all code without a line */
  guint32 number;
  FwWeight self, total; /* of the instructions that it has in any of their frames */
} FwListedLine;

typedef struct {
  guint64 address;
  guint length;
  const char *text;    /* NULL if the session lacks its bytes; then only sampled ones are listed */
  const char *label;   /* the name of what it refers to, or NULL */
  const char *host;    /* the function whose machine code it is in */
  gboolean starts_run; /* the instruction before it in the binary is not listed */

  gboolean is_jump, is_call; /* to a fixed address, which is @target */
  guint64 target;
  guint jump_to;          /* the index of its target, or FW_NO_INSTRUCTION */
  const FwSymbol *callee; /* what it called in its costliest stack, or NULL */

  guint first_frame, n_frames; /* at least one; the listed function is first */
  FwWeight self, total;
  FwLevelMix *mix;  /* of its own samples, or NULL */
  const char *data; /* the names of what they accessed most, or NULL */
} FwListedInstruction;

typedef struct {
  FwSelection *selection;
  const FwSymbol *symbol;
  FwWeight self, total;

  GArray *instructions; /* FwListedInstruction, by address */
  GArray *frames;       /* FwListedFrame */
  GArray *lines;        /* FwListedLine */
  GPtrArray *files;     /* the function's own first, and then the others by their cost */
  guint hottest;        /* an instruction; FW_NO_INSTRUCTION if there are none */
  gboolean lacks_code;  /* some instruction has no text */
  gboolean has_levels, has_data;
  gboolean has_inlining; /* calls were inlined into the function, or it into a host */

  GStringChunk *strings; /* equal texts have the same address */
} FwListing;

static inline FwListedInstruction *
fw_listing_instruction(const FwListing *listing, guint index)
{
  return &g_array_index(listing->instructions, FwListedInstruction, index);
}

static inline const FwListedFrame *
fw_listing_frame(const FwListing *listing, const FwListedInstruction *instruction, guint depth)
{
  return &g_array_index(listing->frames, FwListedFrame, instruction->first_frame + depth);
}

static inline const FwListedLine *
fw_listing_line(const FwListing *listing, const FwListedInstruction *instruction, guint depth)
{
  guint index = fw_listing_frame(listing, instruction, depth)->line;

  return &g_array_index(listing->lines, FwListedLine, index);
}

/* The instruction that has the byte at @address, or FW_NO_INSTRUCTION. */
guint fw_listing_find(const FwListing *listing, guint64 address);

/* In the next three, @file is one of the listing's own. */

/* The innermost line of an instruction that is in @file, or 0. */
guint32 fw_listing_line_in(const FwListing *listing, guint instruction, const char *file);

gboolean fw_listing_is_from(const FwListing *listing, guint instruction, const char *file,
                            guint32 line);

/* The costliest instruction that is from @line or, for 0, from any line. Or FW_NO_INSTRUCTION. */
guint fw_listing_hottest_of(const FwListing *listing, const char *file, guint32 line);
