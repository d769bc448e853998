/* The numbers of one sample, and the parts of a memory sample's data source.
 *
 * BPF programs include this file, so it includes no system header. */
#pragma once

#include "model/field-table.h"
#include "model/heap.h"
#include "model/wait.h"

/* These expand one row of the table. */
#define FW_ROW_SKIP(...)
#define FW_ROW_ENUMERATOR(unused, name, ...) FW_FIELD_##name,
#define FW_ROW_BIT(wanted, name, traits, ...) | (((traits) & (wanted)) ? FW_BIT(name) : 0)

// clang-format off
typedef enum {
  /* The slots come first, so that they are the indexes of FwValues. These three are the forms in
   * which the kernel sees `comm` and `cgroup`. They have no row, because they are neither terms
   * nor stored. The two halves of the name must stay adjacent. */
  FW_FIELD_COMM_HEAD,
  FW_FIELD_COMM_TAIL,
  FW_FIELD_CGROUP_ID,
  FW_FIELD_TABLE(FW_ROW_ENUMERATOR, FW_ROW_SKIP, FW_ROW_SKIP, FW_ROW_SKIP, 0)
  FW_END_OF_SLOTS,
  FW_LAST_SLOT = FW_END_OF_SLOTS - 1, /* so that the marker above uses up no number */
  FW_FIELD_TABLE(FW_ROW_SKIP, FW_ROW_ENUMERATOR, FW_ROW_SKIP, FW_ROW_SKIP, 0)
  FW_FIELD_TABLE(FW_ROW_SKIP, FW_ROW_SKIP, FW_ROW_ENUMERATOR, FW_ROW_ENUMERATOR, 0)
  FW_N_FIELDS,
} FwField;
// clang-format on

/* A BPF program has 512 bytes of stack, and the sampler needs nearly all of them. So in the kernel,
 * FwValues ends with the last slot that the kernel can test, and later rows take no room there. */
#define FW_N_KERNEL_SLOTS (FW_FIELD_VALUE + 1)
#ifdef __bpf__
#define FW_N_SLOTS FW_N_KERNEL_SLOTS
#else
#define FW_N_SLOTS FW_END_OF_SLOTS
#endif

/* A set of fields. */
typedef unsigned long long FwFields;
#define FW_BIT(name) (1ULL << FW_FIELD_##name)
#define FW_HAS(set, field) ((((set) >> (field)) & 1) != 0)

_Static_assert(FW_N_FIELDS < 64, "A set of fields is one 64-bit word. Widen FwFields to add more.");

/* The fields that have any of @traits, as a constant. */
#define FW_FIELDS_WITH(traits)                                                                     \
  ((FwFields)(0 FW_FIELD_TABLE(FW_ROW_BIT, FW_ROW_BIT, FW_ROW_BIT, FW_ROW_BIT, traits)))

#define FW_FIELDS_ZERO_IS_ABSENT FW_FIELDS_WITH(FW_ZERO_IS_ABSENT)
#define FW_FIELDS_MEM (FW_FIELDS_WITH(FW_FROM_DATA_SRC) | FW_BIT(DATA_SRC))
#define FW_FIELDS_WEIGHT FW_FIELDS_WITH(FW_IS_WEIGHT)
#define FW_FIELDS_IDENTITY FW_FIELDS_WITH(FW_IS_IDENTITY)
#define FW_FIELDS_VALUE FW_FIELDS_WITH(FW_IS_WATCHED_VALUE)
#define FW_FIELDS_OF_WAIT FW_FIELDS_WITH(FW_IS_OF_WAIT)
#define FW_FIELDS_OF_BLOCK FW_FIELDS_WITH(FW_IS_OF_BLOCK)
#define FW_FIELDS_OF_TASK FW_FIELDS_WITH(FW_FROM_TASK)
#define FW_FIELDS_OF_STACK                                                                         \
  FW_FIELDS_WITH(FW_FROM_SYMBOL | FW_FROM_FRAME | FW_FROM_STACK | FW_FROM_WAKER_STACK)

