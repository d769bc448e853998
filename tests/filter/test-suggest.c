/* What is offered to someone who types a filter. In each text, ^ marks the cursor. */
#include "tests/support/script.h"
#include "tests/support/support.h"

#include "analysis/select/selection.h"
#include "analysis/select/suggest.h"
#include "filter/labels.h"
#include "session/session.h"

static FwProfile *scripted;

/* The texts that the suggestions would make of @marked, one a line. */
static char *
complete(const char *marked)
{
  g_autoptr(FwSuggester) suggester = fw_suggester_new(scripted, scripted->fields);
  g_autoptr(GString) text = g_string_new(marked);
  guint cursor = strchr(marked, '^') - marked;
  g_autoptr(GPtrArray) list = NULL;
  GString *results = g_string_new(NULL);

  g_string_erase(text, cursor, 1);
  list = fw_suggest_filter(suggester, text->str, cursor);
  for (guint i = 0; i < list->len; i++) {
    const FwSuggestion *suggestion = list->pdata[i];

    g_string_append_printf(results, "%s%.*s%s%s", i > 0 ? "\n" : "",
                           (int)suggestion->replaced.start, text->str, suggestion->text,
                           text->str + suggestion->replaced.end);
  }
  return g_string_free(results, FALSE);
}

static void
test_completions(void)
{
  static const struct {
    const char *typed, *offered;
  } cases[] = {
      {"ds^", "dso "},
      {"BINARY^", "dso "},
      {"tid == 1, !(sym^", "tid == 1, !(symbol "},
      {"comm ^", "comm == \ncomm != \ncomm ~ "},
      {"comm !^", "comm != "},
      /* The most often sampled comes first, unless another starts with what was typed. */
      {"comm == ^", "comm == \"io\"\ncomm == \"ui\""},
      {"symbol == \"^",
       "symbol == \"reparse\"\nsymbol == \"parse\"\nsymbol == \"a::get<\\\"*\\\">\""},
      {"symbol==PARS^", "symbol==\"parse\"\nsymbol==\"reparse\""},
      {"symbol == a::g^", "symbol == \"a::get<\\\"*\\\">\""},
      {"comm == \"u^xx\", tid > 1", "comm == \"ui\", tid > 1"},
      {"tid == ui^", "tid == 100"},
      {"mem_lvl == main^", "mem_lvl == ram"},
      {"stack ~ rep^", "stack ~ \"*rep*\"\nstack ~ \"reparse\""},
      {"pars^", "stack ~ \"*pars*\"\nstack == \"parse\"\nstack == \"reparse\""},
      {"time in 1ms..12^", "time in 1ms..12ms"},
      /* No sample of this session has a level. */
      {"mem_lv^", ""},
      {"comm == \"ui\" ^", ""},
      {"nonsense == ^", ""},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *offered = complete(cases[i].typed);

    g_assert_cmpstr(offered, ==, cases[i].offered);
  }
}

static void
assert_each_selects(FwProfile *profile, FwSuggester *suggester, const char *start)
{
  g_autoptr(GPtrArray) list = fw_suggest_filter(suggester, start, strlen(start));

  for (guint i = 0; i < list->len; i++) {
    const FwSuggestion *suggestion = list->pdata[i];
    g_autofree char *text = g_strconcat(start, suggestion->text, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, &error);
    g_autoptr(FwSelection) selection = NULL;

    g_assert_no_error(error);
    if (filter->term && filter->term->kind != FW_KIND_TEXT)
      continue;
    selection = fw_selection_new(profile, filter, NULL);
    if (selection->n_samples == 0)
      g_error("“%s” selects nothing", text);
  }
}

/* Every value that is offered parses, and every name selects some samples. */
static void
assert_values_work(FwProfile *profile)
{
  g_autoptr(FwSuggester) suggester = fw_suggester_new(profile, profile->fields);

  for (const FwTerm *term = fw_terms(); term->name; term++) {
    g_autofree char *equal = g_strconcat(term->name, " == ", NULL);
    g_autofree char *glob = g_strconcat(term->name, " ~ ", NULL);

    assert_each_selects(profile, suggester, equal);
    assert_each_selects(profile, suggester, glob);
  }
}

static void
test_values_work(void)
{
  g_autoptr(FwProfile) memory = NULL;

  script_memory_session("memory", 500);
  memory = fw_session_load("memory", NULL, NULL);
  assert_values_work(scripted);
  assert_values_work(memory);
}

/* A suggestion replaces whole characters around the cursor, however broken the text is. */
static void
test_any_cursor(void)
{
  static const char *const texts[] = {
      "comm == \"ü\\\"i\" || !(time in 1ms..2ms), cgroup == /a/b",
      "  symbol==“parse”,,\tstack ~ 'ü",
      ")) == in .. \"\\",
      "tid in 1..,comm\u00a0=\u00a0ui",
  };
  g_autoptr(FwSuggester) suggester = fw_suggester_new(scripted, scripted->fields);

  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    const char *text = texts[i];

    for (glong at = 0; at <= g_utf8_strlen(text, -1); at++) {
      guint cursor = g_utf8_offset_to_pointer(text, at) - text;
      g_autoptr(GPtrArray) list = fw_suggest_filter(suggester, text, cursor);

      for (guint k = 0; k < list->len; k++) {
        FwSpan span = ((FwSuggestion *)list->pdata[k])->replaced;

        g_assert_true(span.start <= cursor && cursor <= span.end && span.end <= strlen(text));
        g_assert_true(g_utf8_validate(text + span.start, span.end - span.start, NULL));
      }
    }
  }
}

static void
test_labels(void)
{
  for (const FwTerm *term = fw_terms(); term->name; term++) {
    g_assert_cmpstr(fw_term_label(term), !=, term->name);
    for (const FwNamedValue *value = term->values; value && value->name; value++) {
      if (!value->is_alias && !fw_value_label(term, value->name))
        g_error("%s of %s has no label", value->name, term->name);
    }
  }
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  script_session("s", (const char *[]){"4 ui|main|parse", "7 io|main|reparse",
                                       "1 io|main|a::get<\"*\">", NULL});
  scripted = fw_session_load("s", NULL, NULL);
  g_test_add_func("/suggest/completions", test_completions);
  g_test_add_func("/suggest/values-work", test_values_work);
  g_test_add_func("/suggest/any-cursor", test_any_cursor);
  g_test_add_func("/suggest/labels", test_labels);
  return support_run(NULL);
}
