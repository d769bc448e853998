/* Says what belongs at a place in an unfinished filter, for completion. Any thread. */
#pragma once

#include "filter/filter.h"

typedef enum {
  FW_GAP_NOTHING, /* a comparison has just ended, or what comes before makes no sense */
  FW_GAP_TERM,
  FW_GAP_OPERATOR,
  FW_GAP_VALUE,
  FW_GAP_UPPER, /* the end of a range */
} FwGapKind;

typedef struct {
  FwGapKind kind;
  const FwTerm *term; /* from FW_GAP_OPERATOR on */
  FwOp op;            /* from FW_GAP_VALUE on */
  FwSpan span;        /* what a completion takes the place of; it may be empty */
  char *typed;        /* that part up to the cursor, without its quotes and escapes */
} FwGap;

/* @text is valid UTF-8, and @cursor is the offset of one of its characters or of its end. */
FwGap fw_filter_find_gap(const char *text, guint cursor);

void fw_gap_clear(FwGap *gap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwGap, fw_gap_clear)
