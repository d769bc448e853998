#include "analysis/memory/heat-axes.h"

#include "analysis/memory/access.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "analysis/tables/task-groups.h"
#include "base/bulk.h"

/* Latencies of 0 and 1 have a bucket each. From 2 on, each power of two has two buckets, which
 * start at 2, 3, 4, 6, 8, 12 and so on. */
#define EXACT_LATENCIES 2
#define LATENCY_BUCKETS (2 * 63) /* the last one ends at 2^63 */

#define SHARE_PARTS 1e15

static void
clear_bin(gpointer data)
{
  FwHeatBin *bin = data;

  g_free(bin->title);
  g_free(bin->clause);
}

FwHeatAxis
fw_heat_axis_new(const FwSelection *selection)
{
  FwHeatAxis axis = {
      .bins = g_array_new(FALSE, TRUE, sizeof(FwHeatBin)),
      .bin_of = fw_bulk_new(guint16, selection->n_samples),
  };

  g_array_set_clear_func(axis.bins, clear_bin);
  return axis;
}

void
fw_heat_axis_clear(FwHeatAxis *axis)
{
  g_clear_pointer(&axis->bins, g_array_unref);
  g_clear_pointer(&axis->bin_of, g_free);
}

static void
spread_evenly(GArray *bins)
{
  for (guint i = 0; i < bins->len; i++) {
    FwHeatBin *bin = &g_array_index(bins, FwHeatBin, i);

    bin->start = (double)i / bins->len;
    bin->end = (i + 1.0) / bins->len;
  }
}

typedef struct {
  const FwSelection *selection;
  double from_ns, bins_per_ns;
  guint n_bins;
  guint16 *bin_of;
} TimePass;

static void
bin_times(gpointer data, guint part, gsize from, gsize to)
{
  const TimePass pass = *(TimePass *)data;
  const guint32 *samples = pass.selection->samples;
  const FwPackedColumn times = pass.selection->profile->columns[FW_FIELD_TIME];
  guint64 start_ns = pass.selection->profile->start_ns;

  for (gsize i = from; i < to; i++) {
    guint64 time = fw_packed_value(&times, samples[i]);
    /* It is signed because x86 converts only signed numbers to doubles in one instruction. */
    gint64 since_start = (gint64)(MAX(time, start_ns) - start_ns);
    double bin = ((double)since_start - pass.from_ns) * pass.bins_per_ns;

    pass.bin_of[i] = bin >= 0 && bin < pass.n_bins ? (guint16)bin : FW_NO_BIN;
  }
}

void
fw_heat_axis_of_time(FwHeatAxis *axis, const FwSelection *selection, double from_ns, double to_ns,
                     guint n_bins)
{
  TimePass pass = {
      .selection = selection,
      .from_ns = from_ns,
      .bins_per_ns = n_bins / (to_ns - from_ns),
      .n_bins = n_bins,
      .bin_of = axis->bin_of,
  };

  g_array_set_size(axis->bins, n_bins);
  spread_evenly(axis->bins);
  fw_bulk_pass(selection->n_samples, bin_times, &pass);
}

/* On entry, `bin_of` has a key below @n_keys for each sample. This makes a bin for each key that
 * occurs, in the order of the keys, and replaces the keys by their bins. */
static void
make_bins_for_keys(FwHeatAxis *axis, guint32 n_samples, guint n_keys,
                   FwHeatBin (*make_bin)(guint key))
{
  g_autofree gboolean *occurs = g_new0(gboolean, n_keys);
  g_autofree guint16 *bin_of_key = g_new0(guint16, n_keys);
  guint16 *bin_of = axis->bin_of;

  for (guint32 i = 0; i < n_samples; i++)
    occurs[bin_of[i]] = TRUE;
  for (guint key = 0; key < n_keys; key++) {
    if (occurs[key]) {
      FwHeatBin bin = make_bin(key);

      bin_of_key[key] = axis->bins->len;
      g_array_append_val(axis->bins, bin);
    }
  }
  for (guint32 i = 0; i < n_samples; i++)
    bin_of[i] = bin_of_key[bin_of[i]];
  spread_evenly(axis->bins);
}

