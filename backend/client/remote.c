#include "client/remote.h"

#include "client/connect.h"

#include <sys/wait.h>

/* A signal of the helper's interface. Anyone on the bus can send one, and the first ones can
 * overtake the answer to Start, which says whose to believe. So they wait in a queue. */
typedef struct {
  char *sender; /* NULL on a private connection */
  gboolean is_last;
  GVariant *status;
} Signal;

struct FwRemote {
  GMainContext *context;
  GPtrArray *sources; /* those that we attached to @context */

  /* Until the recording has started. */
  GCancellable *starting;
  gboolean has_timed_out;

  GDBusConnection *connection;
  char *helper_name; /* its unique name on the bus; NULL on a private connection */
  guint32 id;
  guint subscription, name_watch;
  GQueue signals;
  gboolean has_name_vanished;
};

static void
free_signal(Signal *signal)
{
  g_free(signal->sender);
  g_variant_unref(signal->status);
  g_free(signal);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signal, free_signal)

static void
destroy_source(gpointer source)
{
  g_source_destroy(source);
  g_source_unref(source);
}

static void
add_source(FwRemote *remote, GSource *source, GSourceFunc func)
{
  g_source_set_callback(source, func, remote, NULL);
  g_source_attach(source, remote->context);
  g_ptr_array_add(remote->sources, source);
}

/* The callback of an asynchronous call, which fills the variable that wait_for_result() watches. */
static void
store_result(GObject *source, GAsyncResult *result, gpointer variable)
{
  *(GAsyncResult **)variable = g_object_ref(result);
}

static void
wait_for_result(FwRemote *remote, GAsyncResult **variable)
{
  while (!*variable)
    g_main_context_iteration(remote->context, TRUE);
}

static gboolean
on_cancelled(GCancellable *cancellable, gpointer data)
{
  FwRemote *remote = data;

  g_cancellable_cancel(remote->starting);
  return G_SOURCE_REMOVE;
}

static gboolean
on_timeout(gpointer data)
{
  FwRemote *remote = data;

  remote->has_timed_out = TRUE;
  g_cancellable_cancel(remote->starting);
  return G_SOURCE_REMOVE;
}

static void
on_signal(GDBusConnection *connection, const char *sender, const char *path, const char *interface,
          const char *name, GVariant *parameters, gpointer data)
{
  FwRemote *remote = data;
  Signal *signal;

  if (!g_variant_is_of_type(parameters, G_VARIANT_TYPE("(ua{sv})")))
    return;
  signal = g_new0(Signal, 1);
  signal->sender = g_strdup(sender);
  signal->is_last = strcmp(name, "Finished") == 0;
  g_variant_get(parameters, "(u@a{sv})", NULL, &signal->status);
  g_queue_push_tail(&remote->signals, signal);
}

static void
on_name_vanished(GDBusConnection *connection, const char *name, gpointer data)
{
  FwRemote *remote = data;

  remote->has_name_vanished = TRUE;
}

static void
connect_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const FwRemoteOptions *options = data;
  FwRoute route = options->unprivileged ? FW_ROUTE_UNPRIVILEGED : fw_helper_route();
  GError *error = NULL;
  GDBusConnection *connection = fw_helper_connect(route, cancellable, &error);

  if (connection)
    g_task_return_pointer(task, connection, g_object_unref);
  else
    g_task_return_error(task, error);
}

static gboolean
connect_to_helper(FwRemote *remote, const FwRemoteOptions *options, GError **error)
{
  g_autoptr(GAsyncResult) result = NULL;
  g_autoptr(GTask) task = g_task_new(NULL, remote->starting, store_result, &result);

  g_task_set_task_data(task, (gpointer)options, NULL);
  g_task_run_in_thread(task, connect_in_thread);
  wait_for_result(remote, &result);
  remote->connection = g_task_propagate_pointer(task, error);
  if (!remote->connection)
    return FALSE;
  /* The helper addresses its signals to us, so the bus needs no match rule for them. */
  remote->subscription = g_dbus_connection_signal_subscribe(
      remote->connection, NULL, FW_HELPER_INTERFACE, NULL, FW_HELPER_PATH, NULL,
      G_DBUS_SIGNAL_FLAGS_NO_MATCH_RULE, on_signal, remote, NULL);
  return TRUE;
}

/* This sends a message by hand, because only the whole reply says which connection answered. */
static gboolean
call_start(FwRemote *remote, const FwRequest *request, GError **error)
{
  g_autoptr(GDBusMessage) call = g_dbus_message_new_method_call(
      fw_helper_destination(remote->connection), FW_HELPER_PATH, FW_HELPER_INTERFACE, "Start");
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  g_autoptr(GAsyncResult) result = NULL;
  g_autoptr(GDBusMessage) reply = NULL;

  g_dbus_message_set_body(call, g_variant_new("(@a{sv})", fw_request_write(request, fds)));
  g_dbus_message_set_unix_fd_list(call, fds);
  g_dbus_message_set_flags(call, G_DBUS_MESSAGE_FLAGS_ALLOW_INTERACTIVE_AUTHORIZATION);
  g_dbus_connection_send_message_with_reply(remote->connection, call,
                                            G_DBUS_SEND_MESSAGE_FLAGS_NONE, G_MAXINT, NULL,
                                            remote->starting, store_result, &result);
  wait_for_result(remote, &result);
  reply = g_dbus_connection_send_message_with_reply_finish(remote->connection, result, error);
  if (!reply || g_dbus_message_to_gerror(reply, error))
    return FALSE;
  g_variant_get(g_dbus_message_get_body(reply), "(u)", &remote->id);
  remote->helper_name = g_strdup(g_dbus_message_get_sender(reply));
  return TRUE;
}

