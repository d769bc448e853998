/* flamewatch-helper: the service on the system bus, or with --private one client's own. */
#include "helper/broker.h"
#include "helper/service.h"
#include "protocol/bus.h"

#include <signal.h>
#include <sys/socket.h>

/* Who made the socket pair. pkexec must have authorised the same user. */
static FwCaller *
private_caller(GError **error)
{
  const char *authorised = g_getenv("PKEXEC_UID");
  g_autofree guint32 *groups = g_new(guint32, NGROUPS_MAX);
  socklen_t groups_size = NGROUPS_MAX * sizeof *groups, size = sizeof(struct ucred);
  struct ucred peer;

  if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERGROUPS, groups, &groups_size) != 0 ||
      peer.uid != (authorised ? g_ascii_strtoull(authorised, NULL, 10) : getuid()))
    return fw_fail_null(error, FW_ERROR_DENIED,
                        _("Standard input is not the caller’s socket. To record, use flamewatch or "
                          "flamewatch-cli."));
  return fw_caller_new(peer.uid, peer.gid, groups, groups_size / sizeof *groups);
}

static GDBusConnection *
connect_privately(FwGate *gate, GError **error)
{
  g_autoptr(GSocket) socket = NULL;
  g_autoptr(GSocketConnection) stream = NULL;

  /* The terminal's Ctrl-C reaches this process too, and is for the client to deal with. */
  signal(SIGINT, SIG_IGN);
  signal(SIGHUP, SIG_IGN);
  if (!(gate->private_caller = private_caller(error)) ||
      !(socket = g_socket_new_from_fd(STDIN_FILENO, error)))
    return NULL;
  stream = g_socket_connection_factory_create_connection(socket);
  return g_dbus_connection_new_sync(G_IO_STREAM(stream), NULL,
                                    G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                        G_DBUS_CONNECTION_FLAGS_DELAY_MESSAGE_PROCESSING,
                                    NULL, NULL, error);
}

int
main(int argc, char **argv)
{
  const char *mode = argv[argc - 1];
  FwGate gate = {.private_grant = strcmp(mode, "--private") == 0 ? FW_GRANT_ALL : FW_GRANT_NONE};
  g_autoptr(GDBusConnection) connection = NULL;
  g_autoptr(GError) error = NULL;
  int status;

  fw_init_locale();
  fw_bus_register_errors();
  if (strcmp(mode, "--broker") == 0)
    return fw_broker_run();
  if (strcmp(mode, "--unprivileged") == 0 || (geteuid() == 0 && strcmp(mode, "--private") == 0))
    connection = connect_privately(&gate, &error);
  else if (geteuid() == 0 && argc == 1)
    connection = g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, &error);
  if (!connection) {
    g_printerr("%s\n", error ? error->message
                             : _("This program is started when it is needed. To record, use "
                                 "flamewatch or flamewatch-cli."));
    return 2;
  }
  status = fw_service_run(connection, &gate);
  g_clear_pointer(&gate.private_caller, fw_caller_free);
  return status;
}
