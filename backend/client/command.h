/* The command of a plan, from its start to its end. It knows nothing about what records it. One
 * thread, whose default main context must run for the command's end to be noticed. */
#pragma once

#include "client/launch.h"
#include "client/outcome.h"
#include "client/plan.h"

typedef struct FwCommand FwCommand;

/* Starts the command of @plan, and holds it before its exec. @variables are NAME=VALUE to set
 * besides the plan's, or NULL. */
FwCommand *fw_command_hold(const FwPlan *plan, char **variables, GError **error);

/* A program that runs the command inside itself. */
typedef struct {
  char **arguments;     /* which go before the command's own */
  const char *variable; /* NAME=VALUE */
  int inherited_fd;
} FwWrapper;

FwCommand *fw_command_hold_wrapped(const FwPlan *plan, const FwWrapper *wrapper, GError **error);

/* The command's process, which it owns. */
FwLaunch *fw_command_launch(FwCommand *command);

typedef void (*FwCommandEndFunc)(int wait_status, gpointer data);

/* Lets the command run, and calls @on_end when it has ended. */
gboolean fw_command_run(FwCommand *command, FwCommandEndFunc on_end, gpointer data, GError **error);

/* For when the recording is over. A command that still runs is asked to end, but never because of
 * a @failure of ours, which may be NULL. Returns its pid if it runs on, and otherwise 0. */
int fw_command_conclude(FwCommand *command, const GError *failure,
                        const FwRecordObserver *observer);

/* Kills a command that is still held. One that was let run goes on running. */
void fw_command_free(FwCommand *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwCommand, fw_command_free)

/* A description that is this long may have been cut short, to fit well within a request. */
#define FW_MAX_DESCRIBED_BYTES 4096

/* @argv as one would type it in a shell, cut short if it is very long. */
char *fw_command_describe(char **argv);
