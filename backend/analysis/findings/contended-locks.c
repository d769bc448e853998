/* Threads that wait for a lock that is contended, or for one that is never released.
 *
 * Most waiting on a futex is harmless. A pool without work sleeps on a condition variable, and a
 * main thread joins its workers. So a wait counts only if its stack shows that it takes a lock. */
#include "analysis/findings/checks.h"
#include "analysis/findings/waiting.h"
#include "analysis/findings/words.h"
#include "analysis/waits/locks.h"
#include "analysis/waits/wait-sample.h"
#include "base/text.h"

#define MAX_LOCK_FINDINGS 3
#define MAX_LOCKS_IN_FILTER 8
#define LEAST_LOCK_PERCENT 10
#define LEAST_LOCK_NS FW_MILLISECONDS(50)
#define LEAST_STANDSTILL_NS FW_MILLISECONDS(1000)

static char *
name_lock(const FwLock *lock)
{
  g_autofree char *description = fw_lock_describe(lock);
  g_autofree char *name = description ? fw_prose_name(description) : NULL;

  if (!name)
    return g_strdup(_("a lock"));
  return lock->is_variable ? g_steal_pointer(&name) : g_strdup_printf(_("the lock at %s"), name);
}

static void
point_to_code(FwFinding *finding, const FwFrame *frame)
{
  if (!frame)
    return;
  finding->function = frame->symbol;
  finding->file = frame->file;
  finding->line = frame->line;
}

/* A standstill */

typedef struct {
  FwWeight weight;
  guint64 least_ns;        /* for which all of these waits had lasted, with no other one ending */
  guint64 wall_ns;         /* of their threads */
  GPtrArray *locks;        /* each once */
  guint32 longest;         /* a sample */
  gboolean is_interrupted; /* some of the waits did end, but without a release */
} Standstill;

/* For how long a wait that was in vain had seen nobody get its lock. 0 for any other wait. */
static guint64
time_at_standstill(const FwProfile *profile, guint32 sample, const FwLock *lock)
{
  guint64 since = MAX(fw_profile_value(profile, sample, FW_FIELD_TIME), lock->last_end);
  guint64 end = fw_profile_end_time(profile, sample);

  if (!fw_lock_wait_is_in_vain(profile, sample) ||
      fw_awaited_by(profile, profile->stack[sample]) != FW_AWAITED_LOCK)
    return 0;
  return end - MIN(since, end);
}

static Standstill
find_standstill(const FwSelection *waits, const FwLocks *locks, const FwWallTime *wall)
{
  const FwProfile *profile = waits->profile;
  Standstill still = {.least_ns = G_MAXUINT64, .locks = g_ptr_array_new()};

  for (guint32 i = 0; i < waits->n_samples; i++) {
    guint32 sample = waits->samples[i];
    const FwTimeSplit *thread;
    FwLock *lock;
    guint64 ns;

    if (locks->of_samples[i] == 0)
      continue;
    lock = &g_array_index(locks->list, FwLock, locks->of_samples[i] - 1);
    ns = time_at_standstill(profile, sample, lock);
    if (ns < LEAST_STANDSTILL_NS)
      continue;

    if (still.weight.samples == 0 ||
        fw_wait_duration(profile, sample) > fw_wait_duration(profile, still.longest))
      still.longest = sample;
    fw_weight_add(&still.weight,
                  (FwWeight){.samples = 1, .cost = fw_selection_cost(waits, sample)});
    still.least_ns = MIN(still.least_ns, ns);
    if (!(fw_wait_cut(profile, sample) & FW_WAIT_UNFINISHED))
      still.is_interrupted = TRUE;
    thread = fw_wall_time_of_thread(wall, fw_wait_task(profile, sample)->tid);
    still.wall_ns += thread ? fw_time_split_total(thread) : 0;
    if (!g_ptr_array_find(still.locks, lock, NULL))
      g_ptr_array_add(still.locks, lock);
  }
  return still;
}

