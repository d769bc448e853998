#include "analysis/select/suggest.h"

#include "analysis/select/known-values.h"
#include "base/text.h"
#include "filter/gap.h"
#include "filter/labels.h"

/* A bare word finds no more than this many values of one term, so that the others get a place. */
#define MAX_NAMES_OF_A_TERM 8
#define GLOB_CHARACTERS "*?[\\"

struct FwSuggester {
  const FwProfile *profile;
  FwFields fields;
  GPtrArray *known[FW_N_FIELDS]; /* of FwKnownValue; NULL until a term is first asked for */
};

static void
free_suggestion(gpointer data)
{
  FwSuggestion *suggestion = data;

  g_free(suggestion->text);
  g_free(suggestion->label);
  g_free(suggestion->detail);
  g_free(suggestion);
}

GPtrArray *
fw_suggestions_new(void)
{
  return g_ptr_array_new_with_free_func(free_suggestion);
}

FwSuggestion *
fw_suggestions_add(GPtrArray *list, FwSpan replaced, const char *text, const char *label,
                   const char *detail)
{
  FwSuggestion *suggestion = g_new(FwSuggestion, 1);

  *suggestion = (FwSuggestion){
      .text = g_strdup(text),
      .replaced = replaced,
      .label = fw_printable(label),
      .detail = detail ? fw_printable(detail) : NULL,
  };
  g_ptr_array_add(list, suggestion);
  return suggestion;
}

FwSuggester *
fw_suggester_new(const FwProfile *profile, FwFields fields)
{
  FwSuggester *suggester = g_new(FwSuggester, 1);

  *suggester = (FwSuggester){.profile = profile, .fields = fields};
  return suggester;
}

void
fw_suggester_free(FwSuggester *suggester)
{
  for (guint i = 0; i < FW_N_FIELDS; i++)
    g_clear_pointer(&suggester->known[i], g_ptr_array_unref);
  g_free(suggester);
}

/* Matching */

typedef enum { MATCH_AT_START, MATCH_INSIDE, MATCH_NONE } Match;

/* @text may be NULL. */
static Match
match_text(const char *text, const char *typed)
{
  const char *found = text ? strcasestr(text, typed) : NULL;

  if (!found)
    return MATCH_NONE;
  return found == text ? MATCH_AT_START : MATCH_INSIDE;
}

/* A number or a word is also found by its detail, as a thread's number is by its name. */
static Match
match_value(const FwTerm *term, const FwKnownValue *value, const char *typed)
{
  Match match = match_text(value->text, typed);

  if (term->kind == FW_KIND_TEXT || match == MATCH_AT_START)
    return match;
  if (g_ascii_isdigit(*typed) || match_text(value->detail, typed) == MATCH_NONE)
    return term->values ? match : MATCH_NONE;
  return MATCH_INSIDE;
}

/* Up to @most values, which the array borrows. */
static GPtrArray *
find_values(FwSuggester *suggester, const FwTerm *term, const char *typed, guint most)
{
  GPtrArray *found = g_ptr_array_new();
  const GPtrArray *known;

  if (!suggester->known[term->field])
    suggester->known[term->field] = fw_known_values(suggester->profile, term);
  known = suggester->known[term->field];

  for (Match wanted = MATCH_AT_START; wanted < MATCH_NONE; wanted++) {
    for (guint i = 0; i < known->len && found->len < most; i++) {
      if (match_value(term, known->pdata[i], typed) == wanted)
        g_ptr_array_add(found, known->pdata[i]);
    }
  }
  return found;
}

/* Values */

/* A glob that only @text fits. */
static char *
escape_glob(const char *text)
{
  GString *glob = g_string_new(NULL);

  for (const char *p = text; *p; p++) {
    if (strchr(GLOB_CHARACTERS, *p))
      g_string_append_c(glob, '\\');
    g_string_append_c(glob, *p);
  }
  return g_string_free(glob, FALSE);
}

/* A glob for every text that contains @text. */
static char *
glob_around(const char *text)
{
  g_autofree char *escaped = escape_glob(text);

  return g_strconcat("*", escaped, "*", NULL);
}

/* A glob for a known value. The name of accessed data may go on with an index or a member. */
static char *
glob_for(const FwTerm *term, const char *text)
{
  g_autofree char *escaped = escape_glob(text);

  return g_strconcat(escaped, term->field == FW_FIELD_DATA_OBJECT ? "*" : "", NULL);
}

GPtrArray *
fw_suggest_values(FwSuggester *suggester, const FwTerm *term, FwOp op, const char *typed,
                  FwSpan replaced)
{
  GPtrArray *list = fw_suggestions_new();
  gboolean is_glob = op == FW_OP_GLOB;
  g_autoptr(GPtrArray) values = NULL;

  /* Someone who types a pattern is not looking for one name. */
  if (is_glob && strpbrk(typed, "*?"))
    return list;
  if (is_glob && *typed) {
    g_autofree char *glob = glob_around(typed);

    fw_suggestions_add(list, replaced, glob, glob, _("Anything that contains this"));
  }

  values = find_values(suggester, term, typed, FW_MAX_SUGGESTIONS - list->len);
  for (guint i = 0; i < values->len; i++) {
    const FwKnownValue *value = values->pdata[i];
    g_autofree char *text = is_glob ? glob_for(term, value->text) : g_strdup(value->text);

    fw_suggestions_add(list, replaced, text, value->text, value->detail);
  }
  return list;
}

