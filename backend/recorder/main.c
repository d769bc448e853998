/* flamewatch-recorder: one recording. The helper starts it as root, and it gives that up as soon as
 * the events are open. */
#include "protocol/channel.h"
#include "recorder/confine.h"
#include "recorder/recording.h"
#include "recorder/resources.h"

#include <locale.h>
#include <signal.h>
#include <sys/stat.h>

#define EXIT_USAGE 2

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* LeakSanitizer stops the threads from a process of its own. */
static const char *const leak_check_calls[] = {"clone",  "getdents", "getppid", "prctl",
                                               "ptrace", "wait4",    NULL};

/* Nobody sees the recorder's exit status, so a leak fails the recording. */
static void
check_for_leaks(FwStatus *status)
{
  if (__lsan_do_recoverable_leak_check() && !status->error)
    g_set_error_literal(&status->error, FW_ERROR, FW_ERROR_FAILED,
                        "The recorder has leaked memory.");
}
#else
static const char *const *const leak_check_calls = NULL;

static void
check_for_leaks(FwStatus *status)
{
}
#endif

/* The user to become. That is the caller, but root can name another by giving that user the
 * session's file, as the client does under sudo. */
static FwCaller *
choose_user(const FwCaller *caller, int session_fd)
{
  g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", session_fd);
  g_autofree char *path = g_file_read_link(link, NULL);
  g_autoptr(FwCaller) owner = NULL;
  struct stat session;

  if (caller->uid != 0 || !path || fstat(session_fd, &session) != 0 || session.st_uid == 0)
    return fw_caller_copy(caller);
  owner = fw_caller_new(session.st_uid, session.st_gid, NULL, 0);
  /* Some file systems give every file to one user, who may be unable to reach it. */
  if (!fw_caller_can_write_beside(owner, path))
    return fw_caller_copy(caller);
  return g_steal_pointer(&owner);
}

static void
run(GSocket *helper, GSocket *broker, GVariant *start, GUnixFDList *fds, FwStatus *status)
{
  g_autoptr(GVariant) who = NULL;
  g_autoptr(GVariant) dictionary = NULL;
  g_autoptr(FwCaller) caller = NULL;
  g_autoptr(FwCaller) user = NULL;
  g_autoptr(FwRequest) request = NULL;
  g_autoptr(FwAttachment) attachment = NULL;
  GError **error = &status->error;
  FwRecordingSetup setup;
  guint32 grant;

  g_variant_get(start, FW_MESSAGE_START_FORMAT, &grant, &who, &dictionary);
  caller = fw_caller_read(who);
  request = fw_request_read(dictionary, fds, error);
  if (!request)
    return;
  if (request->locale)
    setlocale(LC_MESSAGES, request->locale);

  /* These two steps need privileges. */
  fw_claim_resources(grant);
  attachment = fw_attach(request, grant, caller, error);
  if (!attachment)
    return;

  user = choose_user(caller, request->session_fd);

  /* No binary is read, and no session opened, until both of these have succeeded. */
  if (!fw_caller_become(user, error))
    return;
  if (!fw_confine(leak_check_calls, error))
    return;

  setup = (FwRecordingSetup){
      .request = request,
      .grant = grant,
      .caller = caller,
      .attachment = attachment,
      .helper = helper,
      .broker = broker,
  };
  fw_recording_run(&setup, status);
}

int
main(void)
{
  g_autoptr(GSocket) helper = g_socket_new_from_fd(STDIN_FILENO, NULL);
  g_autoptr(GSocket) broker = g_socket_new_from_fd(FW_BROKER_FD, NULL);
  g_autoptr(FwStatus) status = fw_status_new();
  g_autoptr(GUnixFDList) fds = NULL;
  g_autoptr(GVariant) start = NULL;
  const gboolean is_final = TRUE;

  if (helper && broker)
    start = fw_channel_receive(helper, FW_MESSAGE_START, &fds);
  fw_init_locale();
  if (!start) {
    g_printerr("%s\n",
               _("The helper starts this program. To record, use flamewatch or flamewatch-cli."));
    return EXIT_USAGE;
  }
  /* This keeps the terminal's Ctrl-C away. The client turns that into an orderly stop. */
  setsid();
  /* A file that is too large then gives an error, as a full disk does. */
  signal(SIGXFSZ, SIG_IGN);

  run(helper, broker, start, fds, status);
  check_for_leaks(status);
  fw_channel_send(helper, g_variant_new("(b@a{sv})", is_final, fw_status_write(status)), NULL);
  return status->error ? EXIT_FAILURE : EXIT_SUCCESS;
}
