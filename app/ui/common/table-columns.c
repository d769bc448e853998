#include "ui/common/table-columns.h"

/* Under this key a GtkColumnViewColumn holds its FwColumn, and the view the one that it is sorted
 * by. */
#define COLUMN_KEY "fw-column"

static gboolean
is_code(const FwColumn *column)
{
  return fw_cell_type_is_branch(column->type) || column->type == FW_CELL_CODE;
}

static gboolean
is_essential(const FwColumn *column)
{
  return is_code(column) || column->type == FW_CELL_SHARE || column->type == FW_CELL_CHANGE ||
         column->type == FW_CELL_ID;
}

static gboolean
gives_way(const FwColumn *column)
{
  return column->type == FW_CELL_TEXT || column->type == FW_CELL_TIME || column->type == FW_CELL_ID;
}

/* In text, a tree has its indented functions or commands last. In a narrow window they would be out
 * of sight there, so they change places with any text, time or id before them. */
static void
bring_functions_forward(const FwTableKind *kind, FwShownColumns *shown)
{
  for (guint i = shown->n_columns - 1; i > 0; i--) {
    guint before = shown->indexes[i - 1];

    if (is_code(&kind->columns[shown->indexes[i]]) && gives_way(&kind->columns[before])) {
      shown->indexes[i - 1] = shown->indexes[i];
      shown->indexes[i] = before;
    }
  }
}

FwShownColumns
fw_table_columns_choose(const FwTable *table, gboolean is_compact)
{
  FwShownColumns all = fw_table_shown_columns(table);
  FwShownColumns chosen = {0};

  for (guint i = 0; i < all.n_columns; i++) {
    if (!is_compact || is_essential(&table->kind->columns[all.indexes[i]]))
      chosen.indexes[chosen.n_columns++] = all.indexes[i];
  }
  if (table->kind->get_branch)
    bring_functions_forward(table->kind, &chosen);
  return chosen;
}

/* Sorting */

/* GTK 4.8 has no way to ask which heading was clicked. So the view's sorter is made to compare two
 * objects, of which the first is the view. The call reaches this function, with the chosen column.
 * It always answers "smaller", so the view's sorter answers "larger" exactly if the order is
 * descending. */
static int
report_sort_column(gconstpointer view, gconstpointer other, gpointer column)
{
  g_object_set_data(G_OBJECT(view), COLUMN_KEY, column);
  return GTK_ORDERING_SMALLER;
}

FwSort
fw_table_columns_get_sort(GtkColumnView *view)
{
  GtkSorter *sorter = gtk_column_view_get_sorter(view);
  GtkOrdering ordering = gtk_sorter_compare(sorter, view, sorter);
  const FwColumn *column = g_object_get_data(G_OBJECT(view), COLUMN_KEY);

  if (ordering == GTK_ORDERING_EQUAL)
    return (FwSort){0};
  return (FwSort){
      .column = column->key,
      .is_reversed = (ordering == GTK_ORDERING_LARGER) != fw_column_starts_descending(column),
  };
}

void
fw_table_columns_set_sort(GtkColumnView *view, FwSort sort)
{
  GListModel *columns = gtk_column_view_get_columns(view);

  for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
    const FwColumn *spec = g_object_get_data(G_OBJECT(column), COLUMN_KEY);
    gboolean descending = fw_column_starts_descending(spec) != sort.is_reversed;

    if (g_strcmp0(spec->key, sort.column) == 0)
      gtk_column_view_sort_by_column(view, column,
                                     descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
  }
}

/* Making the columns */

/* Puts the newest heading over the last digits of its figures, with its arrow before it. GTK has no
 * setting for that, so this reaches into the heading, which is a box with a label and an arrow. */
static void
align_last_heading_right(GtkColumnView *view)
{
  GtkWidget *header = gtk_widget_get_first_child(GTK_WIDGET(view));
  GtkWidget *heading = gtk_widget_get_last_child(header);
  GtkWidget *box = heading ? gtk_widget_get_first_child(heading) : NULL;

  if (!GTK_IS_BOX(box))
    return;
  gtk_widget_set_halign(box, GTK_ALIGN_END);
  gtk_box_reorder_child_after(GTK_BOX(box), gtk_widget_get_last_child(box), NULL);
}

static gboolean
has_code(const FwTableKind *kind, const FwShownColumns *shown)
{
  for (guint i = 0; i < shown->n_columns; i++) {
    if (is_code(&kind->columns[shown->indexes[i]]))
      return TRUE;
  }
  return FALSE;
}

/* Spare width goes to functions and source lines or, in a table without them, to any names. */
static gboolean
takes_spare_width(const FwColumn *column, gboolean table_has_code)
{
  if (table_has_code)
    return is_code(column);
  return fw_cell_type_is_text(column->type) && column->type != FW_CELL_WORD;
}

void
fw_table_columns_replace(GtkColumnView *view, FwTableRows *rows, const FwTable *table,
                         const FwShownColumns *shown, gboolean can_sort)
{
  const FwTableKind *kind = table->kind;
  GListModel *columns = gtk_column_view_get_columns(view);

  while (g_list_model_get_n_items(columns) > 0) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);

    gtk_column_view_remove_column(view, column);
  }

  for (guint i = 0; i < shown->n_columns; i++) {
    const FwColumn *spec = &kind->columns[shown->indexes[i]];
    g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(
        fw_table_title(table, spec), fw_table_rows_new_factory(rows, kind, shown->indexes[i]));

    if (can_sort) {
      g_autoptr(GtkCustomSorter) sorter =
          gtk_custom_sorter_new(report_sort_column, (gpointer)spec, NULL);

      gtk_column_view_column_set_sorter(column, GTK_SORTER(sorter));
    }
    g_object_set_data(G_OBJECT(column), COLUMN_KEY, (gpointer)spec);
    gtk_column_view_column_set_resizable(column, TRUE);
    gtk_column_view_column_set_expand(column, takes_spare_width(spec, has_code(kind, shown)));
    gtk_column_view_append_column(view, column);
    if (!fw_cell_type_is_text(spec->type))
      align_last_heading_right(view);
  }
}
