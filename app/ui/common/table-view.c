/* A GtkColumnView makes widgets for about 200 rows, however few are in sight. Making them and
 * laying out their text takes many frames, which is too slow for a table that is replaced at every
 * change of the filter. Three measures avoid that cost:
 *
 * - The model has only a length, so a new table of the same kind keeps the old one's widgets.
 * - The model grows by a few rows at a time, and only while the view is on screen. Once GTK has
 *   made all the widgets that it wants, the model jumps to its full length.
 * - A cell gets its text only when it is in or near the visible part.
 *
 * In this file a "row" is a row of the FwTable, and a "position" is a place in the sorted view. */
#include "ui/common/table-view.h"

#include "analysis/tables/table-order.h"
#include "ui/common/position-list.h"
#include "ui/common/table-cell.h"

/* GTK makes no more widgets for a model that is longer than this. */
#define ROWS_WITH_WIDGETS 210
#define ROWS_PER_STEP 12
#define STEP_INTERVAL_MS 15
/* This many rows above and below the visible ones get their text too. */
#define MARGIN_ROWS 4

/* The key under which a factory holds the number of its column. */
#define COLUMN_KEY "column"
/* The position that a cell shows before it has been filled. */
#define UNFILLED GUINT_TO_POINTER(GTK_INVALID_LIST_POSITION)

struct _FwTableView {
  AdwBin parent;

  /* Template */
  GtkScrolledWindow *scroller;
  GtkColumnView *view;
  GtkLabel *note;

  /* Borrowed */
  GtkSingleSelection *selection; /* the model of @view */
  FwPositionList *positions;     /* the model of @selection */
  const FwTableKind *kind;       /* what the columns were made for */

  /* Owned */
  FwTable *table;    /* or NULL */
  guint32 *order;    /* the row at each position; NULL for the table's own order */
  GHashTable *cells; /* from each bound GtkListItem to the position whose text it shows */
  GCancellable *sorting;
  guint grow_source;
  guint fill_source;

  guint n_rows;            /* the length that the model is growing to */
  guint selected_position; /* the model may not have grown this far yet */
  guint sort_column;
  FwShownColumns shown; /* those of @kind that the view has */
};

G_DEFINE_FINAL_TYPE(FwTableView, fw_table_view, ADW_TYPE_BIN)

static guint
row_at(FwTableView *self, guint position)
{
  return self->order ? self->order[position] : position;
}

static guint
model_length(FwTableView *self)
{
  return g_list_model_get_n_items(G_LIST_MODEL(self->positions));
}

/* Filling the cells */

/* Estimates which positions are in sight or nearly so. All rows are equally tall. */
static void
find_visible_range(FwTableView *self, double *first, double *last)
{
  GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment(self->scroller);
  double rows_per_pixel = model_length(self) / MAX(gtk_adjustment_get_upper(scroll), 1);
  double top = gtk_adjustment_get_value(scroll) * rows_per_pixel;
  double rows_per_page = gtk_adjustment_get_page_size(scroll) * rows_per_pixel;

  /* Before the first layout, the page has no size. */
  rows_per_page = MAX(rows_per_page, ROWS_PER_STEP);
  *first = top - MARGIN_ROWS;
  *last = top + rows_per_page + MARGIN_ROWS;
}

static gboolean
fill_visible_cells(gpointer data)
{
  FwTableView *self = data;
  GHashTableIter iter;
  gpointer item, shown_position;
  double first, last;

  self->fill_source = 0;
  find_visible_range(self, &first, &last);

  g_hash_table_iter_init(&iter, self->cells);
  while (g_hash_table_iter_next(&iter, &item, &shown_position)) {
    guint position = gtk_list_item_get_position(item);

    if (position < first || position > last || position >= self->n_rows)
      continue;
    if (GPOINTER_TO_UINT(shown_position) == position)
      continue;
    fw_table_cell_show(gtk_list_item_get_child(item), self->table, row_at(self, position));
    g_hash_table_iter_replace(&iter, GUINT_TO_POINTER(position));
  }
  return G_SOURCE_REMOVE;
}

