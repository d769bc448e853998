/* The Waits page in a small window, driven by real pointer and key events. */
#include "tests/support/script.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/waits/wait-details.h"
#include "ui/waits/waits-view.h"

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
in_sight(GType type)
{
  drive_settle(window);
  return drive_find(window, type);
}

static void
open_at(const char *key, const char *view)
{
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-session", NULL);
  fw_window_open(window, "s");
  document = fw_session_page_get_document(FW_SESSION_PAGE(in_sight(FW_TYPE_SESSION_PAGE)));
  input_press(key);
  await_that(is_at(view));
}

static void
write_session(void)
{
  static const ScriptSpan spans[] = {
      {.stack = "holder|main|audit", .length = 100},
      {.stack = "first|main|book|pthread_mutex_lock",
       .start = 10,
       .length = 70,
       .reason = FW_WAIT_LOCK,
       .lock = "<b>books",
       .waker = "holder|main|audit"},
      {.stack = "second|main|book|pthread_mutex_lock",
       .start = 10,
       .length = 72,
       .reason = FW_WAIT_LOCK,
       .lock = "<b>books",
       .waker = "first|main|book"},
      {.stack = "idle|main|take_job|pthread_cond_wait",
       .length = 100,
       .reason = FW_WAIT_LOCK,
       .lock = "queue",
       .cut = FW_WAIT_UNFINISHED},
      {0},
  };

  script_waits_session("s", spans);
}

static void
test_from_finding_to_code(void)
{
  write_session();
  open_at("alt+1", "summary");
  drive_assert_says(window, "*of 2 threads waits for <b>books.*Wall Time*Waiting for a lock*");
  input_click_on(window, "Contended lock");
  await_that(is_at("locks"));
  drive_settle(window);
  drive_assert_says(in_sight(FW_TYPE_WAIT_DETAILS),
                    "*first (101) waited 70.0 ms for <b>books*book*Woken by holder (100)*audit*");

  input_click_on(window, "Show the Code That Ended the Wait");
  await_that(is_at("code"));
  g_assert_cmpstr(fw_document_get_place(document)->function->name, ==, "audit");
  drive_settle(window);
  g_assert_cmpuint(fw_document_get_selection(document)->n_samples, ==, 100);
}

static void
test_rows(void)
{
  write_session();
  open_at("alt+7", "waiting");
  input_click_on(in_sight(FW_TYPE_WAITS_VIEW), "queue");
  await_that(input_find(window, "*idle (103) waited at least 100 ms for queue"));
  g_assert_nonnull(input_find(window, "Still waiting when the recording ended"));
  g_assert_null(input_find(window, "Show the Code That Ended the Wait"));

  input_click_on(window, "<b>books");
  await_that(input_find(window, "Woken by holder (100)"));
  input_click_on(window, "Show Its Waits");
  await_that(is_at("waits"));
  await_that(input_find(window, "second (102) waited 72.0 ms for <b>books"));
  g_assert_cmpuint(fw_document_get_selection(document)->n_samples, ==, 2);

  input_click_on(window, "Only This Time");
  await_that(strstr(fw_document_get_filter(document), "time in 10000us..82000us"));

  input_press("alt+Left alt+Left");
  await_that(is_at("locks"));
  await_that(input_find(window, "queue"));

  await_that(input_find(window, "Woken by holder (100)"));
  input_click_on(window, "Show in Timeline");
  await_that(is_at("chart"));
  await_that(input_find(window, "*70.0 ms*<b>books*"));
}

static void
test_no_waits(void)
{
  script_session("s", (const char *const[]){"5 a|main", NULL});
  open_at("alt+7", "waiting");
  drive_assert_says(in_sight(FW_TYPE_WAITS_VIEW), "*No Waits*recorded without them*--waits*");
  input_click_on(window, "Record With Waits…");
  drive_assert_says(input_await_window("New Recording"), "*Waits*who wakes them*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  window = drive_new_window();
  input_resize(window, SMALL_WIDTH, SMALL_HEIGHT);
  g_test_add_func("/waits-page/from-finding-to-code", test_from_finding_to_code);
  g_test_add_func("/waits-page/rows", test_rows);
  g_test_add_func("/waits-page/no-waits", test_no_waits);
  return support_run(NULL);
}
