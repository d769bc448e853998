/* `diff`: shows session B with session A as its baseline. */
#include "analysis/calls/changes.h"
#include "analysis/heap/measure.h"
#include "analysis/summary/summary.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/sessions.h"
#include "cli/terminal.h"
#include "cli/transform-options.h"
#include "cli/view-options.h"

#define TABLE_VIEW "changes"
#define PICTURE_VIEW "flame"
#define CONTENTS (FW_CONTENT_TABLE | FW_CONTENT_PICTURE)

enum {
  EVENT,
  FILTER,
  FILTER_A,
  FILTER_B,
  MEASURE,
  MERGE,
  COLLAPSE,
  HIDE_INTERPRETER,
  SHARES,
  FORMAT,
  LIMIT,
  SORT,
  REVERSE,
  OUTPUT,
  FORCE,
  DARK,
  N_OPTIONS
};

static const FwOption options[N_OPTIONS + 1] = {
    [EVENT] = FW_EVENT_OPTION,
    [FILTER] = {.name = "filter",
                .argument = "EXPR",
                .help = N_("Only the samples that match, in both")},
    [FILTER_A] = {.name = "filter-a", .argument = "EXPR", .help = N_("The same, only in A")},
    [FILTER_B] = {.name = "filter-b", .argument = "EXPR", .help = N_("The same, only in B")},
    [MEASURE] = FW_MEASURE_OPTION,
    [MERGE] = FW_MERGE_OPTION,
    [COLLAPSE] = FW_COLLAPSE_OPTION,
    [HIDE_INTERPRETER] = FW_HIDE_INTERPRETER_OPTION,
    [SHARES] = {.name = "shares", .help = N_("Compare shares, as if both had the same total")},
    [FORMAT] = {.name = "format",
                .argument = "FORMAT",
                .help = N_("text, csv, json, svg or png; by default as OUT ends, or text")},
    [LIMIT] = FW_LIMIT_OPTION,
    [SORT] = FW_SORT_OPTION,
    [REVERSE] = FW_REVERSE_OPTION,
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .argument = "OUT",
                .help = N_("The file to write, in place of standard output")},
    [FORCE] = {.name = "force", .help = N_("Replace OUT if it exists")},
    [DARK] = {.name = "dark", .help = N_("Draw on a dark background")},
};

typedef struct {
  const char *values[N_OPTIONS];
  char *common_filter;
  FwQuery before; /* session A, without @common_filter */
  FwQuery after;  /* session B */
  FwExport export;
} Settings;

static void
clear_settings(Settings *settings)
{
  g_free(settings->common_filter);
  fw_query_clear(&settings->before);
  fw_query_clear(&settings->after);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, clear_settings)

static gboolean
take_option(guint option, const char *value, gpointer data, GError **error)
{
  Settings *settings = data;

  if (option == FILTER)
    fw_append_filter(&settings->common_filter, value);
  if (option == FILTER_A)
    fw_append_filter(&settings->before.filter, value);
  if (option == FILTER || option == FILTER_B)
    fw_append_filter(&settings->after.filter, value);
  if (option == MEASURE && !fw_parse_measure(value, &settings->after, error))
    return FALSE;
  if (option == MERGE)
    fw_add_transform(&settings->after.transforms, FW_MERGE_FUNCTION, value);
  if (option == HIDE_INTERPRETER)
    fw_add_transform(&settings->after.transforms, FW_HIDE_INTERPRETER, "");
  if (option == COLLAPSE)
    fw_add_transform(&settings->after.transforms, FW_COLLAPSE_LIBRARY, value);
  return fw_keep_option(option, value, settings->values, error);
}

static gboolean
plan_export(const char *const *values, FwExport *export, GError **error)
{
  gboolean is_picture;

  export->format = FW_FORMAT_TEXT;
  if (values[FORMAT]) {
    if (!fw_parse_format(values[FORMAT], CONTENTS, &export->format, error))
      return FALSE;
  } else if (values[OUTPUT]) {
    fw_guess_format(values[OUTPUT], CONTENTS, &export->format);
  }
  if (values[LIMIT] && !fw_parse_limit(values[LIMIT], &export->max_rows, error))
    return FALSE;
  is_picture = fw_format_content(export->format) == FW_CONTENT_PICTURE;
  export->view = fw_view_find(is_picture ? PICTURE_VIEW : TABLE_VIEW);
  export->options.tree.outline.grouping = FW_GROUP_NONE;
  export->options.sort = (FwSort){.column = values[SORT], .is_reversed = values[REVERSE] != NULL};
  export->is_dark = values[DARK] != NULL;
  return fw_check_sort_option(export, error);
}

