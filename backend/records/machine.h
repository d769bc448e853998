/* The recorded machine's threads and processes, as of the last record. Feed it in time
 * order. One thread at a time. */
#pragma once

#include "records/executions.h"
#include "records/process.h"

typedef struct FwMachine FwMachine;

FwMachine *fw_machine_new(void);
void fw_machine_free(FwMachine *machine);

/* The machine tells it which processes have samples. The rest is for the caller to feed. */
FwExecutions *fw_machine_executions(FwMachine *machine);

void fw_machine_fork(FwMachine *machine, guint32 pid, guint32 tid, guint32 parent_pid,
                     guint32 parent_tid);
void fw_machine_exec(FwMachine *machine, guint32 pid);
void fw_machine_exit(FwMachine *machine, guint32 tid);
void fw_machine_set_comm(FwMachine *machine, guint32 pid, guint32 tid, const char *comm);
void fw_machine_set_ids(FwMachine *machine, guint32 pid, guint32 tid, guint32 uid, guint32 gid);
void fw_machine_name_cgroup(FwMachine *machine, guint64 id, const char *path);

/* For a live recording: groups that no record named are looked up on this machine. */
void fw_machine_use_local_cgroups(FwMachine *machine);

/* @mapping replaces what it overlaps. Without a file, as for data, it leaves a hole. */
void fw_machine_map(FwMachine *machine, guint32 pid, const FwMapping *mapping);

/* Turns on each process's FwSpace, which only recordings with data addresses need. */
void fw_machine_follow_data(FwMachine *machine);

/* Adds a mapping of code or of data to the process's FwSpace, if that is turned on. */
void fw_machine_map_region(FwMachine *machine, guint32 pid, FwRange region);

/* Whether the thread is known and has not ended. */
gboolean fw_machine_has_thread(FwMachine *machine, guint32 pid, guint32 tid);

/* Adds the mappings in @maps, which is the text of /proc/PID/maps. The text is overwritten. */
void fw_machine_map_text(FwMachine *machine, guint32 pid, char *maps);

/* The task that @values were sampled in. It lives as long as @machine. With @with_ids, its user and
 * group are added to @values. */
FwTask *fw_machine_task(FwMachine *machine, FwValues *values, gboolean with_ids);

/* The same for a thread of which only the number is given. NULL if it is not known. */
FwTask *fw_machine_find_task(FwMachine *machine, guint32 tid);

/* Makes the thread known, if it was not, and returns its process as the next function does. */
FwProcess *fw_machine_enter_thread(FwMachine *machine, guint32 pid, guint32 tid);

/* NULL if nothing is known of the process. The result is valid until @machine next changes. */
FwProcess *fw_machine_process(FwMachine *machine, guint32 pid);
