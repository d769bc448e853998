/* Tables, the Functions page and the call tree, in a window as small as the smallest screen. It is
 * driven by real pointer and key events. */
#include "tests/support/script.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/common/table-view.h"
#include "ui/filter/filter-builder.h"
#include "ui/functions/function-details.h"
#include "ui/functions/functions-view.h"
#include "ui/tree/tree-view.h"

#define SMALL_WIDTH 800
#define SMALL_HEIGHT 600
#define N_FILLERS 60

/* The tests share one window. */
static FwWindow *window;
static FwDocument *document;

/* "less" is always inlined, and "copy" is in a library. The many cheap functions make the tables
 * longer than the window. */
static void
write_session(void)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_auto(GStrv) lines = NULL;

  g_strv_builder_add_many(builder, "100 ui|main|rank|less", "10 ui|main|rank",
                          "40 ui|main|sort|order|copy", "30 child|apply|copy", NULL);
  for (int i = 0; i < N_FILLERS; i++) {
    g_autofree char *line = g_strdup_printf("1 ui|main|idle|step%02d", i);

    g_strv_builder_add(builder, line);
  }
  lines = g_strv_builder_end(builder);
  script_session("s.flamewatch", (const char *const *)lines);
  sql("s.flamewatch",
      "UPDATE frame SET inlined = 1 WHERE symbol_id = (SELECT id FROM symbol WHERE name = 'less');"
      "INSERT INTO dso(id, name, path, is_kernel, was_read) VALUES (2, 'mmwwmm.so', '/m', 0, 1);"
      "UPDATE symbol SET dso_id = 2 WHERE name = 'copy';"
      "UPDATE task SET pid = tid WHERE comm = 'child'");
}

static void
open_file_at(const char *path, const char *view)
{
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-session", NULL);
  fw_window_open(window, path);
  drive_settle(window);
  document = fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
  fw_document_go_to(document, &(FwPlace){.view = view}, NULL);
  drive_settle(window);
}

static void
open_view(const char *view)
{
  open_file_at("s.flamewatch", view);
}

static gpointer
find(GType type)
{
  await_that(drive_find(window, type));
  return drive_find(window, type);
}

/* The first table in the widget of @type. */
static GtkWidget *
table_in(GType type)
{
  return drive_find(find(type), GTK_TYPE_COLUMN_VIEW);
}

static graphene_rect_t
bounds_in(gpointer widget, gpointer outer)
{
  graphene_rect_t bounds;

  g_assert_true(gtk_widget_compute_bounds(widget, outer, &bounds));
  return bounds;
}

/* The cell that has @text, if all of it can be seen. */
static GtkWidget *
cell_in_sight(GtkWidget *table, const char *text)
{
  GtkWidget *list = drive_find(table, GTK_TYPE_LIST_VIEW);
  GtkWidget *cell = list ? input_find(list, text) : NULL;
  graphene_rect_t bounds, room;

  if (!cell || gtk_widget_get_width(cell) == 0)
    return NULL;
  bounds = bounds_in(cell, table);
  room = bounds_in(list, table);
  room.size.width = (float)gtk_widget_get_width(table);
  return graphene_rect_contains_rect(&room, &bounds) ? cell : NULL;
}

static GtkWidget *
await_cell(GtkWidget *table, const char *text)
{
  drive_settle(window);
  await_that(cell_in_sight(table, text));
  return cell_in_sight(table, text);
}

static gboolean
is_selected(GtkWidget *table, const char *text)
{
  for (GtkWidget *at = cell_in_sight(table, text); at && at != table;
       at = gtk_widget_get_parent(at)) {
    if (gtk_widget_get_state_flags(at) & GTK_STATE_FLAG_SELECTED)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_above(GtkWidget *table, const char *upper, const char *lower)
{
  GtkWidget *first = cell_in_sight(table, upper), *second = cell_in_sight(table, lower);

  return first && second && bounds_in(first, table).origin.y < bounds_in(second, table).origin.y;
}

static gboolean
has_focus_within(gpointer widget)
{
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));

  return focus && gtk_widget_is_ancestor(focus, widget);
}

static guint
count_rows(GtkWidget *table)
{
  gpointer view = gtk_widget_get_ancestor(table, FW_TYPE_TABLE_VIEW);

  return fw_table_view_get_table(view)->n_rows;
}

static void
double_click(GtkWidget *widget)
{
  /* Button 2 means nothing to a table. It only brings the pointer there. */
  input_click(widget, GDK_BUTTON_MIDDLE);
  shell("xdotool click --repeat 2 --delay 1 1");
}

static float
right_edge(GtkWidget *label)
{
  graphene_rect_t bounds = bounds_in(label, window);

  return bounds.origin.x + bounds.size.width;
}

