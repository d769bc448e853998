/* The filter bar and the builder in the real window, on a small screen, by real pointer and key
 * events. */
#include "tests/support/script.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/common/suggestion-list.h"
#include "ui/filter/comparison-editor.h"
#include "ui/filter/filter-bar.h"
#include "ui/filter/filter-builder.h"

#define MANY_CLAUSES "tid > 1, tid > 2, tid > 3, tid > 4, tid > 5, tid > 6, tid > 7, tid > 8"

/* The tests share one window. */
static FwWindow *window;
static FwDocument *document;
static FwFilterBar *bar;

#define await_filter(text) await_that(strcmp(fw_document_get_filter(document), text) == 0)

static void
open_session(const char *path)
{
  fw_window_open(window, path);
  drive_settle(window);
  document = fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
  bar = drive_find(window, FW_TYPE_FILTER_BAR);
}

static gpointer
suggestions(void)
{
  return drive_find(bar, FW_TYPE_SUGGESTION_LIST);
}

static gpointer
builder(void)
{
  return drive_find(bar, FW_TYPE_FILTER_BUILDER);
}

static gpointer
first_comparison(void)
{
  return drive_find(bar, FW_TYPE_COMPARISON_EDITOR);
}

static void
start_with(const char *filter, gboolean has_builder)
{
  if (builder())
    fw_filter_bar_focus(bar, TRUE);
  g_assert_true(fw_document_set_filter(document, filter, FALSE, NULL));
  if (has_builder)
    fw_filter_bar_focus(bar, TRUE);
  drive_settle(window);
}

/* Waits for a popover with this label in it, and clicks that. */
static void
pick(const char *label)
{
  await_that(drive_find(bar, GTK_TYPE_POPOVER) &&
             input_find(drive_find(bar, GTK_TYPE_POPOVER), label));
  input_click(input_find(drive_find(bar, GTK_TYPE_POPOVER), label), GDK_BUTTON_PRIMARY);
}

static void
test_bar_by_mouse(void)
{
  GtkWidget *pages = drive_find(window, ADW_TYPE_VIEW_STACK);
  GtkWidget *toggle = input_find(bar, "Filter Builder");
  graphene_rect_t old_pages, old_toggle, now;

  start_with("", FALSE);
  old_pages = input_bounds(pages);
  old_toggle = input_bounds(toggle);
  input_click(drive_find(bar, GTK_TYPE_ENTRY), GDK_BUTTON_PRIMARY);
  pick("Thread name");
  pick("is not");
  pick("ui");
  await_filter("comm != \"ui\"");
  g_assert_null(suggestions());

  /* The first chip moves nothing. */
  now = input_bounds(pages);
  g_assert_true(graphene_rect_equal(&now, &old_pages));
  now = input_bounds(toggle);
  g_assert_true(graphene_rect_equal(&now, &old_toggle));
  input_click_on(bar, "Remove comm*");
  await_filter("");

  /* A click elsewhere closes the list, even on something that takes no focus. */
  input_click(drive_find(bar, GTK_TYPE_ENTRY), GDK_BUTTON_PRIMARY);
  await_that(suggestions());
  input_click_on(bar, "*10 samples*");
  await_that(!suggestions());
}

static void
test_bar_by_keyboard(void)
{
  int height;

  start_with("", FALSE);
  height = gtk_widget_get_height(GTK_WIDGET(bar));
  input_press("ctrl+l r e p Down Return");
  await_filter("stack == \"reparse\"");

  /* A mistake moves nothing either. */
  input_press("p d i equal equal 1 Return");
  await_that(input_find(bar, "*Did you mean “pid”?"));
  drive_settle(window);
  g_assert_cmpint(gtk_widget_get_height(GTK_WIDGET(bar)), ==, height);
  input_press("ctrl+a BackSpace Escape BackSpace");
  await_filter("");
  g_assert_null(suggestions());
}

static void
test_many_chips(void)
{
  GtkEntry *entry = drive_find(bar, GTK_TYPE_ENTRY);

  start_with(MANY_CLAUSES, FALSE);
  await_that(input_is_in_sight(input_find(bar, "Remove tid > 8")));
  g_assert_false(input_is_in_sight(input_find(bar, "Remove tid > 1")));

  /* They make room for what is typed. */
  input_press("ctrl+l x");
  await_that(gtk_entry_get_text_length(entry) == 1 && input_bounds(entry).size.width > 150);
  input_press("BackSpace Escape");
  await_that(gtk_entry_get_text_length(entry) == 0 && !suggestions());

  input_click_on(bar, "All Clauses");
  pick("tid > 1");
  await_that(g_str_has_prefix(fw_document_get_filter(document), "tid > 2"));
  input_click_on(bar, "All Clauses");
  pick("Remove All");
  await_filter("");
}

static void
test_builder_by_mouse(void)
{
  start_with("", FALSE);
  input_click_on(bar, "Filter Builder");
  await_that(builder());
  input_click_on(builder(), "Thread name");
  pick("Function running");
  await_that(!drive_find(bar, GTK_TYPE_POPOVER));

  input_click(drive_find(first_comparison(), GTK_TYPE_ENTRY), GDK_BUTTON_PRIMARY);
  pick("parse");
  await_filter("symbol == \"parse\"");
  g_assert_null(suggestions());

  /* The arrow of a filled entry offers the other values too. */
  input_click(drive_find(drive_find(first_comparison(), GTK_TYPE_ENTRY), GTK_TYPE_IMAGE),
              GDK_BUTTON_PRIMARY);
  pick("reparse");
  await_filter("symbol == \"reparse\"");

  input_click(drive_find(builder(), GTK_TYPE_CHECK_BUTTON), GDK_BUTTON_PRIMARY);
  await_filter("!(symbol == \"reparse\")");
  await_that(input_find(bar, "*6 of 10 samples*"));
}