/* A helper that predates the key "arguments" refuses it by name, before any prompt. It can still
 * record all the rest. */
static gboolean
call_start_on_any_helper(FwRemote *remote, const FwRequest *request, GError **error)
{
  FwRequest older = *request; /* borrows all that it points to */
  g_autoptr(GError) cause = NULL;

  if (call_start(remote, request, &cause))
    return TRUE;
  if (!g_error_matches(cause, FW_ERROR, FW_ERROR_INVALID) || !strstr(cause->message, "arguments")) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
  }
  older.predates_arguments = TRUE;
  return call_start(remote, &older, error);
}

/* Turns the @cause of a failed start into a message that names a remedy. */
static void
explain_failed_start(const FwRemote *remote, const FwRemoteOptions *options, GError *cause,
                     GError **error)
{
  g_dbus_error_strip_remote_error(cause);
  if (remote->has_timed_out)
    g_set_error(error, FW_ERROR, FW_ERROR_UNANSWERED,
                _("The password prompt was not answered within %u seconds, so nothing was "
                  "recorded. Start again and authenticate, or record with --unprivileged."),
                (guint)options->auth_seconds);
  else if (g_cancellable_is_cancelled(remote->starting))
    g_set_error(error, FW_ERROR, FW_ERROR_CANCELLED, _("Cancelled before the recording started."));
  else if (cause->domain != FW_ERROR)
    g_set_error(
        error, FW_ERROR, FW_ERROR_FAILED,
        _("The helper could not be reached: %s. “flamewatch-cli doctor” checks what it needs."),
        cause->message);
  else
    g_propagate_error(error, g_error_copy(cause));
}

static gboolean
only_wake_up(gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

static void
watch_for_helper_exit(FwRemote *remote)
{
  if (remote->helper_name)
    remote->name_watch = g_bus_watch_name_on_connection(remote->connection, remote->helper_name,
                                                        G_BUS_NAME_WATCHER_FLAGS_NONE, NULL,
                                                        on_name_vanished, remote, NULL);
  /* The connection was made in another thread, so its closing is announced in another main context
   * and wakes nothing in ours. This timer makes us look at it once a second. */
  add_source(remote, g_timeout_source_new_seconds(1), only_wake_up);
}

FwRemote *
fw_remote_start(const FwRequest *request, const FwRemoteOptions *options, GError **error)
{
  g_autoptr(FwRemote) remote = g_new0(FwRemote, 1);
  g_autoptr(GError) cause = NULL;

  remote->context = g_main_context_ref_thread_default();
  remote->sources = g_ptr_array_new_with_free_func(destroy_source);
  remote->starting = g_cancellable_new();
  add_source(remote, g_cancellable_source_new(options->cancellable), G_SOURCE_FUNC(on_cancelled));
  add_source(remote, g_timeout_source_new_seconds(options->auth_seconds), on_timeout);
  if (!connect_to_helper(remote, options, &cause) ||
      !call_start_on_any_helper(remote, request, &cause)) {
    explain_failed_start(remote, options, cause, error);
    return NULL;
  }
  watch_for_helper_exit(remote);
  return g_steal_pointer(&remote);
}

void
fw_remote_stop(FwRemote *remote, const int *wait_status)
{
  GVariantDict options = G_VARIANT_DICT_INIT(NULL);

  if (wait_status && WIFEXITED(*wait_status))
    g_variant_dict_insert(&options, "exit-status", "i", WEXITSTATUS(*wait_status));
  else if (wait_status)
    g_variant_dict_insert(&options, "exit-signal", "i", WTERMSIG(*wait_status));
  g_dbus_connection_call(remote->connection, remote->helper_name, FW_HELPER_PATH,
                         FW_HELPER_INTERFACE, "Stop",
                         g_variant_new("(u@a{sv})", remote->id, g_variant_dict_end(&options)), NULL,
                         G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, NULL, NULL);
}

/* Returns FALSE once the helper is gone and all that it had sent was taken from the queue. */
static gboolean
wait_for_signal(FwRemote *remote)
{
  while (g_queue_is_empty(&remote->signals)) {
    gboolean is_gone = remote->has_name_vanished || g_dbus_connection_is_closed(remote->connection);

    if (!is_gone)
      g_main_context_iteration(remote->context, TRUE);
    else if (!g_main_context_iteration(remote->context, FALSE))
      return FALSE;
  }
  return TRUE;
}

FwStatus *
fw_remote_next_status(FwRemote *remote, gboolean *is_last, GError **error)
{
  while (wait_for_signal(remote)) {
    g_autoptr(Signal) signal = g_queue_pop_head(&remote->signals);

    if (g_strcmp0(signal->sender, remote->helper_name) == 0) {
      *is_last = signal->is_last;
      return fw_status_read(signal->status);
    }
  }
  return fw_fail_null(error, FW_ERROR_FAILED,
                      _("The helper went away, which ended the recording. The session has what was "
                        "recorded until then."));
}

void
fw_remote_free(FwRemote *remote)
{
  g_clear_handle_id(&remote->name_watch, g_bus_unwatch_name);
  if (remote->connection) {
    g_dbus_connection_signal_unsubscribe(remote->connection, remote->subscription);
    g_dbus_connection_close_sync(remote->connection, NULL, NULL);
    g_object_unref(remote->connection);
  }
  g_queue_clear_full(&remote->signals, (GDestroyNotify)free_signal);
  g_ptr_array_unref(remote->sources);
  g_object_unref(remote->starting);
  g_main_context_unref(remote->context);
  g_free(remote->helper_name);
  g_free(remote);
}
