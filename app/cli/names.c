/* `names`: writes a copy of a session with better names. */
#include "cli/commands.h"
#include "cli/terminal.h"
#include "client/download.h"
#include "naming/rename.h"

enum { OUTPUT, FORCE, SYSROOT, DEBUGINFOD, N_OPTIONS };

static const FwOption options[N_OPTIONS + 1] = {
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .argument = "OUT",
                .help = N_("The session to write; with --force it may be FILE")},
    [FORCE] = {.name = "force", .help = N_("Replace OUT if it exists")},
    [SYSROOT] = {.name = "sysroot",
                 .argument = "FOLDER",
                 .help = N_("Where the recorded machine’s binaries are")},
    [DEBUGINFOD] = {.name = "debuginfod",
                    .help = N_("Download from the servers in DEBUGINFOD_URLS")},
};

static gboolean
find_names(const char *input, const char *const *values, GError **error)
{
  FwProgress progress = fw_terminal_progress(_("Finding names…"));
  FwRenameOptions rename_options = {.sysroot = values[SYSROOT], .progress = &progress};
  FwRenameResult result;

  if (!values[OUTPUT])
    return fw_fail(error, FW_ERROR_INVALID, _("No output was named. Add -o FILE.flamewatch."));
  if (values[DEBUGINFOD]) {
    if (!fw_download_servers(error))
      return FALSE;
    rename_options.fetch = fw_download;
  }
  if (!fw_rename(input, values[OUTPUT], values[FORCE] != NULL, &rename_options, &result, error))
    return FALSE;
  fw_say(_("Wrote “%s”. Binaries with better names: %u; with frames still unnamed: %u."),
         values[OUTPUT], result.improved, result.unnamed);
  return TRUE;
}

static int
run(int argc, char **argv, GError **error)
{
  const char *values[N_OPTIONS] = {0};
  const char *input =
      fw_parse_options_and_file(&fw_names_command, argc, argv, fw_keep_option, values, error);

  if (!input || !find_names(input, values, error))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}

const FwSubcommand fw_names_command = {
    .name = "names",
    .usage = "FILE -o OUT [OPTION…]",
    .help = N_("Give a session better names, from debug files that it lacked"),
    .options = options,
    .run = run,
};
