#include "ui/filter/filter-row.h"

/* The items of the menu that says how a group's rows combine. */
enum { COMBINE_ALL, COMBINE_ANY };

struct _FwFilterRow {
  GtkBox parent;

  /* Template: for every row */
  GtkCheckButton *negated;
  GtkWidget *remove;

  /* Template: for a comparison */
  AdwBin *comparison; /* holds an FwComparisonEditor */

  /* Template: for a group */
  GtkWidget *group;
  GtkDropDown *combination;
  GtkWidget *add;
  GtkBox *children;

  /* Borrowed */
  FwRow *row;
  const FwFilterSubject *subject;
  FwFilterRow *outer; /* the group that this row is in; NULL for the root */
  GtkBox *rows;       /* where a group's rows go: @children, unless it is the root */

  gboolean is_updating; /* the controls' signals do not come from the user */
};

G_DEFINE_FINAL_TYPE(FwFilterRow, fw_filter_row, GTK_TYPE_BOX)

static FwFilterRow *append_child(FwFilterRow *self, FwRow *row);

static void
finish_edit(FwFilterRow *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "builder.edited", "b", FALSE);
}

static void
on_combination_selected(FwFilterRow *self)
{
  FwRow *row = self->row;

  if (self->is_updating)
    return;

  /* At the top, "all of" is a list of clauses, so that each row gets a chip of its own. */
  if (gtk_drop_down_get_selected(self->combination) == COMBINE_ANY)
    row->kind = FW_FILTER_ANY;
  else if (row->parent)
    row->kind = FW_FILTER_ALL;
  else
    row->kind = FW_FILTER_CLAUSES;
  finish_edit(self);
}

static void
on_negated(FwFilterRow *self)
{
  if (self->is_updating)
    return;
  self->row->negations = gtk_check_button_get_active(self->negated) ? 1 : 0;
  finish_edit(self);
}

/* Adding and removing rows */

/* The focus goes to a neighbour, so that the rows do not scroll away to it. */
static void
on_remove(FwFilterRow *self)
{
  FwFilterRow *outer = self->outer;
  GtkWidget *neighbour = gtk_widget_get_next_sibling(GTK_WIDGET(self));

  if (!neighbour)
    neighbour = gtk_widget_get_prev_sibling(GTK_WIDGET(self));
  gtk_widget_grab_focus(neighbour ? FW_FILTER_ROW(neighbour)->remove : outer->add);
  fw_row_remove(self->row);
  gtk_box_remove(outer->rows, GTK_WIDGET(self));
  finish_edit(outer);
}

static void
on_add_comparison(FwFilterRow *self)
{
  FwRow *row = fw_row_add(self->row, FW_FILTER_COMPARISON, fw_terms());

  gtk_widget_grab_focus(adw_bin_get_child(append_child(self, row)->comparison));
}

static void
on_add_group(FwFilterRow *self)
{
  /* A group that combines its rows as its parent does would add nothing. */
  FwFilterKind kind = self->row->kind == FW_FILTER_ANY ? FW_FILTER_ALL : FW_FILTER_ANY;

  on_add_comparison(append_child(self, fw_row_add(self->row, kind, NULL)));
}

/* Setting up */

static void
set_up_group(FwFilterRow *self)
{
  const FwRow *row = self->row;

  gtk_drop_down_set_selected(self->combination,
                             row->kind == FW_FILTER_ANY ? COMBINE_ANY : COMBINE_ALL);
  for (guint i = 0; i < row->children->len; i++)
    append_child(self, row->children->pdata[i]);
}

static void
set_up(FwFilterRow *self, FwRow *row, const FwFilterSubject *subject)
{
  gboolean is_group = row->term == NULL;

  self->row = row;
  self->subject = subject;
  gtk_check_button_set_active(self->negated, row->negations % 2 != 0);
  gtk_widget_set_visible(self->remove, self->outer != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->comparison), !is_group);
  gtk_widget_set_visible(self->group, is_group);
  gtk_widget_set_visible(GTK_WIDGET(self->children), is_group && self->outer);

  if (is_group)
    set_up_group(self);
  else
    adw_bin_set_child(self->comparison, GTK_WIDGET(fw_comparison_editor_new(row, subject)));
  self->is_updating = FALSE;
}

static FwFilterRow *
append_child(FwFilterRow *self, FwRow *row)
{
  FwFilterRow *child = g_object_new(FW_TYPE_FILTER_ROW, NULL);

  child->outer = self;
  child->rows = child->children;
  set_up(child, row, self->subject);
  gtk_box_append(self->rows, GTK_WIDGET(child));
  return child;
}

FwFilterRow *
fw_filter_row_new_root(FwRow *root, const FwFilterSubject *subject, GtkBox *children)
{
  FwFilterRow *self = g_object_new(FW_TYPE_FILTER_ROW, NULL);

  self->rows = children;
  set_up(self, root, subject);
  return self;
}

static void
dispose(GObject *object)
{
  /* The controls emit signals while they are destroyed, when the FwRow may be gone. */
  FW_FILTER_ROW(object)->is_updating = TRUE;
  G_OBJECT_CLASS(fw_filter_row_parent_class)->dispose(object);
}

static void
fw_filter_row_class_init(FwFilterRowClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  FW_TEMPLATE("filter/filter-row.ui");
  FW_CHILD(FwFilterRow, negated);
  FW_CHILD(FwFilterRow, remove);
  FW_CHILD(FwFilterRow, comparison);
  FW_CHILD(FwFilterRow, group);
  FW_CHILD(FwFilterRow, combination);
  FW_CHILD(FwFilterRow, add);
  FW_CHILD(FwFilterRow, children);
  FW_CALLBACK(on_combination_selected);
  FW_CALLBACK(on_negated);
  FW_CALLBACK(on_remove);
  FW_CALLBACK(on_add_comparison);
  FW_CALLBACK(on_add_group);
}

static void
fw_filter_row_init(FwFilterRow *self)
{
  /* This lasts until set_up() has set the controls. */
  self->is_updating = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
}
