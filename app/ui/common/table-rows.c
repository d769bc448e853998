/* A GtkColumnView makes widgets for about 200 rows, however few are in sight. Making them and
 * laying out their text takes many frames, which is too slow for a table that is replaced at every
 * change of the filter. Three measures avoid that cost:
 *
 * - The model has only a length, so a new table of the same kind keeps the old one's widgets.
 * - The model grows by a few rows at a time, and only while the view is on screen. Once GTK has
 *   made all the widgets that it wants, the model jumps to its full length.
 * - A cell gets its text only when it is in or near the visible part. */
#include "ui/common/table-rows.h"

#include "ui/common/position-list.h"
#include "ui/common/table-cell.h"

/* GTK makes no more widgets for a model that is longer than this. */
#define ROWS_WITH_WIDGETS 210
#define ROWS_PER_STEP 12
#define STEP_INTERVAL_MS 15
/* This many rows above and below the visible ones get their text too. */
#define MARGIN_ROWS 4

/* The levels of a tree move closer together when they would need more of the view's width. */
#define WIDTH_FOR_LEVELS 0.22
#define MIN_INDENT 3
#define MAX_INDENT 16

/* The keys under which a factory holds its kind of table, and the number of its column. */
#define KIND_KEY "kind"
#define COLUMN_KEY "column"
/* The position that a cell shows before it has been filled. */
#define UNFILLED GUINT_TO_POINTER(GTK_INVALID_LIST_POSITION)

struct _FwTableRows {
  GObject parent;

  /* Borrowed */
  GtkWidget *view;
  GtkAdjustment *scroll;
  GtkSingleSelection *selection; /* the model of @view */
  FwPositionList *positions;     /* the model of @selection */

  /* Owned */
  FwTable *table;    /* or NULL */
  guint32 *order;    /* the row at each position; NULL for the table's own order */
  GHashTable *cells; /* from each bound GtkListItem to the position whose text it shows */
  FwCellStyle style;
  guint grow_source;
  guint fill_source;
  guint reveal_tick;

  guint n_rows;              /* the length that the model is growing to */
  guint selected_position;   /* the model may not have grown this far yet */
  guint max_depth;           /* in a tree */
  gboolean is_laid_out;      /* the model had its full length before the last frame's layout */
  gboolean follows_selected; /* it has been revealed, so it stays in sight in a new order */
  gboolean wants_focus;
};

G_DEFINE_FINAL_TYPE(FwTableRows, fw_table_rows, G_TYPE_OBJECT)

guint
fw_table_rows_at(FwTableRows *self, guint position)
{
  return self->order ? self->order[position] : position;
}

static guint
model_length(FwTableRows *self)
{
  return g_list_model_get_n_items(G_LIST_MODEL(self->positions));
}

/* Filling the cells */

static void
mark_cells_unfilled(FwTableRows *self)
{
  GHashTableIter iter;

  g_hash_table_iter_init(&iter, self->cells);
  while (g_hash_table_iter_next(&iter, NULL, NULL))
    g_hash_table_iter_replace(&iter, UNFILLED);
}

static void
fit_indent(FwTableRows *self)
{
  double room = gtk_widget_get_width(self->view) * WIDTH_FOR_LEVELS;
  double indent = CLAMP(room / (self->max_depth + 1), MIN_INDENT, MAX_INDENT);

  if (self->max_depth > 0 && indent != self->style.indent) {
    self->style.indent = indent;
    mark_cells_unfilled(self);
  }
}

/* Estimates which positions are in sight or nearly so. All rows are equally tall. */
static void
find_visible_range(FwTableRows *self, double *first, double *last)
{
  GtkAdjustment *scroll = self->scroll;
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
  FwTableRows *self = data;
  GHashTableIter iter;
  gpointer item, shown_position;
  double first, last;

  self->fill_source = 0;
  fit_indent(self);
  find_visible_range(self, &first, &last);

  g_hash_table_iter_init(&iter, self->cells);
  while (g_hash_table_iter_next(&iter, &item, &shown_position)) {
    guint position = gtk_list_item_get_position(item);

    if (position < first || position > last || position >= self->n_rows)
      continue;
    if (GPOINTER_TO_UINT(shown_position) == position)
      continue;
    fw_table_cell_show(gtk_list_item_get_child(item), self->table, fw_table_rows_at(self, position),
                       &self->style);
    g_hash_table_iter_replace(&iter, GUINT_TO_POINTER(position));
  }
  return G_SOURCE_REMOVE;
}

/* GTK may be in the middle of a layout, during which labels must not change. */
static void
queue_fill(FwTableRows *self)
{
  if (!self->fill_source && self->table)
    self->fill_source = g_idle_add_full(G_PRIORITY_HIGH, fill_visible_cells, self, NULL);
}

static void
refill(FwTableRows *self)
{
  mark_cells_unfilled(self);
  queue_fill(self);
}

