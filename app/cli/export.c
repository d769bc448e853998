/* `export`: writes a session's stacks for another tool, a web page, or one of its pictures. */
#include "cli/commands.h"
#include "cli/sessions.h"
#include "cli/view-options.h"

#define DEFAULT_VIEW "flame"
#define CONTENTS (FW_CONTENT_STACKS | FW_CONTENT_PICTURE | FW_CONTENT_PAGE)

/* In pixels. */
#define MIN_WIDTH 400
#define MAX_WIDTH 16000

typedef struct {
  FwQuery *query;
  FwExport export;
  const char *output;
  const char *colour; /* it is read last, because its choices depend on the view */
  gboolean has_format;
  gboolean replace;
} Settings;

static char *
make_view_help(void)
{
  g_autofree char *names = fw_list_views(fw_view_has_picture);

  return g_strdup_printf(_("What a picture shows: %s"), names);
}

enum {
  OUTPUT = FW_FIRST_OWN_OPTION,
  FORCE,
  GROUP,
  BOTTOM_UP,
  COLLAPSE_RECURSION,
  HIDE_INLINED,
  BY_LATENCY,
  MAP,
  COLOUR,
  OBJECT,
  WIDTH,
  DARK,
  N_OPTIONS
};

static const FwOption options[N_OPTIONS + 1] = {
    [FW_OPTION_VIEW] = {.name = "view", .argument = "VIEW", .make_help = make_view_help},
    [FW_OPTION_FORMAT] = {.name = "format",
                          .argument = "FORMAT",
                          .help = N_("html, folded, pprof, svg or png; by default as OUT ends")},
    FW_QUERY_OPTIONS,
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .argument = "OUT",
                .help = N_("The file to write, or “-” for standard output")},
    [FORCE] = {.name = "force", .help = N_("Replace OUT if it exists")},
    [GROUP] = {.name = "group",
               .argument = "BY",
               .help = N_("Group a flame graph by name, pool, process, thread or none")},
    [BOTTOM_UP] = {.name = "bottom-up",
                   .help = N_("Start a flame graph from the running functions")},
    [COLLAPSE_RECURSION] = {.name = "collapse-recursion",
                            .help = N_("Draw a function that calls itself once")},
    [HIDE_INLINED] = {.name = "hide-inlined",
                      .help = N_("Draw inlined functions as a part of their callers")},
    [BY_LATENCY] = {.name = "by-latency",
                    .help = N_("Make a flame graph’s boxes as wide as their latency")},
    [MAP] = {.name = "map",
             .argument = "ROWS",
             .help = N_("A heatmap’s addresses, levels, functions, objects or latencies")},
    [COLOUR] =
        {.name = "colour",
         .argument = "BY",
         .help =
             N_("kind, binary or level; for a heatmap, samples, latency, level, access or thread")},
    [OBJECT] = FW_OBJECT_OPTION,
    [WIDTH] = {.name = "width",
               .argument = "PIXELS",
               .help = N_("A picture’s width; by default 1400")},
    [DARK] = {.name = "dark", .help = N_("Draw on a dark background")},
};

static gboolean
parse_width(const char *text, guint *width, GError **error)
{
  guint64 number;

  if (!fw_parse_number("--width", text, MIN_WIDTH, MAX_WIDTH, &number, error))
    return FALSE;
  *width = number;
  return TRUE;
}

static gboolean
take_option(guint option, const char *value, gpointer data, GError **error)
{
  Settings *settings = data;
  FwExport *export = &settings->export;
  FwTreeOptions *tree = &export->options.tree;

  switch (option) {
  case FW_OPTION_VIEW:
    return fw_parse_view(value, fw_view_has_picture, &export->view, error);
  case FW_OPTION_FORMAT:
    settings->has_format = TRUE;
    return fw_parse_format(value, CONTENTS, &export->format, error);
  case OUTPUT:
    settings->output = value;
    return TRUE;
  case FORCE:
    settings->replace = TRUE;
    return TRUE;
  case GROUP:
    return fw_parse_choice("--group", value, fw_grouping_names, &tree->outline.grouping, error);
  case BOTTOM_UP:
    tree->outline.bottom_up = TRUE;
    return TRUE;
  case COLLAPSE_RECURSION:
    tree->outline.collapse_recursion = TRUE;
    return TRUE;
  case HIDE_INLINED:
    tree->outline.hide_inlined = TRUE;
    return TRUE;
  case BY_LATENCY:
    tree->by_latency = TRUE;
    return TRUE;
  case MAP:
    return fw_parse_choice("--map", value, fw_heat_kind_names, &export->options.heat.kind, error);
  case COLOUR:
    settings->colour = value;
    return TRUE;
  case OBJECT:
    export->options.layout.object = value;
    return TRUE;
  case WIDTH:
    return parse_width(value, &export->width, error);
  case DARK:
    export->is_dark = TRUE;
    return TRUE;
  default:
    return fw_take_query_option(option, value, settings->query, error);
  }
}