static char *
name_locks(const GPtrArray *locks)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

  if (locks->len == 1)
    return name_lock(locks->pdata[0]);
  for (guint i = 0; i < locks->len; i++) {
    char *name = fw_lock_describe(locks->pdata[i]);

    if (!name)
      return g_strdup(_("locks"));
    g_ptr_array_add(names, name);
  }
  return fw_prose_names(names);
}

/* With many locks, or after an interruption, it may also pick other long waits. */
static char *
standstill_clause(const FwProfile *profile, const Standstill *still)
{
  const GPtrArray *locks = still->locks;
  GString *filter =
      g_string_new(still->is_interrupted ? "duration >= 1s, " : "wait_cut == unfinished, ");

  if (locks->len > MAX_LOCKS_IN_FILTER)
    return g_string_free(g_string_append(filter, "wait_reason == lock"), FALSE);
  for (guint i = 0; i < locks->len; i++) {
    g_autofree char *clause = fw_lock_clause(profile, locks->pdata[i]);

    g_string_append_printf(filter, "%s(%s)", i > 0 ? " || " : "", clause);
  }
  return g_string_free(filter, FALSE);
}

static void
add_standstill(FwSearch *search, const FwSelection *waits, const Standstill *still)
{
  const FwProfile *profile = waits->profile;
  guint n_threads = (guint)still->weight.samples;
  g_autofree char *locks = name_locks(still->locks);
  g_autofree char *duration = fw_format_duration((double)still->least_ns);
  FwFinding finding = {
      .kind = "standstill",
      .title = _("Standstill"),
      .subject = fw_lock_describe(still->locks->pdata[0]),
      .evidence = g_strdup(fw_is_narrowed(waits)
                               ? _("No selected wait for the same lock ended in that time.")
                               : _("No recorded wait for the same lock ended in that time.")),
      .advice = _("A deadlock looks like this, and so does a lock that is held for long. The "
                  "recording does not show who holds a lock, so read the stacks."),
      .part = still->weight.cost,
      .whole = still->wall_ns,
      .measure = fw_measure_of_wall_time(waits),
      .n_samples = still->weight.samples,
      .rank = 1, /* nothing matters more to a program that has stopped */
      .view = "waits",
      .filter = standstill_clause(profile, still),
  };

  finding.sentence = g_strdup_printf(
      ngettext("When the recording ended, %u thread had been waiting for %s for at least %s.",
               "When the recording ended, %u threads had been waiting for %s for at least %s.",
               n_threads),
      n_threads, locks, duration);
  if (still->is_interrupted)
    fw_prose_append(&finding.evidence,
                    _("The waiting ended with no recorded release, as when a program is killed."));
  point_to_code(&finding, fw_waiting_frame(profile, profile->stack[still->longest]));
  fw_search_add(search, waits, finding);
}

/* A contended lock */

static guint64
wall_time_of_waiters(const FwLock *lock, const FwWallTime *wall)
{
  guint64 ns = 0;

  for (guint i = 0; i < lock->tids->len; i++) {
    const FwTimeSplit *thread = fw_wall_time_of_thread(wall, g_array_index(lock->tids, gint64, i));

    ns += thread ? fw_time_split_total(thread) : 0;
  }
  return ns;
}

static char *
describe_waits(const FwSelection *waits, const FwLock *lock)
{
  const FwProfile *profile = waits->profile;
  g_autofree char *longest = fw_format_duration((double)fw_wait_duration(profile, lock->longest));
  char *evidence = fw_describe_evidence(waits, lock->weight.samples);

  if (fw_wait_cut(profile, lock->longest) != 0)
    fw_prose_append(&evidence, _("The longest wait took at least %s."), longest);
  else
    fw_prose_append(&evidence, _("The longest wait took %s."), longest);
  if (lock->releaser.frame) {
    g_autofree char *function = fw_prose_function(lock->releaser.frame->symbol);
    g_autofree char *share = fw_format_share(lock->releaser.cost, lock->charged);

    fw_prose_append(&evidence, _("%s of the waiting is for a release in %s."), share, function);
  }
  return evidence;
}

