/* Compilers use these for C's atomics and the C library for its locks, so they are just what writes
 * to shared variables. They all have the size and their registers in the same fields: Rn is the
 * base, and Rs and Rt hold the data. */
#include "isa/aarch64/atomics.h"

/* This number means the stack pointer as a base, and the zero register as data. */
#define ZERO_REGISTER 31

/* Bits 15 to 12 of an operation on memory. The lower values are the updates. */
enum { SWAP = 8, LOAD_ACQUIRE = 12 };

static guint8
data_register(guint number)
{
  return number >= ZERO_REGISTER ? FW_NO_REGISTER : number;
}

static guint8
rs(guint32 word)
{
  return data_register(fw_arm_field(word, 20, 16));
}

static guint8
rt(guint32 word)
{
  return data_register(fw_arm_field(word, 4, 0));
}

static FwArmAccess
start_access(guint32 word)
{
  return fw_arm_access_at(fw_arm_field(word, 9, 5), 1 << fw_arm_field(word, 31, 30));
}

static FwArmAccess
start_read_and_write(guint32 word)
{
  FwArmAccess access = start_access(word);

  access.instruction.reads = TRUE;
  access.instruction.writes = TRUE;
  access.is_atomic = TRUE;
  return access;
}

static FwArmAccess
describe_load(guint32 word)
{
  FwArmAccess access = start_access(word);

  access.instruction.reads = TRUE;
  access.written = fw_arm_register_bit(rt(word));
  return access;
}

/* ldadd and its like, swp and ldapr. */
static gboolean
describe_operation(guint32 word, FwArmAccess *access)
{
  static const FwUpdate updates[SWAP] = {
      FW_UPDATE_ADD,        FW_UPDATE_CLEAR_BITS, FW_UPDATE_FLIP_BITS,    FW_UPDATE_SET_BITS,
      FW_UPDATE_SIGNED_MAX, FW_UPDATE_SIGNED_MIN, FW_UPDATE_UNSIGNED_MAX, FW_UPDATE_UNSIGNED_MIN,
  };
  guint operation = fw_arm_field(word, 15, 12);

  if (operation == LOAD_ACQUIRE) {
    *access = describe_load(word);
    return TRUE;
  }
  if (operation > SWAP)
    return FALSE;
  *access = start_read_and_write(word);
  access->written = fw_arm_register_bit(rt(word));
  access->instruction.source = rs(word);
  if (operation == SWAP)
    access->instruction.has_value = TRUE;
  else
    access->instruction.update = updates[operation];
  return TRUE;
}

/* cas */
static FwArmAccess
describe_compare_and_swap(guint32 word)
{
  FwArmAccess access = start_read_and_write(word);

  access.written = fw_arm_register_bit(rs(word));
  access.instruction.update = FW_UPDATE_IF_EXPECTED;
  access.instruction.expected = rs(word);
  access.instruction.source = rt(word);
  return access;
}

/* casp. It has no value, because it may depend on more memory than the probe reads. */
static FwArmAccess
describe_compare_and_swap_pair(guint32 word)
{
  FwArmAccess access = start_read_and_write(word);
  guint8 second = data_register(fw_arm_field(word, 20, 16) + 1);

  access.instruction.size = fw_arm_field(word, 30, 30) ? 16 : 8;
  access.written = fw_arm_register_bit(rs(word)) | fw_arm_register_bit(second);
  return access;
}

/* stlur and ldapur */
static FwArmAccess
describe_ordered_with_offset(guint32 word)
{
  gboolean is_store = fw_arm_field(word, 23, 22) == 0;
  FwArmAccess access = is_store ? start_access(word) : describe_load(word);

  if (is_store) {
    access.instruction.writes = TRUE;
    access.instruction.has_value = TRUE;
    access.instruction.source = rt(word);
  }
  access.instruction.displacement = fw_arm_signed_field(word, 20, 12);
  return access;
}

gboolean
fw_arm_describe_atomic(guint32 word, FwArmAccess *access)
{
  if ((word & 0x3f200c00) == 0x38200000)
    return describe_operation(word, access);
  if ((word & 0x3fa07c00) == 0x08a07c00)
    *access = describe_compare_and_swap(word);
  else if ((word & 0xbfa07c00) == 0x08207c00)
    *access = describe_compare_and_swap_pair(word);
  else if ((word & 0x3f200c00) == 0x19000000)
    *access = describe_ordered_with_offset(word);
  else
    return FALSE;
  return TRUE;
}
