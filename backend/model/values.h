/* The numbers of one sample, and the parts of a memory sample's data source.
 *
 * BPF programs include this file, so it includes nothing. */
#pragma once

typedef enum {
  /* Slots: numbers that a sample holds. */
  FW_FIELD_IP,
  FW_FIELD_ID,
  FW_FIELD_PID,
  FW_FIELD_TID,
  FW_FIELD_CPU,
  FW_FIELD_TIME,
  FW_FIELD_ADDR,
  FW_FIELD_PERIOD,
  FW_FIELD_TXN,
  FW_FIELD_PHYS_ADDR,
  FW_FIELD_CODE_PGSZ,
  FW_FIELD_DATA_PGSZ,
  FW_FIELD_UID,
  FW_FIELD_GID,
  FW_FIELD_WEIGHT,
  FW_FIELD_WEIGHT2,
  FW_FIELD_WEIGHT3,
  FW_FIELD_DATA_SRC,
  FW_FIELD_VALUE,
  FW_FIELD_OLD_VALUE,
  FW_FIELD_CHANGED,
  FW_FIELD_VALUE_SOURCE,
  FW_FIELD_ACCESS_SIZE,
  /* The forms in which the kernel sees `comm` and `cgroup`. */
  FW_FIELD_COMM_HEAD,
  FW_FIELD_COMM_TAIL,
  FW_FIELD_CGROUP_ID,
  FW_N_SLOTS,

  /* Parts of FW_FIELD_DATA_SRC. */
  FW_FIELD_MEM_OP = FW_N_SLOTS,
  FW_FIELD_MEM_LVL,
  FW_FIELD_MEM_SNOOP,
  FW_FIELD_MEM_REMOTE,
  FW_FIELD_MEM_LOCK,
  FW_FIELD_MEM_DTLB,
  FW_FIELD_MEM_BLK,
  FW_FIELD_MEM_HOPS,

  /* Text, and what else comes from names. */
  FW_FIELD_COMM,
  FW_FIELD_CGROUP,
  FW_FIELD_EVENT,
  FW_FIELD_SYMBOL,
  FW_FIELD_DSO,
  FW_FIELD_STACK,
  FW_FIELD_PATH,
  FW_FIELD_FILE,
  FW_FIELD_LINE,
  FW_FIELD_DATA_OBJECT,
  FW_N_FIELDS,
} FwField;

/* A set of fields. */
typedef unsigned long long FwFields;
#define FW_BIT(name) (1ULL << FW_FIELD_##name)
#define FW_HAS(set, field) ((((set) >> (field)) & 1) != 0)

/* The kernel writes 0 into these when the hardware measured nothing. */
#define FW_FIELDS_ZERO_IS_ABSENT                                                                   \
  (FW_BIT(PHYS_ADDR) | FW_BIT(CODE_PGSZ) | FW_BIT(DATA_PGSZ) | FW_BIT(WEIGHT) | FW_BIT(WEIGHT2) |  \
   FW_BIT(WEIGHT3))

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
  unsigned unused = (64 - 8 * n_bytes) & 63;

  return is_signed ? (unsigned long long)((long long)(bytes << unused) >> unused)
                   : bytes << unused >> unused;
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

/* The level that served the access. A miss only says "beyond this level", so it is unknown. */
FW_INLINE unsigned
fw_data_src_level(unsigned long long source)
{
  /* One hex digit for each legacy bit from L1 up: L1, LFB, L2, L3, local RAM, remote RAM twice,
   * remote cache twice, I/O, uncached. */
  const unsigned long long legacy_levels = 0x8abbddd32c1ULL;
  const unsigned hit = 0x2, miss = 0x4, remote_ram = 0x300;
  unsigned legacy = (source >> 5) & 0x3fff;
  unsigned number = (source >> 33) & 0xf;

  if ((legacy & (hit | miss)) == miss)
    return FW_LEVEL_NA;
  /* Older Intel CPUs pair remote RAM with the number of L3. */
  if ((legacy & remote_ram) && (number == FW_LEVEL_L3))
    return FW_LEVEL_RAM;
  if (number != 0 && number != FW_LEVEL_NA)
    return number;
  if (legacy & remote_ram)
    return FW_LEVEL_RAM;
  for (unsigned bit = 0; bit < 11; bit++)
    if (legacy & (8U << bit))
      return (legacy_levels >> (4 * bit)) & 0xf;
  return FW_LEVEL_NA;
}

/* Bit 0 of a set of flags means "not available". It is set here exactly when no other one is. */
FW_INLINE unsigned
fw_data_src_flags(unsigned long long bits)
{
  return bits > 1 ? bits & ~1U : 1;
}

/* One FW_FIELD_MEM_* part of @source, in the kernel's numbering. */
FW_INLINE unsigned
fw_data_src_part(unsigned long long source, unsigned field)
{
  switch (field) {
  case FW_FIELD_MEM_OP:
    return fw_data_src_flags(source & 0x1f);
  case FW_FIELD_MEM_LVL:
    return fw_data_src_level(source);
  case FW_FIELD_MEM_SNOOP:
    return fw_data_src_flags(((source >> 19) & 0x1f) | ((source >> 38) & 0x3) << 5);
  case FW_FIELD_MEM_REMOTE:
    /* Bit 0 is the hardware's. Bit 1 says that it is clear only because nothing is known. */
    if ((source >> 37) & 1)
      return 1;
    return fw_data_src_level(source) == FW_LEVEL_NA ? 2 : 0;
  case FW_FIELD_MEM_LOCK:
    /* Here no flag at all is an answer: not locked. */
    if ((source >> 25) & 1)
      return 2;
    return source == 0 ? 1 : (source >> 24) & 1;
  case FW_FIELD_MEM_DTLB:
    return fw_data_src_flags((source >> 26) & 0x7f);
  case FW_FIELD_MEM_BLK:
    return fw_data_src_flags((source >> 40) & 0x7);
  default:
    return (source >> 43) & 0x7;
  }
}

/* The slot that holds the numeric field @field. */
FW_INLINE unsigned
fw_field_slot(unsigned field)
{
  return field < FW_N_SLOTS ? field : FW_FIELD_DATA_SRC;
}
