/* `import`: makes a session from another tool's file. */
#include "import/import.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#include <signal.h>

enum { OUTPUT, FORCE, SYSROOT, KALLSYMS, NO_CODE, N_OPTIONS };

static const FwOption options[N_OPTIONS + 1] = {
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .argument = "FILE",
                .help = N_("The session to write")},
    [FORCE] = {.name = "force", .help = N_("Replace FILE if it exists")},
    [SYSROOT] = {.name = "sysroot",
                 .argument = "FOLDER",
                 .help = N_("Where the recorded machine’s binaries are")},
    [KALLSYMS] = {.name = "kallsyms",
                  .argument = "FILE",
                  .help = N_("A copy of its /proc/kallsyms")},
    [NO_CODE] = {.name = "no-code", .help = N_("Keep no machine code in the session")},
};

static void
print_result(const FwImportResult *result, const char *output)
{
  g_autofree char *kept = fw_format_count(result->counts.kept);
  g_autofree char *lost = fw_format_count(result->counts.lost);

  if (result->damage)
    fw_say_warning(result->damage);
  for (guint i = 0; i < result->notes->len; i++)
    fw_say_note(result->notes->pdata[i]);
  if (result->is_summed)
    fw_say(ngettext("Imported %s sum of a stack to “%s”.", "Imported %s sums of stacks to “%s”.",
                    result->counts.kept),
           kept, output);
  else
    fw_say(_("Imported %s samples to “%s”; perf had lost %s."), kept, output, lost);
}

static gboolean
import_file(const char *input, const char *const *values, GError **error)
{
  FwProgress progress = fw_terminal_progress(_("Importing…"));
  FwImportOptions import_options = {
      .sysroot = values[SYSROOT],
      .kallsyms = values[KALLSYMS],
      .omits_code = values[NO_CODE] != NULL,
      .progress = &progress,
  };
  g_auto(FwImportResult) result = {0};

  if (!values[OUTPUT])
    return fw_fail(error, FW_ERROR_INVALID, _("No output was named. Add -o FILE.flamewatch."));
  /* Ctrl-C ends the perf that writes to a pipe, and what it wrote until then is still wanted. */
  if (strcmp(input, "-") == 0 && !isatty(STDIN_FILENO))
    signal(SIGINT, SIG_IGN);
  if (!fw_import(input, values[OUTPUT], values[FORCE] != NULL, &import_options, &result, error))
    return FALSE;
  print_result(&result, values[OUTPUT]);
  return TRUE;
}

static int
run(int argc, char **argv, GError **error)
{
  const char *values[N_OPTIONS] = {0};
  const char *input =
      fw_parse_options_and_file(&fw_import_command, argc, argv, fw_keep_option, values, error);

  if (!input || !import_file(input, values, error))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}

const FwSubcommand fw_import_command = {
    .name = "import",
    .usage = "INPUT -o FILE [OPTION…]",
    .help = N_("Make a session from perf.data, pprof or folded stacks; “-” reads a pipe"),
    .options = options,
    .run = run,
};
