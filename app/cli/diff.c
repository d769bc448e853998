#include "analysis/calls/changes.h"
#include "analysis/summary/summary.h"
#include "base/output.h"
#include "cli/cli.h"
#include "cli/sessions.h"

enum { EVENT, FILTER, FILTER_A, FILTER_B, SHARES, FORMAT, LIMIT, OUTPUT, FORCE, DARK, N_OPTIONS };

static const FwOption options[N_OPTIONS + 1] = {
    [EVENT] = {"event", 'e', "NAME", N_("By default, the first that has matching samples")},
    [FILTER] = {"filter", 0, "EXPR", N_("Only the samples that match, in both")},
    [FILTER_A] = {"filter-a", 0, "EXPR", N_("The same, only in A")},
    [FILTER_B] = {"filter-b", 0, "EXPR", N_("The same, only in B")},
    [SHARES] = {"shares", 0, NULL, N_("Compare shares, as if both had the same total")},
    [FORMAT] = {"format", 0, "FORMAT",
                N_("text, csv, json, svg or png; by default as OUT ends, or text")},
    [LIMIT] = {"limit", 'n', "ROWS", N_("Show only so many rows of text")},
    [OUTPUT] = {"output", 'o', "OUT", N_("The file to write, in place of standard output")},
    [FORCE] = {"force", 0, NULL, N_("Replace OUT if it exists")},
    [DARK] = {"dark", 0, NULL, N_("Draw on a dark background")},
};

typedef struct {
  const char *values[N_OPTIONS];
  char *filters[2];
} Job;

static void
clear_job(Job *job)
{
  g_free(job->filters[0]);
  g_free(job->filters[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

static gboolean
take_option(guint option, const char *value, gpointer data, GError **error)
{
  Job *job = data;

  for (guint side = 0; side < 2; side++) {
    if (option == FILTER || option == FILTER_A + side) {
      g_autofree char *before = job->filters[side];

      job->filters[side] = fw_filter_join(before, value);
    }
  }
  return fw_keep_option(option, value, job->values, error);
}

static gboolean
plan_export(const char *const *values, FwExport *export, GError **error)
{
  static const char *const formats[] = {"text", "csv", "json", "svg", "png", NULL};
  const char *ending = values[OUTPUT] ? strrchr(values[OUTPUT], '.') : NULL;
  guint64 rows = 0;
  guint choice = 0;

  if (values[FORMAT] && !fw_parse_choice("--format", values[FORMAT], formats, &choice, error))
    return FALSE;
  if (!values[FORMAT] && ending && !fw_parse_choice("--format", ending + 1, formats, &choice, NULL))
    choice = 0;
  if (values[LIMIT] && !fw_parse_number("--limit", values[LIMIT], 1, G_MAXINT32, &rows, error))
    return FALSE;
  *export = (FwExport){choice < 3 ? choice : FW_FORMAT_SVG + choice - 3,
                       choice < 3 ? "changes" : "flame",
                       rows,
                       {{FW_GROUP_NONE}},
                       .is_dark = values[DARK] != NULL};
  return TRUE;
}

static int
run(int argc, char **argv, GError **error)
{
  g_auto(Job) job = {{NULL}};
  char **files = fw_parse_options(&fw_diff_command, argc, argv, FALSE, take_option, &job, error);
  const char *output = job.values[OUTPUT] ? job.values[OUTPUT] : "-";
  g_autoptr(FwSelection) before = NULL, after = NULL;
  g_autoptr(FwOutput) trial = NULL;
  g_autofree char *baseline = NULL;
  g_autofree char *description = NULL;
  FwExport export;

  if (files && g_strv_length(files) != 2)
    return !fw_fail(error, FW_ERROR_INVALID,
                    _("diff takes two sessions, the earlier one first. To compare within one, name "
                      "it twice, with --filter-a and --filter-b."));
  if (!files || !plan_export(job.values, &export, error) ||
      !(after = fw_open_selection(files[1], job.filters[1], job.values[EVENT], NULL, error)) ||
      !(before = fw_open_selection(files[0], job.filters[0], NULL, after->event, error)))
    return 1;
  if (g_file_test(output, G_FILE_TEST_IS_REGULAR) &&
      (trial = fw_output_new(output, FW_OUTPUT_REPLACE, NULL)) &&
      !fw_output_spares(trial, files[0], error))
    return 1;
  fw_selection_compare(after, before, job.values[SHARES] != NULL);
  fw_say("%s", description = fw_selection_describe(after));
  fw_say("%s", baseline = fw_baseline_describe(after));
  fw_print_warnings(before);
  fw_print_warnings(after);
  return !fw_write_output(&export, after, files[1], output, job.values[FORCE] != NULL, error);
}

const FwCommand fw_diff_command = {
    "diff", "A B [OPTION…]",
    N_("Show what changed from session A to B, as a table or a flame graph"), options, run};
