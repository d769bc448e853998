/* A stack's number is a 64-bit hash of its return addresses. So threads agree on it without a lock,
 * and a number never passes to another stack. A cache remembers which stacks were sent. One that
 * has dropped out of it is just sent again. */
#include "preload/report.h"

#include "preload/followed.h"
#include "preload/lanes.h"
#include "preload/sampling.h"

#define SENT_BITS 16
#define USUAL_CALLERS 48

/* A stack may be in either of two neighbouring entries. */
static uint64_t sent_stacks[1 << SENT_BITS];
static uint64_t n_unloads;

/* The program runs on after the recording, and should then pay as little as possible. */
static bool
is_recording(void)
{
  if (FW_LIKELY(fw_lanes_are_open()))
    return true;
  fw_sampling_start(0, 0, 0);
  return false;
}

static uint64_t
hash_stack(const uint64_t *addresses, unsigned count)
{
  uint64_t hash = count;

  /* The terms do not depend on each other, so the CPU works on several at once. */
  for (unsigned i = 0; i < count; i++)
    hash += fw_mix(addresses[i] + i * FW_GOLDEN);
  return hash;
}

/* @callers is the body of an FW_SAYS_CALLERS. Returns whether the recorder has it. */
static bool
send_once(const uint64_t *callers, unsigned n_words)
{
  /* A forked child has its parent's cache, but the recorder knows none of its stacks. */
  uint64_t era = __atomic_load_n(&n_unloads, __ATOMIC_RELAXED) << 32 | fw_lanes_pid();
  uint64_t key = callers[0] + era * FW_GOLDEN;
  uint64_t index = callers[0] >> (64 - SENT_BITS);
  uint64_t first = __atomic_load_n(&sent_stacks[index], __ATOMIC_ACQUIRE);

  if (first == key || __atomic_load_n(&sent_stacks[index ^ 1], __ATOMIC_ACQUIRE) == key)
    return true;
  if (!fw_lanes_write(FW_SAYS_CALLERS, callers, n_words))
    return false;
  if (first != 0)
    __atomic_store_n(&sent_stacks[index ^ 1], first, __ATOMIC_RELEASE);
  __atomic_store_n(&sent_stacks[index], key, __ATOMIC_RELEASE);
  return true;
}

/* @callers has room for the number of a stack, and then has its @depth return addresses. This and
 * the next two return that number, or 0 if the recorder does not have the stack. */
static inline uint64_t
send_callers(uint64_t *callers, unsigned depth)
{
  callers[0] = hash_stack(callers + 1, depth) | 1;
  return send_once(callers, 1 + depth) ? callers[0] : 0;
}

static __attribute__((noinline)) uint64_t
send_deep_stack(const FwCallSite *site)
{
  uint64_t callers[FW_MAX_BODY_WORDS];

  return send_callers(callers, fw_unwind(site, callers + 1, FW_MAX_CALLERS));
}

/* A thread with a small stack has no room to spare, but it has few frames too. */
static uint64_t
send_stack(const FwCallSite *site)
{
  uint64_t callers[1 + USUAL_CALLERS];
  unsigned depth = fw_unwind(site, callers + 1, USUAL_CALLERS);

  return depth == USUAL_CALLERS ? send_deep_stack(site) : send_callers(callers, depth);
}

static bool
send_block(FwSays says, FwWord address, uint64_t bytes, const FwCallSite *site)
{
  uint64_t block[] = {address, bytes, send_stack(site)};

  if (block[2] == 0 || !fw_followed_add(address))
    return false;
  if (fw_lanes_write(says, block, FW_N_ELEMENTS(block)))
    return true;
  fw_followed_remove(address);
  return false;
}

void
fw_report_block(FwSays says, FwWord address, uint64_t bytes, const FwCallSite *site)
{
  if (!is_recording())
    return;
  if (fw_lanes_are_full() || !send_block(says, address, bytes, site))
    fw_lanes_count_loss(says == FW_SAYS_BLOCK ? FW_LOST_NAMES : FW_LOST_SAMPLES);
}

static bool
send_release(FwSays says, const uint64_t *body, unsigned n_words)
{
  if (!is_recording())
    return false;
  if (fw_lanes_write(says, body, n_words))
    return true;
  fw_lanes_count_loss(FW_LOST_RELEASES);
  return false;
}

/* The number of a release's stack, or 0. */
static uint64_t
send_free_stack(const FwCallSite *site)
{
  return fw_lanes_want_free_stacks() && is_recording() ? send_stack(site) : 0;
}

void
fw_report_release(FwWord address, const FwCallSite *site)
{
  uint64_t body[] = {address, 0};

  if (!fw_followed_remove(address))
    return;
  body[1] = send_free_stack(site);
  send_release(FW_SAYS_RELEASED, body, body[1] != 0 ? 2 : 1);
}

void
fw_report_unmapping(FwWord address, uint64_t bytes)
{
  const uint64_t body[] = {address, bytes};

  fw_followed_remove(address);
  send_release(FW_SAYS_UNMAPPED, body, FW_N_ELEMENTS(body));
}

bool
fw_report_resizing(FwWord address, uint64_t mapped_bytes, const FwCallSite *site)
{
  uint64_t body[] = {address, mapped_bytes, 0};

  if (!fw_followed_remove(address) && mapped_bytes == 0)
    return false;
  body[2] = send_free_stack(site);
  return send_release(FW_SAYS_RESIZING, body, FW_N_ELEMENTS(body));
}

void
fw_report_resized(FwWord address, bool was_released)
{
  const uint64_t body[] = {was_released};

  if (!was_released)
    fw_followed_add(address);
  send_release(FW_SAYS_RESIZED, body, FW_N_ELEMENTS(body));
}

void
fw_report_forget_stacks(void)
{
  fw_unwind_forget();
  __atomic_fetch_add(&n_unloads, 1, __ATOMIC_RELAXED);
}
