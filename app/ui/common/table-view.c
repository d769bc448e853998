#include "ui/common/table-view.h"

#include "ui/common/table-columns.h"
#include "ui/common/table-menu.h"
#include "ui/common/table-search-bar.h"

/* A table up to this long is sorted at once, so that it is never seen in another order. */
#define MAX_ROWS_SORTED_AT_ONCE 5000

struct _FwTableView {
  AdwBin parent;

  /* Template */
  FwTableSearchBar *search;
  GtkScrolledWindow *scroller;
  GtkColumnView *view;
  GtkLabel *note;

  /* Owned */
  FwTable *table; /* or NULL */
  FwTableRows *rows;
  GCancellable *sorting;

  guint max_rows;
  gboolean is_compact;
  const FwTableKind *kind; /* what the columns were made for */
  FwShownColumns shown;    /* those of @kind that the view has */
  FwSort sort;
  gboolean is_setting_headings; /* so a change of their order is not the user's */
};

G_DEFINE_FINAL_TYPE(FwTableView, fw_table_view, ADW_TYPE_BIN)

/* Sorting */

typedef struct {
  FwTable *table; /* a reference */
  FwSort sort;
} SortRequest;

static gpointer
sort_rows(gpointer input, GCancellable *cancellable, GError **error)
{
  const SortRequest *request = input;

  return fw_table_sort(request->table, request->sort, error);
}

static void
on_sorted(gpointer owner, gpointer order, const GError *error)
{
  fw_table_rows_take_order(FW_TABLE_VIEW(owner)->rows, order);
}

static void
free_sort_request(gpointer input)
{
  SortRequest *request = input;

  fw_table_unref(request->table);
  g_free(request);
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
  SortRequest *request;

  fw_work_cancel(&self->sorting);
  if (!self->table || !self->sort.column)
    return;
  if (self->table->n_rows <= MAX_ROWS_SORTED_AT_ONCE) {
    fw_table_rows_take_order(self->rows, fw_table_sort(self->table, self->sort, NULL));
    return;
  }
  request = g_new(SortRequest, 1);
  *request = (SortRequest){.table = fw_table_ref(self->table), .sort = self->sort};
  fw_work_start(&self->sorting, &work, self, request);
}

static void
on_heading_clicked(FwTableView *self)
{
  FwSort sort;

  if (self->is_setting_headings || !self->rows)
    return;
  sort = fw_table_columns_get_sort(self->view);
  /* GTK starts every column ascending, but people look for the largest figures. */
  if (g_strcmp0(sort.column, self->sort.column) != 0) {
    sort.is_reversed = FALSE;
    self->is_setting_headings = TRUE;
    fw_table_columns_set_sort(self->view, sort);
    self->is_setting_headings = FALSE;
  }
  self->sort = sort;
  fw_table_rows_scroll_to_top(self->rows);
  start_sorting(self);
  fw_table_search_bar_set_table(self->search, self->table, self->sort);
}

/* The table */

/* The user's order stays if the new columns have its key. */
static void
update_columns(FwTableView *self)
{
  FwShownColumns shown = fw_table_columns_choose(self->table, self->is_compact);

  if (self->kind == self->table->kind && memcmp(&self->shown, &shown, sizeof shown) == 0)
    return;
  self->kind = self->table->kind;
  self->shown = shown;

  /* The model is emptied first, or GTK would make each new column's widgets all at once. */
  fw_table_rows_set(self->rows, NULL, 0);
  self->is_setting_headings = TRUE;
  fw_table_columns_replace(self->view, self->rows, self->table, &shown, self->max_rows == 0);
  fw_table_columns_set_sort(self->view, self->sort);
  self->sort = fw_table_columns_get_sort(self->view);
  self->is_setting_headings = FALSE;
}

static void
show_table(FwTableView *self, FwTable *table)
{
  guint n_rows = 0;

  if (table)
    fw_table_ref(table);
  g_clear_pointer(&self->table, fw_table_unref);
  self->table = table;
  if (table) {
    n_rows = self->max_rows ? MIN(table->n_rows, self->max_rows) : table->n_rows;
    update_columns(self);
  }
  fw_label_show(self->note, table ? table->note : NULL);
  fw_table_rows_set(self->rows, table, n_rows);
  start_sorting(self);
}

