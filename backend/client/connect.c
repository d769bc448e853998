#include "client/connect.h"

#include "system/processes.h"

#include <fcntl.h>
#include <sys/socket.h>

#define PING_TIMEOUT_MS 10000

/* The exit statuses of pkexec. */
#define PKEXEC_DISMISSED 126
#define PKEXEC_DENIED 127

static GDBusConnection *
connect_to_bus(GCancellable *cancellable, GError **error)
{
  g_autofree char *address = g_dbus_address_get_for_bus_sync(G_BUS_TYPE_SYSTEM, cancellable, error);

  if (!address)
    return NULL;
  return g_dbus_connection_new_for_address_sync(address,
                                                G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                    G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                                NULL, cancellable, error);
}

/* The ping makes the bus start the helper if it is installed. */
static gboolean
is_on_system_bus(void)
{
  g_autoptr(GDBusConnection) bus = connect_to_bus(NULL, NULL);
  g_autoptr(GVariant) answer = NULL;

  if (!bus)
    return FALSE;
  answer = g_dbus_connection_call_sync(bus, FW_HELPER_NAME, FW_HELPER_PATH,
                                       "org.freedesktop.DBus.Peer", "Ping", NULL, NULL,
                                       G_DBUS_CALL_FLAGS_NONE, PING_TIMEOUT_MS, NULL, NULL);
  g_dbus_connection_close_sync(bus, NULL, NULL);
  return answer != NULL;
}

gboolean
fw_is_sandboxed(void)
{
  return g_file_test("/.flatpak-info", G_FILE_TEST_EXISTS);
}

const char *
fw_no_route_message(void)
{
  if (fw_is_sandboxed())
    return _("Flamewatch runs in a sandbox, and no helper is installed outside it. Install "
             "Flamewatch’s own package there to record. Files open without it.");
  return _("No helper is installed, and pkexec is not there to start one. Install pkexec, "
           "use sudo, or record with --unprivileged.");
}

FwRoute
fw_helper_route(void)
{
  g_autofree char *pkexec = g_find_program_in_path("pkexec");

  if (is_on_system_bus())
    return FW_ROUTE_SYSTEM;
  if (fw_is_sandboxed())
    return FW_ROUTE_NONE;
  if (geteuid() == 0)
    return FW_ROUTE_DIRECT;
  if (pkexec)
    return FW_ROUTE_PKEXEC;
  return FW_ROUTE_NONE;
}

/* Waits for @process to end. Returns -1 if a signal ended it. */
static int
wait_for_exit_status(GSubprocess *process)
{
  if (!g_subprocess_wait(process, NULL, NULL) || !g_subprocess_get_if_exited(process))
    return -1;
  return g_subprocess_get_exit_status(process);
}

static void
explain_exit(GSubprocess *helper, FwRoute route, GError **error)
{
  int status = wait_for_exit_status(helper);

  if (route == FW_ROUTE_PKEXEC && status == PKEXEC_DISMISSED)
    g_set_error_literal(error, FW_ERROR, FW_ERROR_DISMISSED, fw_dismissed_message());
  else if (route == FW_ROUTE_PKEXEC && status == PKEXEC_DENIED)
    g_set_error(error, FW_ERROR, FW_ERROR_DENIED,
                _("pkexec did not get permission to start the helper. Try again with an "
                  "administrator’s password, use sudo, or record with --unprivileged."));
  else
    g_set_error(
        error, FW_ERROR, FW_ERROR_FAILED,
        _("The helper ended before it answered. “flamewatch-cli doctor” checks what it needs."));
}

/* Starts the helper at @path with @input_fd as its standard input, and takes that descriptor. */
static GSubprocess *
spawn_helper(const char *path, FwRoute route, int input_fd, GError **error)
{
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);

  /* The helper checks its caller against this variable, so it must not inherit a stale one. */
  g_subprocess_launcher_unsetenv(launcher, "PKEXEC_UID");
  g_subprocess_launcher_take_stdin_fd(launcher, input_fd);
  switch (route) {
  case FW_ROUTE_PKEXEC:
    return g_subprocess_launcher_spawn(launcher, error, "pkexec", path, "--private", NULL);
  case FW_ROUTE_UNPRIVILEGED:
    return g_subprocess_launcher_spawn(launcher, error, path, "--unprivileged", NULL);
  default:
    return g_subprocess_launcher_spawn(launcher, error, path, "--private", NULL);
  }
}

static GDBusConnection *
connect_privately(FwRoute route, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = fw_program_path("flamewatch-helper");
  g_autofree char *guid = g_dbus_generate_guid();
  g_autoptr(GSocketConnection) stream = NULL;
  g_autoptr(GSubprocess) helper = NULL;
  g_autoptr(GSocket) socket = NULL;
  GDBusConnection *connection;
  int ends[2];

  if (access(path, X_OK) != 0)
    return fw_fail_null(error, FW_ERROR_FAILED,
                        _("The helper “%s” cannot be started: %s. Install Flamewatch again."), path,
                        g_strerror(errno));
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return fw_fail_null(error, FW_ERROR_LIMIT,
                        _("A socket cannot be made: %s. Raise the limit on open files."),
                        g_strerror(errno));
  socket = g_socket_new_from_fd(ends[0], NULL);
  stream = g_socket_connection_factory_create_connection(socket);
  helper = spawn_helper(path, route, ends[1], error);
  if (!helper)
    return NULL;
  /* Only our child has the other end, so the handshake has nothing to prove. */
  connection =
      g_dbus_connection_new_sync(G_IO_STREAM(stream), guid,
                                 G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_SERVER |
                                     G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_ALLOW_ANONYMOUS,
                                 NULL, cancellable, NULL);
  if (connection)
    return connection;
  g_socket_close(socket, NULL);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    g_subprocess_force_exit(helper);
  else
    explain_exit(helper, route, error);
  return NULL;
}

GDBusConnection *
fw_helper_connect(FwRoute route, GCancellable *cancellable, GError **error)
{
  fw_bus_register_errors();
  if (route == FW_ROUTE_NONE)
    return fw_fail_null(error, FW_ERROR_DENIED, "%s", fw_no_route_message());
  if (route == FW_ROUTE_SYSTEM)
    return connect_to_bus(cancellable, error);
  return connect_privately(route, cancellable, error);
}

const char *
fw_helper_destination(GDBusConnection *connection)
{
  gboolean is_on_bus = g_dbus_connection_get_unique_name(connection) != NULL;

  return is_on_bus ? FW_HELPER_NAME : NULL;
}

/* Returns NULL if the helper on the system bus does not answer. */
static GVariant *
ask_for_processes(void)
{
  g_autoptr(GDBusConnection) bus = connect_to_bus(NULL, NULL);
  g_autoptr(GVariant) answer = NULL;

  if (!bus)
    return NULL;
  answer = g_dbus_connection_call_sync(
      bus, FW_HELPER_NAME, FW_HELPER_PATH, FW_HELPER_INTERFACE, "ListProcesses", NULL,
      G_VARIANT_TYPE("(" FW_PROCESSES_TYPE ")"), G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);
  g_dbus_connection_close_sync(bus, NULL, NULL);
  if (!answer)
    return NULL;
  return g_variant_get_child_value(answer, 0);
}

GVariant *
fw_helper_list_processes(FwRoute route)
{
  if (route == FW_ROUTE_SYSTEM) {
    GVariant *list = ask_for_processes();

    if (list)
      return list;
  }
  return g_variant_ref_sink(fw_list_processes());
}
