#include "model/fields.h"

static const FwNamedValue operations[] = {
    {"load", 0x02}, {"store", 0x04}, {"pfetch", 0x08}, {"exec", 0x10}, {"na", 1}, {NULL},
};

static const FwNamedValue levels[] = {
    {"l1", FW_LEVEL_L1},
    {"l2", FW_LEVEL_L2},
    {"l3", FW_LEVEL_L3},
    {"l4", FW_LEVEL_L4},
    {"l2_mhb", FW_LEVEL_L2_MHB},
    {"msc", FW_LEVEL_MSC},
    {"l0", FW_LEVEL_L0},
    {"uncached", FW_LEVEL_UNCACHED},
    {"unc", FW_LEVEL_UNCACHED, TRUE},
    {"cxl", FW_LEVEL_CXL},
    {"io", FW_LEVEL_IO},
    {"any_cache", FW_LEVEL_ANY_CACHE},
    {"lfb", FW_LEVEL_LFB},
    {"ram", FW_LEVEL_RAM},
    {"pmem", FW_LEVEL_PMEM},
    {"na", FW_LEVEL_NA},
    {NULL},
};

static const FwNamedValue snoops[] = {
    {"hitm", 0x10}, {"hit", 0x04},  {"miss", 0x08}, {"none", 0x02},
    {"fwd", 0x20},  {"peer", 0x40}, {"na", 1},      {NULL},
};

static const FwNamedValue remotes[] = {{"remote", 1}, {"na", 2}, {NULL}};
static const FwNamedValue locks[] = {{"locked", 2}, {"na", 1}, {NULL}};

static const FwNamedValue tlbs[] = {
    {"l1_hit", 0x0a},   {"l1_miss", 0x0c},  {"l2_hit", 0x12}, {"l2_miss", 0x14},
    {"any_hit", 0x02},  {"any_miss", 0x04}, {"walk", 0x20},   {"fault", 0x40},
    {"os", 0x40, TRUE}, {"na", 1},          {NULL},
};

static const FwNamedValue blocks[] = {{"by_data", 2}, {"by_addr", 4}, {"na", 1}, {NULL}};

static const FwNamedValue hops[] = {
    {"hops0", 1}, {"hops1", 2}, {"hops2", 3}, {"hops3", 4}, {"na", 0}, {NULL},
};

static const FwNamedValue truths[] = {{"true", 1}, {"false", 0}, {NULL}};

static const FwNamedValue sources[] = {
    {"instruction", FW_SOURCE_INSTRUCTION},
    {"memory", FW_SOURCE_MEMORY},
    {"uncertain", FW_SOURCE_UNCERTAIN},
    {NULL},
};

