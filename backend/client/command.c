#include "client/command.h"

#include <glib-unix.h>
#include <sys/pidfd.h>

#define TERMINATE_WAIT_MS 3000
#define SHELL_SPECIALS " \t\n'\"\\$`*?;&|<>()#"

struct FwCommand {
  FwLaunch *launch;
  GSource *end_source; /* NULL until it runs */
  FwCommandEndFunc on_end;
  gpointer data;
};

static FwCommand *
hold(const FwLaunchOptions *options, GError **error)
{
  FwLaunch *launch = fw_launch_hold(options, error);
  FwCommand *command;

  if (!launch)
    return NULL;
  command = g_new0(FwCommand, 1);
  command->launch = launch;
  return command;
}

/* @first may be NULL. */
static GStrv
concatenate(char **first, const char **second)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  if (first)
    g_strv_builder_addv(builder, (const char **)first);
  g_strv_builder_addv(builder, second);
  return g_strv_builder_end(builder);
}

FwCommand *
fw_command_hold(const FwPlan *plan, char **variables, GError **error)
{
  const char *none[] = {NULL};
  g_auto(GStrv) environment =
      concatenate(plan->environment, variables ? (const char **)variables : none);
  FwLaunchOptions options = {
      .argv = plan->argv,
      .folder = plan->folder,
      .environment = environment,
      .output_fd = plan->terminal_fd,
      .inherited_fd = -1,
  };

  return hold(&options, error);
}

FwCommand *
fw_command_hold_wrapped(const FwPlan *plan, const FwWrapper *wrapper, GError **error)
{
  const char *variables[] = {wrapper->variable, NULL};
  g_auto(GStrv) argv = concatenate(wrapper->arguments, (const char **)plan->argv);
  g_auto(GStrv) environment = concatenate(plan->environment, variables);
  FwLaunchOptions options = {
      .argv = argv,
      .folder = plan->folder,
      .environment = environment,
      .output_fd = plan->terminal_fd,
      .inherited_fd = wrapper->inherited_fd,
  };

  return hold(&options, error);
}

FwLaunch *
fw_command_launch(FwCommand *command)
{
  return command->launch;
}

static gboolean
on_pidfd_ready(int fd, GIOCondition condition, gpointer data)
{
  FwCommand *command = data;

  fw_launch_wait(command->launch, 0);
  if (command->on_end)
    command->on_end(command->launch->wait_status, command->data);
  return G_SOURCE_REMOVE;
}

gboolean
fw_command_run(FwCommand *command, FwCommandEndFunc on_end, gpointer data, GError **error)
{
  if (!fw_launch_release(command->launch, error))
    return FALSE;
  command->on_end = on_end;
  command->data = data;
  command->end_source = g_unix_fd_source_new(command->launch->pidfd, G_IO_IN);
  g_source_set_callback(command->end_source, G_SOURCE_FUNC(on_pidfd_ready), command, NULL);
  g_source_attach(command->end_source, g_main_context_get_thread_default());
  return TRUE;
}

/* Returns the pid of a command that still runs after a few seconds, and otherwise 0. */
static int
terminate(FwCommand *command)
{
  FwLaunch *launch = command->launch;

  if (fw_launch_is_held(launch) || fw_launch_wait(launch, 0))
    return 0;
  if (pidfd_send_signal(launch->pidfd, SIGTERM, NULL, 0) != 0)
    return 0;
  if (fw_launch_wait(launch, TERMINATE_WAIT_MS))
    return 0;
  return launch->pid;
}

static gboolean
keep_waiting(GCancellable *cancellable, gpointer unused)
{
  return G_SOURCE_REMOVE;
}

static void
wait_for_end(FwCommand *command, GCancellable *stop)
{
  GMainContext *context = g_main_context_get_thread_default();
  g_autoptr(GSource) waker = g_cancellable_source_new(stop);

  g_source_set_callback(waker, G_SOURCE_FUNC(keep_waiting), NULL, NULL);
  g_source_attach(waker, context);
  while (!command->launch->has_ended && !g_cancellable_is_cancelled(stop))
    g_main_context_iteration(context, TRUE);
  g_source_destroy(waker);
}

int
fw_command_conclude(FwCommand *command, const GError *failure, const FwRecordObserver *observer)
{
  g_autofree char *warning = NULL;

  command->on_end = NULL;
  if (!failure || !command->end_source || g_cancellable_is_cancelled(observer->stop))
    return terminate(command);
  if (fw_launch_wait(command->launch, 0))
    return 0;
  if (!observer->warn)
    return command->launch->pid;
  warning = g_strdup_printf(_("The recording has ended early, and the command goes on. %s"),
                            failure->message);
  observer->warn(warning, observer->data);
  wait_for_end(command, observer->stop);
  return terminate(command);
}

void
fw_command_free(FwCommand *command)
{
  if (command->end_source) {
    g_source_destroy(command->end_source);
    g_source_unref(command->end_source);
  }
  fw_launch_free(command->launch);
  g_free(command);
}

char *
fw_command_describe(char **argv)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; argv[i] && text->len < FW_MAX_DESCRIBED_BYTES; i++) {
    g_autofree char *word = g_strndup(argv[i], FW_MAX_DESCRIBED_BYTES);

    if (i > 0)
      g_string_append_c(text, ' ');
    if (word[0] == '\0' || strpbrk(word, SHELL_SPECIALS)) {
      g_autofree char *quoted = g_shell_quote(word);

      g_string_append(text, quoted);
    } else {
      g_string_append(text, word);
    }
  }
  return g_string_free(text, FALSE);
}
