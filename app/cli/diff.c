/* `diff`: shows session B with session A as its baseline. Each side may be several runs. */
#include "analysis/calls/change-text.h"
#include "analysis/calls/changes.h"
#include "analysis/heap/measure.h"
#include "analysis/summary/summary.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/sessions.h"
#include "cli/terminal.h"
#include "cli/transform-options.h"
#include "cli/view-options.h"

#define TABLE_VIEW "changes"
#define PICTURE_VIEW "flame"
#define CONTENTS (FW_CONTENT_TABLE | FW_CONTENT_PICTURE | FW_CONTENT_PAGE)

enum {
  BEFORE,
  AFTER,
  FAIL_OVER,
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
    [BEFORE] = {.name = "before",
                .argument = "FILE…",
                .help = N_("Several runs in place of A"),
                .takes_list = TRUE},
    [AFTER] = {.name = "after",
               .argument = "FILE…",
               .help = N_("Several runs in place of B"),
               .takes_list = TRUE},
    [FAIL_OVER] = {.name = "fail-over",
                   .argument = "PERCENT",
                   .help = N_("Exit with 3 if the cost grew by more, beyond the noise")},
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
                .help = N_("text, csv, json, html, svg or png; by default as OUT ends, or text")},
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
  FwQuery before;               /* session A, without @common_filter */
  FwQuery after;                /* session B */
  GPtrArray *paths[FW_N_SIDES]; /* of the runs */
  double fail_over;
  FwExport export;
} Settings;

static void
clear_settings(Settings *settings)
{
  g_free(settings->common_filter);
  fw_query_clear(&settings->before);
  fw_query_clear(&settings->after);
  g_ptr_array_unref(settings->paths[FW_BEFORE]);
  g_ptr_array_unref(settings->paths[FW_AFTER]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, clear_settings)

static gboolean
take_option(guint option, const char *value, gpointer data, GError **error)
{
  Settings *settings = data;

  if (option == BEFORE || option == AFTER)
    g_ptr_array_add(settings->paths[option == BEFORE ? FW_BEFORE : FW_AFTER], (gpointer)value);
  if (option == FAIL_OVER && !fw_gate_parse(value, &settings->fail_over, error))
    return FALSE;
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
  gboolean is_table;

  export->format = FW_FORMAT_TEXT;
  if (values[FORMAT]) {
    if (!fw_parse_format(values[FORMAT], CONTENTS, &export->format, error))
      return FALSE;
  } else if (values[OUTPUT]) {
    fw_guess_format(values[OUTPUT], CONTENTS, &export->format);
  }
  if (values[LIMIT] && !fw_parse_limit(values[LIMIT], &export->max_rows, error))
    return FALSE;
  is_table = fw_format_content(export->format) == FW_CONTENT_TABLE;
  export->view = fw_view_find(is_table ? TABLE_VIEW : PICTURE_VIEW);
  export->options.tree.outline.grouping = FW_GROUP_NONE;
  export->options.sort = (FwSort){.column = values[SORT], .is_reversed = values[REVERSE] != NULL};
  export->is_dark = values[DARK] != NULL;
  return fw_check_sort_option(export, error);
}

/* A run that counted twice would make its side look steadier than it is. */
static gboolean
check_distinct(const GPtrArray *paths, GError **error)
{
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < paths->len; i++)
    if (!g_hash_table_add(seen, g_canonicalize_filename(paths->pdata[i], NULL)))
      return fw_fail(error, FW_ERROR_INVALID,
                     _("“%s” is named twice on one side, which would hide the noise between runs. "
                       "Name each run once."),
                     (const char *)paths->pdata[i]);
  return TRUE;
}

static gboolean
read_settings(Settings *settings, int argc, char **argv, GError **error)
{
  char **files = fw_parse_options(&fw_diff_command, argc, argv, take_option, settings, error);
  GPtrArray *before = settings->paths[FW_BEFORE], *after = settings->paths[FW_AFTER];

  if (!files)
    return FALSE;
  /* A side that has no option takes one of the arguments. */
  for (FwSide side = 0; side < FW_N_SIDES; side++)
    if (settings->paths[side]->len == 0 && *files)
      g_ptr_array_add(settings->paths[side], *files++);
  if (*files || before->len == 0 || after->len == 0)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("diff takes two sessions, the earlier one first, or several runs with --before "
          "and --after. To compare within one, name it twice, with --filter-a and "
          "--filter-b."));
  if (settings->values[FAIL_OVER] && settings->values[SHARES])
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--shares makes the totals equal, so --fail-over could never fail. Leave out "
                     "one of them."));
  settings->after.event = settings->values[EVENT];
  return check_distinct(before, error) && check_distinct(after, error) &&
         plan_export(settings->values, &settings->export, error);
}

/* fw_write_output() protects one session from being replaced, and this protects them all. */
static gboolean
check_output_spares(const char *path, const Settings *settings, GError **error)
{
  g_autoptr(FwOutput) output = NULL;

  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  /* If this fails, so does the real writing, which then says why. */
  output = fw_output_new(path, FW_OUTPUT_REPLACE, NULL);
  for (FwSide side = 0; output && side < FW_N_SIDES; side++)
    for (guint i = 0; i < settings->paths[side]->len; i++)
      if (!fw_output_spares(output, settings->paths[side]->pdata[i], error))
        return FALSE;
  return TRUE;
}

/* Takes the samples of @own that match @filter too. That is about the profile of @first, and is
 * translated. */
