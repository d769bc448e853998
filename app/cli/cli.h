/* What the subcommands share. Results go to standard output, all else to standard error. */
#pragma once

#include "base/base.h"

#include <stdio.h>

typedef struct {
  const char *name;
  char letter;          /* or 0 */
  const char *argument; /* its name in the help; NULL if it takes none */
  const char *help;     /* untranslated */
} FwOption;

typedef struct {
  const char *name;
  const char *usage;
  const char *help;        /* untranslated */
  const FwOption *options; /* ends with a NULL name */
  /* Returns an exit status, and sets @error if that is its own failure. */
  int (*run)(int argc, char **argv, GError **error);
} FwCommand;

extern const FwCommand fw_record_command, fw_import_command, fw_report_command, fw_export_command,
    fw_diff_command, fw_names_command, fw_events_command, fw_doctor_command;

/* Gets the index of each option in turn. */
typedef gboolean (*FwOptionFunc)(guint option, const char *value, gpointer data, GError **error);

/* One that only puts each value, or "", into an array of text. */
gboolean fw_keep_option(guint option, const char *value, gpointer values, GError **error);

/* Returns the arguments that are not options. With @stop_at_first, all from the first of them on.
 * For --help it prints the help and exits. */
char **fw_parse_options(const FwCommand *command, int argc, char **argv, gboolean stop_at_first,
                        FwOptionFunc func, gpointer data, GError **error);

/* The one file that @arguments must name. */
const char *fw_only_argument(const FwCommand *command, char **arguments, GError **error);

gboolean fw_parse_number(const char *option, const char *text, guint64 least, guint64 most,
                         guint64 *number, GError **error);
gboolean fw_parse_choice(const char *option, const char *text, const char *const *choices,
                         guint *choice, GError **error);

/* A printable line on standard error. */
void fw_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line on standard error that the next one replaces; only on a terminal. NULL removes it. */
void fw_show_progress(const char *text);

/* Shows @title and a percentage that way. From now on, Ctrl-C cancels the work that reports to it.
 */
FwProgress fw_terminal_progress(const char *title);
