/* flamewatch-cli: everything that the window does, without a display. */
#include "base/text.h"
#include "cli/cli.h"

#include <signal.h>

static const FwCommand *const commands[] = {
    &fw_record_command, &fw_import_command, &fw_report_command, &fw_export_command,
    &fw_diff_command,   &fw_names_command,  &fw_events_command, &fw_doctor_command};

void
fw_show_progress(const char *text)
{
  static gboolean is_shown;

  if ((text || is_shown) && isatty(STDERR_FILENO))
    fprintf(stderr, "\r\033[K%s", text ? text : "");
  is_shown = text != NULL;
}

static volatile sig_atomic_t was_interrupted;

static void
on_interrupt(int number)
{
  was_interrupted = TRUE;
}

static gboolean
on_progress(double fraction, gpointer title)
{
  static int shown = -1;
  g_autofree char *text = NULL;

  if (fraction >= 0 && (int)(100 * fraction) != shown)
    fw_show_progress(text =
                         g_strdup_printf("%s %d%%", (char *)title, shown = (int)(100 * fraction)));
  return !was_interrupted;
}

FwProgress
fw_terminal_progress(const char *title)
{
  struct sigaction once = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND};

  sigaction(SIGINT, &once, NULL);
  sigaction(SIGTERM, &once, NULL);
  return (FwProgress){on_progress, (gpointer)title};
}

void
fw_say(const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *printable = NULL;
  va_list args;

  va_start(args, format);
  text = g_strdup_vprintf(format, args);
  va_end(args);
  printable = fw_printable(text);
  fw_show_progress(NULL);
  fprintf(stderr, "%s\n", printable);
}

static void
print_usage(FILE *out)
{
  fprintf(out, "%s flamewatch-cli COMMAND [OPTION…]\n\n", _("Usage:"));
  for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
    fprintf(out, "  %-8s %s\n", commands[i]->name, _(commands[i]->help));
  fprintf(out, "\n%s\n", _("“flamewatch-cli COMMAND --help” lists a command’s options."));
}

static int
run(int argc, char **argv, GError **error)
{
  const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
  guint choice;

  if (argc < 2 || g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
    print_usage(argc < 2 ? stderr : stdout);
    return argc < 2 ? 2 : 0;
  }
  if (strcmp(argv[1], "--version") == 0)
    return printf("flamewatch-cli %s\n", FW_VERSION) < 0;
  for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
    names[i] = commands[i]->name;
  return fw_parse_choice("COMMAND", argv[1], names, &choice, error)
             ? commands[choice]->run(argc - 1, argv + 1, error)
             : 1;
}

int
main(int argc, char **argv)
{
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) lines = NULL;
  int status;

  fw_init_locale();
  status = run(argc, argv, &error);
  if (!error && (fflush(stdout) != 0 || ferror(stdout)))
    g_set_error(&error, FW_ERROR, FW_ERROR_OUTPUT,
                _("Standard output cannot be written: %s. Send it somewhere with room."),
                g_strerror(errno));
  if (!error)
    return status;
  /* Only a filter's error has more lines, which point at the place. */
  lines = g_strsplit(error->message, "\n", error->code == FW_ERROR_FILTER ? 3 : 1);
  for (guint i = 0; lines[i]; i++)
    fw_say("%s%s", i ? "" : "flamewatch-cli: ", lines[i]);
  return error->code == FW_ERROR_INVALID || error->code == FW_ERROR_FILTER ? 2 : 1;
}