static gboolean
read_settings(Settings *settings, int argc, char **argv, GError **error)
{
  char **files = fw_parse_options(&fw_diff_command, argc, argv, take_option, settings, error);

  if (!files)
    return FALSE;
  if (g_strv_length(files) != 2)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("diff takes two sessions, the earlier one first. To compare within one, name "
                     "it twice, with --filter-a and --filter-b."));
  settings->before.path = files[0];
  settings->after.path = files[1];
  settings->after.event = settings->values[EVENT];
  return plan_export(settings->values, &settings->export, error);
}

/* fw_write_output() protects one session from being replaced, and this protects the other. */
static gboolean
check_output_spares(const char *path, const char *session, GError **error)
{
  g_autoptr(FwOutput) output = NULL;

  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  /* If this fails, so does the real writing, which then says why. */
  output = fw_output_new(path, FW_OUTPUT_REPLACE, NULL);
  if (!output)
    return TRUE;
  return fw_output_spares(output, session, error);
}

/* The common filter is about session B, and is translated for session A. */
static FwSelection *
open_baseline(Settings *settings, const FwSelection *after, GError **error)
{
  g_autoptr(FwSelection) own = NULL;
  g_autoptr(FwFilter) common = NULL;
  g_autoptr(FwFilter) translated = NULL;
  g_autoptr(FwFilter) both = NULL;
  g_autofree char *printed = NULL;
  g_autofree char *joined = NULL;

  settings->before.comparable_with = after->event;
  own = fw_open_selection(&settings->before, error);
  if (!own)
    return NULL;
  fw_baseline_name_file(own->profile, settings->before.path);
  if (!settings->common_filter)
    return g_steal_pointer(&own);

  common = fw_filter_parse_marked(settings->common_filter, error);
  if (!common)
    return NULL;
  translated = fw_baseline_translate(common, after->profile, own->profile);
  printed = fw_filter_print(translated);
  joined = fw_filter_join(printed, own->filter);
  both = fw_filter_parse_marked(joined, error);
  return both ? fw_selection_new(own->profile, both, own->event) : NULL;
}

static void
describe_comparison(const FwSelection *before, const FwSelection *after)
{
  g_autofree char *description = fw_selection_describe(after);
  g_autofree char *baseline = fw_baseline_describe(after);
  g_autofree char *simulation = fw_profile_describe_simulation(after->profile);

  if (simulation)
    fw_say("%s", simulation);
  fw_say("%s", description);
  fw_say("%s", baseline);
  fw_print_warnings(before);
  fw_print_warnings(after);
}

static int
run(int argc, char **argv, GError **error)
{
  g_auto(Settings) settings = {0};
  g_autoptr(FwSelection) before = NULL;
  g_autoptr(FwSelection) after = NULL;
  const char *output;

  if (!read_settings(&settings, argc, argv, error))
    return EXIT_FAILURE;
  after = fw_open_selection(&settings.after, error);
  if (!after)
    return EXIT_FAILURE;
  before = open_baseline(&settings, after, error);
  if (!before)
    return EXIT_FAILURE;
  output = settings.values[OUTPUT] ? settings.values[OUTPUT] : "-";
  if (!check_output_spares(output, settings.before.path, error))
    return EXIT_FAILURE;

  fw_selection_transform(before, after->transforms);
  fw_selection_compare(after, before, settings.values[SHARES] != NULL);
  if (!fw_check_transforms(settings.export.view, after, error))
    return EXIT_FAILURE;
  if (settings.after.has_measure) {
    g_autoptr(FwSelection) unmeasured = after;

    after = fw_heap_measure(unmeasured, settings.after.measure);
  }
  describe_comparison(after->baseline, after);
  if (!fw_write_output(&settings.export, after, settings.after.path, output,
                       settings.values[FORCE] != NULL, error))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}

const FwSubcommand fw_diff_command = {
    .name = "diff",
    .usage = "A B [OPTION…]",
    .help = N_("Show what changed from session A to B, as a table or a flame graph"),
    .options = options,
    .run = run,
};
