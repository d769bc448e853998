#include "helper/spawn.h"

#include "protocol/bus.h"
#include "protocol/channel.h"
#include "system/processes.h"

#include <fcntl.h>
#include <sys/socket.h>

/* It takes both descriptors. GLib reaps the child. */
static gboolean
spawn(const char *const *argv, int input, int broker, GError **error)
{
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autoptr(GSubprocess) child = NULL;
  g_autoptr(GError) cause = NULL;

  g_subprocess_launcher_take_stdin_fd(launcher, input);
  if (broker >= 0)
    g_subprocess_launcher_take_fd(launcher, broker, FW_BROKER_FD);
  child = g_subprocess_launcher_spawnv(launcher, argv, &cause);
  return child || fw_fail(error, FW_ERROR_FAILED,
                          _("The helper cannot start a recorder: %s. Install Flamewatch again."),
                          cause->message);
}

/* One end as a GSocket, and the other in @other. */
static GSocket *
open_channel(int *other, GError **error)
{
  int ends[2];

  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return fw_fail_null(error, FW_ERROR_LIMIT,
                        _("The helper cannot start a recorder: %s. End other recordings."),
                        g_strerror(errno));
  *other = ends[1];
  return g_socket_new_from_fd(ends[0], error);
}

GSocket *
fw_spawn_recorder(const FwRequest *request, FwGrant grant, const FwCaller *caller, GError **error)
{
  g_autofree char *recorder_path = fw_program_path("flamewatch-recorder");
  g_autofree char *broker_path = fw_program_path("flamewatch-helper");
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  fw_autofd int recorder_input = -1, broker_input = -1;
  g_autoptr(GSocket) recorder = open_channel(&recorder_input, error);
  g_autoptr(GSocket) broker = recorder ? open_channel(&broker_input, error) : NULL;

  fw_autofd int task =
      broker && fw_request_has_task(request) ? fw_request_open_task(request, error) : -1;

  if (!broker || (fw_request_has_task(request) && task < 0))
    return NULL;
  fw_channel_send(broker,
                  g_variant_new(FW_MESSAGE_START_FORMAT, grant, fw_caller_write(caller),
                                task < 0
                                    ? g_variant_new("a{sv}", NULL)
                                    : g_variant_new_parsed("{'pid': <%u>}", fw_task_process(task))),
                  NULL);
  if (!spawn((const char *[]){broker_path, "--broker", NULL}, fw_steal_fd(&broker_input), -1,
             error) ||
      !spawn((const char *[]){recorder_path, NULL}, fw_steal_fd(&recorder_input),
             fcntl(g_socket_get_fd(broker), F_DUPFD_CLOEXEC, 0), error))
    return NULL;
  fw_channel_send(recorder,
                  g_variant_new(FW_MESSAGE_START_FORMAT, grant, fw_caller_write(caller),
                                fw_request_write(request, fds)),
                  fds);
  /* From here on it is untrusted, and must not be able to make the helper wait. */
  g_socket_set_blocking(recorder, FALSE);
  return g_steal_pointer(&recorder);
}
