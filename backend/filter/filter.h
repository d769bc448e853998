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
  FW_FILTER_CLAUSES, /* children joined by commas; all must hold, and there may be none */
  FW_FILTER_ALL,     /* children joined by && */
  FW_FILTER_ANY,     /* children joined by || */
  FW_FILTER_NOT,     /* one child */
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
  const char *term_spelling; /* the term's name, or the alias that was written */
  FwOp op;
  FwLiteral value;
  FwLiteral upper; /* for FW_OP_IN */
} FwFilter;

/* An empty node, for the code that builds trees. A group owns the children that are added to it. */
FwFilter *fw_filter_new(FwFilterKind kind);

/* Trees are reference counted, atomically. fw_filter_free() drops one reference. Any node of a tree
 * may be kept this way, and keeps its own subtree alive. */
FwFilter *fw_filter_ref(const FwFilter *filter);
void fw_filter_free(FwFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwFilter, fw_filter_free)

/* On an error, @place says where in @text it is. @place may be NULL. */
FwFilter *fw_filter_parse(const char *text, FwSpan *place, GError **error);

/* The same for a terminal: the error's message also shows the faulty line, with a marker under the
 * place. */
FwFilter *fw_filter_parse_marked(const char *text, GError **error);

char *fw_filter_print(const FwFilter *filter);

/* @text in double quotes, with the escapes that it needs. */
char *fw_filter_quote(const char *text);

/* The text of a comparison of @term with @text, which it quotes. */
char *fw_filter_clause(const char *term, FwOp op, const char *text);

const char *fw_op_spelling(FwOp op);

/* Whether @op may be used with @term. */
gboolean fw_op_fits(FwOp op, const FwTerm *term);

/* The top-level parts of @filter that must all hold. The array borrows them. */
GPtrArray *fw_filter_clauses(const FwFilter *filter);

/* The fields that @filter compares. */
FwFields fw_filter_fields(const FwFilter *filter);

/* The text of a filter that asks for both. Either may be NULL or empty. */
char *fw_filter_join(const char *first, const char *second);
