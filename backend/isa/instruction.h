/* What one instruction does to memory, in terms that suit every architecture. Any thread. */
#pragma once

#include "base/base.h"

/* On every architecture, perf's register numbers are below this. */
#define FW_MAX_PERF_REGISTERS 33
#define FW_NO_REGISTER 0xff

/* What an atomic instruction leaves in memory, from what was there and its source. */
typedef enum {
  FW_UPDATE_NONE,
  FW_UPDATE_ADD,
  FW_UPDATE_CLEAR_BITS,
  FW_UPDATE_FLIP_BITS,
  FW_UPDATE_SET_BITS,
  FW_UPDATE_SIGNED_MAX,
  FW_UPDATE_SIGNED_MIN,
  FW_UPDATE_UNSIGNED_MAX,
  FW_UPDATE_UNSIGNED_MIN,
  FW_UPDATE_IF_EXPECTED, /* the source if memory equals the register `expected`; else no change */
} FwUpdate;

/* Registers have perf's numbers, and are meant as a watchpoint's trap finds them: after the
 * instruction has run, or before, if the architecture traps before the access. */
typedef struct {
  guint8 length; /* of the instruction; 0 if none was found */
  guint8 size;   /* of the access; 0 if it touches no memory, or is not understood */
  gboolean reads, writes;
  gboolean is_simple; /* it makes exactly one access */
  gboolean repeats;   /* it can be interrupted halfway, and then runs again */
  /* It is the load or the store of an exclusive pair, whose store fails after any trap. */
  gboolean is_exclusive;
  /* It writes zeros to an aligned block of at least two words. Only the CPU knows the size. */
  gboolean clears_block;

  /* If this is set, the address is base + index * scale + displacement. */
  gboolean has_address;
  guint8 base, index, scale;
  guint8 index_bytes; /* only so many of the index count, or all if this is 0 */
  gboolean index_is_signed;
  gboolean from_ip; /* the displacement counts from the instruction's end */
  gint64 displacement;

  /* If this is set, the value that is stored or loaded is in the register @source from bit
   * @source_shift on. With FW_NO_REGISTER for a source, it is @immediate. */
  gboolean has_value;
  guint8 source, source_shift;
  guint64 immediate;
  gboolean is_pair; /* the upper half of the access is in @second_source instead */
  guint8 second_source;

  /* Without @has_value, this may still give the value, along with @source. */
  FwUpdate update;
  guint8 expected;
} FwInstruction;

/* In all of these, @registers has FW_MAX_PERF_REGISTERS values, and FW_NO_REGISTER reads as 0. */

/* base + index * scale. */
guint64 fw_instruction_register_sum(const FwInstruction *instruction, const guint64 *registers);

/* Where the bytes of a move are: (source | immediate) >> shift. */
typedef struct {
  guint8 source, shift;
  guint64 bytes;
} FwMovedBytes;

/* Finds the @size bytes at @offset in the access. FALSE unless they are all in one register or in
 * the immediate. */
gboolean fw_instruction_moved_bytes(const FwInstruction *instruction, const guint64 *registers,
                                    guint64 offset, guint size, FwMovedBytes *moved);

/* What its update leaves in memory that held @before. */
guint64 fw_instruction_update(const FwInstruction *instruction, const guint64 *registers,
                              guint64 before);