static void
test_term_by_spelling(void)
{
  GtkWidget *menu;

  start_with("", TRUE);
  input_click_on(builder(), "Thread name");
  await_that((menu = drive_find(bar, GTK_TYPE_POPOVER)) && input_find(menu, "comm"));
  input_press("d s o");
  await_that(!input_find(menu, "comm") && input_find(menu, "Binary"));
  pick("Binary");
  await_that(!drive_find(bar, GTK_TYPE_POPOVER) && input_find(first_comparison(), "Binary"));
}

static void
tab_into(GtkWidget *widget)
{
  GtkWidget *focus;

  while (!gtk_widget_is_ancestor(focus = gtk_window_get_focus(GTK_WINDOW(window)), widget)) {
    g_assert_true(gtk_widget_is_ancestor(focus, builder()));
    input_press("Tab");
    await_that(gtk_window_get_focus(GTK_WINDOW(window)) != focus);
  }
}

static void
test_builder_by_keyboard(void)
{
  start_with("", FALSE);
  input_press("ctrl+b");
  await_that(builder());
  tab_into(first_comparison());
  input_press("Tab Tab Down Down Return");
  await_filter("comm == \"io\"");

  /* Escape closes the list first, and then the builder. */
  input_press("Down");
  await_that(suggestions());
  input_press("Escape");
  await_that(!suggestions());
  g_assert_nonnull(builder());
  input_press("Escape");
  await_that(!builder());
}

static gboolean
focus_is_on_a_row_in_sight(void)
{
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));

  return focus && gtk_widget_get_ancestor(focus, FW_TYPE_COMPARISON_EDITOR) &&
         input_is_in_sight(focus);
}

static void
test_builder_scrolls(void)
{
  graphene_rect_t before, after;

  start_with(MANY_CLAUSES, TRUE);
  before = input_bounds(input_find(bar, "Presets and Saved Filters"));
  input_click_on(builder(), "Add Condition");
  await_that(focus_is_on_a_row_in_sight());
  g_assert_false(input_is_in_sight(first_comparison()));

  input_click_on(bar, "Presets and Saved Filters");
  await_that(input_find(bar, "In user space"));
  after = input_bounds(input_find(bar, "Presets and Saved Filters"));
  g_assert_true(graphene_rect_equal(&before, &after));
  pick("In user space");
  await_filter("ip < 0x8000000000000000");
}

static const FwSelection *
shown(void)
{
  return fw_document_get_selection(document);
}

static gboolean
is_pressed(const char *label)
{
  return gtk_toggle_button_get_active(
      GTK_TOGGLE_BUTTON(gtk_widget_get_ancestor(input_find(bar, label), GTK_TYPE_TOGGLE_BUTTON)));
}

/* This comes last, because it opens another session. */
static void
test_kinds_of_time(void)
{
  const guint64 ms = 1000000;
  const ScriptSpan spans[] = {
      {.stack = "ui|main|draw", .start = 0, .length = 70},
      {.stack = "ui|main|read", .start = 70, .length = 30, .reason = FW_WAIT_IO},
      {.stack = "pool|work|poll", .start = 0, .length = 100, .reason = FW_WAIT_POLL},
      {0},
  };

  g_assert_null(input_find(bar, "Wall Clock"));
  script_waits_session("waits.flamewatch", spans);
  window = drive_new_window();
  input_resize(window, 800, 600);
  open_session("waits.flamewatch");
  g_assert_true(is_pressed("On CPU"));
  g_assert_null(input_find(bar, "Hide Idle"));

  input_click_on(bar, "Waiting");
  await_that(shown()->cost == 130 * ms);
  input_click_on(bar, "Wall Clock");
  await_that(shown()->cost == 200 * ms);
  input_click_on(bar, "Hide Idle");
  await_filter("!(wait_reason == poll && stack == \"poll\")");
  await_that(shown()->cost == 100 * ms);
  drive_settle(window);
  g_assert_cmpint(gtk_widget_get_width(GTK_WIDGET(window)), <=, 800);

  input_press("alt+Left alt+Left");
  await_that(shown()->cost == 130 * ms && is_pressed("Waiting") && !is_pressed("Hide Idle"));
  input_click_on(bar, "Hide Idle");
  await_that(shown()->cost == 30 * ms);
  input_click_on(bar, "Hide Idle");
  await_filter("");
  input_click_on(bar, "On CPU");
  await_that(shown()->cost == 70 * ms);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  script_session("s.flamewatch", (const char *[]){"6 ui|main|parse", "4 io|main|reparse", NULL});
  window = drive_new_window();
  input_resize(window, 800, 600);
  open_session("s.flamewatch");

  g_test_add_func("/filtering/bar-by-mouse", test_bar_by_mouse);
  g_test_add_func("/filtering/bar-by-keyboard", test_bar_by_keyboard);
  g_test_add_func("/filtering/many-chips", test_many_chips);
  g_test_add_func("/filtering/builder-by-mouse", test_builder_by_mouse);
  g_test_add_func("/filtering/builder-by-keyboard", test_builder_by_keyboard);
  g_test_add_func("/filtering/builder-scrolls", test_builder_scrolls);
  g_test_add_func("/filtering/term-by-spelling", test_term_by_spelling);
  g_test_add_func("/filtering/kinds-of-time", test_kinds_of_time);
  return support_run(NULL);
}
