/* A step is a lookup in a cache of rules and one or two loads from the stack.
 *
 * A thread mostly has the same frame at the same place as in its last walk. So it first tries a
 * small cache which is indexed by the stack pointer. The CPU can then start on the next
 * frame before it has the return address of this one.
 *
 * A load must not fault, even if a rule or a frame is wrong. Each thread remembers how much of its
 * own stack it has found to be readable, because that stays mapped while the thread lives. A
 * coroutine's stack or a signal stack may go away, so the kernel is asked about each of its pages
 * in every walk. */
#include "preload/unwind.h"

#include "preload/frame-rules.h"
#include "preload/loaded.h"

#include <signal.h>
#include <ucontext.h>

#define CACHE_BITS 14
#define N_RECENT_RULES 4096
/* The stacks of two threads are at least this far apart, unless they are unusually small. */
#define STACK_SPACING_BITS 16
#define STACK_ALIGNMENT 16
/* A stack pointer that is further below the known part of a thread's stack is on another stack. */
#define MAX_STACK_GROWTH (8 * 1024 * 1024UL)
#define MAX_GENERATED_FRAME_BYTES (64 * 1024UL)
/* On aarch64, the bits above these may hold the signature of a return address. */
#define ADDRESS_BITS ((1ULL << 48) - 1)

/* Threads write the two words without a lock. The check depends on the address and on the rule, so
 * an entry with words from two writes matches nothing. */
typedef struct {
  uint64_t check, rule;
} CachedRule;

static CachedRule cache[1 << CACHE_BITS];
static CachedRule recent_rules[N_RECENT_RULES];
static uint64_t cache_salt = FW_GOLDEN;

typedef struct {
  FwWord low, high;  /* the part that is known to be readable; both are 0 in a new thread */
  FwWord unreadable; /* the highest page below it that was found not to be */
} OwnStack;

static FW_THREAD_LOCAL OwnStack own_stack;
static FwLoadedRange own_code;

typedef struct {
  FwWord return_address, sp, fp;
  FwWord link_register; /* 0 unless a signal has interrupted this frame */
  FwWord stack_low, stack_bytes;
  FwWord readable_page; /* outside that range */
} Walk;

static FwWord
page_of(FwWord address)
{
  return address & ~(FW_SMALL_PAGE - 1);
}

static void
start_own_stack(FwWord top)
{
  own_stack.low = page_of(top);
  __atomic_signal_fence(__ATOMIC_RELEASE);
  own_stack.high = page_of(top) + FW_SMALL_PAGE;
}

void
fw_unwind_start(FwWord stack_top)
{
  fw_loaded_find((FwWord)fw_unwind_start, &own_code);
  start_own_stack(stack_top);
}

void
fw_unwind_forget(void)
{
  __atomic_fetch_add(&cache_salt, FW_GOLDEN, __ATOMIC_RELAXED);
}

/* Extends the known part of the thread's stack down to @sp, if every page between is readable. */
static void
extend_own_stack(FwWord sp)
{
  /* The C library keeps the thread-local variables of all but the first thread above its stack. */
  if (own_stack.high == 0)
    start_own_stack((FwWord)&own_stack);
  if (sp >= own_stack.low || page_of(sp) <= own_stack.unreadable ||
      own_stack.low - sp > MAX_STACK_GROWTH)
    return;
  for (FwWord page = page_of(sp); page < own_stack.low; page += FW_SMALL_PAGE) {
    if (!fw_is_readable(page)) {
      own_stack.unreadable = page;
      return;
    }
  }
  own_stack.low = page_of(sp);
}

static inline bool
load(Walk *walk, FwWord address, FwWord *value)
{
  if (FW_UNLIKELY(address % sizeof *value != 0))
    return false;
  if (FW_UNLIKELY(address - walk->stack_low >= walk->stack_bytes)) {
    if (address < FW_SMALL_PAGE)
      return false;
    if (page_of(address) != walk->readable_page && !fw_is_readable(address))
      return false;
    walk->readable_page = page_of(address);
  }
  *value = *(const FwWord *)address;
  return true;
}

static inline bool
read_cached(const CachedRule *cached, uint64_t key, FwFrameRule *rule)
{
  rule->word = __atomic_load_n(&cached->rule, __ATOMIC_RELAXED);
  return __atomic_load_n(&cached->check, __ATOMIC_RELAXED) == key + rule->word * FW_GOLDEN;
}

static inline void
write_cached(CachedRule *cached, uint64_t key, FwFrameRule rule)
{
  __atomic_store_n(&cached->rule, rule.word, __ATOMIC_RELAXED);
  __atomic_store_n(&cached->check, key + rule.word * FW_GOLDEN, __ATOMIC_RELAXED);
}

