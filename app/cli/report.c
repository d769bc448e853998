/* `report`: prints one of a session's tables, or its summary. */
#include "cli/commands.h"
#include "cli/sessions.h"
#include "cli/view-options.h"

#define DEFAULT_VIEW "summary"

typedef struct {
  FwQuery *query;
  FwExport export;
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

enum { VIEW, FORMAT, EVENT, FILTER, OBJECT, LIMIT, N_OPTIONS };

static const FwOption options[N_OPTIONS + 1] = {
    [VIEW] = {.name = "view", .argument = "VIEW", .make_help = make_view_help},
    [FORMAT] = {.name = "format",
                .argument = "FORMAT",
                .help = N_("text, csv or json; by default text")},
    [EVENT] = FW_EVENT_OPTION,
    [FILTER] = FW_FILTER_OPTION,
    [OBJECT] = FW_OBJECT_OPTION,
    [LIMIT] = FW_LIMIT_OPTION,
};

static gboolean
take_option(guint option, const char *value, gpointer data, GError **error)
{
  Settings *settings = data;

  switch (option) {
  case VIEW:
    return fw_parse_view(value, is_offered, &settings->export.view, error);
  case FORMAT:
    return fw_parse_format(value, FW_CONTENT_TABLE, &settings->export.format, error);
  case EVENT:
    settings->query->event = value;
    return TRUE;
  case FILTER:
    return fw_parse_filter_option(value, &settings->query->filter, error);
  case OBJECT:
    settings->export.options.layout.object = value;
    return TRUE;
  case LIMIT:
    return fw_parse_limit(value, &settings->export.max_rows, error);
  default:
    g_assert_not_reached();
  }
}

static int
run(int argc, char **argv, GError **error)
{
  g_auto(FwQuery) query = {0};
  Settings settings = {
      .query = &query,
      .export = {.format = FW_FORMAT_TEXT, .view = fw_view_find(DEFAULT_VIEW)},
  };
  g_autoptr(FwSelection) matching = NULL;
  g_autoptr(FwSelection) shown = NULL;

  query.path =
      fw_parse_options_and_file(&fw_report_command, argc, argv, take_option, &settings, error);
  if (!query.path || !fw_check_object_option(&settings.export, error))
    return EXIT_FAILURE;
  matching = fw_open_selection(&query, error);
  if (!matching)
    return EXIT_FAILURE;
  shown = fw_select_for_export(&settings.export, &query, matching, error);
  if (!shown)
    return EXIT_FAILURE;
  if (!fw_export_is_summary(&settings.export))
    fw_print_warnings(shown);
  if (!fw_export_write(&settings.export, shown, stdout, error))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}

const FwSubcommand fw_report_command = {
    .name = "report",
    .usage = "FILE [OPTION…]",
    .help = N_("Print a session’s summary or one of its tables"),
    .options = options,
    .run = run,
};