static FwSelection *
narrow_like(FwSelection *own, const char *filter, const FwSelection *first, GError **error)
{
  g_autoptr(FwFilter) common = NULL;
  g_autoptr(FwFilter) translated = NULL;
  g_autoptr(FwFilter) both = NULL;
  g_autofree char *printed = NULL;
  g_autofree char *joined = NULL;

  if (!filter)
    return fw_selection_ref(own);
  common = fw_filter_parse_marked(filter, error);
  if (!common)
    return NULL;
  translated = fw_baseline_translate(common, first->profile, own->profile);
  printed = fw_filter_print(translated);
  joined = fw_filter_join(printed, own->filter);
  both = fw_filter_parse_marked(joined, error);
  return both ? fw_selection_new(own->profile, both, own->event) : NULL;
}

static FwSelection *
measure(const Settings *settings, FwSelection *selection)
{
  if (!settings->after.has_measure)
    return fw_selection_ref(selection);
  return fw_heap_measure(selection, settings->after.measure);
}

/* Opens any run but @first, which is the first one after. */
static FwSelection *
open_run(const Settings *settings, FwSide side, const char *path, const FwSelection *first,
         GError **error)
{
  FwQuery query = {
      .path = path,
      .filter = side == FW_BEFORE ? settings->before.filter : NULL,
      .comparable_with = first->event,
  };
  const char *filter = side == FW_BEFORE ? settings->common_filter : settings->after.filter;
  g_autoptr(FwSelection) own = fw_open_selection(&query, error);
  g_autoptr(FwSelection) run = own ? narrow_like(own, filter, first, error) : NULL;

  if (!run)
    return NULL;
  fw_baseline_name_file(run->profile, path);
  fw_selection_transform(run, first->transforms);
  return measure(settings, run);
}

static FwSelection *
open_comparison(Settings *settings, GError **error)
{
  g_autoptr(FwSelection) first = NULL;
  g_autoptr(FwSelection) after = NULL;

  settings->after.path = settings->paths[FW_AFTER]->pdata[0];
  first = fw_open_selection(&settings->after, error);
  if (!first)
    return NULL;
  after = measure(settings, first);
  for (FwSide side = 0; side < FW_N_SIDES; side++) {
    for (guint i = side == FW_AFTER ? 1 : 0; i < settings->paths[side]->len; i++) {
      g_autoptr(FwSelection) run =
          open_run(settings, side, settings->paths[side]->pdata[i], first, error);

      if (!run)
        return NULL;
      if (!after->baseline)
        fw_selection_compare(after, run, settings->values[SHARES] != NULL);
      else
        fw_selection_add_run(fw_get_run(after, side, 0), run);
    }
  }
  return g_steal_pointer(&after);
}

static void
warn_of_runs(const Settings *settings, const FwSelection *after)
{
  for (FwSide side = 0; side < FW_N_SIDES; side++) {
    int failed = fw_find_failed_run(after, side);

    for (guint i = 0; i < fw_count_runs(after, side); i++) {
      const FwSelection *run = fw_get_run(after, side, i);

      /* A gate says for itself whether nothing is a result. */
      if (run->n_samples > 0 || !settings->values[FAIL_OVER])
        fw_print_warnings(run);
    }
    if (failed >= 0) {
      g_autofree char *warning = g_strdup_printf(
          _("The command of “%s” ended otherwise than that of the first run, so it may not have "
            "done the same work."),
          (const char *)settings->paths[side]->pdata[failed]);

      fw_say_warning(warning);
    }
  }
}

/* Text on standard output has the overall change already. */
static void
describe_comparison(const Settings *settings, const FwSelection *after, const char *output)
{
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
  char *simulation = fw_profile_describe_simulation(after->profile);

  if (settings->export.format != FW_FORMAT_TEXT || strcmp(output, "-") != 0) {
    g_ptr_array_extend_and_steal(lines, fw_comparison_headlines(after));
    g_ptr_array_add(lines, fw_comparison_describe_noise(after));
  }
  if (simulation)
    g_ptr_array_add(lines, simulation);
  /* These two are of one run each. */
  if (!after->other_runs && !after->baseline->other_runs) {
    g_ptr_array_add(lines, fw_selection_describe(after));
    g_ptr_array_add(lines, fw_baseline_describe(after));
  }
  for (guint i = 0; i < lines->len; i++)
    fw_say("%s", (const char *)lines->pdata[i]);
}

static int
run(int argc, char **argv, GError **error)
{
  g_auto(Settings) settings = {.paths = {g_ptr_array_new(), g_ptr_array_new()}};
  g_autoptr(FwSelection) after = NULL;
  g_autofree char *verdict = NULL;
  gboolean fails = FALSE;
  const char *output;

  if (!read_settings(&settings, argc, argv, error))
    return EXIT_FAILURE;
  output = settings.values[OUTPUT] ? settings.values[OUTPUT] : "-";
  after = open_comparison(&settings, error);
  if (!after || !check_output_spares(output, &settings, error) ||
      !fw_check_transforms(settings.export.view, after, error))
    return EXIT_FAILURE;
  if (settings.values[FAIL_OVER]) {
    if (!fw_gate_check(after, error)) {
      warn_of_runs(&settings, after);
      return EXIT_FAILURE;
    }
    fails = fw_gate_fails(after, settings.fail_over, &verdict);
    settings.export.verdict = verdict;
  }
  if (!fw_write_output(&settings.export, after, settings.after.path, output,
                       settings.values[FORCE] != NULL, error))
    return EXIT_FAILURE;
  /* On a terminal, the overall change stays first and the verdict comes last. */
  fflush(stdout);
  describe_comparison(&settings, after, output);
  warn_of_runs(&settings, after);
  if (verdict)
    fw_say("%s", verdict);
  return fails ? FW_EXIT_REGRESSION : EXIT_SUCCESS;
}

const FwSubcommand fw_diff_command = {
    .name = "diff",
    .usage = "A B [OPTION…]",
    .help = N_("Show what changed from session A to B, as a table or a flame graph"),
    .options = options,
    .run = run,
};
