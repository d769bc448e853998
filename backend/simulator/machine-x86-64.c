#include "simulator/machine.h"

#include <libvex_guest_amd64.h>

#define EM_X86_64 62
#define OFFSET_OF(name) offsetof(VexGuestAMD64State, guest_##name)

const UShort fw_machine_elf_number = EM_X86_64;

Word
fw_syscall(UWord number, UWord first, UWord second, UWord third)
{
  Word result;

  __asm__ volatile("syscall"
                   : "=a"(result)
                   : "a"(number), "D"(first), "S"(second), "d"(third)
                   : "rcx", "r11", "memory");
  return result;
}

ULong
fw_now(void)
{
  struct vki_timespec now = {0};

  fw_syscall(__NR_clock_gettime, VKI_CLOCK_MONOTONIC, (UWord)&now, 0);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static UWord
read_register(PtrdiffT offset)
{
  UWord value;

  VG_(get_shadow_regs_area)(VG_(get_running_tid)(), (UChar *)&value, 0, offset, sizeof value);
  return value;
}

void
fw_machine_read_registers(FwMessageRegisters *registers, Addr ip, Addr sp)
{
  enum { SP_INDEX = 7, IP_INDEX = 8 };
  static const PtrdiffT in_perf_order[FW_MESSAGE_REGISTERS] = {
      OFFSET_OF(RAX), OFFSET_OF(RBX), OFFSET_OF(RCX), OFFSET_OF(RDX), OFFSET_OF(RSI),
      OFFSET_OF(RDI), OFFSET_OF(RBP), OFFSET_OF(RSP), OFFSET_OF(RIP), OFFSET_OF(R8),
      OFFSET_OF(R9),  OFFSET_OF(R10), OFFSET_OF(R11), OFFSET_OF(R12), OFFSET_OF(R13),
      OFFSET_OF(R14), OFFSET_OF(R15),
  };

  for (UInt i = 0; i < FW_MESSAGE_REGISTERS; i++)
    registers->values[i] = read_register(in_perf_order[i]);
  registers->values[SP_INDEX] = sp;
  registers->values[IP_INDEX] = ip;
}

UWord
fw_machine_argument(UInt index)
{
  static const PtrdiffT arguments[] = {OFFSET_OF(RDI), OFFSET_OF(RSI), OFFSET_OF(RDX),
                                       OFFSET_OF(RCX)};

  tl_assert(index < FW_N_ELEMENTS(arguments));
  return read_register(arguments[index]);
}

UWord
fw_machine_result(void)
{
  return read_register(OFFSET_OF(RAX));
}

Addr
fw_machine_return_address(Addr sp)
{
  return VG_(am_is_valid_for_client)(sp, sizeof(Addr), VKI_PROT_READ) ? *(const Addr *)sp : 0;
}
