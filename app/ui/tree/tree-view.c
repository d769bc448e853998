#include "ui/tree/tree-view.h"

#include "analysis/calls/functions.h"
#include "analysis/calls/tree-table.h"
#include "analysis/summary/summary.h"
#include "ui/common/table-menu.h"
#include "ui/common/table-view.h"

struct _FwTreeView {
  AdwBin parent;

  /* Template */
  GtkToggleButton *inverted;
  GtkStack *stack;
  AdwStatusPage *empty;
  FwTableView *rows;

  /* Borrowed */
  FwDocument *document;

  /* Owned */
  GSimpleActionGroup *options; /* the states of the items in the menu of options */
  GCancellable *loading;
  FwPlace *wanted; /* where to go once the tree has been made, or NULL */

  gboolean is_loading;
  guint32 selected; /* a node, or 0 */
};

G_DEFINE_FINAL_TYPE(FwTreeView, fw_tree_view, ADW_TYPE_BIN)

/* NULL until the first tree has been made. */
static FwTable *
table_of(FwTreeView *self)
{
  return fw_table_view_get_table(self->rows);
}

static const FwTree *
tree_of(FwTreeView *self)
{
  return fw_tree_table_tree(table_of(self));
}

static gboolean
has_rows(FwTreeView *self)
{
  return table_of(self) && table_of(self)->n_rows > 0;
}

static FwBranch
branch_at(FwTreeView *self, guint row)
{
  return table_of(self)->kind->get_branch(table_of(self), row);
}

static FwBranch
branch_of(FwTreeView *self, guint32 node)
{
  return branch_at(self, fw_tree_table_row(table_of(self), node));
}

/* Opening and closing branches */

/* If a closed branch hides @node, that branch is selected. */
static void
select_node(FwTreeView *self, guint32 node)
{
  if (node != 0)
    fw_table_view_select(self->rows, fw_tree_table_row(table_of(self), node));
}

static void
change_branch(FwTreeView *self, guint32 node, FwBranchChange change)
{
  g_autoptr(FwTable) table = fw_tree_table_change(table_of(self), node, change);

  fw_table_view_set_branches(self->rows, table);
  select_node(self, self->selected);
}

static void
show_node(FwTreeView *self, guint32 node, gboolean takes_focus)
{
  self->selected = node;
  change_branch(self, node, FW_BRANCH_REVEAL);
  fw_table_view_reveal(self->rows, takes_focus);
}

/* The path from the root, which an inverted tree does not know. */
static char *
dup_path(const FwTree *tree, guint32 node)
{
  return tree->options.outline.bottom_up ? NULL : fw_tree_path(tree, node, ";");
}

static void
note_selected(FwTreeView *self)
{
  g_autofree char *path = dup_path(tree_of(self), self->selected);
  FwPlace place = {.function = fw_tree_symbol(tree_of(self), self->selected), .path = path};

  fw_document_note_place(self->document, &place);
}

static void
choose_node(FwTreeView *self, guint32 node)
{
  show_node(self, node, FALSE);
  note_selected(self);
}

static void
on_row_selected(FwTreeView *self, guint row)
{
  self->selected = branch_at(self, row).id;
}

static void
toggle_branch(FwTreeView *self, guint32 node)
{
  change_branch(self, node, branch_of(self, node).is_open ? FW_BRANCH_CLOSE : FW_BRANCH_OPEN);
}

static void
on_toggle(GtkWidget *widget, const char *action, GVariant *node)
{
  toggle_branch(FW_TREE_VIEW(widget), g_variant_get_uint32(node));
}

/* A function that calls nothing has only its code left to open. */
static gboolean
on_row_activated(FwTreeView *self, guint row)
{
  FwBranch branch = branch_at(self, row);
  const FwSymbol *function = fw_tree_symbol(tree_of(self), branch.id);

  if (branch.has_children)
    toggle_branch(self, branch.id);
  else if (function)
    fw_go_to(self, &(FwPlace){.view = "code", .function = function});
  return TRUE;
}

/* It starts from the selected row or, if that calls nothing, from the top. */
static void
expand_hottest_path(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwTreeView *self = FW_TREE_VIEW(widget);
  guint32 start = self->selected;

  if (!has_rows(self))
    return;
  if (fw_tree_first_child(tree_of(self), start) == 0)
    start = 0;
  show_node(self, fw_tree_hottest_end(tree_of(self), start), TRUE);
  note_selected(self);
}

static void
expand_selected(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwTreeView *self = FW_TREE_VIEW(widget);

  if (has_rows(self))
    change_branch(self, self->selected, FW_BRANCH_OPEN_ALL);
}

