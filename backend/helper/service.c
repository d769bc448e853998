#include "helper/service.h"

#include "helper/spawn.h"
#include "protocol/bus.h"
#include "protocol/channel.h"
#include "protocol/interface.h"
#include "protocol/status.h"
#include "system/processes.h"

#include <glib-unix.h>

#define IDLE_SECONDS 10

typedef struct {
  GDBusConnection *connection;
  const FwGate *gate;
  GPtrArray *recordings;
  GHashTable *listing; /* the users whose list of processes is being made */
  guint32 last_id;
  gint64 last_use;
  gboolean is_leaving;
} Service;

typedef struct {
  Service *service;
  guint32 id;
  char *owner; /* its name on the bus; NULL for a private helper */
  guint owner_watch;
  FwCaller *caller;
  FwRequest *request;           /* until the recorder has it */
  GDBusMethodInvocation *start; /* until it is answered */
  GCancellable *abandoned;
  GSocket *recorder;
} Recording;

static void
free_recording(gpointer data)
{
  Recording *recording = data;

  g_clear_handle_id(&recording->owner_watch, g_bus_unwatch_name);
  g_clear_pointer(&recording->request, fw_request_free);
  g_clear_object(&recording->recorder);
  g_object_unref(recording->abandoned);
  fw_caller_free(recording->caller);
  g_free(recording->owner);
  g_free(recording);
}

static void
end_recording(Recording *recording)
{
  recording->service->last_use = g_get_monotonic_time();
  g_ptr_array_remove(recording->service->recordings, recording);
}

static void
abandon(gpointer data, gpointer unused)
{
  Recording *recording = data;

  g_cancellable_cancel(recording->abandoned);
  if (recording->recorder)
    g_socket_shutdown(recording->recorder, FALSE, TRUE, NULL);
}

static void
on_owner_gone(GDBusConnection *connection, const char *name, gpointer recording)
{
  abandon(recording, NULL);
}

/* What a recorder sends is read into a struct and written anew, because it is the caller's process.
 */
static gboolean
on_recorder_message(int fd, GIOCondition condition, gpointer data)
{
  Recording *recording = data;
  g_autoptr(GVariant) message = fw_channel_receive(recording->recorder, FW_MESSAGE_STATUS, NULL);
  g_autoptr(GVariant) dictionary = NULL;
  g_autoptr(FwStatus) status = NULL;
  gboolean is_last = TRUE;

  if (message)
    g_variant_get(message, "(b@a{sv})", &is_last, &dictionary);
  status = message ? fw_status_read(dictionary) : fw_status_new();
  if (!message)
    g_set_error(&status->error, FW_ERROR, FW_ERROR_FAILED,
                _("The recorder ended unexpectedly. What it had committed is in the session. The "
                  "system’s log may say why."));
  if (recording->start && status->error) {
    g_dbus_method_invocation_return_gerror(g_steal_pointer(&recording->start), status->error);
    is_last = TRUE;
  } else {
    if (recording->start)
      g_dbus_method_invocation_return_value(g_steal_pointer(&recording->start),
                                            g_variant_new("(u)", recording->id));
    g_dbus_connection_emit_signal(
        recording->service->connection, recording->owner, FW_HELPER_PATH, FW_HELPER_INTERFACE,
        is_last ? "Finished" : "Progress",
        g_variant_new("(u@a{sv})", recording->id, fw_status_write(status)), NULL);
  }
  if (is_last)
    end_recording(recording);
  return !is_last;
}

static void
on_authorised(GObject *source, GAsyncResult *result, gpointer data)
{
  Recording *recording = data;
  GError *error = NULL;
  FwGrant grant;

  if (fw_gate_authorise_finish(result, &grant, &error))
    recording->recorder = fw_spawn_recorder(recording->request, grant, recording->caller, &error);
  g_clear_pointer(&recording->request, fw_request_free);
  if (recording->recorder) {
    g_unix_fd_add(g_socket_get_fd(recording->recorder), G_IO_IN | G_IO_HUP, on_recorder_message,
                  recording);
  } else {
    g_dbus_method_invocation_take_error(recording->start, error);
    end_recording(recording);
  }
}

static gboolean
handle_start(Service *service, GDBusMethodInvocation *call, const FwCaller *caller, GError **error)
{
  g_autoptr(GVariant) dictionary =
      g_variant_get_child_value(g_dbus_method_invocation_get_parameters(call), 0);
  const char *sender = g_dbus_method_invocation_get_sender(call);
  Recording *recording;
  FwRequest *request;
  guint n_own = 0;

  for (guint i = 0; i < service->recordings->len; i++)
    n_own += ((Recording *)service->recordings->pdata[i])->caller->uid == caller->uid;
  if (n_own >= FW_MAX_RECORDINGS_PER_USER)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("A user can have %d recordings at once. Stop one first."),
                   FW_MAX_RECORDINGS_PER_USER);
  if (!(request = fw_request_read(
            dictionary, g_dbus_message_get_unix_fd_list(g_dbus_method_invocation_get_message(call)),
            error)))
    return FALSE;
  recording = g_new(Recording, 1);
  *recording =
      (Recording){service, ++service->last_id, g_strdup(sender), 0, fw_caller_copy(caller), request,
                  call,    g_cancellable_new()};
  g_ptr_array_add(service->recordings, recording);
  if (!service->gate->private_caller)
    recording->owner_watch =
        g_bus_watch_name_on_connection(service->connection, sender, G_BUS_NAME_WATCHER_FLAGS_NONE,
                                       NULL, on_owner_gone, recording, NULL);
  fw_gate_authorise(service->gate, sender, recording->caller, request, recording->abandoned,
                    on_authorised, recording);
  return TRUE;
}

