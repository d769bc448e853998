#include "analysis/selection.h"

#include "analysis/match.h"

static const FwEvent *
first_with_matches(const FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;

  for (guint i = 0; i < events->len; i++)
    if (selection->matches[i] > 0)
      return events->pdata[i];
  return fw_profile_find_event(selection->profile, NULL, NULL);
}

#define FOR_EACH_MATCH(sample, bits, n_samples)                                                    \
  for (gsize word_ = 0; word_ < FW_MATCH_WORDS(n_samples); word_++)                                \
    for (guint64 rest_ = (bits)[word_], (sample);                                                  \
         rest_ && ((sample) = word_ * 64 + __builtin_ctzll(rest_)) < (n_samples);                  \
         rest_ &= rest_ - 1)

static FwSelection *
select_samples(FwProfile *profile, const FwFilter *filter, const FwEvent *event,
               gboolean (*wanted)(const FwEvent *event))
{
  g_autoptr(FwFilter) everything = filter ? NULL : fw_filter_parse("", NULL, NULL);
  g_autofree guint64 *bits = fw_match(profile, filter ? filter : everything);
  FwSelection *selection = g_atomic_rc_box_new0(FwSelection);
  g_autofree guint8 *is_wanted = g_new0(guint8, profile->events->len);
  guint32 n = 0, total = 0;
  guint64 cost = 0;

  selection->profile = fw_profile_ref(profile);
  selection->filter = fw_filter_print(filter ? filter : everything);
  selection->absent =
      filter && profile->n_samples ? fw_filter_fields(filter) & ~profile->fields : 0;
  selection->matches = g_new0(guint32, profile->events->len);
  FOR_EACH_MATCH (sample, bits, profile->n_samples) {
    selection->matches[profile->event[sample]]++;
  }
  selection->event = event = event ? event : first_with_matches(selection);
  for (guint i = 0; i < profile->events->len; i++) {
    is_wanted[i] = wanted ? wanted(profile->events->pdata[i]) : i == event->index;
    total += is_wanted[i] ? selection->matches[i] : 0;
  }
  selection->samples = g_new(guint32, total + 1);
  FOR_EACH_MATCH (sample, bits, profile->n_samples) {
    if (is_wanted[profile->event[sample]]) {
      selection->samples[n++] = sample;
      cost += fw_profile_cost(profile, sample);
    }
  }
  selection->n_samples = n;
  selection->cost = cost;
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

FwWeight *
fw_selection_weigh_stacks(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  FwWeight *weights = g_new0(FwWeight, profile->n_stacks);

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];

    fw_weight_add(&weights[profile->stack[sample]],
                  (FwWeight){1, fw_selection_cost(selection, sample)});
  }
  return weights;
}

/* The selected samples, ordered by key, and within a key as they were. */
static guint32 *
sort_by_key(const FwSelection *selection, const guint32 *keys)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *next = g_new0(guint32, profile->n_tasks + 1);
  guint32 *sorted = g_new0(guint32, selection->n_samples + 1);

  for (guint32 i = 0; i < selection->n_samples; i++)
    next[keys[profile->task[selection->samples[i]]] + 1]++;
  for (guint32 key = 1; key < profile->n_tasks; key++)
    next[key] += next[key - 1];
  for (guint32 i = 0; i < selection->n_samples; i++)
    sorted[next[keys[profile->task[selection->samples[i]]]]++] = selection->samples[i];
  return sorted;
}

GArray *
fw_selection_bundle(const FwSelection *selection, const guint32 *keys)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *sorted = sort_by_key(selection, keys);
  g_autofree guint32 *latest = g_new0(guint32, profile->n_stacks); /* 1 + a stack's last bundle */
  GArray *bundles = g_array_new(FALSE, FALSE, sizeof(FwBundle));
  guint32 key = 0, first_of_key = 0;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = sorted[i], stack = profile->stack[sample];

    if (keys[profile->task[sample]] != key) {
      key = keys[profile->task[sample]];
      first_of_key = bundles->len;
    }
    if (latest[stack] <= first_of_key) {
      g_array_append_vals(bundles, &(FwBundle){key, stack}, 1);
      latest[stack] = bundles->len;
    }
    fw_weight_add(&g_array_index(bundles, FwBundle, latest[stack] - 1).weight,
                  (FwWeight){1, fw_selection_cost(selection, sample)});
  }
  return bundles;
}
