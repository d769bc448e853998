/* A selection is made from fw_match()'s bits in two passes, each on several cores. The first counts
 * each part's matches by event. That decides the event if none was given, and tells each part where
 * its samples go in the list. The second pass writes them there, so the list is in order.
 *
 * Both go segment by segment. Where a segment has one event and one period, as most have, they
 * only count and list bits. */
#include "analysis/select/selection.h"

#include "analysis/select/match.h"
#include "base/bulk.h"

/* Consecutive samples are counted in different copies of the counters. With one copy, each
 * increment would wait for the one before. */
#define COUNTER_COPIES 4UL

/* How many samples ahead fw_selection_weigh() asks for the memory of a weight. */
#define PREFETCH_DISTANCE 24

/* A further thread needs its own array of weights, which pays only with this many samples a key. */
#define LEAST_SAMPLES_PER_KEY 4

static gint n_selections;

/* Steps through the set bits of a range of samples that starts at a multiple of 64. */
typedef struct {
  const guint64 *bits;
  gsize word_start, next_word_start, end;
  guint64 unvisited; /* the rest of the current word */
} Matches;

static inline Matches
matches_in(const guint64 *bits, gsize from, gsize to)
{
  return (Matches){.bits = bits, .next_word_start = from, .end = to};
}

static inline gboolean
next_match(Matches *matches, gsize *sample)
{
  while (G_UNLIKELY(matches->unvisited == 0)) {
    if (matches->next_word_start >= matches->end)
      return FALSE;
    matches->word_start = matches->next_word_start;
    matches->next_word_start += 64;
    matches->unvisited = matches->bits[matches->word_start / 64];
  }
  *sample = matches->word_start + __builtin_ctzll(matches->unvisited);
  matches->unvisited &= matches->unvisited - 1;
  return *sample < matches->end;
}

typedef struct {
  guint32 *matches; /* by event */
  guint32 first;    /* where its samples go in the selection's list */
  guint64 cost;
} Part;

typedef struct {
  FwSelection *selection;
  const guint64 *bits;
  const guint8 *is_wanted; /* by event, 0 or 1 */
  guint n_parts;
  Part parts[FW_MAX_PARTS];
} Selecting;

static guint32
count_bits(const guint64 *bits, gsize from, gsize to)
{
  guint32 count = 0;

  for (gsize word = from / 64; word < to / 64; word++)
    count += __builtin_popcountll(bits[word]);
  if (to % 64 != 0)
    count += __builtin_popcountll(bits[to / 64] & ((1ULL << to % 64) - 1));
  return count;
}

static void
count_part(gpointer data, guint part, gsize from, gsize to)
{
  Selecting *selecting = data;
  const FwProfile *profile = selecting->selection->profile;
  gsize n_events = profile->events->len;
  guint32 *restrict counters = g_new0(guint32, COUNTER_COPIES * n_events);

  for (gsize start = from; fw_goes_on(start, to); start += FW_SEGMENT_SAMPLES) {
    const FwSegment events = *fw_packed_segment(&profile->event_indexes, start);
    gsize end = start + fw_segment_length(start, to);
    Matches matches = matches_in(selecting->bits, start, end);
    gsize sample;

    if (events.span == 0) {
      counters[events.base] += count_bits(selecting->bits, start, end);
      continue;
    }
    while (next_match(&matches, &sample))
      counters[sample % COUNTER_COPIES * n_events + fw_segment_value(&events, sample - start)]++;
  }
  for (gsize copy = 1; copy < COUNTER_COPIES; copy++)
    for (gsize event = 0; event < n_events; event++)
      counters[event] += counters[copy * n_events + event];
  selecting->parts[part].matches = counters;
}

static void
count_matches(Selecting *selecting)
{
  FwSelection *selection = selecting->selection;
  guint n_events = selection->profile->events->len;

  fw_bulk_run(selection->profile->n_samples, selecting->n_parts, count_part, selecting);
  selection->matches = g_new0(guint32, n_events);
  for (guint part = 0; part < selecting->n_parts; part++)
    for (guint event = 0; event < n_events; event++)
      selection->matches[event] += selecting->parts[part].matches[event];
}

/* Writes the samples from @from to @to whose bits are set to @list. Returns the end of those. */
static guint32 *
list_bits(const guint64 *bits, gsize from, gsize to, guint32 *list)
{
  for (gsize start = from; start < to; start += 64) {
    guint64 word = bits[start / 64];

    if (to - start < 64)
      word &= (1ULL << (to - start)) - 1;
    if (word == G_MAXUINT64) {
      /* The compiler makes vector instructions of this. */
      for (guint32 i = 0; i < 64; i++)
        list[i] = (guint32)start + i;
      list += 64;
      continue;
    }
    for (; word != 0; word &= word - 1)
      *list++ = (guint32)start + __builtin_ctzll(word);
  }
  return list;
}