static void
test_headings_and_cells(void)
{
  GtkWidget *table, *heading;
  GdkRGBA colour;

  open_view("functions");
  table = table_in(FW_TYPE_FUNCTIONS_VIEW);
  g_assert_false(
      pango_layout_is_ellipsized(gtk_label_get_layout(GTK_LABEL(await_cell(table, "mmwwmm.so")))));
  heading = input_find(table, "Self");
  g_assert_cmpfloat_with_epsilon(right_edge(heading), right_edge(await_cell(table, "70.0 ms")), 2);
  gtk_style_context_get_color(gtk_widget_get_style_context(heading), &colour);
  g_assert_cmpfloat(colour.alpha, >, 0.6);

  /* Figures start from the largest, and names from A. */
  input_click_on(table, "Total");
  await_that(is_above(table, "main", "rank"));
  input_click_on(table, "Function");
  await_that(is_above(table, "apply", "copy"));
  input_click_on(table, "Function");
  await_that(is_above(table, "step59", "step58"));
}

static void
test_search(void)
{
  GtkWidget *page, *table;

  open_view("functions");
  page = find(FW_TYPE_FUNCTIONS_VIEW);
  table = table_in(FW_TYPE_FUNCTIONS_VIEW);
  input_press("ctrl+f");
  await_that(drive_find(page, GTK_TYPE_SEARCH_ENTRY));
  shell("xdotool type --delay 0 'P[25]7$'");
  await_that(input_find(page, "1 of 2") && is_selected(table, "step27"));
  input_press("Return");
  await_that(input_find(page, "2 of 2") && is_selected(table, "step57"));
  input_click_on(page, "Previous Match");
  await_that(is_selected(table, "step27"));
  input_press("shift+Return");
  await_that(is_selected(table, "step57"));

  /* The keys go on from the match. */
  input_press("Escape");
  await_that(has_focus_within(table));
  input_press("Down");
  await_that(is_selected(table, "step58"));

  input_press("ctrl+f parenleft");
  await_that(input_find(page, "Not a regular expression*"));
}

static void
test_callers(void)
{
  GtkWidget *functions, *callers;

  open_view("functions");
  functions = table_in(FW_TYPE_FUNCTIONS_VIEW);
  callers = table_in(FW_TYPE_FUNCTION_DETAILS);
  double_click(await_cell(callers, "rank"));
  await_that(is_selected(functions, "rank") && cell_in_sight(callers, "main"));
  g_assert_cmpstr(fw_document_get_filter(document), ==, "");
  double_click(await_cell(callers, "main"));
  await_that(input_find(window, "None of these samples has a caller*"));
  await_that(is_selected(functions, "main") && has_focus_within(functions));
  input_press("alt+Left alt+Left");
  await_that(is_selected(functions, "less"));

  /* Both tables keep rows beside the builder, and the window keeps its size. */
  input_click(await_cell(functions, "copy"), GDK_BUTTON_PRIMARY);
  input_press("ctrl+b");
  find(FW_TYPE_FILTER_BUILDER);
  drive_settle(window);
  await_that(is_above(callers, "order", "apply") && is_selected(functions, "copy"));
  g_assert_cmpint(gtk_widget_get_height(GTK_WIDGET(window)), <=, SMALL_HEIGHT);
}

static void
test_changes_keep_names(void)
{
  GtkWidget *table;

  open_view("functions");
  fw_document_set_baseline(document, fw_document_get_selection(document));
  g_assert_true(fw_document_set_filter(document, "comm == \"child\"", FALSE, NULL));
  table = table_in(FW_TYPE_FUNCTIONS_VIEW);
  await_that(input_find(table, "Self Change") && !input_find(table, "Self Before"));
  await_cell(table, "less");
}

static void
test_other_tables(void)
{
  GtkWidget *page, *table;

  open_view("functions");
  page = find(FW_TYPE_FUNCTIONS_VIEW);
  table = table_in(FW_TYPE_FUNCTIONS_VIEW);
  await_cell(table, "less");
  input_click_on(page, "Hide Inlined Calls");
  await_that(is_above(table, "rank", "copy") && !cell_in_sight(table, "less"));

  input_click_on(page, "Binaries");
  await_that(is_above(table_in(FW_TYPE_FUNCTIONS_VIEW), "prog", "mmwwmm.so"));
  input_click_on(page, "Processes");
  await_that(is_above(table_in(FW_TYPE_FUNCTIONS_VIEW), "ui", "child"));
  double_click(await_cell(table_in(FW_TYPE_FUNCTIONS_VIEW), "child"));
  await_that(strcmp(fw_document_get_filter(document), "pid == 101") == 0);
}

