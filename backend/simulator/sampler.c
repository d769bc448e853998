/* The period grows after a burst of samples, from the next stretch on. It shrinks when a window of
 * time had few accesses, and then the current stretch is abandoned. Neither depends on which access
 * of a stretch was picked, so the estimate has no bias.
 *
 * A period that grew as fast as it should would leave a short flurry of accesses with a handful of
 * heavy samples, and a total that is off by a tenth. So each kind has a reserve of samples, which
 * fills while it is quiet. As long as that lasts, the period grows slowly. */
#include "simulator/sampler.h"

#include "simulator/random.h"

#define NS_PER_SECOND 1000000000ULL

/* Samples a second, of each kind. A short run needs more of them, so the rate starts higher: the
 * extra is halved after a second, a third after two, and so on. */
#define STEADY_RATE 700
#define EXTRA_RATE_AT_START 2000

#define BURST_SAMPLES 16
#define MOST_GROWTH 8
#define RESERVE_SAMPLES 2048
/* The period grows by this part of itself after each burst, while the reserve lasts. */
#define SLOW_GROWTH_DIVISOR 16

static ULong start_ns;

void
fw_samplers_seed(ULong now_ns, UInt seed)
{
  start_ns = now_ns;
  fw_random_seed(now_ns ^ (ULong)seed << 32);
}

static ULong
ns_between_samples(ULong now_ns)
{
  ULong extra = EXTRA_RATE_AT_START * NS_PER_SECOND / (NS_PER_SECOND + now_ns - start_ns);

  return NS_PER_SECOND / (STEADY_RATE + extra);
}

static void
start_stretch_after(FwSampler *sampler, ULong count)
{
  sampler->pick = count + 1 + fw_random_below(sampler->period);
  sampler->stretch_end = count + sampler->period;
}

void
fw_sampler_init(FwSampler *sampler, ULong now_ns)
{
  *sampler = (FwSampler){.period = 1, .reserve = RESERVE_SAMPLES, .burst_start_ns = now_ns};
  start_stretch_after(sampler, 0);
}

/* Fills the reserve for @elapsed_ns, and takes a burst from it. False if it has too little. */
static Bool
draw_on_reserve(FwSampler *sampler, ULong elapsed_ns, ULong now_ns)
{
  sampler->reserve += elapsed_ns / ns_between_samples(now_ns);
  sampler->reserve = FW_MIN(sampler->reserve, RESERVE_SAMPLES);
  if (sampler->reserve < BURST_SAMPLES)
    return False;
  sampler->reserve -= BURST_SAMPLES;
  return True;
}

static void
slow_down_after_burst(FwSampler *sampler, ULong now_ns)
{
  ULong wanted_ns = BURST_SAMPLES * ns_between_samples(now_ns);
  ULong taken_ns = now_ns - sampler->burst_start_ns;
  ULong longest = sampler->period * MOST_GROWTH;

  if (draw_on_reserve(sampler, taken_ns, now_ns))
    longest = sampler->period + 1 + sampler->period / SLOW_GROWTH_DIVISOR;
  /* Rounded up, or a period of 1 could stay for ever. */
  if (taken_ns < wanted_ns)
    sampler->period = FW_MIN(sampler->period * wanted_ns / (taken_ns + 1) + 1, longest);
  sampler->burst_start_ns = now_ns;
  sampler->burst_samples = 0;
}

ULong
fw_sampler_take(FwSampler *sampler, ULong now_ns)
{
  ULong weight = sampler->period;

  sampler->burst_samples++;
  if (sampler->burst_samples == BURST_SAMPLES)
    slow_down_after_burst(sampler, now_ns);
  start_stretch_after(sampler, sampler->stretch_end);
  return weight;
}

void
fw_sampler_review(FwSampler *sampler, ULong now_ns, ULong window_ns)
{
  ULong accesses = sampler->count - sampler->window_start_count;
  ULong fitting_period = FW_MAX(accesses * ns_between_samples(now_ns) / window_ns, 1);

  sampler->window_start_count = sampler->count;
  if (2 * fitting_period > sampler->period)
    return;
  sampler->period = fitting_period;
  start_stretch_after(sampler, sampler->count);
}
