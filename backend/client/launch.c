/* The child and its parent share a socket pair. The child waits for one byte on it, which says
 * whether to forgo privileges, and then executes the command. If the parent closes its end instead,
 * the child exits. A successful exec closes the child's end, and a failed one sends errno back
 * through it. */
#include "client/launch.h"

#include "base/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
#define EXIT_CANNOT_RUN 127 /* as in a shell */

static gboolean
is_program(const char *path)
{
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

static const char *
search_path(char **environment)
{
  const char *path = g_environ_getenv(environment, "PATH");

  if (!path)
    path = g_getenv("PATH");
  if (!path)
    path = DEFAULT_PATH;
  return path;
}

/* Relative folders in PATH are taken from @base. */
static char *
find_in_path(const char *command, const char *base, char **environment)
{
  g_auto(GStrv) folders = g_strsplit(search_path(environment), ":", -1);

  for (guint i = 0; folders[i]; i++) {
    g_autofree char *folder = g_canonicalize_filename(folders[i], base);
    g_autofree char *path = g_build_filename(folder, command, NULL);

    if (is_program(path))
      return g_steal_pointer(&path);
  }
  return NULL;
}

char *
fw_launch_find(const char *command, const char *folder, char **environment, GError **error)
{
  g_autofree char *current = g_get_current_dir();
  g_autofree char *base = g_canonicalize_filename(folder ? folder : ".", current);
  g_autofree char *here =
      g_path_is_absolute(command) ? g_strdup(command) : g_build_filename(base, command, NULL);
  gboolean is_path = strchr(command, '/') != NULL;

  if (!g_file_test(base, G_FILE_TEST_IS_DIR))
    return fw_fail_null(error, FW_ERROR_TARGET,
                        _("There is no folder “%s” to run the command in. Choose one that exists."),
                        base);
  if (is_path && is_program(here))
    return g_steal_pointer(&here);
  if (!is_path) {
    char *found = find_in_path(command, base, environment);

    if (found)
      return found;
  }
  if (is_program(here))
    return fw_fail_null(
        error, FW_ERROR_TARGET,
        _("The command “%s” was not found in PATH. For the one in the current folder, write ./%s."),
        command, command);
  if (is_path && g_file_test(here, G_FILE_TEST_EXISTS))
    return fw_fail_null(
        error, FW_ERROR_TARGET,
        _("“%s” is not an executable file. Choose a program, or make it executable with chmod +x."),
        command);
  return fw_fail_null(
      error, FW_ERROR_TARGET,
      _("The command “%s” was not found. Check its spelling, or give its full path."), command);
}

/* Our own environment, with each NAME=VALUE of @additions set in it. @additions may be NULL. */
static char **
merge_environment(char **additions, GError **error)
{
  g_auto(GStrv) merged = g_get_environ();

  for (guint i = 0; additions && additions[i]; i++) {
    g_auto(GStrv) sides = g_strsplit(additions[i], "=", 2);

    if (g_strv_length(sides) != 2 || sides[0][0] == '\0')
      return fw_fail_null(error, FW_ERROR_INVALID,
                          _("“%s” does not set a variable. Write NAME=VALUE."), additions[i]);
    merged = g_environ_setenv(merged, sides[0], sides[1], TRUE);
  }
  return g_steal_pointer(&merged);
}

/* All that the child needs, prepared before the fork. */
typedef struct {
  const char *path;
  char **argv;
  const char *folder;
  char **environment;
  int output_fd, inherited_fd;
} ChildSetup;

/* Returns only if it fails, or if the parent closes @hold_fd without releasing the command. */
static void
exec_when_released(const ChildSetup *setup, int hold_fd)
{
  char forgoes_privileges;

  if (read(hold_fd, &forgoes_privileges, 1) != 1)
    return;
  if (forgoes_privileges)
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (setup->folder && chdir(setup->folder) != 0)
    return;
  execvpe(setup->path, setup->argv, setup->environment);
}

/* This runs after fork() in a program with threads, so it may make only the calls that are safe in
 * a signal handler. */
static G_NORETURN void
run_child(const ChildSetup *setup, int hold_fd)
{
  fw_signals_restore();
  if (setup->output_fd >= 0) {
    if (dup2(setup->output_fd, STDOUT_FILENO) < 0 || dup2(setup->output_fd, STDERR_FILENO) < 0)
      _exit(EXIT_CANNOT_RUN);
  }
  if (setup->inherited_fd >= 0)
    fcntl(setup->inherited_fd, F_SETFD, 0);
  exec_when_released(setup, hold_fd);
  send(hold_fd, &errno, sizeof errno, MSG_NOSIGNAL);
  _exit(EXIT_CANNOT_RUN);
}

/* Returns NULL and leaves the reason in errno if it fails. */
static FwLaunch *
fork_child(const ChildSetup *setup)
{
  fw_autofd int parent_end = -1;
  fw_autofd int child_end = -1;
  FwLaunch *launch;
  int ends[2];
  int pid;

  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return NULL;
  parent_end = ends[0];
  child_end = ends[1];
  pid = fork();
  if (pid < 0)
    return NULL;
  if (pid == 0) {
    close(parent_end);
    run_child(setup, child_end);
  }
  launch = g_new0(FwLaunch, 1);
  launch->path = g_strdup(setup->path);
  launch->pid = pid;
  launch->pidfd = pidfd_open(pid, 0);
  launch->hold_fd = fw_steal_fd(&parent_end);
  return launch;
}

FwLaunch *
fw_launch_hold(const FwLaunchOptions *options, GError **error)
{
  g_autofree char *path =
      fw_launch_find(options->argv[0], options->folder, options->environment, error);
  g_auto(GStrv) merged = NULL;
  FwLaunch *launch;

  if (!path)
    return NULL;
  merged = merge_environment(options->environment, error);
  if (!merged)
    return NULL;
  launch = fork_child(&(ChildSetup){
      .path = path,
      .argv = options->argv,
      .folder = options->folder,
      .environment = merged,
      .output_fd = options->output_fd,
      .inherited_fd = options->inherited_fd,
  });
  if (!launch)
    return fw_fail_null(error, FW_ERROR_LIMIT,
                        _("“%s” cannot be started: %s. Close some programs."), options->argv[0],
                        g_strerror(errno));
  return launch;
}

gboolean
fw_launch_is_held(const FwLaunch *launch)
{
  return launch->hold_fd >= 0 || launch->is_traced;
}

/* Tells the child to execute the command. Returns 0 once it has, and otherwise an errno. */
static int
request_exec(int hold_fd, char forgoes_privileges)
{
  int reason = 0;

  if (send(hold_fd, &forgoes_privileges, 1, MSG_NOSIGNAL) != 1)
    return errno;
  if (TEMP_FAILURE_RETRY(read(hold_fd, &reason, sizeof reason)) < 0)
    return errno;
  return reason;
}

gboolean
fw_launch_release(FwLaunch *launch, GError **error)
{
  int reason;

  if (launch->hold_fd < 0)
    return TRUE;
  reason = request_exec(launch->hold_fd, (char)launch->forgoes_privileges);
  fw_close(&launch->hold_fd);
  /* The program's own file was found before, so the missing file is another one. */
  if (reason == ENOENT)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("“%s” cannot be run, because its interpreter is missing. Check its first "
                     "line, or what it was built for."),
                   launch->path);
  if (reason != 0)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("“%s” cannot be run: %s. Check that it runs from a shell."), launch->path,
                   g_strerror(reason));
  return TRUE;
}

gboolean
fw_launch_wait(FwLaunch *launch, int timeout_ms)
{
  struct pollfd ended = {.fd = launch->pidfd, .events = POLLIN};

  if (!launch->has_ended && TEMP_FAILURE_RETRY(poll(&ended, 1, timeout_ms)) > 0)
    launch->has_ended = waitpid(launch->pid, &launch->wait_status, 0) == launch->pid;
  return launch->has_ended;
}

static void
ignore_status(GPid pid, int status, gpointer data)
{
}

void
fw_launch_free(FwLaunch *launch)
{
  if (fw_launch_is_held(launch) && !launch->has_ended) {
    kill(launch->pid, SIGKILL);
    fw_launch_wait(launch, -1);
  }
  /* The watch makes GLib reap the command when it ends, so that it leaves no zombie. */
  if (!fw_launch_wait(launch, 0))
    g_child_watch_add(launch->pid, ignore_status, NULL);
  fw_close(&launch->hold_fd);
  fw_close(&launch->pidfd);
  g_free(launch->path);
  g_free(launch);
}
