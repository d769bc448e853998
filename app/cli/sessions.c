#include "cli/sessions.h"

#include "analysis/calls/changes.h"
#include "analysis/summary/summary.h"
#include "base/output.h"
#include "cli/cli.h"
#include "import/import.h"
#include "session/session.h"

FwSelection *
fw_open_selection(const char *path, const char *text, const char *name, const FwEvent *like,
                  GError **error)
{
  g_autoptr(FwFilter) filter = fw_filter_parse_marked(text ? text : "", error);
  g_autoptr(FwProfile) profile = NULL;
  const FwEvent *event = NULL;

  if (filter && fw_is_perf_data(path))
    return fw_fail_null(error, FW_ERROR_FORMAT,
                        _("“%s” is a perf.data file, not a session. Make one from it with "
                          "“flamewatch-cli import”."),
                        path);
  if (!filter || !(profile = fw_session_load(path, NULL, error)) ||
      ((name || like) && !(event = name ? fw_profile_find_event(profile, name, error)
                                        : fw_comparable_event(profile, like, error))))
    return NULL;
  return fw_selection_new(profile, filter, event);
}

void
fw_print_warnings(const FwSelection *selection)
{
  g_autoptr(GPtrArray) warnings = fw_selection_warnings(selection);

  if (selection->n_samples == 0)
    g_ptr_array_add(warnings, fw_selection_why_empty(selection));
  for (guint i = 0; i < warnings->len; i++)
    fw_say("%s %s", _("Warning:"), (char *)warnings->pdata[i]);
}

/* A name such as /dev/stdout or a shell's >(…) cannot be replaced by renaming. */
static gboolean
is_stream(const char *path)
{
  return g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
         (g_file_test(path, G_FILE_TEST_EXISTS) &&
          !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

gboolean
fw_write_output(const FwExport *export, FwSelection *selection, const char *session,
                const char *output, gboolean replace, GError **error)
{
  if (strcmp(output, "-") != 0 && !is_stream(output))
    return fw_export_save(export, selection, session, output, replace, error);
  if (is_stream(output) && strcmp(output, "/dev/stdout") != 0 && !freopen(output, "a", stdout))
    return fw_fail_output(output, error);
  fw_export_write(export, selection, stdout);
  return !is_stream(output) || (fflush(stdout) == 0 && !ferror(stdout)) ||
         fw_fail_output(output, error);
}
