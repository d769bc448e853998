/* The table of fields. A field is something that a sample has and that a filter can ask about, and
 * each is one row here. These all follow from the rows: the FwField enumeration, the FW_FIELDS_*
 * masks, the filter's terms and their completion, the columns of a session's `sample` and `detail`
 * tables with their writer and loader, and the columns of the `samples` SQL view and report.
 *
 * There are four kinds of row:
 *
 *   SLOT     a number that each sample holds in FwValues
 *   PART     a number that fw_data_src_part() takes out of the sample's data source
 *   TEXT     a text of the sample's task, event or code. The row names the function in
 *            field-text.c that returns it
 *   SPECIAL  a term that has code of its own in filter/compare.c and analysis/select/match.c
 *
 * A row gives the field's name, its traits, and then members of FwTerm, which fields.h describes.
 * The `x` passes one argument through to the macro that expands the rows.
 *
 * Add a new row at the end. The order is that of the menus, and of new public columns.
 * A slot that the kernel is to test must also be within FW_N_KERNEL_SLOTS, in values.h.
 *
 * BPF programs include this file, so it includes nothing. */
#pragma once

/* The traits of a field. */
enum {
  /* Where it comes from, if that is not the sample itself. */
  FW_FROM_TASK = 1 << 0,
  FW_FROM_EVENT = 1 << 1,
  FW_FROM_SYMBOL = 1 << 2, /* the running function */
  FW_FROM_FRAME = 1 << 3,  /* the running place within that function */
  FW_FROM_STACK = 1 << 4,  /* every function on the stack */
  FW_FROM_DATA = 1 << 5,   /* the name or the type of the accessed data */
  FW_FROM_DATA_SRC = 1 << 6,
  FW_FROM_WAKER_STACK = 1 << 16, /* every function on the stack of a wait's waker */

  /* The table that stores a slot. `detail` is for those that only some kinds of sample have. A slot
   * that is in neither belongs to the task, or is worked out when the session is loaded. */
  FW_IN_SAMPLE_TABLE = 1 << 7,
  FW_IN_DETAIL_TABLE = 1 << 8,

  /* Where it is a public column. */
  FW_IN_SQL_VIEW = 1 << 9,
  FW_IN_REPORT = 1 << 10,

  /* The kernel writes 0 when the hardware measured nothing. */
  FW_ZERO_IS_ABSENT = 1 << 11,

  /* Families of fields that are recorded together. */
  FW_IS_IDENTITY = 1 << 12,
  FW_IS_WEIGHT = 1 << 13,
  FW_IS_WATCHED_VALUE = 1 << 14,
  FW_IS_OF_WAIT = 1 << 15,
  FW_IS_OF_BLOCK = 1 << 17,

  FW_PUBLIC = FW_IN_SQL_VIEW | FW_IN_REPORT,
};

