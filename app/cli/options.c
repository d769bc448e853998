#include "base/text.h"
#include "cli/cli.h"

#include <getopt.h>
#include <stdlib.h>

#define FIRST_LONG 256

static void
print_help(const FwCommand *command)
{
  printf("%s flamewatch-cli %s %s\n\n%s\n\n", _("Usage:"), command->name, command->usage,
         _(command->help));
  for (const FwOption *option = command->options; option->name; option++) {
    g_autofree char *spelling =
        g_strdup_printf("%c%c%c --%s%s%s", option->letter ? '-' : ' ',
                        option->letter ? option->letter : ' ', option->letter ? ',' : ' ',
                        option->name, option->argument && option->argument[0] == '[' ? "" : " ",
                        option->argument ? option->argument : "");

    printf("  %-30s %s\n", spelling, _(option->help));
  }
}

static char **
fail_unknown(const FwCommand *command, const char *word, GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(16, NULL, TRUE);
  g_autofree char *name =
      g_strndup(word + strspn(word, "-"), strcspn(word + strspn(word, "-"), "="));
  const char *nearest;

  for (const FwOption *option = command->options; option->name; option++)
    g_ptr_array_add(names, (gpointer)option->name);
  nearest = strlen(name) > 1 ? fw_nearest_word(name, (const char *const *)names->pdata) : NULL;
  if (nearest)
    return fw_fail_null(error, FW_ERROR_INVALID, _("%s has no option “%s”. Did you mean “--%s”?"),
                        command->name, word, nearest);
  return fw_fail_null(error, FW_ERROR_INVALID,
                      _("%s has no option “%s”. “flamewatch-cli %s --help” lists them."),
                      command->name, word, command->name);
}

char **
fw_parse_options(const FwCommand *command, int argc, char **argv, gboolean stop_at_first,
                 FwOptionFunc func, gpointer data, GError **error)
{
  g_autoptr(GArray) long_options = g_array_new(TRUE, TRUE, sizeof(struct option));
  g_autoptr(GString) letters = g_string_new(stop_at_first ? "+:h" : ":h");
  const FwOption *options = command->options;

  for (int i = 0; options[i].name; i++) {
    /* In brackets, an argument is optional. */
    int has_argument = !options[i].argument            ? no_argument
                       : options[i].argument[0] == '[' ? optional_argument
                                                       : required_argument;

    g_array_append_vals(long_options,
                        &(struct option){options[i].name, has_argument, NULL, FIRST_LONG + i}, 1);
    if (options[i].letter)
      g_string_append_printf(letters, "%c%s", options[i].letter, has_argument ? ":" : "");
  }
  g_array_append_vals(long_options, &(struct option){"help", no_argument, NULL, 'h'}, 1);
  for (int code; (code = getopt_long(argc, argv, letters->str, (struct option *)long_options->data,
                                     NULL)) != -1;) {
    int index = 0;

    if (code == 'h') {
      print_help(command);
      exit(0);
    }
    if (code == ':')
      return fw_fail_null(error, FW_ERROR_INVALID,
                          _("%s needs a value. “flamewatch-cli %s --help” says which."),
                          argv[optind - 1], command->name);
    if (code == '?')
      return fail_unknown(command,
                          optopt > 0 && optopt < FIRST_LONG ? (char[]){'-', (char)optopt, 0}
                                                            : argv[optind - 1],
                          error);
    while (code != FIRST_LONG + index && code != options[index].letter)
      index++;
    if (!func(index, optarg, data, error))
      return NULL;
  }
  return argv + optind;
}

gboolean
fw_keep_option(guint option, const char *value, gpointer values, GError **error)
{
  ((const char **)values)[option] = value ? value : "";
  return TRUE;
}

const char *
fw_only_argument(const FwCommand *command, char **arguments, GError **error)
{
  if (arguments && arguments[0] && arguments[1])
    return fw_fail_null(
        error, FW_ERROR_INVALID,
        _("%s takes one file, so “%s” is too much. Put a filter or a name with spaces in quotes."),
        command->name, arguments[1]);
  if (arguments && !arguments[0])
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("No file was named. Write: flamewatch-cli %s %s"), command->name,
                        command->usage);
  return arguments ? arguments[0] : NULL;
}

gboolean
fw_parse_number(const char *option, const char *text, guint64 least, guint64 most, guint64 *number,
                GError **error)
{
  g_autofree char *trimmed = g_strstrip(g_strdup(text));

  return g_ascii_string_to_unsigned(trimmed, 10, least, most, number, NULL) ||
         fw_fail(error, FW_ERROR_INVALID,
                 _("“%s” does not suit %s. Give a whole number from %llu to %llu."), text, option,
                 (unsigned long long)least, (unsigned long long)most);
}

gboolean
fw_parse_choice(const char *option, const char *text, const char *const *choices, guint *choice,
                GError **error)
{
  g_autofree char *trimmed = g_strstrip(g_strdup(text));
  g_autofree char *list = g_strjoinv(", ", (char **)choices);

  for (*choice = 0; choices[*choice]; ++*choice)
    if (g_ascii_strcasecmp(trimmed, choices[*choice]) == 0)
      return TRUE;
  return fw_fail(error, FW_ERROR_INVALID, _("“%s” does not suit %s. Choose one of: %s."), text,
                 option, list);
}
