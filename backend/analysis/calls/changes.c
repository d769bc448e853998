#include "analysis/calls/changes.h"

#include "analysis/calls/functions.h"
#include "analysis/summary/summary.h"
#include "base/text.h"

#include <math.h>

void
fw_selection_compare(FwSelection *selection, FwSelection *baseline, gboolean by_share)
{
  selection->baseline = fw_selection_ref(baseline);
  selection->by_share = by_share;
}

const FwEvent *
fw_comparable_event(const FwProfile *profile, const FwEvent *event, GError **error)
{
  const FwEvent *same = fw_profile_find_event(profile, event->name, NULL);

  for (guint i = 0; !same && fw_event_nanoseconds(event) && i < profile->events->len; i++)
    same = fw_event_nanoseconds(profile->events->pdata[i]) ? profile->events->pdata[i] : NULL;
  if (!same)
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("The baseline has no event like %s, so the costs cannot be compared. "
                          "Record both with the same event."),
                        event->name);
  return same;
}

static double
unit_factor(const FwSelection *selection)
{
  const FwEvent *before = selection->baseline->event, *after = selection->event;

  return fw_event_nanoseconds(before) && fw_event_nanoseconds(after)
             ? fw_event_nanoseconds(before) / fw_event_nanoseconds(after)
             : before->scale / after->scale;
}

double
fw_baseline_factor(const FwSelection *selection)
{
  return selection->by_share ? (double)selection->cost / (double)MAX(selection->baseline->cost, 1)
                             : unit_factor(selection);
}

char *
fw_baseline_describe(const FwSelection *selection)
{
  const FwSelection *baseline = selection->baseline;
  const char *target = baseline->profile == selection->profile
                           ? NULL
                           : fw_profile_meta(baseline->profile, FW_META_TARGET);
  g_autofree char *counts = fw_selection_describe(baseline);
  g_autofree char *which = g_strconcat(target ? target : "", target ? " · " : "", baseline->filter,
                                       *baseline->filter ? " · " : "", counts, NULL);
  g_autofree char *text = g_strdup_printf(
      selection->by_share ? _("Shares compared with: %s") : _("Compared with: %s"), which);

  return fw_printable(text);
}

enum { BEFORE, AFTER };

typedef struct {
  const FwSymbol *symbols[2];
  FwWeight self[2], total[2];
  double self_change, total_change;
} Row;

static const FwColumn columns[] = {
    {"self_change", N_("Self Change"), FW_CELL_CHANGE},
    {"self_points", N_("% Points"), FW_CELL_POINTS},
    {"self_before", N_("Self Before"), FW_CELL_COST},
    {"self_after", N_("Self After"), FW_CELL_COST},
    {"total_change", N_("Total Change"), FW_CELL_CHANGE},
    {"total_points", NULL, FW_CELL_POINTS},
    {"total_before", NULL, FW_CELL_COST},
    {"total_after", NULL, FW_CELL_COST},
    {"symbol", N_("Function"), FW_CELL_FUNCTION},
    {"dso", N_("Binary"), FW_CELL_TEXT},
    {"unit", NULL, FW_CELL_TEXT},
    {NULL},
};

static const FwSymbol *
symbol_of(const Row *row)
{
  return row->symbols[AFTER] ? row->symbols[AFTER] : row->symbols[BEFORE];
}

static void
put_change(const FwSelection *selection, const FwWeight *weights, double change, FwCell *cells)
{
  cells[0] = (FwCell){TRUE, .real = change};
  cells[1] =
      (FwCell){TRUE, .real = 100 * ((double)weights[AFTER].cost / (double)MAX(selection->cost, 1) -
                                    (double)weights[BEFORE].cost /
                                        (double)MAX(selection->baseline->cost, 1))};
  cells[2] = (FwCell){TRUE, .number = weights[BEFORE].cost, .event = selection->baseline->event};
  cells[3] = FW_NUMBER(weights[AFTER].cost);
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);

  put_change(table->selection, row->self, row->self_change, cells);
  put_change(table->selection, row->total, row->total_change, cells + 4);
  cells[8] = fw_text_cell(symbol_of(row)->name);
  cells[9] = fw_text_cell(symbol_of(row)->dso ? symbol_of(row)->dso->name : NULL);
  cells[10] = fw_text_cell(table->selection->event->unit);
}

static char *
get_clause(const FwTable *table, guint row)
{
  return fw_filter_clause("stack", FW_OP_EQ,
                          symbol_of(&g_array_index(table->rows, Row, row))->name);
}

static int
largest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  return fabs(a->self_change) != fabs(b->self_change)
             ? FW_COMPARE(fabs(b->self_change), fabs(a->self_change))
             : FW_COMPARE(fabs(b->total_change), fabs(a->total_change));
}

FwTable *
fw_changes_table(FwSelection *selection)
{
  static const FwTableKind kind = {columns, get_row, get_clause};
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Row));
  double factor = fw_baseline_factor(selection);

  for (int side = BEFORE; side <= AFTER; side++) {
    g_autoptr(FwTable) functions =
        fw_functions_table(side == AFTER ? selection : selection->baseline);

    for (guint i = 0; i < functions->n_rows; i++) {
      const FwSymbol *symbol = fw_functions_symbol(functions, i);
      guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, symbol->name));
      FwWeight self, total;
      Row *row;

      if (!number)
        g_hash_table_insert(numbers, (gpointer)symbol->name,
                            GUINT_TO_POINTER(number = g_array_set_size(rows, rows->len + 1)->len));
      row = &g_array_index(rows, Row, number - 1);
      fw_functions_weights(functions, i, &self, &total);
      row->symbols[side] = row->symbols[side] ? row->symbols[side] : symbol;
      fw_weight_add(&row->self[side], self);
      fw_weight_add(&row->total[side], total);
      row->self_change = (double)row->self[AFTER].cost - factor * (double)row->self[BEFORE].cost;
      row->total_change = (double)row->total[AFTER].cost - factor * (double)row->total[BEFORE].cost;
    }
  }
  g_array_sort(rows, largest_first);
  return fw_table_new(&kind, selection, rows);
}

const FwSymbol *
fw_changes_symbol(const FwTable *table, guint row)
{
  return g_array_index(table->rows, Row, row).symbols[AFTER];
}
