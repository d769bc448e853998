/* The tables of each architecture agree with each other, and the host's agree with the system. */
#include "tests/support/support.h"

#include "isa/trail.h"

#include <elf.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/user.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#if defined(__x86_64__)
#define USER_IP rip
#define USER_SP rsp
#define USER_FP rbp
#elif defined(__aarch64__)
#define USER_IP pc
#define USER_SP sp
#define USER_FP regs[29]
#endif

#define WORD_OF(member) (offsetof(struct user_regs_struct, member) / sizeof(guint64))

static void
test_numbering(void)
{
  static const guint machines[] = {EM_X86_64, EM_386, EM_AARCH64};

  for (guint i = 0; i < G_N_ELEMENTS(machines); i++) {
    const FwIsa *isa = fw_isa_for_elf(machines[i]);
    gboolean is_taken[FW_MAX_PERF_REGISTERS] = {0};

    g_assert_cmpuint(isa->n_registers, <=, FW_MAX_REGISTERS);
    g_assert_cmpuint(isa->n_perf_registers, <=, FW_MAX_PERF_REGISTERS);
    g_assert_cmpuint(isa->perf_number[isa->sp], ==, isa->perf_sp);
    for (guint reg = 0; reg < isa->n_registers; reg++) {
      guint number = isa->perf_number[reg];

      g_assert_cmpuint(number, <, isa->n_perf_registers);
      g_assert_false(is_taken[number]);
      is_taken[number] = TRUE;
      /* A sample must have every register that an unwind rule can name. */
      if (isa->sampled_registers)
        g_assert_true(isa->sampled_registers & (1ULL << number));
    }
  }
}

static void
test_host_registers(void)
{
  const FwIsa *host = fw_isa_host();
  const guint64 ip = 0x123456789a;
  struct user_regs_struct registers = {0};
  struct utsname system;

  g_assert_cmpint(uname(&system), ==, 0);
  g_assert_true(fw_isa_find(system.machine, FALSE) == host);
  g_assert_cmpuint(fw_isa_pt_regs_index(host, host->perf_sp), ==, WORD_OF(USER_SP));
  g_assert_cmpuint(fw_isa_pt_regs_index(host, host->perf_number[host->fp]), ==, WORD_OF(USER_FP));
  g_assert_cmpuint(fw_isa_pt_regs_index(host, FW_NO_REGISTER), ==, FW_NO_REGISTER);
  fw_isa_host_set_ip(&registers, ip);
  g_assert_cmpuint(registers.USER_IP, ==, ip);
}

