#include "preload/lanes.h"

#include "preload/loaded.h"

#include <fcntl.h>
#include <time.h>

#define MAX_PATH_BYTES 64
#define MAX_LINK_BYTES 128
#define NS_PER_SECOND 1000000000ULL
/* One part in this many of each lane is kept for releases. */
#define RESERVED_PART 4

typedef int (*ClockFunction)(clockid_t clock, struct timespec *time);

static FwShared *shared;
static uint64_t lane_words;
static ClockFunction read_clock; /* the vDSO's, or NULL */
/* It lies in a page that the kernel wipes in a forked child. */
static uint32_t *process_id;

typedef struct {
  uint32_t pid; /* for which @tid was found */
  uint32_t tid;
  unsigned lane; /* that it last used */
  uint64_t last_time;
  uint64_t refused_at; /* 1 + the count of reads at which it last found no room for a block */
} Thread;

static FW_THREAD_LOCAL Thread thread;

/* Once the client has ended, its pid and its descriptor may be another's. Opening that file could
 * block or have effects, so the name of the memory is checked first. Returns a negative number if
 * it fails. */
static long
open_memory(const char *variable)
{
  char path[MAX_PATH_BYTES], link[MAX_LINK_BYTES];
  const char *rest;
  size_t n = 0;
  long length;

  for (; variable[n] != ':'; n++) {
    if (variable[n] == '\0' || n + 1 == sizeof path)
      return -1;
    path[n] = variable[n];
  }
  path[n] = '\0';
  length = fw_syscall(SYS_readlinkat, AT_FDCWD, (FwWord)path, (FwWord)link, sizeof link - 1, 0);
  if (length < 0)
    return -1;
  link[length] = '\0';
  rest = fw_skip_prefix(link, "/memfd:");
  if (!rest || !fw_skip_prefix(rest, FW_PRELOAD_MEMORY_PREFIX) ||
      !fw_skip_prefix(rest, variable + n + 1))
    return -1;
  return fw_syscall(SYS_openat, AT_FDCWD, (FwWord)path, O_RDWR | O_CLOEXEC, 0, 0);
}

static FwShared *
map_memory(long fd)
{
  long bytes = fw_syscall(SYS_lseek, fd, 0, SEEK_END, 0, 0);
  FwShared *memory;

  lane_words = fw_shared_lane_bytes(bytes) / sizeof(uint64_t);
  if (lane_words == 0)
    return NULL;
  memory = fw_map(bytes, MAP_SHARED, fd);
  if (!memory)
    return NULL;
  if (memory->magic != FW_SHARED_MAGIC || !__atomic_load_n(&memory->is_open, __ATOMIC_ACQUIRE)) {
    fw_syscall(SYS_munmap, (FwWord)memory, bytes, 0, 0, 0);
    return NULL;
  }
  /* The program's core dump has no use for it. */
  fw_syscall(SYS_madvise, (FwWord)memory, bytes, MADV_DONTDUMP, 0, 0);
  return memory;
}

/* The C library's function may be replaced by one that tells another time. */
static ClockFunction
find_clock(void)
{
  static const char *const names[] = {"__vdso_clock_gettime", "__kernel_clock_gettime"};

  for (const struct link_map *binary = fw_loaded_first(); binary; binary = binary->l_next)
    for (unsigned i = 0; i < FW_N_ELEMENTS(names); i++)
      if (fw_loaded_symbol(binary, names[i]))
        return (ClockFunction)fw_loaded_function(binary, names[i]);
  return NULL;
}

