#include "filter/labels.h"

static const char *const term_labels[FW_N_FIELDS] = {
    [FW_FIELD_COMM] = N_("Thread name"),
    [FW_FIELD_SYMBOL] = N_("Function running"),
    [FW_FIELD_STACK] = N_("Function on the stack"),
    [FW_FIELD_PATH] = N_("Call path"),
    [FW_FIELD_DSO] = N_("Binary"),
    [FW_FIELD_FILE] = N_("Source file"),
    [FW_FIELD_LINE] = N_("Source line"),
    [FW_FIELD_PID] = N_("Process"),
    [FW_FIELD_TID] = N_("Thread"),
    [FW_FIELD_CPU] = N_("CPU"),
    [FW_FIELD_TIME] = N_("Time"),
    [FW_FIELD_EVENT] = N_("Event"),
    [FW_FIELD_PERIOD] = N_("Cost of the sample"),
    [FW_FIELD_IP] = N_("Instruction address"),
    [FW_FIELD_ADDR] = N_("Data address"),
    [FW_FIELD_DATA_OBJECT] = N_("Data name"),
    [FW_FIELD_ACCESS_SIZE] = N_("Access size"),
    [FW_FIELD_PHYS_ADDR] = N_("Physical address"),
    [FW_FIELD_CODE_PGSZ] = N_("Page size of the code"),
    [FW_FIELD_DATA_PGSZ] = N_("Page size of the data"),
    [FW_FIELD_UID] = N_("User"),
    [FW_FIELD_GID] = N_("User group"),
    [FW_FIELD_CGROUP] = N_("Control group"),
    [FW_FIELD_VALUE] = N_("Watched value"),
    [FW_FIELD_OLD_VALUE] = N_("Previous value"),
    [FW_FIELD_CHANGED] = N_("Value changed"),
    [FW_FIELD_VALUE_SOURCE] = N_("Source of the value"),
    [FW_FIELD_MEM_OP] = N_("Kind of access"),
    [FW_FIELD_MEM_LVL] = N_("Cache level"),
    [FW_FIELD_MEM_SNOOP] = N_("Snoop result"),
    [FW_FIELD_MEM_REMOTE] = N_("Remote access"),
    [FW_FIELD_MEM_LOCK] = N_("Locked access"),
    [FW_FIELD_MEM_DTLB] = N_("TLB result"),
    [FW_FIELD_MEM_BLK] = N_("Blocked load"),
    [FW_FIELD_MEM_HOPS] = N_("Distance to the data"),
    [FW_FIELD_WEIGHT] = N_("Access latency"),
    [FW_FIELD_WEIGHT2] = N_("Instruction latency"),
    [FW_FIELD_WEIGHT3] = N_("Retirement latency"),
    [FW_FIELD_DATA_SRC] = N_("Raw data source"),
    [FW_FIELD_TXN] = N_("Transaction flags"),
    [FW_FIELD_ID] = N_("Counter"),
    [FW_FIELD_PREFETCHED] = N_("Prefetched"),
    [FW_FIELD_DATA_OFFSET] = N_("Offset in the data"),
    [FW_FIELD_DATA_FIELD] = N_("Field of a struct"),
    [FW_FIELD_DURATION] = N_("Length of the wait"),
    [FW_FIELD_WAIT_REASON] = N_("Reason for the wait"),
    [FW_FIELD_WAKER_TID] = N_("Waking thread"),
    [FW_FIELD_WAKER_STACK] = N_("Function on the waker’s stack"),
    [FW_FIELD_WAIT_CUT] = N_("Wait cut short"),
    [FW_FIELD_SIZE] = N_("Size of the block"),
    [FW_FIELD_FREED] = N_("Time when freed"),
    [FW_FIELD_LIFETIME] = N_("Lifetime of the block"),
    [FW_FIELD_LIVE] = N_("Still live at the end"),
    [FW_FIELD_HELD_UNTIL] = N_("Held until"),
    [FW_FIELD_SIGNATURE] = N_("Function with its parameters"),
};

static const char *const wait_reason_labels[FW_N_WAIT_REASONS] = {
    [FW_WAIT_NO_REASON] = N_("Unknown reason"),
    [FW_WAIT_LOCK] = N_("Lock"),
    [FW_WAIT_IO] = N_("Disk"),
    [FW_WAIT_POLL] = N_("Socket or pipe"),
    [FW_WAIT_SLEEP] = N_("Sleep"),
    [FW_WAIT_CHILD] = N_("Child process"),
    [FW_WAIT_CPU] = N_("No free CPU"),
    [FW_WAIT_OTHER] = N_("Other wait"),
};

