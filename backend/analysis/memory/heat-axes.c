#include "analysis/memory/heat-axes.h"

#include "analysis/memory/levels.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "base/bulk.h"
#include "base/int-map.h"

#include <math.h>

#define LINE_BITS 6
#define LATENCY_BUCKETS 128

/* Where the addresses of one band go. */
typedef struct {
  guint64 first, span; /* in sight */
  guint shift;
  guint16 row;
} Placement;

static Placement
place_band(const FwBand *band, double top, double height, guint most, GArray *lines)
{
  double start = (band->top - top) / height, end = (band->bottom - top) / height;
  double bytes = (double)(band->last - band->first) + 1,
         rows = (MIN(end, 1) - MAX(start, 0)) * most;
  guint64 first =
      band->first + ((guint64)(MAX(-start, 0) / (end - start) * bytes) >> LINE_BITS << LINE_BITS);
  guint64 last =
      band->last - ((guint64)(MAX(end - 1, 0) / (end - start) * bytes) >> LINE_BITS << LINE_BITS);
  FwHeatLine *previous = lines->len ? &g_array_index(lines, FwHeatLine, lines->len - 1) : NULL;
  Placement placement = {first, last - first, LINE_BITS, lines->len};

  if (rows < 1 || !band->has_address || last < first) {
    /* Too thin for a row of its own, or even for more than one. */
    if (band->has_address && previous && previous->band->has_address &&
        (previous->last_band->bottom - previous->band->top) / height * most < 1) {
      previous->last_band = band;
      previous->end = MIN(end, 1);
    } else {
      g_array_append_vals(
          lines,
          &(FwHeatLine){MAX(start, 0), MIN(end, 1), .band = band, band, band->first, band->last},
          1);
    }
    return (Placement){0, G_MAXUINT64, 64, lines->len - 1};
  }
  while (placement.shift < 63 && (double)(placement.span >> placement.shift) > rows)
    placement.shift++;
  for (guint64 row = first >> placement.shift; row <= last >> placement.shift; row++) {
    guint64 from = MAX(row << placement.shift, first),
            to = MIN(((row + 1) << placement.shift) - 1, last);

    g_array_append_vals(
        lines,
        &(FwHeatLine){MAX(start + (end - start) * (double)(from - band->first) / bytes, 0),
                      MIN(start + (end - start) * ((double)(to - band->first) + 1) / bytes, 1),
                      .band = band, band, from, to},
        1);
  }
  return placement;
}

typedef struct {
  const FwHeatmap *heatmap;
  guint16 *places;
  const Placement *placements;
  guint n_columns;
} Axis;

static void
place_addresses(gpointer data, guint part, gsize from, gsize to)
{
  const Axis axis = *(Axis *)data;
  const guint32 *band_of = axis.heatmap->bands->band_of,
                *samples = axis.heatmap->bands->selection->samples;
  const guint64 *addresses =
      fw_profile_wide_column(axis.heatmap->bands->selection->profile, FW_FIELD_ADDR);

  for (gsize i = from; i < to; i++) {
    const Placement *placement = &axis.placements[band_of[i]];
    guint64 address = addresses ? addresses[samples[i]] : 0;
    guint shift = placement->shift % 64;
    /* Without a branch, since the bands of neighbouring samples are as good as random. */
    guint16 row = placement->row + (((address >> shift) - (placement->first >> shift)) &
                                    (placement->shift / 64 - 1ULL));

    axis.places[i] = row | -(address - placement->first > placement->span);
  }
}

void
fw_axis_of_addresses(const FwHeatmap *heatmap, guint most, GArray *lines, guint16 *places)
{
  const FwBands *bands = heatmap->bands;

  g_autofree Placement *placements = g_new0(Placement, bands->bands->len + 1);
  double top = heatmap->options.top, bottom = 1 - heatmap->options.bottom;

  for (guint i = 0; i < bands->bands->len; i++) {
    const FwBand *band = &g_array_index(bands->bands, FwBand, i);

    placements[i] = band->bottom > top && band->top < bottom
                        ? place_band(band, top, bottom - top, most, lines)
                        : (Placement){0, G_MAXUINT64, 64, FW_OUT_OF_SIGHT};
  }
  fw_bulk_pass(bands->selection->n_samples, place_addresses, &(Axis){heatmap, places, placements});
}

