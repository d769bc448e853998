#include "session/stack-set.h"
#include "base/bulk.h"

/* A running frame is never the same as a caller, so each stack ends a row of its own. */
#define RUNNING (1U << 31)

#define AT_ONCE 32

/* Beyond these it starts afresh, so that its memory levels off. A stack may then have two numbers.
 */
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
frame_at(const FwStackQuery *query, guint depth)
{
  return query->frames[depth] | (depth + 1 == query->n_frames ? RUNNING : 0);
}

/* As far as its frames are those of the row that it is in. */
static inline void
follow_row(const FwStackSet *set, FwStackQuery *query)
{
  guint32 at = query->id;
  guint depth = query->n_known;

  for (; at && depth < query->n_frames && set->frames[at] == frame_at(query, depth); depth++)
    at++;
  query->id = at;
  query->n_known = depth;
}

/* Returns whether the next frame is known. */
static inline gboolean
take_fork(const FwStackSet *set, FwStackQuery *query)
{
  guint32 next =
      query->n_known < query->n_frames
          ? fw_int_map_get(&set->forks, fw_pair(query->id, frame_at(query, query->n_known)))
          : 0;

  query->id = next ? next : query->id;
  query->n_known += next != 0;
  return next != 0;
}

/* All go one step in turn, and each asks for the memory of its next. */
static void
follow_together(const FwStackSet *set, FwStackQuery *queries, guint n_queries)
{
  FwStackQuery *active[AT_ONCE];

  for (guint i = 0; i < n_queries; i++)
    active[i] = &queries[i];
  for (guint n_active; n_queries > 0; n_queries = n_active) {
    n_active = 0;
    for (guint i = 0; i < n_queries; i++) {
      FwStackQuery *query = active[n_active] = active[i];

      n_active += take_fork(set, query);
      __builtin_prefetch(&set->frames[query->id]);
    }
    for (guint i = 0; i < n_active; i++) {
      FwStackQuery *query = active[i];

      follow_row(set, query);
      if (query->n_known < query->n_frames)
        __builtin_prefetch(&set->forks.entries[fw_int_map_place(
            &set->forks, fw_pair(query->id, frame_at(query, query->n_known)))]);
    }
  }
}

static void
finish(FwStackSet *set, FwStackQuery *query)
{
  /* An earlier query may have added more of it meanwhile. */
  while (take_fork(set, query))
    follow_row(set, query);
  query->parent = query->id ? set->forgotten + query->id : 0;
  if (query->n_known < query->n_frames)
    fw_int_map_intern(&set->forks, fw_pair(query->id, frame_at(query, query->n_known)),
                      set->used + 1);
  if (G_UNLIKELY(set->used + query->n_frames >= set->capacity))
    set->frames = fw_bulk_resize(set->frames, set->capacity = 2 * (set->used + query->n_frames) + 1,
                                 sizeof(guint32));
  for (guint depth = query->n_known; depth < query->n_frames; depth++, query->id = ++set->used)
    set->frames[set->used] = frame_at(query, depth);
  query->id += query->id ? set->forgotten : 0;
}

void
fw_stack_set_intern(FwStackSet *set, FwStackQuery *queries, guint n_queries)
{
  if (set->forks.used >= MAX_FORKS || set->used >= MAX_FRAMES)
    fw_stack_set_clear(set);
  for (guint i = 0; i < n_queries; i++) {
    if (i % AT_ONCE == 0 && set->used)
      follow_together(set, queries + i, MIN(n_queries - i, AT_ONCE));
    finish(set, &queries[i]);
  }
}
