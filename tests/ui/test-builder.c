/* Drives the widgets of the filter builder and the filter bar, as a user would. */
#include "tests/support/script.h"
#include "tests/ui/desktop.h"

#include "events/parse.h"
#include "session/session.h"
#include "ui/filter/filter-bar.h"
#include "ui/filter/filter-builder.h"
#include "ui/filter/saved-filters.h"

static gboolean
is_called(GtkWidget *widget, const char *id)
{
  if (g_strcmp0(gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), id) == 0)
    return TRUE;
  return GTK_IS_BUTTON(widget) && g_strcmp0(gtk_button_get_label(GTK_BUTTON(widget)), id) == 0;
}

static void
collect(GtkWidget *widget, const char *id, GPtrArray *found)
{
  if (is_called(widget, id))
    g_ptr_array_add(found, widget);

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child)) {
    if (gtk_widget_get_visible(child))
      collect(child, id, found);
  }
}

/* The last visible widget with this id in its template, or button with this label. */
static gpointer
last(gpointer root, const char *id)
{
  g_autoptr(GPtrArray) found = g_ptr_array_new();

  collect(root, id, found);
  g_assert_cmpuint(found->len, >, 0);
  return found->pdata[found->len - 1];
}

static void
choose(GtkDropDown *menu, const char *word)
{
  GListModel *items = gtk_drop_down_get_model(menu);

  for (guint i = 0; i < g_list_model_get_n_items(items); i++) {
    g_autoptr(GtkStringObject) item = g_list_model_get_item(items, i);

    if (strcmp(gtk_string_object_get_string(item), word) == 0) {
      gtk_drop_down_set_selected(menu, i);
      return;
    }
  }
  g_error("The menu has no “%s”", word);
}

static void
click(gpointer root, const char *id)
{
  g_signal_emit_by_name(last(root, id), "clicked");
}

static GtkWindow *
show(gpointer child)
{
  GtkWindow *window = g_object_new(GTK_TYPE_WINDOW, "child", child, NULL);

  gtk_window_present(window);
  return window;
}

#define assert_text(builder, text) g_assert_cmpstr(fw_filter_builder_get_text(builder), ==, text)

static void
test_rows_and_text(void)
{
  FwFilterBuilder *builder = g_object_new(FW_TYPE_FILTER_BUILDER, NULL);
  GtkWindow *window = show(builder);

  click(builder, "Add Condition");
  gtk_editable_set_text(last(builder, "value"), "a\"b");
  click(builder, "Add Group");
  choose(last(builder, "term"), "mem_lvl");
  choose(last(builder, "op"), "<=");
  choose(last(builder, "named"), "l2");
  click(builder, "Add Condition");
  choose(last(builder, "term"), "time");
  choose(last(builder, "op"), "in");
  gtk_editable_set_text(last(builder, "value"), "1s");
  assert_text(builder, "comm == \"a\\\"b\", mem_lvl <= l2");
  gtk_editable_set_text(last(builder, "upper"), "2s");
  gtk_check_button_set_active(last(builder, "negated"), TRUE);
  assert_text(builder, "comm == \"a\\\"b\", mem_lvl <= l2 || !(time in 1s..2s)");
  gtk_widget_activate_action(GTK_WIDGET(builder), "builder.undo", NULL);
  assert_text(builder, "comm == \"a\\\"b\", mem_lvl <= l2 || time in 1s..2s");
  gtk_widget_activate_action(GTK_WIDGET(builder), "builder.redo", NULL);
  click(builder, "remove");
  assert_text(builder, "comm == \"a\\\"b\", mem_lvl <= l2");

  gtk_editable_set_text(last(builder, "entry"), "mem_remote == 1 || INS_LAT > 0x10");
  g_assert_cmpstr(gtk_editable_get_text(last(builder, "value")), ==, "0x10");
  choose(last(builder, "combination"), "All of");
  assert_text(builder, "mem_remote == 1, ins_lat > 0x10");
  gtk_editable_set_text(last(builder, "entry"), "pdi == 1");
  assert_matches(gtk_label_get_text(last(builder, "message")), "*Did you mean “pid”?");
  gtk_window_destroy(window);
}

static void
test_before_recording(void)
{
  g_autoptr(GPtrArray) pmus = g_ptr_array_new();
  g_autoptr(FwEventSpec) event = fw_event_parse("page-faults", pmus, NULL);
  FwFilterBuilder *builder = g_object_new(FW_TYPE_FILTER_BUILDER, NULL);
  GtkWindow *window = show(builder);

  fw_filter_builder_set_event(builder, event, TRUE);
  fw_filter_builder_set_text(builder, "addr > 0");
  g_assert_cmpstr(gtk_label_get_text(last(builder, "place")), ==, "In the kernel");
  fw_filter_builder_set_text(builder, "stack == \"f\"");
  g_assert_cmpstr(gtk_label_get_text(last(builder, "place")), ==, "In the recorder");
  fw_filter_builder_set_text(builder, "weight > 1");
  assert_matches(gtk_label_get_text(last(builder, "help")), "page-faults cannot supply weight*");
  gtk_window_destroy(window);
}

