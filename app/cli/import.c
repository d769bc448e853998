#include "import/import.h"

#include "base/text.h"
#include "cli/cli.h"

#include <signal.h>

enum { OUTPUT, FORCE, SYSROOT, KALLSYMS, N_OPTIONS };

static const FwOption options[N_OPTIONS + 1] = {
    [OUTPUT] = {"output", 'o', "FILE", N_("The session to write")},
    [FORCE] = {"force", 0, NULL, N_("Replace FILE if it exists")},
    [SYSROOT] = {"sysroot", 0, "FOLDER", N_("Where the recorded machine’s binaries are")},
    [KALLSYMS] = {"kallsyms", 0, "FILE", N_("A copy of its /proc/kallsyms")},
};

static int
run(int argc, char **argv, GError **error)
{
  const char *values[N_OPTIONS] = {NULL};
  const char *input = fw_only_argument(
      &fw_import_command,
      fw_parse_options(&fw_import_command, argc, argv, FALSE, fw_keep_option, values, error),
      error);
  FwProgress progress = fw_terminal_progress(_("Importing…"));
  g_auto(FwImportResult) result = {0};
  g_autofree char *kept = NULL;
  g_autofree char *lost = NULL;

  if (input && !values[OUTPUT])
    g_set_error(error, FW_ERROR, FW_ERROR_INVALID,
                _("No output was named. Add -o FILE.flamewatch."));
  if (!input || !values[OUTPUT])
    return 1;
  /* Ctrl-C ends the perf that writes to a pipe, and what it wrote until then is still wanted. */
  if (strcmp(input, "-") == 0 && !isatty(STDIN_FILENO))
    signal(SIGINT, SIG_IGN);
  if (!fw_import(input, values[OUTPUT], values[FORCE] != NULL,
                 &(FwImportOptions){values[SYSROOT], values[KALLSYMS], &progress}, &result, error))
    return 1;
  if (result.damage)
    fw_say("%s %s", _("Warning:"), result.damage);
  for (guint i = 0; i < result.notes->len; i++)
    fw_say("%s %s", _("Note:"), (char *)result.notes->pdata[i]);
  kept = fw_format_count(result.counts.kept);
  lost = fw_format_count(result.counts.lost);
  fw_say(_("Imported %s samples to “%s”; perf had lost %s."), kept, values[OUTPUT], lost);
  return 0;
}

const FwCommand fw_import_command = {
    "import", "PERF_DATA -o FILE [OPTION…]",
    N_("Make a session from a perf.data file, or with “-” from a pipe"), options, run};
