#include "analysis/tables/table.h"

#include "base/text.h"
#include "model/execution.h"

#include <math.h>

#define STRING_CHUNK_BYTES 1024
#define NS_PER_SECOND 1e9

FwTable *
fw_table_new(const FwTableKind *kind, FwSelection *selection, GArray *rows)
{
  FwTable *table = g_atomic_rc_box_new(FwTable);

  *table = (FwTable){
      .kind = kind,
      .selection = fw_selection_ref(selection),
      .n_rows = rows ? rows->len : selection->n_samples,
      .rows = rows,
      .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
  };
  return table;
}

FwTable *
fw_table_ref(FwTable *table)
{
  return g_atomic_rc_box_acquire(table);
}

static void
clear_table(gpointer data)
{
  FwTable *table = data;

  if (table->kind->free_details)
    table->kind->free_details(table->details);
  else
    g_free(table->details);
  fw_selection_unref(table->selection);
  g_clear_pointer(&table->rows, g_array_unref);
  g_free(table->texts);
  g_free(table->samples);
  g_string_chunk_free(table->strings);
}

void
fw_table_unref(FwTable *table)
{
  g_atomic_rc_box_release_full(table, clear_table);
}

const char *
fw_table_keep(FwTable *table, char *text)
{
  const char *kept;

  if (!text)
    return NULL;
  kept = g_string_chunk_insert_const(table->strings, text);
  g_free(text);
  return kept;
}

int
fw_table_find_column(const FwTableKind *kind, const char *key)
{
  for (int i = 0; kind->columns[i].key; i++)
    if (strcmp(kind->columns[i].key, key) == 0)
      return i;
  return -1;
}

static guint
find_column(const FwTableKind *kind, const char *key)
{
  int index = fw_table_find_column(kind, key);

  g_assert(index >= 0);
  return index;
}

static guint64
column_bit(guint index)
{
  return G_GUINT64_CONSTANT(1) << index;
}

void
fw_table_hide(FwTable *table, const char *key)
{
  table->hidden |= column_bit(find_column(table->kind, key));
}

void
fw_table_hide_empty_columns(FwTable *table)
{
  guint64 filled = 0;

  /* A table without rows keeps its headings. */
  if (table->n_rows == 0)
    return;
  for (guint row = 0; row < table->n_rows; row++) {
    FwCell cells[FW_MAX_COLUMNS];

    table->kind->get_row(table, row, cells);
    for (guint i = 0; table->kind->columns[i].key; i++)
      if (cells[i].is_set)
        filled |= column_bit(i);
  }
  table->hidden |= ~filled;
}

static void
append_if_shown(FwShownColumns *shown, const FwTable *table, guint index)
{
  const FwColumn *column = &table->kind->columns[index];

  if (!column->title || (table->hidden & column_bit(index)))
    return;
  if (g_str_has_suffix(column->key, "samples") && table->selection->profile->is_summed)
    return;
  if (column->needs == 0 || (column->needs & table->selection->profile->fields))
    shown->indexes[shown->n_columns++] = index;
}

FwShownColumns
fw_table_shown_columns(const FwTable *table)
{
  const FwTableKind *kind = table->kind;
  FwShownColumns shown = {0};

  if (kind->shown_keys) {
    for (guint i = 0; kind->shown_keys[i]; i++)
      append_if_shown(&shown, table, find_column(kind, kind->shown_keys[i]));
  } else {
    for (guint i = 0; kind->columns[i].key; i++)
      append_if_shown(&shown, table, i);
  }
  return shown;
}

const char *
fw_table_title(const FwTable *table, const FwColumn *column)
{
  if (column->type == FW_CELL_LEVELS && fw_event_is_simulated(table->selection->event))
    return _("Simulated Levels");
  return _(column->title);
}

const char *
fw_table_basis(const FwTable *table)
{
  if (table->kind->spans_events || !fw_selection_is_of_heap(table->selection))
    return NULL;
  return fw_profile_heap_basis(table->selection->profile);
}

/* It frees @text. */
static char *
take_printable(char *text)
{
  char *printable = fw_printable(text);

  g_free(text);
  return printable;
}

static char *
format_change(const FwEvent *event, double change)
{
  g_autofree char *cost = fw_event_format_cost(event, fw_round_cost(fabs(change)));

  return g_strconcat(fw_sign_of(change), cost, NULL);
}

