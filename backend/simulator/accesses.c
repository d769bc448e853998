/* Most accesses hit the most recently used line of their L1 set, which changes nothing in the
 * model. The translated code finds those by itself in FwFastPath, and only counts them. All others
 * come here.
 *
 * So hits in L1 are not seen one by one, and yet they must be sampled. Their number is that of all
 * accesses less the misses. When the hit that was picked is near, the fast path is switched off by
 * emptying its tables. Then every access comes here and is counted, until the picked one has come.
 * That is called stepping. */
#include "simulator/accesses.h"

#include "simulator/channel.h"
#include "simulator/hierarchy.h"
#include "simulator/machine.h"
#include "simulator/sampler.h"

#define REVIEW_NS 20000000ULL
#define NEVER (~0ULL)

FwFastPath fw_fast_path;

static UWord l1_set_mask;
static SizeT sampled_stack_bytes;

/* By who served the access, and whether it was prefetched. */
static FwSampler samplers[FW_N_SERVERS][2];
static FwSampler *const l1_sampler = &samplers[FW_SERVED_BY_L1][False];

static Bool is_stepping;
static ULong n_misses, n_uncounted, n_reported;
static ULong last_review_ns;

static void
empty_fast_path(void)
{
  for (UWord set = 0; set <= l1_set_mask; set++) {
    fw_fast_path.loadable[set] = FW_NO_LINE;
    fw_fast_path.storable[set] = FW_NO_LINE;
  }
}

void
fw_accesses_restart(void)
{
  ULong now = fw_now();

  fw_samplers_seed(now, VG_(getpid)());
  for (FwServedBy server = 0; server < FW_N_SERVERS; server++) {
    fw_sampler_init(&samplers[server][False], now);
    fw_sampler_init(&samplers[server][True], now);
  }
  fw_fast_path.n_accesses = 0;
  fw_fast_path.check_at = 0;
  n_misses = 0;
  n_uncounted = 0;
  n_reported = 0;
  is_stepping = False;
  last_review_ns = now;
  empty_fast_path();
}

void
fw_accesses_init(UInt n_l1_sets, SizeT stack_bytes)
{
  l1_set_mask = n_l1_sets - 1;
  sampled_stack_bytes = stack_bytes;
  fw_accesses_restart();
}

/* Exact only between blocks. */
static ULong
count_accesses(void)
{
  return fw_fast_path.n_accesses + n_uncounted;
}

/* Between blocks: brings the count of L1's hits up to date, and decides whether to step. */
void
fw_on_block(void)
{
  /* A block that a signal interrupted has not counted its accesses, so this could go backwards. */
  if (count_accesses() > n_misses + l1_sampler->count)
    l1_sampler->count = count_accesses() - n_misses;

  is_stepping = l1_sampler->pick <= l1_sampler->count + FW_MAX_BLOCK_ACCESSES;
  if (is_stepping) {
    empty_fast_path();
    fw_fast_path.check_at = NEVER;
  } else {
    fw_fast_path.check_at = fw_fast_path.n_accesses + l1_sampler->pick - l1_sampler->count - 1;
  }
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
  fw_on_block();
  for (FwServedBy server = 0; server < FW_N_SERVERS; server++) {
    fw_sampler_review(&samplers[server][False], now, window);
    fw_sampler_review(&samplers[server][True], now, window);
  }
  fw_on_block();
}

void
fw_accesses_resume(ThreadId thread)
{
  const FwCore *previous = fw_running_core;

  fw_hierarchy_switch_to(thread);
  if (fw_running_core != previous)
    empty_fast_path();
  review_periods();
}

void
fw_accesses_send_totals(void)
{
  FwTotalsMessage totals = {.accesses = count_accesses() - n_reported};

  n_reported += totals.accesses;
  fw_channel_send(FW_MESSAGE_TOTALS, &totals, sizeof totals, NULL, 0);
}

static __attribute__((noinline)) void
send_sample(FwSampler *sampler, Addr address, FwAccessSite site, FwOutcome outcome)
{
  Addr sp = VG_(get_SP)(VG_(get_running_tid)()) + site.pushed_bytes;
  FwAccessMessage message = {
      .ip = site.ip,
      .address = address,
      .weight = fw_sampler_take(sampler, fw_now()),
      .size = site.size,
      .served_by = outcome.served_by,
      .flags = outcome.flags,
      .uid = fw_syscall(__NR_getuid, 0, 0, 0),
      .gid = fw_syscall(__NR_getgid, 0, 0, 0),
  };

  if (site.is_store)
    message.flags |= FW_ACCESS_IS_STORE;
  if (site.is_locked)
    message.flags |= FW_ACCESS_IS_LOCKED;
  fw_syscall(__NR_prctl, VKI_PR_GET_NAME, (UWord)message.thread_name, 0);
  fw_machine_read_registers(&message.registers, site.ip, sp);
  fw_channel_send_with_stack(FW_MESSAGE_ACCESS, &message, sizeof message, sp, sampled_stack_bytes);
}

static void
step_over_hit(Addr address, FwAccessSite site)
{
  l1_sampler->count++;
  if (l1_sampler->count < l1_sampler->pick)
    return;
  send_sample(l1_sampler, address, site, (FwOutcome){.served_by = FW_SERVED_BY_L1});

  /* If the next one may be in this very block, stepping goes on. */
  if (l1_sampler->pick > l1_sampler->count + FW_MAX_BLOCK_ACCESSES) {
    is_stepping = False;
    fw_fast_path.check_at = 0;
  }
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
  FwOutcome outcome = fw_hierarchy_access(line, is_store, ip);

  if (LIKELY(!is_stepping)) {
    Bool is_writable = is_store || !fw_cores_may_share;

    fw_fast_path.loadable[line & l1_set_mask] = line;
    fw_fast_path.storable[line & l1_set_mask] = is_writable ? line : FW_NO_LINE;
  }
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

  n_uncounted++;
  /* The picked hit is now one nearer than the translated code knows. */
  if (!is_stepping && fw_fast_path.check_at > 0)
    fw_fast_path.check_at--;
  simulate(address, site, site.is_store);
}
