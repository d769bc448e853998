/* Burns time in an unusual place, which its argument names. burn() is always the running function,
 * or else code that was generated. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))
#define PAGE 4096
#define ROUNDS 100000000

static volatile long sink;
static char other_stack[65536];

static OWN_FRAME void
burn(void)
{
  for (long i = 0; i < ROUNDS; i++)
    sink += i;
}

static void
handle(int number)
{
  burn();
}

static void
on_signal_stack(void)
{
  sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);
}

static void
in_fiber(void)
{
  static ucontext_t home, away;

  getcontext(&away);
  away.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
  away.uc_link = &home;
  makecontext(&away, burn, 0);
  swapcontext(&home, &away);
}

static void *
generate(const void *code, size_t length)
{
  return memcpy(
      mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
      code, length);
}

static void
write_map(const void *code, int length, const char *name)
{
  char path[64];
  FILE *map;

  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  map = fopen(path, "w");
  fprintf(map, "%p %x %s\n", code, length, name);
  fclose(map);
}

static void
in_copied_code(void)
{
  char *page = (char *)burn - (unsigned long)burn % PAGE;

  syscall(SYS_mremap, generate(page, PAGE), PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, page);
  mprotect(page, PAGE, PROT_READ | PROT_EXEC);
  burn();
}

/* sub $8, %rsp; call *%rdi; add $8, %rsp; ret */
static void
under_stub(void)
{
  static const unsigned char code[] = {0x48, 0x83, 0xec, 8, 0xff, 0xd7, 0x48, 0x83, 0xc4, 8, 0xc3};
  void *stub = generate(code, sizeof code);

  write_map(stub, sizeof code, "stub");
  ((void (*)(void (*)(void)))stub)(burn);
}

/* push %rbp; mov %rsp, %rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret. Its name comes last, in a map that
 * is written anew. */
static void
in_late_named_code(void)
{
  static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                       0xcf, 0x75, 0xfb, 0x5d, 0xc3};
  void *loop = generate(code, sizeof code);

  write_map(NULL, 1, "an earlier function with a long name");
  ((void (*)(long))loop)(3L * ROUNDS);
  usleep(500000);
  write_map(loop, sizeof code, "late");
}

int
main(int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run)(void);
  } places[] = {
      {"signal-stack", on_signal_stack}, {"fiber", in_fiber},
      {"copy", in_copied_code},          {"stub", under_stub},
      {"late", in_late_named_code},
  };

  for (unsigned i = 0; argc > 1 && i < sizeof places / sizeof *places; i++)
    if (strcmp(argv[1], places[i].name) == 0)
      places[i].run();
  return 0;
}
