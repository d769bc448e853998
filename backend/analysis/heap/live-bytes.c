/* Each block makes two *steps*: one up when it is allocated, and one down when it ends. All steps
 * are put in the order of time by a radix sort. At one time the steps down come first, so the sum
 * after any step is never more than was really held at some moment.
 *
 * The steps are cut into *chunks* of equal length. A chunk knows what each band held before it, and
 * its own highest sum. So the bands at a moment take a binary search and a part of one chunk, and
 * the highest moment of a stretch takes the steps of two chunks and a look at those between. */
#include "analysis/heap/live-bytes.h"

#include "base/bulk.h"
#include "base/int-map.h"

#define CHUNK_STEPS 128
#define DIGIT_BITS 11
#define N_DIGITS (1 << DIGIT_BITS)
#define NS_PER_SECOND 1000000000

typedef struct FwHeapStep {
  guint64 time_ns;
  guint32 sample;
  guint8 band;
  guint8 is_end;
} Step;

/* The sum of all bands after the first @n_steps. */
typedef struct {
  guint64 total;
  gsize n_steps;
} Level;

typedef struct FwHeapChunk {
  FwHeldBytes before;
  Level highest;
} Chunk;

static const FwProfile *
profile_of(const FwLiveBytes *live)
{
  return live->sites->selection->profile;
}

/* What @step adds to a sum. For a step down, the unsigned sum wraps around to the right value. */
static inline guint64
change_of(const FwProfile *profile, const Step *step)
{
  guint64 bytes = fw_profile_cost(profile, step->sample);

  return step->is_end ? -bytes : bytes;
}

/* The steps */

/* Lists all steps down, or all steps up. A block that ends when it starts is never held. */
static void
add_steps(FwLiveBytes *live, gboolean are_ends)
{
  const FwSelection *selection = live->sites->selection;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 start = fw_profile_value(selection->profile, sample, FW_FIELD_TIME);
    guint64 end = fw_profile_value(selection->profile, sample, FW_FIELD_HELD_UNTIL);

    if (end > start)
      live->steps[live->n_steps++] =
          (Step){.time_ns = are_ends ? end : start, .sample = sample, .is_end = are_ends};
  }
}

/* Copies @from into @to in the order of one digit of their times, and otherwise in their own. */
static void
sort_by_digit(const Step *from, Step *to, gsize n_steps, guint64 earliest, guint shift)
{
  gsize places[N_DIGITS + 1] = {0};

  for (gsize i = 0; i < n_steps; i++)
    places[((from[i].time_ns - earliest) >> shift) % N_DIGITS + 1]++;
  for (guint digit = 1; digit < N_DIGITS; digit++)
    places[digit] += places[digit - 1];
  for (gsize i = 0; i < n_steps; i++)
    to[places[((from[i].time_ns - earliest) >> shift) % N_DIGITS]++] = from[i];
}

static void
sort_steps(FwLiveBytes *live)
{
  g_autofree Step *spare = fw_bulk_new(Step, live->n_steps + 1);
  guint64 earliest = G_MAXUINT64, latest = 0;

  if (live->n_steps == 0)
    return;
  for (gsize i = 0; i < live->n_steps; i++) {
    earliest = MIN(earliest, live->steps[i].time_ns);
    latest = MAX(latest, live->steps[i].time_ns);
  }
  for (guint shift = 0; shift < g_bit_storage(latest - earliest); shift += DIGIT_BITS) {
    Step *sorted = spare;

    sort_by_digit(live->steps, sorted, live->n_steps, earliest, shift);
    spare = live->steps;
    live->steps = sorted;
  }
}

/* The bands */

typedef struct {
  guint64 held, most;
  double area; /* bytes times nanoseconds */
  guint8 band;
} SiteCourse;

static SiteCourse *
follow_sites(const FwLiveBytes *live)
{
  const FwProfile *profile = profile_of(live);
  SiteCourse *courses = g_new0(SiteCourse, live->sites->n_sites + 1);

  for (gsize i = 0; i < live->n_steps; i++) {
    const Step *step = &live->steps[i];
    SiteCourse *course = &courses[fw_heap_sites_index(live->sites, step->sample)];
    double bytes = (double)fw_profile_cost(profile, step->sample);
    double time = (double)(step->time_ns - live->steps[0].time_ns);

    course->held += change_of(profile, step);
    course->most = MAX(course->most, course->held);
    course->area += step->is_end ? bytes * time : -bytes * time;
  }
  return courses;
}

