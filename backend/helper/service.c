/* A recording goes through three states. After Start it waits for the gate, which may be showing a
 * prompt. Then it has a recorder, and Start is answered when that sends its first message. Later
 * messages become signals, and the last one ends the recording. Nothing else frees a recording that
 * has a recorder: stopping one only tells the recorder to finish. */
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
  gboolean is_exiting;
} Service;

typedef struct {
  Service *service;
  guint32 id;
  char *owner; /* its name on the bus; NULL for a private helper */
  guint owner_watch;
  FwCaller *caller;
  FwRequest *request;           /* until the recorder has it */
  GDBusMethodInvocation *start; /* until it is answered */
  GCancellable *authorisation;  /* withdraws the question to polkit */
  GSocket *recorder;            /* NULL until the request is authorised */
} Recording;

static void
free_recording(gpointer data)
{
  Recording *recording = data;

  g_clear_handle_id(&recording->owner_watch, g_bus_unwatch_name);
  g_clear_pointer(&recording->request, fw_request_free);
  g_clear_object(&recording->recorder);
  g_object_unref(recording->authorisation);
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

/* Withdraws the recording's prompt, or closes our half of the channel, which tells its recorder to
 * finish. */
static void
request_end(Recording *recording)
{
  g_cancellable_cancel(recording->authorisation);
  if (recording->recorder)
    g_socket_shutdown(recording->recorder, FALSE, TRUE, NULL);
}

static void
on_owner_gone(GDBusConnection *connection, const char *name, gpointer recording)
{
  request_end(recording);
}

/* A recorder runs as the caller and is not trusted. So its status is read into a struct and written
 * anew, and never passed on as it came. */
static FwStatus *
receive_status(GSocket *recorder, gboolean *is_last)
{
  g_autoptr(GVariant) message = fw_channel_receive(recorder, FW_MESSAGE_STATUS, NULL);
  g_autoptr(GVariant) dictionary = NULL;

  if (!message) {
    FwStatus *status = fw_status_new();

    g_set_error(&status->error, FW_ERROR, FW_ERROR_FAILED,
                _("The recorder ended unexpectedly. What it had committed is in the session. The "
                  "system’s log may say why."));
    *is_last = TRUE;
    return status;
  }
  g_variant_get(message, "(b@a{sv})", is_last, &dictionary);
  return fw_status_read(dictionary);
}

static void
signal_owner(const Recording *recording, const char *name, const FwStatus *status)
{
  g_dbus_connection_emit_signal(
      recording->service->connection, recording->owner, FW_HELPER_PATH, FW_HELPER_INTERFACE, name,
      g_variant_new("(u@a{sv})", recording->id, fw_status_write(status)), NULL);
}

static gboolean
on_recorder_message(int fd, GIOCondition condition, gpointer data)
{
  Recording *recording = data;
  gboolean is_last;
  g_autoptr(FwStatus) status = receive_status(recording->recorder, &is_last);
  GDBusMethodInvocation *start = g_steal_pointer(&recording->start);

  if (start && status->error) {
    g_dbus_method_invocation_return_gerror(start, status->error);
    end_recording(recording);
    return G_SOURCE_REMOVE;
  }
  if (start)
    g_dbus_method_invocation_return_value(start, g_variant_new("(u)", recording->id));
  if (is_last) {
    signal_owner(recording, "Finished", status);
    end_recording(recording);
    return G_SOURCE_REMOVE;
  }
  signal_owner(recording, "Progress", status);
  return G_SOURCE_CONTINUE;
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

static guint
count_recordings_of(const Service *service, guint32 uid)
{
  guint count = 0;

  for (guint i = 0; i < service->recordings->len; i++) {
    const Recording *recording = service->recordings->pdata[i];

    if (recording->caller->uid == uid)
      count++;
  }
  return count;
}

static gboolean
handle_start(Service *service, GDBusMethodInvocation *call, const FwCaller *caller, GError **error)
{
  g_autoptr(GVariant) dictionary =
      g_variant_get_child_value(g_dbus_method_invocation_get_parameters(call), 0);
  GUnixFDList *fds = g_dbus_message_get_unix_fd_list(g_dbus_method_invocation_get_message(call));
  const char *sender = g_dbus_method_invocation_get_sender(call);
  Recording *recording;
  FwRequest *request;

  if (count_recordings_of(service, caller->uid) >= FW_MAX_RECORDINGS_PER_USER)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("A user can have %d recordings at once. Stop one first."),
                   FW_MAX_RECORDINGS_PER_USER);
  request = fw_request_read(dictionary, fds, error);
  if (!request)
    return FALSE;
  service->last_id++;
  recording = g_new(Recording, 1);
  *recording = (Recording){
      .service = service,
      .id = service->last_id,
      .owner = g_strdup(sender),
      .caller = fw_caller_copy(caller),
      .request = request,
      .start = call,
      .authorisation = g_cancellable_new(),
  };
  g_ptr_array_add(service->recordings, recording);
  if (!service->gate->private_caller)
    recording->owner_watch =
        g_bus_watch_name_on_connection(service->connection, sender, G_BUS_NAME_WATCHER_FLAGS_NONE,
                                       NULL, on_owner_gone, recording, NULL);
  fw_gate_authorise(service->gate, sender, recording->caller, request, recording->authorisation,
                    on_authorised, recording);
  return TRUE;
}

/* The recording @id, if it has a recorder and the connection @owner started it. */
static Recording *
find_own_recording(const Service *service, guint32 id, const char *owner)
{
  for (guint i = 0; i < service->recordings->len; i++) {
    Recording *recording = service->recordings->pdata[i];

    if (recording->id == id && recording->recorder && g_strcmp0(recording->owner, owner) == 0)
      return recording;
  }
  return NULL;
}

static gboolean
handle_stop(Service *service, GDBusMethodInvocation *call, const FwCaller *caller, GError **error)
{
  g_autoptr(GVariant) options = NULL;
  Recording *recording;
  guint32 id;

  g_variant_get(g_dbus_method_invocation_get_parameters(call), "(u@a{sv})", &id, &options);
  recording = find_own_recording(service, id, g_dbus_method_invocation_get_sender(call));
  /* The answer does not reveal whether another connection has a recording of this number. */
  if (!recording)
    return fw_fail(
        error, FW_ERROR_DENIED,
        _("You have no recording %u. Stop a recording from the connection that started it."), id);
  fw_channel_send(recording->recorder, options, NULL);
  request_end(recording);
  g_dbus_method_invocation_return_value(call, NULL);
  return TRUE;
}

static gpointer
list_processes(gpointer unused)
{
  return g_variant_ref_sink(fw_list_processes());
}

/* A floating copy of @list, with a process's name in place of each command line that @grant does
 * not cover. */
static GVariant *
withhold_command_lines(GVariant *list, FwGrant grant, const FwCaller *caller)
{
  GVariantBuilder copy = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(FW_PROCESSES_TYPE));
  const char *name, *command;
  guint64 start_time, ticks;
  GVariantIter iter;
  guint32 pid, uid;

  g_variant_iter_init(&iter, list);
  while (
      g_variant_iter_next(&iter, "(utut&s&s)", &pid, &start_time, &uid, &ticks, &name, &command)) {
    gboolean is_covered = grant == FW_GRANT_ALL || (grant == FW_GRANT_OWN && uid == caller->uid);

    g_variant_builder_add(&copy, "(ututss)", pid, start_time, uid, ticks, name,
                          is_covered ? command : name);
  }
  return g_variant_builder_end(&copy);
}

