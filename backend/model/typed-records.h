/* The records that Flamewatch's own sources add to perf's, on the way to the decoder.
 *
 * Each starts with a perf_event_header, so that both kinds travel in one stream, in time order.
 * They are aligned to 8 bytes, and their sizes are multiples of 8. They need neither BPF nor a perf
 * event, so any source can write them. They are never stored, and an imported file cannot hold
 * them.
 */
#pragma once

#include "model/aim.h"
#include "model/perf-abi.h"
#include "model/values.h"

typedef enum {
  /* This is far above the numbers that the kernel and perf use. */
  FW_TYPED_FIRST = 0x4657,
  FW_TYPED_IDENTITY = FW_TYPED_FIRST,
  FW_TYPED_HIT,
  FW_TYPED_ALLOCATION,
  FW_TYPED_RELEASE,
  FW_TYPED_WAIT,
  FW_TYPED_WAKER,
  FW_TYPED_ARGUMENTS,
  FW_TYPED_CALLERS,
  FW_TYPED_BLOCK,
  FW_TYPED_AIM,
  FW_TYPED_POINTER,
} FwTypedKind;

typedef struct {
  struct perf_event_header perf; /* its type is an FwTypedKind */
  guint64 time;
  guint32 pid, tid;
} FwTypedHeader;

/* From here on, the thread has these ids. */
typedef struct {
  FwTypedHeader header;
  guint32 uid, gid;
  guint64 heap_start; /* of its process */
} FwTypedIdentity;

/* What was seen at the trap of the watchpoint whose sample comes next. A scalar is a watched
 * variable that is one number. */
typedef struct {
  FwTypedHeader header;
  guint64 counter_id;
  guint64 memory;   /* the scalar, or else the aligned word that the debug register is in */
  guint64 previous; /* the scalar after the hit before, even if that hit was dropped */
  guint64 skipped;  /* how many hits have been dropped or lost so far */
  gboolean has_memory, has_previous;
} FwTypedHit;

/* The registers of a steered watchpoint are about to be set, or have been. */
typedef struct {
  FwTypedHeader header;
  FwAim aim; /* whose `event` is the event's index */
  guint32 is_done;
  guint32 text_bytes;
  char text[]; /* as in FwAimMessage, but sure to be terminated; or nothing */
} FwTypedAim;

/* A thread has written a pointer on the way to a steered watchpoint. */
typedef struct {
  FwTypedHeader header;
  guint32 event;
  FwSpanState state; /* the kind of moving that this causes */
  guint64 address, value;
  guint64 has_value;
} FwTypedPointer;

/* Enough for every architecture. */
#define FW_TYPED_MAX_REGISTERS 33

/* An allocator gave out a block. The registers and the stack are those with which it returned. */
typedef struct {
  FwTypedHeader header;
  guint64 address, size;
  guint64 weight; /* the bytes that it stands for, if @is_sample */
  /* Whether it is a sample of the heap, and whether the accesses to it are to be named. */
  gboolean is_sample, is_named;
  guint64 ip;
  guint64 register_mask; /* which registers follow, as in perf's sample_regs_user */
  guint64 registers[FW_TYPED_MAX_REGISTERS];
  guint8 stack[]; /* from the stack pointer, up to the end of the record */
} FwTypedAllocation;

/* A whole stack that its process has unwound itself. It has this number in that process, until the
 * number is given to another stack or the process executes a program. A forked child starts with
 * none. Return addresses follow up to the end of the record, the allocator's own first. */
typedef struct {
  FwTypedHeader header;
  guint64 number;
  guint64 return_addresses[];
} FwTypedCallers;

/* Like FwTypedAllocation, for a block whose stack came before as an FwTypedCallers. */
typedef struct {
  FwTypedHeader header;
  guint64 address, size;
  guint64 weight;
  gboolean is_sample, is_named;
  guint64 callers; /* their number */
} FwTypedBlock;

/* The block at this address was freed. */
typedef struct {
  FwTypedHeader header;
  guint64 address;
  guint64 unmapped_bytes; /* if not 0, munmap(2) took these instead, whichever blocks they are of */
  guint64 callers;        /* the number of the stack that freed it, or 0 */
} FwTypedRelease;

#define FW_TYPED_MAX_KERNEL_FRAMES 64

/* Where a thread is. Its user stack follows, from the stack pointer up to the end of the record. */
typedef struct {
  guint32 register_abi; /* as in perf's samples; without registers there is no user stack */
  guint32 n_kernel_frames;
  guint64 user_ip;
  guint64 kernel_frames[FW_TYPED_MAX_KERNEL_FRAMES];
  guint64 registers[FW_TYPED_MAX_REGISTERS]; /* those that the stream of waits samples */
} FwTypedPosition;

/* A sample of the stream of waits. The header has the time of its end. If it has a waker_tid, an
 * FwTypedWaker for its thread has come before it. */
typedef struct {
  FwTypedHeader header;
  FwValues values; /* all but the ip */
  FwTypedPosition position;
} FwTypedWait;

/* The header's thread is waking another. */
typedef struct {
  FwTypedHeader header;
  guint32 woken_tid;
  FwTypedPosition position;
} FwTypedWaker;

/* The arguments of the program that the process has just executed. */
typedef struct {
  FwTypedHeader header;
  guint32 length;
  gboolean is_cut; /* there were more */
  char bytes[];    /* each argument with its null byte, and then padding */
} FwTypedArguments;