/* The site that held the most, of those that have no band yet. NULL if none held anything. */
static SiteCourse *
find_largest(SiteCourse *courses, guint32 n_sites)
{
  SiteCourse *largest = NULL;

  for (guint32 i = 0; i < n_sites; i++) {
    if (courses[i].band == FW_OTHER_BAND && courses[i].most > (largest ? largest->most : 0))
      largest = &courses[i];
  }
  return largest;
}

/* @steadiness has a number for each band. */
static int
steadiest_first(gconstpointer left, gconstpointer right, gpointer steadiness)
{
  const double *of_band = steadiness;

  return FW_COMPARE(of_band[*(const guint8 *)right], of_band[*(const guint8 *)left]);
}

static void
choose_bands(FwLiveBytes *live)
{
  const FwHeapSites *sites = live->sites;
  g_autofree SiteCourse *courses = follow_sites(live);
  double steadiness[FW_MAX_SITE_BANDS];

  for (guint32 i = 0; i < sites->n_sites; i++) {
    courses[i].band = FW_OTHER_BAND;
    if (courses[i].most > 0)
      live->n_other_sites++;
  }
  for (guint8 band = 0; band < FW_MAX_SITE_BANDS && live->n_other_sites > 0; band++) {
    SiteCourse *largest = find_largest(courses, sites->n_sites);

    largest->band = band;
    /* How long it would have lasted, had it always held its most. */
    steadiness[band] = largest->area / (double)largest->most;
    live->bands[band] = &sites->sites[largest - courses];
    live->stacking[band] = band;
    live->n_bands++;
    live->n_other_sites--;
  }
  qsort_r(live->stacking, live->n_bands, sizeof *live->stacking, steadiest_first, steadiness);
  for (gsize i = 0; i < live->n_steps; i++)
    live->steps[i].band = courses[fw_heap_sites_index(sites, live->steps[i].sample)].band;
}

static inline void
take_step(FwHeldBytes *held, const FwProfile *profile, const Step *step)
{
  guint64 change = change_of(profile, step);

  held->bytes[step->band] += change;
  held->total += change;
}

/* The last chunk is not full, and may be empty. */
static void
make_chunks(FwLiveBytes *live)
{
  FwHeldBytes held = {0};

  live->chunks = fw_bulk_new(Chunk, live->n_steps / CHUNK_STEPS + 1);
  for (gsize i = 0; i < live->n_steps; i++) {
    Chunk *chunk = &live->chunks[i / CHUNK_STEPS];

    take_step(&held, profile_of(live), &live->steps[i]);
    if (held.total > chunk->highest.total)
      chunk->highest = (Level){.total = held.total, .n_steps = i + 1};
    if ((i + 1) % CHUNK_STEPS == 0)
      chunk[1].before = held;
  }
}

/* All processes that run are measured at the same times. */
static GArray *
add_up_resident_sizes(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh_tasks(selection);
  GArray *sums = g_array_new(FALSE, FALSE, sizeof(FwResidentSize));
  g_auto(FwIntMap) has_blocks = {0};

  for (guint32 task = 0; task < profile->n_tasks; task++) {
    if (weights[task].samples > 0)
      fw_int_map_intern(&has_blocks, profile->tasks[task].pid, TRUE);
  }
  for (guint32 i = 0; i < profile->n_resident_sizes; i++) {
    const FwResidentSize *size = &profile->resident_sizes[i];
    FwResidentSize sum = {.time_ns = size->time_ns};

    if (!fw_int_map_get(&has_blocks, size->pid))
      continue;
    if (sums->len == 0 || g_array_index(sums, FwResidentSize, sums->len - 1).time_ns != sum.time_ns)
      g_array_append_val(sums, sum);
    g_array_index(sums, FwResidentSize, sums->len - 1).bytes += size->bytes;
  }
  return sums;
}

FwLiveBytes *
fw_live_bytes_new(FwSelection *selection)
{
  FwLiveBytes *live = g_atomic_rc_box_new0(FwLiveBytes);

  live->sites = fw_heap_sites_new(selection);
  live->steps = fw_bulk_new(Step, 2 * (gsize)live->sites->selection->n_samples + 1);
  add_steps(live, TRUE);
  add_steps(live, FALSE);
  sort_steps(live);
  choose_bands(live);
  make_chunks(live);
  live->resident = add_up_resident_sizes(live->sites->selection);
  return live;
}

