/* The lines that have a sample are only some of those that were touched. How many are missing
 * follows from how often samples meet: if many lines were seen once and few twice, then many more
 * were not seen at all. With f1 lines seen once and f2 seen twice, Chao's estimate of the unseen
 * lines is f1² / (2 f2). It counts samples and not their periods, because it is about the chance of
 * being seen, whatever made that chance large or small.
 *
 * A simulated sample also says how many accesses were passed over for it. With U passed over for
 * the lines that were seen once, the estimate is f1² / (2 f2 + f1² / U). That is Chao and Lin's
 * form for sampling without replacement. It gives 0 if every access was sampled, and U for a loop
 * that touches each line once, whose samples never meet.
 *
 * A simulation's misses are tried first, without its hits. Every touched line misses at least once,
 * and misses are spread more evenly than accesses, which come to a line in bursts. That is even
 * more so of the misses to RAM alone, but a line that was cached before the selection began has
 * none. Both can only err low, so the larger result is taken. An object that stays in L1 has too
 * few misses, and then all its samples are used. Misses whose addresses only rise or only fall are
 * a loop that touches each line once, so there an f2 of 0 is no accident.
 *
 * One object may hold a large array and a small, busy table, as a heap site often does. Samples
 * meet in the table, and that hides the array. But most arrays are swept once, when they are
 * filled. That shows as a long run of prefetched misses to RAM whose addresses only rise or only
 * fall. Each of those accesses has a line of its own, so the object cannot have touched fewer.
 *
 * The result is called an estimate only if two things hold. Chance must leave it within a factor of
 * two, which is judged from the error of f2. And the rarely seen lines must be about equally likely
 * to be seen, because otherwise the formula comes out too low; that shows as too many lines that
 * were seen three times. If either fails, the result is "at least" the low end.
 *
 * The cost is a hash lookup for each sample. */
#include "analysis/memory/footprint.h"

#include "analysis/memory/access.h"
#include "base/int-map.h"

#include <math.h>

/* Fewer samples give a figure only if they saw about all of the object's lines. */
#define LEAST_SAMPLES 30
#define MOST_UNCERTAINTY 2.0
/* In standard deviations. */
#define CONFIDENCE 2.0
/* Lines that are unevenly used do not matter if the unseen ones are fewer than this part of the
 * seen. */
#define NEGLIGIBLE_UNSEEN 0.1

/* A line's number in a 48-bit address space leaves the bits from here on free for the process. */
#define PID_SHIFT (48 - FW_LINE_BITS)

typedef struct {
  guint32 n_samples;
  guint32 first_sample;
} SeenLine;

/* What a set of samples saw. The numbers are reals, for the formulas. */
typedef struct {
  guint32 n_samples, n_processes;
  double lines;
  double once, twice, thrice; /* lines that have so many samples */
  double passed_over;         /* U, or infinity if the samples do not say */
  double span;                /* the lines from the lowest seen to the highest, in each process */
  gboolean is_sweep;          /* the addresses only rise, or only fall */
} Sightings;

/* In lines. */
typedef struct {
  double low, likely, high;
} Range;

static void
count_lines(Sightings *seen, const FwSelection *selection, const GArray *lines)
{
  seen->lines = lines->len;
  seen->passed_over = fw_event_is_simulated(selection->event) ? 0 : INFINITY;
  for (guint i = 0; i < lines->len; i++) {
    const SeenLine *line = &g_array_index(lines, SeenLine, i);

    if (line->n_samples == 1) {
      seen->once++;
      seen->passed_over +=
          (double)MAX(fw_profile_cost(selection->profile, line->first_sample), 1) - 1;
    } else if (line->n_samples == 2) {
      seen->twice++;
    } else if (line->n_samples == 3) {
      seen->thrice++;
    }
  }
}

