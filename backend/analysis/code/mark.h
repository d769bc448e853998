/* What the user has chosen in a listing: a source line together with one of its instructions, and
 * the words for them. Any thread. */
#pragma once

#include "analysis/code/instructions.h"

typedef struct {
  guint instruction; /* FW_NO_INSTRUCTION if the line has none */
  const char *file;  /* one of the listing's own; NULL only if it has none */
  guint32 line;      /* or 0 */
} FwCodeMark;

/* The mark stays in @file, which may be NULL, if the instruction has a line there. Otherwise it
 * turns to the line in the listed function itself. */
FwCodeMark fw_mark_instruction(const FwListing *listing, guint instruction, const char *file);

/* It takes the line's costliest instruction. For line 0, it takes the file's, and that one's line.
 */
FwCodeMark fw_mark_line(const FwListing *listing, const char *file, guint32 line);

/* The best mark for a link, which may lack any of these. @file may be any text. The hottest
 * instruction stands in for what the listing does not have. */
FwCodeMark fw_mark_place(const FwListing *listing, guint64 address, const char *file, guint32 line);

/* Whether an instruction came from the marked line. */
gboolean fw_mark_covers(const FwListing *listing, FwCodeMark mark, guint instruction);

/* These texts are printable. */

/* One line with the costs of the marked line and instruction, and with the levels and the data. */
char *fw_mark_describe(const FwListing *listing, FwCodeMark mark);

/* Such as "hash (table.h:12)". */
char *fw_mark_describe_frame(const FwListing *listing, guint instruction, guint depth);

/* The lines of an instruction's tooltip. */
char *fw_mark_explain_instruction(const FwListing *listing, guint instruction);