static void
spread_evenly(GArray *lines)
{
  for (guint i = 0; i < lines->len; i++) {
    g_array_index(lines, FwHeatLine, i).start = (double)i / lines->len;
    g_array_index(lines, FwHeatLine, i).end = (i + 1.0) / lines->len;
  }
}

static void
place_times(gpointer data, guint part, gsize first, gsize end)
{
  const Axis axis = *(Axis *)data;
  const FwSelection *selection = axis.heatmap->bands->selection;
  const guint64 *times = fw_profile_wide_column(selection->profile, FW_FIELD_TIME),
                start = selection->profile->start_ns;
  double from = axis.heatmap->from_ns, per_ns = axis.n_columns / (axis.heatmap->to_ns - from);

  for (gsize i = first; i < end; i++) {
    double column =
        ((double)(gint64)(times ? MAX(times[selection->samples[i]], start) - start : 0) - from) *
        per_ns;

    axis.places[i] = column >= 0 && column < axis.n_columns ? (guint16)column : FW_OUT_OF_SIGHT;
  }
}

void
fw_axis_of_time(const FwHeatmap *heatmap, guint count, GArray *lines, guint16 *places)
{
  spread_evenly(g_array_set_size(lines, count));
  fw_bulk_pass(heatmap->bands->selection->n_samples, place_times,
               &(Axis){heatmap, places, .n_columns = count});
}

/* Turns keys into lines, for only those keys that occur. */
static void
number_keys(guint32 n_samples, guint n_keys, FwHeatLine (*make)(guint key), GArray *lines,
            guint16 *places)
{
  g_autofree guint16 *numbers = g_new0(guint16, n_keys);

  for (guint32 i = 0; i < n_samples; i++)
    numbers[places[i]] = TRUE;
  for (guint key = 0; key < n_keys; key++)
    if (numbers[key])
      numbers[key] = g_array_append_vals(lines, (FwHeatLine[]){make(key)}, 1)->len - 1;
  for (guint32 i = 0; i < n_samples; i++)
    places[i] = numbers[places[i]];
  spread_evenly(lines);
}

static FwHeatLine
route_line(guint route)
{
  return (FwHeatLine){.title = fw_route_title(route), fw_route_clause(route)};
}

void
fw_axis_of_routes(const FwSelection *selection, GArray *lines, guint16 *places)
{
  for (guint32 i = 0; i < selection->n_samples; i++)
    places[i] = fw_route_of(fw_profile_data_src(selection->profile, selection->samples[i]));
  number_keys(selection->n_samples, FW_N_ROUTES, route_line, lines, places);
}

/* Each power of two has two buckets, from 2 on. */
static guint64
bucket_start(guint bucket)
{
  return bucket < 2 ? bucket : (2ULL + bucket % 2) << (bucket / 2 - 1);
}

static FwHeatLine
latency_line(guint key)
{
  FwAccessClass access = key / LATENCY_BUCKETS;
  guint bucket = LATENCY_BUCKETS - 1 - key % LATENCY_BUCKETS;
  unsigned long long from = bucket_start(bucket), to = bucket_start(bucket + 1);

  if (bucket == 0)
    return (FwHeatLine){.title = g_strdup_printf(_("%s, no latency"), fw_access_title(access)),
                        g_strconcat(fw_access_clause(access), " && !(weight > 0)", NULL)};
  return (FwHeatLine){
      .title = g_strdup_printf(_("%s, %llu–%llu cycles"), fw_access_title(access), from, to - 1),
      g_strdup_printf("%s && weight in %llu..%llu", fw_access_clause(access), from, to)};
}

void
fw_axis_of_latencies(const FwSelection *selection, GArray *lines, guint16 *places)
{
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint64 latency =
        MIN(fw_profile_latency(selection->profile, selection->samples[i]), G_MAXINT64);
    guint power = latency < 2 ? 0 : 63 - __builtin_clzll(latency);

    places[i] =
        (fw_access_class(fw_profile_data_src(selection->profile, selection->samples[i])) + 1) *
            LATENCY_BUCKETS -
        1 - (power ? 2 * power + (latency >> (power - 1) & 1) : latency);
  }
  number_keys(selection->n_samples, FW_N_ACCESSES * LATENCY_BUCKETS, latency_line, lines, places);
}

