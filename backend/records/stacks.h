/* Turns what a sample holds of its stack (an address, the kernel's call chain, a snapshot) into
 * named frames. One thread at a time; see fw_stacks_new_reader() for more. */
#pragma once

#include "isa/isa.h"
#include "records/layout.h"
#include "records/machine.h"
#include "records/own-work.h"
#include "symbols/kernel.h"

/* A stack has at most this many calls, and this many frames with those that were inlined. */
#define FW_MAX_FRAMES 4096
#define FW_MAX_FRAMES_WITH_INLINED (2 * FW_MAX_FRAMES)

#define FW_SITE_CACHE_BITS 16

typedef struct {
  guint64 mappings_id, address;
  FwSite *site; /* NULL if no code is mapped there */
} FwCachedSite;

typedef struct FwStacks {
  struct FwStacks *owner; /* of the binaries and the sites; itself, unless this is a reader */
  gboolean has_missed;    /* a reader's last stack had code that its owner has not met */
  FwFileSource *file_source;
  FwBinaries *binaries;
  GPtrArray *jits; /* of all processes, because their sites outlive them */
  FwKernel *kernel;
  const FwIsa *isa_32, *isa_64; /* NULL where snapshots cannot be unwound */

  FwSymbol unknown_symbol, truncated_symbol, uncertain_symbol;
  FwSite unknown, uncertain;
  FwFrame truncated;
  FwOwnWork own_work; /* only that of the owner is used */

  /* The process that was entered. */
  guint32 pid;
  FwProcess *process; /* or NULL */
  guint64 mappings_id;

  FwCachedSite cache[1 << FW_SITE_CACHE_BITS];

  /* The sample that is being resolved. The arrays also have room for a leaf that the
   * stack lacked, and for the marks. */
  guint64 time;
  FwSite *sites[FW_MAX_FRAMES + 3];
  guint n_sites;
  gboolean has_doubtful_caller; /* the first step from its snapshot cannot be trusted */
  FwFrame *frames[FW_MAX_FRAMES_WITH_INLINED + 1];
} FwStacks;

FwStacks *fw_stacks_new(FwFileSource *file_source);
void fw_stacks_free(FwStacks *stacks);

/* A reader resolves stacks from the sites that @owner already has, and changes nothing outside
 * itself. So several readers can work at once, while @owner and the machine are not in use. A
 * reader's stack is right unless it sets `has_missed`. Free it with g_free(). */
FwStacks *fw_stacks_new_reader(FwStacks *owner);

/* @machine is as from `uname -m`. */
void fw_stacks_set_arch(FwStacks *stacks, const char *machine);

/* The architecture of a sample's registers, or NULL. */
const FwIsa *fw_stacks_isa(const FwStacks *stacks, const FwRawSample *raw);

/* Chooses the process that the following functions are about. Call it again after @machine has
 * changed. */
void fw_stacks_enter(FwStacks *stacks, FwMachine *machine, guint32 pid);

/* The same, for a caller that has looked up the @process already. */
static inline void
fw_stacks_enter_process(FwStacks *stacks, guint32 pid, FwProcess *process)
{
  stacks->pid = pid;
  stacks->process = process;
  stacks->mappings_id = process ? fw_process_mappings_id(process) : 0;
}

FwBinary *fw_stacks_binary(FwStacks *stacks, const FwMapping *mapping);

/* After the last sample: names the generated code whose names came late, and returns its frames.
 * Nobody else may be reading those. */
GPtrArray *fw_stacks_name_late(FwStacks *stacks);

/* The site of a user address, with its `code`. NULL unless it is in a binary that was read. */
const FwSite *fw_stacks_decode(FwStacks *stacks, guint64 address);

/* Gives @sample its frames, which are valid until the next call. */
void fw_stacks_resolve(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw,
                       FwSample *sample);

/* The same for a stack that was unwound elsewhere, at @time. Without any @return_addresses, it is
 * only the mark of a cut. */
void fw_stacks_resolve_returns(FwStacks *stacks, const guint64 *return_addresses, guint depth,
                               guint64 time, FwSample *sample);

/* For a @sample whose frames a reader resolved before @raw got its `access_ip`. It gets those that
 * fw_stacks_resolve() would give it now, without unwinding again; or none, if its stack is too
 * deep. */
void fw_stacks_blame_access(FwStacks *stacks, const FwRawSample *raw, FwSample *sample);
