/* What is around a session's pages: the sidebar, the header and the history. The window is as small
 * as the smallest screen, and is driven by real pointer and key events. */
#include "tests/support/script.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/filter/filter-bar.h"
#include "ui/filter/filter-builder.h"
#include "ui/session/pages.h"
#include "ui/session/sidebar.h"
#include "ui/strip/time-strip.h"

#define SMALL_WIDTH 800
#define SMALL_HEIGHT 600
#define BUTTON_BACK 8
#define BUTTON_FORWARD 9

/* It has samples of cpu-clock and hits of a watchpoint. */
#define COMBINED SOURCE_ROOT "/tests/session/formats/1/combined.flamewatch"

/* The tests share one window. */
static FwWindow *window;

static FwDocument *
open_session(const char *path)
{
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-session", NULL);
  fw_window_open(window, path);
  drive_settle(window);
  return fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
}

static gboolean
shows_page(const char *name)
{
  AdwViewStack *pages = drive_find(window, ADW_TYPE_VIEW_STACK);

  return g_strcmp0(adw_view_stack_get_visible_child_name(pages), name) == 0;
}

static void
click_page(const char *name)
{
  g_autofree char *tooltip = g_strdup_printf("%s (*", fw_page_find(name)->title);

  /* The tooltip of the button above would cover this one, and take the click. */
  input_point(drive_find(window, ADW_TYPE_HEADER_BAR), 1, 1);
  drive_settle(window);
  input_click_on(drive_find(window, FW_TYPE_SIDEBAR), tooltip);
  await_that(shows_page(name));
}

static graphene_rect_t
bounds_of(gpointer widget)
{
  graphene_rect_t bounds;

  drive_settle(window);
  g_assert_true(gtk_widget_compute_bounds(widget, GTK_WIDGET(window), &bounds));
  return bounds;
}

static gboolean
has_focus_within(gpointer widget)
{
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));

  return focus && gtk_widget_is_ancestor(focus, widget);
}

static void
test_sidebar(void)
{
  FwSidebar *sidebar;

  open_session("s.flamewatch");
  sidebar = drive_find(window, FW_TYPE_SIDEBAR);
  g_assert_nonnull(input_find(window, "s.flamewatch"));
  g_assert_nonnull(input_find(sidebar, "Watchpoints (*not recorded*"));
  g_assert_null(input_find(sidebar, "Functions (*not recorded*"));
  for (const FwPage *page = fw_pages(); page->name; page++)
    click_page(page->name);

  /* Tab reaches it, and the arrows turn the pages. */
  click_page("summary");
  input_press("ctrl+l");
  await_that(has_focus_within(drive_find(window, FW_TYPE_FILTER_BAR)));
  input_press("shift+Tab");
  await_that(has_focus_within(sidebar));
  input_press("Down");
  await_that(shows_page("flame"));
}

static void
test_sidebar_folds(void)
{
  GtkWidget *sidebar;
  GtkRequisition least;

  /* This page is wider than the header. */
  open_session(COMBINED);
  click_page("memory");
  sidebar = drive_find(window, FW_TYPE_SIDEBAR);
  input_resize(window, 1100, SMALL_HEIGHT);
  g_assert_nonnull(input_find(sidebar, "Functions"));

  gtk_widget_get_preferred_size(GTK_WIDGET(window), &least, NULL);
  shell("xdotool getactivewindow windowsize %d %d", least.width, SMALL_HEIGHT);
  await_that(!input_find(sidebar, "Functions"));
  click_page("functions");
  input_resize(window, SMALL_WIDTH, SMALL_HEIGHT);
}

static void
test_back_and_forward(void)
{
  FwDocument *document = open_session("s.flamewatch");

  click_page("functions");
  input_press("ctrl+l c p u equal equal 0 Return");
  await_that(*fw_document_get_filter(document));
  click_page("summary");

  input_click_on(window, "Back");
  await_that(shows_page("functions"));
  g_assert_cmpstr(fw_document_get_filter(document), ==, "cpu == 0");
  input_press("alt+Left");
  await_that(!*fw_document_get_filter(document));
  g_assert_true(shows_page("functions"));
  input_click(drive_find(window, ADW_TYPE_VIEW_STACK), BUTTON_BACK);
  await_that(shows_page("flame"));
  input_click(drive_find(window, ADW_TYPE_VIEW_STACK), BUTTON_FORWARD);
  await_that(shows_page("functions"));
  input_click_on(window, "Forward");
  await_that(*fw_document_get_filter(document));
}