static FwHeatBin
make_level_bin(guint number)
{
  FwAccessLevel level = fw_access_level_from_number(number);

  return (FwHeatBin){.title = fw_access_level_title(level),
                     .clause = fw_access_level_clause(level)};
}

static FwHeatBin
make_tier_bin(guint tier)
{
  return (FwHeatBin){.title = g_strdup(fw_tier_title(tier)),
                     .clause = fw_simulated_tier_clause(tier)};
}

void
fw_heat_axis_of_levels(FwHeatAxis *axis, const FwSelection *selection)
{
  if (fw_event_is_simulated(selection->event)) {
    for (guint32 i = 0; i < selection->n_samples; i++)
      axis->bin_of[i] = fw_profile_tier(selection->profile, selection->samples[i]);
    make_bins_for_keys(axis, selection->n_samples, FW_N_TIERS, make_tier_bin);
    return;
  }
  for (guint32 i = 0; i < selection->n_samples; i++)
    axis->bin_of[i] = fw_access_level_number(selection->profile, selection->samples[i]);
  make_bins_for_keys(axis, selection->n_samples, FW_N_ACCESS_LEVELS, make_level_bin);
}

static guint
latency_bucket(guint64 latency)
{
  guint power, half;

  if (latency < EXACT_LATENCIES)
    return latency;
  /* The end of the highest bucket must still fit into 64 bits. */
  latency = MIN(latency, G_MAXINT64);
  power = 63 - __builtin_clzll(latency);
  half = (latency >> (power - 1)) & 1;
  return 2 * power + half;
}

static guint64
bucket_start(guint bucket)
{
  guint power = bucket / 2;
  guint64 half = bucket % 2;

  if (bucket < EXACT_LATENCIES)
    return bucket;
  return (G_GUINT64_CONSTANT(1) << power) + (half << (power - 1));
}

/* The keys count the buckets downwards, so that the slowest accesses are at the top. */
static guint
latency_key(FwAccessClass access, guint bucket)
{
  return access * LATENCY_BUCKETS + (LATENCY_BUCKETS - 1 - bucket);
}

static FwHeatBin
make_latency_bin(guint key)
{
  FwAccessClass access = key / LATENCY_BUCKETS;
  guint bucket = LATENCY_BUCKETS - 1 - key % LATENCY_BUCKETS;
  unsigned long long from = bucket_start(bucket);
  unsigned long long to = bucket_start(bucket + 1);
  const char *title = fw_access_title(access);
  const char *clause = fw_access_clause(access);

  if (bucket == 0)
    return (FwHeatBin){
        .title = g_strdup_printf(_("%s, no latency"), title),
        .clause = g_strconcat(clause, " && !(weight > 0)", NULL),
    };
  return (FwHeatBin){
      .title = g_strdup_printf(_("%s, %llu–%llu cycles"), title, from, to - 1),
      .clause = g_strdup_printf("%s && weight in %llu..%llu", clause, from, to),
  };
}

void
fw_heat_axis_of_latencies(FwHeatAxis *axis, const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    FwAccessClass access = fw_access_class(fw_profile_data_src(profile, sample));

    axis->bin_of[i] = latency_key(access, latency_bucket(fw_profile_latency(profile, sample)));
  }
  make_bins_for_keys(axis, selection->n_samples, FW_N_ACCESSES * LATENCY_BUCKETS, make_latency_bin);
}

/* One way to rank samples. Each sample has a key, which stands for its function, object or thread.
 */
typedef struct {
  /* Fills in the key of each selected sample, and returns a number that is above all keys. */
  guint32 (*find_keys)(const FwSelection *selection, guint32 *keys);
  FwHeatBin (*make_bin)(const FwProfile *profile, guint32 key);
} Ranker;

