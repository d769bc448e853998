/* The heap's peak, sites, measures and medians agree with plain computations over every sample, on
 * random sessions. Estimates and their margins agree with the known truth. */
#include "analysis/allocations/spread.h"
#include "analysis/heap/measure.h"
#include "session/session.h"
#include "tests/support/heap-session.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <math.h>

#define N_SEEDS 12
#define N_ROWS 12

static const char *const filters[] = {"", "pid == 200", "size > 2000", "time in 20ms..60ms"};

static FwProfile *
load(const char *path)
{
  g_autoptr(GError) error = NULL;
  FwProfile *profile = fw_session_load(path, NULL, &error);

  g_assert_no_error(error);
  g_unlink(path);
  return profile;
}

/* Times are whole milliseconds, so that many blocks begin and end at the same moment. Odd seeds are
 * sampled. */
static FwProfile *
random_profile(guint32 seed)
{
  static const char *const stacks[] = {"a|main|f", "a|main|g", "b|run|f", "b|run|h", "c|main|i"};
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  ScriptBlocks rows[N_ROWS + 1] = {{0}};
  ScriptHeap heap = {
      .blocks = rows,
      .mean_bytes = seed % 2 ? 4096 : 1,
      .seed = seed,
      .length = 200,
      .ending_pid = 200,
      .ending_at = 150,
  };

  for (guint i = 0; i < N_ROWS; i++) {
    const char *stack = stacks[g_rand_int_range(random, 0, G_N_ELEMENTS(stacks))];

    rows[i] = (ScriptBlocks){.stack = stack, .pid = stack[0] == 'c' ? 200 : 0};
    rows[i].size = g_rand_int_range(random, 1, 6000);
    rows[i].count = g_rand_int_range(random, 1, 30);
    rows[i].start = g_rand_int_range(random, 1, 50);
    rows[i].step = g_rand_int_range(random, 0, 3);
    rows[i].lifetime = i % 4 == 0 ? 0.5 : g_rand_int_range(random, 0, 6) * 7;
  }
  script_heap_session("random", &heap);
  return load("random");
}

static FwSelection *
select_heap(FwProfile *profile, const char *text)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, NULL);

  g_assert_nonnull(filter);
  return fw_selection_new(profile, filter, profile->heap);
}

static guint64
value(const FwSelection *selection, guint32 i, FwField field)
{
  return fw_profile_value(selection->profile, selection->samples[i], field);
}

static gboolean
is_of_site(const FwSelection *selection, guint32 i, const char *site)
{
  return !site ||
         strcmp(fw_profile_data(selection->profile, selection->samples[i])->object, site) == 0;
}

static guint64
held_at(const FwSelection *selection, const char *site, guint64 time)
{
  guint64 bytes = 0;

  for (guint32 i = 0; i < selection->n_samples; i++)
    if (value(selection, i, FW_FIELD_TIME) <= time &&
        time < value(selection, i, FW_FIELD_HELD_UNTIL) && is_of_site(selection, i, site))
      bytes += value(selection, i, FW_FIELD_PERIOD);
  return bytes;
}

static FwHeapPeak
plain_peak(const FwSelection *selection)
{
  FwHeapPeak peak = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint64 time = value(selection, i, FW_FIELD_TIME);
    guint64 bytes = held_at(selection, NULL, time);

    if (bytes > peak.bytes || (bytes == peak.bytes && time < peak.time_ns))
      peak = (FwHeapPeak){.time_ns = time, .bytes = bytes};
  }
  return peak;
}

static int
compare_numbers(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(*(const guint64 *)a, *(const guint64 *)b);
}

static void
assert_spread(FwSpread spread, GArray *values)
{
  g_array_sort(values, compare_numbers);
  g_assert_cmpuint(spread.least, ==, g_array_index(values, guint64, 0));
  g_assert_cmpuint(spread.median, ==, g_array_index(values, guint64, (values->len - 1) / 2));
  g_assert_cmpuint(spread.most, ==, g_array_index(values, guint64, values->len - 1));
}

/* Writes out every block that the site's samples stand for. */
static void
check_site(const FwHeapSites *sites, const FwHeapSite *site, const FwSiteSpread *spread)
{
  const FwSelection *selection = sites->selection;
  g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(guint64));
  g_autoptr(GArray) lifetimes = g_array_new(FALSE, FALSE, sizeof(guint64));
  guint64 allocated = 0, live = 0, n_temporary = 0;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint64 size = value(selection, i, FW_FIELD_SIZE), bytes = value(selection, i, FW_FIELD_PERIOD);
    guint64 held = value(selection, i, FW_FIELD_HELD_UNTIL) - value(selection, i, FW_FIELD_TIME);
    guint64 count = fw_block_count(selection->profile, selection->samples[i]);

    if (!is_of_site(selection, i, site->data->object))
      continue;
    g_assert_cmpfloat(fabs((double)count - (double)bytes / (double)size), <, 1);
    allocated += bytes;
    if (value(selection, i, FW_FIELD_LIVE))
      live += bytes;
    else if (held < 1000000)
      n_temporary += count;
    for (guint64 n = 0; n < count; n++) {
      g_array_append_val(sizes, size);
      g_array_append_val(lifetimes, held);
    }
  }
  g_assert_cmpuint(site->allocated.bytes, ==, allocated);
  g_assert_cmpuint(site->allocated.blocks, ==, sizes->len);
  g_assert_cmpuint(site->at_end.bytes, ==, live);
  g_assert_cmpuint(site->temporary.blocks, ==, n_temporary);
  g_assert_cmpuint(site->at_peak.bytes, ==,
                   held_at(selection, site->data->object, sites->peak.time_ns));
  assert_spread(spread->sizes, sizes);
  assert_spread(spread->lifetimes, lifetimes);
}

