#include "cli/sessions.h"

#include "analysis/calls/changes.h"
#include "analysis/heap/measure.h"
#include "analysis/select/match.h"
#include "analysis/summary/summary.h"
#include "analysis/waits/idle.h"
#include "base/output.h"
#include "cli/terminal.h"
#include "cli/transform-options.h"
#include "import/import.h"
#include "session/session.h"

void
fw_query_clear(FwQuery *query)
{
  g_clear_pointer(&query->filter, g_free);
  g_clear_pointer(&query->transforms, fw_transforms_unref);
}

static const FwEvent *
find_heap(const FwQuery *query, const FwProfile *profile, GError **error)
{
  if (profile->is_summed)
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("“%s” has imported sums, and no single blocks to measure. In place of "
                          "--measure, choose an event, such as -e alloc_space."),
                        query->path);
  if (!profile->heap)
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("“%s” has no allocations to measure. Record with --heap, or leave out "
                          "--measure."),
                        query->path);
  if (query->event && fw_profile_find_event(profile, query->event, NULL) != profile->heap)
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("--measure is for the event heap. Leave out --event, or --measure."));
  return profile->heap;
}

/* Leaves @event alone if the query leaves the choice open. */
static gboolean
find_event(const FwQuery *query, const FwProfile *profile, const FwEvent **event, GError **error)
{
  if (query->has_measure)
    *event = find_heap(query, profile, error);
  else if (query->event)
    *event = fw_profile_find_event(profile, query->event, error);
  else if (query->comparable_with)
    *event = fw_comparable_event(profile, query->comparable_with, error);
  else
    return TRUE;
  return *event != NULL;
}

/* Adds the clause that hides idle waits to @filter, and says what it is. */
static gboolean
hide_idle(const FwQuery *query, const FwProfile *profile, FwFilter **filter, GError **error)
{
  g_autofree char *clause = fw_idle_clause(profile);
  g_autofree char *joined = NULL;

  if (!profile->waits)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This session has no waits, so none can be hidden. Record with --waits, or "
                     "leave out --hide-idle."));
  if (!clause) {
    fw_say(_("No wait is idle."));
    return TRUE;
  }
  fw_say(_("Idle waits are hidden by: %s"), clause);
  joined = fw_filter_join(query->filter, clause);
  fw_filter_free(*filter);
  *filter = fw_filter_parse_marked(joined, error);
  return *filter != NULL;
}

/* Of a session that is too large, only what the filter picks is loaded. */
static FwProfile *
load(const FwQuery *query, const FwFilter *filter, GError **error)
{
  g_autoptr(GError) failure = NULL;
  FwProfile *whole = fw_session_load(query->path, NULL, &failure);
  FwSessionPart part = {
      .match = fw_match_any_filter, .filter = filter, .filter_text = query->filter};

  if (whole)
    return whole;
  if (query->filter && g_error_matches(failure, FW_ERROR, FW_ERROR_TOO_LARGE))
    return fw_session_load_part(query->path, &part, NULL, error);
  g_propagate_error(error, g_steal_pointer(&failure));
  return NULL;
}

static gboolean
refuse_other_format(const char *path, GError **error)
{
  static const char *const titles[] = {
      [FW_IMPORT_PERF] = N_("a perf.data file"),
      [FW_IMPORT_PPROF] = N_("a pprof profile"),
      [FW_IMPORT_FOLDED] = N_("a file of folded stacks"),
  };
  FwImportFormat format = fw_import_recognise(path);

  if (format == FW_IMPORT_NONE)
    return TRUE;
  return fw_fail(error, FW_ERROR_FORMAT,
                 _("“%s” is %s, not a session. Make one from it with “flamewatch-cli import %s -o "
                   "FILE.flamewatch”."),
                 path, _(titles[format]), path);
}

FwSelection *
fw_open_selection(const FwQuery *query, GError **error)
{
  g_autoptr(FwFilter) filter = fw_filter_parse_marked(query->filter ? query->filter : "", error);
  g_autoptr(FwProfile) profile = NULL;
  const FwEvent *event = NULL;
  FwSelection *selection;

  if (!filter)
    return NULL;
  if (!refuse_other_format(query->path, error))
    return NULL;
  profile = load(query, filter, error);
  if (!profile || !find_event(query, profile, &event, error))
    return NULL;
  if (query->hides_idle && !hide_idle(query, profile, &filter, error))
    return NULL;
  selection = fw_selection_new(profile, filter, event);
  fw_selection_transform(selection, query->transforms);
  return selection;
}

FwSelection *
fw_select_for_export(FwExport *export, const FwQuery *query, FwSelection *selection, GError **error)
{
  g_autofree char *source = NULL;
  g_autofree char *qualification = NULL;
  g_autoptr(FwSelection) measured = NULL;
  FwSelection *chosen;

  if (!fw_check_transforms(export->view, selection, error))
    return NULL;
  export->options.only_this_event = query->event != NULL;
  export->options.measure = query->measure;
  if (query->has_measure && !export->view->shows_all_measures)
    measured = fw_heap_measure(selection, query->measure);
  chosen = fw_view_select(export->view, measured ? measured : selection, &export->options, error);
  if (!chosen)
    return NULL;
  source = fw_view_describe_source(export->view, chosen);
  if (source)
    fw_say("%s", source);
  if (measured) {
    g_autofree char *description = fw_selection_describe(measured);

    fw_say("%s", description);
  }
  if (measured && query->measure == FW_MEASURE_PEAK)
    fw_say(_("Filter: %s"), measured->filter);
  qualification = fw_selection_qualify(chosen);
  if (qualification)
    fw_say("%s", qualification);
  return chosen;
}

void
fw_print_warnings(const FwSelection *selection)
{
  g_autoptr(GPtrArray) warnings = fw_selection_warnings(selection);

  if (selection->n_samples == 0)
    g_ptr_array_add(warnings, fw_selection_why_empty(selection));
  for (guint i = 0; i < warnings->len; i++)
    fw_say_warning(warnings->pdata[i]);
}

/* A name such as /dev/stdout or a shell's >(…) cannot be replaced by renaming. */
static gboolean
is_stream(const char *path)
{
  if (g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/"))
    return TRUE;
  return g_file_test(path, G_FILE_TEST_EXISTS) &&
         !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
}

static gboolean
write_to_stream(const FwExport *export, FwSelection *selection, const char *path, GError **error)
{
  if (strcmp(path, "/dev/stdout") != 0 && !freopen(path, "a", stdout))
    return fw_fail_output(path, error);
  if (!fw_export_write(export, selection, stdout, error))
    return FALSE;
  if (fflush(stdout) != 0 || ferror(stdout))
    return fw_fail_output(path, error);
  return TRUE;
}

gboolean
fw_write_output(const FwExport *export, FwSelection *selection, const char *session,
                const char *output, gboolean replace, GError **error)
{
  /* main() reports a failure to write standard output. */
  if (strcmp(output, "-") == 0)
    return fw_export_write(export, selection, stdout, error);
  if (is_stream(output))
    return write_to_stream(export, selection, output, error);
  return fw_export_save(export, selection, session, output, replace, error);
}
