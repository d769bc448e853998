/* Most accesses hit a line of L1 that was used a moment ago. The translated code finds those in the
 * fast path, and only counts them. All others come here.
 *
 * The fast path has the lines in the more recent half of each set. A hit there does not move its
 * line to the front, so L1's order is not exactly that of use. A line that is in constant use sinks
 * to the middle of its set, leaves the fast path, and returns to the front with its next hit. That
 * is closer to LRU than the trees of bits that hardware keeps.
 *
 * So hits in L1 are not seen one by one, and yet they must be sampled. Their number is that of all
 * accesses less the misses. A countdown tells when the hit that was picked may be in the next
 * segment of code. Then the fast path is emptied, and every access of that segment comes here and
 * is counted. That is called stepping. */
#include "simulator/accesses.h"

#include "simulator/channel.h"
#include "simulator/countdown.h"
#include "simulator/fast-path.h"
#include "simulator/hierarchy.h"
#include "simulator/identity.h"
#include "simulator/machine.h"
#include "simulator/sampler.h"

#define REVIEW_NS 20000000ULL

static UInt last_fast_way;
static SizeT sampled_stack_bytes;

/* By who served the access, and whether it was prefetched. */
static FwSampler samplers[FW_N_SERVERS][2];
static FwSampler *const l1_sampler = &samplers[FW_SERVED_BY_L1][False];

static Bool is_stepping;
static ULong n_misses, n_reported;
static ULong last_review_ns;

void
fw_accesses_restart(void)
{
  ULong now = fw_now();

  fw_samplers_seed(now, VG_(getpid)());
  for (FwServedBy server = 0; server < FW_N_SERVERS; server++) {
    fw_sampler_init(&samplers[server][False], now);
    fw_sampler_init(&samplers[server][True], now);
  }
  fw_countdown_restart();
  n_misses = 0;
  n_reported = 0;
  is_stepping = False;
  last_review_ns = now;
  fw_fast_path_empty();
}

void
fw_accesses_init(UInt n_l1_ways, SizeT stack_bytes)
{
  last_fast_way = (n_l1_ways - 1) / 2;
  sampled_stack_bytes = stack_bytes;
  fw_accesses_restart();
}

/* Brings the count of L1's hits up to date, but for the @n_ahead accesses that are counted and not
 * yet made. */
static void
update_hits(UWord n_ahead)
{
  l1_sampler->count = fw_countdown_total() - n_ahead - n_misses;
}

void
fw_on_alarm(UWord n_segment_accesses)
{
  Bool was_stepping = is_stepping;
  ULong latest_hit;

  update_hits(n_segment_accesses);
  latest_hit = l1_sampler->count + n_segment_accesses;
  is_stepping = latest_hit >= l1_sampler->pick;
  if (is_stepping && !was_stepping)
    fw_fast_path_empty();
  fw_countdown_set(is_stepping ? 0 : l1_sampler->pick - 1 - latest_hit);
}

static void
review_periods(void)
{
  ULong now = fw_now();
  ULong window = now - last_review_ns;

  if (window < REVIEW_NS)
    return;
  last_review_ns = now;
  fw_accesses_send_totals();
  update_hits(0);
  for (FwServedBy server = 0; server < FW_N_SERVERS; server++) {
    fw_sampler_review(&samplers[server][False], now, window);
    fw_sampler_review(&samplers[server][True], now, window);
  }
}

void
fw_accesses_resume(ThreadId thread)
{
  const FwCore *previous = fw_running_core;

  fw_hierarchy_switch_to(thread);
  if (fw_running_core != previous)
    fw_fast_path_empty();
  fw_countdown_resume(thread);
  review_periods();
}

void
fw_accesses_send_totals(void)
{
  FwTotalsMessage totals = {.accesses = fw_countdown_total() - n_reported};

  n_reported += totals.accesses;
  fw_channel_send(FW_MESSAGE_TOTALS, &totals, sizeof totals, NULL, 0);
}

