#include "client/record.h"

#include "client/connect.h"
#include "client/destination.h"
#include "client/place.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <locale.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#define GRACE_MS 3000

typedef struct {
  FwPlan *plan;
  const FwRecordObserver *observer;
  FwOutcome *outcome;
  GMainContext *context;
  GPtrArray *sources;
  FwDestination *destination;
  FwLaunch *launch;
  GDBusConnection *helper;
  char *helper_name;     /* its unique one on the bus */
  GCancellable *give_up; /* before the start */
  GAsyncResult *result;
  GQueue signals;
  gboolean timed_out, is_stopping, has_finished, is_helper_gone;
  guint32 id;
  GError *error;
} Client;

static void
destroy_source(gpointer source)
{
  g_source_destroy(source);
  g_source_unref(source);
}

static void
watch(Client *client, GSource *source, GSourceFunc func)
{
  g_source_set_callback(source, func, client, NULL);
  g_source_attach(source, client->context);
  g_ptr_array_add(client->sources, source);
}

static void
keep_result(GObject *source, GAsyncResult *result, gpointer client)
{
  ((Client *)client)->result = g_object_ref(result);
}

static GAsyncResult *
await(Client *client)
{
  while (!client->result)
    g_main_context_iteration(client->context, TRUE);
  return g_steal_pointer(&client->result);
}

