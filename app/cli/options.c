#include "cli/options.h"

#include "base/text.h"
#include "cli/default-files.h"
#include "cli/terminal.h"
#include "filter/filter.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

/* getopt_long() returns a short option's letter. For a long option it is told to return this plus
 * the option's index, which is above every letter. */
#define FIRST_LONG_CODE 256

/* What getopt_long() returns besides. */
#define CODE_END (-1)
#define CODE_HELP 'h'
#define CODE_NO_VALUE ':'
#define CODE_UNKNOWN '?'

#define THOUSAND 1000

/* In getopt's terms. */
static int
argument_kind(const FwOption *option)
{
  if (!option->argument)
    return no_argument;
  if (option->argument[0] == '[')
    return optional_argument;
  return required_argument;
}

/* Such as "-o, --output FILE". */
static char *
spell_option(const FwOption *option)
{
  GString *text = g_string_new(NULL);

  if (option->letter)
    g_string_append_printf(text, "-%c, ", option->letter);
  else
    g_string_append(text, "    ");
  g_string_append_printf(text, "--%s", option->name);
  if (argument_kind(option) == required_argument)
    g_string_append_c(text, ' ');
  if (option->argument)
    g_string_append(text, option->argument);
  return g_string_free(text, FALSE);
}

/* The shell's completion reads the options and the names of the views from this. */
static void
print_help(const FwSubcommand *command)
{
  printf("%s flamewatch-cli %s %s\n\n", _("Usage:"), command->name, command->usage);
  printf("%s\n\n", _(command->help));
  for (const FwOption *option = command->options; option->name; option++) {
    g_autofree char *spelling = spell_option(option);
    g_autofree char *help = option->make_help ? option->make_help() : g_strdup(_(option->help));

    printf("  %-30s %s\n", spelling, help);
  }
}

/* The option that @word, such as "--fliter=x", is most likely a slip for; or NULL. */
static const char *
nearest_option(const FwSubcommand *command, const char *word)
{
  const char *after_dashes = word + strspn(word, "-");
  g_autofree char *name = g_strndup(after_dashes, strcspn(after_dashes, "="));
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);

  if (strlen(name) <= 1)
    return NULL;
  for (const FwOption *option = command->options; option->name; option++)
    g_ptr_array_add(names, (gpointer)option->name);
  return fw_nearest_word(name, (const char *const *)names->pdata);
}

/* For the option that getopt_long() has just refused. */
static void
set_unknown_option_error(const FwSubcommand *command, char **argv, GError **error)
{
  /* A letter may be one of several in its word, so only `optopt` says which it was. */
  gboolean is_letter = optopt > 0 && optopt < FIRST_LONG_CODE;
  g_autofree char *word = is_letter ? g_strdup_printf("-%c", optopt) : g_strdup(argv[optind - 1]);
  const char *nearest = nearest_option(command, word);

  if (nearest)
    g_set_error(error, FW_ERROR, FW_ERROR_INVALID, _("%s has no option “%s”. Did you mean “--%s”?"),
                command->name, word, nearest);
  else
    g_set_error(error, FW_ERROR, FW_ERROR_INVALID,
                _("%s has no option “%s”. “flamewatch-cli %s --help” lists them."), command->name,
                word, command->name);
}

static char *
make_short_options(const FwSubcommand *command)
{
  /* "+" stops at the first argument, and ":" leaves the error messages to us. */
  GString *letters = g_string_new(command->takes_command_line ? "+:h" : ":h");

  for (const FwOption *option = command->options; option->name; option++) {
    if (!option->letter)
      continue;
    g_string_append_c(letters, option->letter);
    if (option->argument)
      g_string_append_c(letters, ':');
  }
  return g_string_free(letters, FALSE);
}

static struct option *
make_long_options(const FwSubcommand *command)
{
  GArray *list = g_array_new(TRUE, TRUE, sizeof(struct option));
  struct option help = {.name = "help", .has_arg = no_argument, .val = CODE_HELP};

  for (int i = 0; command->options[i].name; i++) {
    struct option option = {
        .name = command->options[i].name,
        .has_arg = argument_kind(&command->options[i]),
        .val = FIRST_LONG_CODE + i,
    };

    g_array_append_val(list, option);
  }
  g_array_append_val(list, help);
  return (struct option *)g_array_free(list, FALSE);
}

static guint
index_of_code(const FwSubcommand *command, int code)
{
  guint index = 0;

  if (code >= FIRST_LONG_CODE)
    return code - FIRST_LONG_CODE;
  while (command->options[index].letter != code)
    index++;
  return index;
}

