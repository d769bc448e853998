#include "cli/terminal.h"

#include "base/signals.h"
#include "base/text.h"

#include <signal.h>
#include <stdio.h>

/* Moves to the start of the line, and erases it. */
#define ERASE_LINE "\r\033[K"

static volatile sig_atomic_t was_interrupted;

void
fw_show_progress(const char *text)
{
  static gboolean is_shown;

  if ((text || is_shown) && isatty(STDERR_FILENO))
    fprintf(stderr, ERASE_LINE "%s", text ? text : "");
  is_shown = text != NULL;
}

static void
on_interrupt(int number)
{
  /* A second Ctrl-C does not wait for the work to notice the first. */
  if (was_interrupted)
    fw_end_by_signal(number);
  was_interrupted = TRUE;
}

static gboolean
on_progress(double fraction, gpointer title)
{
  static int shown_percent = -1;
  int percent = (int)(100 * fraction);

  if (fraction >= 0 && percent != shown_percent) {
    g_autofree char *text = g_strdup_printf("%s %d%%", (const char *)title, percent);

    fw_show_progress(text);
    shown_percent = percent;
  }
  return !was_interrupted;
}

FwProgress
fw_terminal_progress(const char *title)
{
  struct sigaction action = {.sa_handler = on_interrupt};

  if (!fw_signal_was_ignored(SIGINT))
    sigaction(SIGINT, &action, NULL);
  if (!fw_signal_was_ignored(SIGTERM))
    sigaction(SIGTERM, &action, NULL);
  return (FwProgress){.report = on_progress, .data = (gpointer)title};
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

void
fw_say_note(const char *text)
{
  fw_say("%s %s", _("Note:"), text);
}

void
fw_say_warning(const char *text)
{
  fw_say("%s %s", _("Warning:"), text);
}
