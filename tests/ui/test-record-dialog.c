/* The record dialog on a small screen, by real pointer and key events. Nothing is recorded. */
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/common/suggestion-list.h"
#include "ui/record/process-list.h"
#include "ui/record/record-dialog.h"
#include "ui/record/rerun.h"
#include "ui/record/watch-card.h"

#define WHEEL_DOWN 5

/* The tests share one dialog. Nothing starts its plans. */
static FwRecordDialog *dialog;

static void
open_dialog(const char *page)
{
  fw_record_dialog_present(dialog, NULL);
  /* A hidden window goes on saying that it is active, so this asks the X server. */
  drive_settle(dialog);
  wait_until("xdotool getactivewindow getwindowname | grep -qx 'New Recording'");
  if (page)
    input_click_on(dialog, page);
  drive_settle(dialog);
}

static void
press_escape(void)
{
  /* A menu that has just closed holds the keyboard until the X server has heard of it. */
  drive_settle(dialog);
  input_press("Escape");
  await_that(!gtk_widget_get_visible(GTK_WIDGET(dialog)));
  await_that(gtk_window_is_active(gtk_window_get_transient_for(GTK_WINDOW(dialog))));
}

static double
scrolled_by(void)
{
  GtkScrolledWindow *scroller = drive_find(dialog, GTK_TYPE_SCROLLED_WINDOW);

  drive_settle(dialog);
  return gtk_adjustment_get_value(gtk_scrolled_window_get_vadjustment(scroller));
}

static void
test_stale_problem(void)
{
  open_dialog(NULL);
  g_assert_cmpfloat(scrolled_by(), ==, 0);
  input_click_on(dialog, "Record");
  await_that(input_find(dialog, "There is no command*"));
  input_click_on(dialog, "Whole Machine");
  await_that(!input_find(dialog, "There is no command*"));

  input_click_on(dialog, "Command");
  input_click_on(dialog, "Record");
  await_that(input_find(dialog, "There is no command*"));
  input_click(drive_find(dialog, ADW_TYPE_ENTRY_ROW), GDK_BUTTON_PRIMARY);
  await_that(GTK_IS_TEXT(gtk_window_get_focus(GTK_WINDOW(dialog))));
  drive_assert_says(dialog, "*There is no command*");
  input_press("x");
  await_that(!input_find(dialog, "There is no command*"));
  press_escape();
}

static void
test_process_page(void)
{
  Job sleeper = start("sleep 600.%d", getpid());
  g_autofree char *argument = g_strdup_printf("600.%d", getpid());
  GtkSingleSelection *processes;

  wait_until("grep -q '^sleep$' /proc/%d/comm", sleeper.pid);
  open_dialog("Running Process");
  await_that(drive_find(dialog, FW_TYPE_PROCESS_LIST));
  processes = GTK_SINGLE_SELECTION(gtk_list_view_get_model(drive_find(dialog, GTK_TYPE_LIST_VIEW)));
  await_that(g_list_model_get_n_items(G_LIST_MODEL(processes)) > 0);
  g_assert_null(gtk_single_selection_get_selected_item(processes));
  input_press("Return");
  await_that(input_find(dialog, "No process is selected*"));

  shell("xdotool type %s", argument);
  await_that(strcmp(gtk_editable_get_text(drive_find(dialog, GTK_TYPE_SEARCH_ENTRY)), argument) ==
             0);
  assert_matches(gtk_string_object_get_string(gtk_single_selection_get_selected_item(processes)),
                 "* sleep 600.*");
  g_assert_null(input_find(dialog, "No process is selected*"));
  press_escape();
  finish(&sleeper, SIGTERM);
}

/* A new watchpoint is far down the form, and the next opening starts at the top again. */
static void
test_watchpoint(void)
{
  GtkEditable *name;

  open_dialog("Command");
  await_that(!drive_find(dialog, GTK_TYPE_SEARCH_ENTRY));
  gtk_editable_set_text(drive_find(dialog, ADW_TYPE_ENTRY_ROW), "flamewatch-demo");
  input_press("alt+t");
  await_that(drive_find(dialog, FW_TYPE_WATCH_CARD));
  name = drive_find(drive_find(dialog, FW_TYPE_WATCH_CARD), GTK_TYPE_ENTRY);
  await_that(input_is_in_sight(name));
  g_assert_cmpfloat(scrolled_by(), >, 0);

  input_press("c o n f");
  await_that(strcmp(gtk_editable_get_text(name), "conf") == 0);
  input_click_on(dialog, "config");
  await_that(!drive_find(dialog, FW_TYPE_SUGGESTION_LIST));
  input_click(drive_find(name, GTK_TYPE_IMAGE), GDK_BUTTON_PRIMARY);
  input_click_on(dialog, "config.limit");
  await_that(strcmp(gtk_editable_get_text(name), "config.limit") == 0);

  press_escape();
  open_dialog(NULL);
  g_assert_cmpfloat(scrolled_by(), ==, 0);
  g_assert_true(input_is_in_sight(drive_find(dialog, GTK_TYPE_STACK_SWITCHER)));
  press_escape();
}

