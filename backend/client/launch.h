/* Starts the command to record, as this user, and holds it just before its exec until the events
 * are armed. If this process dies first, the command never runs. One thread. */
#pragma once

#include "base/base.h"

typedef struct {
  char *path; /* of the program */
  int pid, pidfd;
  int hold_fd;                 /* a socket on which it waits before its exec; -1 after that */
  gboolean is_traced;          /* it is held after its exec, by ptrace */
  gboolean forgoes_privileges; /* set it before the exec, and no setuid program gains any */
  gboolean has_ended;
  int wait_status;
} FwLaunch;

typedef struct {
  char **argv;
  const char *folder; /* or NULL */
  char **environment; /* NAME=VALUE to add to our own; or NULL */
  int output_fd;      /* becomes standard output and error; or -1 */
  int inherited_fd;   /* stays open in the command; or -1 */
} FwLaunchOptions;

FwLaunch *fw_launch_hold(const FwLaunchOptions *options, GError **error);
gboolean fw_launch_is_held(const FwLaunch *launch);
/* Lets it run, unless a tracer has done that. Fails if its exec fails. */
gboolean fw_launch_release(FwLaunch *launch, GError **error);

/* Waits up to @timeout_ms for it to end, and returns whether it has. */
gboolean fw_launch_wait(FwLaunch *launch, int timeout_ms);

/* Kills a command that is still held. One that was released goes on running. */
void fw_launch_free(FwLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwLaunch, fw_launch_free)

/* The file that a shell in @folder would run for @command. */
char *fw_launch_find(const char *command, const char *folder, char **environment, GError **error);