// clang-format off
#define FW_FIELD_TABLE(SLOT, PART, TEXT, SPECIAL, x)                                               \
  TEXT(x, COMM, FW_FROM_TASK | FW_PUBLIC, comm_text,                                               \
    .name = "comm", .kind = FW_KIND_TEXT, .title = N_("Thread"),                                   \
    .help = N_("The thread’s name at the time of the sample"))                                     \
  TEXT(x, SYMBOL, FW_FROM_SYMBOL | FW_PUBLIC, symbol_text,                                         \
    .name = "symbol", .kind = FW_KIND_TEXT, .title = N_("Function"),                               \
    .help = N_("The function that was running"))                                                   \
  TEXT(x, STACK, FW_FROM_STACK, symbol_text,                                                       \
    .name = "stack", .kind = FW_KIND_TEXT,                                                         \
    .help = N_("Any one function on the stack; != asks that there is none"))                       \
  SPECIAL(x, PATH, FW_FROM_STACK,                                                                  \
    .name = "path", .kind = FW_KIND_TEXT,                                                          \
    .help = N_("The call path from the root, functions joined by semicolons"))                     \
  TEXT(x, DSO, FW_FROM_SYMBOL | FW_PUBLIC, dso_text,                                               \
    .name = "dso", .kind = FW_KIND_TEXT, .title = N_("Binary"),                                    \
    .help = N_("The running binary’s file name, or its path if the text has a slash"))             \
  TEXT(x, FILE, FW_FROM_FRAME, file_text,                                                          \
    .name = "file", .kind = FW_KIND_TEXT, .suggests_paths = TRUE,                                  \
    .help = N_("The running code’s source file name, or its path if the text has a slash"))        \
  SPECIAL(x, LINE, FW_FROM_FRAME,                                                                  \
    .name = "line", .kind = FW_KIND_NUMBER,                                                        \
    .help = N_("The running code’s source line"))                                                  \
  SLOT(x, PID, FW_FROM_TASK | FW_PUBLIC,                                                           \
    .name = "pid", .kind = FW_KIND_NUMBER, .title = N_("PID"),                                     \
    .help = N_("The process, with all its threads"))                                               \
  SLOT(x, TID, FW_FROM_TASK | FW_PUBLIC,                                                           \
    .name = "tid", .kind = FW_KIND_NUMBER, .title = N_("TID"),                                     \
    .help = N_("One thread"))                                                                      \
  SLOT(x, CPU, FW_IN_SAMPLE_TABLE | FW_PUBLIC,                                                     \
    .name = "cpu", .kind = FW_KIND_NUMBER, .column = "cpu", .title = N_("CPU"),                    \
    .help = N_("The CPU that took the sample"))                                                    \
  SLOT(x, TIME, FW_IN_SAMPLE_TABLE | FW_PUBLIC,                                                    \
    .name = "time", .kind = FW_KIND_TIME, .column = "time_ns", .title = N_("Time"),                \
    .help = N_("With a unit, such as 1.5s, time since the start; bare, the perf clock"))           \
  TEXT(x, EVENT, FW_FROM_EVENT | FW_PUBLIC, event_text,                                            \
    .name = "event", .kind = FW_KIND_TEXT,                                                         \
    .help = N_("The name of the sample’s event"))                                                  \
  SLOT(x, PERIOD, FW_IN_SAMPLE_TABLE | FW_PUBLIC,                                                  \
    .name = "period", .kind = FW_KIND_PERIOD, .column = "period",                                  \
    .help = N_("How many events the sample stands for"))                                           \
  SLOT(x, IP, FW_IN_SAMPLE_TABLE | FW_PUBLIC,                                                      \
    .name = "ip", .kind = FW_KIND_ADDRESS, .column = "ip",                                         \
    .title = N_("Instruction"),                                                                    \
    .help = N_("The address of the sampled instruction"))                                          \
  SLOT(x, ADDR, FW_IN_DETAIL_TABLE | FW_PUBLIC,                                                    \
    .name = "addr", .kind = FW_KIND_ADDRESS, .column = "addr",                                     \
    .title = N_("Address"),                                                                        \
    .help = N_("The address of the data that was accessed"))                                       \
  SPECIAL(x, DATA_OBJECT, FW_FROM_DATA | FW_PUBLIC,                                                \
    .name = "data_object", .kind = FW_KIND_TEXT, .title = N_("Data"),                              \
    .help = N_("The name of the accessed data, or of the variable that it is a part of"))          \
  SLOT(x, ACCESS_SIZE, FW_IN_DETAIL_TABLE | FW_IN_SQL_VIEW,                                        \
    .name = "access_size", .kind = FW_KIND_SIZE, .column = "access_size",                          \
    .help = N_("How many bytes a decoded or simulated access touched"))                            \
  SLOT(x, PHYS_ADDR, FW_IN_DETAIL_TABLE | FW_ZERO_IS_ABSENT,                                       \
    .name = "phys_addr", .kind = FW_KIND_ADDRESS, .column = "phys_addr",                           \
    .help = N_("The physical address of the data that was accessed"))                              \
  SLOT(x, CODE_PGSZ, FW_IN_DETAIL_TABLE | FW_ZERO_IS_ABSENT,                                       \
    .name = "code_pgsz", .kind = FW_KIND_SIZE, .column = "code_pgsz",                              \
    .help = N_("The size of the page that holds the instruction, such as 4K"))                     \
  SLOT(x, DATA_PGSZ, FW_IN_DETAIL_TABLE | FW_ZERO_IS_ABSENT | FW_PUBLIC,                           \
    .name = "data_pgsz", .kind = FW_KIND_SIZE, .column = "data_pgsz",                              \
    .title = N_("Page Size"),                                                                      \
    .help = N_("The size of the page that holds the data, such as 2M"))                            \
  SLOT(x, UID, FW_FROM_TASK | FW_IS_IDENTITY,                                                      \
    .name = "uid", .kind = FW_KIND_NUMBER,                                                         \
    .help = N_("The thread’s real user id"))                                                       \
  SLOT(x, GID, FW_FROM_TASK | FW_IS_IDENTITY,                                                      \
    .name = "gid", .kind = FW_KIND_NUMBER,                                                         \
    .help = N_("The thread’s real group id"))                                                      \
  TEXT(x, CGROUP, FW_FROM_TASK, cgroup_text,                                                       \
    .name = "cgroup", .kind = FW_KIND_TEXT,                                                        \
    .help = N_("The path of the thread’s control group"))                                          \
  PART(x, MEM_OP, FW_FROM_DATA_SRC | FW_PUBLIC,                                                    \
    .name = "mem_op", .kind = FW_KIND_FLAGS, .values = operations, .title = N_("Access"),          \
    .help = N_("The kind of memory access"))                                                       \
  PART(x, MEM_LVL, FW_FROM_DATA_SRC | FW_PUBLIC,                                                   \
    .name = "mem_lvl", .kind = FW_KIND_LEVEL,                                                      \
    .aliases = {"mem_lvlnum"}, .values = levels, .title = N_("Level"),                             \
    .help = N_("The cache or memory that served the access"))                                      \
  PART(x, MEM_SNOOP, FW_FROM_DATA_SRC,                                                             \
    .name = "mem_snoop", .kind = FW_KIND_FLAGS, .values = snoops,                                  \
    .help = N_("What other cores’ caches answered; hitm is a line that one had modified"))         \
  PART(x, MEM_REMOTE, FW_FROM_DATA_SRC,                                                            \
    .name = "mem_remote", .kind = FW_KIND_FLAGS, .values = remotes,                                \
    .help = N_("The hardware’s remote bit, also as 0 or 1; not always another NUMA node"))         \
  PART(x, MEM_LOCK, FW_FROM_DATA_SRC,                                                              \
    .name = "mem_lock", .kind = FW_KIND_FLAGS, .values = locks,                                    \
    .help = N_("Whether the access was a locked one"))                                             \
  PART(x, MEM_DTLB, FW_FROM_DATA_SRC,                                                              \
    .name = "mem_dtlb", .kind = FW_KIND_FLAGS, .values = tlbs,                                     \
    .help = N_("How the data’s address was translated"))                                           \
  PART(x, MEM_BLK, FW_FROM_DATA_SRC,                                                               \
    .name = "mem_blk", .kind = FW_KIND_FLAGS, .values = blocks,                                    \
    .help = N_("Why a load waited for an earlier store"))                                          \
  PART(x, MEM_HOPS, FW_FROM_DATA_SRC,                                                              \
    .name = "mem_hops", .kind = FW_KIND_LEVEL, .values = hops,                                     \
    .help = N_("How far away the data was: another core, node, socket or board"))                  \
  SLOT(x, WEIGHT, FW_IN_DETAIL_TABLE | FW_ZERO_IS_ABSENT | FW_IS_WEIGHT | FW_PUBLIC,               \
    .name = "weight", .kind = FW_KIND_COUNT, .column = "weight",                                   \
    .aliases = {"weight1"}, .title = N_("Latency"),                                                \
    .help = N_("The access’s latency in cycles"))                                                  \
  SLOT(x, WEIGHT2, FW_IN_DETAIL_TABLE | FW_ZERO_IS_ABSENT | FW_IS_WEIGHT,                          \
    .name = "weight2", .kind = FW_KIND_COUNT, .column = "weight2",                                 \
    .aliases = {"ins_lat"},                                                                        \
    .help = N_("The instruction’s latency in cycles"))                                             \
  SLOT(x, WEIGHT3, FW_IN_DETAIL_TABLE | FW_ZERO_IS_ABSENT | FW_IS_WEIGHT,                          \
    .name = "weight3", .kind = FW_KIND_COUNT, .column = "weight3",                                 \
    .aliases = {"p_stage_cyc", "retire_lat"},                                                      \
    .help = N_("The retirement or pipeline-stage latency in cycles"))                              \
  SLOT(x, DATA_SRC, FW_IN_DETAIL_TABLE | FW_PUBLIC,                                                \
    .name = "data_src", .kind = FW_KIND_NUMBER, .column = "data_src",                              \
    .help = N_("The raw word behind the mem_ terms"))                                              \
  SLOT(x, TXN, FW_IN_DETAIL_TABLE,                                                                 \
    .name = "txn", .kind = FW_KIND_NUMBER, .column = "txn",                                        \
    .aliases = {"transaction"},                                                                    \
    .help = N_("The flags of a hardware transaction"))                                             \
  SLOT(x, ID, FW_IN_SAMPLE_TABLE,                                                                  \
    .name = "id", .kind = FW_KIND_NUMBER, .column = "counter_id",                                  \
    .help = N_("The kernel’s id of the counter that took the sample"))                             \
  SLOT(x, DURATION, FW_IN_DETAIL_TABLE | FW_IS_OF_WAIT | FW_PUBLIC,                                \
    .name = "duration", .kind = FW_KIND_DURATION, .column = "duration_ns",                         \
    .title = N_("Duration"),                                                                       \
    .help = N_("A wait’s own length, such as 5ms"))                                                \
  SLOT(x, WAIT_REASON, FW_IN_DETAIL_TABLE | FW_IS_OF_WAIT | FW_PUBLIC,                             \
    .name = "wait_reason", .kind = FW_KIND_LEVEL, .column = "wait_reason",                         \
    .values = wait_reasons, .title = N_("Reason"),                                                 \
    .help = N_("What the thread waited for; poll is a socket, a pipe or a terminal"))              \
  SLOT(x, WAKER_TID, FW_IN_DETAIL_TABLE | FW_IS_OF_WAIT | FW_PUBLIC,                               \
    .name = "waker_tid", .kind = FW_KIND_NUMBER, .column = "waker_tid",                            \
    .title = N_("Waker"),                                                                          \
    .help = N_("The thread that ended the wait"))                                                  \
  TEXT(x, WAKER_STACK, FW_FROM_WAKER_STACK | FW_IS_OF_WAIT, symbol_text,                           \
    .name = "waker_stack", .kind = FW_KIND_TEXT,                                                   \
    .help = N_("Any one function on the stack of the thread that ended the wait"))                 \
  SLOT(x, VALUE, FW_IN_DETAIL_TABLE | FW_IS_WATCHED_VALUE | FW_IN_SQL_VIEW,                        \
    .name = "value", .kind = FW_KIND_VALUE, .column = "value",                                     \
    .help = N_("What a watchpoint’s hit wrote or read; signed if the variable is"))                \
  SLOT(x, OLD_VALUE, FW_IN_DETAIL_TABLE | FW_IS_WATCHED_VALUE | FW_IN_SQL_VIEW,                    \
    .name = "old_value", .kind = FW_KIND_VALUE, .column = "old_value",                             \
    .help = N_("What those bytes held after the hit before"))                                      \
  SLOT(x, CHANGED, FW_IN_DETAIL_TABLE | FW_IS_WATCHED_VALUE,                                       \
    .name = "changed", .kind = FW_KIND_LEVEL, .column = "changed", .values = truths,               \
    .help = N_("Whether value differs from old_value; alone, it means true"))                      \
  SLOT(x, VALUE_SOURCE, FW_IN_DETAIL_TABLE | FW_IN_SQL_VIEW,                                       \
    .name = "value_source", .kind = FW_KIND_FLAGS, .column = "value_source",                       \
    .values = value_sources,                                                                       \
    .help = N_("Where value is from; uncertain is memory that another thread may have written"))   \
  SLOT(x, PREFETCHED, FW_IN_DETAIL_TABLE | FW_IN_SQL_VIEW,                                         \
    .name = "prefetched", .kind = FW_KIND_LEVEL, .column = "prefetched",                           \
    .values = truths,                                                                              \
    .help = N_("A simulated miss that a stride prefetcher would hide; alone, it means true"))      \
  SLOT(x, DATA_OFFSET, FW_IN_DETAIL_TABLE | FW_FROM_DATA,                                          \
    .name = "data_offset", .kind = FW_KIND_SIZE, .column = "data_offset",                          \
    .help = N_("How many bytes into its variable or heap block the access was"))                   \
  SPECIAL(x, DATA_FIELD, FW_FROM_DATA,                                                             \
    .name = "data_field", .kind = FW_KIND_TEXT,                                                    \
    .help = N_("Any one field that the access touched, without indexes, such as slots.next"))      \
  SLOT(x, WAIT_CUT, FW_IN_DETAIL_TABLE | FW_IS_OF_WAIT | FW_ZERO_IS_ABSENT | FW_PUBLIC,            \
    .name = "wait_cut", .kind = FW_KIND_FLAGS, .column = "wait_cut",                               \
    .values = wait_cuts, .title = N_("Cut"),                                                       \
    .help = N_("Which end of a wait lies outside the recording, so that it lasted longer"))        \
  SLOT(x, SIZE, FW_IN_DETAIL_TABLE | FW_IS_OF_BLOCK | FW_PUBLIC,                                   \
    .name = "size", .kind = FW_KIND_SIZE, .column = "size", .title = N_("Size"),                   \
    .help = N_("An allocated block’s own size, such as 4K"))                                       \
  SLOT(x, FREED, FW_IN_DETAIL_TABLE | FW_IS_OF_BLOCK | FW_PUBLIC,                                  \
    .name = "freed", .kind = FW_KIND_TIME, .column = "freed_ns", .title = N_("Freed"),             \
    .help = N_("When the block was freed, written like time; a hit has it if it came later"))     \
  SLOT(x, LIFETIME, FW_IS_OF_BLOCK,                                                                \
    .name = "lifetime", .kind = FW_KIND_DURATION,                                                  \
    .help = N_("How long a block lived before it was freed, such as 1ms"))                         \
  SLOT(x, LIVE, FW_IS_OF_BLOCK,                                                                    \
    .name = "live", .kind = FW_KIND_LEVEL, .values = truths,                                       \
    .help = N_("Whether the block was still live at the end; alone, it means true"))               \
  SLOT(x, HELD_UNTIL, FW_IS_OF_BLOCK,                                                              \
    .name = "held_until", .kind = FW_KIND_TIME,                                                    \
    .help = N_("When the block was freed, or else when its program or the recording ended"))        \
  TEXT(x, SIGNATURE, FW_FROM_SYMBOL | FW_PUBLIC, signature_text,                                   \
    .name = "signature", .kind = FW_KIND_TEXT,                                                     \
    .help = N_("The running function with its parameters, and a static one with its file"))
// clang-format on
