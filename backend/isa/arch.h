/* How perf and DWARF number the registers of each architecture whose stacks can be unwound. These
 * are tables, so a recording from one architecture unwinds on any other. */
#pragma once

#include <glib.h>

#define FW_MAX_REGISTERS 32

typedef struct {
  guint word_bytes;
  guint n_registers;                    /* DWARF's numbers are below this */
  guint8 perf_number[FW_MAX_REGISTERS]; /* by DWARF's number */
  guint perf_ip;
  guint sp, fp;      /* DWARF's numbers */
  guint64 code_mask; /* the bits of a return address that are an address */
} FwArch;

/* @machine is as from `uname -m`, and @is_32_bit is about the sampled thread. NULL if unknown. */
const FwArch *fw_arch_find(const char *machine, gboolean is_32_bit);