static void
test_event_follows_page(void)
{
  FwDocument *document = open_session(COMBINED);
  GtkWidget *bar = drive_find(window, FW_TYPE_FILTER_BAR);

  click_page("flame");
  drive_settle(window);
  g_assert_nonnull(input_find(bar, "cpu-clock*"));

  click_page("watch");
  drive_settle(window);
  g_assert_null(input_find(bar, "cpu-clock*"));
  g_assert_cmpuint(fw_document_get_selection(document)->event->watch.access, !=, 0);

  click_page("functions");
  drive_settle(window);
  g_assert_nonnull(input_find(bar, "cpu-clock*"));
}

static void
test_builder_leaves_room(void)
{
  FwDocument *document = open_session("s.flamewatch");
  const char *many = "tid > 1, tid > 2, tid > 3, tid > 4, tid > 5, tid > 6, tid > 7, tid > 8";
  graphene_rect_t page;

  g_assert_true(fw_document_set_filter(document, many, FALSE, NULL));
  click_page("functions");
  input_press("ctrl+b");
  await_that(drive_find(window, FW_TYPE_FILTER_BUILDER));
  page = bounds_of(drive_find(window, ADW_TYPE_VIEW_STACK));
  g_assert_cmpfloat(page.size.height, >=, 290);
  g_assert_cmpfloat(page.origin.y + page.size.height, <=, SMALL_HEIGHT);
  g_assert_cmpfloat(bounds_of(drive_find(window, FW_TYPE_FILTER_BAR)).size.height, >=, 220);

  input_press("ctrl+b");
  await_that(!drive_find(window, FW_TYPE_FILTER_BUILDER));
  await_that(drive_find(window, FW_TYPE_TIME_STRIP));
}

static void
test_keys_after_export(void)
{
  GtkWidget *button;

#ifdef __SANITIZE_ADDRESS__
  g_test_skip("GTK's file chooser leaks.");
  return;
#endif
  open_session("s.flamewatch");
  button = input_find(window, "Export");
  input_click(button, GDK_BUTTON_PRIMARY);
  input_click_on(button, "Table as CSV");
  await_that(!input_find(button, "Folded Stacks…"));
  input_click_on(button, "Functions");
  input_await_window("Export");
  input_press("Escape");
  await_that(gtk_window_is_active(GTK_WINDOW(window)));
  input_press("alt+1");
  await_that(shows_page("summary"));
}

static void
test_keys_reach_pages(void)
{
  open_session(COMBINED);
  input_press("ctrl+l");
  await_that(has_focus_within(drive_find(window, FW_TYPE_FILTER_BAR)));
  for (const FwPage *page = fw_pages(); page->name; page++) {
    g_autofree char *keys = g_strconcat("alt+", fw_page_get_shortcut(page) + strlen("<Alt>"), NULL);

    input_press(keys);
    await_that(shows_page(page->name));
    drive_settle(window);
    g_assert_true(has_focus_within(drive_find(window, ADW_TYPE_VIEW_STACK)));
  }
}

static void
test_shortcuts_window(void)
{
  GtkWindow *list;

  input_press("ctrl+question");
  list = input_await_window("Keyboard Shortcuts");
  g_assert_cmpint(gtk_widget_get_width(GTK_WIDGET(list)), <=, SMALL_WIDTH);
  g_assert_cmpint(gtk_widget_get_height(GTK_WIDGET(list)), <=, SMALL_HEIGHT);
  for (const FwPage *page = fw_pages(); page->name; page++)
    g_assert_nonnull(input_find(list, page->title));
  input_press("Escape");
  await_that(gtk_window_is_active(GTK_WINDOW(window)));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  script_session("s.flamewatch", (const char *[]){"60 a|main|f", "40 b|main|g", NULL});
  window = drive_new_window();
  input_resize(window, SMALL_WIDTH, SMALL_HEIGHT);

  g_test_add_func("/frame/sidebar", test_sidebar);
  g_test_add_func("/frame/sidebar-folds", test_sidebar_folds);
  g_test_add_func("/frame/back-and-forward", test_back_and_forward);
  g_test_add_func("/frame/event-follows-page", test_event_follows_page);
  g_test_add_func("/frame/builder-leaves-room", test_builder_leaves_room);
  g_test_add_func("/frame/keys-after-export", test_keys_after_export);
  g_test_add_func("/frame/keys-reach-pages", test_keys_reach_pages);
  g_test_add_func("/frame/shortcuts-window", test_shortcuts_window);
  return support_run(NULL);
}