/* A word means the same for every term that has it, apart from the reasons above. */
static const struct {
  const char *word, *label;
} value_labels[] = {
    {.word = "na", .label = N_("Unknown")},
    {.word = "true", .label = N_("Yes")},
    {.word = "false", .label = N_("No")},
    {.word = "load", .label = N_("Load")},
    {.word = "store", .label = N_("Store")},
    {.word = "pfetch", .label = N_("Prefetch")},
    {.word = "exec", .label = N_("Instruction fetch")},
    {.word = "l0", .label = N_("L0 cache")},
    {.word = "l1", .label = N_("L1 cache")},
    {.word = "l2", .label = N_("L2 cache")},
    {.word = "l3", .label = N_("L3 cache")},
    {.word = "l4", .label = N_("L4 cache")},
    {.word = "l2_mhb", .label = N_("L2’s buffer of misses")},
    {.word = "msc", .label = N_("Memory-side cache")},
    {.word = "uncached", .label = N_("Uncached memory")},
    {.word = "cxl", .label = N_("CXL memory")},
    {.word = "io", .label = N_("A device")},
    {.word = "any_cache", .label = N_("Some cache")},
    {.word = "lfb", .label = N_("Line fill buffer")},
    {.word = "ram", .label = N_("Main memory")},
    {.word = "pmem", .label = N_("Persistent memory")},
    {.word = "hitm", .label = N_("Modified in another core")},
    {.word = "hit", .label = N_("Found in another core")},
    {.word = "miss", .label = N_("Found in no other core")},
    {.word = "none", .label = N_("No core was asked")},
    {.word = "fwd", .label = N_("Forwarded by another core")},
    {.word = "peer", .label = N_("Sent by a peer’s cache")},
    {.word = "remote", .label = N_("Remote")},
    {.word = "locked", .label = N_("Locked")},
    {.word = "l1_hit", .label = N_("Hit in the first level")},
    {.word = "l1_miss", .label = N_("Miss in the first level")},
    {.word = "l2_hit", .label = N_("Hit in the second level")},
    {.word = "l2_miss", .label = N_("Miss in the second level")},
    {.word = "any_hit", .label = N_("Any hit")},
    {.word = "any_miss", .label = N_("Any miss")},
    {.word = "walk", .label = N_("Walk of the page tables")},
    {.word = "fault", .label = N_("Page fault")},
    {.word = "by_data", .label = N_("Waiting for a store’s data")},
    {.word = "by_addr", .label = N_("Waiting for a store’s address")},
    {.word = "hops0", .label = N_("Another core")},
    {.word = "hops1", .label = N_("Another node")},
    {.word = "hops2", .label = N_("Another socket")},
    {.word = "hops3", .label = N_("Another board")},
    {.word = "instruction", .label = N_("The instruction")},
    {.word = "memory", .label = N_("Read from memory")},
    {.word = "uncertain", .label = N_("Uncertain")},
    {.word = "began_before", .label = N_("Began before the recording")},
    {.word = "unfinished", .label = N_("Outlasted the recording")},
    {.word = "both", .label = N_("Lasted the whole recording")},
};

const char *
fw_term_label(const FwTerm *term)
{
  const char *label = term_labels[term->field];

  return label ? _(label) : term->name;
}

const char *
fw_op_label(FwOp op)
{
  /* Translators: each of these stands between a term and a value, as in "CPU is at most 3". */
  static const char *const labels[FW_N_OPS] = {
      [FW_OP_EQ] = N_("is"),        [FW_OP_NE] = N_("is not"),
      [FW_OP_LT] = N_("is below"),  [FW_OP_LE] = N_("is at most"),
      [FW_OP_GT] = N_("is above"),  [FW_OP_GE] = N_("is at least"),
      [FW_OP_IN] = N_("is from"),   [FW_OP_BITS] = N_("has a bit of"),
      [FW_OP_GLOB] = N_("matches"),
  };

  return _(labels[op]);
}

const char *
fw_wait_reason_label(FwWaitReason reason)
{
  return _(wait_reason_labels[reason]);
}

const char *
fw_value_label(const FwTerm *term, const char *word)
{
  const FwNamedValue *value = fw_term_find_value(term, word);

  if (!value)
    return NULL;
  if (term->field == FW_FIELD_WAIT_REASON)
    return fw_wait_reason_label(value->value);
  for (guint i = 0; i < G_N_ELEMENTS(value_labels); i++) {
    if (strcmp(value_labels[i].word, word) == 0)
      return _(value_labels[i].label);
  }
  return NULL;
}
