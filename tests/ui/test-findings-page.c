/* The findings on the Summary, in a small window, driven by real pointer and key events. */
#include "tests/findings/scene.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/common/dialog-words.h"
#include "ui/memory/layout-view.h"
#include "ui/memory/memory-view.h"
#include "ui/summary/findings-group.h"

#define SMALL_WIDTH 800
#define SMALL_HEIGHT 600

/* The tests share one window. */
static FwWindow *window;
static FwDocument *document;

static gboolean
is_at(const char *view)
{
  return strcmp(fw_document_get_place(document)->view, view) == 0;
}

static GtkWidget *
findings(void)
{
  drive_settle(window);
  return drive_find(window, FW_TYPE_FINDINGS_GROUP);
}

static void
open_summary(void)
{
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-session", NULL);
  fw_window_open(window, "s");
  drive_settle(window);
  document = fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
  input_press("alt+1");
  await_that(is_at("summary"));
}

/* Clicks the finding that has @title, which must lead to @view and to so many samples. */
static void
follow(const char *title, const char *view, guint n_samples)
{
  input_click_on(findings(), title);
  await_that(is_at(view));
  drive_settle(window);
  g_assert_cmpuint(fw_document_get_selection(document)->n_samples, ==, n_samples);
}

static void
go_back(void)
{
  input_press("alt+Left");
  await_that(is_at("summary"));
  g_assert_cmpstr(fw_document_get_filter(document), ==, "");
}

static void
test_code(void)
{
  SCENE("s", {.count = 400, .stack = "main|<b>hot&"}, {.count = 100, .stack = "[truncated]|lost"},
        {.count = 300, .stack = "main|set", .event = "limit"},
        {.count = 1, .stack = "main|stray", .event = "limit", .value = -1});
  open_summary();
  drive_assert_says(findings(), "*80.0%*Hottest function\n<b>hot& accounts for 80.0% of the CPU*"
                                "Stacks cut short*Rare writer*This recording cannot show*");

  follow("Rare writer", "writers", 1);
  g_assert_cmpstr(fw_document_get_selection(document)->event->name, ==, "limit");
  go_back();

  follow("Stacks cut short", "flame", 100);
  go_back();

  follow("Hottest function", "functions", 500);
  g_assert_cmpstr(fw_document_get_place(document)->function->name, ==, "<b>hot&");
  go_back();
}

static void
test_data(void)
{
  /* "users" is the hottest struct, so Layout would start with that. */
  SCENE("s", {.count = 450, .stack = "main|a", .object = "users", .n_elements = 1000},
        {.count = 150, .stack = "main|b", .object = "orders", .n_elements = 1000},
        {.count = 150, .stack = "main|b", .object = "orders", .n_elements = 1000, .offset = 120},
        {.count = 125, .stack = "c", .object = "counters", .is_store = TRUE},
        {.count = 125, .stack = "c", .object = "counters", .offset = 8, .thread = 1});
  open_summary();
  drive_assert_says(findings(), "*45.0%*30.0%*far apart\nDecoded*25.0%*False sharing\nDecoded*");

  follow("Hot fields far apart", "layout", 1000);
  g_assert_nonnull(input_find(drive_find(window, FW_TYPE_LAYOUT_VIEW), "30.0% · orders"));
  go_back();

  follow("False sharing", "cachelines", 250);
  g_assert_nonnull(input_find(drive_find(window, FW_TYPE_MEMORY_VIEW), "false sharing"));
  g_assert_cmpint(gtk_widget_get_width(GTK_WIDGET(window)), <=, SMALL_WIDTH);
  go_back();
}

static void
test_menu_and_keys(void)
{
  SCENE("s", {.count = 300, .stack = "main|hot"}, {.count = 200, .stack = "main|warm"});
  open_summary();

  /* The findings follow the filter, and say so. */
  input_click(input_find(findings(), "Hottest function"), GDK_BUTTON_SECONDARY);
  input_click_on(window, "Without This Function");
  await_that(input_find(findings(), "warm accounts for 100.0% of the selected CPU time."));

  gtk_widget_grab_focus(drive_find(findings(), GTK_TYPE_LIST_BOX_ROW));
  input_press("Return");
  await_that(is_at("functions"));
  g_assert_cmpstr(fw_document_get_place(document)->function->name, ==, "warm");
}

static void
test_keys_alone(void)
{
  SCENE("s", {.count = 300, .stack = "main|hot"});
  open_summary();
  findings();
  input_press("Tab Return");
  await_that(is_at("code"));
  g_assert_cmpstr(fw_document_get_place(document)->function->name, ==, "hot");
  go_back();
}

static void
test_jit(void)
{
  SCENE("s", {.count = 300, .stack = "main|fib"});
  sql("s", "UPDATE dso SET name = 'perf-7.map', was_read = 0");
  open_summary();
  drive_assert_says(findings(), "*fib accounts*Its callers show why it runs.*");
  g_assert_null(input_find(findings(), "Code"));
  input_press("alt+5");
  await_that(input_find(window, "A JIT made this function, and*gives it lines."));
}

static void
test_none(void)
{
  SCENE("s", {.count = 50, .stack = "main"});
  open_summary();
  drive_assert_says(findings(), "*These samples are not enough for any finding.*");
  g_assert_null(drive_find(findings(), GTK_TYPE_LIST_BOX_ROW));
}

static void
test_remedies(void)
{
  g_autofree char *message = fw_in_dialog_words("“a --mem” failed. Add --mem=simulated or --memo.");

  g_assert_cmpstr(message, ==, "“a --mem” failed. Add “Data Addresses: Simulated” or --memo.");
  SCENE("s", {.count = 300, .stack = "main|a --mem", .event = "cycles"});
  open_summary();
  drive_assert_says(findings(), "*a --mem accounts*Record with “Data Addresses”.*“Watchpoints”.*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  window = drive_new_window();
  input_resize(window, SMALL_WIDTH, SMALL_HEIGHT);
  g_test_add_func("/findings-page/code", test_code);
  g_test_add_func("/findings-page/data", test_data);
  g_test_add_func("/findings-page/menu-and-keys", test_menu_and_keys);
  g_test_add_func("/findings-page/keys-alone", test_keys_alone);
  g_test_add_func("/findings-page/jit", test_jit);
  g_test_add_func("/findings-page/none", test_none);
  g_test_add_func("/findings-page/remedies", test_remedies);
  return support_run(NULL);
}