static gboolean
choose_colour(FwExport *export, const char *text, GError **error)
{
  const FwViewColours *colours = export->view->colours;
  guint choice;

  /* A view that has no choice of colours ignores the default view's, like its other options. */
  if (!colours)
    colours = fw_view_find(DEFAULT_VIEW)->colours;
  if (!fw_parse_choice("--colour", text, colours->names, &choice, error))
    return FALSE;
  colours->choose(&export->options, choice);
  return TRUE;
}

/* Settles and checks what depends on several options. */
static gboolean
finish_settings(Settings *settings, GError **error)
{
  FwExport *export = &settings->export;

  if (!settings->output)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("No output was named. Add -o OUT, or “-o -” for standard output."));
  if (!settings->has_format && !fw_guess_format(settings->output, CONTENTS, &export->format))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("No format was named. Add --format html, folded, pprof, svg or png."));
  if (!fw_check_object_option(export, error) ||
      !fw_check_measure_option(export, settings->query, error))
    return FALSE;
  if (settings->colour && !choose_colour(export, settings->colour, error))
    return FALSE;
  if (fw_format_content(export->format) == FW_CONTENT_PICTURE)
    return TRUE;
  if (export->options.tree.by_latency)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--by-latency is for a picture. Use --format svg or png."));
  if (!export->view->draws_call_tree)
    return fw_fail(error, FW_ERROR_INVALID, _("The view %s is a picture. Use --format svg or png."),
                   export->view->name);
  return TRUE;
}

static gboolean
check_latencies(const FwExport *export, const FwProfile *profile, GError **error)
{
  if (!export->options.tree.by_latency || FW_HAS(profile->fields, FW_FIELD_WEIGHT))
    return TRUE;
  if (fw_profile_is_simulated(profile))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("A simulation has no latencies. Leave out --by-latency, or record with "
                     "--mem=hardware."));
  return fw_fail(error, FW_ERROR_EVENT,
                 _("No sample in this session has a latency. Leave out --by-latency, or "
                   "record with --mem=hardware."));
}

static int
run(int argc, char **argv, GError **error)
{
  g_auto(FwQuery) query = {0};
  Settings settings = {.query = &query, .export = {.view = fw_view_find(DEFAULT_VIEW)}};
  const FwExport *export = &settings.export;
  g_autoptr(FwSelection) matching = NULL;
  g_autoptr(FwSelection) shown = NULL;

  query.path =
      fw_parse_options_and_file(&fw_export_command, argc, argv, take_option, &settings, error);
  if (!query.path || !finish_settings(&settings, error))
    return EXIT_FAILURE;
  matching = fw_open_selection(&query, error);
  if (!matching || !check_latencies(export, matching->profile, error))
    return EXIT_FAILURE;
  if (!settings.colour && fw_profile_is_simulated(matching->profile)) {
    settings.export.options.heat.colour = FW_COLOUR_LEVEL;
    settings.export.options.tree.colour = FW_FLAME_BY_LEVEL;
  }
  shown = fw_select_for_export(&settings.export, &query, matching, error);
  if (!shown)
    return EXIT_FAILURE;
  fw_print_warnings(shown);
  if (!fw_write_output(export, shown, query.path, settings.output, settings.replace, error))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}

const FwSubcommand fw_export_command = {
    .name = "export",
    .usage = "FILE -o OUT --format FORMAT [OPTION…]",
    .help = N_("Write a session as a web page, folded stacks, pprof or a picture"),
    .options = options,
    .run = run,
};
