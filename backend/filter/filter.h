/* The filter language as a tree: parsing and printing. docs/filters.md is its reference.
 *
 * Printing a tree and parsing the result gives the same tree. A tree never changes after parsing,
 * so any thread may read it. */
#pragma once

#include "model/fields.h"

#define FW_FILTER_MAX_BYTES 16384
#define FW_FILTER_MAX_COMPARISONS 1024
#define FW_FILTER_MAX_DEPTH 64

typedef enum {
  FW_OP_EQ,
  FW_OP_NE,
  FW_OP_LT,
  FW_OP_LE,
  FW_OP_GT,
  FW_OP_GE,
  FW_OP_IN,
  FW_OP_BITS,
  FW_OP_GLOB,
  FW_N_OPS
} FwOp;

typedef enum {
  FW_FILTER_CLAUSES, /* all of, joined by commas; with no children it matches everything */
  FW_FILTER_ALL,
  FW_FILTER_ANY,
  FW_FILTER_NOT,
  FW_FILTER_COMPARISON,
} FwFilterKind;

/* Wide enough for every 64-bit value and its negative. */
__extension__ typedef __int128 FwWide;

typedef struct {
  char *text; /* the spelling of a number or name; the contents of a text */
  FwWide number;
  gboolean is_duration; /* it had a unit of time */
  gboolean is_fraction; /* only a watched value can be; then @number is rounded down */
  double real;
} FwLiteral;

/* Byte offsets into the text that was parsed. */
typedef struct {
  guint start, end;
} FwSpan;

typedef struct {
  FwFilterKind kind;
  GPtrArray *children; /* NULL for a comparison */

  const FwTerm *term;
  const char *term_spelling;
  FwOp op;
  FwLiteral value;
  FwLiteral upper; /* for FW_OP_IN */
} FwFilter;

/* On an error, @place says where it is; it may be NULL. */
FwFilter *fw_filter_parse(const char *text, FwSpan *place, GError **error);
/* Trees are reference counted, atomically. fw_filter_free() drops one reference. Any node of a tree
 * may be kept this way, and keeps its own subtree alive. */
FwFilter *fw_filter_ref(const FwFilter *filter);
void fw_filter_free(FwFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwFilter, fw_filter_free)

/* As fw_filter_parse(), but the error goes on with the filter's line and a marker under the place,
 * for a terminal. */
FwFilter *fw_filter_parse_marked(const char *text, GError **error);

char *fw_filter_print(const FwFilter *filter);
char *fw_filter_quote(const char *text);
/* The comparison of a term with any @text. */
char *fw_filter_clause(const char *term, FwOp op, const char *text);

const char *fw_op_spelling(FwOp op);
gboolean fw_op_fits(FwOp op, const FwTerm *term);

/* The top-level parts of @filter that must all hold. The array borrows them. */
GPtrArray *fw_filter_clauses(const FwFilter *filter);

FwFields fw_filter_fields(const FwFilter *filter);

/* The text of a filter that asks for both. Either may be NULL or empty. */
char *fw_filter_join(const char *first, const char *second);
