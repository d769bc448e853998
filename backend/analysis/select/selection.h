/* The samples of one event, or of the wall clock, that a filter picks from a profile. Every view is
 * made from one. It never changes, so any thread may read it, and it is reference counted. */
#pragma once

#include "analysis/select/blocks.h"
#include "analysis/select/transforms.h"
#include "base/cancel.h"
#include "filter/filter.h"
#include "model/profile.h"

typedef struct FwSelection {
  FwProfile *profile;
  guint serial; /* no other selection has the same */
  const FwEvent *event;
  gboolean (*wanted)(const FwEvent *event); /* says which events it has, if more than @event */
  FwFilter *filter_tree;                    /* never NULL; without clauses if there is no filter */
  char *filter;    /* the same as text, for showing. It can be too long to parse again */
  FwFields absent; /* terms of the filter that no sample of the profile has */
  guint32 *samples;
  guint32 n_samples;
  guint64 cost;
  /* The parts of @cost that are in waits drawn by chance, and in waits that the recording cut. */
  guint64 drawn_cost, cut_cost;
  guint64 stackless_cost; /* the part in waits that have no stack */
  double variance;        /* of @cost, if that is estimated from the heap's sampled blocks */
  /* A wait that a range of time cuts through costs only its FwWaitPieces in @parts. If there are
   * any, or if blocks are counted, @costs has a cost for each of the profile's samples. Otherwise
   * it is NULL. */
  GArray *parts;
  guint64 *costs;
  guint32 *matches;             /* how many samples match, for each event */
  FwEvent *in_cycles;           /* if it is weighed by latency, what @event points to */
  FwEvent *in_blocks;           /* the same, if it counts the heap's blocks */
  FwMeasure measure;            /* what its cost is of, if it is of the heap */
  struct FwSelection *baseline; /* to compare it with, or NULL */
  gboolean by_share;
  GPtrArray *other_runs; /* the same selection of more runs on its side of a comparison, or NULL */
  FwTransforms *transforms; /* for the call trees and the tables of functions, or NULL */
} FwSelection;

/* A NULL @filter picks all. A NULL @event is the first that has a match. A selection that is
 * cancelled while it is made is empty. */
FwSelection *fw_selection_new(FwProfile *profile, const FwFilter *filter, const FwEvent *event);
/* The samples that match the filter of @like, from all events that @wanted accepts. If @wanted is
 * NULL, they are from @event alone. */
FwSelection *fw_selection_of_events(const FwSelection *like, const FwEvent *event,
                                    gboolean (*wanted)(const FwEvent *event));
/* The samples of @event that match the filter of @like and also @clause. That is a filter which is
 * known to be valid, or NULL. */
FwSelection *fw_selection_narrow(const FwSelection *like, const char *clause, const FwEvent *event);
/* A new event that stands for the heap of @profile. In a selection of it, a sample costs the number
 * of its blocks. Such a selection has its own copy of the event. */
FwEvent *fw_heap_event_in_blocks(const FwProfile *profile);
/* The same samples, each costing its latency. One without any costs nothing. */
FwSelection *fw_selection_by_latency(FwSelection *selection);
/* Gives a new @selection its transforms. Selections that are made from it get them too. */
void fw_selection_transform(FwSelection *selection, FwTransforms *transforms);
FwSelection *fw_selection_ref(FwSelection *selection);
void fw_selection_unref(FwSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwSelection, fw_selection_unref)

static inline gboolean
fw_selection_is_of_heap(const FwSelection *selection)
{
  return fw_profile_is_heap_event(selection->profile, selection->event);
}

static inline guint64
fw_selection_cost(const FwSelection *selection, guint32 sample)
{
  const FwProfile *profile = selection->profile;

  if (selection->in_cycles)
    return fw_profile_latency(profile, sample);
  return selection->costs ? selection->costs[sample] : fw_profile_cost(profile, sample);
}

typedef struct {
  guint64 samples, cost;
} FwWeight;

static inline void
fw_weight_add(FwWeight *sum, FwWeight more)
{
  sum->samples += more.samples;
  sum->cost += more.cost;
}

/* What was sampled under each key, and then one empty weight. @keys has one for every sample, such
 * as the profile's stacks. */
FwWeight *fw_selection_weigh(const FwSelection *selection, const guint32 *keys, guint32 n_keys);
/* What was sampled in each task, by its id. */
FwWeight *fw_selection_weigh_tasks(const FwSelection *selection);
