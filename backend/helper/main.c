/* flamewatch-helper. Its last argument chooses what it is:
 *
 *   (none)          the service on the system bus, as root
 *   --private       one client's own service on standard input, as root, which grants everything
 *   --unprivileged  the same as any user, which grants nothing beyond that user's rights
 *   --broker        the broker of one recorder
 */
#include "helper/broker.h"
#include "helper/service.h"
#include "protocol/bus.h"

#include <signal.h>
#include <sys/socket.h>

#define EXIT_USAGE 2

/* The user whom pkexec authorised; without pkexec, the one who started this program. */
static guint64
authorised_uid(void)
{
  const char *from_pkexec = g_getenv("PKEXEC_UID");

  if (from_pkexec)
    return g_ascii_strtoull(from_pkexec, NULL, 10);
  return getuid();
}

/* The caller is whoever made the socket pair on standard input, and must be the authorised user. */
static FwCaller *
identify_private_caller(GError **error)
{
  g_autofree guint32 *groups = g_new(guint32, NGROUPS_MAX);
  socklen_t groups_size = NGROUPS_MAX * sizeof *groups;
  struct ucred peer;
  socklen_t peer_size = sizeof peer;

  if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) != 0 ||
      getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERGROUPS, groups, &groups_size) != 0 ||
      peer.uid != authorised_uid())
    return fw_fail_null(error, FW_ERROR_DENIED,
                        _("Standard input is not the caller’s socket. To record, use flamewatch or "
                          "flamewatch-cli."));
  return fw_caller_new(peer.uid, peer.gid, groups, groups_size / sizeof *groups);
}

static GDBusConnection *
connect_privately(FwGate *gate, FwGrant grant, GError **error)
{
  g_autoptr(GSocket) socket = NULL;
  g_autoptr(GSocketConnection) stream = NULL;

  /* The terminal's signals reach this process too, and are for the client to deal with. */
  signal(SIGINT, SIG_IGN);
  signal(SIGQUIT, SIG_IGN);
  signal(SIGHUP, SIG_IGN);
  gate->private_grant = grant;
  gate->private_caller = identify_private_caller(error);
  if (!gate->private_caller)
    return NULL;
  socket = g_socket_new_from_fd(STDIN_FILENO, error);
  if (!socket)
    return NULL;
  stream = g_socket_connection_factory_create_connection(socket);
  return g_dbus_connection_new_sync(G_IO_STREAM(stream), NULL,
                                    G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                        G_DBUS_CONNECTION_FLAGS_DELAY_MESSAGE_PROCESSING,
                                    NULL, NULL, error);
}

static GDBusConnection *
connect_for_arguments(int argc, char **argv, FwGate *gate, GError **error)
{
  const char *mode = argv[argc - 1];
  gboolean is_root = geteuid() == 0;

  if (strcmp(mode, "--unprivileged") == 0)
    return connect_privately(gate, FW_GRANT_NONE, error);
  if (is_root && strcmp(mode, "--private") == 0)
    return connect_privately(gate, FW_GRANT_ALL, error);
  if (is_root && argc == 1)
    return g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, error);
  return fw_fail_null(error, FW_ERROR_INVALID,
                      _("This program is started when it is needed. To record, use "
                        "flamewatch or flamewatch-cli."));
}

int
main(int argc, char **argv)
{
  g_autoptr(GDBusConnection) connection = NULL;
  g_autoptr(GError) error = NULL;
  FwGate gate = {0};
  int status;

  fw_init_locale();
  fw_bus_register_errors();
  if (strcmp(argv[argc - 1], "--broker") == 0)
    return fw_broker_run();
  connection = connect_for_arguments(argc, argv, &gate, &error);
  if (!connection) {
    g_assert(error);
    g_printerr("%s\n", error->message);
    return EXIT_USAGE;
  }
  status = fw_service_run(connection, &gate);
  g_clear_pointer(&gate.private_caller, fw_caller_free);
  return status;
}
