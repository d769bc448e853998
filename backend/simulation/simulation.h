/* A recording by the cache simulator. It runs in the user's own process, and needs no helper.
 *
 * Make it, start the command inside fw_simulation_arguments() with the channel's descriptor, begin,
 * and receive until the command ends. One thread. */
#pragma once

#include "protocol/request.h"
#include "protocol/status.h"

typedef struct FwSimulation FwSimulation;

/* It borrows @request, whose events are the simulated one and perhaps the heap. @caches is as for
 * --caches, or NULL. @program is the file of the command. */
FwSimulation *fw_simulation_new(const FwRequest *request, const char *caches, const char *program,
                                GError **error);
void fw_simulation_free(FwSimulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwSimulation, fw_simulation_free)

/* What goes before the command's own words, and the descriptor that it must inherit. */
GStrv fw_simulation_arguments(const FwSimulation *simulation);
int fw_simulation_command_fd(const FwSimulation *simulation);

/* After the command was forked. @path is an empty file for the session. */
gboolean fw_simulation_begin(FwSimulation *simulation, const char *path, GError **error);

/* Readable when there is something to receive. */
int fw_simulation_fd(const FwSimulation *simulation);

/* Takes what has arrived, for a moment at most. FALSE once nothing more can come. */
gboolean fw_simulation_receive(FwSimulation *simulation);

/* Whether Valgrind has got as far as running the program. */
gboolean fw_simulation_has_started(const FwSimulation *simulation);

/* Commits the session. Call it a few times a second. If writing fails, the simulator is told to
 * send no more, and the command runs on. @path is where the session is now. */
void fw_simulation_commit(FwSimulation *simulation, const char *path);

/* Takes the last packets and finishes the session. @wait_status is NULL unless the command has
 * ended. Whatever went wrong is the error of the status. */
void fw_simulation_finish(FwSimulation *simulation, const int *wait_status);

/* As of the last commit, or of the end. */
const FwStatus *fw_simulation_status(const FwSimulation *simulation);
FwStatus *fw_simulation_steal_status(FwSimulation *simulation);