/* GTK may be in the middle of a layout, during which labels must not change. */
static void
queue_fill(FwTableView *self)
{
  if (!self->fill_source && self->table)
    self->fill_source = g_idle_add_full(G_PRIORITY_HIGH, fill_visible_cells, self, NULL);
}

static void
mark_cells_unfilled(FwTableView *self)
{
  GHashTableIter iter;

  g_hash_table_iter_init(&iter, self->cells);
  while (g_hash_table_iter_next(&iter, NULL, NULL))
    g_hash_table_iter_replace(&iter, UNFILLED);
}

/* Growing the model */

static void
apply_selection(FwTableView *self)
{
  guint position = self->selected_position;

  if (position >= model_length(self))
    position = GTK_INVALID_LIST_POSITION;
  gtk_single_selection_set_selected(self->selection, position);
}

/* Takes the model one step towards the table's length. A model that is too long shrinks at once.
 * Returns whether another step should follow. */
static gboolean
grow_model(FwTableView *self)
{
  gboolean is_on_screen = gtk_widget_get_mapped(GTK_WIDGET(self));
  guint length = model_length(self);

  if (length >= ROWS_WITH_WIDGETS)
    length = self->n_rows;
  else if (is_on_screen)
    length += ROWS_PER_STEP;
  length = MIN(length, self->n_rows);

  fw_position_list_set_length(self->positions, length);
  apply_selection(self);
  return is_on_screen && length < self->n_rows;
}

static gboolean
on_grow_timeout(gpointer data)
{
  FwTableView *self = data;

  if (grow_model(self))
    return G_SOURCE_CONTINUE;
  self->grow_source = 0;
  return G_SOURCE_REMOVE;
}

static void
start_growing(FwTableView *self)
{
  g_clear_handle_id(&self->grow_source, g_source_remove);
  if (grow_model(self))
    self->grow_source =
        g_timeout_add_full(G_PRIORITY_LOW, STEP_INTERVAL_MS, on_grow_timeout, self, NULL);
}

/* Starts again at the top with nothing selected, after the rows or their order have changed. */
static void
reset_rows(FwTableView *self)
{
  mark_cells_unfilled(self);
  self->selected_position = GTK_INVALID_LIST_POSITION;
  start_growing(self);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
  queue_fill(self);
}

/* Sorting */

typedef struct {
  FwTable *table; /* a reference */
  guint column;
  gboolean descending;
} SortRequest;

static gpointer
sort_rows(gpointer input, GCancellable *cancellable, GError **error)
{
  const SortRequest *request = input;

  return fw_table_order(request->table, request->column, request->descending);
}

static void
on_sorted(gpointer owner, gpointer order, const GError *error)
{
  FwTableView *self = owner;

  g_free(self->order);
  self->order = order;
  reset_rows(self);
}

static void
free_sort_request(gpointer input)
{
  SortRequest *request = input;

  fw_table_unref(request->table);
  g_free(request);
}

/* GTK 4.8 has no way to ask which heading was clicked. So start_sorting() has the view's sorter
 * compare two objects, of which the first is the FwTableView. The call reaches this function, with
 * the number of the chosen column. It always answers "smaller", so the view's sorter answers
 * "larger" exactly if the order is descending. */
static int
report_sort_column(gconstpointer table_view, gconstpointer other, gpointer column)
{
  FwTableView *self = FW_TABLE_VIEW((gpointer)table_view);

  self->sort_column = GPOINTER_TO_UINT(column);
  return GTK_ORDERING_SMALLER;
}