void
fw_table_rows_highlight(FwTableRows *self, GRegex *regex)
{
  if (regex == self->style.highlight)
    return;
  g_clear_pointer(&self->style.highlight, g_regex_unref);
  self->style.highlight = regex ? g_regex_ref(regex) : NULL;
  refill(self);
}

static void
set_up_cell(GObject *factory, GtkListItem *item)
{
  guint column = GPOINTER_TO_UINT(g_object_get_data(factory, COLUMN_KEY));

  gtk_list_item_set_child(item, fw_table_cell_new(g_object_get_data(factory, KIND_KEY), column));
}

static void
bind_cell(FwTableRows *self, GtkListItem *item)
{
  g_hash_table_insert(self->cells, item, UNFILLED);
  queue_fill(self);
}

static void
unbind_cell(FwTableRows *self, GtkListItem *item)
{
  g_hash_table_remove(self->cells, item);
}

GtkListItemFactory *
fw_table_rows_new_factory(FwTableRows *self, const FwTableKind *kind, guint column)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();

  g_object_set_data(G_OBJECT(factory), KIND_KEY, (gpointer)kind);
  g_object_set_data(G_OBJECT(factory), COLUMN_KEY, GUINT_TO_POINTER(column));
  g_signal_connect(factory, "setup", G_CALLBACK(set_up_cell), NULL);
  g_signal_connect_object(factory, "bind", G_CALLBACK(bind_cell), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(factory, "unbind", G_CALLBACK(unbind_cell), self, G_CONNECT_SWAPPED);
  return factory;
}

/* Growing the model */

static void
apply_selection(FwTableRows *self)
{
  guint position = self->selected_position;

  if (position >= model_length(self))
    position = GTK_INVALID_LIST_POSITION;
  gtk_single_selection_set_selected(self->selection, position);
}

/* Takes the model one step towards the table's length. A model that is too long shrinks at once.
 * Returns whether another step should follow. */
static gboolean
grow_model(FwTableRows *self)
{
  gboolean is_on_screen = gtk_widget_get_mapped(self->view);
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
  FwTableRows *self = data;

  if (grow_model(self))
    return G_SOURCE_CONTINUE;
  self->grow_source = 0;
  return G_SOURCE_REMOVE;
}

static void
start_growing(FwTableRows *self)
{
  g_clear_handle_id(&self->grow_source, g_source_remove);
  if (grow_model(self))
    self->grow_source =
        g_timeout_add_full(G_PRIORITY_LOW, STEP_INTERVAL_MS, on_grow_timeout, self, NULL);
}

/* The selected row */

gboolean
fw_table_rows_select(FwTableRows *self, guint row)
{
  guint position = 0;

  while (position < self->n_rows && fw_table_rows_at(self, position) != row)
    position++;
  self->selected_position = position < self->n_rows ? position : GTK_INVALID_LIST_POSITION;
  apply_selection(self);
  return position < self->n_rows;
}

guint
fw_table_rows_get_selected(FwTableRows *self)
{
  if (self->selected_position >= self->n_rows)
    return FW_NO_ROW;
  return fw_table_rows_at(self, self->selected_position);
}

static void
on_selected(FwTableRows *self)
{
  guint position = gtk_single_selection_get_selected(self->selection);

  if (position >= self->n_rows || position == self->selected_position)
    return;
  self->selected_position = position;
  g_signal_emit_by_name(self, "row-selected", fw_table_rows_at(self, position));
}

/* GTK puts each cell's content into a widget for the cell, and those into one for the row. */
static GtkWidget *
row_widget_of(GtkListItem *item)
{
  return gtk_widget_get_parent(gtk_widget_get_parent(gtk_list_item_get_child(item)));
}

guint
fw_table_rows_find(FwTableRows *self, GtkWidget *widget)
{
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init(&iter, self->cells);
  while (g_hash_table_iter_next(&iter, &item, NULL)) {
    GtkWidget *row = row_widget_of(item);

    if (widget == row || gtk_widget_is_ancestor(widget, row))
      return fw_table_rows_at(self, gtk_list_item_get_position(item));
  }
  return FW_NO_ROW;
}

/* NULL if the row is far out of sight. */
static GtkWidget *
find_selected_widget(FwTableRows *self)
{
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init(&iter, self->cells);
  while (g_hash_table_iter_next(&iter, &item, NULL)) {
    if (gtk_list_item_get_position(item) == self->selected_position)
      return row_widget_of(item);
  }
  return NULL;
}

/* Scrolling */

/* A row that is not wholly in sight comes to the middle. */
static void
scroll_to_selected(FwTableRows *self)
{
  double page = gtk_adjustment_get_page_size(self->scroll);
  double top = gtk_adjustment_get_value(self->scroll);
  double row_height = gtk_adjustment_get_upper(self->scroll) / self->n_rows;
  double row_top = row_height * self->selected_position;

  if (row_top < top - 1 || row_top + row_height > top + page + 1)
    gtk_adjustment_set_value(self->scroll, row_top - (page - row_height) / 2);
}

