/* flamewatch-recorder: one recording. The helper starts it as root, and it gives that up as soon as
 * the events are open. */
#include "protocol/channel.h"
#include "recorder/confine.h"
#include "recorder/recording.h"

#include <locale.h>
#include <signal.h>
#include <sys/resource.h>

/* It needs little time, but needs that at once, or the rings overflow. */
#define NICENESS (-10)
#define MAX_OWN_DESCRIPTORS (1 << 18)

static void
raise_limits(FwGrant grant)
{
  gboolean is_privileged = grant != FW_GRANT_NONE;
  g_autofree char *most = fw_read_line("/proc/sys/fs/nr_open");
  rlim_t ceiling = most ? g_ascii_strtoull(most, NULL, 10) : 0;
  struct rlimit files;

  ceiling = grant == FW_GRANT_OWN ? MIN(ceiling, MAX_OWN_DESCRIPTORS) : ceiling;
  files = (struct rlimit){ceiling, ceiling};
  if (!is_privileged || !ceiling || setrlimit(RLIMIT_NOFILE, &files) != 0) {
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  if (is_privileged)
    setpriority(PRIO_PROCESS, 0, NICENESS);
}

static void
run(GSocket *helper, GSocket *broker, GVariant *start, GUnixFDList *fds, FwStatus *status)
{
  g_autoptr(GVariant) who = NULL;
  g_autoptr(GVariant) dictionary = NULL;
  g_autoptr(FwCaller) caller = NULL;
  g_autoptr(FwRequest) request = NULL;
  g_autoptr(FwAttachment) attachment = NULL;
  GError **error = &status->error;
  guint32 grant;

  g_variant_get(start, FW_MESSAGE_START_FORMAT, &grant, &who, &dictionary);
  caller = fw_caller_read(who);
  if (!(request = fw_request_read(dictionary, fds, error)))
    return;
  if (request->locale)
    setlocale(LC_MESSAGES, request->locale);
  raise_limits(grant);
  if ((attachment = fw_attach(request, grant, caller, error)) && fw_caller_become(caller, error) &&
      fw_confine(error))
    fw_recording_run(&(FwRecordingSetup){request, grant, caller, attachment, helper, broker},
                     status);
}

#ifdef __SANITIZE_ADDRESS__
/* The leak check needs ptrace, which the recorder has given up. */
int __lsan_is_turned_off(void);
int
__lsan_is_turned_off(void)
{
  return 1;
}
#endif

int
main(void)
{
  g_autoptr(GSocket) helper = g_socket_new_from_fd(STDIN_FILENO, NULL);
  g_autoptr(GSocket) broker = g_socket_new_from_fd(FW_BROKER_FD, NULL);
  g_autoptr(GUnixFDList) fds = NULL;
  g_autoptr(GVariant) start =
      helper && broker ? fw_channel_receive(helper, FW_MESSAGE_START, &fds) : NULL;
  g_autoptr(FwStatus) status = fw_status_new();

  fw_init_locale();
  if (!start) {
    g_printerr("%s\n",
               _("The helper starts this program. To record, use flamewatch or flamewatch-cli."));
    return 2;
  }
  /* Out of reach of the terminal's Ctrl-C, which the client turns into an orderly stop. A file that
   * is too large is an error like a full disk. */
  setsid();
  signal(SIGXFSZ, SIG_IGN);
  run(helper, broker, start, fds, status);
  fw_channel_send(helper, g_variant_new("(b@a{sv})", TRUE, fw_status_write(status)), NULL);
  return status->error != NULL;
}
