/* `report` and `export`: the same selection, as a table or for another tool. */
#include "analysis/memory/memory.h"
#include "analysis/summary/summary.h"
#include "analysis/views.h"
#include "analysis/watch/hits.h"
#include "cli/cli.h"
#include "cli/sessions.h"

enum { VIEW, FORMAT, EVENT, FILTER, SHARED_OPTIONS };
enum { LIMIT = SHARED_OPTIONS };
enum {
  OUTPUT = SHARED_OPTIONS,
  FORCE,
  GROUP,
  BOTTOM_UP,
  COLLAPSE,
  NO_INLINED,
  LATENCY,
  MAP,
  COLOUR,
  WIDTH,
  DARK
};

#define SELECTING_OPTIONS                                                                          \
  [EVENT] = {"event", 'e', "NAME", N_("By default, the first that has matching samples")},         \
  [FILTER] = {"filter", 0, "EXPR", N_("Only the samples that match; repeatable")}

static const FwOption report_options[] = {
    [VIEW] = {"view", 0, "VIEW",
              N_("summary, functions, lines, threads, levels, objects, cachelines, hits, writers "
                 "or samples")},
    [FORMAT] = {"format", 0, "FORMAT", N_("text, csv or json; by default text")},
    SELECTING_OPTIONS,
    [LIMIT] = {"limit", 'n', "ROWS", N_("Show only so many rows of text")},
    {NULL},
};

static const FwOption export_options[] = {
    [VIEW] = {"view", 0, "VIEW", N_("What a picture shows: flame, heatmap or timeline")},
    [FORMAT] = {"format", 0, "FORMAT", N_("folded, pprof, svg or png; by default as OUT ends")},
    SELECTING_OPTIONS,
    [OUTPUT] = {"output", 'o', "OUT", N_("The file to write, or “-” for standard output")},
    [FORCE] = {"force", 0, NULL, N_("Replace OUT if it exists")},
    [GROUP] = {"group", 0, "BY", N_("Group a flame graph by name, process, thread or none")},
    [BOTTOM_UP] = {"bottom-up", 0, NULL, N_("Start a flame graph from the running functions")},
    [COLLAPSE] = {"collapse-recursion", 0, NULL, N_("Draw a function that calls itself once")},
    [NO_INLINED] = {"hide-inlined", 0, NULL,
                    N_("Draw inlined functions as a part of their callers")},
    [LATENCY] = {"by-latency", 0, NULL, N_("Make a flame graph’s boxes as wide as their latency")},
    [MAP] = {"map", 0, "ROWS",
             N_("A heatmap’s addresses, levels, functions, objects or latencies")},
    [COLOUR] =
        {"colour", 0, "BY",
         N_("kind, binary or level; for a heatmap, samples, latency, level, access or thread")},
    [WIDTH] = {"width", 0, "PIXELS", N_("A picture’s width; by default 1400")},
    [DARK] = {"dark", 0, NULL, N_("Draw on a dark background")},
    {NULL},
};

typedef struct {
  FwExport export;
  const char *event, *output, *colour;
  char *filter;
  gboolean has_format, replace;
} Job;

static void
clear_job(Job *job)
{
  g_free(job->filter);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

static gboolean
take_selecting_option(Job *job, guint option, const char *value, GError **error)
{
  g_autoptr(FwFilter) filter = NULL;
  g_autofree char *before = NULL;

  if (option == EVENT) {
    job->event = value;
    return TRUE;
  }
  if (!(filter = fw_filter_parse_marked(value, error)))
    return FALSE;
  before = job->filter;
  job->filter = fw_filter_join(before, value);
  return TRUE;
}

static gboolean
take_report_option(guint option, const char *value, gpointer data, GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(8, NULL, TRUE);
  Job *job = data;
  guint64 number = 0;
  guint choice = 0;

  switch (option) {
  case VIEW:
    for (const FwNamedTable *view = fw_named_tables(); view->name; view++)
      g_ptr_array_add(names, (gpointer)view->name);
    return fw_parse_choice("--view", value, (const char *const *)names->pdata, &choice, error) &&
           (job->export.view = names->pdata[choice]);
  case FORMAT:
    return fw_parse_choice("--format", value, (const char *[]){"text", "csv", "json", NULL},
                           &job->export.format, error);
  case LIMIT:
    return fw_parse_number("--limit", value, 1, G_MAXINT32, &number, error) &&
           (job->export.max_rows = number);
  default:
    return take_selecting_option(job, option, value, error);
  }
}

static gboolean
take_export_option(guint option, const char *value, gpointer data, GError **error)
{
  Job *job = data;
  guint64 number = 0;
  guint choice = 0;

  switch (option) {
  case VIEW:
    return fw_parse_choice("--view", value, fw_picture_names, &choice, error) &&
           (job->export.view = fw_picture_names[choice]);
  case FORMAT:
    job->has_format =
        fw_parse_choice("--format", value, fw_format_names + FW_FORMAT_FOLDED, &choice, error);
    job->export.format = FW_FORMAT_FOLDED + choice;
    return job->has_format;
  case OUTPUT:
    job->output = value;
    return TRUE;
  case FORCE:
    return job->replace = TRUE;
  case GROUP:
    return fw_parse_choice("--group", value,
                           (const char *[]){"name", "process", "thread", "none", NULL},
                           &job->export.tree.outline.grouping, error);
  case BOTTOM_UP:
    return job->export.tree.outline.bottom_up = TRUE;
  case COLLAPSE:
    return job->export.tree.outline.collapse_recursion = TRUE;
  case NO_INLINED:
    return job->export.tree.outline.hide_inlined = TRUE;
  case LATENCY:
    return job->export.tree.by_latency = TRUE;
  case MAP:
    return fw_parse_choice("--map", value, fw_heat_kind_names, &job->export.heat.kind, error);
  case COLOUR:
    job->colour = value;
    return TRUE;
  case WIDTH:
    return fw_parse_number("--width", value, 400, 16000, &number, error) &&
           (job->export.width = number);
  case DARK:
    return job->export.is_dark = TRUE;
  default:
    return take_selecting_option(job, option, value, error);
  }
}

static FwSelection *
select_memory(const Job *job, FwSelection *selection, GError **error)
{
  g_autofree char *clause = fw_filter_clause("event", FW_OP_EQ, selection->event->name);
  g_autofree char *text = fw_filter_join(selection->filter, clause);
  g_autoptr(FwFilter) filter = NULL;
  FwSelection *chosen;
  g_autofree char *description = NULL;

  if (!fw_profile_has_addresses(selection->profile) ||
      (job->event && !fw_event_has_addresses(selection->event)))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("The view %s needs data addresses, and %s has none. Record with --mem."),
                        job->export.view, selection->event->name);
  /* Otherwise the hardware's events are taken together. */
  if (job->event && !(filter = fw_filter_parse(text, NULL, error)))
    return NULL;
  chosen = filter ? fw_selection_new(selection->profile, filter, selection->event)
                  : fw_selection_for_memory(selection);
  fw_say("%s", description = fw_memory_describe(chosen));
  return chosen;
}

