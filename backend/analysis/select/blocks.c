#include "analysis/select/blocks.h"

#include <math.h>

#define NS_PER_SECOND G_GUINT64_CONSTANT(1000000000)
/* A normal variable is within so many standard deviations of its mean, 19 times in 20. */
#define DEVIATIONS_FOR_95_PERCENT 1.96

const char *const fw_measure_names[] = {
    [FW_MEASURE_ALLOCATED] = "allocated", [FW_MEASURE_PEAK] = "peak", [FW_MEASURE_END] = "end",
    [FW_MEASURE_COUNT] = "count",         [FW_N_MEASURES] = NULL,
};

const char *
fw_measure_title(FwMeasure measure)
{
  static const char *const titles[FW_N_MEASURES] = {
      [FW_MEASURE_ALLOCATED] = N_("Bytes allocated"),
      [FW_MEASURE_PEAK] = N_("Live at the peak"),
      [FW_MEASURE_END] = N_("Still live at the end"),
      [FW_MEASURE_COUNT] = N_("Number of allocations"),
  };

  return _(titles[measure]);
}

/* The last step of SplitMix64, which makes similar numbers look unrelated. */
static guint64
scramble(guint64 number)
{
  number = (number ^ (number >> 30)) * 0xbf58476d1ce4e5b9ULL;
  number = (number ^ (number >> 27)) * 0x94d049bb133111ebULL;
  return number ^ (number >> 31);
}

guint64
fw_block_count(const FwProfile *profile, guint32 sample)
{
  guint64 bytes = fw_profile_cost(profile, sample);
  guint64 size = fw_profile_value(profile, sample, FW_FIELD_SIZE);
  guint64 lot;

  if (size == 0 || bytes <= size)
    return 1;
  lot = scramble(fw_profile_value(profile, sample, FW_FIELD_TIME) + sample) % size;
  return bytes / size + (lot < bytes % size ? 1 : 0);
}

/* To the nanosecond, and from the start where it can be, as people read times. */
static char *
spell_time(const FwProfile *profile, guint64 time_ns)
{
  guint64 since_start = time_ns - profile->start_ns;
  g_autoptr(GString) text = g_string_new(NULL);

  if (time_ns < profile->start_ns)
    return g_strdup_printf("%" G_GUINT64_FORMAT, time_ns);
  g_string_printf(text, "%" G_GUINT64_FORMAT ".%09" G_GUINT64_FORMAT, since_start / NS_PER_SECOND,
                  since_start % NS_PER_SECOND);
  while (g_str_has_suffix(text->str, "0"))
    g_string_truncate(text, text->len - 1);
  if (g_str_has_suffix(text->str, "."))
    g_string_truncate(text, text->len - 1);
  return g_strconcat(text->str, "s", NULL);
}

char *
fw_held_at_clause(const FwProfile *profile, guint64 time_ns)
{
  g_autofree char *time = spell_time(profile, time_ns);

  return g_strdup_printf("time <= %s && held_until > %s", time, time);
}

/* A block of s bytes that is drawn with the chance p has the period w = s / p. The blocks are drawn
 * independently, so the variance of a sum of costs c is estimated without bias by the sum of
 * (1 - p) c². That is Horvitz and Thompson's estimator. */
double
fw_block_variance(const FwProfile *profile, guint32 sample, guint64 cost)
{
  guint64 bytes = fw_profile_cost(profile, sample);
  guint64 size = fw_profile_value(profile, sample, FW_FIELD_SIZE);

  if (size == 0 || bytes <= size)
    return 0;
  return (double)(bytes - size) / (double)bytes * (double)cost * (double)cost;
}

void
fw_block_sum_add(FwBlockSum *sum, const FwProfile *profile, guint32 sample)
{
  guint64 bytes = fw_profile_cost(profile, sample);

  sum->samples++;
  sum->bytes += bytes;
  sum->blocks += fw_block_count(profile, sample);
  sum->variance += fw_block_variance(profile, sample, bytes);
}

void
fw_block_sum_merge(FwBlockSum *sum, const FwBlockSum *more)
{
  sum->samples += more->samples;
  sum->bytes += more->bytes;
  sum->blocks += more->blocks;
  sum->variance += more->variance;
}

guint64
fw_block_sum_margin(const FwBlockSum *sum)
{
  return (guint64)MIN(ceil(DEVIATIONS_FOR_95_PERCENT * sqrt(sum->variance)), (double)G_MAXINT64);
}

char *
fw_format_margin(guint64 estimate, double variance)
{
  double percent = 100 * DEVIATIONS_FOR_95_PERCENT * sqrt(variance) / (double)MAX(estimate, 1);

  /* It is rounded up, so that an estimate never looks exact. */
  if (percent > 0 && percent <= 0.9)
    return g_strdup_printf("±%.1f%%", ceil(10 * percent) / 10);
  return g_strdup_printf("±%.0f%%", ceil(percent));
}
