/* Picks samples from one kind of access, such as the hits in L2, at a steady rate in time.
 *
 * The accesses are cut into stretches of `period` each, and one access at a random place in every
 * stretch is picked, with the period as its weight. So every access has the same chance, a loop
 * cannot fall into step with the sampler, and the weights add up to the true count.
 *
 * The period follows the kind's own rate. A kind that is rare has a period of 1, and every one of
 * its accesses is a sample. */
#pragma once

#include "simulator/core.h"

typedef struct {
  ULong count;       /* of the accesses so far; its user adds to it */
  ULong pick;        /* the count at which the next one is picked */
  ULong stretch_end; /* the count at the last access of that one's stretch */
  ULong period;

  ULong burst_start_ns; /* when the last few samples began */
  UInt burst_samples;
  ULong reserve; /* samples that it may take beyond its rate */
  ULong window_start_count;
} FwSampler;

/* Starts all samplers' clock and their random numbers afresh. */
void fw_samplers_seed(ULong now_ns, UInt seed);

void fw_sampler_init(FwSampler *sampler, ULong now_ns);

/* For the access with which `count` reached `pick`. Returns its weight, and picks the next. */
ULong fw_sampler_take(FwSampler *sampler, ULong now_ns);

/* Shortens the period if the accesses of the last @window_ns were few. */
void fw_sampler_review(FwSampler *sampler, ULong now_ns, ULong window_ns);
