/* Stack runs.
 *
 * Stacks form a tree, in which each node is a frame together with all its callers. A hash table
 * with an entry for every node would cost a cache miss for every frame of every sample. But a new
 * stack usually shares its outer frames with a known one, and then goes its own way to the end.
 * Those new frames are a run. They get consecutive numbers, and lie side by side in the array
 * `frames`.
 *
 * So the hash table `forks` holds only the first node of each run, under the number of its caller
 * and its own frame. Looking up a stack alternates between two steps: take a fork into a run, and
 * follow the run for as long as its frames match. What remains after the last fork is a new run.
 *
 * A stack's running frame is marked, so that it never equals a caller. Every run therefore ends in
 * a marked frame, which keeps a lookup from straying into the next run. It also means that the
 * number of a sampled stack is the last of a run, so the session needs one row for each run.
 *
 * A lookup costs one hash probe for each fork on its way, and a sequential read of its frames. Node
 * n has its frame at frames[n - 1], so frames[n] is the frame that follows it in its run. */
#include "session/stack-set.h"

#include "base/bulk.h"

#define RUNNING_MARK (1U << 31)

/* How many lookups take their steps in turn, so that their cache misses overlap. */
#define GROUP_SIZE 32

/* Beyond these sizes the set starts afresh, so that its memory levels off. A stack may then have
 * two numbers. */
#define MAX_FORKS (2 * 1000 * 1000UL)
#define MAX_FRAMES (16 * 1000 * 1000U)

void
fw_stack_set_clear(FwStackSet *set)
{
  fw_int_map_clear(&set->forks);
  g_free(set->frames);
  *set = (FwStackSet){.forgotten = set->forgotten + set->used};
}

static inline guint32
marked_frame(const FwStackQuery *query, guint depth)
{
  return query->frames[depth] | (depth + 1 == query->n_frames ? RUNNING_MARK : 0);
}

static inline gboolean
is_complete(const FwStackQuery *query)
{
  return query->n_known == query->n_frames;
}

/* The key of the fork that an incomplete @query needs next. */
static inline guint64
next_fork_key(const FwStackQuery *query)
{
  return fw_pair(query->id, marked_frame(query, query->n_known));
}

/* Returns whether there is a run that starts with the query's next frame. */
static inline gboolean
take_fork(const FwStackSet *set, FwStackQuery *query)
{
  guint32 node;

  if (is_complete(query))
    return FALSE;
  node = fw_int_map_get(&set->forks, next_fork_key(query));
  if (node == 0)
    return FALSE;
  query->id = node;
  query->n_known++;
  return TRUE;
}

/* Advances along the run that the query has just entered, for as long as the frames match. */
static inline void
follow_run(const FwStackSet *set, FwStackQuery *query)
{
  guint32 node = query->id;
  guint depth = query->n_known;

  while (depth < query->n_frames && set->frames[node] == marked_frame(query, depth)) {
    node++;
    depth++;
  }
  query->id = node;
  query->n_known = depth;
}

/* Advances all @queries through the known nodes. This is only for speed, as add_new_frames() would
 * do the same for each alone. Here they take each step in turn, and prefetch for their next one. */
static void
look_up_together(const FwStackSet *set, FwStackQuery *queries, guint n_queries)
{
  FwStackQuery *active[GROUP_SIZE];
  guint n_active = n_queries;

  for (guint i = 0; i < n_queries; i++)
    active[i] = &queries[i];
  while (n_active > 0) {
    guint n_forked = 0;

    for (guint i = 0; i < n_active; i++) {
      FwStackQuery *query = active[i];

      if (take_fork(set, query)) {
        __builtin_prefetch(&set->frames[query->id]);
        active[n_forked] = query;
        n_forked++;
      }
    }
    n_active = n_forked;
    for (guint i = 0; i < n_active; i++) {
      FwStackQuery *query = active[i];

      follow_run(set, query);
      if (!is_complete(query))
        __builtin_prefetch(
            &set->forks.entries[fw_int_map_place(&set->forks, next_fork_key(query))]);
    }
  }
}

static void
append_run(FwStackSet *set, FwStackQuery *query)
{
  fw_int_map_intern(&set->forks, next_fork_key(query), set->used + 1);
  if (G_UNLIKELY(set->used + query->n_frames >= set->capacity)) {
    set->capacity = 2 * (set->used + query->n_frames) + 1;
    set->frames = fw_bulk_resize(set->frames, set->capacity, sizeof(guint32));
  }
  for (guint depth = query->n_known; depth < query->n_frames; depth++) {
    set->frames[set->used] = marked_frame(query, depth);
    set->used++;
  }
  query->id = set->used;
}

/* The number that the session knows @node by, which goes on counting when the set starts afresh. */
static guint32
session_number(const FwStackSet *set, guint32 node)
{
  return node == 0 ? 0 : set->forgotten + node;
}

static void
add_new_frames(FwStackSet *set, FwStackQuery *query)
{
  /* An earlier query of the same group may have added more of this stack meanwhile. */
  while (take_fork(set, query))
    follow_run(set, query);
  query->parent = session_number(set, query->id);
  if (!is_complete(query))
    append_run(set, query);
  query->id = session_number(set, query->id);
}

void
fw_stack_set_intern(FwStackSet *set, FwStackQuery *queries, guint n_queries)
{
  if (set->forks.used >= MAX_FORKS || set->used >= MAX_FRAMES)
    fw_stack_set_clear(set);
  for (guint i = 0; i < n_queries; i++) {
    if (i % GROUP_SIZE == 0 && set->used > 0)
      look_up_together(set, queries + i, MIN(n_queries - i, GROUP_SIZE));
    add_new_frames(set, &queries[i]);
  }
}