static FwSelection *
select_samples(const Job *job, const char *path, GError **error)
{
  g_autoptr(FwSelection) selection = fw_open_selection(path, job->filter, job->event, NULL, error);
  const FwProfile *profile = selection ? selection->profile : NULL;

  if (!selection)
    return NULL;
  if (job->export.tree.by_latency && !(profile->fields & FW_BIT(WEIGHT)))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("No sample in this session has a latency. Leave out --by-latency, or "
                          "record with --mem=hardware."));
  if (fw_view_need(job->export.view) == FW_NEEDS_ADDRESSES)
    return select_memory(job, selection, error);
  if (fw_view_need(job->export.view) == FW_NEEDS_NOTHING)
    return g_steal_pointer(&selection);
  if (job->event ? !selection->event->watch.access : !fw_profile_has_watchpoints(profile))
    return fw_fail_null(
        error, FW_ERROR_EVENT,
        _("The view %s needs a watchpoint, and %s is none. Record with --watch NAME."),
        job->export.view, selection->event->name);
  return fw_selection_for_watchpoint(selection);
}

static int
run_report(int argc, char **argv, GError **error)
{
  g_auto(Job) job = {{FW_FORMAT_TEXT, "summary"}};
  const char *path = fw_only_argument(
      &fw_report_command,
      fw_parse_options(&fw_report_command, argc, argv, FALSE, take_report_option, &job, error),
      error);
  g_autoptr(FwSelection) selection = path ? select_samples(&job, path, error) : NULL;

  if (!selection)
    return 1;
  if (strcmp(job.export.view, "summary") != 0 || job.export.format == FW_FORMAT_CSV)
    fw_print_warnings(selection);
  fw_export_write(&job.export, selection, stdout);
  return 0;
}

static gboolean
settle_export(Job *job, GError **error)
{
  const char *ending = job->output ? strrchr(job->output, '.') : NULL;

  if (!job->output)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("No output was named. Add -o OUT, or “-o -” for standard output."));
  if (!job->has_format && !(ending && take_export_option(FORMAT, ending + 1, job, NULL)))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("No format was named. Add --format folded, pprof, svg or png."));
  if (job->colour && !(strcmp(job->export.view, "heatmap") == 0
                           ? fw_parse_choice("--colour", job->colour, fw_heat_colour_names,
                                             &job->export.heat.colour, error)
                           : fw_parse_choice("--colour", job->colour,
                                             (const char *[]){"kind", "binary", "level", NULL},
                                             &job->export.tree.colour, error)))
    return FALSE;
  if (job->export.tree.by_latency && job->export.format < FW_FORMAT_SVG)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--by-latency is for a picture. Use --format svg or png."));
  if (job->export.format < FW_FORMAT_SVG && strcmp(job->export.view, "flame") != 0)
    return fw_fail(error, FW_ERROR_INVALID, _("The view %s is a picture. Use --format svg or png."),
                   job->export.view);
  return TRUE;
}

static int
run_export(int argc, char **argv, GError **error)
{
  g_auto(Job) job = {{.view = "flame"}};
  const char *path = fw_only_argument(
      &fw_export_command,
      fw_parse_options(&fw_export_command, argc, argv, FALSE, take_export_option, &job, error),
      error);
  g_autoptr(FwSelection) selection =
      path && settle_export(&job, error) ? select_samples(&job, path, error) : NULL;

  if (!selection)
    return 1;
  fw_print_warnings(selection);
  return !fw_write_output(&job.export, selection, path, job.output, job.replace, error);
}

const FwCommand fw_report_command = {"report", "FILE [OPTION…]",
                                     N_("Print a session’s summary or one of its tables"),
                                     report_options, run_report};
const FwCommand fw_export_command = {"export", "FILE -o OUT --format FORMAT [OPTION…]",
                                     N_("Write a session as folded stacks, pprof or a picture"),
                                     export_options, run_export};