/* A key is a symbol, or 0 for a sample without a stack. */
static guint32
find_function_keys(const FwSelection *selection, guint32 *keys)
{
  const FwProfile *profile = selection->profile;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 stack = profile->stack[selection->samples[i]];

    keys[i] = stack ? fw_profile_leaf(profile, stack)->id : 0;
  }
  return profile->n_symbols;
}

static FwHeatBin
make_function_bin(const FwProfile *profile, guint32 key)
{
  const char *name = profile->symbols[key].name;

  if (key == 0)
    return (FwHeatBin){.title = g_strdup(FW_UNKNOWN), .clause = g_strdup("!(symbol ~ \"*\")")};
  return (FwHeatBin){.title = g_strdup(name), .clause = fw_filter_clause("symbol", FW_OP_EQ, name)};
}

/* A key is an object's first row in the profile's data. The key after the last row is for the
 * samples without an address. */
static guint32
find_object_keys(const FwSelection *selection, guint32 *keys)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *objects = fw_profile_group_data(profile);

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];

    if (fw_profile_has(profile, sample, FW_FIELD_ADDR))
      keys[i] = objects[fw_profile_data_id(profile, sample)];
    else
      keys[i] = profile->n_data;
  }
  return profile->n_data + 1;
}

static FwHeatBin
make_object_bin(const FwProfile *profile, guint32 key)
{
  const char *object;

  if (key == profile->n_data)
    return (FwHeatBin){.title = g_strdup(_("No address")),
                       .clause = g_strdup(FW_NO_ADDRESS_CLAUSE)};
  object = profile->data[key].object;
  return (FwHeatBin){.title = g_strdup(key ? object : FW_UNKNOWN),
                     .clause = fw_object_clause(object)};
}

/* A key is a thread's last task, which has its last name. */
static guint32
find_thread_keys(const FwSelection *selection, guint32 *keys)
{
  const FwProfile *profile = selection->profile;
  g_auto(FwTaskGroups) threads = fw_task_groups_find(profile, FW_GROUP_BY_THREAD, NULL);

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 task = fw_profile_task_id(profile, selection->samples[i]);

    keys[i] = threads.groups[threads.of_task[task]].last_task;
  }
  return profile->n_tasks;
}

static FwHeatBin
make_thread_bin(const FwProfile *profile, guint32 key)
{
  const FwTask *task = &profile->tasks[key];
  const char *name = task->comm ? task->comm : FW_UNKNOWN;

  return (FwHeatBin){
      .title = g_strdup_printf("%s %" G_GINT64_FORMAT, name, task->tid),
      .clause = g_strdup_printf("tid == %" G_GINT64_FORMAT, task->tid),
  };
}

static const Ranker rankers[] = {
    [FW_RANK_FUNCTIONS] = {.find_keys = find_function_keys, .make_bin = make_function_bin},
    [FW_RANK_OBJECTS] = {.find_keys = find_object_keys, .make_bin = make_object_bin},
    [FW_RANK_THREADS] = {.find_keys = find_thread_keys, .make_bin = make_thread_bin},
};

/* The costliest key that has samples, of which there must be one. */
static guint32
find_costliest(const FwWeight *weights, guint32 n_keys)
{
  guint32 best = 0;

  while (weights[best].samples == 0)
    best++;
  for (guint32 key = best + 1; key < n_keys; key++)
    if (weights[key].cost > weights[best].cost)
      best = key;
  return best;
}

typedef enum { ALL_ACCESSES, EXPOSED_MISSES, FAR_MISSES, N_MEASURES } Measure;

/* A miss is exposed if no prefetcher hides it, and far if it also goes to RAM or another core. An
 * access counts for the returned measure and for those before it. */
