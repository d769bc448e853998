#include "cli/password-agent.h"

#include "base/base.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/prctl.h>

/* The agent closes this descriptor of its own when it has registered with polkit. */
#define NOTIFY_FD 3

static void
die_with_parent(gpointer unused)
{
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* A failure is no error here: without an agent, polkit refuses, and the user is told that. */
static void
spawn_agent(int notify_pipe)
{
  g_autofree char *pid = g_strdup_printf("%d", getpid());
  const char *argv[] = {"pkttyagent",           "--process",  pid, "--notify-fd",
                        G_STRINGIFY(NOTIFY_FD), "--fallback", NULL};
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                      G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_STDERR_TO_DEV_NULL;
  int target_fd = NOTIFY_FD;

  g_spawn_async_with_pipes_and_fds(NULL, argv, NULL, flags, die_with_parent, NULL, -1, -1, -1,
                                   &notify_pipe, &target_fd, 1, NULL, NULL, NULL, NULL, NULL);
}

static void
wait_until_closed(int fd)
{
  char byte;

  while (read(fd, &byte, 1) > 0)
    continue;
}

void
fw_start_password_agent(void)
{
  int ends[2];

  if (geteuid() == 0 || !isatty(STDIN_FILENO))
    return;
  if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
    return;
  spawn_agent(ends[1]);
  close(ends[1]);
  wait_until_closed(ends[0]);
  close(ends[0]);
}