static void
stop(Client *client)
{
  GVariantDict options = G_VARIANT_DICT_INIT(NULL);
  int status = client->outcome->wait_status;

  if (client->outcome->command_ended)
    g_variant_dict_insert(&options, WIFEXITED(status) ? "exit-status" : "exit-signal", "i",
                          WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
  if (client->id && !client->is_stopping)
    g_dbus_connection_call(client->helper, client->helper_name, FW_HELPER_PATH, FW_HELPER_INTERFACE,
                           "Stop",
                           g_variant_new("(u@a{sv})", client->id, g_variant_dict_end(&options)),
                           NULL, G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, NULL, NULL);
  g_variant_dict_clear(&options);
  client->is_stopping = client->id != 0;
}

static gboolean
on_stop(GCancellable *cancellable, gpointer client)
{
  g_cancellable_cancel(((Client *)client)->give_up);
  stop(client);
  return G_SOURCE_REMOVE;
}

static gboolean
on_timeout(gpointer data)
{
  Client *client = data;

  client->timed_out = TRUE;
  g_cancellable_cancel(client->give_up);
  return G_SOURCE_REMOVE;
}

static gboolean
on_command_end(int fd, GIOCondition condition, gpointer data)
{
  Client *client = data;

  client->outcome->command_ended = fw_launch_wait(client->launch, 0) && !client->is_stopping;
  client->outcome->wait_status = client->launch->wait_status;
  stop(client);
  return G_SOURCE_REMOVE;
}

/* The first signals can overtake the answer to Start, which says whose to believe. */
static void
on_signal(GDBusConnection *connection, const char *sender, const char *path, const char *interface,
          const char *name, GVariant *parameters, gpointer data)
{
  Client *client = data;

  if (g_variant_is_of_type(parameters, G_VARIANT_TYPE("(ua{sv})")))
    g_queue_push_tail(&client->signals, g_variant_ref_sink(g_variant_new("(mss@(ua{sv}))", sender,
                                                                         name, parameters)));
}

static void
take_signal(Client *client)
{
  g_autoptr(GVariant) signal = g_queue_pop_head(&client->signals);
  g_autoptr(GVariant) dictionary = NULL;
  const char *sender, *name;

  g_variant_get(signal, "(m&s&s(u@a{sv}))", &sender, &name, NULL, &dictionary);
  if (g_strcmp0(sender, client->helper_name) != 0)
    return;
  g_clear_pointer(&client->outcome->status, fw_status_free);
  client->outcome->status = fw_status_read(dictionary);
  client->has_finished = strcmp(name, "Finished") == 0;
  if (!client->has_finished)
    client->observer->progress(client->outcome->status, client->destination->path,
                               client->observer->data);
}

static void
on_helper_gone(GDBusConnection *connection, const char *name, gpointer client)
{
  ((Client *)client)->is_helper_gone = TRUE;
}

static void
connect_in_thread(GTask *task, gpointer source, gpointer plan, GCancellable *cancellable)
{
  GError *error = NULL;
  GDBusConnection *helper =
      fw_helper_connect(((FwPlan *)plan)->unprivileged ? FW_ROUTE_UNPRIVILEGED : fw_helper_route(),
                        cancellable, &error);

  if (helper)
    g_task_return_pointer(task, helper, g_object_unref);
  else
    g_task_return_error(task, error);
}

static gboolean
reach_helper(Client *client)
{
  g_autoptr(GTask) task = g_task_new(NULL, client->give_up, keep_result, client);
  g_autoptr(GAsyncResult) result = NULL;

  g_task_set_task_data(task, client->plan, NULL);
  g_task_run_in_thread(task, connect_in_thread);
  result = await(client);
  client->helper = g_task_propagate_pointer(task, &client->error);
  return client->helper != NULL;
}

static gboolean
call_start(Client *client)
{
  g_autoptr(GDBusMessage) call = g_dbus_message_new_method_call(
      fw_helper_destination(client->helper), FW_HELPER_PATH, FW_HELPER_INTERFACE, "Start");
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  g_autoptr(GAsyncResult) result = NULL;
  g_autoptr(GDBusMessage) reply = NULL;
  FwRequest request = *client->plan->request;
  fw_autofd int program = client->launch ? open(client->launch->path, O_RDONLY | O_CLOEXEC) : -1;

  request.locale = setlocale(LC_MESSAGES, NULL);
  request.session_fd = client->destination->fd;
  request.program_fd = program;
  if (client->launch && request.target == FW_TARGET_COMMAND)
    request.pidfd = client->launch->pidfd;
  g_dbus_message_set_body(call, g_variant_new("(@a{sv})", fw_request_write(&request, fds)));
  g_dbus_message_set_unix_fd_list(call, fds);
  g_dbus_message_set_flags(call, G_DBUS_MESSAGE_FLAGS_ALLOW_INTERACTIVE_AUTHORIZATION);
  g_dbus_connection_send_message_with_reply(client->helper, call, G_DBUS_SEND_MESSAGE_FLAGS_NONE,
                                            G_MAXINT, NULL, client->give_up, keep_result, client);
  result = await(client);
  reply = g_dbus_connection_send_message_with_reply_finish(client->helper, result, &client->error);
  if (!reply || g_dbus_message_to_gerror(reply, &client->error))
    return FALSE;
  g_variant_get(g_dbus_message_get_body(reply), "(u)", &client->id);
  client->helper_name = g_strdup(g_dbus_message_get_sender(reply));
  return TRUE;
}

/* Puts what went wrong before the start into our own words. */
static void
explain(Client *client)
{
  g_autoptr(GError) cause = g_steal_pointer(&client->error);

  g_dbus_error_strip_remote_error(cause);
  if (client->timed_out)
    g_set_error(&client->error, FW_ERROR, FW_ERROR_UNANSWERED,
                _("The password prompt was not answered within %u seconds, so nothing was "
                  "recorded. Start again and authenticate, or record with --unprivileged."),
                (guint)client->plan->auth_seconds);
  else if (g_cancellable_is_cancelled(client->give_up))
    g_set_error(&client->error, FW_ERROR, FW_ERROR_CANCELLED,
                _("Cancelled before the recording started."));
  else if (cause->domain != FW_ERROR)
    g_set_error(
        &client->error, FW_ERROR, FW_ERROR_FAILED,
        _("The helper could not be reached: %s. “flamewatch-cli doctor” checks what it needs."),
        cause->message);
  else
    client->error = g_steal_pointer(&cause);
}

/* A private helper's end is announced in another main context, and wakes nothing in ours. */
static gboolean
look_again(gpointer client)
{
  return G_SOURCE_CONTINUE;
}

static void
follow(Client *client)
{
  guint name = 0;

  if (client->helper_name)
    name = g_bus_watch_name_on_connection(client->helper, client->helper_name,
                                          G_BUS_NAME_WATCHER_FLAGS_NONE, NULL, on_helper_gone,
                                          client, NULL);
  if (g_cancellable_is_cancelled(client->observer->stop) ||
      (client->launch && !fw_launch_release(client->launch, &client->error)))
    stop(client);
  else if (client->launch)
    watch(client, g_unix_fd_source_new(client->launch->pidfd, G_IO_IN),
          G_SOURCE_FUNC(on_command_end));
  if (!client->error)
    fw_destination_start(client->destination);
  watch(client, g_timeout_source_new_seconds(1), look_again);
  while (!client->has_finished) {
    gboolean is_gone = client->is_helper_gone || g_dbus_connection_is_closed(client->helper);

    if (!g_queue_is_empty(&client->signals))
      take_signal(client);
    else if (!g_main_context_iteration(client->context, !is_gone) && is_gone)
      break;
  }
  if (!client->has_finished && !client->error)
    g_set_error(&client->error, FW_ERROR, FW_ERROR_FAILED,
                _("The helper went away, which ended the recording. The session has what was "
                  "recorded until then."));
  g_clear_handle_id(&name, g_bus_unwatch_name);
}

static void
converse(Client *client)
{
  guint signals = g_dbus_connection_signal_subscribe(
      client->helper, NULL, FW_HELPER_INTERFACE, NULL, FW_HELPER_PATH, NULL,
      G_DBUS_SIGNAL_FLAGS_NO_MATCH_RULE, on_signal, client, NULL);

  if (call_start(client))
    follow(client);
  g_dbus_connection_signal_unsubscribe(client->helper, signals);
  g_queue_clear_full(&client->signals, (GDestroyNotify)g_variant_unref);
  g_dbus_connection_close_sync(client->helper, NULL, NULL);
}

static void
end_command(Client *client)
{
  FwLaunch *launch = client->launch;

  if (launch && launch->gate < 0 && !launch->is_traced && !fw_launch_wait(launch, 0) &&
      pidfd_send_signal(launch->pidfd, SIGTERM, NULL, 0) == 0 && !fw_launch_wait(launch, GRACE_MS))
    client->outcome->running_pid = launch->pid;
}

static void
run(Client *client)
{
  FwStatus **status = &client->outcome->status;

  watch(client, g_cancellable_source_new(client->observer->stop), G_SOURCE_FUNC(on_stop));
  watch(client, g_timeout_source_new_seconds(client->plan->auth_seconds), on_timeout);
  if (reach_helper(client))
    converse(client);
  if (!client->id)
    explain(client);
  end_command(client);
  if (!client->destination->has_started) {
    g_clear_pointer(status, fw_status_free);
    return;
  }
  *status = *status ? *status : fw_status_new();
  if (!client->error)
    client->error = g_steal_pointer(&(*status)->error);
  fw_destination_finish(client->destination, client->error ? NULL : &client->error);
}

static char *
describe_command(char **argv)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; argv[i] && text->len < 4096; i++) {
    g_autofree char *word = g_strndup(argv[i], 4096);
    g_autofree char *quoted =
        !*word || strpbrk(word, " \t\n'\"\\$`*?;&|<>()#") ? g_shell_quote(word) : NULL;

    g_string_append_printf(text, "%s%s", i ? " " : "", quoted ? quoted : word);
  }
  return g_string_free(text, FALSE);
}