typedef struct {
  FwFields present;
  FwFields unknown;              /* may be present, but only a later stage can tell */
  unsigned long long time_slack; /* the true time is up to this much later than the slot says */
  unsigned long long slot[FW_N_SLOTS];
} FwValues;

#define FW_INLINE static inline __attribute__((always_inline))

FW_INLINE void
fw_values_set(FwValues *values, unsigned field, unsigned long long value)
{
  values->slot[field] = value;
  if (value != 0 || !FW_HAS(FW_FIELDS_ZERO_IS_ABSENT, field))
    values->present |= 1ULL << field;
}

/* PERF_SAMPLE_WEIGHT_STRUCT packs three latencies into one word. */
FW_INLINE void
fw_values_set_weights(FwValues *values, unsigned long long packed)
{
  fw_values_set(values, FW_FIELD_WEIGHT, packed & 0xffffffff);
  fw_values_set(values, FW_FIELD_WEIGHT2, (packed >> 32) & 0xffff);
  fw_values_set(values, FW_FIELD_WEIGHT3, packed >> 48);
}

/* Where a watchpoint's value is from. It is uncertain if another thread may have written it. */
enum { FW_SOURCE_INSTRUCTION = 1, FW_SOURCE_MEMORY = 2, FW_SOURCE_UNCERTAIN = 4 };

/* The number in the low @n_bytes of @bytes. */
FW_INLINE unsigned long long
fw_value_extend(unsigned long long bytes, unsigned n_bytes, int is_signed)
{
  unsigned unused_bits = (64 - 8 * n_bytes) % 64;
  unsigned long long at_top = bytes << unused_bits;

  if (is_signed)
    return (unsigned long long)((long long)at_top >> unused_bits);
  return at_top >> unused_bits;
}

/* The kernel's numbers for memory levels. */
enum {
  FW_LEVEL_L1 = 1,
  FW_LEVEL_L2,
  FW_LEVEL_L3,
  FW_LEVEL_L4,
  FW_LEVEL_L2_MHB,
  FW_LEVEL_MSC,
  FW_LEVEL_L0,
  FW_LEVEL_UNCACHED,
  FW_LEVEL_CXL,
  FW_LEVEL_IO,
  FW_LEVEL_ANY_CACHE,
  FW_LEVEL_LFB,
  FW_LEVEL_RAM,
  FW_LEVEL_PMEM,
  FW_LEVEL_NA,
};

/* A data source that says nothing, not even the kind of access; and its bits for the lock. */
#define FW_DATA_SRC_UNKNOWN 0x1e05080020ULL
#define FW_DATA_SRC_LOCK_UNKNOWN (1ULL << 24)
#define FW_DATA_SRC_LOCKED (1ULL << 25)

/* Where each part of a data source starts, as in the kernel's union perf_mem_data_src. */
enum {
  FW_DATA_SRC_OP_SHIFT = 0,
  FW_DATA_SRC_LEGACY_LEVEL_SHIFT = 5,
  FW_DATA_SRC_SNOOP_SHIFT = 19,
  FW_DATA_SRC_DTLB_SHIFT = 26,
  FW_DATA_SRC_LEVEL_SHIFT = 33,
  FW_DATA_SRC_REMOTE_SHIFT = 37,
  FW_DATA_SRC_SNOOPX_SHIFT = 38,
  FW_DATA_SRC_BLK_SHIFT = 40,
  FW_DATA_SRC_HOPS_SHIFT = 43,
};

/* In each of the kernel's sets of flags, this one means "not available". */
#define FW_FLAG_NA 1U

/* The values of FW_FIELD_MEM_REMOTE. The hardware's bit is clear both for local memory and when
 * nothing is known, so the second case has a value of its own. */
enum { FW_REMOTE_NO, FW_REMOTE_YES, FW_REMOTE_NA };

/* The values of FW_FIELD_MEM_LOCK. */
enum { FW_LOCK_NO, FW_LOCK_NA, FW_LOCK_YES };

FW_INLINE unsigned
fw_data_src_bits(unsigned long long source, unsigned shift, unsigned n_bits)
{
  return (source >> shift) & ((1U << n_bits) - 1);
}

