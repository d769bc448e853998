#include "analysis/waits/awaited.h"

#include "analysis/watch/blame.h"

/* So many frames outside the kernel may belong to a lock's implementation. */
#define MAX_PRIMITIVE_FRAMES 12

/* Parts of the names of the functions that wait. The first that fits a name decides. */
static const struct {
  const char *part;
  FwAwaited awaited;
} primitives[] = {
    {.part = "mutex_lock", .awaited = FW_AWAITED_LOCK},
    {.part = "mutex_timedlock", .awaited = FW_AWAITED_LOCK},
    {.part = "mutex_clocklock", .awaited = FW_AWAITED_LOCK},
    {.part = "mutex_cond_lock", .awaited = FW_AWAITED_LOCK},
    {.part = "lll_lock_wait", .awaited = FW_AWAITED_LOCK},
    {.part = "pthread_rwlock_", .awaited = FW_AWAITED_LOCK},
    {.part = "lock_contended", .awaited = FW_AWAITED_LOCK}, /* Rust */
    {.part = "read_contended", .awaited = FW_AWAITED_LOCK},
    {.part = "write_contended", .awaited = FW_AWAITED_LOCK},
    {.part = "RawMutex::lock_slow", .awaited = FW_AWAITED_LOCK},
    {.part = "LWLockAcquire", .awaited = FW_AWAITED_LOCK}, /* PostgreSQL */
    {.part = "LWLockWaitForVar", .awaited = FW_AWAITED_LOCK},
    {.part = "cond_wait", .awaited = FW_AWAITED_CONDITION},
    {.part = "cond_timedwait", .awaited = FW_AWAITED_CONDITION},
    {.part = "cond_clockwait", .awaited = FW_AWAITED_CONDITION},
    {.part = "condition_variable", .awaited = FW_AWAITED_CONDITION},
    {.part = "Condvar::wait", .awaited = FW_AWAITED_CONDITION},
    {.part = "sem_wait", .awaited = FW_AWAITED_SEMAPHORE},
    {.part = "sem_timedwait", .awaited = FW_AWAITED_SEMAPHORE},
    {.part = "sem_clockwait", .awaited = FW_AWAITED_SEMAPHORE},
    {.part = "barrier_wait", .awaited = FW_AWAITED_BARRIER},
    {.part = "pthread_join", .awaited = FW_AWAITED_THREAD},
    {.part = "pthread_clockjoin", .awaited = FW_AWAITED_THREAD},
};

/* The beginnings of the names of functions that only wrap those, or that release a lock. */
static const char *const wrappers[] = {"PGSemaphore", "LWLock", "std::sys::", "std::sync::"};

static FwAwaited
awaited_in(const FwSymbol *function)
{
  for (guint i = 0; i < G_N_ELEMENTS(primitives); i++)
    if (strstr(function->name, primitives[i].part))
      return primitives[i].awaited;
  return FW_AWAITED_UNKNOWN;
}

static const FwFrame *
leaf_frame(const FwProfile *profile, guint32 stack)
{
  return &profile->frames[profile->stacks[stack].frame];
}

guint32
fw_stack_leave_kernel(const FwProfile *profile, guint32 stack)
{
  for (; stack != 0; stack = profile->stacks[stack].parent) {
    const FwDso *dso = fw_profile_leaf(profile, stack)->dso;

    if (!dso || !dso->is_kernel)
      break;
  }
  return stack;
}

/* The innermost function that is known decides: a condition variable that takes its mutex back
 * waits for a lock. But locks are also built from semaphores, so there the search goes on. */
FwAwaited
fw_awaited_by(const FwProfile *profile, guint32 stack)
{
  FwAwaited found = FW_AWAITED_UNKNOWN;
  guint32 at = fw_stack_leave_kernel(profile, stack);

  for (guint depth = 0; at != 0 && depth < MAX_PRIMITIVE_FRAMES; depth++) {
    FwAwaited awaited = awaited_in(fw_profile_leaf(profile, at));

    if (awaited == FW_AWAITED_SEMAPHORE)
      found = awaited;
    else if (awaited != FW_AWAITED_UNKNOWN)
      return awaited;
    at = profile->stacks[at].parent;
  }
  return found;
}

const char *
fw_awaited_word(FwAwaited awaited)
{
  static const char *const words[] = {
      [FW_AWAITED_LOCK] = NC_("table cell", "lock"),
      [FW_AWAITED_CONDITION] = NC_("table cell", "condition"),
      [FW_AWAITED_SEMAPHORE] = NC_("table cell", "semaphore"),
      [FW_AWAITED_BARRIER] = NC_("table cell", "barrier"),
      [FW_AWAITED_THREAD] = NC_("table cell", "join"),
  };

  return words[awaited];
}

static gboolean
implements_waiting(const FwSymbol *function)
{
  for (guint i = 0; i < G_N_ELEMENTS(wrappers); i++)
    if (g_str_has_prefix(function->name, wrappers[i]))
      return TRUE;
  return awaited_in(function) != FW_AWAITED_UNKNOWN;
}

/* The C library only carries out what some other code has asked for. */
static gboolean
is_in_runtime(const FwSymbol *function)
{
  const FwDso *dso = function->dso;

  return !dso || g_str_has_prefix(dso->name, "libc.") ||
         g_str_has_prefix(dso->name, "libpthread") || g_str_has_prefix(dso->name, "libstdc++");
}

/* A program that is installed below /usr/lib has no code that counts as its own. The next best is
 * its innermost frame outside the C library. */
static guint32
waiting_stack(const FwProfile *profile, guint32 stack)
{
  guint32 innermost = fw_stack_leave_kernel(profile, stack);
  guint32 next_best = 0;

  for (guint32 at = innermost; at != 0; at = profile->stacks[at].parent) {
    const FwFrame *frame = leaf_frame(profile, at);

    if (implements_waiting(frame->symbol))
      continue;
    if (fw_frame_is_program_code(frame))
      return at;
    if (next_best == 0 && !is_in_runtime(frame->symbol) && !fw_frame_is_from_header(frame))
      next_best = at;
  }
  if (next_best != 0)
    return next_best;
  return innermost != 0 ? innermost : stack;
}

const FwFrame *
fw_waiting_frame(const FwProfile *profile, guint32 stack)
{
  return stack != 0 ? leaf_frame(profile, waiting_stack(profile, stack)) : NULL;
}

FwWeight *
fw_weigh_waiting_stacks(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *waiting = g_new0(guint32, profile->n_stacks);
  FwWeight *weights = g_new0(FwWeight, profile->n_stacks);

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    guint32 stack = profile->stack[sample];

    if (stack == 0 || fw_profile_event(profile, sample) != profile->waits)
      continue;
    if (waiting[stack] == 0)
      waiting[stack] = waiting_stack(profile, stack);
    fw_weight_add(&weights[waiting[stack]],
                  (FwWeight){.samples = 1, .cost = fw_selection_cost(selection, sample)});
  }
  return weights;
}