/* The same for the matches of the wanted events, in the segment at @start. */
static guint32 *
list_segment(const Selecting *selecting, gsize start, gsize end, guint32 *list)
{
  const FwSegment events = *fw_packed_segment(&selecting->selection->profile->event_indexes, start);
  const guint8 *is_wanted_event = selecting->is_wanted;
  Matches matches = matches_in(selecting->bits, start, end);
  guint32 discarded;
  gsize sample;

  if (events.span == 0)
    return is_wanted_event[events.base] ? list_bits(selecting->bits, start, end, list) : list;

  /* The samples of several events are mixed at random, so a branch on the event would often be
   * mispredicted. The plain version is: if (is_wanted) *list++ = sample. */
  while (next_match(&matches, &sample)) {
    guint is_wanted = is_wanted_event[fw_segment_value(&events, sample - start)];
    guint32 *place = is_wanted ? list : &discarded;

    *place = sample;
    list += is_wanted;
  }
  return list;
}

/* All of @samples are in the segment at @start. */
static guint64
add_up_costs(const FwProfile *profile, gsize start, const guint32 *samples, gsize n_samples)
{
  const FwSegment *periods = fw_packed_segment(&profile->columns[FW_FIELD_PERIOD], start);
  guint64 cost = 0;

  if (periods->is_full && periods->span == 0)
    return n_samples * periods->base;
  for (gsize i = 0; i < n_samples; i++)
    cost += fw_profile_cost(profile, samples[i]);
  return cost;
}

static void
list_part(gpointer data, guint part, gsize from, gsize to)
{
  Selecting *selecting = data;
  const FwProfile *profile = selecting->selection->profile;
  guint32 *next = selecting->selection->samples + selecting->parts[part].first;
  guint64 cost = 0;

  for (gsize start = from; fw_goes_on(start, to); start += FW_SEGMENT_SAMPLES) {
    guint32 *first = next;

    next = list_segment(selecting, start, start + fw_segment_length(start, to), first);
    cost += add_up_costs(profile, start, first, next - first);
  }
  selecting->parts[part].cost = cost;
}

static void
list_samples(Selecting *selecting)
{
  FwSelection *selection = selecting->selection;

  for (guint part = 0; part < selecting->n_parts; part++) {
    selecting->parts[part].first = selection->n_samples;
    for (guint event = 0; event < selection->profile->events->len; event++)
      if (selecting->is_wanted[event])
        selection->n_samples += selecting->parts[part].matches[event];
  }
  selection->samples = fw_bulk_new(guint32, selection->n_samples + 1);
  fw_bulk_run(selection->profile->n_samples, selecting->n_parts, list_part, selecting);
  for (guint part = 0; part < selecting->n_parts; part++)
    selection->cost += selecting->parts[part].cost;
  if (fw_is_cancelled()) {
    selection->n_samples = 0;
    selection->cost = 0;
  }
}

static void
shorten_waits(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  const GArray *parts = selection->parts;

  selection->costs = fw_bulk_new(guint64, profile->n_samples);
  for (guint32 i = 0; i < profile->n_samples; i++)
    selection->costs[i] = fw_profile_cost(profile, i);
  for (guint i = 0; i < parts->len; i++)
    selection->costs[g_array_index(parts, FwWaitPiece, i).sample] = 0;
  for (guint i = 0; i < parts->len; i++) {
    const FwWaitPiece *part = &g_array_index(parts, FwWaitPiece, i);

    selection->costs[part->sample] += fw_wait_piece_cost(profile, part);
  }
}

/* Works out the costs again, for a selection that has waits. */
static void
weigh_waits(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;

  if (selection->parts->len > 0)
    shorten_waits(selection);
  selection->cost = 0;
  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    guint64 cost = fw_selection_cost(selection, sample);

    selection->cost += cost;
    if (fw_profile_wait_is_drawn(profile, sample))
      selection->drawn_cost += cost;
    if (fw_profile_has(profile, sample, FW_FIELD_WAIT_CUT))
      selection->cut_cost += cost;
    if (profile->stack[sample] == 0 &&
        fw_profile_event_index(profile, sample) == profile->waits->index)
      selection->stackless_cost += cost;
  }
}

FwEvent *
fw_heap_event_in_blocks(const FwProfile *profile)
{
  FwEvent *event = fw_event_copy(profile->heap);

  g_free(event->unit);
  event->unit = g_strdup(FW_BLOCKS_UNIT);
  return event;
}

