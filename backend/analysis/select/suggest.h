/* What to offer someone who is typing a filter: terms, operators, and the values that a profile
 * has. A suggester keeps what it has worked out, so only one thread at a time may use it. */
#pragma once

#include "filter/filter.h"
#include "model/profile.h"

/* No list of suggestions is longer. */
#define FW_MAX_SUGGESTIONS 50

typedef struct {
  char *text; /* it takes the place of @replaced */
  FwSpan replaced;
  char *label;        /* what a list shows; it is safe to print */
  char *detail;       /* the same for a remark beside it; or NULL */
  gboolean continues; /* something more has to follow it */
} FwSuggestion;

/* An empty array that owns its suggestions. */
GPtrArray *fw_suggestions_new(void);

/* Appends a suggestion, and returns it. @detail may be NULL. */
FwSuggestion *fw_suggestions_add(GPtrArray *list, FwSpan replaced, const char *text,
                                 const char *label, const char *detail);

typedef struct FwSuggester FwSuggester;

/* It offers the terms among @fields. It borrows @profile, which may be NULL. */
FwSuggester *fw_suggester_new(const FwProfile *profile, FwFields fields);
void fw_suggester_free(FwSuggester *suggester);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwSuggester, fw_suggester_free)

/* For a field that holds only a value, without quotes: the values of @term that contain @typed, in
 * any letter case. Those that start with it come first, and then the most often sampled. */
GPtrArray *fw_suggest_values(FwSuggester *suggester, const FwTerm *term, FwOp op, const char *typed,
                             FwSpan replaced);

/* What may come at the byte @cursor of a filter's @text. Where a term is due, a word also finds
 * whole comparisons with the functions, threads, binaries and data that have it in their names. */
GPtrArray *fw_suggest_filter(FwSuggester *suggester, const char *text, guint cursor);
