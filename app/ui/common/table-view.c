#include "ui/common/table-view.h"

#include "model/text.h"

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
  gtk_list_item_set_child(item, label);
}

static void
bind_cell(GtkListItemFactory *factory, GtkListItem *item, FwTableView *self)
{
  GtkLabel *label = GTK_LABEL(gtk_list_item_get_child(item));
  guint column = column_of(factory);
  FwCell cells[FW_MAX_COLUMNS];
  g_autofree char *text = NULL;
  g_autofree char *whole = NULL;

  self->kind->get_row(self->table, row_at(self, gtk_list_item_get_position(item)), cells);
  text = fw_table_format(self->table, &self->kind->columns[column], &cells[column]);
  gtk_label_set_text(label, text);
  gtk_label_set_width_chars(label, (int)MIN(g_utf8_strlen(text, -1), 14));
  whole =
      cells[column].text && !cells[column].data ? fw_printable(cells[column].text) : g_strdup(text);
  gtk_widget_set_tooltip_text(GTK_WIDGET(label), strlen(whole) > 14 ? whole : NULL);
  fw_set_css_class(label, "more",
                   self->kind->columns[column].type >= FW_CELL_CHANGE && cells[column].real > 0);
  fw_set_css_class(label, "less",
                   self->kind->columns[column].type >= FW_CELL_CHANGE && cells[column].real < 0);
}

static void
on_selected(GtkSingleSelection *selection, GParamSpec *spec, FwTableView *self)
{
  guint position = gtk_single_selection_get_selected(selection);

  if (position < self->n_rows)
    g_signal_emit_by_name(self, "row-selected", row_at(self, position));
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
show_rows(FwTableView *self)
{
  FwPositions *positions = g_object_new(FW_TYPE_POSITIONS, NULL);
  g_autoptr(GtkSingleSelection) selection =
      g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, NULL);

  positions->count = self->n_rows;
  gtk_single_selection_set_model(selection, G_LIST_MODEL(positions));
  g_object_unref(positions);
  g_signal_connect_object(selection, "notify::selected", G_CALLBACK(on_selected), self, 0);
  gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(selection));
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

  gtk_column_view_set_model(self->view, NULL);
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
  gtk_column_view_set_model(self->view, NULL);
  g_clear_pointer(&self->order, g_free);
  g_clear_pointer(&self->table, fw_table_unref);
  self->n_rows = 0;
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
  for (guint position = 0; position < self->n_rows; position++)
    if (row_at(self, position) == row)
      gtk_selection_model_select_item(gtk_column_view_get_model(self->view), position, TRUE);
}

static void
dispose(GObject *object)
{
  FwTableView *self = FW_TABLE_VIEW(object);

  if (self->table)
    fw_table_view_set_table(self, NULL, 0);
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
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed", G_CALLBACK(sort), self,
                          G_CONNECT_SWAPPED);
}