static void
start_sorting(FwTableView *self)
{
  static const FwWork work = {
      .run = sort_rows,
      .done = on_sorted,
      .free_input = free_sort_request,
      .free_result = g_free,
  };
  GtkSorter *sorter = gtk_column_view_get_sorter(self->view);
  GtkOrdering ordering = gtk_sorter_compare(sorter, self, self->view);
  SortRequest *request;

  /* The objects are equal if no heading has been clicked. */
  if (ordering == GTK_ORDERING_EQUAL || !self->table)
    return;

  request = g_new(SortRequest, 1);
  *request = (SortRequest){
      .table = fw_table_ref(self->table),
      .column = self->sort_column,
      .descending = ordering == GTK_ORDERING_LARGER,
  };
  fw_work_start(&self->sorting, &work, self, request);
}

/* The columns */

static void
set_up_cell(GtkListItemFactory *factory, GtkListItem *item, FwTableView *self)
{
  guint column = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(factory), COLUMN_KEY));

  gtk_list_item_set_child(item, fw_table_cell_new(self->kind, column));
}

static void
bind_cell(GtkListItemFactory *factory, GtkListItem *item, FwTableView *self)
{
  g_hash_table_insert(self->cells, item, UNFILLED);
  queue_fill(self);
}

static void
unbind_cell(GtkListItemFactory *factory, GtkListItem *item, GHashTable *cells)
{
  g_hash_table_remove(cells, item);
}

static void
unref_cells(gpointer cells, GClosure *closure)
{
  g_hash_table_unref(cells);
}

static GtkListItemFactory *
new_cell_factory(FwTableView *self, guint column)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();

  g_object_set_data(G_OBJECT(factory), COLUMN_KEY, GUINT_TO_POINTER(column));
  g_signal_connect(factory, "setup", G_CALLBACK(set_up_cell), self);
  g_signal_connect(factory, "bind", G_CALLBACK(bind_cell), self);
  /* GTK unbinds the last cells after dispose(), so this handler has its own reference. */
  g_signal_connect_data(factory, "unbind", G_CALLBACK(unbind_cell), g_hash_table_ref(self->cells),
                        unref_cells, 0);
  return factory;
}

static void
append_column(FwTableView *self, guint index, gboolean can_sort)
{
  const FwColumn *spec = &self->kind->columns[index];
  g_autoptr(GtkColumnViewColumn) column =
      gtk_column_view_column_new(fw_table_title(self->table, spec), new_cell_factory(self, index));

  if (can_sort) {
    g_autoptr(GtkCustomSorter) sorter =
        gtk_custom_sorter_new(report_sort_column, GUINT_TO_POINTER(index), NULL);

    gtk_column_view_column_set_sorter(column, GTK_SORTER(sorter));
  }
  gtk_column_view_column_set_resizable(column, TRUE);
  gtk_column_view_column_set_expand(column, fw_cell_type_is_text(spec->type));
  gtk_column_view_append_column(self->view, column);
}

static void
replace_columns(FwTableView *self, gboolean can_sort)
{
  GListModel *columns = gtk_column_view_get_columns(self->view);

  while (g_list_model_get_n_items(columns) > 0) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);

    gtk_column_view_remove_column(self->view, column);
  }

  self->kind = self->table->kind;
  self->shown = fw_table_shown_columns(self->table);
  for (guint i = 0; i < self->shown.n_columns; i++)
    append_column(self, self->shown.indexes[i], can_sort);
}

static gboolean
has_columns_for(FwTableView *self, const FwTable *table)
{
  FwShownColumns shown = fw_table_shown_columns(table);

  return self->kind == table->kind && memcmp(&self->shown, &shown, sizeof shown) == 0;
}

/* The table and its selected row */

static void
drop_table(FwTableView *self)
{
  fw_work_cancel(&self->sorting);
  g_clear_pointer(&self->order, g_free);
  g_clear_pointer(&self->table, fw_table_unref);
  self->n_rows = 0;
}

