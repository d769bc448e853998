/* A reason is read from the names of functions that do only one kind of waiting. The kernel's
 * frames are asked first, from the leaf outwards. Then comes the C library's wrapper of the system
 * call, if the user stack starts in one. The program's own names are never believed, and neither
 * are calls such as read(), which may wait for a disk or for a peer. */
#include "records/switches/wait-stacks.h"

#include "records/binaries.h"

struct FwWaitStacks {
  GHashTable *all; /* a set of FwWaitStack */
};

typedef struct {
  FwWaitReason reason;
  const char *const *names; /* ends with NULL */
} Clue;

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* These are prefixes, because compilers add suffixes such as ".isra.0". */
static const Clue kernel_clues[] = {
    {.reason = FW_WAIT_LOCK,
     .names = NAMES("futex_", "do_futex", "do_semtimedop", "locks_lock_inode_wait", "fcntl_setlk",
                    "flock_lock_inode_wait")},
    {.reason = FW_WAIT_IO,
     .names = NAMES("io_schedule", "vfs_fsync", "do_fsync", "ksys_sync", "jbd2_log_wait_commit",
                    "folio_wait_writeback", "balance_dirty_pages", "submit_bio_wait")},
    {.reason = FW_WAIT_POLL,
     .names = NAMES("ep_poll", "do_epoll_wait", "do_sys_poll", "do_select", "core_sys_select",
                    "pipe_read", "pipe_write", "anon_pipe_", "pipe_wait", "eventfd_read", "n_tty_",
                    "sock_recvmsg", "sock_sendmsg", "sock_read_iter", "sock_write_iter",
                    "sk_wait_data", "sk_stream_wait_", "unix_stream_", "inet_csk_accept",
                    "do_accept", "inet_stream_connect")},
    {.reason = FW_WAIT_SLEEP, .names = NAMES("do_nanosleep", "hrtimer_nanosleep")},
    {.reason = FW_WAIT_CHILD,
     .names = NAMES("do_wait", "kernel_wait4", "kernel_waitid", "wait_for_vfork_done")},
};

/* These are whole names, without the prefixes of the library's aliases. */
static const Clue library_clues[] = {
    {.reason = FW_WAIT_LOCK,
     .names =
         NAMES("futex_wait", "lll_lock_wait", "lll_lock_wait_private", "futex_abstimed_wait_common",
               "futex_abstimed_wait_common64", "pthread_mutex_lock", "pthread_cond_wait",
               "pthread_cond_timedwait", "semop", "semtimedop", "flock")},
    {.reason = FW_WAIT_IO,
     .names = NAMES("fsync", "fdatasync", "sync", "syncfs", "msync", "sync_file_range")},
    {.reason = FW_WAIT_POLL,
     .names = NAMES("poll", "ppoll", "select", "pselect", "epoll_wait", "epoll_pwait",
                    "epoll_pwait2", "accept", "accept4", "connect", "recv", "recvfrom", "recvmsg",
                    "send", "sendto", "sendmsg")},
    {.reason = FW_WAIT_SLEEP, .names = NAMES("nanosleep", "clock_nanosleep")},
    {.reason = FW_WAIT_CHILD, .names = NAMES("wait4", "waitid", "waitpid", "vfork")},
};

static FwWaitReason
reason_in_kernel(const char *function)
{
  /* This one is for any completion, and only begins like the wait for a child. */
  if (g_str_has_prefix(function, "do_wait_"))
    return FW_WAIT_OTHER;
  for (guint i = 0; i < G_N_ELEMENTS(kernel_clues); i++)
    for (const char *const *prefix = kernel_clues[i].names; *prefix; prefix++)
      if (g_str_has_prefix(function, *prefix))
        return kernel_clues[i].reason;
  return FW_WAIT_OTHER;
}

static FwWaitReason
reason_in_library(const char *function)
{
  g_autofree char *name = NULL;

  function += strspn(function, "_");
  if (g_str_has_prefix(function, "GI_"))
    function += strlen("GI_");
  function += strspn(function, "_");
  if (g_str_has_prefix(function, "libc_"))
    function += strlen("libc_");
  name = g_strndup(function, strcspn(function, "@"));
  for (guint i = 0; i < G_N_ELEMENTS(library_clues); i++)
    if (g_strv_contains(library_clues[i].names, name))
      return library_clues[i].reason;
  return FW_WAIT_OTHER;
}

static FwWaitReason
find_reason(const FwWaitStack *stack)
{
  for (guint i = 0; i < stack->n_frames; i++) {
    const FwSymbol *symbol = stack->frames[i]->symbol;
    FwWaitReason reason;

    if (symbol->dso && symbol->dso->is_kernel)
      reason = reason_in_kernel(symbol->name);
    else if (symbol->dso && fw_dso_is_libc(symbol->dso))
      reason = reason_in_library(symbol->name);
    else
      break;
    if (reason != FW_WAIT_OTHER)
      return reason;
  }
  return FW_WAIT_OTHER;
}

static guint
hash_stack(gconstpointer data)
{
  const FwWaitStack *stack = data;
  guint hash = 0;

  for (guint i = 0; i < stack->n_frames; i++)
    hash = hash * 31 + g_direct_hash(stack->frames[i]);
  return hash;
}

static gboolean
equal_stacks(gconstpointer first, gconstpointer second)
{
  const FwWaitStack *a = first, *b = second;

  return a->n_frames == b->n_frames &&
         memcmp(a->frames, b->frames, a->n_frames * sizeof(FwFrame *)) == 0;
}

static void
free_stack(gpointer data)
{
  FwWaitStack *stack = data;

  g_free(stack->frames);
  g_free(stack);
}

FwWaitStacks *
fw_wait_stacks_new(void)
{
  FwWaitStacks *stacks = g_new0(FwWaitStacks, 1);

  stacks->all = g_hash_table_new_full(hash_stack, equal_stacks, free_stack, NULL);
  return stacks;
}

void
fw_wait_stacks_free(FwWaitStacks *stacks)
{
  g_hash_table_unref(stacks->all);
  g_free(stacks);
}

const FwWaitStack *
fw_wait_stacks_intern(FwWaitStacks *stacks, const FwSample *sample)
{
  FwWaitStack wanted = {.frames = sample->frames, .n_frames = sample->n_frames};
  FwWaitStack *stack;

  if (!sample->frames || sample->n_frames == 0)
    return NULL;
  stack = g_hash_table_lookup(stacks->all, &wanted);
  if (!stack) {
    stack = g_memdup2(&wanted, sizeof wanted);
    stack->frames = g_memdup2(wanted.frames, wanted.n_frames * sizeof(FwFrame *));
    stack->reason = find_reason(stack);
    g_hash_table_add(stacks->all, stack);
  }
  return stack;
}
