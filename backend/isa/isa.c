#include "isa/isa.h"

#include <elf.h>
#include <fnmatch.h>

const FwIsa *
fw_isa_host(void)
{
#if defined(__x86_64__)
  return &fw_isa_x86_64;
#elif defined(__aarch64__)
  return &fw_isa_aarch64;
#else
#error "Flamewatch records on x86-64 and aarch64"
#endif
}

const FwIsa *
fw_isa_find(const char *machine, gboolean is_32_bit)
{
  if (strcmp(machine, "x86_64") == 0 || fnmatch("i?86", machine, 0) == 0)
    return is_32_bit ? &fw_isa_x86_32 : &fw_isa_x86_64;
  if (strcmp(machine, "aarch64") == 0 || strcmp(machine, "arm64") == 0)
    return is_32_bit ? NULL : &fw_isa_aarch64;
  return NULL;
}

const FwIsa *
fw_isa_for_elf(guint machine)
{
  switch (machine) {
  case EM_X86_64:
    return &fw_isa_x86_64;
  case EM_386:
    return &fw_isa_x86_32;
  case EM_AARCH64:
    return &fw_isa_aarch64;
  default:
    return NULL;
  }
}

guint8
fw_isa_pt_regs_index(const FwIsa *isa, guint perf_number)
{
  if (!isa->pt_regs_index || perf_number >= isa->n_perf_registers)
    return FW_NO_REGISTER;
  return isa->pt_regs_index[perf_number];
}

long
fw_isa_host_with_breakpoint(long code)
{
  const FwIsa *host = fw_isa_host();

  /* Every host is little-endian, so the instruction is in the first bytes of both numbers. */
  memcpy(&code, &host->breakpoint, host->breakpoint_bytes);
  return code;
}

void
fw_isa_host_set_ip(struct user_regs_struct *registers, guint64 ip)
{
  const FwIsa *host = fw_isa_host();
  gsize index = fw_isa_pt_regs_index(host, host->perf_ip);

  /* ptrace's struct starts with the same words as pt_regs. */
  memcpy((guint8 *)registers + index * sizeof ip, &ip, sizeof ip);
}
