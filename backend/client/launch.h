/* Starts the command to record, as this user, and holds it just before its exec until the events
 * are armed. If this process dies first, the command never runs. One thread. */
#pragma once

#include "base/base.h"

typedef struct {
  char *path; /* of the program */
  int pid, pidfd;
  int hold_fd;        /* a socket on which it waits before its exec; -1 after that */
  gboolean is_traced; /* it is held after its exec, by ptrace */
  gboolean has_ended;
  int wait_status;
} FwLaunch;

/* @folder may be NULL. @environment has NAME=VALUE to add to our own, and may be NULL.
 * Unless @output_fd is -1, it becomes standard output and error. With @forgo_privileges, no setuid
 * program gains any in it. */
FwLaunch *fw_launch_hold(char **argv, const char *folder, char **environment, int output_fd,
                         gboolean forgo_privileges, GError **error);
gboolean fw_launch_is_held(const FwLaunch *launch);
/* Lets it run. Fails if its exec fails. */
gboolean fw_launch_release(FwLaunch *launch, GError **error);

/* Waits up to @timeout_ms for it to end, and returns whether it has. */
gboolean fw_launch_wait(FwLaunch *launch, int timeout_ms);

/* Kills a command that is still held. One that was released goes on running. */
void fw_launch_free(FwLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwLaunch, fw_launch_free)

/* The file that a shell in @folder would run for @command. */
char *fw_launch_find(const char *command, const char *folder, char **environment, GError **error);
