/* Every control in the real window has a name for screen readers, takes the keyboard's focus, and
 * fits a small screen. */
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "ui/common/canvas.h"
#include "ui/record/record-dialog.h"

#define SMALL_SCREEN_WIDTH 800
#define SMALL_SCREEN_HEIGHT 600

/* These canvases only label another one. */
static gboolean
is_caption(gpointer canvas)
{
  const char *id = gtk_buildable_get_buildable_id(canvas);

  return g_strcmp0(id, "axis") == 0 || g_strcmp0(id, "legend") == 0;
}

static gboolean
is_control(gpointer widget)
{
  if (FW_IS_CANVAS(widget))
    return !is_caption(widget);
  return GTK_IS_BUTTON(widget) || GTK_IS_MENU_BUTTON(widget) || GTK_IS_CHECK_BUTTON(widget) ||
         GTK_IS_EDITABLE(widget) || GTK_IS_DROP_DOWN(widget) || GTK_IS_SWITCH(widget) ||
         GTK_IS_COLUMN_VIEW(widget) || GTK_IS_TEXT_VIEW(widget);
}

static gboolean
has_name(GtkWidget *widget)
{
  GtkAccessible *accessible = GTK_ACCESSIBLE(widget);

  if (gtk_test_accessible_has_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL))
    return TRUE;
  if (gtk_test_accessible_has_relation(accessible, GTK_ACCESSIBLE_RELATION_LABELLED_BY))
    return TRUE;

  /* The text inside a button is its name. */
  if (GTK_IS_BUTTON(widget) || GTK_IS_MENU_BUTTON(widget))
    return drive_find(widget, GTK_TYPE_LABEL) != NULL;
  return FALSE;
}

static gboolean
keyboard_reaches(GtkWidget *widget)
{
  GtkWidget *row = gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_BOX_ROW);

  gtk_root_set_focus(gtk_widget_get_root(widget), NULL);
  if (gtk_widget_grab_focus(widget))
    return TRUE;

  /* A table's rows take the focus in its place, and so does a list's row that works the control. */
  if (GTK_IS_COLUMN_VIEW(widget))
    return TRUE;
  return row && gtk_list_box_row_get_activatable(GTK_LIST_BOX_ROW(row));
}

/* Appends what is wrong to @faults, and returns how many controls are in sight. */
static guint
inspect(GtkWidget *widget, GString *faults)
{
  guint n_controls = 0;

  if (!gtk_widget_get_mapped(widget) || GTK_IS_WINDOW_CONTROLS(widget))
    return 0;
  if (is_control(widget)) {
    const char *id = gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget));

    if (!has_name(widget))
      g_string_append_printf(faults, "%s %s has no name; ", G_OBJECT_TYPE_NAME(widget), id);
    if (gtk_widget_is_sensitive(widget) && !keyboard_reaches(widget))
      g_string_append_printf(faults, "%s %s takes no focus; ", G_OBJECT_TYPE_NAME(widget), id);
    return 1;
  }
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    n_controls += inspect(child, faults);
  return n_controls;
}

static void
assert_accessible(gpointer window)
{
  g_autoptr(GString) faults = g_string_new(NULL);
  GtkRequisition least;

  drive_settle(window);
  g_assert_cmpuint(inspect(window, faults), >, 2);
  g_assert_cmpstr(faults->str, ==, "");
  gtk_widget_get_preferred_size(window, &least, NULL);
  g_assert_cmpint(least.width, <=, SMALL_SCREEN_WIDTH);
  g_assert_cmpint(least.height, <=, SMALL_SCREEN_HEIGHT);
}

/* Checks each page of the first stack of views in @window. */
static void
assert_pages_accessible(gpointer window)
{
  AdwViewStack *stack = drive_find(window, ADW_TYPE_VIEW_STACK);

  for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(stack)); page;
       page = gtk_widget_get_next_sibling(page)) {
    adw_view_stack_set_visible_child(stack, page);
    assert_accessible(window);
  }
}

/* The inspection must be able to fail. */
static void
test_planted_fault(void)
{
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "can-focus", FALSE, NULL);
  GtkWidget *window = g_object_new(GTK_TYPE_WINDOW, "child", entry, NULL);
  g_autoptr(GString) faults = g_string_new(NULL);

  gtk_window_present(GTK_WINDOW(window));
  inspect(window, faults);
  assert_matches(faults->str, "*no name*no focus*");
  gtk_window_destroy(GTK_WINDOW(window));
}

static void
test_record_dialog(void)
{
  FwWindow *window = drive_new_window();
  GListModel *windows = gtk_window_get_toplevels();
  GtkWindow *dialog;

  assert_accessible(window);
  gtk_widget_activate_action(GTK_WIDGET(window), "win.watch", "s", "variable");
  gtk_widget_activate_action(GTK_WIDGET(window), "win.record-memory", NULL);

  /* The dialog is the newest window. GTK keeps it alive without our reference. */
  dialog = g_list_model_get_item(windows, g_list_model_get_n_items(windows) - 1);
  g_object_unref(dialog);
  g_assert_cmpstr(gtk_window_get_title(dialog), ==, "New Recording");
  assert_accessible(dialog);
  fw_record_dialog_choose_simulation(FW_RECORD_DIALOG(dialog));
  fw_record_dialog_propose_command(FW_RECORD_DIALOG(dialog), "true", "/");
  assert_accessible(dialog);
  gtk_window_destroy(GTK_WINDOW(window));
}

static void
test_views(void)
{
  static const char *const inner_views[] = {"objects", "layout"};
  FwWindow *window;

  if (skip_unless_root())
    return;
  shell("flamewatch-cli record -o s --mem --watch config.limit --duration 1s -- flamewatch-demo");
  window = drive_new_window();
  fw_window_open(window, "s");
  drive_settle(window);
  assert_pages_accessible(window);
  for (guint i = 0; i < G_N_ELEMENTS(inner_views); i++) {
    gtk_widget_activate_action(drive_find(window, FW_TYPE_SESSION_PAGE), "session.view", "s",
                               inner_views[i]);
    assert_accessible(window);
  }
  gtk_window_destroy(GTK_WINDOW(window));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  g_setenv("GTK_A11Y", "test", TRUE);
  adw_init();
  g_test_add_func("/access/planted-fault", test_planted_fault);
  g_test_add_func("/access/record-dialog", test_record_dialog);
  g_test_add_func("/access/views", test_views);
  return support_run(NULL);
}
