/* One pass gives each wait its lock and adds it up. Names and frames are worked out once for each
 * address and each stack. The waiting time is also added up for each pair of a lock and a frame,
 * and a lock keeps the waiter and the releaser that lead.
 *
 * A wait's own waker is often not to blame. If one thread holds a lock for long and ten queue up,
 * it wakes only the first, and each of those wakes the next. So a second pass goes through each
 * lock's waits in the order of time, and charges a release with all the waiting since the one
 * before. */
#include "analysis/waits/locks.h"

#include "analysis/waits/wait-sample.h"
#include "base/int-map.h"

/* The futexes of one condition variable or read-write lock are at most this far apart. */
#define MAX_LOCK_BYTES 64

/* From the signal that kills a program to the end of its recording. */
#define MAX_DYING_NS 250000000

typedef struct {
  FwLockCode sum;
  guint64 largest_part;
} CodeCost;

/* The costs of pairs of a lock and a frame. */
typedef struct {
  FwIntMap numbers; /* 1 + an index of @costs */
  GArray *costs;    /* CodeCost */
} CodeCosts;

/* The start or the end of a wait. */
typedef struct {
  guint32 lock_number, sample;
  guint64 time;
  gboolean is_end;
} Edge;

typedef struct {
  const FwSelection *waits;
  GArray *locks;
  /* These two lead from a text to 1 + a lock's index. */
  GHashTable *by_place;    /* a process and an address, or a function */
  GHashTable *by_variable; /* a process and a name */
  FwIntMap threads;        /* the pairs of a lock and a thread that were seen */
  const FwFrame **frames;  /* for each stack, its waiting frame once that is needed */
  CodeCosts waiters, releasers;
  GArray *edges; /* Edge, of the waits that were not drawn by chance */
} Tally;

static FwLock *
lock_numbered(const Tally *tally, guint32 number)
{
  return &g_array_index(tally->locks, FwLock, number - 1);
}

static const FwFrame *
waiting_frame(Tally *tally, guint32 stack)
{
  if (!tally->frames[stack])
    tally->frames[stack] = fw_waiting_frame(tally->waits->profile, stack);
  return tally->frames[stack];
}

/* Takes @lock, and returns its number. It may be another futex of a variable that is known. */
static guint32
add_lock(Tally *tally, FwLock lock)
{
  if (lock.is_variable) {
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT " %s", lock.pid, lock.name);
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(tally->by_variable, key));

    if (number != 0) {
      FwLock *known = lock_numbered(tally, number);
      guint64 low = MIN(known->low_address, lock.low_address);
      guint64 high = MAX(known->high_address, lock.high_address);

      if (high - low < MAX_LOCK_BYTES) {
        known->low_address = low;
        known->high_address = high;
        g_free(lock.name);
        return number;
      }
    }
    g_hash_table_insert(tally->by_variable, g_steal_pointer(&key),
                        GUINT_TO_POINTER(tally->locks->len + 1));
  }
  lock.tids = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_array_append_val(tally->locks, lock);
  return tally->locks->len;
}

static guint32
find_lock(Tally *tally, guint32 sample)
{
  const FwProfile *profile = tally->waits->profile;
  const FwData *data = fw_profile_data(profile, sample);
  guint64 address = fw_profile_value(profile, sample, FW_FIELD_ADDR);
  gboolean may_be_shared = address == 0 || (data && data->kind == FW_DATA_FILE);
  gint64 pid = may_be_shared ? -1 : fw_wait_task(profile, sample)->pid;
  const FwFrame *frame = address == 0 ? waiting_frame(tally, profile->stack[sample]) : NULL;
  char place[64];
  guint32 number;

  g_snprintf(place, sizeof place, "%" G_GINT64_FORMAT " %" G_GINT64_MODIFIER "x %u", pid, address,
             frame ? frame->symbol->id : 0);
  number = GPOINTER_TO_UINT(g_hash_table_lookup(tally->by_place, place));
  if (number != 0)
    return number;

  number = add_lock(
      tally,
      (FwLock){
          .name = data && data->kind != FW_DATA_ANONYMOUS ? fw_lock_name(data, address) : NULL,
          .is_variable = data && data->kind == FW_DATA_VARIABLE,
          .has_address = address != 0,
          .low_address = address,
          .high_address = address,
          .pid = pid,
          .longest = sample,
      });
  g_hash_table_insert(tally->by_place, g_strdup(place), GUINT_TO_POINTER(number));
  return number;
}

