#include "helper/spawn.h"

#include "protocol/bus.h"
#include "protocol/channel.h"
#include "system/processes.h"

#include <fcntl.h>
#include <sys/socket.h>

/* Takes both descriptors. @broker_fd may be -1. GLib reaps the child. */
static gboolean
spawn(const char *const *argv, int input_fd, int broker_fd, GError **error)
{
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autoptr(GSubprocess) child = NULL;
  g_autoptr(GError) cause = NULL;

  g_subprocess_launcher_take_stdin_fd(launcher, input_fd);
  if (broker_fd >= 0)
    g_subprocess_launcher_take_fd(launcher, broker_fd, FW_BROKER_FD);
  child = g_subprocess_launcher_spawnv(launcher, argv, &cause);
  if (!child && !g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("The helper cannot start a recorder: %s. End other recordings."),
                   cause->message);
  if (!child)
    return fw_fail(error, FW_ERROR_FAILED,
                   _("The helper cannot start a recorder: %s. Install Flamewatch again."),
                   cause->message);
  return TRUE;
}

/* Returns one end of a new channel, and stores the other in @child_end. */
static GSocket *
open_channel(int *child_end, GError **error)
{
  int ends[2];

  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return fw_fail_null(error, FW_ERROR_LIMIT,
                        _("The helper cannot start a recorder: %s. End other recordings."),
                        g_strerror(errno));
  *child_end = ends[1];
  return g_socket_new_from_fd(ends[0], error);
}

static void
send_start(GSocket *channel, FwGrant grant, const FwCaller *caller, GVariant *dictionary,
           GUnixFDList *fds)
{
  fw_channel_send(
      channel, g_variant_new(FW_MESSAGE_START_FORMAT, grant, fw_caller_write(caller), dictionary),
      fds);
}

/* A floating dictionary that confines a broker to the target of @request, if that is a task. */
static GVariant *
describe_target(const FwRequest *request, GError **error)
{
  fw_autofd int task_fd = -1;

  if (!fw_request_has_task(request))
    return g_variant_new("a{sv}", NULL);
  task_fd = fw_request_open_task(request, error);
  if (task_fd < 0)
    return NULL;
  return g_variant_new_parsed("{'pid': <%u>}", fw_task_process(task_fd));
}

/* Returns the channel to a new broker. Its first message is sent before any recorder has the
 * channel, so no recorder can choose its own grant. */
static GSocket *
spawn_broker(const FwRequest *request, FwGrant grant, const FwCaller *caller, GError **error)
{
  g_autofree char *path = fw_program_path("flamewatch-helper");
  const char *argv[] = {path, "--broker", NULL};
  fw_autofd int input_fd = -1;
  g_autoptr(GSocket) broker = open_channel(&input_fd, error);
  GVariant *target;

  if (!broker)
    return NULL;
  target = describe_target(request, error);
  if (!target)
    return NULL;
  send_start(broker, grant, caller, target, NULL);
  if (!spawn(argv, fw_steal_fd(&input_fd), -1, error))
    return NULL;
  return g_steal_pointer(&broker);
}

GSocket *
fw_spawn_recorder(const FwRequest *request, FwGrant grant, const FwCaller *caller, GError **error)
{
  g_autofree char *path = fw_program_path("flamewatch-recorder");
  const char *argv[] = {path, NULL};
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  fw_autofd int input_fd = -1;
  g_autoptr(GSocket) recorder = open_channel(&input_fd, error);
  g_autoptr(GSocket) broker = NULL;
  int broker_fd;

  if (!recorder)
    return NULL;
  broker = spawn_broker(request, grant, caller, error);
  if (!broker)
    return NULL;
  broker_fd = fcntl(g_socket_get_fd(broker), F_DUPFD_CLOEXEC, 0);
  if (!spawn(argv, fw_steal_fd(&input_fd), broker_fd, error))
    return NULL;
  send_start(recorder, grant, caller, fw_request_write(request, fds), fds);
  /* From here on the recorder is untrusted, and must not be able to make the helper wait. */
  g_socket_set_blocking(recorder, FALSE);
  return g_steal_pointer(&recorder);
}