static const FwTerm terms[] = {
    {"comm", FW_FIELD_COMM, FW_KIND_TEXT, N_("The thread’s name at the time of the sample")},
    {"symbol", FW_FIELD_SYMBOL, FW_KIND_TEXT, N_("The function that was running")},
    {"stack", FW_FIELD_STACK, FW_KIND_TEXT,
     N_("Any one function on the stack; != asks that there is none")},
    {"path", FW_FIELD_PATH, FW_KIND_TEXT,
     N_("The call path from the root, functions joined by semicolons")},
    {"dso", FW_FIELD_DSO, FW_KIND_TEXT,
     N_("The running binary’s file name, or its path if the text has a slash")},
    {"file", FW_FIELD_FILE, FW_KIND_TEXT,
     N_("The running code’s source file name, or its path if the text has a slash")},
    {"line", FW_FIELD_LINE, FW_KIND_NUMBER, N_("The running code’s source line")},
    {"pid", FW_FIELD_PID, FW_KIND_NUMBER, N_("The process, with all its threads")},
    {"tid", FW_FIELD_TID, FW_KIND_NUMBER, N_("One thread")},
    {"cpu", FW_FIELD_CPU, FW_KIND_NUMBER, N_("The CPU that took the sample")},
    {"time", FW_FIELD_TIME, FW_KIND_TIME,
     N_("With a unit, such as 1.5s, time since the start; bare, the perf clock")},
    {"event", FW_FIELD_EVENT, FW_KIND_TEXT, N_("The name of the sample’s event")},
    {"period", FW_FIELD_PERIOD, FW_KIND_PERIOD, N_("How many events the sample stands for")},
    {"ip", FW_FIELD_IP, FW_KIND_ADDRESS, N_("The address of the sampled instruction")},
    {"addr", FW_FIELD_ADDR, FW_KIND_ADDRESS, N_("The address of the data that was accessed")},
    {"data_object", FW_FIELD_DATA_OBJECT, FW_KIND_TEXT,
     N_("The name of the accessed data, or of the variable that it is a part of")},
    {"access_size", FW_FIELD_ACCESS_SIZE, FW_KIND_SIZE,
     N_("How many bytes a decoded access touched")},
    {"phys_addr", FW_FIELD_PHYS_ADDR, FW_KIND_ADDRESS,
     N_("The physical address of the data that was accessed")},
    {"code_pgsz", FW_FIELD_CODE_PGSZ, FW_KIND_SIZE,
     N_("The size of the page that holds the instruction, such as 4K")},
    {"data_pgsz", FW_FIELD_DATA_PGSZ, FW_KIND_SIZE,
     N_("The size of the page that holds the data, such as 2M")},
    {"uid", FW_FIELD_UID, FW_KIND_NUMBER, N_("The thread’s real user id")},
    {"gid", FW_FIELD_GID, FW_KIND_NUMBER, N_("The thread’s real group id")},
    {"cgroup", FW_FIELD_CGROUP, FW_KIND_TEXT, N_("The path of the thread’s control group")},
    {"value", FW_FIELD_VALUE, FW_KIND_VALUE,
     N_("What a watchpoint’s hit wrote or read; signed if the variable is")},
    {"old_value", FW_FIELD_OLD_VALUE, FW_KIND_VALUE,
     N_("What those bytes held after the hit before")},
    {"changed",
     FW_FIELD_CHANGED,
     FW_KIND_LEVEL,
     N_("Whether value differs from old_value; alone, it means true"),
     {NULL},
     truths},
    {"value_source",
     FW_FIELD_VALUE_SOURCE,
     FW_KIND_FLAGS,
     N_("Where value is from; uncertain is memory that another thread may have written"),
     {NULL},
     sources},
    {"mem_op", FW_FIELD_MEM_OP, FW_KIND_FLAGS, N_("The kind of memory access"), {NULL}, operations},
    {"mem_lvl",
     FW_FIELD_MEM_LVL,
     FW_KIND_LEVEL,
     N_("The cache or memory that served the access"),
     {"mem_lvlnum"},
     levels},
    {"mem_snoop",
     FW_FIELD_MEM_SNOOP,
     FW_KIND_FLAGS,
     N_("What other cores’ caches answered; hitm is a line that one had modified"),
     {NULL},
     snoops},
    {"mem_remote",
     FW_FIELD_MEM_REMOTE,
     FW_KIND_FLAGS,
     N_("The hardware’s remote bit, also as 0 or 1; not always another NUMA node"),
     {NULL},
     remotes},
    {"mem_lock",
     FW_FIELD_MEM_LOCK,
     FW_KIND_FLAGS,
     N_("Whether the access was a locked one"),
     {NULL},
     locks},
    {"mem_dtlb",
     FW_FIELD_MEM_DTLB,
     FW_KIND_FLAGS,
     N_("How the data’s address was translated"),
     {NULL},
     tlbs},
    {"mem_blk",
     FW_FIELD_MEM_BLK,
     FW_KIND_FLAGS,
     N_("Why a load waited for an earlier store"),
     {NULL},
     blocks},
    {"mem_hops",
     FW_FIELD_MEM_HOPS,
     FW_KIND_LEVEL,
     N_("How far away the data was: another core, node, socket or board"),
     {NULL},
     hops},
    {"weight", FW_FIELD_WEIGHT, FW_KIND_COUNT, N_("The access’s latency in cycles"), {"weight1"}},
    {"weight2",
     FW_FIELD_WEIGHT2,
     FW_KIND_COUNT,
     N_("The instruction’s latency in cycles"),
     {"ins_lat"}},
    {"weight3",
     FW_FIELD_WEIGHT3,
     FW_KIND_COUNT,
     N_("The retirement or pipeline-stage latency in cycles"),
     {"p_stage_cyc", "retire_lat"}},
    {"data_src", FW_FIELD_DATA_SRC, FW_KIND_NUMBER, N_("The raw word behind the mem_ terms")},
    {"txn",
     FW_FIELD_TXN,
     FW_KIND_NUMBER,
     N_("The flags of a hardware transaction"),
     {"transaction"}},
    {"id", FW_FIELD_ID, FW_KIND_NUMBER, N_("The kernel’s id of the counter that took the sample")},
    {NULL},
};

const FwTerm *
fw_terms(void)
{
  return terms;
}

const FwTerm *
fw_term_find(const char *word, const char **spelling)
{
  for (const FwTerm *term = terms; term->name; term++) {
    const char *name = term->name;

    for (guint i = 0; name; name = term->aliases[i++]) {
      if (g_ascii_strcasecmp(word, name) != 0)
        continue;
      if (spelling)
        *spelling = name;
      return term;
    }
  }
  return NULL;
}

const FwTerm *
fw_term_for_field(FwField field)
{
  for (const FwTerm *term = terms; term->name; term++)
    if (term->field == field)
      return term;
  return NULL;
}

const FwNamedValue *
fw_term_find_value(const FwTerm *term, const char *word)
{
  for (const FwNamedValue *value = term->values; value && value->name; value++)
    if (g_ascii_strcasecmp(word, value->name) == 0)
      return value;
  return NULL;
}

const char *
fw_data_src_word(guint64 data_src, FwField field)
{
  const FwTerm *term = fw_term_for_field(field);
  guint part = fw_data_src_part(data_src, field);

  for (const FwNamedValue *value = term->values; value->name; value++)
    if ((term->kind == FW_KIND_FLAGS ? part & value->value : part) == value->value)
      return value->name;
  return NULL;
}
