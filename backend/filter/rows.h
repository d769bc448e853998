/* A filter as the builder's rows: a tree that can be edited, and may be unfinished. Making rows
 * from a filter and printing them gives the filter's own text. Any thread. */
#pragma once

#include "filter/filter.h"

typedef struct FwRow FwRow;
struct FwRow {
  FwRow *parent;
  FwFilterKind kind;   /* never FW_FILTER_NOT */
  guint negations;     /* how many FW_FILTER_NOT are around it */
  GPtrArray *children; /* of a group */

  const FwTerm *term;
  const char *spelling;
  FwOp op;
  char *value, *upper; /* NULL until they are given; until then the row is left out */
};

/* The root is always a group. */
FwRow *fw_rows_new(const FwFilter *filter);
void fw_row_free(FwRow *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwRow, fw_row_free)

/* A new last row of @group. A comparison starts with @term. */
FwRow *fw_row_add(FwRow *group, FwFilterKind kind, const FwTerm *term);
void fw_row_remove(FwRow *row);

/* It keeps the operator and the values if they suit the new term. */
void fw_row_set_term(FwRow *row, const FwTerm *term);

/* The text is empty if no row is finished. It need not parse: a value is whatever was typed. */
char *fw_row_print(const FwRow *row);

typedef struct {
  const char *name; /* untranslated */
  const char *filter;
} FwPreset;

/* It ends with a NULL name. */
const FwPreset *fw_presets(void);