static void
count_blocks(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;

  selection->in_blocks = fw_event_copy(selection->event);
  selection->event = selection->in_blocks;
  selection->measure = FW_MEASURE_COUNT;
  g_free(selection->costs);
  selection->costs = fw_bulk_new(guint64, profile->n_samples + 1);
  selection->cost = 0;
  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    selection->costs[sample] = fw_block_count(profile, sample);
    selection->cost += selection->costs[sample];
  }
}

static void
weigh_blocks(FwSelection *selection)
{
  if (g_strcmp0(selection->event->unit, FW_BLOCKS_UNIT) == 0)
    count_blocks(selection);
  if (!fw_profile_heap_is_sampled(selection->profile))
    return;
  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    selection->variance +=
        fw_block_variance(selection->profile, sample, fw_selection_cost(selection, sample));
  }
}

static const FwEvent *
first_event_with_matches(const FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;
  const FwEvent *heap = selection->profile->heap;

  /* The heap comes last, wherever it was asked for, since time is what people look at first. */
  for (guint i = 0; i < events->len; i++)
    if (selection->matches[i] > 0 && events->pdata[i] != heap)
      return events->pdata[i];
  if (heap && selection->matches[heap->index] > 0)
    return heap;
  return fw_profile_find_event(selection->profile, NULL, NULL);
}

static FwSelection *
select_samples(FwProfile *profile, const FwFilter *filter, const FwEvent *event,
               gboolean (*wanted)(const FwEvent *event))
{
  FwSelection *selection = g_atomic_rc_box_new0(FwSelection);
  g_autofree guint64 *bits = fw_match_with_parts(profile, filter, &selection->parts);
  g_autofree guint8 *is_wanted = g_new0(guint8, profile->events->len);
  Selecting selecting = {
      .selection = selection,
      .bits = bits,
      .is_wanted = is_wanted,
      .n_parts = fw_bulk_parts(profile->n_samples),
  };

  selection->profile = fw_profile_ref(profile);
  selection->serial = g_atomic_int_add(&n_selections, 1);
  selection->wanted = wanted;
  selection->filter = fw_filter_print(filter);
  selection->filter_tree = fw_filter_ref(filter);
  if (profile->n_samples > 0)
    selection->absent = fw_filter_fields(filter) & ~profile->fields;

  count_matches(&selecting);
  selection->event = event ? event : first_event_with_matches(selection);
  for (guint i = 0; i < profile->events->len; i++) {
    if (wanted)
      is_wanted[i] = wanted(profile->events->pdata[i]) != FALSE;
    else
      is_wanted[i] = fw_event_includes(selection->event, i);
  }
  list_samples(&selecting);
  if (profile->waits && is_wanted[profile->waits->index])
    weigh_waits(selection);
  if (profile->heap && fw_selection_is_of_heap(selection))
    weigh_blocks(selection);

  for (guint part = 0; part < selecting.n_parts; part++)
    g_free(selecting.parts[part].matches);
  return selection;
}

FwSelection *
fw_selection_new(FwProfile *profile, const FwFilter *filter, const FwEvent *event)
{
  g_autoptr(FwFilter) everything = NULL;

  if (!filter) {
    everything = fw_filter_parse("", NULL, NULL);
    filter = everything;
  }
  return select_samples(profile, filter, event, NULL);
}

FwSelection *
fw_selection_of_events(const FwSelection *like, const FwEvent *event,
                       gboolean (*wanted)(const FwEvent *event))
{
  FwSelection *selection = select_samples(like->profile, like->filter_tree, event, wanted);

  fw_selection_transform(selection, like->transforms);
  return selection;
}

static void
add_clauses(FwFilter *group, const FwFilter *filter)
{
  if (filter->kind != FW_FILTER_CLAUSES) {
    g_ptr_array_add(group->children, fw_filter_ref(filter));
    return;
  }
  for (guint i = 0; i < filter->children->len; i++)
    g_ptr_array_add(group->children, fw_filter_ref(filter->children->pdata[i]));
}

/* The two are joined as trees, because a filter's printed form can be too long to parse. */
FwSelection *
fw_selection_narrow(const FwSelection *like, const char *clause, const FwEvent *event)
{
  g_autoptr(FwFilter) further = fw_filter_parse(clause ? clause : "", NULL, NULL);
  g_autoptr(FwFilter) both = fw_filter_new(FW_FILTER_CLAUSES);
  FwSelection *selection;

  g_assert(further);
  add_clauses(both, like->filter_tree);
  add_clauses(both, further);
  selection = select_samples(like->profile, both, event, NULL);
  fw_selection_transform(selection, like->transforms);
  return selection;
}

