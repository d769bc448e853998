/* Describes a subcommand, parses its options and prints its help. Only the main thread. */
#pragma once

#include "base/base.h"

typedef struct {
  const char *name;
  char letter; /* or 0 */
  /* What the help calls its value, in brackets if the value is optional. NULL if it takes none. */
  const char *argument;
  const char *help;         /* untranslated */
  gboolean takes_list;      /* the arguments that follow its value are further values */
  char *(*make_help)(void); /* in place of @help, for a text that lists what a table has */
} FwOption;

typedef struct {
  const char *name;
  const char *usage;
  const char *help;        /* untranslated */
  const FwOption *options; /* ends with a NULL name */
  /* Its first argument starts another program's command line, so no options follow that. */
  gboolean takes_command_line;
  gboolean has_default_session; /* without a file, it takes the newest in the current folder */
  /* Returns an exit status. It sets @error if it failed itself, and not a program that it ran. */
  int (*run)(int argc, char **argv, GError **error);
} FwSubcommand;

/* Is called for each option in turn, with its index in the command's options. */
typedef gboolean (*FwOptionFunc)(guint option, const char *value, gpointer data, GError **error);

/* An FwOptionFunc that stores each value in the array @values, and "" for an option without one. */
gboolean fw_keep_option(guint option, const char *value, gpointer values, GError **error);

/* Returns the arguments that are not options, which are a part of @argv. For --help, it prints the
 * help and exits. */
char **fw_parse_options(const FwSubcommand *command, int argc, char **argv, FwOptionFunc func,
                        gpointer data, GError **error);

/* The same for a command that takes exactly one file, which it returns. */
const char *fw_parse_options_and_file(const FwSubcommand *command, int argc, char **argv,
                                      FwOptionFunc func, gpointer data, GError **error);

/* These read the value @text of @option, whose name is only for the error. */
gboolean fw_parse_number(const char *option, const char *text, guint64 least, guint64 most,
                         guint64 *number, GError **error);
gboolean fw_parse_choice(const char *option, const char *text, const char *const *choices,
                         guint *choice, GError **error);

/* Adds @text to the clauses in @filter, which may point to NULL. */
void fw_append_filter(char **filter, const char *text);

/* A number from 1 to @most, which may end in k, M or G for powers of 1000. */
gboolean fw_parse_count(const char *option, const char *text, guint64 most, guint64 *count,
                        GError **error);