static FwHeatLine
ranked_line(const FwProfile *profile, FwRankedAxis axis, guint32 key)
{
  if (axis == FW_AXIS_THREADS)
    return (FwHeatLine){.title = g_strdup_printf("%s %" G_GINT64_FORMAT,
                                                 profile->tasks[key].comm ?: FW_UNKNOWN,
                                                 profile->tasks[key].tid),
                        g_strdup_printf("tid == %" G_GINT64_FORMAT, profile->tasks[key].tid)};
  if (axis == FW_AXIS_FUNCTIONS)
    return (FwHeatLine){.title = g_strdup(key ? profile->symbols[key].name : FW_UNKNOWN),
                        key ? fw_filter_clause("symbol", FW_OP_EQ, profile->symbols[key].name)
                            : g_strdup("!(symbol ~ \"*\")")};
  if (key == profile->n_data)
    return (FwHeatLine){.title = g_strdup(_("No address")), g_strdup(FW_NO_ADDRESS_CLAUSE)};
  return (FwHeatLine){.title = g_strdup(key ? profile->data[key].object : FW_UNKNOWN),
                      fw_object_clause(profile->data[key].object)};
}

/* For each task, the last of its thread. */
static guint32 *
group_threads(const FwProfile *profile)
{
  guint32 *threads = g_new0(guint32, profile->n_tasks);
  g_auto(FwIntMap) last = {0};

  for (guint32 id = profile->n_tasks - 1; id > 0; id--)
    threads[id] = fw_int_map_intern(&last, profile->tasks[id].tid, id);
  return threads;
}

void
fw_axis_of_busiest(const FwSelection *selection, FwRankedAxis axis, guint most, GArray *lines,
                   guint16 *places)
{
  const FwProfile *profile = selection->profile;
  guint32 n_keys = axis == FW_AXIS_THREADS     ? profile->n_tasks
                   : axis == FW_AXIS_FUNCTIONS ? profile->n_symbols
                                               : profile->n_data + 1;
  g_autofree guint32 *groups =
      axis == FW_AXIS_THREADS ? group_threads(profile) : fw_profile_group_data(profile);
  g_autofree guint32 *keys = g_new(guint32, selection->n_samples + 1);
  g_autofree guint32 *counts = g_new0(guint32, n_keys);
  g_autofree guint16 *numbers = g_new0(guint16, n_keys); /* 1 + its line */
  g_autoptr(GString) others = g_string_new(NULL);
  guint32 left = selection->n_samples;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i], stack = profile->stack[sample];

    keys[i] = axis == FW_AXIS_THREADS     ? groups[profile->task[sample]]
              : axis == FW_AXIS_FUNCTIONS ? (stack ? fw_profile_leaf(profile, stack)->id : 0)
              : !fw_profile_has(profile, sample, FW_FIELD_ADDR) ? profile->n_data
              : profile->datum                                  ? groups[profile->datum[sample]]
                                                                : 0;
    counts[keys[i]]++;
  }
  while (left > 0 && lines->len + 1 < most) {
    guint32 best = 0;
    FwHeatLine line;

    for (guint32 key = 0; key < n_keys; key++)
      best = counts[key] > counts[best] ? key : best;
    line = ranked_line(profile, axis, best);
    numbers[best] = g_array_append_val(lines, line)->len;
    g_string_append_printf(others, "%s%s", others->len ? " || " : "", line.clause);
    left -= counts[best];
    counts[best] = 0;
  }
  if (left > 0)
    g_array_append_vals(
        lines,
        &(FwHeatLine){.title = g_strdup(_("All others")), g_strdup_printf("!(%s)", others->str)},
        1);
  for (guint32 i = 0; i < selection->n_samples; i++)
    places[i] = (numbers[keys[i]] ?: lines->len) - 1;
  spread_evenly(lines);
}
