/* The recorded machine's threads and their mapped code, as of the last record. Feed it in time
 * order. One thread at a time. */
#pragma once

#include "records/binaries.h"
#include "records/jit.h"
#include "records/space.h"

typedef struct FwMachine FwMachine;
typedef struct FwProcess FwProcess;

FwMachine *fw_machine_new(void);
void fw_machine_free(FwMachine *machine);

void fw_machine_fork(FwMachine *machine, guint32 pid, guint32 tid, guint32 parent_pid,
                     guint32 parent_tid);
void fw_machine_exec(FwMachine *machine, guint32 pid);
void fw_machine_exit(FwMachine *machine, guint32 tid);
void fw_machine_set_comm(FwMachine *machine, guint32 pid, guint32 tid, const char *comm);
void fw_machine_set_ids(FwMachine *machine, guint32 pid, guint32 tid, guint32 uid, guint32 gid);
void fw_machine_name_cgroup(FwMachine *machine, guint64 id, const char *path);

/* For a live recording: groups that no record named are looked up on this machine. */
void fw_machine_use_local_cgroups(FwMachine *machine);

/* It replaces what it overlaps. Without a file, as for data, it leaves a hole. */
void fw_machine_map(FwMachine *machine, guint32 pid, const FwMapping *mapping);

/* From here on it keeps each process's FwSpace, which gets code and data alike. */
void fw_machine_follow_data(FwMachine *machine);
void fw_machine_map_region(FwMachine *machine, guint32 pid, FwRange region);

/* Whether it has not ended. */
gboolean fw_machine_has_thread(FwMachine *machine, guint32 pid, guint32 tid);

/* Adds what is in @maps, which is the text of /proc/PID/maps, and is cut into lines. */
void fw_machine_map_text(FwMachine *machine, guint32 pid, char *maps);

/* The task that @values were sampled in. It lives as long as @machine. With @with_ids, its user and
 * group are added to @values. */
FwTask *fw_machine_task(FwMachine *machine, FwValues *values, gboolean with_ids);

/* NULL if nothing is known of it. Valid until @machine next changes. */
FwProcess *fw_machine_process(FwMachine *machine, guint32 pid);
const FwMapping *fw_process_mapping(const FwProcess *process, guint64 address);
/* The nearest code that ends after @address, or with !@is_above that does not. */
const FwMapping *fw_process_mapping_beside(const FwProcess *process, guint64 address,
                                           gboolean is_above);
FwSpace *fw_process_space(FwProcess *process);
/* Where it keeps its JIT's names, which it retires when it executes a program or is forgotten. */
FwJit **fw_process_jit(FwProcess *process);

/* Processes with the same number here have the same mappings. It is 0 for none. */
guint64 fw_process_layout(const FwProcess *process);