void
fw_table_view_set_table(FwTableView *self, FwTable *table, guint max_rows)
{
  self->max_rows = max_rows;
  gtk_scrolled_window_set_policy(self->scroller, GTK_POLICY_AUTOMATIC,
                                 max_rows == 0 ? GTK_POLICY_AUTOMATIC : GTK_POLICY_NEVER);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "table.search", max_rows == 0);
  /* GTK cannot scroll between a change of the rows and their layout. */
  fw_table_rows_scroll_to_top(self->rows);
  show_table(self, table);
  fw_table_search_bar_set_table(self->search, table, self->sort);
}

void
fw_table_view_set_branches(FwTableView *self, FwTable *table)
{
  show_table(self, table);
}

FwTable *
fw_table_view_get_table(FwTableView *self)
{
  return self->table;
}

void
fw_table_view_set_compact(FwTableView *self, gboolean is_compact)
{
  guint selected = fw_table_rows_get_selected(self->rows);

  if (is_compact == self->is_compact)
    return;
  self->is_compact = is_compact;
  fw_table_view_set_table(self, self->table, self->max_rows);
  if (fw_table_rows_select(self->rows, selected))
    fw_table_rows_reveal(self->rows, FALSE);
}

/* The selected row */

void
fw_table_view_select(FwTableView *self, guint row)
{
  if (fw_table_rows_select(self->rows, row))
    g_signal_emit_by_name(self, "row-selected", row);
}

guint
fw_table_view_get_selected(FwTableView *self)
{
  return fw_table_rows_get_selected(self->rows);
}

void
fw_table_view_reveal(FwTableView *self, gboolean takes_focus)
{
  fw_table_rows_reveal(self->rows, takes_focus);
}

static void
choose_row(FwTableView *self, guint row)
{
  fw_table_view_select(self, row);
  g_signal_emit_by_name(self, "row-chosen", row);
}

static void
on_activate(FwTableView *self, guint position)
{
  guint row = fw_table_rows_at(self->rows, position);
  gboolean was_handled = FALSE;
  g_autofree char *clause = NULL;

  g_signal_emit_by_name(self, "row-activated", row, &was_handled);
  if (!was_handled && self->kind->get_clause)
    clause = self->kind->get_clause(self->table, row);
  if (clause)
    gtk_widget_activate_action(GTK_WIDGET(self), "session.narrow", "s", clause);
}

/* The menu of a row */

/* @x and @y are in @widget. */
static void
show_menu(FwTableView *self, guint row, GtkWidget *widget, double x, double y)
{
  g_autoptr(GMenu) menu = NULL;

  g_signal_emit_by_name(self, "row-menu", row, &menu);
  if (!menu) {
    FwPlace place = fw_row_place(self->table, row);

    menu = fw_row_menu_new(self->table, row, &place);
  }
  if (self->max_rows == 0)
    g_menu_append(menu, _("S_earch the Table"), "table.search");
  gtk_widget_translate_coordinates(widget, GTK_WIDGET(self), x, y, &x, &y);
  fw_popup_menu(GTK_WIDGET(self), G_MENU_MODEL(menu), x, y);
}

static void
on_right_click(FwTableView *self, int n_presses, double x, double y, GtkGesture *click)
{
  GtkWidget *view = GTK_WIDGET(self->view);
  GtkWidget *picked = gtk_widget_pick(view, x, y, GTK_PICK_DEFAULT);
  guint row = picked ? fw_table_rows_find(self->rows, picked) : FW_NO_ROW;

  if (row == FW_NO_ROW)
    return;
  gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
  choose_row(self, row);
  show_menu(self, row, view, x, y);
}

static void
on_menu_key(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwTableView *self = FW_TABLE_VIEW(widget);
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
  guint row = focus ? fw_table_rows_find(self->rows, focus) : FW_NO_ROW;

  if (row == FW_NO_ROW)
    return;
  choose_row(self, row);
  show_menu(self, row, focus, gtk_widget_get_width(widget) / 2.0, gtk_widget_get_height(focus));
}