static char *
format_time(const FwProfile *profile, guint64 time_ns)
{
  gint64 since_start = (gint64)(time_ns - profile->start_ns);

  return g_strdup_printf("%.6f s", (double)since_start / NS_PER_SECOND);
}

/* A duration's text goes before it, as "≥ " does for a lower bound. */
static char *
format_duration(const FwCell *cell)
{
  g_autofree char *duration = fw_format_duration((double)cell->number);

  return g_strconcat(cell->text ? cell->text : "", duration, NULL);
}

static char *
format_command(const FwCell *cell)
{
  g_autofree char *command = fw_printable(fw_arguments_without_folder(cell->text));

  /* Translators: a process that is a copy of its parent, and then that parent's command. */
  return cell->number ? g_strdup_printf(_("(fork) %s"), command) : g_steal_pointer(&command);
}

char *
fw_table_format(const FwTable *table, const FwColumn *column, const FwCell *cell)
{
  const FwEvent *event = table->selection->event;

  if (!cell->is_set)
    return g_strdup("–");
  switch (column->type) {
  case FW_CELL_TEXT:
  case FW_CELL_CODE:
    return take_printable(fw_cell_text(cell));
  case FW_CELL_WORD:
    return g_strdup(g_dpgettext2(NULL, FW_WORD_CONTEXT, cell->text));
  case FW_CELL_BYTES:
    return g_strdup(cell->text);
  case FW_CELL_LEVELS:
    return g_strdup(cell->brief);
  case FW_CELL_FUNCTION:
    return take_printable(fw_short_name(cell->symbol ? fw_symbol_label(cell->symbol) : cell->text));
  case FW_CELL_PATH:
    return fw_printable(fw_file_name(cell->text));
  case FW_CELL_COMMAND:
    return format_command(cell);
  case FW_CELL_VALUE:
    return take_printable(
        fw_value_format(&(cell->event ? cell->event : event)->watch, cell->number));
  case FW_CELL_ID:
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)cell->number);
  case FW_CELL_COUNT:
    return fw_format_count(cell->number);
  case FW_CELL_ESTIMATE:
    return fw_format_quantity((double)cell->number, NULL);
  case FW_CELL_SIZE:
    return fw_format_size(cell->number);
  case FW_CELL_ADDRESS:
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", cell->number);
  case FW_CELL_TIME:
    return format_time(table->selection->profile, cell->number);
  case FW_CELL_DURATION:
    return format_duration(cell);
  case FW_CELL_COST:
    return fw_event_format_cost(cell->event ? cell->event : event, cell->number);
  case FW_CELL_SHARE:
    return fw_format_share(cell->number, cell->whole);
  case FW_CELL_CHANGE:
    return format_change(event, cell->real);
  case FW_CELL_POINTS:
    return g_strdup_printf("%s%.1f", fw_sign_of_tenths(cell->real), fabs(cell->real));
  case FW_CELL_REAL:
  default:
    return fw_format_quantity(cell->real, NULL);
  }
}

/* The text of the cell in the column @key; NULL if it is empty, or there is no such column. */
static const char *
text_under(const FwTableKind *kind, const FwCell *cells, const char *key)
{
  int column = fw_table_find_column(kind, key);

  return column >= 0 && cells[column].is_set ? cells[column].text : NULL;
}

const FwSymbol *
fw_table_function(const FwTable *table, guint row)
{
  const FwProfile *profile = table->selection->profile;
  const FwSymbol *own, *namesake = NULL;
  FwCell cells[FW_MAX_COLUMNS];
  const char *name, *binary;

  table->kind->get_row(table, row, cells);
  name = text_under(table->kind, cells, "symbol");
  binary = text_under(table->kind, cells, "dso");
  own = name ? cells[fw_table_find_column(table->kind, "symbol")].symbol : NULL;
  /* A row of a comparison may have a symbol of the baseline. */
  if (own && own->id < profile->n_symbols && own == &profile->symbols[own->id])
    return fw_symbol_is_truncation(own) ? NULL : own;
  for (guint32 id = 1; name && id < profile->n_symbols; id++) {
    const FwSymbol *symbol = &profile->symbols[id];

    if (strcmp(symbol->name, name) != 0 || fw_symbol_is_truncation(symbol))
      continue;
    if (g_strcmp0(fw_binary_cell(symbol).text, binary) == 0)
      return symbol;
    if (!namesake)
      namesake = symbol;
  }
  return namesake;
}