gboolean
fw_record(FwPlan *plan, const FwRecordObserver *observer, FwOutcome *outcome, GError **error)
{
  g_autoptr(GMainContext) context = g_main_context_ref_thread_default();
  g_autoptr(GCancellable) give_up = g_cancellable_new();
  g_autoptr(FwLaunch) launch = NULL;
  g_autoptr(FwDestination) destination = NULL;
  g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(destroy_source);
  Client client = {plan, observer, outcome, context, sources, .give_up = give_up};

  /* The command is forked first, so that it holds none of the descriptors that follow. */
  if (plan->argv && !(client.launch = launch = fw_launch_hold(
                          plan->argv, plan->folder, plan->environment, plan->terminal_fd,
                          plan->request->allocator.least_bytes && geteuid() != 0, error)))
    return FALSE;
  if (!(client.destination = destination = fw_destination_new(plan->output, plan->replace, error)))
    return FALSE;
  if (!fw_place_watches(plan->request, launch, error) ||
      !fw_place_allocator(plan->request, launch, error))
    return FALSE;
  if (!plan->request->description && plan->argv)
    plan->request->description = describe_command(plan->argv);
  run(&client);
  g_clear_object(&client.helper);
  g_free(client.helper_name);
  if (client.error)
    g_propagate_error(error, client.error);
  return !client.error;
}

void
fw_outcome_clear(FwOutcome *outcome)
{
  g_clear_pointer(&outcome->status, fw_status_free);
}