void
fw_table_view_set_table(FwTableView *self, FwTable *table, guint max_rows)
{
  gboolean shows_all = max_rows == 0;
  gboolean needs_new_columns;

  drop_table(self);
  if (!table) {
    reset_rows(self);
    return;
  }

  /* The model is emptied first, or GTK would make each new column's widgets all at once. */
  needs_new_columns = !has_columns_for(self, table);
  if (needs_new_columns)
    reset_rows(self);

  self->table = fw_table_ref(table);
  fw_label_show(self->note, table->note);
  self->n_rows = shows_all ? table->n_rows : MIN(table->n_rows, max_rows);
  gtk_scrolled_window_set_policy(self->scroller, GTK_POLICY_AUTOMATIC,
                                 shows_all ? GTK_POLICY_AUTOMATIC : GTK_POLICY_NEVER);
  if (needs_new_columns)
    replace_columns(self, shows_all);
  reset_rows(self);
  start_sorting(self);
}

FwTable *
fw_table_view_get_table(FwTableView *self)
{
  return self->table;
}

void
fw_table_view_select(FwTableView *self, guint row)
{
  for (guint position = 0; position < self->n_rows; position++) {
    if (row_at(self, position) == row) {
      self->selected_position = position;
      apply_selection(self);
      g_signal_emit_by_name(self, "row-selected", row);
      return;
    }
  }
}

static void
on_selected(FwTableView *self)
{
  guint position = gtk_single_selection_get_selected(self->selection);

  if (position >= self->n_rows || position == self->selected_position)
    return;
  self->selected_position = position;
  g_signal_emit_by_name(self, "row-selected", row_at(self, position));
}

static void
on_activate(FwTableView *self, guint position)
{
  g_autofree char *clause = NULL;

  if (self->kind->get_clause)
    clause = self->kind->get_clause(self->table, row_at(self, position));
  if (clause)
    gtk_widget_activate_action(GTK_WIDGET(self), "session.narrow", "s", clause);
}

static void
dispose(GObject *object)
{
  FwTableView *self = FW_TABLE_VIEW(object);

  if (self->table)
    fw_table_view_set_table(self, NULL, 0);
  g_clear_handle_id(&self->fill_source, g_source_remove);
  g_clear_handle_id(&self->grow_source, g_source_remove);
  g_clear_pointer(&self->cells, g_hash_table_unref);
  G_OBJECT_CLASS(fw_table_view_parent_class)->dispose(object);
}

static void
fw_table_view_class_init(FwTableViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_signal_new("row-selected", FW_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_UINT);

  FW_TEMPLATE("common/table-view.ui");
  FW_CHILD(FwTableView, scroller);
  FW_CHILD(FwTableView, view);
  FW_CHILD(FwTableView, note);
  FW_CALLBACK(on_activate);
}

static void
fw_table_view_init(FwTableView *self)
{
  g_autoptr(FwPositionList) positions = g_object_new(FW_TYPE_POSITION_LIST, NULL);
  g_autoptr(GtkSingleSelection) selection =
      g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", positions, NULL);
  GtkAdjustment *scroll;

  gtk_widget_init_template(GTK_WIDGET(self));
  self->positions = positions;
  self->selection = selection;
  self->cells = g_hash_table_new(NULL, NULL);
  self->selected_position = GTK_INVALID_LIST_POSITION;
  gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(selection));

  /* Templates give the name to this widget, but screen readers ask the one inside it. */
  gtk_accessible_update_relation(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                 self, NULL, -1);

  scroll = gtk_scrolled_window_get_vadjustment(self->scroller);
  g_signal_connect_object(scroll, "changed", G_CALLBACK(queue_fill), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(scroll, "value-changed", G_CALLBACK(queue_fill), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(selection, "notify::selected", G_CALLBACK(on_selected), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                          G_CALLBACK(start_sorting), self, G_CONNECT_SWAPPED);
  g_signal_connect_after(self, "map", G_CALLBACK(start_growing), NULL);
}