static inline FwFrameRule
find_rule(FwWord address, FwWord sp, uint64_t salt)
{
  FwWord place = sp / STACK_ALIGNMENT + (sp >> STACK_SPACING_BITS);
  CachedRule *recent = &recent_rules[place % N_RECENT_RULES];
  CachedRule *shared = &cache[address * FW_GOLDEN >> (64 - CACHE_BITS)];
  uint64_t key = address ^ salt;
  FwFrameRule rule;

  if (FW_LIKELY(read_cached(recent, key, &rule)))
    return rule;
  if (FW_UNLIKELY(!read_cached(shared, key, &rule))) {
    rule = fw_frame_rule_find(address);
    write_cached(shared, key, rule);
  }
  write_cached(recent, key, rule);
  return rule;
}

static inline bool
step_over_signal(Walk *walk)
{
#if defined(__x86_64__)
  const greg_t *saved = ((const ucontext_t *)walk->sp)->uc_mcontext.gregs;
  bool has_all = load(walk, (FwWord)&saved[REG_RIP], &walk->return_address) &&
                 load(walk, (FwWord)&saved[REG_RSP], &walk->sp) &&
                 load(walk, (FwWord)&saved[REG_RBP], &walk->fp);
#else
  const mcontext_t *saved = &((const ucontext_t *)(walk->sp + sizeof(siginfo_t)))->uc_mcontext;
  bool has_all = load(walk, (FwWord)&saved->pc, &walk->return_address) &&
                 load(walk, (FwWord)&saved->sp, &walk->sp) &&
                 load(walk, (FwWord)&saved->regs[29], &walk->fp) &&
                 load(walk, (FwWord)&saved->regs[30], &walk->link_register);
#endif

  /* A return address stands for the instruction before it, but this one was itself interrupted. */
  walk->return_address++;
  return has_all;
}

/* The compilers of V8, the JVM and .NET can keep frame pointers, and have no .eh_frame. On aarch64
 * a frame pointer does not tell where the caller's stack pointer is. */
static inline bool
step_over_generated(Walk *walk)
{
#if defined(__x86_64__)
  FwWord fp = walk->fp;

  if (fp - walk->sp > MAX_GENERATED_FRAME_BYTES)
    return false;
  walk->sp = fp + 2 * sizeof(FwWord);
  return load(walk, fp, &walk->fp) && load(walk, fp + sizeof(FwWord), &walk->return_address);
#else
  return false;
#endif
}

static inline FwWord
add_words(FwWord address, int64_t words)
{
  return address + words * sizeof(FwWord);
}

static inline bool
step(Walk *walk, FwFrameRule rule)
{
  FwWord link_register = walk->link_register;
  FwWord caller_sp;

  walk->link_register = 0;
  if (FW_LIKELY(rule.kind == FW_FRAME_FROM_SP)) {
    caller_sp = add_words(walk->sp, rule.frame_words);
  } else if (rule.kind == FW_FRAME_FROM_FP) {
    caller_sp = add_words(walk->fp, rule.frame_words);
  } else if (rule.kind == FW_FRAME_IS_REALIGNED) {
    if (!load(walk, add_words(walk->fp, rule.frame_words), &caller_sp) ||
        !load(walk, walk->fp, &walk->fp))
      return false;
  } else if (rule.kind == FW_FRAME_OF_SIGNAL) {
    return step_over_signal(walk);
  } else {
    return rule.kind == FW_FRAME_OF_GENERATED && step_over_generated(walk);
  }
  if (caller_sp < walk->sp)
    return false;
  walk->sp = caller_sp;
  if (rule.fp_words != 0 && !load(walk, add_words(caller_sp, rule.fp_words), &walk->fp))
    return false;
  if (rule.return_words != 0)
    return load(walk, add_words(caller_sp, rule.return_words), &walk->return_address);
  walk->return_address = link_register;
  return true;
}

unsigned
fw_unwind(const FwCallSite *site, uint64_t *addresses, unsigned room)
{
  uint64_t salt = __atomic_load_n(&cache_salt, __ATOMIC_RELAXED);
  FwWord own_start = own_code.start, own_bytes = own_code.end - own_code.start;
  Walk walk = {.return_address = site->return_address, .sp = site->sp, .fp = site->fp};
  unsigned count = 0;

  extend_own_stack(site->sp);
  walk.stack_low = own_stack.low;
  walk.stack_bytes = own_stack.high - walk.stack_low;
  /* The library's own frames are counted too, so that a loop among them ends. */
  for (unsigned depth = 0; count < room && depth < 2 * room; depth++) {
    FwWord address = walk.return_address & ADDRESS_BITS;

    if (address < FW_SMALL_PAGE)
      break;
    if (address - own_start >= own_bytes)
      addresses[count++] = address;
    if (!step(&walk, find_rule(address - 1, walk.sp, salt)))
      break;
  }
  return count;
}