void
fw_selection_transform(FwSelection *selection, FwTransforms *transforms)
{
  fw_transforms_ref(transforms);
  fw_transforms_unref(selection->transforms);
  selection->transforms = transforms;
}

FwSelection *
fw_selection_by_latency(FwSelection *selection)
{
  FwSelection *copy = g_atomic_rc_box_dup(sizeof *selection, selection);
  FwEvent *in_cycles = fw_event_copy(selection->event);

  g_free(in_cycles->unit);
  in_cycles->unit = g_strdup(_("cycles"));
  in_cycles->scale = 1;

  fw_profile_ref(copy->profile);
  fw_transforms_ref(copy->transforms);
  copy->serial = g_atomic_int_add(&n_selections, 1);
  copy->baseline = NULL;
  copy->other_runs = NULL;
  copy->filter = g_strdup(selection->filter);
  copy->filter_tree = fw_filter_ref(selection->filter_tree);
  copy->samples = g_memdup2(selection->samples, (selection->n_samples + 1) * sizeof(guint32));
  copy->matches = g_memdup2(selection->matches, selection->profile->events->len * sizeof(guint32));
  g_array_ref(copy->parts);
  copy->costs = NULL;
  copy->drawn_cost = 0;
  copy->cut_cost = 0;
  copy->stackless_cost = 0;
  copy->in_blocks = NULL;
  copy->in_cycles = in_cycles;
  copy->event = in_cycles;
  copy->cost = 0;
  for (guint32 i = 0; i < copy->n_samples; i++)
    copy->cost += fw_selection_cost(copy, copy->samples[i]);
  return copy;
}

FwSelection *
fw_selection_ref(FwSelection *selection)
{
  return g_atomic_rc_box_acquire(selection);
}

static void
clear(gpointer data)
{
  FwSelection *selection = data;

  fw_profile_unref(selection->profile);
  g_free(selection->filter);
  fw_filter_free(selection->filter_tree);
  g_free(selection->samples);
  g_free(selection->matches);
  g_array_unref(selection->parts);
  g_free(selection->costs);
  fw_transforms_unref(selection->transforms);
  g_clear_pointer(&selection->baseline, fw_selection_unref);
  g_clear_pointer(&selection->other_runs, g_ptr_array_unref);
  g_clear_pointer(&selection->in_cycles, fw_event_free);
  g_clear_pointer(&selection->in_blocks, fw_event_free);
}

void
fw_selection_unref(FwSelection *selection)
{
  g_atomic_rc_box_release_full(selection, clear);
}

typedef struct {
  const FwSelection *selection;
  const guint32 *keys;
  guint32 n_keys;
  FwWeight *weights[FW_MAX_PARTS];
} Weighing;

static void
weigh_part(gpointer data, guint part, gsize from, gsize to)
{
  Weighing *weighing = data;
  const FwSelection selection = *weighing->selection;
  const guint32 *keys = weighing->keys;
  FwWeight *restrict weights = fw_bulk_new(FwWeight, weighing->n_keys + 1);

  for (gsize i = from; fw_goes_on(i, to); i++) {
    guint32 sample = selection.samples[i];
    guint32 later = selection.samples[MIN(i + PREFETCH_DISTANCE, to - 1)];

    __builtin_prefetch(&weights[keys[later]]);
    fw_weight_add(&weights[keys[sample]],
                  (FwWeight){.samples = 1, .cost = fw_selection_cost(&selection, sample)});
  }
  weighing->weights[part] = weights;
}

FwWeight *
fw_selection_weigh(const FwSelection *selection, const guint32 *keys, guint32 n_keys)
{
  Weighing weighing = {.selection = selection, .keys = keys, .n_keys = n_keys};
  guint worthwhile_parts = selection->n_samples / LEAST_SAMPLES_PER_KEY / (n_keys + 1) + 1;
  guint n_parts = MIN(fw_bulk_parts(selection->n_samples), worthwhile_parts);

  fw_bulk_run(selection->n_samples, n_parts, weigh_part, &weighing);
  for (guint part = 1; part < n_parts; part++) {
    for (guint32 key = 0; key < n_keys; key++)
      fw_weight_add(&weighing.weights[0][key], weighing.weights[part][key]);
    g_free(weighing.weights[part]);
  }
  return weighing.weights[0];
}

FwWeight *
fw_selection_weigh_tasks(const FwSelection *selection)
{
  FwWeight *weights = g_new0(FwWeight, selection->profile->n_tasks);

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    fw_weight_add(&weights[fw_profile_task_id(selection->profile, sample)],
                  (FwWeight){.samples = 1, .cost = fw_selection_cost(selection, sample)});
  }
  return weights;
}