static gboolean
handle_stop(Service *service, GDBusMethodInvocation *call, const FwCaller *caller, GError **error)
{
  g_autoptr(GVariant) options = NULL;
  guint32 id;

  g_variant_get(g_dbus_method_invocation_get_parameters(call), "(u@a{sv})", &id, &options);
  for (guint i = 0; i < service->recordings->len; i++) {
    Recording *recording = service->recordings->pdata[i];

    if (recording->id == id && recording->recorder &&
        g_strcmp0(recording->owner, g_dbus_method_invocation_get_sender(call)) == 0) {
      fw_channel_send(recording->recorder, options, NULL);
      abandon(recording, NULL);
      g_dbus_method_invocation_return_value(call, NULL);
      return TRUE;
    }
  }
  /* The same answer whether it is another's or does not exist. */
  return fw_fail(
      error, FW_ERROR_DENIED,
      _("You have no recording %u. Stop a recording from the connection that started it."), id);
}

static gpointer
list_processes(gpointer unused)
{
  return fw_list_processes();
}

static void
answer_with_list(GTask *task, gpointer call, gpointer caller, GCancellable *cancellable)
{
  GVariant *list = fw_caller_run(caller, list_processes, NULL);

  g_dbus_method_invocation_return_value(
      call, g_variant_new("(@" FW_PROCESSES_TYPE ")",
                          list ? list : g_variant_new(FW_PROCESSES_TYPE, NULL)));
  g_task_return_boolean(task, TRUE);
}

static void
on_listed(GObject *call, GAsyncResult *task, gpointer service)
{
  const FwCaller *caller = g_task_get_task_data(G_TASK(task));

  g_hash_table_remove(((Service *)service)->listing, GUINT_TO_POINTER(caller->uid));
}

/* In a thread, because reading a command line waits for that process's memory. */
static gboolean
handle_list(Service *service, GDBusMethodInvocation *call, const FwCaller *caller, GError **error)
{
  g_autoptr(GTask) task = NULL;

  /* Anyone may ask, so nobody may take up more than one of the threads that ask polkit too. */
  if (!g_hash_table_add(service->listing, GUINT_TO_POINTER(caller->uid)))
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("Your last list of processes is not ready. Wait for it."));
  task = g_task_new(call, NULL, on_listed, service);

  g_task_set_task_data(task, fw_caller_copy(caller), (GDestroyNotify)fw_caller_free);
  g_task_run_in_thread(task, answer_with_list);
  return TRUE;
}

static void
on_call(GDBusConnection *connection, const char *sender, const char *path, const char *interface,
        const char *method, GVariant *parameters, GDBusMethodInvocation *call, gpointer data)
{
  static const struct {
    const char *name;
    gboolean (*handle)(Service *, GDBusMethodInvocation *, const FwCaller *, GError **);
  } methods[] = {{"Start", handle_start}, {"Stop", handle_stop}, {"ListProcesses", handle_list}};
  Service *service = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(FwCaller) caller = fw_gate_identify(service->gate, call, &error);

  service->last_use = g_get_monotonic_time();
  /* GDBus has refused any method that is not in the interface. */
  for (guint i = 0; caller && i < G_N_ELEMENTS(methods); i++)
    if (strcmp(method, methods[i].name) == 0)
      methods[i].handle(service, call, caller, &error);
  if (error)
    g_dbus_method_invocation_return_gerror(call, error);
}

static gboolean
leave(gpointer data)
{
  Service *service = data;

  service->is_leaving = TRUE;
  g_ptr_array_foreach(service->recordings, abandon, NULL);
  return G_SOURCE_CONTINUE;
}

static void
on_name_lost(GDBusConnection *connection, const char *name, gpointer service)
{
  leave(service);
}

static gboolean
leave_if_idle(gpointer data)
{
  Service *service = data;

  if (service->recordings->len == 0 &&
      g_get_monotonic_time() - service->last_use > IDLE_SECONDS * G_TIME_SPAN_SECOND)
    leave(service);
  return G_SOURCE_CONTINUE;
}

int
fw_service_run(GDBusConnection *connection, const FwGate *gate)
{
  static const GDBusInterfaceVTable vtable = {on_call};
  g_autoptr(GPtrArray) recordings = g_ptr_array_new_with_free_func(free_recording);
  g_autoptr(GHashTable) listing = g_hash_table_new(NULL, NULL);
  Service service = {connection, gate, recordings, listing, .last_use = g_get_monotonic_time()};
  guint name = 0;

  g_dbus_connection_set_exit_on_close(connection, FALSE);
  g_dbus_connection_register_object(connection, FW_HELPER_PATH,
                                    (GDBusInterfaceInfo *)&fw_helper1_interface, &vtable, &service,
                                    NULL, NULL);
  g_signal_connect_swapped(connection, "closed", G_CALLBACK(leave), &service);
  g_unix_signal_add(SIGTERM, leave, &service);
  if (gate->private_caller) {
    g_dbus_connection_start_message_processing(connection);
  } else {
    name = g_bus_own_name_on_connection(connection, FW_HELPER_NAME,
                                        G_BUS_NAME_OWNER_FLAGS_DO_NOT_QUEUE, NULL, on_name_lost,
                                        &service, NULL);
    g_timeout_add_seconds(1, leave_if_idle, &service);
  }
  while (!service.is_leaving)
    g_main_context_iteration(NULL, TRUE);
  /* Later calls start another helper. One that was sent to this one meanwhile is still served. */
  g_clear_handle_id(&name, g_bus_unown_name);
  while (g_main_context_iteration(NULL, recordings->len > 0) || recordings->len > 0)
    continue;
  g_dbus_connection_flush_sync(connection, NULL, NULL);
  return 0;
}