static void
add_code(CodeCosts *all, guint32 lock_number, FwLockCode more, FwLockCode *leader)
{
  guint32 number;
  CodeCost *code;

  if (!more.frame)
    return;
  number =
      fw_int_map_intern(&all->numbers, fw_pair(lock_number, more.frame->id), all->costs->len + 1);
  g_array_set_size(all->costs, MAX(all->costs->len, number));
  code = &g_array_index(all->costs, CodeCost, number - 1);
  code->sum.frame = more.frame;
  code->sum.cost += more.cost;
  if (more.cost >= code->largest_part) {
    code->largest_part = more.cost;
    code->sum.sample = more.sample;
  }
  if (code->sum.cost >= leader->cost)
    *leader = code->sum;
}

/* Whether @sample's waker is known to be code that may have released a lock. A signal is sent
 * from an interrupt, from a process that is not recorded, or through kill(), abort() or exit(),
 * whose system calls have several names in the C library. */
static gboolean
has_releaser(const FwProfile *profile, guint32 sample)
{
  guint32 stack = fw_stack_leave_kernel(profile, fw_profile_waker_stack(profile, sample));
  const char *call;

  if (stack == 0)
    return FALSE;
  call = fw_profile_leaf(profile, stack)->name;
  return !strstr(call, "kill") && !g_str_has_suffix(call, "_exit");
}

/* The usual end of a deadlock is Ctrl+C. That wakes the threads so that they can die, and the
 * recording ends a moment later. An imported file may simply lack its wakers. */
gboolean
fw_lock_wait_is_in_vain(const FwProfile *profile, guint32 sample)
{
  if (fw_wait_cut(profile, sample) & FW_WAIT_UNFINISHED)
    return TRUE;
  return fw_profile_end_time(profile, sample) + MAX_DYING_NS >= profile->end_ns &&
         !has_releaser(profile, sample) && !fw_profile_meta(profile, FW_META_IMPORTED);
}

/* Charges @cost to the code that ended the wait @sample, if that is known. */
static void
add_release(Tally *tally, guint32 lock_number, guint32 sample, guint64 cost)
{
  FwLock *lock = lock_numbered(tally, lock_number);
  FwLockCode releaser = {
      .frame = waiting_frame(tally, fw_profile_waker_stack(tally->waits->profile, sample)),
      .cost = cost,
      .sample = sample,
  };

  lock->charged += cost;
  if (has_releaser(tally->waits->profile, sample))
    add_code(&tally->releasers, lock_number, releaser, &lock->releaser);
}

static void
add_edges(Tally *tally, guint32 lock_number, guint32 sample)
{
  const FwProfile *profile = tally->waits->profile;
  Edge start = {
      .lock_number = lock_number,
      .sample = sample,
      .time = fw_profile_value(profile, sample, FW_FIELD_TIME),
  };
  Edge end = {
      .lock_number = lock_number,
      .sample = sample,
      .time = fw_profile_end_time(profile, sample),
      .is_end = TRUE,
  };

  g_array_append_val(tally->edges, start);
  g_array_append_val(tally->edges, end);
}

static int
by_lock_and_time(gconstpointer left, gconstpointer right)
{
  const Edge *a = left, *b = right;

  if (a->lock_number != b->lock_number)
    return FW_COMPARE(a->lock_number, b->lock_number);
  return FW_COMPARE(a->time, b->time);
}

/* The sort is stable, so a wait starts before it ends, and none is left when the next lock begins.
 */
static void
charge_releases(Tally *tally)
{
  guint64 n_waiting = 0, waited = 0, time = 0;

  g_array_sort(tally->edges, by_lock_and_time);
  for (guint i = 0; i < tally->edges->len; i++) {
    const Edge *edge = &g_array_index(tally->edges, Edge, i);

    waited += n_waiting * (edge->time - time);
    time = edge->time;
    if (edge->is_end) {
      add_release(tally, edge->lock_number, edge->sample, waited);
      waited = 0;
      n_waiting--;
    } else {
      n_waiting++;
    }
  }
}

