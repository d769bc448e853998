#include "ui/common/table-view.h"

#include "base/text.h"

/* GTK makes widgets for this many rows, whatever is in sight, and that takes many frames. So they
 * are kept from table to table, made a few at a time, and get their text only near the view. */
#define ROWS_WITH_WIDGETS 210
#define ROWS_AT_ONCE 12
#define MARGIN_ROWS 4

struct _FwTableView {
  AdwBin parent;

  GtkScrolledWindow *scroller;
  GtkColumnView *view;

  FwTable *table;
  const FwTableKind *kind; /* that the columns were made for */
  guint n_rows;
  guint32 *order; /* or NULL */
  int sort_column;
  GCancellable *sorting;

  GtkSingleSelection *selection; /* the view's */
  GHashTable *cells;             /* a bound GtkListItem to 1 + the position that it shows, or 0 */
  guint wanted;                  /* a position to select once it is there */
  guint growing, filling;
};

/* The view's model: a position's item is an empty object, and the cells go by the position. */
#define FW_TYPE_POSITIONS (fw_positions_get_type())
G_DECLARE_FINAL_TYPE(FwPositions, fw_positions, FW, POSITIONS, GObject)

struct _FwPositions {
  GObject parent;
  guint count;
};

static GType
get_item_type(GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items(GListModel *model)
{
  return FW_POSITIONS(model)->count;
}

static gpointer
get_item(GListModel *model, guint position)
{
  return position < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void
init_model(GListModelInterface *interface)
{
  *interface = (GListModelInterface){interface->g_iface, get_item_type, get_n_items, get_item};
}

G_DEFINE_FINAL_TYPE_WITH_CODE(FwPositions, fw_positions, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_model))

static void
fw_positions_class_init(FwPositionsClass *klass)
{
}

static void
fw_positions_init(FwPositions *self)
{
}

G_DEFINE_FINAL_TYPE(FwTableView, fw_table_view, ADW_TYPE_BIN)

static guint
row_at(FwTableView *self, guint position)
{
  return self->order ? self->order[position] : position;
}

static guint
column_of(gpointer object)
{
  return GPOINTER_TO_UINT(g_object_get_data(object, "column"));
}

static gboolean
on_tooltip(GtkLabel *label, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  const char *whole = g_object_get_data(G_OBJECT(label), "whole");

  gtk_tooltip_set_text(tooltip, whole);
  return whole && (strcmp(whole, gtk_label_get_text(label)) != 0 ||
                   pango_layout_is_ellipsized(gtk_label_get_layout(label)));
}

static void
set_up_cell(GtkListItemFactory *factory, GtkListItem *item, FwTableView *self)
{
  gboolean is_text = fw_cell_type_is_text(self->kind->columns[column_of(factory)].type);
  gboolean is_code = self->kind->columns[column_of(factory)].type == FW_CELL_CODE;
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", is_text ? 0.0 : 1.0, "ellipsize",
                                  is_code   ? PANGO_ELLIPSIZE_END
                                  : is_text ? PANGO_ELLIPSIZE_MIDDLE
                                            : PANGO_ELLIPSIZE_NONE,
                                  NULL);

  gtk_widget_add_css_class(label, is_code ? "monospace" : "numeric");
  g_object_set_data(G_OBJECT(label), "column", GUINT_TO_POINTER(column_of(factory)));
  gtk_widget_set_has_tooltip(label, is_text);
  g_signal_connect(label, "query-tooltip", G_CALLBACK(on_tooltip), NULL);
  gtk_list_item_set_child(item, label);
}

static void
fill_cell(FwTableView *self, GtkListItem *item)
{
  GtkLabel *label = GTK_LABEL(gtk_list_item_get_child(item));
  const FwColumn *column = &self->kind->columns[column_of(label)];
  FwCell cells[FW_MAX_COLUMNS], *cell = &cells[column_of(label)];
  g_autofree char *text = NULL;
  g_autofree char *whole = NULL;

  self->kind->get_row(self->table, row_at(self, gtk_list_item_get_position(item)), cells);
  text = fw_table_format(self->table, column, cell);
  if (strcmp(text, gtk_label_get_text(label)) != 0)
    gtk_label_set_text(label, text);
  gtk_label_set_width_chars(label, (int)MIN(g_utf8_strlen(text, -1), 14));
  whole = cell->text && !cell->data ? fw_printable(cell->text) : g_strdup(text);
  g_object_set_data_full(G_OBJECT(label), "whole", g_steal_pointer(&whole), g_free);
  fw_set_css_class(label, "more", column->type >= FW_CELL_CHANGE && cell->real > 0);
  fw_set_css_class(label, "less", column->type >= FW_CELL_CHANGE && cell->real < 0);
}

