/* What the simulator sends to the process that records it. All processes of the command share one
 * SOCK_SEQPACKET socket, so their packets have one order. A packet holds whole messages, each of
 * which starts at a multiple of 8 bytes. Valgrind's own log goes to the same socket, as packets of
 * text.
 *
 * The simulator has no C library, so this file includes nothing. The receiver must not trust a
 * message: the simulated program can write to the simulator's memory. */
#pragma once

/* No text starts with these bytes. The low one is the version of this file. */
#define FW_MESSAGE_MAGIC 0xfffe0004U

#define FW_MAX_PACKET_BYTES (96 * 1024UL)
#define FW_MESSAGE_ALIGNMENT 8
/* More than a session keeps, so that the receiver can tell when there were more. */
#define FW_MESSAGE_ARGUMENT_BYTES 8200

#define FW_SIMULATED_LINE_BYTES 64
#define FW_SIMULATED_PAGE_BYTES 4096
#define FW_SIMULATED_TLB_ENTRIES 1536
#define FW_SIMULATED_MAX_STACK_BYTES (60 * 1024)
/* The most that the first thread gets, where its stack has no limit. */
#define FW_SIMULATED_MAIN_STACK_BYTES (1024 * 1024 * 1024UL)

/* The registers of FwMessageRegisters, as a mask of perf's numbers for x86-64. */
#define FW_MESSAGE_REGISTER_MASK 0xff01ffULL
#define FW_MESSAGE_REGISTERS 17

typedef enum {
  FW_MESSAGE_PROGRAM = 1, /* the arguments of a program that starts, each with its null byte */
  FW_MESSAGE_FORK,        /* FwForkMessage, from the new process */
  FW_MESSAGE_THREAD_EXIT, /* no body */
  FW_MESSAGE_MAPPING,     /* FwMappingMessage, then its name */
  FW_MESSAGE_ACCESS,      /* FwAccessMessage, then the top of the stack */
  FW_MESSAGE_ALLOCATION,  /* FwAllocationMessage, then the top of the stack */
  FW_MESSAGE_FREE,        /* FwFreeMessage */
  FW_MESSAGE_TOTALS,      /* FwTotalsMessage */
  FW_MESSAGE_UNFOLLOWED,  /* the path of a program that is about to run without the simulator */
} FwMessageType;

typedef struct {
  unsigned int magic;
  unsigned short type;
  unsigned short size; /* of the whole message, without the padding after it */
  unsigned int pid, tid;
  unsigned long long time; /* CLOCK_MONOTONIC, in nanoseconds */
  /* The outer frames of a stack seldom change, so they are not sent again. A message's stack goes
   * on with this many bytes from the end of the stack before it in the same packet. */
  unsigned long long repeated_bytes;
} FwMessageHeader;

typedef struct {
  unsigned int parent_pid, parent_tid;
} FwForkMessage;

typedef struct {
  unsigned long long start, end;
  unsigned long long offset, device, inode; /* 0 without a file */
  unsigned int is_code, is_guard;
} FwMappingMessage;

typedef struct {
  unsigned long long values[FW_MESSAGE_REGISTERS]; /* in perf's order */
} FwMessageRegisters;

/* Where an access found its data. Each of these is sampled at a rate of its own. */
typedef enum {
  FW_SERVED_BY_L1,
  FW_SERVED_BY_L2,
  FW_SERVED_BY_L3,
  FW_SERVED_BY_OTHER_CORE, /* which had modified the line, or had to give it up for a store */
  FW_SERVED_BY_RAM,
  FW_N_SERVERS,
} FwServedBy;

/* What else is known of an access. */
enum {
  FW_ACCESS_IS_STORE = 1 << 0, /* also if the same instruction loads it first */
  FW_ACCESS_IS_LOCKED = 1 << 1,
  FW_ACCESS_IS_PREFETCHED = 1 << 2, /* it missed L1, and a stride prefetcher would hide that */
  FW_ACCESS_MISSED_TLB = 1 << 3,    /* known only for those that miss L1 */
  FW_ACCESS_WAS_MODIFIED = 1 << 4,  /* by the other core that served it */
};

typedef struct {
  unsigned long long ip, address;
  unsigned long long weight; /* how many accesses it stands for */
  unsigned short size, served_by;
  unsigned int flags;
  unsigned int uid, gid;
  char thread_name[16];
  FwMessageRegisters registers; /* from before the instruction */
} FwAccessMessage;

typedef struct {
  unsigned long long address, size;
  unsigned long long weight; /* the bytes that it stands for, if it is a sample */
  unsigned long long ip;     /* where the allocator returned to */
  unsigned int is_sample, is_named;
  unsigned int uid, gid;
  char thread_name[16];
  FwMessageRegisters registers; /* from after the return */
} FwAllocationMessage;

typedef struct {
  unsigned long long address;
  unsigned long long
      unmapped_bytes; /* if not 0, these were unmapped, whichever blocks they are of */
} FwFreeMessage;

typedef struct {
  unsigned long long accesses; /* the exact number, since this process last said */
} FwTotalsMessage;
