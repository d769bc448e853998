#include "cli/cli.h"
#include "client/download.h"
#include "naming/rename.h"

enum { OUTPUT, FORCE, SYSROOT, DEBUGINFOD, N_OPTIONS };

static const FwOption options[N_OPTIONS + 1] = {
    [OUTPUT] = {"output", 'o', "OUT", N_("The session to write; with --force it may be FILE")},
    [FORCE] = {"force", 0, NULL, N_("Replace OUT if it exists")},
    [SYSROOT] = {"sysroot", 0, "FOLDER", N_("Where the recorded machine’s binaries are")},
    [DEBUGINFOD] = {"debuginfod", 0, NULL, N_("Download from the servers in DEBUGINFOD_URLS")},
};

static int
run(int argc, char **argv, GError **error)
{
  const char *values[N_OPTIONS] = {NULL};
  const char *input = fw_only_argument(
      &fw_names_command,
      fw_parse_options(&fw_names_command, argc, argv, FALSE, fw_keep_option, values, error), error);
  FwProgress progress = fw_terminal_progress(_("Finding names…"));
  FwRenameResult result;

  if (input && !values[OUTPUT])
    return !fw_fail(error, FW_ERROR_INVALID, _("No output was named. Add -o FILE.flamewatch."));
  if (!input || (values[DEBUGINFOD] && !fw_download_servers(error)) ||
      !fw_rename(
          input, values[OUTPUT], values[FORCE] != NULL,
          &(FwRenameOptions){values[SYSROOT], values[DEBUGINFOD] ? fw_download : NULL, &progress},
          &result, error))
    return 1;
  fw_say(_("Wrote “%s”. Binaries with better names: %u; with frames still unnamed: %u."),
         values[OUTPUT], result.improved, result.unnamed);
  return 0;
}

const FwCommand fw_names_command = {
    "names", "FILE -o OUT [OPTION…]",
    N_("Give a session better names, from debug files that it lacked"), options, run};
