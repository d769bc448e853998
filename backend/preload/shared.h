/* The memory that the preloaded library shares with the recorder.
 *
 * The client makes it as a memfd, and each process of the command maps it through /proc. It has a
 * header and FW_N_LANES lanes. A lane is a ring of 64-bit words, with one writer at a time. A
 * thread takes a lane for one message, and tries another if that one is taken or full. So no thread
 * ever waits, and one that is stopped or killed holds up nothing but its own message.
 *
 * A message gets its time while its lane is taken, so each lane is in time order. A release is
 * written before the allocator gets the block back, and a block after the allocator gave it out.
 * Merging the lanes by time therefore gives each address its true history.
 *
 * The recorded program can overwrite all of this. The library includes this file, so it uses no
 * GLib. */
#pragma once

#include <stdint.h>

#define FW_PRELOAD_LIBRARY "libflamewatch-heap.so"

/* The variable holds "/proc/PID/fd/N:NAME". NAME is the memfd's, and starts with the prefix. */
#define FW_PRELOAD_VARIABLE "FLAMEWATCH_HEAP"
#define FW_PRELOAD_MEMORY_PREFIX "flamewatch-heap-"
/* A number in this variable makes the first process draw the same samples in every run. */
#define FW_PRELOAD_SEED_VARIABLE "FLAMEWATCH_HEAP_SEED"

/* It changes with the layout, because the recorder may be of another version than the client. */
#define FW_SHARED_MAGIC 0x3170616568776621ULL

#define FW_N_LANES 256
/* The size of a lane is a power of two between these. */
#define FW_MIN_LANE_BYTES (4 * 1024UL)
#define FW_MAX_LANE_BYTES (1024 * 1024UL)
/* Where the words of the first lane start. */
#define FW_SHARED_HEADER_BYTES (64 * 1024UL)

#define FW_CACHE_LINE 64

/* The positions count words, and never wrap. */
#define FW_LANE_IS_TAKEN (1ULL << 63)
typedef struct {
  _Alignas(FW_CACHE_LINE) uint64_t head; /* with FW_LANE_IS_TAKEN while a thread writes */
  _Alignas(FW_CACHE_LINE) uint64_t tail;
} FwLane;

typedef enum { FW_LOST_SAMPLES, FW_LOST_NAMES, FW_LOST_RELEASES, FW_N_LOSSES } FwLoss;

typedef struct {
  uint64_t magic;                           /* set by the client */
  uint64_t mean_bytes;                      /* between samples, or 0 for no samples */
  uint64_t least_bytes;                     /* of a block that is named, or 0 for no names */
  uint64_t with_free_stacks;                /* whether releases have stacks */
  uint64_t is_open;                         /* while the recorder reads */
  uint64_t n_programs;                      /* that have started with a seed */
  _Alignas(FW_CACHE_LINE) uint64_t n_reads; /* grows whenever the recorder has made room */
  _Alignas(FW_CACHE_LINE) uint64_t lost[FW_N_LOSSES];
  FwLane lanes[FW_N_LANES];
} FwShared;

_Static_assert(sizeof(FwShared) <= FW_SHARED_HEADER_BYTES, "The header overlaps the first lane");

/* The size of each lane in a memory of @bytes, or 0 if no memory has that size. */
static inline uint64_t
fw_shared_lane_bytes(uint64_t bytes)
{
  for (uint64_t lane = FW_MIN_LANE_BYTES; lane <= FW_MAX_LANE_BYTES; lane *= 2)
    if (bytes == FW_SHARED_HEADER_BYTES + FW_N_LANES * lane)
      return lane;
  return 0;
}

/* A message is a tag, its time on CLOCK_MONOTONIC, and a body with the words that are named here.
 */
typedef enum {
  FW_SAYS_STARTED = 1, /* this program is followed */
  FW_SAYS_CALLERS,     /* a number for the stack, and then its return addresses */
  FW_SAYS_BLOCK,       /* address, size, number of the stack; it is only to be named */
  FW_SAYS_SAMPLE,      /* the same, for a block that was drawn as a sample */
  FW_SAYS_MAPPING,     /* the same, for a mapping; it is a sample of its own size */
  FW_SAYS_RELEASED,    /* address, and perhaps the number of a stack */
  FW_SAYS_UNMAPPED,    /* address, size */
  FW_SAYS_RESIZING,    /* address, size of a mapping or 0, and perhaps a stack; may release it */
  FW_SAYS_RESIZED,     /* whether the thread's FW_SAYS_RESIZING did release its block */
} FwSays;

#define FW_MESSAGE_START_WORDS 2
#define FW_MAX_CALLERS 256
#define FW_MAX_BODY_WORDS (1 + FW_MAX_CALLERS)

typedef union {
  struct {
    uint64_t says : 4; /* an FwSays */
    uint64_t n_body_words : 12;
    uint64_t pid : 24;
    uint64_t tid : 24;
  };
  uint64_t word;
} FwMessageTag;
