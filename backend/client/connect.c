#include "client/connect.h"

#include "system/processes.h"

#include <fcntl.h>
#include <sys/socket.h>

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

static gboolean
is_on_system_bus(void)
{
  g_autoptr(GDBusConnection) bus = connect_to_bus(NULL, NULL);
  g_autoptr(GVariant) answer = NULL;

  if (!bus)
    return FALSE;
  answer =
      g_dbus_connection_call_sync(bus, FW_HELPER_NAME, FW_HELPER_PATH, "org.freedesktop.DBus.Peer",
                                  "Ping", NULL, NULL, G_DBUS_CALL_FLAGS_NONE, 10000, NULL, NULL);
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
  return fw_is_sandboxed()
             ? _("Flamewatch runs in a sandbox, and no helper is installed outside it. Install "
                 "Flamewatch’s own package there to record. Files open without it.")
             : _("No helper is installed, and pkexec is not there to start one. Install pkexec, "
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
  return geteuid() == 0 ? FW_ROUTE_DIRECT : pkexec ? FW_ROUTE_PKEXEC : FW_ROUTE_NONE;
}

static void
explain_exit(GSubprocess *helper, FwRoute route, GError **error)
{
  int status = g_subprocess_wait(helper, NULL, NULL) && g_subprocess_get_if_exited(helper)
                   ? g_subprocess_get_exit_status(helper)
                   : -1;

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

static GDBusConnection *
connect_privately(FwRoute route, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = fw_program_path("flamewatch-helper");
  const char *argv[] = {"pkexec", path,
                        route == FW_ROUTE_UNPRIVILEGED ? "--unprivileged" : "--private", NULL};
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *guid = g_dbus_generate_guid();
  g_autoptr(GSocketConnection) stream = NULL;
  g_autoptr(GSubprocess) helper = NULL;
  g_autoptr(GSocket) socket = NULL;
  GDBusConnection *connection;
  int ends[2];

  if (access(path, X_OK) != 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return fw_fail_null(error, FW_ERROR_FAILED,
                        _("The helper “%s” cannot be started: %s. Install Flamewatch again."), path,
                        g_strerror(errno));
  socket = g_socket_new_from_fd(ends[0], NULL);
  stream = g_socket_connection_factory_create_connection(socket);
  g_subprocess_launcher_unsetenv(launcher, "PKEXEC_UID");
  g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
  helper = g_subprocess_launcher_spawnv(launcher, argv + (route != FW_ROUTE_PKEXEC), error);
  g_subprocess_launcher_close(launcher);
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
  return route == FW_ROUTE_SYSTEM ? connect_to_bus(cancellable, error)
                                  : connect_privately(route, cancellable, error);
}

const char *
fw_helper_destination(GDBusConnection *connection)
{
  return g_dbus_connection_get_unique_name(connection) ? FW_HELPER_NAME : NULL;
}

GVariant *
fw_helper_list_processes(FwRoute route)
{
  g_autoptr(GDBusConnection) bus = route == FW_ROUTE_SYSTEM ? connect_to_bus(NULL, NULL) : NULL;
  g_autoptr(GVariant) answer = NULL;

  if (bus) {
    answer = g_dbus_connection_call_sync(
        bus, FW_HELPER_NAME, FW_HELPER_PATH, FW_HELPER_INTERFACE, "ListProcesses", NULL,
        G_VARIANT_TYPE("(" FW_PROCESSES_TYPE ")"), G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);
    g_dbus_connection_close_sync(bus, NULL, NULL);
  }
  return answer ? g_variant_get_child_value(answer, 0) : g_variant_ref_sink(fw_list_processes());
}