static void
add_wait(Tally *tally, guint32 number, guint32 sample)
{
  const FwProfile *profile = tally->waits->profile;
  FwLock *lock = lock_numbered(tally, number);
  guint64 cost = fw_selection_cost(tally->waits, sample);
  guint64 duration = fw_wait_duration(profile, sample);
  gint64 tid = fw_wait_task(profile, sample)->tid;
  gsize known_threads = tally->threads.used;
  FwLockCode waiter = {
      .frame = waiting_frame(tally, profile->stack[sample]),
      .cost = cost,
      .sample = sample,
  };

  fw_weight_add(&lock->weight, (FwWeight){.samples = 1, .cost = cost});
  lock->n_waits += fw_wait_count(profile, sample);
  lock->is_drawn = lock->is_drawn || fw_profile_wait_is_drawn(profile, sample);
  lock->is_cut = lock->is_cut || fw_wait_cut(profile, sample) != 0;
  if (duration > fw_wait_duration(profile, lock->longest))
    lock->longest = sample;
  if (!fw_lock_wait_is_in_vain(profile, sample))
    lock->last_end = MAX(lock->last_end, fw_profile_end_time(profile, sample));

  fw_int_map_intern(&tally->threads, fw_pair(number, tid), TRUE);
  if (tally->threads.used > known_threads)
    g_array_append_val(lock->tids, tid);
  add_code(&tally->waiters, number, waiter, &lock->waiter);
  if (fw_profile_wait_is_drawn(profile, sample))
    add_release(tally, number, sample, cost);
  else
    add_edges(tally, number, sample);
}

static void
mark_namesakes(GArray *locks)
{
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

  for (guint i = 0; i < locks->len; i++) {
    FwLock *lock = &g_array_index(locks, FwLock, i);
    FwLock *earlier = lock->name ? g_hash_table_lookup(by_name, lock->name) : NULL;

    if (earlier)
      lock->has_namesake = earlier->has_namesake = TRUE;
    else if (lock->name)
      g_hash_table_insert(by_name, lock->name, lock);
  }
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const FwLock *a = left, *b = right;

  return FW_COMPARE(b->weight.cost, a->weight.cost);
}

/* A lock's longest wait is no other lock's, so it tells where the sort has put that lock. */
static void
sort_locks(FwLocks *locks, guint32 n_samples)
{
  g_auto(FwIntMap) old_numbers = {0};
  g_autofree guint32 *new_numbers = g_new0(guint32, locks->list->len + 1);

  for (guint i = 0; i < locks->list->len; i++)
    fw_int_map_intern(&old_numbers, g_array_index(locks->list, FwLock, i).longest, i + 1);
  g_array_sort(locks->list, costliest_first);
  for (guint i = 0; i < locks->list->len; i++)
    new_numbers[fw_int_map_get(&old_numbers, g_array_index(locks->list, FwLock, i).longest)] =
        i + 1;
  for (guint32 i = 0; i < n_samples; i++)
    locks->of_samples[i] = new_numbers[locks->of_samples[i]];
}

static void
clear_lock(gpointer data)
{
  FwLock *lock = data;

  g_free(lock->name);
  g_array_unref(lock->tids);
}

static void
clear_tally(Tally *tally)
{
  g_hash_table_unref(tally->by_place);
  g_hash_table_unref(tally->by_variable);
  fw_int_map_clear(&tally->threads);
  g_free(tally->frames);
  g_array_unref(tally->edges);
  fw_int_map_clear(&tally->waiters.numbers);
  g_array_unref(tally->waiters.costs);
  fw_int_map_clear(&tally->releasers.numbers);
  g_array_unref(tally->releasers.costs);
}

FwLocks
fw_locks_find(const FwSelection *waits)
{
  const FwProfile *profile = waits->profile;
  FwLocks locks = {
      .list = g_array_new(FALSE, FALSE, sizeof(FwLock)),
      .of_samples = g_new0(guint32, waits->n_samples),
  };
  Tally tally = {
      .waits = waits,
      .locks = locks.list,
      .by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .by_variable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .frames = g_new0(const FwFrame *, profile->n_stacks),
      .waiters.costs = g_array_new(FALSE, TRUE, sizeof(CodeCost)),
      .releasers.costs = g_array_new(FALSE, TRUE, sizeof(CodeCost)),
      .edges = g_array_new(FALSE, FALSE, sizeof(Edge)),
  };

  g_array_set_clear_func(locks.list, clear_lock);
  for (guint32 i = 0; i < waits->n_samples; i++) {
    guint32 sample = waits->samples[i];

    if (fw_profile_wait_reason(profile, sample) != FW_WAIT_LOCK)
      continue;
    locks.of_samples[i] = find_lock(&tally, sample);
    add_wait(&tally, locks.of_samples[i], sample);
  }
  charge_releases(&tally);
  clear_tally(&tally);

  for (guint i = 0; i < locks.list->len; i++) {
    FwLock *lock = &g_array_index(locks.list, FwLock, i);

    lock->awaited = fw_awaited_by(profile, profile->stack[lock->longest]);
  }
  mark_namesakes(locks.list);
  sort_locks(&locks, waits->n_samples);
  return locks;
}

void
fw_locks_clear(FwLocks *locks)
{
  g_clear_pointer(&locks->list, g_array_unref);
  g_clear_pointer(&locks->of_samples, g_free);
}