static void
collapse_all(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwTreeView *self = FW_TREE_VIEW(widget);

  if (!has_rows(self))
    return;
  change_branch(self, 0, FW_BRANCH_CLOSE);
  fw_table_view_reveal(self->rows, FALSE);
}

/* The keys of any tree: Right opens a branch and then enters it, and Left closes or leaves it. */
static gboolean
on_key(FwTreeView *self, guint key, guint code, GdkModifierType modifiers)
{
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
  guint32 node = self->selected;
  FwBranch branch;

  if (node == 0 || !focus || !gtk_widget_get_ancestor(focus, GTK_TYPE_COLUMN_VIEW) ||
      (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  branch = branch_of(self, node);
  switch (key) {
  case GDK_KEY_Right:
    if (branch.has_children && branch.is_open)
      choose_node(self, fw_tree_widest_child(tree_of(self), node));
    else if (branch.has_children)
      change_branch(self, node, FW_BRANCH_OPEN);
    return TRUE;
  case GDK_KEY_Left:
    if (branch.has_children && branch.is_open)
      change_branch(self, node, FW_BRANCH_CLOSE);
    else if (branch.depth > 0)
      choose_node(self, tree_of(self)->nodes[node].parent);
    return TRUE;
  case GDK_KEY_asterisk:
  case GDK_KEY_KP_Multiply:
    change_branch(self, node, FW_BRANCH_OPEN_ALL);
    return TRUE;
  case GDK_KEY_h:
    return gtk_widget_activate_action(GTK_WIDGET(self), "tree.expand-hottest", NULL);
  default:
    return FALSE;
  }
}

static GMenu *
make_row_menu(FwTreeView *self, guint row)
{
  FwBranch branch = branch_at(self, row);
  g_autofree char *path = dup_path(tree_of(self), branch.id);
  FwPlace place = {
      .view = "tree", .function = fw_tree_symbol(tree_of(self), branch.id), .path = path};
  GMenu *menu = fw_row_menu_new(table_of(self), row, &place);
  g_autoptr(GMenu) section = g_menu_new();

  if (branch.has_children) {
    g_menu_append(section, _("Expand the _Hottest Path"), "tree.expand-hottest");
    g_menu_append(section, _("E_xpand All Below"), "tree.expand-selected");
    g_menu_prepend_section(menu, NULL, G_MENU_MODEL(section));
  }
  return menu;
}

static void
search(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_table_view_search_in(widget);
}

/* The options */

static gboolean
is_on(FwTreeView *self, const char *option)
{
  g_autoptr(GVariant) state =
      g_action_group_get_action_state(G_ACTION_GROUP(self->options), option);

  return g_variant_get_boolean(state);
}

FwOutlineOptions
fw_tree_view_get_options(FwTreeView *self)
{
  return (FwOutlineOptions){
      .grouping = fw_action_get_choice(G_ACTION_GROUP(self->options), "group", fw_grouping_names),
      .bottom_up = gtk_toggle_button_get_active(self->inverted),
      .collapse_recursion = is_on(self, "collapse-recursion"),
      .hide_inlined = is_on(self, "hide-inlined"),
  };
}

/* Going to a place */

/* A function has many rows. The selected one will do, unless the place has another path. */
static gboolean
is_at(FwTreeView *self, const FwPlace *place)
{
  g_autofree char *path = dup_path(tree_of(self), self->selected);

  if (fw_tree_symbol(tree_of(self), self->selected) != place->function)
    return FALSE;
  return !path || !place->path || strcmp(path, place->path) == 0;
}

/* A top-down tree starts with rows such as "_start", which say nothing. */
static guint32
node_to_start_at(const FwTree *tree)
{
  if (tree->options.outline.bottom_up)
    return fw_tree_widest_child(tree, 0);
  return fw_tree_hottest_end(tree, 0);
}

/* After a link to a function without samples, no other function is selected in its place. */
static void
go_to_wanted(FwTreeView *self)
{
  g_autoptr(FwPlace) place = g_steal_pointer(&self->wanted);
  gboolean is_link = place && place->is_link;
  guint32 node = self->selected;

  if (!has_rows(self))
    return;
  if (place && !is_at(self, place))
    node = fw_tree_find_function(tree_of(self), place->function, place->path);
  if (node == 0 && self->selected == 0 && !is_link)
    node = node_to_start_at(tree_of(self));
  if (node != 0)
    show_node(self, node, is_link);
}

static void
arrive(gpointer view, const FwPlace *place)
{
  FwTreeView *self = view;
  const FwProfile *profile = fw_document_get_selection(self->document)->profile;

  g_clear_pointer(&self->wanted, fw_place_free);
  if (!place->function)
    return;
  self->wanted = fw_place_copy(place);
  if (place->is_link && fw_function_is_always_inlined(profile, place->function))
    g_action_group_change_action_state(G_ACTION_GROUP(self->options), "hide-inlined",
                                       g_variant_new_boolean(FALSE));
  if (!self->is_loading)
    go_to_wanted(self);
}

/* Making the tree */

typedef struct {
  FwSelection *selection; /* a reference */
  FwOutlineOptions options;
  FwTable *like; /* a reference to the table whose open branches stay open, or NULL */
} Request;

static gpointer
make_table(gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  return fw_tree_table_new(request->selection, request->options, request->like);
}

static void
free_request(gpointer input)
{
  Request *request = input;

  fw_selection_unref(request->selection);
  g_clear_pointer(&request->like, fw_table_unref);
  g_free(request);
}

/* The selected function stays selected, on the same path if the new tree has that. */
static void
show_table(gpointer owner, gpointer result, const GError *error)
{
  FwTreeView *self = owner;
  g_autoptr(FwTable) table = result;
  g_autofree char *why_empty = fw_selection_why_empty(table->selection);

  if (!self->wanted && self->selected != 0 && fw_tree_symbol(tree_of(self), self->selected)) {
    g_autofree char *path = dup_path(tree_of(self), self->selected);

    self->wanted = fw_place_copy(
        &(FwPlace){.function = fw_tree_symbol(tree_of(self), self->selected), .path = path});
  }
  self->is_loading = FALSE;
  self->selected = 0;
  adw_status_page_set_description(self->empty, why_empty);
  gtk_stack_set_visible_child_name(self->stack, table->n_rows ? "tree" : "empty");
  fw_table_view_set_table(self->rows, table, 0);
  go_to_wanted(self);
}

static gboolean
has_same_roots(FwOutlineOptions a, FwOutlineOptions b)
{
  return a.bottom_up == b.bottom_up && a.grouping == b.grouping;
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = make_table,
      .ends_early = TRUE,
      .done = show_table,
      .free_input = free_request,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  FwTreeView *self = view;
  Request *request = g_new(Request, 1);

  *request = (Request){
      .selection = fw_selection_ref(selection),
      .options = fw_tree_view_get_options(self),
  };
  if (has_rows(self) && has_same_roots(tree_of(self)->options.outline, request->options))
    request->like = fw_table_ref(table_of(self));
  self->is_loading = TRUE;
  fw_work_start(&self->loading, &work, self, request);
}

static void
on_options_changed(FwTreeView *self)
{
  refresh(self, fw_document_get_selection(self->document));
}

/* The widget */

GtkWidget *
fw_tree_view_new(FwDocument *document)
{
  FwTreeView *self = g_object_new(FW_TYPE_TREE_VIEW, NULL);

  self->document = document;
  fw_document_watch(document, self, refresh);
  fw_document_follow(document, self, arrive);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwTreeView *self = FW_TREE_VIEW(object);

  fw_work_cancel(&self->loading);
  g_clear_object(&self->options);
  g_clear_pointer(&self->wanted, fw_place_free);
  G_OBJECT_CLASS(fw_tree_view_parent_class)->dispose(object);
}

static void
fw_tree_view_class_init(FwTreeViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("tree/tree-view.ui");
  FW_CHILD(FwTreeView, inverted);
  FW_CHILD(FwTreeView, stack);
  FW_CHILD(FwTreeView, empty);
  FW_CHILD(FwTreeView, rows);
  FW_CALLBACK(on_options_changed);
  FW_CALLBACK(on_row_selected);
  FW_CALLBACK(on_row_activated);
  FW_CALLBACK(note_selected);
  FW_CALLBACK(choose_node);
  FW_CALLBACK(make_row_menu);
  FW_CALLBACK(on_key);

  FW_ACTION("tree.toggle", "u", on_toggle);
  FW_ACTION("tree.expand-hottest", NULL, expand_hottest_path);
  FW_ACTION("tree.expand-selected", NULL, expand_selected);
  FW_ACTION("tree.collapse-all", NULL, collapse_all);
  FW_ACTION("tree.search", NULL, search);
}

static void
fw_tree_view_init(FwTreeView *self)
{
  static const GActionEntry options[] = {
      {.name = "hide-inlined", .state = "false"},
      {.name = "collapse-recursion", .state = "false"},
      {.name = "group", .parameter_type = "s", .state = "'none'"},
  };

  gtk_widget_init_template(GTK_WIDGET(self));
  self->options = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->options), options, G_N_ELEMENTS(options),
                                  NULL);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "tree-options", G_ACTION_GROUP(self->options));
  g_signal_connect_object(self->options, "action-state-changed", G_CALLBACK(on_options_changed),
                          self, G_CONNECT_SWAPPED);
}