static __attribute__((noinline)) void
send_sample(FwSampler *sampler, Addr address, FwAccessSite site, FwOutcome outcome)
{
  Addr sp = VG_(get_SP)(VG_(get_running_tid)()) + site.pushed_bytes;
  const FwIdentity *identity = fw_identity();
  ULong now = fw_now();
  FwAccessMessage message = {
      .ip = site.ip,
      .address = address,
      .weight = fw_sampler_take(sampler, now),
      .size = site.size,
      .served_by = outcome.served_by,
      .flags = outcome.flags,
      .uid = identity->uid,
      .gid = identity->gid,
  };

  if (site.is_store)
    message.flags |= FW_ACCESS_IS_STORE;
  if (site.is_locked)
    message.flags |= FW_ACCESS_IS_LOCKED;
  VG_(memcpy)(message.thread_name, identity->name, sizeof message.thread_name);
  fw_machine_read_registers(&message.registers, site.ip, sp);
  fw_channel_send_with_stack(FW_MESSAGE_ACCESS, now, &message, sizeof message, sp,
                             sampled_stack_bytes);
}

static void
step_over_hit(Addr address, FwAccessSite site)
{
  l1_sampler->count++;
  if (l1_sampler->count >= l1_sampler->pick)
    send_sample(l1_sampler, address, site, (FwOutcome){.served_by = FW_SERVED_BY_L1});
}

static inline void
count_miss(Addr address, FwAccessSite site, FwOutcome outcome)
{
  Bool is_prefetched = (outcome.flags & FW_ACCESS_IS_PREFETCHED) != 0;
  FwSampler *sampler = &samplers[outcome.served_by][is_prefetched];

  n_misses++;
  sampler->count++;
  if (UNLIKELY(sampler->count >= sampler->pick))
    send_sample(sampler, address, site, outcome);
}

static inline __attribute__((always_inline)) FwOutcome
access_line(UWord line, Bool is_store, Addr ip)
{
  const UWord *set = fw_cache_set(&fw_running_core->l1, line);
  UWord last_fast = set[last_fast_way];
  FwOutcome outcome = fw_hierarchy_access(line, is_store, ip);

  if (set[last_fast_way] != last_fast)
    fw_fast_path_remove(fw_entry_line(last_fast));
  if (LIKELY(!is_stepping))
    fw_fast_path_add(line, !fw_cores_may_share || (set[0] & FW_ENTRY_MODIFIED));
  return outcome;
}

/* An access that lies in two lines counts once, and is served by the farther of the two. */
static __attribute__((noinline)) FwOutcome
access_second_line(UWord line, FwAccessSite site, FwOutcome first)
{
  FwOutcome second = access_line(line, site.is_store, site.ip);

  return second.served_by > first.served_by ? second : first;
}

static inline __attribute__((always_inline)) void
simulate(Addr address, FwAccessSite site, Bool is_store)
{
  UWord line = address >> FW_LINE_SHIFT;
  UWord last_line = (address + site.size - 1) >> FW_LINE_SHIFT;
  FwOutcome outcome = access_line(line, is_store, site.ip);

  if (UNLIKELY(last_line != line))
    outcome = access_second_line(last_line, site, outcome);
  if (outcome.served_by != FW_SERVED_BY_L1)
    count_miss(address, site, outcome);
  else if (UNLIKELY(is_stepping))
    step_over_hit(address, site);
}

void
fw_on_load(Addr address, UWord site)
{
  simulate(address, (FwAccessSite){.packed = site}, False);
}

void
fw_on_store(Addr address, UWord site)
{
  simulate(address, (FwAccessSite){.packed = site}, True);
}

void
fw_on_uncounted_access(Addr address, UWord packed)
{
  FwAccessSite site = {.packed = packed};

  if (fw_countdown_count_one())
    fw_on_alarm(1);
  simulate(address, site, site.is_store);
}