const FwShared *
fw_lanes_open(const char *variable)
{
  long fd = open_memory(variable);

  if (fd < 0)
    return NULL;
  process_id = fw_map(FW_SMALL_PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (process_id) {
    fw_syscall(SYS_madvise, (FwWord)process_id, FW_SMALL_PAGE, MADV_WIPEONFORK, 0, 0);
    read_clock = find_clock();
    shared = map_memory(fd);
  }
  fw_syscall(SYS_close, fd, 0, 0, 0, 0);
  return shared;
}

bool
fw_lanes_are_open(void)
{
  return shared && __atomic_load_n(&shared->is_open, __ATOMIC_RELAXED);
}

bool
fw_lanes_want_free_stacks(void)
{
  return shared && shared->with_free_stacks;
}

static uint32_t
ask_id(long call)
{
  return (uint32_t)fw_syscall(call, 0, 0, 0, 0, 0);
}

uint32_t
fw_lanes_enter_child(void)
{
  *process_id = ask_id(SYS_getpid);
  return *process_id;
}

uint32_t
fw_lanes_pid(void)
{
  return FW_LIKELY(*process_id != 0) ? *process_id : fw_lanes_enter_child();
}

static FwMessageTag
make_tag(FwSays says, unsigned n_words)
{
  uint32_t pid = fw_lanes_pid();
  uint32_t tid = pid;

  if (FW_LIKELY(thread.pid == pid)) {
    tid = thread.tid;
  } else if (ask_id(SYS_getpid) == pid) {
    /* Otherwise this is a child of vfork(), which must not leave its id in its parent's thread. */
    tid = ask_id(SYS_gettid);
    thread.tid = tid;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    thread.pid = pid;
  }
  return (FwMessageTag){.says = says, .n_body_words = n_words, .pid = pid, .tid = tid};
}

uint64_t
fw_lanes_now(void)
{
  struct timespec time = {0};

  if (FW_LIKELY(read_clock))
    read_clock(CLOCK_MONOTONIC, &time);
  else
    fw_syscall(SYS_clock_gettime, CLOCK_MONOTONIC, (FwWord)&time, 0, 0, 0);
  return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* A thread's messages may be in several lanes, so on a coarse clock they must not get equal times.
 */
static uint64_t
next_time(void)
{
  uint64_t now = fw_lanes_now();

  thread.last_time = now > thread.last_time ? now : thread.last_time + 1;
  return thread.last_time;
}

typedef enum { LANE_IS_OURS, LANE_IS_TAKEN, LANE_IS_FULL } Attempt;

/* Takes the lane if at most @most_used of its words are in use, and stores its @head. */
static Attempt
try_lane(unsigned index, uint64_t most_used, uint64_t *head)
{
  FwLane *lane = &shared->lanes[index];
  uint64_t tail = __atomic_load_n(&lane->tail, __ATOMIC_ACQUIRE);

  *head = __atomic_load_n(&lane->head, __ATOMIC_RELAXED);
  if (*head & FW_LANE_IS_TAKEN)
    return LANE_IS_TAKEN;
  if (*head - tail > most_used)
    return LANE_IS_FULL;
  if (!__atomic_compare_exchange_n(&lane->head, head, *head | FW_LANE_IS_TAKEN, false,
                                   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    return LANE_IS_TAKEN;
  return LANE_IS_OURS;
}

/* Threads that meet move on to the next lanes, and so spread out. After a full lane the search
 * starts at the first, so that only as many lanes take memory as the backlog needs. Returns
 * FW_N_LANES if none can be taken. */
static unsigned
take_lane(uint64_t most_used, uint64_t *head)
{
  unsigned index = thread.lane;
  Attempt attempt = try_lane(index, most_used, head);
  unsigned first = attempt == LANE_IS_FULL ? 0 : index + 1;

  for (unsigned i = 0; attempt != LANE_IS_OURS && i < FW_N_LANES; i++) {
    index = (first + i) % FW_N_LANES;
    attempt = try_lane(index, most_used, head);
  }
  if (attempt != LANE_IS_OURS)
    return FW_N_LANES;
  thread.lane = index;
  return index;
}

bool
fw_lanes_are_full(void)
{
  return thread.refused_at != 0 &&
         thread.refused_at == 1 + __atomic_load_n(&shared->n_reads, __ATOMIC_RELAXED);
}

static bool
is_about_new_block(FwSays says)
{
  return says == FW_SAYS_CALLERS || says == FW_SAYS_BLOCK || says == FW_SAYS_SAMPLE ||
         says == FW_SAYS_MAPPING;
}

bool
fw_lanes_write(FwSays says, const uint64_t *body, unsigned n_words)
{
  FwMessageTag tag = make_tag(says, n_words);
  uint64_t n_reads = __atomic_load_n(&shared->n_reads, __ATOMIC_RELAXED);
  uint64_t reserved = is_about_new_block(says) ? lane_words / RESERVED_PART : 0;
  uint64_t mask = lane_words - 1;
  uint64_t head;
  unsigned lane = take_lane(lane_words - reserved - FW_MESSAGE_START_WORDS - n_words, &head);
  uint64_t *words;

  if (lane == FW_N_LANES) {
    thread.refused_at = 1 + n_reads;
    return false;
  }
  words = (uint64_t *)((char *)shared + FW_SHARED_HEADER_BYTES) + lane * lane_words;
  words[head++ & mask] = tag.word;
  words[head++ & mask] = next_time();
  for (unsigned i = 0; i < n_words; i++)
    words[head++ & mask] = body[i];
  __atomic_store_n(&shared->lanes[lane].head, head, __ATOMIC_RELEASE);
  return true;
}

void
fw_lanes_count_loss(FwLoss loss)
{
  __atomic_fetch_add(&shared->lost[loss], 1, __ATOMIC_RELAXED);
}

uint64_t
fw_lanes_count_program(void)
{
  return __atomic_fetch_add(&shared->n_programs, 1, __ATOMIC_RELAXED);
}