static gboolean
fill(gpointer data)
{
  FwTableView *self = data;
  GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment(self->scroller);
  double upper = gtk_adjustment_get_upper(scroll), page = gtk_adjustment_get_page_size(scroll);
  double per_pixel = g_list_model_get_n_items(G_LIST_MODEL(self->selection)) / MAX(upper, 1);
  double top = gtk_adjustment_get_value(scroll) * per_pixel - MARGIN_ROWS;
  double bottom = top + MAX(page * per_pixel, ROWS_AT_ONCE) + 2 * MARGIN_ROWS;
  GHashTableIter iter;
  gpointer item, shown;

  self->filling = 0;
  for (g_hash_table_iter_init(&iter, self->cells); g_hash_table_iter_next(&iter, &item, &shown);) {
    guint position = gtk_list_item_get_position(item);

    if (position >= top && position <= bottom && position < self->n_rows &&
        GPOINTER_TO_UINT(shown) != position + 1) {
      fill_cell(self, item);
      g_hash_table_iter_replace(&iter, GUINT_TO_POINTER(position + 1));
    }
  }
  return G_SOURCE_REMOVE;
}

/* Not at once, because GTK may be laying out. */
static void
fill_soon(FwTableView *self)
{
  if (!self->filling && self->table)
    self->filling = g_idle_add_full(G_PRIORITY_HIGH, fill, self, NULL);
}

static void
bind_cell(GtkListItemFactory *factory, GtkListItem *item, FwTableView *self)
{
  g_hash_table_insert(self->cells, item, NULL);
  fill_soon(self);
}

static void
unbind_cell(GHashTable *cells, GtkListItem *item)
{
  g_hash_table_remove(cells, item);
}

static void
on_selected(FwTableView *self)
{
  guint position = gtk_single_selection_get_selected(self->selection);

  if (position < self->n_rows && position != self->wanted) {
    self->wanted = position;
    g_signal_emit_by_name(self, "row-selected", row_at(self, position));
  }
}

static void
on_activate(FwTableView *self, guint position)
{
  g_autofree char *clause =
      self->kind->get_clause ? self->kind->get_clause(self->table, row_at(self, position)) : NULL;

  if (clause)
    gtk_widget_activate_action(GTK_WIDGET(self), "session.narrow", "s", clause);
}

static void
set_count(FwTableView *self, guint count)
{
  FwPositions *positions = FW_POSITIONS(gtk_single_selection_get_model(self->selection));
  guint before = positions->count, kept = MIN(before, count);

  positions->count = count;
  if (count != before)
    g_list_model_items_changed(G_LIST_MODEL(positions), kept, before - kept, count - kept);
  gtk_single_selection_set_selected(
      self->selection, self->wanted < count ? self->wanted : GTK_INVALID_LIST_POSITION);
}

static gboolean
grow(gpointer data)
{
  FwTableView *self = data;
  guint count = g_list_model_get_n_items(G_LIST_MODEL(self->selection));

  count = count >= ROWS_WITH_WIDGETS
              ? self->n_rows
              : MIN(self->n_rows, count + (gtk_widget_get_mapped(data) ? ROWS_AT_ONCE : 0));
  set_count(self, count);
  if (count < self->n_rows && gtk_widget_get_mapped(data))
    return G_SOURCE_CONTINUE;
  self->growing = 0;
  return G_SOURCE_REMOVE;
}

static void
start_growing(FwTableView *self)
{
  g_clear_handle_id(&self->growing, g_source_remove);
  if (grow(self))
    self->growing = g_timeout_add_full(G_PRIORITY_LOW, 15, grow, self, NULL);
}

static void
show_rows(FwTableView *self)
{
  GHashTableIter iter;

  for (g_hash_table_iter_init(&iter, self->cells); g_hash_table_iter_next(&iter, NULL, NULL);)
    g_hash_table_iter_replace(&iter, NULL);
  self->wanted = GTK_INVALID_LIST_POSITION;
  start_growing(self);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
  fill_soon(self);
}

typedef struct {
  FwTable *table;
  guint column;
  gboolean descending;
} Sorting;

static gpointer
sort_rows(gpointer input, GCancellable *cancellable, GError **error)
{
  const Sorting *sorting = input;

  return fw_table_order(sorting->table, sorting->column, sorting->descending);
}

static void
on_sorted(gpointer owner, gpointer order, const GError *error)
{
  FwTableView *self = owner;

  g_free(self->order);
  self->order = order;
  show_rows(self);
}

static void
free_sorting(gpointer sorting)
{
  fw_table_unref(((Sorting *)sorting)->table);
  g_free(sorting);
}

/* GTK 4.8 does not say which heading was clicked. So the first object is the view, which each
 * column's sorter tells its number when it is asked to compare. */
static int
reveal_column(gconstpointer view, gconstpointer other, gpointer column)
{
  FW_TABLE_VIEW((gpointer)view)->sort_column = GPOINTER_TO_INT(column);
  return -1;
}

