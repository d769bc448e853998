/* `report`: prints one of a session's tables, or its summary. */
#include "analysis/watch/watchpoints.h"
#include "cli/commands.h"
#include "cli/sessions.h"
#include "cli/terminal.h"
#include "cli/view-options.h"

#define DEFAULT_VIEW "summary"
#define TREE_VIEW "tree"
/* In text, a whole call tree would be too long to read. */
#define LEAST_PERCENT_IN_TEXT 0.5

typedef struct {
  FwQuery *query;
  FwExport export;
  const char *tree_option; /* the last one given that only the call tree takes, or NULL */
  gboolean has_least_percent;
} Settings;

/* Comparisons are left to `diff`. */
static gboolean
is_offered(const FwView *view)
{
  return fw_view_has_table(view) && !view->needs_baseline;
}

static char *
make_view_help(void)
{
  return fw_list_views(is_offered);
}

enum {
  OBJECT = FW_FIRST_OWN_OPTION,
  FUNCTION,
  SOURCE_FOLDER,
  LIMIT,
  SORT,
  REVERSE,
  HIDE_INLINED,
  BOTTOM_UP,
  COLLAPSE_RECURSION,
  GROUP,
  MIN_PERCENT,
  ALL_WATCHPOINTS,
  STACKS,
  N_OPTIONS
};

static const FwOption options[N_OPTIONS + 1] = {
    [FW_OPTION_VIEW] = {.name = "view", .argument = "VIEW", .make_help = make_view_help},
    [FW_OPTION_FORMAT] = {.name = "format",
                          .argument = "FORMAT",
                          .help = N_("text, csv or json; by default text")},
    FW_QUERY_OPTIONS,
    [OBJECT] = FW_OBJECT_OPTION,
    [FUNCTION] = {.name = "function",
                  .argument = "NAME",
                  .help = N_("The function whose code is listed; by default the hottest")},
    [SOURCE_FOLDER] = {.name = "source-folder",
                       .argument = "FOLDER",
                       .help = N_("Where source files are that have moved")},
    [LIMIT] = FW_LIMIT_OPTION,
    [SORT] = FW_SORT_OPTION,
    [REVERSE] = FW_REVERSE_OPTION,
    [HIDE_INLINED] = {.name = "hide-inlined",
                      .help = N_("Count inlined functions as a part of their callers")},
    [BOTTOM_UP] = {.name = "bottom-up", .help = N_("Start a call tree from the running functions")},
    [COLLAPSE_RECURSION] = {.name = "collapse-recursion",
                            .help = N_("In a call tree, list a function that calls itself once")},
    [GROUP] = {.name = "group",
               .argument = "BY",
               .help = N_("Group a call tree by name, pool, process or thread; by default none")},
    [MIN_PERCENT] = {.name = "min-percent",
                     .argument = "PERCENT",
                     .help = N_("Leave out the calls of a tree that cost less; in text, 0.5")},
    [ALL_WATCHPOINTS] = {.name = "all-watchpoints",
                         .help = N_("List the hits or the writers of every watchpoint together")},
    [STACKS] = {.name = "stacks", .help = N_("Show the stack of each hit or writer")},
};

static gboolean
parse_percent(const char *text, double *percent, GError **error)
{
  char *end;

  *percent = g_ascii_strtod(text, &end);
  if (end != text && *end == '\0' && *percent >= 0 && *percent <= 100)
    return TRUE;
  return fw_fail(error, FW_ERROR_INVALID,
                 _("“%s” does not suit --min-percent. Give a number from 0 to 100, such as 0.5."),
                 text);
}

static gboolean
take_tree_option(guint option, const char *value, Settings *settings, GError **error)
{
  FwViewOptions *view_options = &settings->export.options;
  FwOutlineOptions *outline = &view_options->tree.outline;

  settings->tree_option = options[option].name;
  switch (option) {
  case BOTTOM_UP:
    outline->bottom_up = TRUE;
    return TRUE;
  case COLLAPSE_RECURSION:
    outline->collapse_recursion = TRUE;
    return TRUE;
  case GROUP:
    return fw_parse_choice("--group", value, fw_grouping_names, &outline->grouping, error);
  default:
    settings->has_least_percent = TRUE;
    return parse_percent(value, &view_options->least_percent, error);
  }
}

static gboolean
take_option(guint option, const char *value, gpointer data, GError **error)
{
  Settings *settings = data;

  switch (option) {
  case FW_OPTION_VIEW:
    return fw_parse_view(value, is_offered, &settings->export.view, error);
  case FW_OPTION_FORMAT:
    return fw_parse_format(value, FW_CONTENT_TABLE, &settings->export.format, error);
  case OBJECT:
    settings->export.options.layout.object = value;
    return TRUE;
  case FUNCTION:
    settings->export.options.code.function = value;
    return TRUE;
  case SOURCE_FOLDER:
    settings->export.options.code.source_folder = value;
    return TRUE;
  case LIMIT:
    return fw_parse_limit(value, &settings->export.max_rows, error);
  case SORT:
    settings->export.options.sort.column = value;
    return TRUE;
  case REVERSE:
    settings->export.options.sort.is_reversed = TRUE;
    return TRUE;
  case HIDE_INLINED:
    settings->export.options.tree.outline.hide_inlined = TRUE;
    return TRUE;
  case ALL_WATCHPOINTS:
    settings->export.options.hits.of_all_watchpoints = TRUE;
    return TRUE;
  case STACKS:
    settings->export.options.hits.with_stacks = TRUE;
    return TRUE;
  case BOTTOM_UP:
  case COLLAPSE_RECURSION:
  case GROUP:
  case MIN_PERCENT:
    return take_tree_option(option, value, settings, error);
  default:
    return fw_take_query_option(option, value, settings->query, error);
  }
}