static void
await_count(FwFilterBar *bar, const char *glob)
{
  while (!g_pattern_match_simple(glob, gtk_label_get_text(last(bar, "count"))))
    g_main_context_iteration(NULL, TRUE);
}

/* A session of ten samples. */
static FwDocument *
open_document(const char *path)
{
  g_autoptr(FwProfile) profile = NULL;
  g_autoptr(FwSelection) all = NULL;

  script_session(path, (const char *[]){"6 ui|main|parse", "4 io|main|reparse", NULL});
  profile = fw_session_load(path, NULL, NULL);
  all = fw_selection_new(profile, NULL, NULL);
  return fw_document_new(all, path, path, FW_ORIGIN_SAVED);
}

static void
test_over_session(void)
{
  g_autoptr(FwDocument) document = open_document("s");
  FwFilterBar *bar = fw_filter_bar_new(document);
  GtkWindow *window = show(bar);

  fw_filter_bar_focus(bar, TRUE);
  click(bar, "Add Condition");
  choose(last(bar, "term"), "symbol");
  gtk_editable_set_text(last(bar, "value"), "parse");
  await_count(bar, "*6 of 10 samples*");

  /* The second range replaces the first. */
  g_assert_true(fw_document_narrow(document, "time in 0..5ms", NULL));
  g_assert_true(fw_document_narrow(document, "time in 0..2ms", NULL));
  assert_text(last(bar, "builder"), "symbol == \"parse\", time in 0..2ms");

  g_signal_emit_by_name(gtk_widget_get_first_child(last(bar, "chips")), "clicked");
  g_assert_cmpstr(fw_document_get_filter(document), ==, "time in 0..2ms");
  fw_document_go(document, -1);
  fw_document_go(document, -1);
  await_count(bar, "*5 of 10 samples*");
  gtk_window_destroy(window);
}

/* This filter is within the limit as it is typed, and over it once it is printed with spaces. The
 * document refuses it, and the user must be told that the old filter still holds. */
static void
test_refused_filter(void)
{
  g_autoptr(FwDocument) document = open_document("refused");
  g_autoptr(GString) text = g_string_new("pid==1000000");
  FwFilterBar *bar = fw_filter_bar_new(document);
  GtkWindow *window = show(bar);
  FwFilterBuilder *builder;

  for (guint i = 1; i < 1000; i++)
    g_string_append(text, "||pid==1000000");
  fw_filter_bar_focus(bar, TRUE);
  builder = last(bar, "builder");
  gtk_editable_set_text(last(builder, "entry"), text->str);
  g_assert_cmpstr(fw_document_get_filter(document), ==, "");
  g_assert_cmpstr(gtk_label_get_text(last(builder, "message")), !=, "");

  gtk_editable_set_text(last(builder, "entry"), "tid == 100");
  await_count(bar, "*6 of 10 samples*");
  gtk_window_destroy(window);
}

static void
test_saved_filters(void)
{
  const int saved_section = 1;
  g_autoptr(GMenuModel) menu = NULL;
  g_autoptr(GMenuModel) saved = NULL;
  g_autofree char *label = NULL;
  g_autofree char *filter = NULL;

  g_assert_true(fw_saved_filters_set("[my] name = ü", "comm == \"a\\\\b\"", NULL));
  menu = fw_saved_filters_menu();
  saved = g_menu_model_get_item_link(menu, saved_section, G_MENU_LINK_SECTION);
  g_menu_model_get_item_attribute(saved, 0, G_MENU_ATTRIBUTE_LABEL, "s", &label);
  g_menu_model_get_item_attribute(saved, 0, G_MENU_ATTRIBUTE_TARGET, "s", &filter);
  g_assert_cmpstr(label, ==, "[my] name = ü");
  g_assert_cmpstr(filter, ==, "comm == \"a\\\\b\"");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  /* GTK warns that there is no session bus, so warnings cannot be fatal. */
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
  adw_init();
  g_test_add_func("/builder/rows-and-text", test_rows_and_text);
  g_test_add_func("/builder/before-recording", test_before_recording);
  g_test_add_func("/builder/over-session", test_over_session);
  g_test_add_func("/builder/refused-filter", test_refused_filter);
  g_test_add_func("/builder/saved-filters", test_saved_filters);
  return support_run(NULL);
}