/* It looks only at the samples that were served by @nearest or from farther away. */
static Sightings
survey(const FwSelection *selection, const guint32 *samples, guint32 n_samples, FwTier nearest)
{
  const FwProfile *profile = selection->profile;
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(SeenLine));
  g_auto(FwIntMap) numbers = {0};
  g_auto(FwIntMap) processes = {0};
  guint64 lowest = G_MAXUINT64, highest = 0;
  guint32 n_new_lowest = 0, n_new_highest = 0;
  Sightings seen = {0};

  for (guint32 i = 0; i < n_samples; i++) {
    guint64 address = fw_profile_value(profile, samples[i], FW_FIELD_ADDR);
    guint64 line = address / FW_LINE_BYTES;
    guint64 pid = fw_is_kernel_data(address) ? 0 : fw_profile_task(profile, samples[i])->pid;
    guint32 number;

    if (nearest != FW_TIER_L1 && fw_tier_plain(fw_profile_tier(profile, samples[i])) < nearest)
      continue;
    number = fw_int_map_intern(&numbers, line + (pid << PID_SHIFT), lines->len + 1);
    if (number > lines->len) {
      SeenLine new_line = {.first_sample = samples[i]};

      g_array_append_val(lines, new_line);
      fw_int_map_intern(&processes, pid, TRUE);
    }
    if (line < lowest) {
      lowest = line;
      n_new_lowest++;
    }
    if (line > highest) {
      highest = line;
      n_new_highest++;
    }
    g_array_index(lines, SeenLine, number - 1).n_samples++;
    seen.n_samples++;
  }
  seen.n_processes = processes.used;
  seen.span = (double)(highest - lowest + 1) * seen.n_processes;
  seen.is_sweep = nearest != FW_TIER_L1 && MAX(n_new_lowest, n_new_highest) == seen.n_samples;
  count_lines(&seen, selection, lines);
  return seen;
}

/* The touched lines, if @twice is how many lines would be seen twice on average. */
static double
extrapolate(const Sightings *seen, double twice)
{
  double divisor;

  if (seen->once == 0 || seen->passed_over == 0)
    return seen->lines;
  divisor = 2 * twice / (seen->once * seen->once) + 1 / seen->passed_over;
  return divisor > 0 ? seen->lines + 1 / divisor : INFINITY;
}

/* The square root of a count of rare events has a standard deviation of one half. */
static double
fewest_expected(double count)
{
  return pow(MAX(sqrt(count) - CONFIDENCE / 2, 0), 2);
}

static double
most_expected(double count)
{
  return pow(sqrt(count + 1) + CONFIDENCE / 2, 2);
}

/* If all lines have the same chance, their numbers of samples follow a Poisson distribution, in
 * which f3 = 2 f2² / (3 f1). */
static gboolean
is_uneven(const Sightings *seen)
{
  return 3 * seen->once * fewest_expected(seen->thrice) >
         2 * seen->twice * most_expected(seen->twice);
}

/* @most_lines is what the object's size allows, and may be infinite. */
static Range
estimate(const Sightings *seen, double most_lines)
{
  Range range = {
      .low = extrapolate(seen, most_expected(seen->twice)),
      .likely = extrapolate(seen, seen->twice),
      .high = extrapolate(seen, fewest_expected(seen->twice)),
  };

  if (seen->n_samples < LEAST_SAMPLES)
    range = (Range){.low = seen->lines, .likely = seen->lines, .high = INFINITY};
  else if (seen->is_sweep)
    range.low = range.likely;
  else if (is_uneven(seen) && range.likely > (1 + NEGLIGIBLE_UNSEEN) * seen->lines)
    range.high = INFINITY;

  /* Many samples reach close to both ends of what was touched. */
  range.low = MIN(range.low, MIN(seen->span, most_lines));
  range.likely = MIN(range.likely, MIN(seen->span, most_lines));
  range.high = MIN(range.high, most_lines);
  return range;
}

static gboolean
is_narrow(Range range)
{
  return range.high <= MOST_UNCERTAINTY * range.likely &&
         range.likely <= MOST_UNCERTAINTY * range.low;
}

/* Its likely value is 0 if neither kind of miss gives a narrow range. */
static Range
estimate_by_misses(const FwSelection *selection, const guint32 *samples, guint32 n_samples,
                   double most_lines)
{
  static const FwTier nearest_tiers[] = {FW_TIER_L2, FW_TIER_RAM};
  Range largest = {0};

  for (guint i = 0; i < G_N_ELEMENTS(nearest_tiers); i++) {
    Sightings misses = survey(selection, samples, n_samples, nearest_tiers[i]);
    Range range = estimate(&misses, most_lines);

    if (misses.n_samples >= LEAST_SAMPLES && is_narrow(range) && range.likely > largest.likely)
      largest = range;
  }
  return largest;
}

/* Samples that follow each other in one direction. */
typedef struct {
  guint64 first_line, last_line;
  guint32 n_samples;
  double accesses;
} Sweep;