static gboolean
check_lock(FwSearch *search, const FwSelection *waits, const FwLock *lock, const FwWallTime *wall)
{
  guint64 wall_ns = wall_time_of_waiters(lock, wall);
  g_autofree char *name = NULL;
  g_autofree char *share = NULL;
  FwFinding finding;

  if (lock->awaited != FW_AWAITED_LOCK || lock->weight.cost < LEAST_LOCK_NS ||
      100 * fw_ratio(lock->weight.cost, wall_ns) < LEAST_LOCK_PERCENT)
    return FALSE;
  finding = (FwFinding){
      .kind = "contended-lock",
      .title = _("Contended lock"),
      .subject = fw_lock_describe(lock),
      .evidence = describe_waits(waits, lock),
      .advice = _("Do less while holding it, or split what it guards."),
      .part = lock->weight.cost,
      .whole = wall_ns,
      .measure = fw_measure_of_wall_time(waits),
      .n_samples = lock->weight.samples,
      .basis = lock->is_drawn ? FW_BASIS_ESTIMATED : FW_BASIS_MEASURED,
      .rank = fw_rank_waiting(wall, lock->weight.cost),
      .view = "locks",
      .filter = fw_lock_clause(waits->profile, lock),
  };
  name = name_lock(lock);
  share = fw_describe_wall_share(&finding, lock->tids->len);
  finding.sentence = g_strdup_printf(_("%s waits for %s."), share, name);
  point_to_code(&finding, lock->waiter.frame);
  fw_search_add(search, waits, finding);
  return TRUE;
}

/* A futex whose stack has no function that is known may be a lock, or an idle thread's bed. */
static void
remark_on_unknown_futexes(FwSearch *search, const FwLocks *locks)
{
  for (guint i = 0; i < locks->list->len; i++) {
    const FwLock *lock = &g_array_index(locks->list, FwLock, i);

    if (lock->awaited == FW_AWAITED_UNKNOWN && lock->weight.cost >= LEAST_LOCK_NS) {
      fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                       _("Some stacks do not show whether a thread wanted a lock or had no work. "
                         "The table of locks lists them."));
      return;
    }
  }
}

void
fw_check_locks(FwSearch *search)
{
  const FwSelection *first = search->selections->pdata[0];
  FwSelection *waits = fw_search_waits(search);
  g_auto(FwWallTime) wall = {0};
  g_auto(FwLocks) locks = {0};
  guint n_found = 0;
  Standstill still;

  if (!first->profile->waits)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN, _("No waits were recorded. Record with --waits."));
  if (!waits)
    return;
  wall = fw_wall_time_measure(waits);
  locks = fw_locks_find(waits);
  still = find_standstill(waits, &locks, &wall);
  if (still.weight.samples > 0)
    add_standstill(search, waits, &still);

  for (guint i = 0; wall.is_whole && i < locks.list->len && n_found < MAX_LOCK_FINDINGS; i++) {
    const FwLock *lock = &g_array_index(locks.list, FwLock, i);

    if (!g_ptr_array_find(still.locks, lock, NULL) && check_lock(search, waits, lock, &wall))
      n_found++;
  }
  if (wall.all.waiting[FW_WAIT_NO_REASON] >= LEAST_LOCK_NS)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("The source of these waits does not say what they were for. Record with "
                       "--waits, and with privileges."));
  else if (!wall.is_whole)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("Under a filter, wall time takes a clock. Record with -e cpu-clock."));
  else if (n_found == 0 && still.weight.samples == 0)
    fw_search_remark(search, FW_OUTCOME_CLEAR,
                     _("No known lock costs its threads 50 ms and %u%% of their wall time."),
                     LEAST_LOCK_PERCENT);
  remark_on_unknown_futexes(search, &locks);
  g_ptr_array_unref(still.locks);
}