/* One call of ListProcesses. */
typedef struct {
  const FwGate *gate;
  FwCaller *caller;
} Listing;

static void
free_listing(gpointer data)
{
  Listing *listing = data;

  fw_caller_free(listing->caller);
  g_free(listing);
}

static void
answer_with_list(GTask *task, gpointer call, gpointer data, GCancellable *cancellable)
{
  const Listing *listing = data;
  FwGrant grant = fw_gate_check_listing(listing->gate, call, listing->caller);
  g_autoptr(GVariant) list = fw_caller_run(listing->caller, list_processes, NULL);
  GVariant *answer;

  if (list)
    answer = withhold_command_lines(list, grant, listing->caller);
  else
    answer = g_variant_new(FW_PROCESSES_TYPE, NULL);
  g_dbus_method_invocation_return_value(call, g_variant_new_tuple(&answer, 1));
  g_task_return_boolean(task, TRUE);
}

static void
on_listed(GObject *call, GAsyncResult *task, gpointer data)
{
  const Listing *listing = g_task_get_task_data(G_TASK(task));
  Service *service = data;

  g_hash_table_remove(service->listing, GUINT_TO_POINTER(listing->caller->uid));
}

/* The list is made in a thread, because reading a command line waits for that process's memory. */
static gboolean
handle_list(Service *service, GDBusMethodInvocation *call, const FwCaller *caller, GError **error)
{
  g_autoptr(GTask) task = NULL;
  Listing *listing;

  /* Anyone may call this, and the same pool of threads asks polkit. So each user gets one thread.
   */
  if (g_hash_table_contains(service->listing, GUINT_TO_POINTER(caller->uid)))
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("Your last list of processes is not ready. Wait for it."));
  g_hash_table_add(service->listing, GUINT_TO_POINTER(caller->uid));
  listing = g_new(Listing, 1);
  *listing = (Listing){.gate = service->gate, .caller = fw_caller_copy(caller)};
  task = g_task_new(call, NULL, on_listed, service);
  g_task_set_task_data(task, listing, free_listing);
  g_task_run_in_thread(task, answer_with_list);
  return TRUE;
}

