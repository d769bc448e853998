/* latched accesses | skid: tells the test PMU of accesses that it never makes. Each has a function
 * and an array of its own, so that every sample can be checked by its names. */
#include "tests/guest/latch.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

/* Keeps a function from being inlined or merged with another. */
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

#define SCENE_CLOCKS (CLOCKS_PER_SEC / 20)
#define SPINS 20000
#define SYSTEM_CALLS 100
#define WORDS 65536

typedef unsigned long long Word;

typedef struct {
  Word source;
  Word latency, instruction_latency, retire_latency;
} Access;

#define LOAD_FROM(level) (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))
#define TLB(flag) PERF_MEM_S(TLB, flag)

/* Each access follows the one before through its array. */
static const Word *
next_word(const Word *array)
{
  static unsigned long turn;

  return &array[turn++ * 4099 % WORDS];
}

/* It saves five registers, so its frame is not that of its first instruction. */
static APART void
hold(const Word *array, const Access *access, const void *ip, Word latch)
{
  Word weights = access->latency | access->instruction_latency << 32 | access->retire_latency << 48;
  register const Word *r12 __asm__("r12") = next_word(array);
  register const void *r13 __asm__("r13") = ip ? ip : (char *)__builtin_return_address(0) - 1;
  register Word r14 __asm__("r14") = access->source;
  register Word r15 __asm__("r15") = weights;
  Word turns = latch == LATCH_IN_USER ? SPINS : SYSTEM_CALLS;

  __asm__ volatile(
      "   mov %[latch], %%rbx\n"
      "1: test %[stays], %[stays]\n"
      "   jnz 2f\n"
      "   mov %[call], %%eax\n"
      "   syscall\n"
      "2: dec %[turns]\n"
      "   jnz 1b\n"
      "   xor %%ebx, %%ebx\n"
      : [turns] "+r"(turns)
      : [latch] "r"(latch), [stays] "r"((Word)(latch == LATCH_IN_USER)), [call] "i"(SYS_getppid),
        "r"(r12), "r"(r13), "r"(r14), "r"(r15)
      : "rax", "rbx", "rcx", "r11", "cc");
}

/* Defines the function @name and the array @name_array. With a NULL @ip, the access is the
 * function's own, and the interrupt comes after it has called hold(). */
#define SCENE(name, ip, latch, ...)                                                                \
  Word name##_array[WORDS];                                                                        \
  static APART void name(void)                                                                     \
  {                                                                                                \
    const Access access = {__VA_ARGS__};                                                           \
    clock_t end = clock() + SCENE_CLOCKS;                                                          \
                                                                                                   \
    while (clock() < end)                                                                          \
      hold(name##_array, &access, ip, latch);                                                      \
  }
#define ACCESS(name, ...) SCENE(name, NULL, LATCH_IN_USER, __VA_ARGS__)

ACCESS(near, .source = LOAD_FROM(L1) | PERF_MEM_S(SNOOP, NONE) | TLB(L1) | TLB(HIT), .latency = 5,
       .instruction_latency = 6, .retire_latency = 1)
ACCESS(blocked, .source = LOAD_FROM(L2) | PERF_MEM_S(BLK, DATA) | TLB(L2) | TLB(HIT), .latency = 35,
       .instruction_latency = 90, .retire_latency = 2)
ACCESS(stolen, .source = LOAD_FROM(L3) | PERF_MEM_S(SNOOP, HITM) | PERF_MEM_S(LOCK, LOCKED),
       .latency = 150, .instruction_latency = 160, .retire_latency = 3)
ACCESS(missed, .source = LOAD_FROM(LOC_RAM) | TLB(WK) | TLB(MISS), .latency = 300,
       .instruction_latency = 310, .retire_latency = 4)
ACCESS(remote,
       .source = LOAD_FROM(REM_RAM1) | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(REMOTE, REMOTE) |
                 PERF_MEM_S(HOPS, 2),
       .latency = 600, .instruction_latency = 610, .retire_latency = 5)
ACCESS(stored, .source = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1))
/* Only IBS samples an operation that touches no memory. */
ACCESS(computed, .source = PERF_MEM_S(OP, NA))

static APART void
gone(void)
{
  __asm__ volatile("");
}

#define SLOW .source = LOAD_FROM(L3), .latency = 80

/* Since the access, the thread has made a frame, has returned, or has entered the kernel. */
SCENE(framed, (const void *)hold, LATCH_IN_USER, SLOW)
SCENE(returned, (const void *)gone, LATCH_IN_USER, SLOW)
SCENE(entered, NULL, LATCH_IN_KERNEL, SLOW)

int
main(int argc, char **argv)
{
  void (*const accesses[])(void) = {near, blocked, stolen, missed, remote, stored, computed, NULL};
  void (*const skids[])(void) = {blocked, framed, returned, entered, NULL};
  void (*const *scene)(void) = argc > 1 && strcmp(argv[1], "skid") == 0 ? skids : accesses;

  while (*scene)
    (*scene++)();
  return 0;
}
