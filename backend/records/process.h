/* What one recorded process has mapped, as of the last record. One thread at a time, except that
 * several may call the functions that take a const process. */
#pragma once

#include "records/binaries.h"
#include "records/jit.h"
#include "records/space.h"

typedef struct FwProcess FwProcess;

FwProcess *fw_process_new(void);
void fw_process_free(FwProcess *process);

/* Processes with the same id here have the same mappings of code, so they can share whatever was
 * looked up by address. The id is 0 until something is mapped. The functions that change the
 * mappings take a @new_id, which must never have been used before. */
guint64 fw_process_mappings_id(const FwProcess *process);

/* Forgets everything, as when the process executes a program. */
void fw_process_reset(FwProcess *process, guint64 new_id);

/* Makes @process a new child of @parent, which is NULL if nothing is known of it. */
void fw_process_inherit(FwProcess *process, FwProcess *parent);

/* Frees what takes much room, some time after the process has ended. */
void fw_process_shrink(FwProcess *process, guint64 new_id);

/* @mapping replaces what it overlaps. Without a file, as for data, it leaves a hole. */
void fw_process_map(FwProcess *process, const FwMapping *mapping, guint64 new_id);

/* The code at @address, or NULL. */
const FwMapping *fw_process_mapping(const FwProcess *process, guint64 address);

/* With @is_above, the first mapping of code that ends after @address; otherwise the one before
 * that. NULL if there is none. */
const FwMapping *fw_process_mapping_beside(const FwProcess *process, guint64 address,
                                           gboolean is_above);

FwSpace *fw_process_space(FwProcess *process);

typedef struct {
  FwFileSource *files;
  GPtrArray *all; /* owns every FwJit, because its sites outlive its process */
  guint32 pid;
  guint64 time;
} FwJitSource;

/* The site of code that the process generated, as from fw_jit_site(). */
FwSite *fw_process_jit_site(FwProcess *process, FwJitSource source, FwBinary *memory,
                            guint64 address);