/* The level that served the access. A miss only says "beyond this level", so it is unknown. */
FW_INLINE unsigned
fw_data_src_level(unsigned long long source)
{
  /* The level of each legacy bit, one hex digit each, from the lowest: L1, LFB, L2, L3, local RAM,
   * remote RAM twice, remote cache twice, I/O, uncached. An array would cost a BPF program a map.
   */
  const unsigned long long legacy_levels = 0x8abbddd32c1ULL;
  const unsigned n_legacy_levels = 11;
  const unsigned hit = 0x2, miss = 0x4, first_level = 0x8, remote_ram = 0x300;
  unsigned legacy = fw_data_src_bits(source, FW_DATA_SRC_LEGACY_LEVEL_SHIFT, 14);
  unsigned number = fw_data_src_bits(source, FW_DATA_SRC_LEVEL_SHIFT, 4);

  if ((legacy & (hit | miss)) == miss)
    return FW_LEVEL_NA;
  /* Older Intel CPUs pair remote RAM with the number of L3. */
  if ((legacy & remote_ram) && (number == FW_LEVEL_L3))
    return FW_LEVEL_RAM;
  if (number != 0 && number != FW_LEVEL_NA)
    return number;
  if (legacy & remote_ram)
    return FW_LEVEL_RAM;
  for (unsigned bit = 0; bit < n_legacy_levels; bit++)
    if (legacy & (first_level << bit))
      return (legacy_levels >> (4 * bit)) & 0xf;
  return FW_LEVEL_NA;
}

/* Tidies a set of flags, so that FW_FLAG_NA is set exactly when no other flag is. */
FW_INLINE unsigned
fw_data_src_flags(unsigned long long bits)
{
  return bits > FW_FLAG_NA ? bits & ~FW_FLAG_NA : FW_FLAG_NA;
}

/* The kernel added two flags for snooping later, in another place. Here they follow the five. */
FW_INLINE unsigned
fw_data_src_snoop(unsigned long long source)
{
  unsigned first = fw_data_src_bits(source, FW_DATA_SRC_SNOOP_SHIFT, 5);
  unsigned later = fw_data_src_bits(source, FW_DATA_SRC_SNOOPX_SHIFT, 2);

  return fw_data_src_flags(first | later << 5);
}

/* One FW_FIELD_MEM_* part of @source, in the kernel's numbering. */
FW_INLINE unsigned
fw_data_src_part(unsigned long long source, unsigned field)
{
  switch (field) {
  case FW_FIELD_MEM_OP:
    return fw_data_src_flags(fw_data_src_bits(source, FW_DATA_SRC_OP_SHIFT, 5));
  case FW_FIELD_MEM_LVL:
    return fw_data_src_level(source);
  case FW_FIELD_MEM_SNOOP:
    return fw_data_src_snoop(source);
  case FW_FIELD_MEM_REMOTE:
    if (fw_data_src_bits(source, FW_DATA_SRC_REMOTE_SHIFT, 1))
      return FW_REMOTE_YES;
    return fw_data_src_level(source) == FW_LEVEL_NA ? FW_REMOTE_NA : FW_REMOTE_NO;
  case FW_FIELD_MEM_LOCK:
    if (source & FW_DATA_SRC_LOCKED)
      return FW_LOCK_YES;
    /* Having neither flag means "not locked", unless the whole source is empty. */
    if (source == 0 || (source & FW_DATA_SRC_LOCK_UNKNOWN))
      return FW_LOCK_NA;
    return FW_LOCK_NO;
  case FW_FIELD_MEM_DTLB:
    return fw_data_src_flags(fw_data_src_bits(source, FW_DATA_SRC_DTLB_SHIFT, 7));
  case FW_FIELD_MEM_BLK:
    return fw_data_src_flags(fw_data_src_bits(source, FW_DATA_SRC_BLK_SHIFT, 3));
  default:
    return fw_data_src_bits(source, FW_DATA_SRC_HOPS_SHIFT, 3);
  }
}

/* The slot that holds the numeric field @field. */
FW_INLINE unsigned
fw_field_slot(unsigned field)
{
  return field < FW_N_SLOTS ? field : FW_FIELD_DATA_SRC;
}
