/* The tables of each architecture agree with each other, and the host's agree with the system. */
#include "tests/support/support.h"

#include "isa/isa.h"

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

/* Whether x86-64 code that follows a call is known to return the call's result. */
static gboolean
returns_result(const char *assembly)
{
  g_autofree char *code = NULL;
  gsize length;
  FwTrail trail;

  shell(
      "echo '.intel_syntax noprefix; %s' | clang --target=x86_64-linux -c -x assembler -o code.o - "
      "&& objcopy -I elf64-little -O binary -j .text code.o code",
      assembly);
  g_assert_true(g_file_get_contents("code", &code, &length, NULL));
  fw_isa_for_elf(EM_X86_64)->decoder->follow_result((const guint8 *)code, length, &trail);
  return trail.is_returned;
}

static void
test_trail(void)
{
  g_assert_true(returns_result("test rax, rax; jnz 1f; xor eax, eax; 1: ret"));
  g_assert_true(
      returns_result("test rax, rax; jz 1f; mov rbx, rax; call 1f; mov rax, rbx; 1: ret"));
  g_assert_true(returns_result("mov [rbp-8], rax; call 1f; mov rax, [rbp-8]; 1: ret"));

  g_assert_false(returns_result("mov rcx, rax; call 1f; mov rax, rcx; 1: ret"));
  g_assert_false(
      returns_result("mov [rbp-8], rax; add qword ptr [rbp-8], 16; mov rax, [rbp-8]; ret"));
  g_assert_false(returns_result("mov [rsp+8], rax; pop rcx; mov rax, [rsp+8]; ret"));
  /* This call may never return. */
  g_assert_false(
      returns_result("mov rbx, rax; test esi, esi; jz 1f; call 1f; mov rax, rbx; 1: ret"));
  g_assert_false(returns_result("1: nop; jmp 1b; ret"));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/isa/numbering", test_numbering);
  g_test_add_func("/isa/host-registers", test_host_registers);
  g_test_add_func("/isa/host-breakpoint", test_host_breakpoint);
  g_test_add_func("/isa/trail", test_trail);
  return support_run(NULL);
}