/* The lines of the longest sweep through RAM, or 0. @direction is 1 for rising addresses, and -1
 * for falling ones. */
static double
longest_sweep(const FwProfile *profile, const guint32 *samples, guint32 n_samples, int direction)
{
  Sweep sweep = {0};
  double longest = 0;

  for (guint32 i = 0; i < n_samples; i++) {
    guint64 line;
    double span;

    if (fw_profile_tier(profile, samples[i]) != FW_TIER_RAM_PREFETCHED)
      continue;
    line = fw_profile_value(profile, samples[i], FW_FIELD_ADDR) / FW_LINE_BYTES;
    if (sweep.n_samples == 0 || direction * (gint64)(line - sweep.last_line) <= 0)
      sweep = (Sweep){.first_line = line};
    sweep.last_line = line;
    sweep.n_samples++;
    sweep.accesses += (double)fw_profile_cost(profile, samples[i]);
    span = (double)(direction * (gint64)(line - sweep.first_line) + 1);
    if (sweep.n_samples >= LEAST_SAMPLES)
      longest = MAX(longest, MIN(sweep.accesses, span));
  }
  return longest;
}

static guint64
to_bytes(double lines)
{
  /* A session may claim any size. */
  return (guint64)MIN(round(lines), (double)G_MAXINT64 / FW_LINE_BYTES) * FW_LINE_BYTES;
}

FwFootprint
fw_footprint_find(const FwSelection *selection, const guint32 *samples, guint32 n_samples,
                  guint64 size)
{
  FwFootprint footprint = {.certainty = FW_FOOTPRINT_UNKNOWN};
  double most_lines = INFINITY;
  Sightings all;
  Range range;

  /* A fault says nothing of the rest of its page, or of pages that were there already. */
  if (g_strcmp0(selection->event->addr_source, "fault") == 0)
    return footprint;

  all = survey(selection, samples, n_samples, FW_TIER_L1);
  if (size > 0) {
    /* An object need not start where a line does. Static variables of several files can have one
     * name, and then more is seen than one holds. */
    double object_lines = (ceil((double)size / FW_LINE_BYTES) + 1) * all.n_processes;

    if (object_lines >= all.lines) {
      most_lines = object_lines;
      footprint.most_bytes = to_bytes(most_lines);
    }
  }
  range = estimate(&all, most_lines);

  if (fw_event_is_simulated(selection->event)) {
    Range by_misses = estimate_by_misses(selection, samples, n_samples, most_lines);
    double rising = longest_sweep(selection->profile, samples, n_samples, 1);
    double falling = longest_sweep(selection->profile, samples, n_samples, -1);
    double swept = MIN(MAX(rising, falling), most_lines);

    /* Misses that explain less than is known to have been touched are only a part of the story. */
    if (by_misses.likely >= MAX(all.lines, range.low / MOST_UNCERTAINTY))
      range = by_misses;
    if (swept > (1 + NEGLIGIBLE_UNSEEN) * range.likely)
      range = (Range){.low = swept, .likely = swept, .high = most_lines};
    range.low = MAX(range.low, MIN(swept, range.likely));
  }

  if (is_narrow(range)) {
    footprint.certainty = FW_FOOTPRINT_ESTIMATE;
    footprint.bytes = to_bytes(range.likely);
  } else if (all.n_samples >= LEAST_SAMPLES) {
    footprint.certainty = FW_FOOTPRINT_AT_LEAST;
    footprint.bytes = to_bytes(range.low);
  }
  return footprint;
}

FwFit
fw_footprint_fit(const FwFootprint *footprint, const FwCaches *caches)
{
  guint64 most =
      footprint->certainty == FW_FOOTPRINT_ESTIMATE ? footprint->bytes : footprint->most_bytes;
  FwFit fit = {0};

  for (guint level = 0; level < FW_CACHE_LEVELS; level++) {
    guint64 cache_bytes = caches->levels[level].bytes;

    if (cache_bytes == 0)
      continue;
    if (footprint->bytes > cache_bytes)
      fit = (FwFit){.cache_bytes = cache_bytes, .level = level, .is_too_small = TRUE};
    else if (most > 0 && most <= cache_bytes)
      return (FwFit){.cache_bytes = cache_bytes, .level = level};
    else
      break;
  }
  return fit;
}
