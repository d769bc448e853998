/* The rows of field-table.h as data. Each is a term of the filter language, so they drive the
 * parser, the builder's menus, completion and the reference page. Constant, so any thread. */
#pragma once

#include "base/base.h"
#include "model/values.h"

typedef enum {
  FW_KIND_NUMBER,
  FW_KIND_COUNT,   /* takes K, M, G as powers of 1000 */
  FW_KIND_PERIOD,  /* a count, or a duration for the clock events */
  FW_KIND_SIZE,    /* takes K, M, G as powers of 1024 */
  FW_KIND_ADDRESS, /* a size; negative numbers wrap, as in the SQL views */
  FW_KIND_TIME,
  FW_KIND_DURATION, /* in nanoseconds */
  FW_KIND_VALUE,    /* a count, with the type of the watched variable */
  FW_KIND_FLAGS,    /* named sets of bits; `==` means "has these" */
  FW_KIND_LEVEL,    /* named, ordered numbers */
  FW_KIND_TEXT,
} FwFieldKind;

typedef struct {
  const char *name;
  guint value;
  gboolean is_alias; /* accepted, but not offered or printed */
} FwNamedValue;

typedef struct {
  const char *name;
  FwField field;
  FwFieldKind kind;
  const char *help;           /* untranslated */
  const char *aliases[3];     /* ends with NULL */
  const FwNamedValue *values; /* NULL, or ends with a NULL name */
  guint traits;               /* FW_FROM_TASK and the others in field-table.h */
  const char *title;       /* of its column in a report, untranslated; NULL hides it from people */
  gboolean suggests_paths; /* completion offers whole paths, and not only file names */

  const char *column; /* its name in SQL, if it is a slot that a session stores */
} FwTerm;

/* The name of a public column, in the `samples` SQL view and in the report of that name. */
static inline const char *
fw_term_public_name(const FwTerm *term)
{
  return term->column ? term->column : term->name;
}

/* Every term, in the order of menus. The array ends with a NULL name. */
const FwTerm *fw_terms(void);

/* Ignores letter case. @spelling receives the name or alias that matched, and may be NULL. */
const FwTerm *fw_term_find(const char *word, const char **spelling);
const FwTerm *fw_term_for_field(FwField field);
const FwNamedValue *fw_term_find_value(const FwTerm *term, const char *word);

/* Whether its values are true and false. */
gboolean fw_term_is_truth(const FwTerm *term);

/* The word for @number, or NULL. For a set of flags, it is the first word that applies. */
const char *fw_term_word(const FwTerm *term, guint64 number);

/* The word for one FW_FIELD_MEM_* part of @data_src. */
const char *fw_data_src_word(guint64 data_src, FwField field);

/* The filter's word for @reason, such as "lock". NULL if it is none. */
const char *fw_wait_reason_word(FwWaitReason reason);