static void
test_host_breakpoint(void)
{
  long *code = mmap(NULL, sizeof *code, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pid_t child;
  int status;

  g_assert_true(code != MAP_FAILED);
  *code = fw_isa_host_with_breakpoint(0);
  g_assert_cmpint(mprotect(code, sizeof *code, PROT_READ | PROT_EXEC), ==, 0);
  child = fork();
  if (child == 0) {
    void (*run)(void) = (void (*)(void))code;

    prctl(PR_SET_DUMPABLE, 0);
    run();
    _exit(0);
  }
  g_assert_cmpint(waitpid(child, &status, 0), ==, child);
  g_assert_true(WIFSIGNALED(status));
  g_assert_cmpint(WTERMSIG(status), ==, SIGTRAP);
  munmap(code, sizeof *code);
}

#define NOT_RETURNED (-1)

static FwTrail
follow(guint machine, const char *assembly)
{
  g_autoptr(GString) source = g_string_new(machine == EM_X86_64 ? ".intel_syntax noprefix;" : "");
  g_autofree char *bytes = NULL;
  FwTrailCode code = {0};
  FwTrail trail;

  g_string_append(source, assembly);
  g_string_replace(source, ";", "\n", 0);
  g_assert_true(g_file_set_contents("code.s", source->str, -1, NULL));
  shell("llvm-mc -triple=%s -filetype=obj -o code.o code.s && "
        "objcopy -I elf64-little -O binary -j .text code.o code",
        machine == EM_X86_64 ? "x86_64" : "aarch64");
  g_assert_true(g_file_get_contents("code", &bytes, &code.length, NULL));
  code.bytes = (const guint8 *)bytes;
  fw_trail_follow(fw_isa_for_elf(machine), &code, 0, &trail);
  return trail;
}

/* What code that follows a call adds to the call's result when it returns that. */
static int
returned_offset(guint machine, const char *assembly)
{
  FwTrail trail = follow(machine, assembly);

  return trail.is_returned ? trail.returned_offset : NOT_RETURNED;
}

static void
test_returned_results(void)
{
  static const struct {
    guint machine;
    int offset;
    const char *assembly;
  } rows[] = {
      {EM_X86_64, 0, "test rax, rax; jnz 1f; xor eax, eax; 1: ret"},
      {EM_X86_64, 0, "test rax, rax; jz 1f; mov rbx, rax; call 1f; mov rax, rbx; 1: ret"},
      {EM_X86_64, 0, "mov [rbp-8], rax; call 1f; mov rax, [rbp-8]; 1: ret"},
      {EM_X86_64, 0, "mov rbx, rax; test esi, esi; jz 2f; ud2; 1: mov rax, rbx; ret; 2: jmp 1b"},
      {EM_X86_64, 16, "mov [rbp-8], rax; add qword ptr [rbp-8], 16; mov rax, [rbp-8]; ret"},
      {EM_X86_64, 16, "test rax, rax; lea rdx, [rax+16]; cmovnz rax, rdx; ret"},
      {EM_X86_64, NOT_RETURNED, "mov rcx, rax; call 1f; mov rax, rcx; 1: ret"},
      {EM_X86_64, NOT_RETURNED, "mov [rbp-8], rax; add [rbp-8], rcx; mov rax, [rbp-8]; ret"},
      {EM_X86_64, NOT_RETURNED, "mov [rsp+8], rax; pop rcx; mov rax, [rsp+8]; ret"},
      {EM_X86_64, NOT_RETURNED, "test rax, rax; jz 1f; mov rax, rbx; 1: ret"},
      {EM_X86_64, NOT_RETURNED, "add rax, 4096; ret"},
      {EM_X86_64, NOT_RETURNED, "1: nop; jmp 1b; ret"},
      {EM_AARCH64, 0, "cbnz x0, 1f; mov x0, 0; 1: ret"},
      {EM_AARCH64, 0, "mov x19, x0; bl 1f; mov x0, x19; ldp x29, x30, [sp], 32; 1: ret"},
      {EM_AARCH64, 0, "stp x1, x0, [sp, 16]; bl 1f; ldr x0, [sp, 24]; 1: ret"},
      {EM_AARCH64, 8, "str x19, [x0], 8; ret"},
      {EM_AARCH64, 16, "add x8, x0, 16; cmp x0, 0; csel x0, xzr, x8, eq; ret"},
      {EM_AARCH64, NOT_RETURNED, "mov x9, x0; bl 1f; mov x0, x9; 1: ret"},
      {EM_AARCH64, NOT_RETURNED, "str x0, [sp]; str w1, [sp]; ldr x0, [sp]; ret"},
      {EM_AARCH64, NOT_RETURNED, "cbz x0, 1f; mov w0, w0; 1: ret"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
    g_test_message("%s", rows[i].assembly);
    g_assert_cmpint(returned_offset(rows[i].machine, rows[i].assembly), ==, rows[i].offset);
  }
}

static guint
count_stores(const char *assembly)
{
  FwTrail trail = follow(EM_X86_64, assembly);
  guint n_stores = 0;

  for (guint i = 0; i < trail.n_steps; i++)
    n_stores += trail.steps[i].stores;
  return n_stores;
}

/* A call behind a condition may never return, and then the store after it is of something else. */
static void
test_doubtful_paths(void)
{
  g_assert_cmpuint(count_stores("mov rbx, rax; call 1f; mov [r12], rbx; 1: ret"), ==, 1);
  g_assert_cmpuint(
      count_stores("mov rbx, rax; test esi, esi; jz 1f; call 1f; mov [r12], rbx; 1: ret"), ==, 0);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/isa/numbering", test_numbering);
  g_test_add_func("/isa/host-registers", test_host_registers);
  g_test_add_func("/isa/host-breakpoint", test_host_breakpoint);
  g_test_add_func("/isa/returned-results", test_returned_results);
  g_test_add_func("/isa/doubtful-paths", test_doubtful_paths);
  return support_run(NULL);
}