/* A handler either sees to it that @call is answered, or sets @error. */
static const struct {
  const char *name;
  gboolean (*handle)(Service *service, GDBusMethodInvocation *call, const FwCaller *caller,
                     GError **error);
} methods[] = {
    {.name = "Start", .handle = handle_start},
    {.name = "Stop", .handle = handle_stop},
    {.name = "ListProcesses", .handle = handle_list},
};

static void
on_call(GDBusConnection *connection, const char *sender, const char *path, const char *interface,
        const char *method, GVariant *parameters, GDBusMethodInvocation *call, gpointer data)
{
  Service *service = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(FwCaller) caller = fw_gate_identify(service->gate, call, &error);

  service->last_use = g_get_monotonic_time();
  if (!caller) {
    g_dbus_method_invocation_return_gerror(call, error);
    return;
  }
  /* GDBus has refused any method that is not in the interface. */
  for (guint i = 0; i < G_N_ELEMENTS(methods); i++) {
    if (strcmp(method, methods[i].name) != 0)
      continue;
    if (!methods[i].handle(service, call, caller, &error))
      g_dbus_method_invocation_return_gerror(call, error);
    return;
  }
}

static void
begin_exit(Service *service)
{
  service->is_exiting = TRUE;
  for (guint i = 0; i < service->recordings->len; i++)
    request_end(service->recordings->pdata[i]);
}

static void
on_closed(GDBusConnection *connection, gboolean has_vanished, GError *error, gpointer service)
{
  begin_exit(service);
}

static void
on_name_lost(GDBusConnection *connection, const char *name, gpointer service)
{
  begin_exit(service);
}

static gboolean
on_sigterm(gpointer service)
{
  begin_exit(service);
  return G_SOURCE_CONTINUE;
}

static gboolean
exit_if_idle(gpointer data)
{
  Service *service = data;
  GTimeSpan idle = g_get_monotonic_time() - service->last_use;

  if (service->recordings->len == 0 && idle > IDLE_SECONDS * G_TIME_SPAN_SECOND)
    begin_exit(service);
  return G_SOURCE_CONTINUE;
}

/* Runs the main context until no recording is left and no call is waiting. */
static void
finish_pending_work(const Service *service)
{
  gboolean has_dispatched = TRUE;

  while (has_dispatched || service->recordings->len > 0) {
    gboolean may_block = service->recordings->len > 0;

    has_dispatched = g_main_context_iteration(NULL, may_block);
  }
}

int
fw_service_run(GDBusConnection *connection, const FwGate *gate)
{
  static const GDBusInterfaceVTable vtable = {.method_call = on_call};
  g_autoptr(GPtrArray) recordings = g_ptr_array_new_with_free_func(free_recording);
  g_autoptr(GHashTable) listing = g_hash_table_new(NULL, NULL);
  Service service = {
      .connection = connection,
      .gate = gate,
      .recordings = recordings,
      .listing = listing,
      .last_use = g_get_monotonic_time(),
  };
  guint name_id = 0;

  g_dbus_connection_set_exit_on_close(connection, FALSE);
  g_dbus_connection_register_object(connection, FW_HELPER_PATH,
                                    (GDBusInterfaceInfo *)&fw_helper1_interface, &vtable, &service,
                                    NULL, NULL);
  g_signal_connect(connection, "closed", G_CALLBACK(on_closed), &service);
  g_unix_signal_add(SIGTERM, on_sigterm, &service);
  if (gate->private_caller) {
    g_dbus_connection_start_message_processing(connection);
  } else {
    name_id = g_bus_own_name_on_connection(connection, FW_HELPER_NAME,
                                           G_BUS_NAME_OWNER_FLAGS_DO_NOT_QUEUE, NULL, on_name_lost,
                                           &service, NULL);
    g_timeout_add_seconds(1, exit_if_idle, &service);
  }
  while (!service.is_exiting)
    g_main_context_iteration(NULL, TRUE);
  /* Once the name is given up, the bus starts another helper for new calls. A call that had been
   * sent to this one is still served. */
  g_clear_handle_id(&name_id, g_bus_unown_name);
  finish_pending_work(&service);
  g_dbus_connection_flush_sync(connection, NULL, NULL);
  return 0;
}
