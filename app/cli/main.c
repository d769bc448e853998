/* flamewatch-cli: everything that the window does, without a display. */
#include "base/signals.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#include <stdio.h>

/* For a mistake in the options or in a filter. */
#define EXIT_USAGE 2

/* A filter's error has a message, the filter, and a marker under the place. */
#define FILTER_ERROR_LINES 3

static const FwSubcommand *const commands[] = {
    &fw_record_command, &fw_import_command, &fw_report_command, &fw_export_command,
    &fw_diff_command,   &fw_names_command,  &fw_events_command, &fw_doctor_command};

static void
print_usage(FILE *out)
{
  fprintf(out, "%s flamewatch-cli COMMAND [OPTION…]\n\n", _("Usage:"));
  for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
    fprintf(out, "  %-8s %s\n", commands[i]->name, _(commands[i]->help));
  fprintf(out, "\n%s\n", _("“flamewatch-cli COMMAND --help” lists a command’s options."));
}

static const FwSubcommand *
find_command(const char *word, GError **error)
{
  const char *names[G_N_ELEMENTS(commands) + 1] = {0};
  guint choice;

  for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
    names[i] = commands[i]->name;
  if (!fw_parse_choice("COMMAND", word, names, &choice, error))
    return NULL;
  return commands[choice];
}

static int
run(int argc, char **argv, GError **error)
{
  static const char *const help_words[] = {"--help", "-h", "help", NULL};
  const FwSubcommand *command;

  if (argc < 2) {
    print_usage(stderr);
    return EXIT_USAGE;
  }
  if (g_strv_contains(help_words, argv[1])) {
    print_usage(stdout);
    return EXIT_SUCCESS;
  }
  if (strcmp(argv[1], "--version") == 0) {
    printf("flamewatch-cli %s\n", FW_VERSION);
    return EXIT_SUCCESS;
  }
  command = find_command(argv[1], error);
  if (!command)
    return EXIT_FAILURE;
  return command->run(argc - 1, argv + 1, error);
}

/* Only a filter's error is meant to have several lines. In any other, a line end is part of a name,
 * and fw_say() escapes it. */
static void
print_error(const GError *error)
{
  int max_lines = error->code == FW_ERROR_FILTER ? FILTER_ERROR_LINES : 1;
  g_auto(GStrv) lines = g_strsplit(error->message, "\n", max_lines);

  for (guint i = 0; lines[i]; i++)
    fw_say("%s%s", i == 0 ? "flamewatch-cli: " : "", lines[i]);
}

int
main(int argc, char **argv)
{
  g_autoptr(GError) error = NULL;
  int status;

  fw_signals_init();
  fw_init_locale();
  status = run(argc, argv, &error);
  if (!error && (fflush(stdout) != 0 || ferror(stdout)))
    g_set_error(&error, FW_ERROR, FW_ERROR_OUTPUT,
                _("Standard output cannot be written: %s. Send it somewhere with room."),
                g_strerror(errno));
  if (!error)
    return status;
  print_error(error);
  if (error->code == FW_ERROR_INVALID || error->code == FW_ERROR_FILTER)
    return EXIT_USAGE;
  return EXIT_FAILURE;
}
