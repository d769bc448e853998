#include "ui/functions/process-branches.h"

#include "analysis/tables/processes.h"

/* It takes @table. */
static void
show_branch(FwTableView *view, FwTable *table, guint32 id)
{
  fw_table_view_set_branches(view, table);
  fw_table_view_select(view, fw_processes_table_row(table, id));
  fw_table_unref(table);
}

static void
toggle(FwTableView *view, guint32 id)
{
  show_branch(view, fw_processes_table_toggle(fw_table_view_get_table(view), id), id);
}

static void
on_toggle(GSimpleAction *action, GVariant *id, gpointer view)
{
  toggle(view, g_variant_get_uint32(id));
}

static void
on_found(FwTableView *view, guint id)
{
  show_branch(view, fw_processes_table_reveal(fw_table_view_get_table(view), id), id);
}

static gboolean
on_key(FwTableView *view, guint key, guint code, GdkModifierType modifiers)
{
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(view)));
  const FwTable *table = fw_table_view_get_table(view);
  guint row = fw_table_view_get_selected(view);
  FwBranch branch;

  if ((key != GDK_KEY_Left && key != GDK_KEY_Right) || GTK_IS_EDITABLE(focus))
    return FALSE;
  if ((modifiers & gtk_accelerator_get_default_mod_mask()) || !table || row >= table->n_rows)
    return FALSE;
  branch = table->kind->get_branch(table, row);
  if (branch.has_children && branch.is_open == (key == GDK_KEY_Left))
    toggle(view, branch.id);
  return TRUE;
}

void
fw_process_branches_attach(FwTableView *view)
{
  static const GActionEntry entry = {
      .name = "toggle", .activate = on_toggle, .parameter_type = "u"};
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  GtkEventController *keys = gtk_event_controller_key_new();

  g_action_map_add_action_entries(G_ACTION_MAP(actions), &entry, 1, view);
  gtk_widget_insert_action_group(GTK_WIDGET(view), "tree", G_ACTION_GROUP(actions));
  g_signal_connect(view, "branch-found", G_CALLBACK(on_found), NULL);

  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), view);
  gtk_widget_add_controller(GTK_WIDGET(view), keys);
}