/* Searching */

static void
on_searched(FwTableView *self)
{
  fw_table_rows_highlight(self->rows, fw_table_search_bar_get_regex(self->search));
}

static void
on_found(FwTableView *self, guint match)
{
  if (self->kind->get_branch)
    g_signal_emit_by_name(self, "branch-found", match);
  else
    choose_row(self, match);
  fw_table_rows_reveal(self->rows, FALSE);
}

static void
on_search_closed(FwTableView *self)
{
  if (fw_table_rows_get_selected(self->rows) == FW_NO_ROW)
    gtk_widget_child_focus(GTK_WIDGET(self->view), GTK_DIR_TAB_FORWARD);
  else
    fw_table_rows_reveal(self->rows, TRUE);
}

static void
open_search(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_table_search_bar_open(FW_TABLE_VIEW(widget)->search);
}

static void
step_search(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_table_search_bar_step(FW_TABLE_VIEW(widget)->search, strcmp(action, "table.previous") == 0);
}

gboolean
fw_table_view_search_in(GtkWidget *widget)
{
  if (!gtk_widget_get_mapped(widget))
    return FALSE;
  if (FW_IS_TABLE_VIEW(widget)) {
    FwTableView *self = FW_TABLE_VIEW(widget);

    if (self->max_rows == 0)
      fw_table_search_bar_open(self->search);
    return self->max_rows == 0;
  }
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child)) {
    if (fw_table_view_search_in(child))
      return TRUE;
  }
  return FALSE;
}

/* The widget */

static void
dispose(GObject *object)
{
  FwTableView *self = FW_TABLE_VIEW(object);

  if (self->table)
    fw_table_view_set_table(self, NULL, 0);
  g_clear_object(&self->rows);
  G_OBJECT_CLASS(fw_table_view_parent_class)->dispose(object);
}

/* Its one argument is a number. The first handler gives the @result, if there is one. */
static void
add_signal(const char *name, GType result)
{
  g_signal_new(name, FW_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0,
               result == G_TYPE_NONE ? NULL : g_signal_accumulator_first_wins, NULL, NULL, result,
               1, G_TYPE_UINT);
}

static void
fw_table_view_class_init(FwTableViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  add_signal("row-selected", G_TYPE_NONE);
  add_signal("row-chosen", G_TYPE_NONE);
  add_signal("row-activated", G_TYPE_BOOLEAN);
  add_signal("row-menu", G_TYPE_MENU);
  add_signal("branch-found", G_TYPE_NONE);

  g_type_ensure(FW_TYPE_TABLE_SEARCH_BAR);
  FW_TEMPLATE("common/table-view.ui");
  FW_CHILD(FwTableView, search);
  FW_CHILD(FwTableView, scroller);
  FW_CHILD(FwTableView, view);
  FW_CHILD(FwTableView, note);
  FW_CALLBACK(on_activate);
  FW_CALLBACK(on_right_click);
  FW_CALLBACK(on_searched);
  FW_CALLBACK(on_found);
  FW_CALLBACK(on_search_closed);

  FW_ACTION("table.menu", NULL, on_menu_key);
  FW_ACTION("table.search", NULL, open_search);
  FW_ACTION("table.next", NULL, step_search);
  FW_ACTION("table.previous", NULL, step_search);
  FW_KEY(GDK_KEY_Menu, 0, "table.menu");
  FW_KEY(GDK_KEY_F10, GDK_SHIFT_MASK, "table.menu");
  FW_KEY(GDK_KEY_f, GDK_CONTROL_MASK, "table.search");
  FW_KEY(GDK_KEY_g, GDK_CONTROL_MASK, "table.next");
  FW_KEY(GDK_KEY_g, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "table.previous");
}

static void
fw_table_view_init(FwTableView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->rows = fw_table_rows_new(self->view);

  /* Templates give the name to this widget, but screen readers ask the one inside it. */
  gtk_accessible_update_relation(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                 self, NULL, -1);

  g_signal_connect_swapped(self->rows, "row-selected", G_CALLBACK(choose_row), self);
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                          G_CALLBACK(on_heading_clicked), self, G_CONNECT_SWAPPED);
}
