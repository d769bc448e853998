#include "client/launch.h"

#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>

static gboolean
is_program(const char *path)
{
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

char *
fw_launch_find(const char *command, const char *folder, char **environment, GError **error)
{
  const char *search = g_environ_getenv(environment, "PATH") ?: g_getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin";
  g_auto(GStrv) places = g_strsplit(search, ":", -1);
  g_autofree char *current = g_get_current_dir();
  g_autofree char *base = g_canonicalize_filename(folder ? folder : ".", current);
  g_autofree char *here =
      g_path_is_absolute(command) ? g_strdup(command) : g_build_filename(base, command, NULL);

  if (!g_file_test(base, G_FILE_TEST_IS_DIR))
    return fw_fail_null(error, FW_ERROR_TARGET,
                        _("There is no folder “%s” to run the command in. Choose one that exists."),
                        base);
  if (strchr(command, '/') && is_program(here))
    return g_steal_pointer(&here);
  for (guint i = 0; !strchr(command, '/') && places[i]; i++) {
    g_autofree char *place = g_canonicalize_filename(places[i], base);
    g_autofree char *path = g_build_filename(place, command, NULL);

    if (is_program(path))
      return g_steal_pointer(&path);
  }
  if (is_program(here))
    return fw_fail_null(
        error, FW_ERROR_TARGET,
        _("The command “%s” was not found in PATH. For the one in the current folder, write ./%s."),
        command, command);
  if (strchr(command, '/') && g_file_test(here, G_FILE_TEST_EXISTS))
    return fw_fail_null(
        error, FW_ERROR_TARGET,
        _("“%s” is not an executable file. Choose a program, or make it executable with chmod +x."),
        command);
  return fw_fail_null(
      error, FW_ERROR_TARGET,
      _("The command “%s” was not found. Check its spelling, or give its full path."), command);
}

/* After fork() in a threaded program: only calls that are safe in a signal handler. */
static G_NORETURN void
run_child(int gate, const char *path, char **argv, const char *folder, char **environment)
{
  static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGCHLD};
  sigset_t none;
  char go;

  for (guint i = 0; i < G_N_ELEMENTS(handled); i++)
    signal(handled[i], SIG_DFL);
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  if (read(gate, &go, 1) == 1 && (!folder || chdir(folder) == 0))
    execvpe(path, argv, environment);
  send(gate, &errno, sizeof errno, MSG_NOSIGNAL);
  _exit(127);
}

FwLaunch *
fw_launch_hold(char **argv, const char *folder, char **environment, int output_fd,
               gboolean forgo_privileges, GError **error)
{
  g_autofree char *path = fw_launch_find(argv[0], folder, environment, error);
  g_auto(GStrv) merged = g_get_environ();
  int gate[2], pid = -1;

  if (!path)
    return NULL;
  for (guint i = 0; environment && environment[i]; i++) {
    g_auto(GStrv) sides = g_strsplit(environment[i], "=", 2);

    if (!sides[0] || !*sides[0] || !sides[1])
      return fw_fail_null(error, FW_ERROR_INVALID,
                          _("“%s” does not set a variable. Write NAME=VALUE."), environment[i]);
    merged = g_environ_setenv(merged, sides[0], sides[1], TRUE);
  }
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) == 0 && (pid = fork()) == 0) {
    close(gate[0]);
    if (forgo_privileges)
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (output_fd >= 0 &&
        (dup2(output_fd, STDOUT_FILENO) < 0 || dup2(output_fd, STDERR_FILENO) < 0))
      _exit(127);
    run_child(gate[1], path, argv, folder, merged);
  }
  if (pid < 0)
    return fw_fail_null(error, FW_ERROR_LIMIT,
                        _("“%s” cannot be started: %s. Close some programs."), argv[0],
                        g_strerror(errno));
  close(gate[1]);
  return g_memdup2(&(FwLaunch){g_steal_pointer(&path), pid, pidfd_open(pid, 0), gate[0]},
                   sizeof(FwLaunch));
}

gboolean
fw_launch_release(FwLaunch *launch, GError **error)
{
  int reason = 0;

  if (launch->is_traced) {
    launch->is_traced = FALSE;
    ptrace(PTRACE_DETACH, launch->pid, NULL, NULL);
    return TRUE;
  }
  /* A successful exec closes the other end. */
  if (send(launch->gate, "", 1, MSG_NOSIGNAL) != 1 ||
      TEMP_FAILURE_RETRY(read(launch->gate, &reason, sizeof reason)) < 0)
    reason = errno;
  fw_close(&launch->gate);
  if (reason == ENOENT)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("“%s” cannot be run, because its interpreter is missing. Check its first "
                     "line, or what it was built for."),
                   launch->path);
  return reason == 0 || fw_fail(error, FW_ERROR_TARGET,
                                _("“%s” cannot be run: %s. Check that it runs from a shell."),
                                launch->path, g_strerror(reason));
}

gboolean
fw_launch_wait(FwLaunch *launch, int timeout_ms)
{
  struct pollfd ended = {launch->pidfd, POLLIN};

  if (!launch->has_ended && TEMP_FAILURE_RETRY(poll(&ended, 1, timeout_ms)) > 0)
    launch->has_ended = waitpid(launch->pid, &launch->wait_status, 0) == launch->pid;
  return launch->has_ended;
}

static void
on_late_end(GPid pid, int status, gpointer data)
{
}

void
fw_launch_free(FwLaunch *launch)
{
  if ((launch->gate >= 0 || launch->is_traced) && !launch->has_ended) {
    kill(launch->pid, SIGKILL);
    fw_launch_wait(launch, -1);
  }
  if (!fw_launch_wait(launch, 0))
    g_child_watch_add(launch->pid, on_late_end, NULL);
  fw_close(&launch->gate);
  fw_close(&launch->pidfd);
  g_free(launch->path);
  g_free(launch);
}