/* Refuses --function and --source-folder with a view that would ignore them. */
static gboolean
check_code_options(const FwExport *export, GError **error)
{
  const FwCodeViewOptions *code = &export->options.code;
  gboolean is_code = export->view == fw_view_find("code");

  if (code->function && !is_code)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--function is for --view code. To narrow another view to a function, use "
                     "--filter 'symbol == \"NAME\"'."));
  if (!code->source_folder)
    return TRUE;
  if (!is_code && export->view != fw_view_find("lines"))
    return fw_fail(error, FW_ERROR_INVALID, _("--source-folder is for --view code or lines."));
  if (!g_file_test(code->source_folder, G_FILE_TEST_IS_DIR))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("“%s” is not a folder. Give the top of the source tree."),
                   code->source_folder);
  return TRUE;
}

static gboolean
check_hit_options(const Settings *settings, GError **error)
{
  FwHitOptions hits = settings->export.options.hits;

  if ((hits.of_all_watchpoints || hits.with_stacks) &&
      settings->export.view->need != &fw_need_watchpoint)
    return fw_fail(error, FW_ERROR_INVALID, _("--%s is for --view hits or writers."),
                   options[hits.with_stacks ? STACKS : ALL_WATCHPOINTS].name);
  if (hits.of_all_watchpoints && settings->query->event)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("-e chooses one watchpoint, and --all-watchpoints all. Leave one out."));
  return TRUE;
}

static gboolean
can_hide_inlined(const FwView *view)
{
  return view->can_hide_inlined && is_offered(view);
}

/* Refuses the options that the view would ignore, and settles those that depend on the format. */
static gboolean
finish_settings(Settings *settings, GError **error)
{
  FwExport *export = &settings->export;

  if (settings->tree_option && export->view != fw_view_find(TREE_VIEW))
    return fw_fail(error, FW_ERROR_INVALID, _("--%s is for the call tree. Add --view tree."),
                   settings->tree_option);
  if (export->options.tree.outline.hide_inlined && !export->view->can_hide_inlined) {
    g_autofree char *views = fw_list_views(can_hide_inlined);

    return fw_fail(error, FW_ERROR_INVALID, _("--hide-inlined is for --view %s."), views);
  }
  if (!check_code_options(export, error) || !check_hit_options(settings, error) ||
      !fw_check_measure_option(export, settings->query, error))
    return FALSE;
  if (!settings->has_least_percent && export->format == FW_FORMAT_TEXT)
    export->options.least_percent = LEAST_PERCENT_IN_TEXT;
  return fw_check_sort_option(export, error) && fw_check_object_option(export, error);
}

static void
print_warnings(const Settings *settings, FwSelection *shown)
{
  const FwExport *export = &settings->export;

  if (export->options.hits.of_all_watchpoints) {
    g_autoptr(FwSelection) all = fw_selection_for_all_watchpoints(shown);

    fw_print_warnings(all);
    return;
  }
  if (export->view->need == &fw_need_watchpoint && !settings->query->event) {
    g_autofree char *others = fw_selection_describe_other_watchpoints(shown);

    if (others)
      fw_say("%s", others);
  }
  if (!fw_export_is_summary(export))
    fw_print_warnings(shown);
}

static int
run(int argc, char **argv, GError **error)
{
  g_auto(FwQuery) query = {0};
  Settings settings = {
      .query = &query,
      .export = {.format = FW_FORMAT_TEXT,
                 .view = fw_view_find(DEFAULT_VIEW),
                 .options.tree.outline.grouping = FW_GROUP_NONE},
  };
  g_autoptr(FwSelection) matching = NULL;
  g_autoptr(FwSelection) shown = NULL;

  query.path =
      fw_parse_options_and_file(&fw_report_command, argc, argv, take_option, &settings, error);
  if (!query.path || !finish_settings(&settings, error))
    return EXIT_FAILURE;
  matching = fw_open_selection(&query, error);
  if (!matching)
    return EXIT_FAILURE;
  shown = fw_select_for_export(&settings.export, &query, matching, error);
  if (!shown)
    return EXIT_FAILURE;
  print_warnings(&settings, shown);
  if (!fw_export_write(&settings.export, shown, stdout, error))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}

const FwSubcommand fw_report_command = {
    .name = "report",
    .usage = "[FILE] [OPTION…]",
    .help = N_("Print a session’s summary or one of its tables"),
    .options = options,
    .has_default_session = TRUE,
    .run = run,
};
