/* All that differs between instruction set architectures, behind one interface.
 *
 * Each architecture is one constant FwIsa, defined in a folder of its own. All of them are built on
 * every host, so a recording from one architecture can be read on any other.
 *
 * A register has up to three numbers. perf's number says where it is in a sample, DWARF's number is
 * the one that unwind rules use, and its index in the kernel's `struct pt_regs` is where a BPF
 * program and ptrace(2) find it. Any thread. */
#pragma once

#include "isa/address-equations.h"
#include "isa/assembly.h"
#include "isa/instruction.h"

/* On every architecture, DWARF's register numbers are below this. */
#define FW_MAX_REGISTERS 32

/* Where the instructions of one function start, and how control reaches them. One thread at a
 * time. */
typedef struct FwFlow FwFlow;

/* Defined in isa/frames.h. */
struct FwStackEffect;

/* Reads machine code, which is untrusted. Offsets count from the start of the flow's function. */
typedef struct {
  /* The instruction that @code starts with. */
  FwInstruction (*decode)(const guint8 *code, gsize length);

  /* @code is a whole function, and is borrowed. */
  FwFlow *(*flow_new)(const guint8 *code, guint32 length);
  void (*flow_free)(FwFlow *flow);

  /* The instruction that ends at @offset. Its length is 0 if there is none. NULL where traps come
   * before the access. */
  FwInstruction (*decode_before)(const FwFlow *flow, guint32 offset);

  /* The equations for an interrupt just before the instruction at @offset. Their accesses may be
   * empty. Free them with g_free(). */
  FwEquations *(*translate)(const FwFlow *flow, guint32 offset);

  const struct FwMoveReader *move_reader; /* for trail.h */
} FwInstructionDecoder;

/* What ends at a return address. */
typedef enum {
  FW_CALL_UNKNOWN, /* the code there was not read */
  FW_CALL_NONE,
  FW_CALL_SOME,
  FW_CALL_OF_GATE,  /* a 32-bit program's call of the kernel, through its vDSO */
  FW_CALL_OF_FIBER, /* none, but the function that fibers return to starts there */
} FwCallKind;

/* What a signal handler returns to: its code, and the interrupted registers above its stack
 * pointer.
 */
typedef struct {
  const guint8 *code; /* NULL if it is in a vDSO that cannot be read */
  guint code_bytes;
  guint16 offsets[FW_MAX_REGISTERS]; /* by DWARF's number */

  /* Without the code, a context is known by the stack pointer, which it has a second time. That of
   * a handler with SA_SIGINFO lies further up. */
  guint16 second_sp_offset, siginfo_shift;
} FwSignalFrame;

typedef struct {
  guint word_bytes;
  guint64 code_mask; /* the bits of a return address that are an address */
  guint64 data_mask; /* the same for a pointer to data */
  /* A watchpoint traps at the instruction that is about to make the access. Otherwise it traps once
   * that instruction has run. */
  gboolean traps_before_access;

  /* DWARF's numbers. */
  guint n_registers; /* they are all below this */
  guint sp, fp;
  guint return_address;
  gboolean calls_push_return_address; /* otherwise a call leaves it in a register */
  guint32 callee_saved;               /* a bit for each register that a call keeps */

  /* perf's numbers. */
  guint n_perf_registers; /* they are all below this */
  guint perf_sp, perf_ip;
  guint8 perf_number[FW_MAX_REGISTERS]; /* indexed by DWARF's number */

  /* For recording. These are 0 or NULL for an architecture that cannot be the host. */
  guint64 sampled_registers;   /* for perf_event_attr's sample_regs_user */
  const guint8 *pt_regs_index; /* see fw_isa_pt_regs_index() */
  guint32 breakpoint;          /* the instruction that raises SIGTRAP */
  guint breakpoint_bytes;
  gboolean can_watch_only_reads; /* a watchpoint can ignore writes */

  /* A procedure linkage table's entries are matched with their relocations in one of two ways.
   * Either this finds the slot of the global offset table that the entry at @address jumps through,
   * and returns 0 if it has no such jump; */
  guint64 (*find_plt_slot)(const guint8 *entry, gsize length, guint64 address);
  /* or this is not 0, and the entries follow a header of this size in their relocations' order. */
  guint plt_header_bytes;

  /* Finds where a direct call leads that ends at the offset @end in @code; FALSE if none ends
   * there. It is NULL for an architecture whose samples never have mixed registers. */
  gboolean (*find_call_target)(const guint8 *code, guint64 end, guint64 *target);

  /* Whether any call may end at the offset @end in @code. */
  FwCallKind (*find_call)(const guint8 *code, gsize end);

  /* For code without unwind rules. Both are NULL where that is not read. */
  struct FwStackEffect (*read_stack_effect)(const guint8 *code, gsize length);
  const FwSignalFrame *signal_frame;

  FwDisassembleFunc disassemble;
  const FwInstructionDecoder *decoder; /* NULL if its instructions are not decoded */
} FwIsa;

extern const FwIsa fw_isa_x86_64, fw_isa_x86_32, fw_isa_aarch64;

/* The architecture that this program runs on. */
const FwIsa *fw_isa_host(void);

/* @machine is as from `uname -m`, and @is_32_bit is about the sampled thread. NULL if unknown. */
const FwIsa *fw_isa_find(const char *machine, gboolean is_32_bit);

/* For the `e_machine` of an ELF header. NULL if unknown. */
const FwIsa *fw_isa_for_elf(guint machine);

/* Which word of the kernel's `struct pt_regs` holds the register that perf calls @perf_number.
 * FW_NO_REGISTER if none does, and for FW_NO_REGISTER itself. */
guint8 fw_isa_pt_regs_index(const FwIsa *isa, guint perf_number);

/* A word of the host's code, as from PTRACE_PEEKTEXT, with a breakpoint at its start. */
long fw_isa_host_with_breakpoint(long code);

/* Sets the instruction pointer in the host's registers, as from PTRACE_GETREGSET. */
struct user_regs_struct;
void fw_isa_host_set_ip(struct user_regs_struct *registers, guint64 ip);
