#include "analysis/select/selection.h"

#include "analysis/select/match.h"
#include "base/bulk.h"

static gint n_selections;

static const FwEvent *
first_with_matches(const FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;

  for (guint i = 0; i < events->len; i++)
    if (selection->matches[i] > 0)
      return events->pdata[i];
  return fw_profile_find_event(selection->profile, NULL, NULL);
}

#define FOR_EACH_MATCH(sample, bits, from, to)                                                     \
  for (gsize word_ = (from) / 64; (from) < (to) && word_ < FW_MATCH_WORDS(to); word_++)            \
    for (guint64 rest_ = (bits)[word_], (sample);                                                  \
         rest_ && ((sample) = word_ * 64 + __builtin_ctzll(rest_)) < (to); rest_ &= rest_ - 1)

/* Each part first counts its matches, and so learns where in the list they go. */
typedef struct {
  FwSelection *selection;
  const guint64 *bits;
  const guint8 *is_wanted; /* by event */
  struct {
    guint32 *matches; /* by event */
    guint32 first;
    guint64 cost;
  } parts[FW_MAX_PARTS];
} Picking;

static void
count_part(gpointer data, guint part, gsize from, gsize to)
{
  Picking *picking = data;
  const guint16 *events = picking->selection->profile->event;
  guint n_events = picking->selection->profile->events->len;
  /* Four for each event, so that an increment need not wait for the last. */
  guint32 *restrict matches = picking->parts[part].matches = g_new0(guint32, 4UL * n_events);

  FOR_EACH_MATCH (sample, picking->bits, from, to) {
    matches[sample % 4 * n_events + events[sample]]++;
  }
  for (guint i = n_events; i < 4 * n_events; i++)
    matches[i % n_events] += matches[i];
}

static void
list_part(gpointer data, guint part, gsize from, gsize to)
{
  Picking *picking = data;
  const FwProfile *profile = picking->selection->profile;
  guint32 *next = picking->selection->samples + picking->parts[part].first, unwanted;
  guint64 cost = 0;

  FOR_EACH_MATCH (sample, picking->bits, from, to) {
    guint64 is_wanted = picking->is_wanted[profile->event[sample]];

    *(is_wanted ? next : &unwanted) = sample;
    next += is_wanted;
    cost += fw_profile_cost(profile, sample) & -is_wanted;
  }
  picking->parts[part].cost = cost;
}

static FwSelection *
select_samples(FwProfile *profile, const FwFilter *filter, const FwEvent *event,
               gboolean (*wanted)(const FwEvent *event))
{
  g_autoptr(FwFilter) everything = filter ? NULL : fw_filter_parse("", NULL, NULL);
  g_autofree guint64 *bits = fw_match(profile, filter ? filter : everything);
  FwSelection *selection = g_atomic_rc_box_new0(FwSelection);
  g_autofree guint8 *is_wanted = g_new0(guint8, profile->events->len);
  Picking picking = {selection, bits, is_wanted};
  guint n_parts = fw_bulk_parts(profile->n_samples);

  selection->profile = fw_profile_ref(profile);
  selection->serial = g_atomic_int_add(&n_selections, 1);
  selection->filter = fw_filter_print(filter ? filter : everything);
  selection->absent =
      filter && profile->n_samples ? fw_filter_fields(filter) & ~profile->fields : 0;
  selection->matches = g_new0(guint32, profile->events->len);
  fw_bulk_run(profile->n_samples, n_parts, count_part, &picking);
  for (guint part = 0; part < n_parts; part++)
    for (guint i = 0; i < profile->events->len; i++)
      selection->matches[i] += picking.parts[part].matches[i];
  selection->event = event = event ? event : first_with_matches(selection);
  for (guint i = 0; i < profile->events->len; i++)
    is_wanted[i] = wanted ? wanted(profile->events->pdata[i]) != 0 : i == event->index;
  for (guint part = 0; part < n_parts; part++) {
    picking.parts[part].first = selection->n_samples;
    for (guint i = 0; i < profile->events->len; i++)
      selection->n_samples += is_wanted[i] ? picking.parts[part].matches[i] : 0;
    g_free(picking.parts[part].matches);
  }
  selection->samples = fw_bulk_new(guint32, selection->n_samples + 1);
  fw_bulk_run(profile->n_samples, n_parts, list_part, &picking);
  for (guint part = 0; part < n_parts; part++)
    selection->cost += picking.parts[part].cost;
  return selection;
}

FwSelection *
fw_selection_new(FwProfile *profile, const FwFilter *filter, const FwEvent *event)
{
  return select_samples(profile, filter, event, NULL);
}

FwSelection *
fw_selection_of_events(const FwSelection *like, const FwEvent *event,
                       gboolean (*wanted)(const FwEvent *event))
{
  g_autoptr(FwFilter) filter = fw_filter_parse(like->filter, NULL, NULL);

  return select_samples(like->profile, filter, event, wanted);
}

FwSelection *
fw_selection_by_latency(FwSelection *selection)
{
  FwSelection *copy = g_atomic_rc_box_dup(sizeof *selection, selection);

  fw_profile_ref(copy->profile);
  copy->serial = g_atomic_int_add(&n_selections, 1);
  copy->baseline = NULL;
  copy->filter = g_strdup(selection->filter);
  copy->samples = g_memdup2(selection->samples, (selection->n_samples + 1) * sizeof(guint32));
  copy->matches = g_memdup2(selection->matches, selection->profile->events->len * sizeof(guint32));
  copy->event = copy->in_cycles = fw_event_copy(selection->event);
  g_free(copy->in_cycles->unit);
  copy->in_cycles->unit = g_strdup(_("cycles"));
  copy->in_cycles->scale = 1;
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
  g_free(selection->samples);
  g_free(selection->matches);
  g_clear_pointer(&selection->baseline, fw_selection_unref);
  g_clear_pointer(&selection->in_cycles, fw_event_free);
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
  FwWeight *restrict weights = weighing->weights[part] =
      fw_bulk_new(FwWeight, weighing->n_keys + 1);

  for (gsize i = from; i < to; i++) {
    __builtin_prefetch(&weights[keys[selection.samples[MIN(i + 24, to - 1)]]]);
    fw_weight_add(&weights[keys[selection.samples[i]]],
                  (FwWeight){1, fw_selection_cost(&selection, selection.samples[i])});
  }
}

FwWeight *
fw_selection_weigh(const FwSelection *selection, const guint32 *keys, guint32 n_keys)
{
  Weighing weighing = {selection, keys, n_keys};
  guint n_parts =
      MIN(fw_bulk_parts(selection->n_samples), selection->n_samples / 4 / (n_keys + 1) + 1);

  fw_bulk_run(selection->n_samples, n_parts, weigh_part, &weighing);
  for (guint part = 1; part < n_parts; part++) {
    for (guint32 key = 0; key < n_keys; key++)
      fw_weight_add(&weighing.weights[0][key], weighing.weights[part][key]);
    g_free(weighing.weights[part]);
  }
  return weighing.weights[0];
}