/* Where a row is can be told only after the model has grown, and GTK has laid it out. */
static gboolean
on_reveal_tick(GtkWidget *view, GdkFrameClock *clock, gpointer data)
{
  FwTableRows *self = data;

  if (!self->is_laid_out) {
    self->is_laid_out = model_length(self) == self->n_rows;
    if (gtk_widget_get_mapped(view))
      return G_SOURCE_CONTINUE;
  } else if (self->selected_position < self->n_rows) {
    GtkWidget *row;

    scroll_to_selected(self);
    row = find_selected_widget(self);
    if (row && (self->wants_focus || gtk_widget_get_focus_child(view)))
      gtk_widget_grab_focus(row);
  }
  self->wants_focus = FALSE;
  self->reveal_tick = 0;
  return G_SOURCE_REMOVE;
}

void
fw_table_rows_reveal(FwTableRows *self, gboolean takes_focus)
{
  self->is_laid_out = FALSE;
  self->follows_selected = TRUE;
  self->wants_focus |= takes_focus;
  if (!self->reveal_tick)
    self->reveal_tick = gtk_widget_add_tick_callback(self->view, on_reveal_tick, self, NULL);
}

static void
stop_revealing(FwTableRows *self)
{
  if (self->reveal_tick)
    gtk_widget_remove_tick_callback(self->view, self->reveal_tick);
  self->reveal_tick = 0;
  self->follows_selected = FALSE;
  self->wants_focus = FALSE;
}

void
fw_table_rows_scroll_to_top(FwTableRows *self)
{
  stop_revealing(self);
  gtk_adjustment_set_value(self->scroll, 0);
}

/* The table */

void
fw_table_rows_set(FwTableRows *self, FwTable *table, guint n_rows)
{
  if (table)
    fw_table_ref(table);
  g_clear_pointer(&self->table, fw_table_unref);
  g_clear_pointer(&self->order, g_free);
  self->table = table;
  self->n_rows = n_rows;
  self->selected_position = GTK_INVALID_LIST_POSITION;
  self->is_laid_out = FALSE;
  self->follows_selected = FALSE;

  self->max_depth = 0;
  for (guint row = 0; table && table->kind->get_branch && row < n_rows; row++)
    self->max_depth = MAX(self->max_depth, table->kind->get_branch(table, row).depth);

  start_growing(self);
  refill(self);
}

void
fw_table_rows_take_order(FwTableRows *self, guint32 *order)
{
  guint selected = fw_table_rows_get_selected(self);

  g_free(self->order);
  self->order = order;
  if (fw_table_rows_select(self, selected) && self->follows_selected)
    fw_table_rows_reveal(self, FALSE);
  refill(self);
}

FwTableRows *
fw_table_rows_new(GtkColumnView *view)
{
  FwTableRows *self = g_object_new(FW_TYPE_TABLE_ROWS, NULL);
  g_autoptr(FwPositionList) positions = g_object_new(FW_TYPE_POSITION_LIST, NULL);
  g_autoptr(GtkSingleSelection) selection =
      g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", positions, NULL);
  GtkScrollable *scrollable = GTK_SCROLLABLE(view);

  self->view = GTK_WIDGET(view);
  self->scroll = gtk_scrollable_get_vadjustment(scrollable);
  self->positions = positions;
  self->selection = selection;
  gtk_column_view_set_model(view, GTK_SELECTION_MODEL(selection));

  g_signal_connect_object(self->scroll, "changed", G_CALLBACK(queue_fill), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->scroll, "value-changed", G_CALLBACK(queue_fill), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(gtk_scrollable_get_hadjustment(scrollable), "changed",
                          G_CALLBACK(queue_fill), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(selection, "notify::selected", G_CALLBACK(on_selected), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(view, "map", G_CALLBACK(start_growing), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return self;
}

static void
finalize(GObject *object)
{
  FwTableRows *self = FW_TABLE_ROWS(object);

  stop_revealing(self);
  g_clear_handle_id(&self->fill_source, g_source_remove);
  g_clear_handle_id(&self->grow_source, g_source_remove);
  g_clear_pointer(&self->table, fw_table_unref);
  g_clear_pointer(&self->style.highlight, g_regex_unref);
  g_hash_table_unref(self->cells);
  g_free(self->order);
  G_OBJECT_CLASS(fw_table_rows_parent_class)->finalize(object);
}

static void
fw_table_rows_class_init(FwTableRowsClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("row-selected", FW_TYPE_TABLE_ROWS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
fw_table_rows_init(FwTableRows *self)
{
  self->cells = g_hash_table_new(NULL, NULL);
  self->selected_position = GTK_INVALID_LIST_POSITION;
}