/* A measure's filter, typed in again, must give the same selection. */
static void
check_measures(const FwHeapSites *sites)
{
  for (FwMeasure measure = 0; measure < FW_N_MEASURES; measure++) {
    g_autoptr(FwSelection) measured = fw_heap_measure(sites->selection, measure);
    g_autoptr(FwFilter) filter = fw_filter_parse(measured->filter, NULL, NULL);
    g_autoptr(FwSelection) typed = fw_selection_new(measured->profile, filter, measured->event);

    g_assert_cmpuint(measured->cost, ==, fw_heap_site_measure(&sites->total, measure));
    g_assert_cmpuint(typed->cost, ==, measured->cost);
  }
}

static void
test_random(void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++) {
    g_autoptr(FwProfile) profile = random_profile(seed);

    for (guint i = 0; i < G_N_ELEMENTS(filters); i++) {
      g_autoptr(FwSelection) selection = select_heap(profile, filters[i]);
      g_autoptr(FwHeapSites) sites = fw_heap_sites_new(selection);
      g_autofree FwSiteSpread *spreads = fw_heap_sites_spread(sites);
      FwHeapPeak peak = plain_peak(selection);

      g_assert_cmpuint(sites->peak.bytes, ==, peak.bytes);
      g_assert_cmpuint(sites->peak.time_ns, ==, peak.time_ns);
      g_assert_cmpuint(sites->total.at_peak.bytes, ==, peak.bytes);
      g_assert_cmpuint(sites->total.allocated.bytes, ==, selection->cost);
      for (guint32 site = 0; site < sites->n_sites; site++)
        check_site(sites, &sites->sites[site], &spreads[site]);
      check_measures(sites);
    }
  }
}

/* Nothing promises that a session's samples are in the order of time. */
static void
test_unordered(void)
{
  g_autoptr(FwProfile) profile = random_profile(2);
  g_autoptr(FwSelection) selection = select_heap(profile, "");
  FwHeapPeak peak = plain_peak(selection);

  for (guint32 i = 0; i < selection->n_samples / 2; i++) {
    guint32 *mirror = &selection->samples[selection->n_samples - 1 - i];
    guint32 sample = selection->samples[i];

    selection->samples[i] = *mirror;
    *mirror = sample;
  }
  g_assert_cmpuint(fw_heap_find_peak(selection).bytes, ==, peak.bytes);
  g_assert_cmpuint(fw_heap_find_peak(selection).time_ns, ==, peak.time_ns);
}

/* Each sample stands for 1.58 blocks, so counts that were rounded alike would be off by a quarter.
 */
static void
test_estimates(void)
{
  const guint n_runs = 60, count = 400, size = 4096;
  const ScriptBlocks rows[] = {{.stack = "a|main", .size = size, .count = count, .step = 1}, {0}};
  guint64 blocks = 0;
  guint n_within = 0, n_within_half = 0;

  for (guint seed = 0; seed < n_runs; seed++) {
    ScriptHeap heap = {.blocks = rows, .mean_bytes = size, .seed = seed, .length = count};
    g_autoptr(FwProfile) profile = NULL;
    g_autoptr(FwSelection) selection = NULL;
    g_autoptr(FwHeapSites) sites = NULL;
    double miss, margin;

    script_heap_session("drawn", &heap);
    profile = load("drawn");
    selection = select_heap(profile, "");
    sites = fw_heap_sites_new(selection);
    blocks += sites->total.allocated.blocks;
    miss = fabs((double)selection->cost - (double)count * size);
    margin = (double)fw_block_sum_margin(&sites->total.allocated);
    n_within += miss <= margin;
    n_within_half += miss <= margin / 2;
  }
  g_assert_cmpfloat_with_epsilon((double)blocks / n_runs, count, 0.02 * count);
  /* The chances are 95% and 67%. */
  g_assert_cmpuint(n_within, >=, 52);
  g_assert_cmpuint(n_within_half, <=, 50);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/heap-sums/random", test_random);
  g_test_add_func("/heap-sums/unordered", test_unordered);
  g_test_add_func("/heap-sums/estimates", test_estimates);
  return support_run(NULL);
}