static Measure
last_measure_of(FwTier tier)
{
  if (tier == FW_TIER_RAM || tier == FW_TIER_OTHER_CORE)
    return FAR_MISSES;
  return tier == FW_TIER_L2 || tier == FW_TIER_L3 ? EXPOSED_MISSES : ALL_ACCESSES;
}

/* Nearly all of a simulation's accesses hit L1, so ranking by cost could leave out the very
 * function that waits for RAM. This replaces each key's cost by the largest share that it has of
 * any Measure, in parts of SHARE_PARTS. */
static void
weigh_by_misses(const FwSelection *selection, const guint32 *keys, FwWeight *weights,
                guint32 n_keys)
{
  g_autofree guint64 *costs = g_new0(guint64, (gsize)n_keys * N_MEASURES);
  guint64 totals[N_MEASURES] = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 cost = fw_selection_cost(selection, sample);
    Measure last = last_measure_of(fw_profile_tier(selection->profile, sample));

    for (Measure measure = 0; measure <= last; measure++) {
      costs[(gsize)keys[i] * N_MEASURES + measure] += cost;
      totals[measure] += cost;
    }
  }
  for (gsize key = 0; key < n_keys; key++) {
    double largest = 0;

    for (Measure measure = 0; measure < N_MEASURES; measure++)
      if (totals[measure] > 0)
        largest = MAX(largest, (double)costs[key * N_MEASURES + measure] / (double)totals[measure]);
    weights[key].cost = (guint64)(MIN(largest, 1) * SHARE_PARTS);
  }
}

/* A bin for the samples that are in none of @bins. */
static FwHeatBin
make_others_bin(const GArray *bins)
{
  GString *clause = g_string_new("!(");

  for (guint i = 0; i < bins->len; i++) {
    if (i > 0)
      g_string_append(clause, " || ");
    g_string_append(clause, g_array_index(bins, FwHeatBin, i).clause);
  }
  g_string_append_c(clause, ')');
  return (FwHeatBin){.title = g_strdup(_("All others")), .clause = g_string_free(clause, FALSE)};
}

void
fw_heat_axis_of_costliest(FwHeatAxis *axis, const FwSelection *selection, FwRanking ranking,
                          guint most)
{
  const Ranker *ranker = &rankers[ranking];
  g_autofree guint32 *keys = g_new(guint32, selection->n_samples + 1);
  guint32 n_keys = ranker->find_keys(selection, keys);
  g_autofree FwWeight *weights = g_new0(FwWeight, n_keys);
  g_autofree guint16 *bin_of_key = g_new(guint16, n_keys);
  guint64 samples_left = selection->n_samples;
  guint others = most - 1; /* the index of the last bin, if it is needed */

  for (guint32 i = 0; i < selection->n_samples; i++) {
    FwWeight weight = {.samples = 1, .cost = fw_selection_cost(selection, selection->samples[i])};

    fw_weight_add(&weights[keys[i]], weight);
  }
  if (fw_event_is_simulated(selection->event) && ranking != FW_RANK_THREADS)
    weigh_by_misses(selection, keys, weights, n_keys);
  for (guint32 key = 0; key < n_keys; key++)
    bin_of_key[key] = others;

  /* There are few bins, so a search for each is cheaper than sorting all keys. */
  while (samples_left > 0 && axis->bins->len < others) {
    guint32 key = find_costliest(weights, n_keys);
    FwHeatBin bin = ranker->make_bin(selection->profile, key);

    bin_of_key[key] = axis->bins->len;
    g_array_append_val(axis->bins, bin);
    samples_left -= weights[key].samples;
    weights[key] = (FwWeight){0};
  }
  if (samples_left > 0) {
    FwHeatBin bin = make_others_bin(axis->bins);

    g_array_append_val(axis->bins, bin);
  }

  for (guint32 i = 0; i < selection->n_samples; i++)
    axis->bin_of[i] = bin_of_key[keys[i]];
  spread_evenly(axis->bins);
}