/* Whole filters */

static void
replace_text(FwSuggestion *suggestion, char *text)
{
  g_free(suggestion->text);
  suggestion->text = text;
}

static GPtrArray *
suggest_value(FwSuggester *suggester, const FwGap *gap)
{
  GPtrArray *list = fw_suggest_values(suggester, gap->term, gap->op, gap->typed, gap->span);

  for (guint i = 0; i < list->len; i++) {
    FwSuggestion *suggestion = list->pdata[i];

    if (gap->term->kind == FW_KIND_TEXT) {
      replace_text(suggestion, fw_filter_quote(suggestion->text));
    } else if (gap->op == FW_OP_IN && gap->kind == FW_GAP_VALUE) {
      replace_text(suggestion, g_strconcat(suggestion->text, "..", NULL));
      suggestion->continues = TRUE;
    }
  }
  return list;
}

static void
add_word(GPtrArray *list, const FwGap *gap, const char *word, const char *label)
{
  g_autofree char *text = g_strconcat(word, " ", NULL);

  fw_suggestions_add(list, gap->span, text, label, word)->continues = TRUE;
}

static GPtrArray *
suggest_operator(const FwGap *gap)
{
  GPtrArray *list = fw_suggestions_new();

  for (FwOp op = 0; op < FW_N_OPS; op++) {
    gboolean is_found = match_text(fw_op_spelling(op), gap->typed) == MATCH_AT_START ||
                        match_text(fw_op_label(op), gap->typed) != MATCH_NONE;

    if (is_found && fw_op_fits(op, gap->term))
      add_word(list, gap, fw_op_spelling(op), fw_op_label(op));
  }
  return list;
}

static void
add_comparison(GPtrArray *list, const FwGap *gap, const FwTerm *term, FwOp op, const char *text)
{
  g_autofree char *clause = fw_filter_clause(term->name, op, text);

  if (list->len < FW_MAX_SUGGESTIONS)
    fw_suggestions_add(list, gap->span, clause, clause, fw_term_label(term));
}

static void
add_comparisons(FwSuggester *suggester, GPtrArray *list, const FwGap *gap, const FwTerm *term)
{
  g_autoptr(GPtrArray) values = find_values(suggester, term, gap->typed, MAX_NAMES_OF_A_TERM);

  if (values->len > 1) {
    g_autofree char *glob = glob_around(gap->typed);
    const FwKnownValue *first = values->pdata[0];

    /* Unlike this search, a glob minds letter case. */
    if (strstr(first->text, gap->typed))
      add_comparison(list, gap, term, FW_OP_GLOB, glob);
  }
  for (guint i = 0; i < values->len; i++) {
    const FwKnownValue *value = values->pdata[i];

    add_comparison(list, gap, term, FW_OP_EQ, value->text);
  }
}

static Match
match_term(const FwTerm *term, const char *typed)
{
  if (match_text(term->name, typed) == MATCH_AT_START)
    return MATCH_AT_START;
  if (match_text(term->name, typed) != MATCH_NONE ||
      match_text(fw_term_label(term), typed) != MATCH_NONE)
    return MATCH_INSIDE;
  return MATCH_NONE;
}

static GPtrArray *
suggest_term(FwSuggester *suggester, const FwGap *gap)
{
  static const FwField named_things[] = {FW_FIELD_STACK, FW_FIELD_COMM, FW_FIELD_DATA_OBJECT,
                                         FW_FIELD_DSO, FW_FIELD_FILE};
  GPtrArray *list = fw_suggestions_new();

  for (Match wanted = MATCH_AT_START; wanted < MATCH_NONE; wanted++) {
    for (const FwTerm *term = fw_terms(); term->name && list->len < FW_MAX_SUGGESTIONS; term++) {
      if (FW_HAS(suggester->fields, term->field) && match_term(term, gap->typed) == wanted)
        add_word(list, gap, term->name, fw_term_label(term));
    }
  }
  for (guint i = 0; *gap->typed && i < G_N_ELEMENTS(named_things); i++)
    add_comparisons(suggester, list, gap, fw_term_for_field(named_things[i]));
  return list;
}

GPtrArray *
fw_suggest_filter(FwSuggester *suggester, const char *text, guint cursor)
{
  g_auto(FwGap) gap = fw_filter_find_gap(text, cursor);

  switch (gap.kind) {
  case FW_GAP_TERM:
    return suggest_term(suggester, &gap);
  case FW_GAP_OPERATOR:
    return suggest_operator(&gap);
  case FW_GAP_VALUE:
  case FW_GAP_UPPER:
    return suggest_value(suggester, &gap);
  default:
    return fw_suggestions_new();
  }
}
