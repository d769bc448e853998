#include "ui/record/command-line.h"

#include "client/launch.h"

/* Replaces "~" or a leading "~/". Another user's home, as in "~name", is left as it is. */
static void
expand_home(char **path)
{
  char *expanded;

  if (strcmp(*path, "~") != 0 && !g_str_has_prefix(*path, "~/"))
    return;
  expanded = g_strconcat(g_get_home_dir(), *path + strlen("~"), NULL);
  g_free(*path);
  *path = expanded;
}

static gboolean
split_words(const char *text, char ***words, GError **error)
{
  if (g_shell_parse_argv(text, NULL, words, NULL))
    return TRUE;
  return fw_fail(error, FW_ERROR_INVALID,
                 _("“%s” has a quote that is not closed. Close it, or put a backslash before it."),
                 text);
}

static gboolean
needs_shell(char *const *words)
{
  static const char *const operators[] = {"|", "||", "&&", "&",    ";", "<",
                                          ">", ">>", "2>", "2>&1", NULL};

  for (guint i = 0; words[i]; i++) {
    if (g_strv_contains(operators, words[i]))
      return TRUE;
  }
  return FALSE;
}

gboolean
fw_plan_set_typed_command(FwPlan *plan, const char *command, const char *folder,
                          const char *environment, GError **error)
{
  g_autofree char *program = NULL;

  if (!split_words(command, &plan->argv, error))
    return FALSE;
  if (environment && !split_words(environment, &plan->environment, error))
    return FALSE;
  if (folder) {
    plan->folder = g_strdup(folder);
    expand_home(&plan->folder);
  }

  if (needs_shell(plan->argv)) {
    const char *shell_words[] = {"/bin/sh", "-c", command, NULL};

    g_strfreev(plan->argv);
    plan->argv = g_strdupv((char **)shell_words);
  } else {
    for (guint i = 0; plan->argv[i]; i++)
      expand_home(&plan->argv[i]);
  }

  program = fw_launch_find(plan->argv[0], plan->folder, plan->environment, error);
  return program != NULL;
}

char *
fw_command_quote_path(const char *path)
{
  if (strpbrk(path, " '\"\\#"))
    return g_shell_quote(path);
  return g_strdup(path);
}
