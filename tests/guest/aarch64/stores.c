/* stores [pair | exclusive | late | kernel]: touches `target` once in each way that 64-bit Arm has,
 * each in a function of its own. The last write is the bad one.
 *
 *   pair        writes both fields of `pair` with one instruction, and then clears `block`
 *   exclusive   adds to `target` in a loop of an exclusive load and store, and prints the sum
 *   kernel      has a system call write to `target`, and then stores to it
 *   late        stores 1, 2, 3 and so on for some time, and then -1 with the same instruction */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

long target = 7;
long pair[2] __attribute__((aligned(16)));
long block[512] __attribute__((aligned(4096))) = {[3] = 33};

/* Defines a function that runs @code with the address of `target` in x0, and @value in x1. */
#define WAY(name, value, code)                                                                     \
  static __attribute__((noipa)) void name(void)                                                    \
  {                                                                                                \
    __asm__ volatile("mov x0, %0; mov x1, %1; " code                                               \
                     :                                                                             \
                     : "r"(&target), "r"((long)(value))                                            \
                     : "x0", "x1", "x2", "x3", "v0", "memory");                                    \
  }

WAY(plain, 10, "str x1, [x0]")
WAY(zero, 1, "str xzr, [x0]")
WAY(pre_index, 11, "add x0, x0, 8; str x1, [x0, -8]!")
WAY(post_index, 12, "str x1, [x0], 64")
WAY(extended, 13, "add x0, x0, 16; mov w2, -2; str x1, [x0, w2, sxtw 3]")
WAY(release, 14, "stlr x1, [x0]")
WAY(one_byte, 1, "strb w1, [x0, 1]")
WAY(load, 0, "ldr x1, [x0]")
WAY(swap, 20, "swpal x1, x2, [x0]")
WAY(add, 5, "ldaddal x1, x2, [x0]")
WAY(cas_fails, 30, "mov x2, 24; casal x2, x1, [x0]")
WAY(cas_succeeds, 31, "mov x2, 25; casal x2, x1, [x0]")
WAY(vector, 40, "fmov d0, x1; str d0, [x0]")
WAY(rogue, -1, "str x1, [x0]")
WAY(exclusive, 5, "1: ldxr x2, [x0]; add x2, x2, x1; stxr w3, x2, [x0]; cbnz w3, 1b")

static __attribute__((noipa)) void
write_pair(void)
{
  __asm__ volatile("stp %1, %2, [%0]" : : "r"(pair), "r"(50L), "r"(51L) : "memory");
}

static __attribute__((noipa)) void
clear_block(void)
{
  __asm__ volatile("dc zva, %0" : : "r"(block) : "memory");
}

static __attribute__((noipa)) void
store(long value)
{
  *(volatile long *)&target = value;
}

int
main(int argc, char **argv)
{
  static void (*const ways[])(void) = {plain,     zero,         pre_index, post_index, extended,
                                       release,   one_byte,     load,      swap,       add,
                                       cas_fails, cas_succeeds, vector,    rogue};
  const char *mode = argc > 1 ? argv[1] : "";

  if (strcmp(mode, "pair") == 0) {
    write_pair();
    clear_block();
  } else if (strcmp(mode, "exclusive") == 0) {
    exclusive();
    printf("sum %ld\n", target);
  } else if (strcmp(mode, "kernel") == 0) {
    if (read(open("/dev/zero", O_RDONLY), &target, sizeof target) != sizeof target)
      return 1;
    plain();
  } else if (strcmp(mode, "late") == 0) {
    /* The pauses let the recorder decode the store. */
    for (long i = 1; i <= 100; i++) {
      store(i);
      usleep(20000);
    }
    store(-1);
  } else {
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++)
      ways[i]();
  }
  return 0;
}
