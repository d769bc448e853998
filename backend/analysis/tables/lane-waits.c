/* A wait lasts, so its cost is spread over all the bins that it covers. A thread's waits do not
 * overlap, so beyond a step for each sample, that takes at most one for each thread and bin.
 *
 * A sample of the clock is spread over the length of its period, so that a running thread fills its
 * lane even if the bins are finer than the sampling. */
#include "analysis/tables/lane-waits.h"

#include "analysis/select/wait-pieces.h"

typedef struct {
  const FwSelection *selection;
  const FwLanes *lanes;
  double from_ns, to_ns;
  FwLane *filled;
  FwLaneUses *uses;
} Strip;

/* A cost, and where it lies among the bins. It may reach beyond them. */
typedef struct {
  double from, to;
  double cost;
} Span;

static double
place_of(const Strip *strip, guint64 time)
{
  guint64 start = strip->selection->profile->start_ns;
  double ns = time >= start ? (double)(time - start) : -(double)(start - time);

  return (ns - strip->from_ns) * FW_ACTIVITY_BINS / (strip->to_ns - strip->from_ns);
}

static Span
span_between(const Strip *strip, guint64 start, guint64 end, guint64 cost)
{
  return (Span){
      .from = place_of(strip, start),
      .to = place_of(strip, MAX(end, start + 1)),
      .cost = (double)MIN(cost, G_MAXINT64 / 2),
  };
}

static Span
span_of_sample(const Strip *strip, guint32 sample)
{
  const FwProfile *profile = strip->selection->profile;
  guint64 start = fw_profile_value(profile, sample, FW_FIELD_TIME);
  guint64 cost = fw_profile_cost(profile, sample);
  gboolean is_running = fw_profile_time_use(profile, sample) == FW_USE_RUNNING;

  return span_between(strip, start,
                      is_running ? start + cost : fw_profile_end_time(profile, sample), cost);
}

static void
spread(guint64 *bins, Span span)
{
  if (span.to <= MAX(span.from, 0) || span.from >= FW_ACTIVITY_BINS)
    return;
  for (guint bin = (guint)MAX(span.from, 0); bin < FW_ACTIVITY_BINS && bin < span.to; bin++) {
    double overlap = MIN(span.to, bin + 1) - MAX(span.from, bin);

    bins[bin] += (guint64)(span.cost * overlap / (span.to - span.from));
  }
}

#define MAX_LANES_OF_SAMPLE 3

/* Lists the lanes that show @sample: its own, that of all threads, and that of its process. */
static guint
list_lanes(const Strip *strip, guint32 sample, guint indexes[MAX_LANES_OF_SAMPLE])
{
  const FwSelection *selection = strip->selection;
  const FwProfile *profile = selection->profile;
  const FwLanes *lanes = strip->lanes;
  guint32 task = fw_profile_task_id(profile, sample);

  if (!fw_event_includes(selection->event, fw_profile_event_index(profile, sample)) ||
      !fw_profile_has(profile, sample, FW_FIELD_TIME))
    return 0;
  indexes[0] = lanes->lane_of_task[task];
  indexes[1] = lanes->n_lanes;
  indexes[2] = lanes->n_processes > 0 ? lanes->process_of_task[task] : 0;
  return indexes[2] != 0 ? 3 : 2;
}

static void
add_all(Strip *strip)
{
  for (guint32 sample = 0; sample < strip->selection->profile->n_samples; sample++) {
    guint indexes[MAX_LANES_OF_SAMPLE];
    guint n_lanes = list_lanes(strip, sample, indexes);
    Span span = span_of_sample(strip, sample);

    for (guint i = 0; i < n_lanes; i++)
      spread(strip->filled[indexes[i]].all, span);
  }
}

static void
add_selected_span(Strip *strip, guint32 sample, Span span)
{
  FwTimeUse use = fw_profile_time_use(strip->selection->profile, sample);
  guint indexes[MAX_LANES_OF_SAMPLE];
  guint n_lanes = list_lanes(strip, sample, indexes);

  for (guint i = 0; i < n_lanes; i++) {
    FwLane *lane = &strip->filled[indexes[i]];

    lane->selected_cost += (guint64)span.cost;
    spread(lane->selected, span);
    spread(strip->uses[indexes[i]].bins[use], span);
  }
}

/* The selection's samples and its parts of waits are both in the order of the profile. */
static void
add_selected(Strip *strip)
{
  const FwSelection *selection = strip->selection;
  guint next_part = 0;

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    gboolean is_whole = TRUE;

    for (; next_part < selection->parts->len; next_part++) {
      const FwWaitPiece *part = &g_array_index(selection->parts, FwWaitPiece, next_part);

      if (part->sample != sample)
        break;
      is_whole = FALSE;
      add_selected_span(strip, sample,
                        span_between(strip, part->start_ns, part->end_ns,
                                     fw_wait_piece_cost(selection->profile, part)));
    }
    if (is_whole)
      add_selected_span(strip, sample, span_of_sample(strip, sample));
  }
}

FwLaneUses *
fw_lanes_add_waits(const FwLanes *lanes, FwLane *filled, const FwSelection *selection,
                   double from_ns, double to_ns)
{
  Strip strip = {
      .selection = selection,
      .lanes = lanes,
      .from_ns = from_ns,
      .to_ns = to_ns,
      .filled = filled,
      .uses = g_new0(FwLaneUses, lanes->n_lanes + 1 + lanes->n_processes),
  };

  add_all(&strip);
  add_selected(&strip);
  return strip.uses;
}

char *
fw_lane_uses_describe(const FwLaneUses *uses)
{
  guint64 costs[FW_N_TIME_USES] = {0};

  for (FwTimeUse use = 0; use < FW_N_TIME_USES; use++)
    for (guint bin = 0; bin < FW_ACTIVITY_BINS; bin++)
      costs[use] += uses->bins[use][bin];
  return fw_time_uses_describe(costs);
}