FwLiveBytes *
fw_live_bytes_ref(FwLiveBytes *live)
{
  return g_atomic_rc_box_acquire(live);
}

static void
clear(gpointer data)
{
  FwLiveBytes *live = data;

  fw_heap_sites_free(live->sites);
  g_array_unref(live->resident);
  g_free(live->steps);
  g_free(live->chunks);
}

void
fw_live_bytes_unref(FwLiveBytes *live)
{
  g_atomic_rc_box_release_full(live, clear);
}

/* Questions */

/* How many steps have been taken at @time_ns. */
static gsize
count_steps(const FwLiveBytes *live, guint64 time_ns)
{
  gsize low = 0, high = live->n_steps;

  while (low < high) {
    gsize middle = low + (high - low) / 2;

    if (live->steps[middle].time_ns <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static FwHeldBytes
held_after(const FwLiveBytes *live, gsize n_steps)
{
  FwHeldBytes held = live->chunks[n_steps / CHUNK_STEPS].before;

  for (gsize i = n_steps - n_steps % CHUNK_STEPS; i < n_steps; i++)
    take_step(&held, profile_of(live), &live->steps[i]);
  return held;
}

FwHeldBytes
fw_live_bytes_at(const FwLiveBytes *live, guint64 time_ns)
{
  FwHeldBytes held = held_after(live, count_steps(live, time_ns));

  held.time_ns = time_ns;
  return held;
}

FwHeldBytes
fw_live_bytes_highest(const FwLiveBytes *live, guint64 from_ns, guint64 to_ns)
{
  gsize first = count_steps(live, from_ns);
  gsize end = to_ns > from_ns ? count_steps(live, to_ns - 1) : first;
  Level now = {.total = held_after(live, first).total, .n_steps = first};
  Level highest = now;

  while (now.n_steps < end) {
    const Chunk *chunk = &live->chunks[now.n_steps / CHUNK_STEPS];
    Level reached;

    if (now.n_steps % CHUNK_STEPS == 0 && now.n_steps + CHUNK_STEPS <= end) {
      reached = chunk->highest;
      now = (Level){.total = chunk[1].before.total, .n_steps = now.n_steps + CHUNK_STEPS};
    } else {
      now.total += change_of(profile_of(live), &live->steps[now.n_steps]);
      now.n_steps++;
      reached = now;
    }
    if (reached.total > highest.total)
      highest = reached;
  }
  if (highest.n_steps == first)
    return fw_live_bytes_at(live, from_ns);
  return fw_live_bytes_at(live, live->steps[highest.n_steps - 1].time_ns);
}

FwHeldBytes
fw_live_bytes_never_freed(const FwLiveBytes *live)
{
  FwHeldBytes held = {
      .time_ns = profile_of(live)->end_ns,
      .total = live->sites->total.at_end.bytes,
  };

  held.bytes[FW_OTHER_BAND] = held.total;
  for (guint band = 0; band < live->n_bands; band++) {
    held.bytes[band] = live->bands[band]->at_end.bytes;
    held.bytes[FW_OTHER_BAND] -= held.bytes[band];
  }
  return held;
}

guint64
fw_live_bytes_round_time(const FwLiveBytes *live, guint64 time_ns, guint64 limit_ns)
{
  guint64 start_ns = profile_of(live)->start_ns;
  gsize next = count_steps(live, time_ns);

  if (time_ns < start_ns)
    return time_ns;
  if (next < live->n_steps)
    limit_ns = MIN(limit_ns, live->steps[next].time_ns);
  for (guint64 unit = NS_PER_SECOND; unit > 1; unit /= 10) {
    guint64 rounded = start_ns + (time_ns - start_ns + unit - 1) / unit * unit;

    if (rounded >= time_ns && rounded < limit_ns)
      return rounded;
  }
  return time_ns;
}

guint
fw_live_bytes_count_resident(const FwLiveBytes *live, guint64 time_ns)
{
  guint low = 0, high = live->resident->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index(live->resident, FwResidentSize, middle).time_ns < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
