/* The Heap page in a small window, driven by real pointer and key events. */
#include "tests/support/heap-session.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/heap/heap-area.h"
#include "ui/heap/heap-view.h"
#include "ui/heap/site-pane.h"

#define SMALL_WIDTH 800
#define SMALL_HEIGHT 600

/* The tests share one window. */
static FwWindow *window;
static FwDocument *document;

static GtkWidget *
in_sight(GType type)
{
  drive_settle(window);
  return drive_find(window, type);
}

static void
open_page(const char *key)
{
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-session", NULL);
  fw_window_open(window, "s");
  document = fw_session_page_get_document(FW_SESSION_PAGE(in_sight(FW_TYPE_SESSION_PAGE)));
  input_press(key);
}

static void
open_heap(void)
{
  open_page("alt+0");
  await_that(drive_find(window, FW_TYPE_HEAP_VIEW));
  drive_settle(window);
}

static guint64
selected_bytes(void)
{
  return fw_document_get_selection(document)->cost;
}

static void
test_measures(void)
{
  heap_session("s", FW_HEAP_EVERY_BLOCK);
  open_heap();
  g_assert_cmpuint(selected_bytes(), ==, HEAP_ALLOCATED_BYTES);

  input_click_on(window, "The Blocks That Were Live at the Peak");
  await_that(selected_bytes() == HEAP_PEAK_BYTES);
  drive_assert_says(in_sight(FW_TYPE_SITE_PANE), "*build_index*");

  input_click_on(window, "The Blocks That Were Still Live at the End*");
  await_that(selected_bytes() == HEAP_NEVER_FREED_BYTES);
  g_assert_cmpstr(fw_document_get_filter(document), ==, "live == true");
  drive_assert_says(in_sight(FW_TYPE_SITE_PANE), "*remember*");

  input_press("alt+Left");
  await_that(selected_bytes() == HEAP_PEAK_BYTES);
}

/* A quarter into the second, the heap has the configuration, the leak so far, and the client's. */
static void
test_click_chooses_moment(void)
{
  GtkWidget *area;
  guint64 before_leak = HEAP_CONFIG_BYTES + HEAP_FETCH_BYTES;

  heap_session("s", FW_HEAP_EVERY_BLOCK);
  open_heap();
  area = in_sight(FW_TYPE_HEAP_AREA);
  input_point(area, gtk_widget_get_width(area) * 0.45, gtk_widget_get_height(area) * 0.7);
  shell("xdotool click 1");
  await_that(strstr(fw_document_get_filter(document), "held_until >"));
  drive_settle(window);
  g_assert_cmpuint(selected_bytes(), >, before_leak + 100 * 4096ULL);
  g_assert_cmpuint(selected_bytes(), <, before_leak + 350 * 4096ULL);

  input_press("p");
  await_that(selected_bytes() == HEAP_PEAK_BYTES);
  input_press("Escape");
  await_that(selected_bytes() == HEAP_ALLOCATED_BYTES);
}

static void
test_estimates_are_labelled(void)
{
  heap_session("s", 16 * 1024UL);
  open_heap();
  drive_assert_says(window, "*stimate*");
}

static void
test_no_heap(void)
{
  script_session("s", (const char *const[]){"5 a|main", NULL});
  open_heap();
  drive_assert_says(in_sight(FW_TYPE_HEAP_VIEW), "*recorded without it*--heap*");
  input_click_on(window, "Record With*Heap…");
  drive_assert_says(input_await_window("New Recording"), "*Heap*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  window = drive_new_window();
  input_resize(window, SMALL_WIDTH, SMALL_HEIGHT);
  g_test_add_func("/heap-page/measures", test_measures);
  g_test_add_func("/heap-page/click-chooses-moment", test_click_chooses_moment);
  g_test_add_func("/heap-page/estimates-are-labelled", test_estimates_are_labelled);
  g_test_add_func("/heap-page/no-heap", test_no_heap);
  return support_run(NULL);
}
