/* The Layout page, in a real window, on a workload whose structs and accesses are known. */
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "ui/common/canvas.h"
#include "ui/common/table-view.h"
#include "ui/memory/layout-view.h"
#include "ui/memory/memory-view.h"

#define SESSION "layouts.fw"

static void
show_view(FwWindow *window, const char *view)
{
  gtk_widget_activate_action(drive_find(window, FW_TYPE_SESSION_PAGE), "session.view", "s", view);
  drive_settle(window);
}

static FwWindow *
open_view(const char *session, const char *view)
{
  FwWindow *window = drive_new_window();

  fw_window_open(window, session);
  drive_settle(window);
  show_view(window, view);
  return window;
}

static FwDocument *
document_of(FwWindow *window)
{
  return fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
}

static gpointer
find_in_layout(FwWindow *window, GType type)
{
  FwLayoutView *view = drive_find(window, FW_TYPE_LAYOUT_VIEW);

  g_assert_nonnull(view);
  return drive_find(view, type);
}

static void
press(FwWindow *window, guint key, guint n_times)
{
  g_autoptr(GListModel) controllers =
      gtk_widget_observe_controllers(find_in_layout(window, FW_TYPE_CANVAS));
  gboolean was_handled = FALSE;

  for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
    g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);

    for (guint n = 0; n < n_times && GTK_IS_EVENT_CONTROLLER_KEY(controller); n++)
      g_signal_emit_by_name(controller, "key-pressed", key, 0, 0, &was_handled);
  }
  g_assert_true(was_handled);
}

static void
choose(FwWindow *window, const char *glob)
{
  GtkDropDown *chooser = find_in_layout(window, GTK_TYPE_DROP_DOWN);
  GtkStringList *labels = GTK_STRING_LIST(gtk_drop_down_get_model(chooser));

  for (guint i = 0; gtk_string_list_get_string(labels, i); i++) {
    if (g_pattern_match_simple(glob, gtk_string_list_get_string(labels, i))) {
      gtk_drop_down_set_selected(chooser, i);
      drive_settle(window);
      return;
    }
  }
  g_error("No choice fits “%s”", glob);
}

/* Selects the object called @name in Objects, and presses Show Layout. */
static void
go_from_objects(FwWindow *window, const char *name)
{
  g_autofree char *wanted = fw_filter_clause("data_object", FW_OP_EQ, name);
  GtkWidget *memory;
  FwTableView *view;
  FwTable *table;

  show_view(window, "objects");
  memory = drive_find(window, FW_TYPE_MEMORY_VIEW);
  view = drive_find(memory, FW_TYPE_TABLE_VIEW);
  table = fw_table_view_get_table(view);
  for (guint row = 0; row < table->n_rows; row++) {
    g_autofree char *clause = table->kind->get_clause(table, row);

    if (g_strcmp0(clause, wanted) == 0)
      fw_table_view_select(view, row);
  }
  g_signal_emit_by_name(gtk_widget_get_template_child(memory, FW_TYPE_MEMORY_VIEW, "show_layout"),
                        "clicked");
  drive_settle(window);
}

static void
test_fields(void)
{
  FwWindow *window = open_view(SESSION, "layout");

  /* Without a choice it shows the hottest struct. Only one thread writes “hits”. */
  press(window, GDK_KEY_Down, 6);
  drive_assert_says(window, "*% · orders\n*hits · long int*8 bytes at offset 80*stores 100*"
                            "threads: 1*");
  press(window, GDK_KEY_Up, 2);
  drive_assert_says(window, "*[hole]*2 bytes at offset 70*");
  press(window, GDK_KEY_Return, 1);
  g_assert_cmpstr(fw_document_get_filter(document_of(window)), ==, "");

  choose(window, "* · pairs");
  press(window, GDK_KEY_End, 1);
  drive_assert_says(window, "*other · long int*8 bytes at offset 8*No samples*");

  choose(window, "* · orders");
  press(window, GDK_KEY_Down, 6);
  press(window, GDK_KEY_Return, 1);
  drive_settle(window);
  g_assert_cmpint(fw_document_get_selection(document_of(window))->n_samples, ==,
                  sql_number(SESSION, "SELECT count(*) FROM samples "
                                      "WHERE data_object GLOB 'orders[[]*].hits'"));
  gtk_window_destroy(GTK_WINDOW(window));
}

static void
test_from_objects(void)
{
  FwWindow *window = open_view(SESSION, "layout");

  go_from_objects(window, "ring");
  press(window, GDK_KEY_End, 1);
  drive_assert_says(window, "*% · ring\n*tail · long int*8 bytes at offset 32*776*");

  /* An object without a layout says why, and another can still be chosen. */
  go_from_objects(window, "[stack]");
  drive_assert_says(window, "*No Layout to Show*“[stack]” has no type*");
  choose(window, "* · pairs");
  g_assert_nonnull(find_in_layout(window, FW_TYPE_CANVAS));
  gtk_window_destroy(GTK_WINDOW(window));
}

static void
test_empty_states(void)
{
  FwWindow *window = open_view(SESSION, "layout");

  g_assert_true(fw_document_set_filter(document_of(window), "time > 1000s", FALSE, NULL));
  drive_assert_says(window, "*No Layout to Show*Widen the filter*");
  g_assert_null(find_in_layout(window, GTK_TYPE_DROP_DOWN));
  gtk_window_destroy(GTK_WINDOW(window));

  shell("cp " SESSION " marked && sqlite3 marked \"UPDATE data SET object = '<b>&', type_id = NULL "
        "WHERE object = 'ring'\"");
  window = open_view("marked", "objects");
  go_from_objects(window, "<b>&");
  drive_assert_says(window, "*<b>&\nNo Layout to Show*The type of “<b>&” is not known*");
  gtk_window_destroy(GTK_WINDOW(window));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  shell("flamewatch-cli record --mem=simulated --caches 32K,256K,4M -o " SESSION " -- layouts");
  g_test_add_func("/layout-page/fields", test_fields);
  g_test_add_func("/layout-page/from-objects", test_from_objects);
  g_test_add_func("/layout-page/empty-states", test_empty_states);
  return support_run(NULL);
}