static void
sort(FwTableView *self)
{
  static const FwWork work = {sort_rows, on_sorted, free_sorting, g_free};
  GtkOrdering ordering =
      gtk_sorter_compare(gtk_column_view_get_sorter(self->view), self, self->view);

  if (ordering != GTK_ORDERING_EQUAL && self->table)
    fw_work_start(&self->sorting, &work, self,
                  g_memdup2(&(Sorting){fw_table_ref(self->table), self->sort_column,
                                       ordering == GTK_ORDERING_LARGER},
                            sizeof(Sorting)));
}

static void
release_cells(gpointer cells, GClosure *closure)
{
  g_hash_table_unref(cells);
}

static void
make_columns(FwTableView *self, gboolean can_sort)
{
  GListModel *columns = gtk_column_view_get_columns(self->view);

  for (GtkColumnViewColumn *column; (column = g_list_model_get_item(columns, 0));
       g_object_unref(column))
    gtk_column_view_remove_column(self->view, column);
  self->kind = self->table->kind;
  for (guint i = 0; self->kind->columns[i].key; i++) {
    const FwColumn *spec = &self->kind->columns[i];
    g_autoptr(GtkColumnViewColumn) column = NULL;
    g_autoptr(GtkCustomSorter) sorter = NULL;
    GtkListItemFactory *factory;

    if (!fw_table_shows(self->table, spec))
      continue;
    factory = gtk_signal_list_item_factory_new();
    g_object_set_data(G_OBJECT(factory), "column", GUINT_TO_POINTER(i));
    g_signal_connect(factory, "setup", G_CALLBACK(set_up_cell), self);
    g_signal_connect(factory, "bind", G_CALLBACK(bind_cell), self);
    g_signal_connect_data(factory, "unbind", G_CALLBACK(unbind_cell), g_hash_table_ref(self->cells),
                          release_cells, G_CONNECT_SWAPPED);
    column = gtk_column_view_column_new(_(spec->title), factory);
    sorter = can_sort ? gtk_custom_sorter_new(reveal_column, GUINT_TO_POINTER(i), NULL) : NULL;
    g_object_set(column, "sorter", sorter, "resizable", TRUE, "expand",
                 fw_cell_type_is_text(spec->type), NULL);
    gtk_column_view_append_column(self->view, column);
  }
}

void
fw_table_view_set_table(FwTableView *self, FwTable *table, guint max_rows)
{
  fw_work_cancel(&self->sorting);
  g_clear_pointer(&self->order, g_free);
  g_clear_pointer(&self->table, fw_table_unref);
  self->n_rows = 0;
  if (!table || self->kind != table->kind)
    show_rows(self);
  if (!table)
    return;
  self->table = fw_table_ref(table);
  self->n_rows = max_rows ? MIN(table->n_rows, max_rows) : table->n_rows;
  gtk_scrolled_window_set_policy(self->scroller, GTK_POLICY_AUTOMATIC,
                                 max_rows ? GTK_POLICY_NEVER : GTK_POLICY_AUTOMATIC);
  if (self->kind != table->kind)
    make_columns(self, max_rows == 0);
  show_rows(self);
  sort(self);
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
      self->wanted = position;
      set_count(self, g_list_model_get_n_items(G_LIST_MODEL(self->selection)));
      g_signal_emit_by_name(self, "row-selected", row);
    }
  }
}

static void
dispose(GObject *object)
{
  FwTableView *self = FW_TABLE_VIEW(object);

  if (self->table)
    fw_table_view_set_table(self, NULL, 0);
  g_clear_handle_id(&self->filling, g_source_remove);
  g_clear_handle_id(&self->growing, g_source_remove);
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
  FW_CALLBACK(on_activate);
}

static void
fw_table_view_init(FwTableView *self)
{
  g_autoptr(GListModel) positions = g_object_new(FW_TYPE_POSITIONS, NULL);
  g_autoptr(GtkSingleSelection) selection =
      g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", positions, NULL);

  gtk_widget_init_template(GTK_WIDGET(self));
  self->cells = g_hash_table_new(NULL, NULL);
  gtk_accessible_update_relation(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                 self, NULL, -1);
  self->wanted = GTK_INVALID_LIST_POSITION;
  gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(self->selection = selection));
  g_signal_connect_object(selection, "notify::selected", G_CALLBACK(on_selected), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(gtk_scrolled_window_get_vadjustment(self->scroller), "changed",
                          G_CALLBACK(fill_soon), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(gtk_scrolled_window_get_vadjustment(self->scroller), "value-changed",
                          G_CALLBACK(fill_soon), self, G_CONNECT_SWAPPED);
  g_signal_connect_after(self, "map", G_CALLBACK(start_growing), NULL);
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed", G_CALLBACK(sort), self,
                          G_CONNECT_SWAPPED);
}
