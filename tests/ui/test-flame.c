/* The Flame Graph page at the smallest window size, driven by real pointer and key events. */
#include "tests/support/script.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/flame/flame-area.h"
#include "ui/flame/flame-view.h"
#include "ui/session/baseline-bar.h"

#define SMALL_WIDTH 800
#define SMALL_HEIGHT 600
#define N_WORKERS 40
#define DEEP_CALLS 50

/* The tests share one window. */
static FwWindow *window;
static FwDocument *document;
static FwFlameArea *area;

static void
open_session(const char *path)
{
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-session", NULL);
  fw_window_open(window, path);
  drive_settle(window);
  document = fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
  fw_go_to(drive_find(window, FW_TYPE_SESSION_PAGE), &(FwPlace){.view = "flame"});
  drive_settle(window);
  area = drive_find(window, FW_TYPE_FLAME_AREA);
}

static const FwFlame *
flame(void)
{
  return fw_flame_area_get(area);
}

static FwCanvas *
canvas(void)
{
  return drive_find(area, FW_TYPE_CANVAS);
}

/* The first box in sight whose label fits @glob, and whose parent's label fits @parent_glob. */
static const FwBox *
find_box_under(const char *parent_glob, const char *glob)
{
  const FwTree *tree = flame()->tree;
  const guint32 sides[] = {0, FW_FLAME_VANISHED};

  for (guint i = 0; i < G_N_ELEMENTS(sides) && fw_flame_tree(tree, sides[i]); i++) {
    for (guint32 node = 0; node < fw_flame_tree(tree, sides[i])->outline->n_nodes; node++) {
      guint32 item = node | sides[i];
      const FwBox *box = fw_canvas_box_of(canvas(), item);

      if (box && g_pattern_match_simple(glob, fw_flame_label(tree, item)) &&
          g_pattern_match_simple(parent_glob, fw_flame_label(tree, fw_flame_parent(tree, item))))
        return box;
    }
  }
  return NULL;
}

static const FwBox *
find_box(const char *glob)
{
  return find_box_under("*", glob);
}

static void
point_at(const char *parent_glob, const char *glob)
{
  const FwBox *box;

  drive_settle(window);
  box = find_box_under(parent_glob, glob);
  g_assert_nonnull(box);
  input_point(canvas(), box->x + box->width / 2, box->y + box->height / 2);
}

static void
choose_from_menu_of(const char *parent_glob, const char *glob, const char *item)
{
  point_at(parent_glob, glob);
  shell("xdotool click --delay 0 3");
  input_click_on(area, item);
  await_that(!gtk_widget_get_mapped(GTK_WIDGET(area)) || !drive_find(area, GTK_TYPE_POPOVER));
}

static gboolean
says(const char *glob)
{
  return input_find(window, glob) != NULL;
}

static void
search_for(const char *text)
{
  input_click(drive_find(drive_find(window, FW_TYPE_FLAME_VIEW), GTK_TYPE_SEARCH_ENTRY),
              GDK_BUTTON_PRIMARY);
  shell("xdotool key ctrl+a type --delay 0 '%s'", text);
}

static void
test_grouping(void)
{
  open_session("pool");
  g_assert_nonnull(find_box("worker-*"));
  g_assert_cmpuint(fw_tree_total(flame()->tree, find_box("worker-*")->item).samples, ==, N_WORKERS);

  input_click_on(window, "Flame Graph Options");
  input_click_on(window, "Group By");
  await_that(!says("Collapse Recursion"));
  input_click_on(window, "Thread Name");
  await_that(find_box("worker-7"));

  /* The very next click reaches the graph. */
  point_at("All", "worker-7");
  shell("xdotool click --delay 0 1");
  await_that(flame()->zoom != FW_FLAME_ROOT);
  g_assert_cmpstr(fw_flame_label(flame()->tree, flame()->zoom), ==, "worker-7");

  open_session("pool");
  g_assert_nonnull(find_box("worker-7"));
}

static void
test_through_here(void)
{
  open_session("calls");
  input_click_on(window, "Flame Graph Options");
  input_click_on(window, "Collapse Recursion");
  await_that(find_box_under("parse", "copy") && !find_box_under("parse", "parse"));

  /* Both “parse” and “copy” are also elsewhere. */
  choose_from_menu_of("parse", "copy", "Only Stacks Through Here");
  await_that(*fw_document_get_selection(document)->filter);
  g_assert_cmpuint(fw_document_get_selection(document)->n_samples, ==, 10 + 20);
}

