#include "analysis/tables/table-search.h"

#include "base/int-map.h"

gboolean
fw_column_is_searched(const FwColumn *column)
{
  if (column->type == FW_CELL_LEVELS)
    return FALSE;
  return fw_cell_type_is_text(column->type) || column->type == FW_CELL_ID ||
         column->type == FW_CELL_ADDRESS;
}

typedef struct {
  const FwTable *table;
  const GRegex *regex;
  FwShownColumns shown;
  /* For each shown column, from the address of a text to its Verdict. A tree of a million rows has
   * only thousands of names, and each is formatted and matched once. */
  FwIntMap verdicts[FW_MAX_COLUMNS];
} Search;

typedef enum { NOT_YET_SEEN, DIFFERS, MATCHES } Verdict;

static Verdict
judge(const Search *search, const FwColumn *column, const FwCell *cell)
{
  g_autofree char *text = fw_table_format(search->table, column, cell);

  return g_regex_match(search->regex, text, 0, NULL) ? MATCHES : DIFFERS;
}

static Verdict
recall_or_judge(Search *search, FwIntMap *verdicts, const FwColumn *column, const FwCell *cell)
{
  guint64 key = GPOINTER_TO_SIZE(cell->text);
  Verdict verdict;

  /* What these cells show depends on their numbers. */
  if (!cell->text || cell->data || column->type == FW_CELL_COMMAND)
    return judge(search, column, cell);
  verdict = fw_int_map_get(verdicts, key);
  if (verdict == NOT_YET_SEEN)
    verdict = fw_int_map_intern(verdicts, key, judge(search, column, cell));
  return verdict;
}

static gboolean
row_matches(Search *search, guint row)
{
  const FwTableKind *kind = search->table->kind;
  FwCell cells[FW_MAX_COLUMNS];

  kind->get_row(search->table, row, cells);
  for (guint i = 0; i < search->shown.n_columns; i++) {
    const FwColumn *column = &kind->columns[search->shown.indexes[i]];
    const FwCell *cell = &cells[search->shown.indexes[i]];

    if (cell->is_set && fw_column_is_searched(column) &&
        recall_or_judge(search, &search->verdicts[i], column, cell) == MATCHES)
      return TRUE;
  }
  return FALSE;
}

/* @order may be NULL. */
static void
add_matches(FwMatches *matches, const FwTable *table, const guint32 *order)
{
  const FwTableKind *kind = table->kind;
  Search search = {.table = table, .regex = matches->regex, .shown = fw_table_shown_columns(table)};

  for (guint32 i = 0; i < table->n_rows; i++) {
    guint32 row = order ? order[i] : i;

    if (row_matches(&search, row)) {
      guint32 match = kind->get_branch ? kind->get_branch(table, row).id : row;

      g_array_append_val(matches->rows, match);
    }
  }
  for (guint i = 0; i < search.shown.n_columns; i++)
    fw_int_map_clear(&search.verdicts[i]);
}

static gboolean
compile(FwMatches *matches, const char *pattern)
{
  g_autoptr(GError) error = NULL;
  const char *reason;

  g_clear_pointer(&matches->regex, g_regex_unref);
  matches->regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, &error);
  if (matches->regex)
    return TRUE;
  /* GLib's message repeats the expression, and has the reason after its last colon. */
  reason = g_strrstr(error->message, ": ");
  matches->problem = g_strdup(reason ? reason + strlen(": ") : error->message);
  return FALSE;
}

FwMatches *
fw_table_search(FwTable *table, FwSort sort, const char *text)
{
  const FwTableKind *kind = table->kind;
  g_autoptr(FwTable) all = kind->open_all ? kind->open_all(table) : fw_table_ref(table);
  g_autofree guint32 *order = sort.column ? fw_table_sort(all, sort, NULL) : NULL;
  g_autofree char *literal = g_regex_escape_string(text, -1);
  FwMatches *matches = g_new0(FwMatches, 1);

  matches->rows = g_array_new(FALSE, FALSE, sizeof(guint32));
  if (!compile(matches, literal))
    return matches;
  add_matches(matches, all, order);
  if (matches->rows->len == 0 && strcmp(literal, text) != 0 && compile(matches, text))
    add_matches(matches, all, order);
  return matches;
}

void
fw_matches_free(FwMatches *matches)
{
  g_array_unref(matches->rows);
  g_clear_pointer(&matches->regex, g_regex_unref);
  g_free(matches->problem);
  g_free(matches);
}
