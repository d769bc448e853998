/* Every view of the registry can be made, is offered where it should be, and is in the manual. */
#include "export/export.h"
#include "session/session.h"
#include "tests/support/heap-session.h"
#include "tests/support/relay-session.h"
#include "tests/support/script.h"
#include "tests/support/support.h"
#include "views/needs.h"
#include "views/registry.h"

/* It has data addresses and a watchpoint, so it meets every need. */
#define FULL_SESSION SOURCE_ROOT "/tests/session/formats/1/combined.flamewatch"

#define OBJECTS "flamewatch-cli report full --view objects --format csv -e cpu-clock --filter '%s'"

static const char *
command_for(const FwView *view)
{
  return fw_view_has_picture(view) ? "export -o - --format svg" : "report --format json";
}

/* The session "full" is older than waits and the heap. */
static const char *
session_for(const FwView *view)
{
  if (view->need == &fw_need_heap)
    return "heap";
  return view->need == &fw_need_waits ? "relay" : "full";
}

static void
test_command_line(void)
{
  for (const FwView *view = fw_views(); view->name; view++) {
    const char *command = command_for(view);
    const char *session = session_for(view);

    if (view->needs_baseline) {
      expect_failure("*Choose one of*", "flamewatch-cli %s full --view %s", command, view->name);
      continue;
    }
    shell("flamewatch-cli %s --help | grep -e --view | grep -w %s", command, view->name);
    /* That session is older than layouts, which have a test of their own. */
    if (strcmp(view->name, "layout") == 0)
      expect_failure("*stored no types. Record again*", "flamewatch-cli %s full --view layout",
                     command);
    else
      g_assert_cmpstr(shell("flamewatch-cli %s %s --view %s", command, session, view->name), !=,
                      "");
    if (view->need)
      expect_failure("*The view * needs * Record with*", "flamewatch-cli %s plain --view %s",
                     command, view->name);
  }
}

static void
test_manual(void)
{
  for (const FwView *view = fw_views(); view->name; view++) {
    if (view->needs_baseline)
      continue;
    shell("grep -F '`%s`' " SOURCE_ROOT "/docs/command-line.md", view->name);
    shell("grep -A1 'view VIEW' " SOURCE_ROOT "/data/man/flamewatch-cli.1 | grep -w %s",
          view->name);
  }
}

static FwSelection *
select_all(const char *path)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwProfile) profile = fw_session_load(path, NULL, &error);

  g_assert_no_error(error);
  return fw_selection_new(profile, NULL, NULL);
}

/* The window exports a view while any event is selected, so the view must find its own. */
static void
test_own_event(void)
{
  for (const FwView *view = fw_views(); view->name; view++) {
    g_autoptr(FwSelection) all = NULL;
    const GPtrArray *events;

    if (!view->need)
      continue;
    all = select_all(session_for(view));
    events = all->profile->events;
    for (guint i = 0; i < events->len; i++) {
      g_autoptr(FwSelection) given = fw_selection_new(all->profile, NULL, events->pdata[i]);
      g_autoptr(FwSelection) shown = fw_view_select(view, given, &(FwViewOptions){0}, NULL);

      g_assert_true(view->need->is_in_event(shown->event));
    }
  }
}

/* Printing adds spaces, which take this filter over the limit for parsing. */
static void
test_long_filter(void)
{
  g_autoptr(GString) filter = g_string_new(NULL);

  for (guint i = 0; i < 1000; i++)
    g_string_append_printf(filter, "tid==%u||", 9000000 + i);
  g_string_append(filter, "mem_op==load");
  g_assert_cmpstr(shell(OBJECTS, "mem_op==load"), !=, shell(OBJECTS, "tid>0"));
  g_assert_cmpstr(shell(OBJECTS, filter->str), ==, shell(OBJECTS, "mem_op==load"));
}

static FwTable *
refuse_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_fail_null(error, FW_ERROR_INVALID, "refused");
}

static void
test_failing_view(void)
{
  static const FwView view = {.name = "failing", .table_with_options = refuse_table};
  FwExport export = {.format = FW_FORMAT_CSV, .view = &view};
  g_autoptr(FwSelection) selection = select_all("plain");
  g_autoptr(GError) error = NULL;

  shell("mkdir failing && echo old >failing/out.csv");
  g_assert_false(fw_export_save(&export, selection, "plain", "failing/out.csv", TRUE, &error));
  g_assert_cmpstr(error->message, ==, "refused");
  g_assert_cmpstr(shell("ls -A failing && cat failing/out.csv"), ==, "out.csv\nold");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  shell("cp " FULL_SESSION " full");
  relay_session("relay");
  heap_session("heap", FW_HEAP_DEFAULT_MEAN_BYTES);
  script_session("plain", (const char *[]){"2 ui|main", NULL});
  g_test_add_func("/views/command-line", test_command_line);
  g_test_add_func("/views/manual", test_manual);
  g_test_add_func("/views/own-event", test_own_event);
  g_test_add_func("/views/long-filter", test_long_filter);
  g_test_add_func("/views/failing-view", test_failing_view);
  return support_run(NULL);
}
