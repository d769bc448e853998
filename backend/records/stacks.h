/* Turns what a sample holds of its stack (an address, the kernel's call chain, a snapshot) into
 * named frames. One thread at a time. */
#pragma once

#include "records/layout.h"
#include "records/machine.h"
#include "symbols/arch.h"
#include "symbols/kernel.h"

#define FW_MAX_FRAMES 4096
#define FW_RECENT_SITES_BITS 14

typedef struct {
  FwBinaries *binaries;
  FwKernel *kernel;
  const FwArch *arch_32, *arch_64; /* NULL where snapshots cannot be unwound */

  FwSymbol unknown_symbol, truncated_symbol;
  FwFrame unknown, truncated;

  guint32 pid;
  FwProcess *process;
  guint64 layout;
  struct {
    guint64 layout, address;
    FwSite *site;
  } recent[1 << FW_RECENT_SITES_BITS];
  FwFrame *frames[FW_MAX_FRAMES + 2];
  guint n_frames;
} FwStacks;

FwStacks *fw_stacks_new(FwLocator *locator);
void fw_stacks_free(FwStacks *stacks);

/* @machine is as from `uname -m`. */
void fw_stacks_set_arch(FwStacks *stacks, const char *machine);

/* That of a sample's registers, or NULL. */
const FwArch *fw_stacks_arch(const FwStacks *stacks, const FwRawSample *raw);

/* The process that the rest is about, until @machine changes. */
void fw_stacks_enter(FwStacks *stacks, FwMachine *machine, guint32 pid);

FwBinary *fw_stacks_binary(FwStacks *stacks, const FwMapping *mapping);

/* The site of a user address, with its `code`; NULL if no code is mapped there. */
const FwSite *fw_stacks_decode(FwStacks *stacks, guint64 address);

/* Gives @sample its frames, which are valid until the next call. */
void fw_stacks_resolve(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw,
                       FwSample *sample);