static void
test_transforms(void)
{
  const char *options;
  GdkContentProvider *copied;
  g_auto(GValue) text = G_VALUE_INIT;
  GdkClipboard *clipboard = gtk_widget_get_clipboard(GTK_WIDGET(window));

  open_session("calls");
  choose_from_menu_of("main", "parse", "Merge Into Its Callers");
  await_that(find_box_under("main", "copy"));
  g_assert_null(find_box("parse"));
  g_assert_true(gtk_window_get_focus(GTK_WINDOW(window)) == GTK_WIDGET(canvas()));
  choose_from_menu_of("main", "lib_sort", "Collapse lib_x.so");
  await_that(find_box_under("lib_sort", "copy"));

  input_click_on(window, "Copy as Command-Line Options");
  await_that(gdk_clipboard_get_content(clipboard));
  copied = gdk_clipboard_get_content(clipboard);
  g_assert_true(gdk_content_provider_get_value(copied, g_value_init(&text, G_TYPE_STRING), NULL));
  options = g_value_get_string(&text);
  g_assert_cmpstr(shell("flamewatch-cli export calls --format folded -o - %s", options), ==,
                  "t;main 5\nt;main;copy 30\nt;main;lib_sort;copy 40");

  input_click_on(window, "Merged: parse");
  await_that(find_box("parse"));
  g_assert_null(find_box("lib_step"));
}

static void
follow_and_return(const char *item, const char *view)
{
  choose_from_menu_of("lib_step", "copy", item);
  await_that(!gtk_widget_get_mapped(GTK_WIDGET(area)));
  g_assert_cmpstr(fw_document_get_place(document)->view, ==, view);
  g_assert_cmpstr(fw_document_get_place(document)->path, ==, "main;lib_sort;lib_step;copy");
  input_press("alt+Left");
  await_that(gtk_widget_get_mapped(GTK_WIDGET(area)));
}

static void
test_links(void)
{
  FwPlace link = {.view = "flame", .path = "main;parse;copy"};

  open_session("calls");
  follow_and_return("Show Callers", "callers");
  follow_and_return("Show in Call Tree", "tree");

  /* A link leads to the box that it names, although the function has costlier ones. */
  search_for("main");
  await_that(says("1 match · *"));
  link.function = fw_document_get_place(document)->function;
  fw_go_to(area, &link);
  await_that(says("3 of 3 · 93.3%") && says("Total: 10.0 ms*"));

  /* Back returns from a second link to the first. */
  drive_settle(window);
  link =
      (FwPlace){.view = "flame", .function = fw_tree_symbol(flame()->tree, find_box("main")->item)};
  fw_go_to(area, &link);
  await_that(says("1 of 1 · 100.0%"));
  input_press("alt+Left");
  await_that(says("3 of 3 · 93.3%"));
}

static void
test_search(void)
{
  open_session("names");
  g_assert_null(find_box("deep_order"));

  /* The template's arguments have the word too, but they are not shown. */
  search_for("order");
  await_that(says("2 matches · 50.1%") && find_box("deep_order"));
  search_for("(unclosed");
  await_that(says("Not a regular expression"));
  search_for("allocator");
  await_that(says("No matches"));
  search_for("^(deep|rare)_");

  input_press("Return");
  await_that(says("1 of 2 · *") && says("deep_order"));
  g_assert_cmpuint(flame()->zoom, ==, FW_FLAME_ROOT);

  /* The second is narrower than a pixel. */
  input_click_on(window, "Next Match");
  await_that(says("2 of 2 · *") && find_box("rare_order"));
  g_assert_cmpfloat(find_box("rare_order")->width, >, 20);
  input_press("ctrl+shift+g");
  await_that(says("1 of 2 · *") && find_box("deep_order"));
}

static GtkWidget *
find_tooltip(void)
{
  for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(window)); child;
       child = gtk_widget_get_next_sibling(child))
    if (g_strcmp0(gtk_widget_get_css_name(child), "tooltip") == 0 && gtk_widget_get_mapped(child))
      return child;
  return NULL;
}

/* Whether the last @n_bytes of @label's text come after its ellipsis. */
static gboolean
shows_end(GtkLabel *label, int n_bytes)
{
  PangoLayoutLine *line = pango_layout_get_line_readonly(gtk_label_get_layout(label), 0);
  const PangoGlyphItem *last = g_slist_last(line->runs)->data;

  return !(last->item->analysis.flags & PANGO_ANALYSIS_FLAG_IS_ELLIPSIS) &&
         last->item->length >= n_bytes;
}