static gboolean
take_values(const FwSubcommand *command, guint option, char **argv, FwOptionFunc func,
            gpointer data, GError **error)
{
  if (!func(option, optarg, data, error))
    return FALSE;
  while (command->options[option].takes_list && argv[optind] && argv[optind][0] != '-')
    if (!func(option, argv[optind++], data, error))
      return FALSE;
  return TRUE;
}

char **
fw_parse_options(const FwSubcommand *command, int argc, char **argv, FwOptionFunc func,
                 gpointer data, GError **error)
{
  g_autofree char *short_options = make_short_options(command);
  g_autofree struct option *long_options = make_long_options(command);

  for (;;) {
    int code = getopt_long(argc, argv, short_options, long_options, NULL);

    switch (code) {
    case CODE_END:
      return argv + optind;
    case CODE_HELP:
      print_help(command);
      exit(EXIT_SUCCESS);
    case CODE_NO_VALUE:
      return fw_fail_null(error, FW_ERROR_INVALID,
                          _("%s needs a value. “flamewatch-cli %s --help” says which."),
                          argv[optind - 1], command->name);
    case CODE_UNKNOWN:
      set_unknown_option_error(command, argv, error);
      return NULL;
    default:
      if (!take_values(command, index_of_code(command, code), argv, func, data, error))
        return NULL;
    }
  }
}

const char *
fw_parse_options_and_file(const FwSubcommand *command, int argc, char **argv, FwOptionFunc func,
                          gpointer data, GError **error)
{
  char **arguments = fw_parse_options(command, argc, argv, func, data, error);

  if (!arguments)
    return NULL;
  if (!arguments[0] && command->has_default_session) {
    g_autofree char *newest = fw_newest_session();

    if (newest) {
      fw_say(_("This is “%s”, the newest session in this folder."), newest);
      return g_intern_string(newest);
    }
  }
  if (!arguments[0])
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("No file was named. Write: flamewatch-cli %s %s"), command->name,
                        command->usage);
  if (arguments[1])
    return fw_fail_null(
        error, FW_ERROR_INVALID,
        _("%s takes one file, so “%s” is too much. Put a filter or a name with spaces in quotes."),
        command->name, arguments[1]);
  return arguments[0];
}

gboolean
fw_keep_option(guint option, const char *value, gpointer values, GError **error)
{
  const char **kept = values;

  kept[option] = value ? value : "";
  return TRUE;
}

gboolean
fw_parse_number(const char *option, const char *text, guint64 least, guint64 most, guint64 *number,
                GError **error)
{
  g_autofree char *trimmed = g_strstrip(g_strdup(text));

  if (g_ascii_string_to_unsigned(trimmed, 10, least, most, number, NULL))
    return TRUE;
  return fw_fail(error, FW_ERROR_INVALID,
                 _("“%s” does not suit %s. Give a whole number from %llu to %llu."), text, option,
                 (unsigned long long)least, (unsigned long long)most);
}

gboolean
fw_parse_count(const char *option, const char *text, guint64 most, guint64 *count, GError **error)
{
  static const char prefixes[] = "kmg";
  g_autofree char *digits = g_strstrip(g_ascii_strdown(text, -1));
  char *last = *digits ? digits + strlen(digits) - 1 : digits;
  const char *prefix = *last ? strchr(prefixes, *last) : NULL;
  guint64 factor = 1;

  if (!prefix)
    return fw_parse_number(option, text, 1, most, count, error);
  for (const char *at = prefixes; at <= prefix; at++)
    factor *= THOUSAND;
  *last = '\0';
  if (!fw_parse_number(option, digits, 1, most / factor, count, NULL))
    return fw_parse_number(option, text, 1, most, count, error);
  *count *= factor;
  return TRUE;
}

gboolean
fw_parse_choice(const char *option, const char *text, const char *const *choices, guint *choice,
                GError **error)
{
  g_autofree char *trimmed = g_strstrip(g_strdup(text));
  g_autofree char *list = NULL;

  for (guint i = 0; choices[i]; i++) {
    if (g_ascii_strcasecmp(trimmed, choices[i]) == 0) {
      *choice = i;
      return TRUE;
    }
  }
  list = g_strjoinv(", ", (char **)choices);
  return fw_fail(error, FW_ERROR_INVALID, _("“%s” does not suit %s. Choose one of: %s."), text,
                 option, list);
}

void
fw_append_filter(char **filter, const char *text)
{
  g_autofree char *before = *filter;

  *filter = fw_filter_join(before, text);
}