static void
test_scrolled_form(void)
{
  GtkSpinButton *rate;
  double old_rate, position;

  open_dialog(NULL);
  rate = drive_find(dialog, GTK_TYPE_SPIN_BUTTON);
  old_rate = gtk_spin_button_get_value(rate);
  input_click(rate, WHEEL_DOWN);
  await_that(scrolled_by() > 0);
  g_assert_cmpfloat(gtk_spin_button_get_value(rate), ==, old_rate);

  input_click_on(dialog, "Filter");
  await_that(input_find(dialog, "Presets and Saved Filters"));
  position = scrolled_by();
  input_click_on(dialog, "Presets and Saved Filters");
  await_that(input_find(dialog, "Slow loads"));
  g_assert_cmpfloat(scrolled_by(), ==, position);
  input_click_on(dialog, "Slow loads");
  await_that(input_find(dialog, "Filter (set)"));
  press_escape();
}

static void
name_events(FwRecordDialog *sender, FwPlan *plan, GString *names)
{
  for (guint i = 0; i < plan->request->events->len; i++) {
    const FwEventSpec *event = plan->request->events->pdata[i];

    g_string_append_printf(names, "%s;", event->name);
  }
  fw_plan_free(plan);
}

static void
test_waits(void)
{
  GtkWindow *parent = gtk_window_get_transient_for(GTK_WINDOW(dialog));
  g_autoptr(GString) names = g_string_new(NULL);

  /* The other tests have left a watchpoint and a filter in theirs. */
  dialog = g_object_new(FW_TYPE_RECORD_DIALOG, "transient-for", parent, NULL);
  g_signal_connect(dialog, "planned", G_CALLBACK(name_events), names);
  open_dialog("Whole Machine");
  input_click_on(dialog, "Record");
  await_that(names->len > 0);
  g_assert_null(strstr(names->str, "waits"));

  g_string_truncate(names, 0);
  await_that(gtk_window_is_active(parent));
  open_dialog(NULL);
  input_click_on(dialog, "Waits");
  await_that(gtk_switch_get_active(drive_find(dialog, GTK_TYPE_SWITCH)));
  input_click_on(dialog, "Record");
  await_that(names->len > 0);
  g_assert_cmpstr(names->str, ==, "cpu-clock;waits;");
}

static void
keep_plan(FwRecordDialog *sender, FwPlan *plan, FwPlan **kept)
{
  *kept = plan;
}

static void
test_heap(void)
{
  GtkWindow *parent = gtk_window_get_transient_for(GTK_WINDOW(dialog));
  g_autoptr(FwPlan) sampled = NULL;
  g_autoptr(FwPlan) exact = NULL;
  g_autoptr(FwPlan) rerun = NULL;
  GtkWidget *row;

  dialog = g_object_new(FW_TYPE_RECORD_DIALOG, "transient-for", parent, NULL);
  g_signal_connect(dialog, "planned", G_CALLBACK(keep_plan), &sampled);
  fw_record_dialog_add_heap(dialog);
  open_dialog("Whole Machine");
  input_click_on(dialog, "Record");
  await_that(input_find(dialog, "The heap is recorded for one program*"));

  input_click_on(dialog, "Command");
  drive_settle(dialog);
  await_that(input_find(dialog, "Choose a Program*"));
  g_assert_nonnull(input_find(dialog, "Estimates of who allocates*"));
  gtk_editable_set_text(drive_find(dialog, ADW_TYPE_ENTRY_ROW), "true");
  fw_record_dialog_submit(dialog);
  g_assert_cmpuint(fw_request_find_heap(sampled->request)->period, ==, FW_HEAP_DEFAULT_MEAN_BYTES);

  /* The next dialog has it switched on. */
  dialog = g_object_new(FW_TYPE_RECORD_DIALOG, "transient-for", parent, NULL);
  g_signal_connect(dialog, "planned", G_CALLBACK(keep_plan), &exact);
  open_dialog(NULL);
  row = gtk_widget_get_ancestor(input_find(dialog, "Heap"), ADW_TYPE_ACTION_ROW);
  gtk_drop_down_set_selected(drive_find(row, GTK_TYPE_DROP_DOWN), 1);
  fw_record_dialog_submit(dialog);
  g_assert_cmpuint(fw_request_find_heap(exact->request)->period, ==, FW_HEAP_EVERY_BLOCK);

  if (fw_plan_can_simulate(NULL)) {
    rerun = fw_rerun_simulated(exact, NULL);
    g_assert_cmpuint(fw_request_find_heap(rerun->request)->period, ==, FW_HEAP_EVERY_BLOCK);
  }
}

int
main(int argc, char **argv)
{
  FwWindow *window;

  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  window = drive_new_window();
  input_resize(window, 800, 600);
  dialog = g_object_new(FW_TYPE_RECORD_DIALOG, "transient-for", window, NULL);

  g_test_add_func("/record-dialog/stale-problem", test_stale_problem);
  g_test_add_func("/record-dialog/process-page", test_process_page);
  g_test_add_func("/record-dialog/watchpoint", test_watchpoint);
  g_test_add_func("/record-dialog/scrolled-form", test_scrolled_form);
  g_test_add_func("/record-dialog/waits", test_waits);
  g_test_add_func("/record-dialog/heap", test_heap);
  return support_run(NULL);
}