static void
test_long_names(void)
{
  GtkLabel *name;

  open_session("names");
  point_at("main", "*::push_back");
  await_that(says("aaa*<…>::push_back"));
  drive_settle(window);
  name = GTK_LABEL(input_find(drive_find(window, FW_TYPE_FLAME_VIEW), "aaa*<…>::push_back"));
  g_assert_true(pango_layout_is_ellipsized(gtk_label_get_layout(name)));
  g_assert_true(shows_end(name, strlen("::push_back")));

  await_that(find_tooltip() && gtk_widget_get_width(find_tooltip()) > 0);
  g_assert_nonnull(input_find(find_tooltip(), "*::push_back\n/bin/prog\nTotal: *"));
  g_assert_cmpint(gtk_widget_get_width(find_tooltip()), <, SMALL_WIDTH);
  g_assert_cmpint(gtk_widget_get_height(find_tooltip()), <, SMALL_HEIGHT);
}

static void
test_comparing(void)
{
  open_session("new");
  fw_baseline_bar_open(drive_find(window, FW_TYPE_BASELINE_BAR), "old");
  drive_settle(window);
  g_assert_true(says("Compared with: old · *"));

  /* What is gone cost twice as much as “work” does now. */
  g_assert_cmpfloat_with_epsilon(find_box("gone")->width, 2 * find_box("work")->width, 3);
  point_at("main", "gone");
  await_that(says("Only in the baseline: 20.0 ms*"));
  shell("xdotool click --delay 0 1");
  await_that(find_box("gone") && !find_box("work"));
  input_press("Escape");
  await_that(find_box("work"));

  search_for("gone|work");
  input_press("Return Return");
  await_that(says("2 of 2 · *") && says("Only in the baseline: 20.0 ms*"));

  /* “work” fell from 15 ms to 10 ms, and yet its share rose. */
  input_click_on(window, "Compare Shares");
  await_that(says("Shares compared with: old · *"));
  point_at("main", "work");
  await_that(says("Total: 10.0 ms (76.9%)*Before: 15.0 ms (42.9%)*"));

  /* The thread has another number in the baseline. */
  shell("xdotool key ctrl+l type --delay 0 'tid == 100'; xdotool key Return");
  await_that(says("Shares compared with: old · tid == 501 · *"));
  g_assert_cmpuint(fw_document_get_selection(document)->baseline->n_samples, ==, 15);
}

static void
make_pool(void)
{
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(N_WORKERS, g_free, TRUE);

  for (int i = 0; i < N_WORKERS; i++)
    g_ptr_array_add(lines, g_strdup_printf("1 worker-%d|run", i));
  script_session("pool", (const char *const *)lines->pdata);
}

static void
make_names(void)
{
  g_autofree char *scope = g_strnfill(300, 'a');
  g_autofree char *arguments = g_strnfill(3000, 'T');
  g_autofree char *method = g_strdup_printf("998 t|main|%s<Order%s>::push_back", scope, arguments);
  g_autoptr(GString) deep = g_string_new("1001 t|main");

  for (int i = 0; i < DEEP_CALLS; i++)
    g_string_append_printf(deep, "|call%d", i);
  g_string_append(deep, "|deep_order");
  script_session("names", (const char *const[]){method, deep->str, "1 t|main|rare_order", NULL});
}

static void
make_sessions(void)
{
  make_pool();
  make_names();
  script_session("calls",
                 (const char *const[]){"10 t|main|parse|copy", "20 t|main|parse|parse|copy",
                                       "5 t|main|parse", "40 t|main|lib_sort|lib_step|copy", NULL});
  shell("sqlite3 calls \"INSERT INTO dso (id, name, path, is_kernel, was_read) "
        "VALUES (2, 'lib_x.so', '/lib/lib_x.so', 0, 0);"
        "UPDATE symbol SET dso_id = 2 WHERE name GLOB 'lib*'\"");
  script_session("old", (const char *const[]){"20 ui|main|gone", "15 io|main|work", NULL});
  script_session("new", (const char *const[]){"10 io|main|work", "3 ui|main|fresh", NULL});
  shell("sqlite3 old 'UPDATE task SET pid = pid + 400, tid = tid + 400'");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  make_sessions();
  window = drive_new_window();
  input_resize(window, SMALL_WIDTH, SMALL_HEIGHT);

  g_test_add_func("/flame/grouping", test_grouping);
  g_test_add_func("/flame/through-here", test_through_here);
  g_test_add_func("/flame/transforms", test_transforms);
  g_test_add_func("/flame/links", test_links);
  g_test_add_func("/flame/search", test_search);
  g_test_add_func("/flame/long-names", test_long_names);
  g_test_add_func("/flame/comparing", test_comparing);
  return support_run(NULL);
}