/* Process 101 is a shell for 20 of its samples, and then becomes the compiler. */
static void
test_processes(void)
{
  const char *compiler = "cc1 … parser.c";
  GtkWidget *table;

  sql("s.flamewatch",
      "INSERT INTO execution (id, pid, ppid, start_ns, end_ns, name, command, is_copy) "
      "SELECT 1, 100, 1, NULL, NULL, 'make', 'make -j', 0 "
      "UNION SELECT 2, 101, 100, min(time_ns), max(time_ns) - 9e6, 'sh', 'sh build', 0 "
      "FROM samples WHERE pid = 101 UNION SELECT 3, 101, 100, max(time_ns) - 9e6, NULL, 'cc1', "
      "'/lib/cc1 -quiet -DNEEDLE -mtune=generic -march=x86-64 -O2 parser.c', 0 "
      "FROM samples WHERE pid = 101");
  open_view("processes");
  table = table_in(FW_TYPE_FUNCTIONS_VIEW);
  await_that(is_above(table, "sh build", compiler));
  input_click(gtk_widget_get_prev_sibling(await_cell(table, "sh build")), GDK_BUTTON_PRIMARY);
  await_that(!cell_in_sight(table, compiler));
  input_click(await_cell(table, "make -j"), GDK_BUTTON_PRIMARY);
  await_that(is_selected(table, "make -j"));
  input_press("Left");
  await_that(!cell_in_sight(table, "sh build"));
  input_press("Right");
  await_cell(table, "sh build");

  input_press("ctrl+f");
  await_that(drive_find(find(FW_TYPE_FUNCTIONS_VIEW), GTK_TYPE_SEARCH_ENTRY));
  input_press("n e e d l e");
  await_that(is_selected(table, "cc1 -quiet -DNEEDLE*"));
  input_press("Escape");
  double_click(await_cell(table, compiler));
  await_that(fw_document_get_selection(document)->n_samples == 10);
  sql("s.flamewatch", "DELETE FROM execution");
}

static void
test_tree(void)
{
  GtkWidget *page, *tree;

  open_view("tree");
  page = find(FW_TYPE_TREE_VIEW);
  tree = table_in(FW_TYPE_TREE_VIEW);
  await_that(is_selected(tree, "less") && is_above(tree, "less", "sort"));
  input_click(gtk_widget_get_prev_sibling(await_cell(tree, "main")), GDK_BUTTON_PRIMARY);
  await_that(count_rows(tree) == 2);
  input_click_on(page, "Expand the Hottest Path");
  await_that(is_selected(tree, "less") && has_focus_within(tree));

  input_press("Down Down");
  await_that(is_selected(tree, "sort"));
  input_press("Right Right");
  await_that(is_selected(tree, "order"));
  input_press("h");
  await_that(is_selected(tree, "copy"));
  input_press("Left Left");
  await_that(is_selected(tree, "order") && !cell_in_sight(tree, "copy"));

  /* A search opens the branch that hides its match. */
  input_click_on(page, "Search the Table");
  await_that(drive_find(page, GTK_TYPE_SEARCH_ENTRY));
  shell("xdotool type --delay 0 step48");
  await_that(is_selected(tree, "step48"));

  input_click_on(page, "Inverted");
  await_that(count_rows(tree) == N_FILLERS + 3 && is_selected(tree, "step48"));
}

static void
test_tree_by_pool(void)
{
  shell("cp s.flamewatch pool.flamewatch");
  sql("pool.flamewatch", "UPDATE task SET comm = 'worker-' || tid");
  open_file_at("pool.flamewatch", "tree");
  input_click_on(find(FW_TYPE_TREE_VIEW), "Options of the Call Tree");
  input_click_on(find(GTK_TYPE_POPOVER_MENU), "Group by Thread Pool");
  await_that(input_find(table_in(FW_TYPE_TREE_VIEW), "worker-?"));
}

static void
choose_in_menu(GtkWidget *cell, const char *item)
{
  input_click(cell, GDK_BUTTON_SECONDARY);
  input_click_on(find(GTK_TYPE_POPOVER_MENU), item);
}

static void
test_links(void)
{
  GtkWidget *tree;

  open_view("functions");
  choose_in_menu(await_cell(table_in(FW_TYPE_FUNCTIONS_VIEW), "copy"), "Show in Call Tree");
  tree = table_in(FW_TYPE_TREE_VIEW);
  await_that(is_selected(tree, "copy") && is_above(tree, "order", "copy"));

  choose_in_menu(await_cell(tree, "order"), "Show Callers");
  await_that(is_selected(table_in(FW_TYPE_FUNCTIONS_VIEW), "order"));
  await_cell(table_in(FW_TYPE_FUNCTION_DETAILS), "sort");
  await_that(has_focus_within(table_in(FW_TYPE_FUNCTIONS_VIEW)));
  input_press("alt+Left");
  await_that(is_selected(tree, "order"));

  /* The keyboard has the same menu. */
  input_click(await_cell(tree, "sort"), GDK_BUTTON_PRIMARY);
  await_that(is_selected(tree, "sort") && has_focus_within(tree));
  input_press("shift+F10");
  input_click_on(find(GTK_TYPE_POPOVER_MENU), "Only This Row’s Samples");
  await_that(fw_document_get_selection(document)->n_samples == 40);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  write_session();
  window = drive_new_window();
  input_resize(window, SMALL_WIDTH, SMALL_HEIGHT);

  g_test_add_func("/tables/headings-and-cells", test_headings_and_cells);
  g_test_add_func("/tables/search", test_search);
  g_test_add_func("/tables/callers", test_callers);
  g_test_add_func("/tables/changes-keep-names", test_changes_keep_names);
  g_test_add_func("/tables/other-tables", test_other_tables);
  g_test_add_func("/tables/processes", test_processes);
  g_test_add_func("/tables/tree", test_tree);
  g_test_add_func("/tables/tree-by-pool", test_tree_by_pool);
  g_test_add_func("/tables/links", test_links);
  return support_run(NULL);
}
