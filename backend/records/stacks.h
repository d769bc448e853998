/* Turns what a sample holds of its stack (an address, the kernel's call chain, a snapshot) into
 * named frames. One thread at a time. */
#pragma once

#include "isa/arch.h"
#include "records/layout.h"
#include "records/machine.h"
#include "symbols/kernel.h"

#define FW_MAX_FRAMES 4096
#define FW_RECENT_SITES_BITS 14

typedef struct FwStacks {
  struct FwStacks *leader; /* itself, unless it is a follower */
  gboolean has_missed;     /* a follower met code that its leader has not */
  FwFileSource *file_source;
  FwBinaries *binaries;
  GPtrArray *jits;
  FwKernel *kernel;
  const FwArch *arch_32, *arch_64; /* NULL where snapshots cannot be unwound */

  FwSymbol unknown_symbol, truncated_symbol;
  FwSite unknown;
  FwFrame truncated;

  guint32 pid;
  FwProcess *process;
  guint64 layout, time;
  struct {
    guint64 layout, address;
    FwSite *site;
  } recent[1 << FW_RECENT_SITES_BITS];
  FwSite *sites[FW_MAX_FRAMES + 1];
  guint n_sites;
  FwFrame *frames[2 * FW_MAX_FRAMES + 1];
} FwStacks;

FwStacks *fw_stacks_new(FwFileSource *file_source);
void fw_stacks_free(FwStacks *stacks);

/* It only reads what @leader knows, so several can work at once while that rests. Its result holds
 * unless it `has_missed`. Free it with g_free(). */
FwStacks *fw_stacks_new_follower(FwStacks *leader);

/* @machine is as from `uname -m`. */
void fw_stacks_set_arch(FwStacks *stacks, const char *machine);

/* That of a sample's registers, or NULL. */
const FwArch *fw_stacks_arch(const FwStacks *stacks, const FwRawSample *raw);

/* The process that the rest is about, until @machine changes. */
void fw_stacks_enter(FwStacks *stacks, FwMachine *machine, guint32 pid);

FwBinary *fw_stacks_binary(FwStacks *stacks, const FwMapping *mapping);

/* The site of a user address, with its `code`; NULL if no binary that was read is there. */
const FwSite *fw_stacks_decode(FwStacks *stacks, guint64 address);

/* Gives @sample its frames, which are valid until the next call. */
void fw_stacks_resolve(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw,
                       FwSample *sample);
