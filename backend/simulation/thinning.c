#include "simulation/thinning.h"

#include <math.h>

#define BYTES_AT_START 20e6
#define BYTES_PER_SECOND 1e6
/* Each review spends this part of the room that is left, so that one wrong guess cannot use it up.
 */
#define SPENT_PART (1.0 / 8)
/* However little room there is. */
#define LEAST_SAMPLES 10
#define LARGEST_FACTOR 1000000
/* Until there are enough samples to tell. */
#define USUAL_SAMPLE_BYTES 100
#define ENOUGH_SAMPLES 50000

/* One sample at a random place in every run of `factor` is kept. Tossing a coin for each would be
 * as fair, but would put the totals off by some percent. */
guint32
fw_thinning_decide(FwThinning *thinning, guint kind)
{
  guint32 factor = thinning->factors[kind];
  guint64 earlier = thinning->arrivals[kind]++;

  if (factor <= 1)
    return 1;
  if (earlier % factor == 0)
    thinning->picks[kind] = g_random_int_range(0, (gint32)factor);
  return earlier % factor == thinning->picks[kind] ? factor : 0;
}

void
fw_thinning_review(FwThinning *thinning, guint64 elapsed_ns, guint64 bytes, guint64 n_samples)
{
  double room = BYTES_AT_START + BYTES_PER_SECOND * (double)elapsed_ns / 1e9 - (double)bytes;
  double sample_bytes = USUAL_SAMPLE_BYTES;
  double each_kind;

  if (n_samples >= ENOUGH_SAMPLES)
    sample_bytes = MAX((double)bytes / (double)n_samples, 1);
  each_kind = MAX(room * SPENT_PART / sample_bytes / FW_THINNING_KINDS, LEAST_SAMPLES);
  for (guint kind = 0; kind < FW_THINNING_KINDS; kind++) {
    thinning->factors[kind] =
        (guint32)MIN(ceil((double)thinning->arrivals[kind] / each_kind), LARGEST_FACTOR);
    thinning->arrivals[kind] = 0;
  }
}
