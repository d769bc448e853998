/* The one table of the filter language's terms. It drives the parser, the builder's menus,
 * completion and the reference page. Constant, so any thread. */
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
  FW_KIND_VALUE, /* a count, with the type of the watched variable */
  FW_KIND_FLAGS, /* named sets of bits; `==` means "has these" */
  FW_KIND_LEVEL, /* named, ordered numbers */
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
  const char *help; /* untranslated */
  const char *aliases[3];
  const FwNamedValue *values; /* ends with a NULL name */
} FwTerm;

#define FW_FIELDS_MEM                                                                              \
  (FW_BIT(MEM_OP) | FW_BIT(MEM_LVL) | FW_BIT(MEM_SNOOP) | FW_BIT(MEM_REMOTE) | FW_BIT(MEM_LOCK) |  \
   FW_BIT(MEM_DTLB) | FW_BIT(MEM_BLK) | FW_BIT(MEM_HOPS) | FW_BIT(DATA_SRC))
#define FW_FIELDS_WEIGHT (FW_BIT(WEIGHT) | FW_BIT(WEIGHT2) | FW_BIT(WEIGHT3))
#define FW_FIELDS_IDENTITY (FW_BIT(UID) | FW_BIT(GID))
#define FW_FIELDS_OF_TASK                                                                          \
  (FW_BIT(PID) | FW_BIT(TID) | FW_FIELDS_IDENTITY | FW_BIT(COMM) | FW_BIT(CGROUP))
#define FW_FIELDS_OF_STACK                                                                         \
  (FW_BIT(SYMBOL) | FW_BIT(DSO) | FW_BIT(STACK) | FW_BIT(PATH) | FW_BIT(FILE) | FW_BIT(LINE))
#define FW_FIELDS_VALUE (FW_BIT(VALUE) | FW_BIT(OLD_VALUE) | FW_BIT(CHANGED))

/* Every term, in the order of menus. The array ends with a NULL name. */
const FwTerm *fw_terms(void);

/* Ignores letter case. @spelling receives the name or alias that matched, and may be NULL. */
const FwTerm *fw_term_find(const char *word, const char **spelling);
const FwTerm *fw_term_for_field(FwField field);
const FwNamedValue *fw_term_find_value(const FwTerm *term, const char *word);

/* The language's word for a part of @data_src; for a set of flags, the first that it has. */
const char *fw_data_src_word(guint64 data_src, FwField field);
