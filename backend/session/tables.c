#include "session/tables.h"

/* The flags of a column. Format 1 has all the required ones, so a new column must be ADDED. */
#define KEY (FW_SQL_REQUIRED | FW_SQL_KEY)
#define NOT_NULL (FW_SQL_REQUIRED | FW_SQL_NOT_NULL)
#define NULLABLE FW_SQL_REQUIRED
#define ADDED 0

#define COLUMN(column, Row, member, its_type, its_flags)                                           \
  {                                                                                                \
    .name = (column), .type = FW_SQL_##its_type, .flags = (its_flags),                             \
    .offset = offsetof(Row, member), .size = sizeof(((Row *)NULL)->member),                        \
  }

#define BLOB_COLUMN(column, Row, member, its_flags)                                                \
  {                                                                                                \
    .name = (column), .type = FW_SQL_BLOB, .flags = (its_flags), .offset = offsetof(Row, member)   \
  }

static const FwSqlColumn meta_columns[] = {
    COLUMN("key", FwMetaRow, key, TEXT, KEY),
    COLUMN("value", FwMetaRow, value, TEXT, NOT_NULL),
    {0},
};
const FwSqlTable fw_meta_table = {.name = "meta", .columns = meta_columns};

static const FwSqlColumn note_columns[] = {
    COLUMN("id", FwTextRow, id, NUMBER, KEY),
    COLUMN("text", FwTextRow, text, TEXT, NOT_NULL),
    {0},
};
const FwSqlTable fw_note_table = {
    .name = "note", .columns = note_columns, .has_ids = TRUE, .is_optional = TRUE};

static const FwSqlColumn event_columns[] = {
    COLUMN("id", FwEventRow, id, NUMBER, KEY),
    COLUMN("name", FwEventRow, event.name, TEXT, NOT_NULL),
    COLUMN("unit", FwEventRow, event.unit, TEXT, NULLABLE),
    COLUMN("scale", FwEventRow, event.scale, REAL, NOT_NULL),
    COLUMN("filter", FwEventRow, event.filter, TEXT, NULLABLE),
    COLUMN("kernel_filter", FwEventRow, event.kernel_filter, TEXT, NULLABLE),
    COLUMN("cpus", FwEventRow, event.cpus, TEXT, NULLABLE),
    COLUMN("addr_source", FwEventRow, event.addr_source, TEXT, NULLABLE),
    COLUMN("call_graph", FwEventRow, event.call_graph, TEXT, NULLABLE),
    COLUMN("frequency", FwEventRow, event.frequency, NUMBER, NOT_NULL),
    COLUMN("period", FwEventRow, event.period, NUMBER, NOT_NULL),
    COLUMN("filtered", FwEventRow, event.counts.filtered, NUMBER, NOT_NULL),
    COLUMN("filtered_in_kernel", FwEventRow, event.counts.filtered_in_kernel, NUMBER, NOT_NULL),
    COLUMN("kept", FwEventRow, event.counts.kept, NUMBER, NOT_NULL),
    COLUMN("lost", FwEventRow, event.counts.lost, NUMBER, NOT_NULL),
    COLUMN("throttled", FwEventRow, event.throttled, NUMBER, NOT_NULL),
    COLUMN("count", FwEventRow, count, OPTIONAL, NULLABLE),
    COLUMN("time_enabled_ns", FwEventRow, time_enabled, OPTIONAL, NULLABLE),
    COLUMN("time_running_ns", FwEventRow, time_running, OPTIONAL, NULLABLE),
    COLUMN("skid", FwEventRow, event.skid, NUMBER, ADDED),
    {0},
};
const FwSqlTable fw_event_table = {.name = "event", .columns = event_columns, .has_ids = TRUE};

/* The events that are watchpoints. `access` and `value_type` are FwAccessKind and FwValueType. */
static const FwSqlColumn watch_columns[] = {
    COLUMN("event_id", FwWatchRow, event_id, NUMBER, KEY),
    COLUMN("access", FwWatchRow, watch.access, NUMBER, NOT_NULL),
    COLUMN("address", FwWatchRow, watch.address, NUMBER, NOT_NULL),
    COLUMN("length", FwWatchRow, watch.length, NUMBER, NOT_NULL),
    COLUMN("value_type", FwWatchRow, watch.type, NUMBER, NOT_NULL),
    COLUMN("value_bytes", FwWatchRow, watch.value_bytes, NUMBER, NOT_NULL),
    COLUMN("object", FwWatchRow, watch.object, TEXT, NULLABLE),
    COLUMN("labels", FwWatchRow, watch.labels, TEXT, NULLABLE),
    COLUMN("pointers", FwWatchRow, watch.n_pointers, NUMBER, ADDED),
    COLUMN("caveat", FwWatchRow, watch.caveat, TEXT, ADDED),
    {0},
};
const FwSqlTable fw_watch_table = {.name = "watch", .columns = watch_columns};

/* In time order. */
static const FwSqlColumn span_columns[] = {
    COLUMN("id", FwSpanRow, id, NUMBER, KEY),
    COLUMN("event_id", FwSpanRow, event_id, NUMBER, NOT_NULL),
    COLUMN("start_ns", FwSpanRow, span.start_ns, NUMBER, NOT_NULL),
    COLUMN("state", FwSpanRow, span.state, NUMBER, NOT_NULL),
    COLUMN("pid", FwSpanRow, span.pid, REFERENCE, NULLABLE),
    COLUMN("address", FwSpanRow, span.address, REFERENCE, NULLABLE),
    {0},
};
const FwSqlTable fw_span_table = {
    .name = "watch_span", .columns = span_columns, .has_ids = TRUE, .is_optional = TRUE};

static const FwSqlColumn task_columns[] = {
    COLUMN("id", FwTask, id, NUMBER, KEY),
    COLUMN("pid", FwTask, pid, OPTIONAL, NULLABLE),
    COLUMN("tid", FwTask, tid, OPTIONAL, NULLABLE),
    COLUMN("uid", FwTask, uid, OPTIONAL, NULLABLE),
    COLUMN("gid", FwTask, gid, OPTIONAL, NULLABLE),
    COLUMN("comm", FwTask, comm, TEXT, NULLABLE),
    COLUMN("cgroup", FwTask, cgroup, TEXT, NULLABLE),
    {0},
};
const FwSqlTable fw_task_table = {.name = "task", .columns = task_columns, .has_ids = TRUE};

static const FwSqlColumn execution_columns[] = {
    COLUMN("id", FwExecution, id, NUMBER, KEY),
    COLUMN("pid", FwExecution, pid, OPTIONAL, NULLABLE),
    COLUMN("ppid", FwExecution, ppid, OPTIONAL, NULLABLE),
    COLUMN("start_ns", FwExecution, start_ns, OPTIONAL, NULLABLE),
    COLUMN("end_ns", FwExecution, end_ns, OPTIONAL, NULLABLE),
    COLUMN("name", FwExecution, name, TEXT, NULLABLE),
    COLUMN("command", FwExecution, command, TEXT, NULLABLE),
    COLUMN("is_copy", FwExecution, is_copy, BOOLEAN, NOT_NULL),
    COLUMN("exec_ns", FwExecution, exec_ns, NUMBER, ADDED),
    {0},
};
const FwSqlTable fw_execution_table = {
    .name = "execution", .columns = execution_columns, .has_ids = TRUE, .is_optional = TRUE};

/* In time order. */
static const FwSqlColumn resident_columns[] = {
    COLUMN("id", FwResidentRow, id, NUMBER, KEY),
    COLUMN("time_ns", FwResidentRow, size.time_ns, NUMBER, NOT_NULL),
    COLUMN("pid", FwResidentRow, size.pid, NUMBER, NOT_NULL),
    COLUMN("bytes", FwResidentRow, size.bytes, NUMBER, NOT_NULL),
    {0},
};
const FwSqlTable fw_resident_table = {
    .name = "resident_size", .columns = resident_columns, .has_ids = TRUE, .is_optional = TRUE};

static const FwSqlColumn dso_columns[] = {
    COLUMN("id", FwDso, id, NUMBER, KEY),
    COLUMN("name", FwDso, name, TEXT, NOT_NULL),
    COLUMN("path", FwDso, path, TEXT, NOT_NULL),
    COLUMN("build_id", FwDso, build_id, TEXT, NULLABLE),
    COLUMN("is_kernel", FwDso, is_kernel, BOOLEAN, NOT_NULL),
    COLUMN("was_read", FwDso, was_read, BOOLEAN, NOT_NULL),
    COLUMN("kind", FwDso, kind, NUMBER, ADDED),
    COLUMN("runtime", FwDso, runtime, NUMBER, ADDED),
    {0},
};
const FwSqlTable fw_dso_table = {.name = "dso", .columns = dso_columns, .has_ids = TRUE};

static const FwSqlColumn symbol_columns[] = {
    COLUMN("id", FwSymbolRow, symbol.id, NUMBER, KEY),
    COLUMN("name", FwSymbolRow, symbol.name, TEXT, NOT_NULL),
    COLUMN("dso_id", FwSymbolRow, dso_id, REFERENCE, NULLABLE),
    COLUMN("is_named", FwSymbolRow, symbol.is_named, BOOLEAN, NOT_NULL),
    COLUMN("signature", FwSymbolRow, symbol.signature, TEXT, ADDED),
    {0},
};
const FwSqlTable fw_symbol_table = {.name = "symbol", .columns = symbol_columns, .has_ids = TRUE};

/* The last two columns are as in FwSourceStamp. */
static const FwSqlColumn source_file_columns[] = {
    COLUMN("id", FwSourceRow, id, NUMBER, KEY),
    COLUMN("path", FwSourceRow, path, TEXT, NOT_NULL),
    COLUMN("checksum", FwSourceRow, checksum, TEXT, ADDED),
    COLUMN("built_ns", FwSourceRow, built_ns, OPTIONAL, ADDED),
    {0},
};
const FwSqlTable fw_source_file_table = {
    .name = "source_file", .columns = source_file_columns, .has_ids = TRUE};

static const FwSqlColumn frame_columns[] = {
    COLUMN("id", FwFrameRow, frame.id, NUMBER, KEY),
    COLUMN("symbol_id", FwFrameRow, symbol_id, REFERENCE, NOT_NULL),
    COLUMN("address", FwFrameRow, frame.address, NUMBER, NOT_NULL),
    COLUMN("file_id", FwFrameRow, file_id, REFERENCE, NULLABLE),
    COLUMN("line", FwFrameRow, line, OPTIONAL, NULLABLE),
    COLUMN("inlined", FwFrameRow, frame.is_inlined, BOOLEAN, NOT_NULL),
    {0},
};
const FwSqlTable fw_frame_table = {.name = "frame", .columns = frame_columns, .has_ids = TRUE};

/* The words for each data source that occurs. Only the `samples` view reads them. */
static const FwSqlColumn data_source_columns[] = {
    COLUMN("data_src", FwDataSourceRow, data_src, NUMBER, KEY),
    COLUMN("mem_op", FwDataSourceRow, mem_op, TEXT, NULLABLE),
    COLUMN("mem_lvl", FwDataSourceRow, mem_lvl, TEXT, NULLABLE),
    {0},
};
const FwSqlTable fw_data_source_table = {
    .name = "data_source", .columns = data_source_columns, .is_optional = TRUE};

/* The types of the data that was sampled, as FwType describes them. `kind` is an FwTypeKind. A type
 * comes after those of its elements and members. */
static const FwSqlColumn type_columns[] = {
    COLUMN("id", FwTypeRow, type.id, NUMBER, KEY),
    COLUMN("kind", FwTypeRow, type.kind, NUMBER, NOT_NULL),
    COLUMN("name", FwTypeRow, type.name, TEXT, NOT_NULL),
    COLUMN("size", FwTypeRow, type.size, NUMBER, NOT_NULL),
    COLUMN("element_id", FwTypeRow, element_id, REFERENCE, NULLABLE),
    {0},
};
const FwSqlTable fw_type_table = {
    .name = "data_type", .columns = type_columns, .has_ids = TRUE, .is_optional = TRUE};

/* The members of one struct or union follow each other, in the order of their offsets. */
static const FwSqlColumn member_columns[] = {
    COLUMN("id", FwMemberRow, id, NUMBER, KEY),
    COLUMN("owner_id", FwMemberRow, owner_id, REFERENCE, NOT_NULL),
    COLUMN("type_id", FwMemberRow, type_id, REFERENCE, NOT_NULL),
    COLUMN("name", FwMemberRow, member.name, TEXT, NOT_NULL),
    COLUMN("first_byte", FwMemberRow, member.offset, NUMBER, NOT_NULL),
    COLUMN("size", FwMemberRow, member.size, NUMBER, NOT_NULL),
    COLUMN("first_bit", FwMemberRow, member.first_bit, NUMBER, NOT_NULL),
    COLUMN("n_bits", FwMemberRow, member.n_bits, NUMBER, NOT_NULL),
    COLUMN("is_base", FwMemberRow, member.is_base, BOOLEAN, NOT_NULL),
    {0},
};
const FwSqlTable fw_member_table = {
    .name = "data_member", .columns = member_columns, .has_ids = TRUE, .is_optional = TRUE};

/* The name of some data, as FwData describes it. `kind` is an FwDataKind. */
static const FwSqlColumn data_columns[] = {
    COLUMN("id", FwDataRow, data.id, NUMBER, KEY),
    COLUMN("kind", FwDataRow, data.kind, NUMBER, NOT_NULL),
    COLUMN("object", FwDataRow, data.object, TEXT, NOT_NULL),
    COLUMN("path", FwDataRow, data.path, TEXT, NOT_NULL),
    COLUMN("rest", FwDataRow, data.rest, TEXT, NOT_NULL),
    COLUMN("base", FwDataRow, data.base, NUMBER, NOT_NULL),
    COLUMN("stride", FwDataRow, data.stride, NUMBER, NOT_NULL),
    COLUMN("size", FwDataRow, data.size, NUMBER, NOT_NULL),
    COLUMN("type_id", FwDataRow, type_id, REFERENCE, ADDED),
    COLUMN("receiver", FwDataRow, data.receiver, TEXT, ADDED),
    {0},
};
const FwSqlTable fw_data_table = {.name = "data", .columns = data_columns, .has_ids = TRUE};

/* The sampled functions, as FwMachineCode describes them. model/code-map.c has the form of `map`.
 */
static const FwSqlColumn code_columns[] = {
    COLUMN("id", FwCodeRow, id, NUMBER, KEY),
    COLUMN("dso_id", FwCodeRow, dso_id, REFERENCE, NOT_NULL),
    COLUMN("address", FwCodeRow, code.address, NUMBER, NOT_NULL),
    COLUMN("machine", FwCodeRow, code.machine, NUMBER, NOT_NULL),
    BLOB_COLUMN("bytes", FwCodeRow, code.bytes, NOT_NULL),
    BLOB_COLUMN("map", FwCodeRow, code.map, NULLABLE),
    {0},
};
const FwSqlTable fw_code_table = {
    .name = "machine_code", .columns = code_columns, .has_ids = TRUE, .is_optional = TRUE};

/* Each row is a run: the frames of one sampled stack that no earlier stack has (see stack-set.c).
 * Every frame of a run has a number. `id` is the number of the running frame, `frame_id`. `callers`
 * is a JSON array of the run's other frames, the nearest first, whose numbers count down from
 * `id`. The last of them was called by the frame with the number `parent_id`, or 0 at the root. */
static const FwSqlColumn stack_columns[] = {
    [FW_STACK_ID] = {.name = "id", .type = FW_SQL_NUMBER, .flags = KEY},
    [FW_STACK_PARENT] = {.name = "parent_id", .type = FW_SQL_NUMBER, .flags = NOT_NULL},
    [FW_STACK_FRAME] = {.name = "frame_id", .type = FW_SQL_REFERENCE, .flags = NOT_NULL},
    [FW_STACK_CALLERS] = {.name = "callers", .type = FW_SQL_TEXT, .flags = NOT_NULL},
    {0},
};
const FwSqlTable fw_stack_table = {.name = "stack", .columns = stack_columns};

static const FwSqlColumn sample_columns[] = {
    [FW_SAMPLE_ID] = {.name = "id", .type = FW_SQL_NUMBER, .flags = KEY},
    [FW_SAMPLE_EVENT] = {.name = "event_id", .type = FW_SQL_REFERENCE, .flags = NOT_NULL},
    [FW_SAMPLE_TASK] = {.name = "task_id", .type = FW_SQL_REFERENCE, .flags = NOT_NULL},
    [FW_SAMPLE_STACK] = {.name = "stack_id", .type = FW_SQL_REFERENCE, .flags = NULLABLE},
    [FW_SAMPLE_FIRST_SLOT] = {0},
};
const FwSqlTable fw_sample_table = {
    .name = "sample", .columns = sample_columns, .slots = FW_SAMPLE_SLOTS, .has_ids = TRUE};

/* Its columns are named like those of `sample` that they are the bases of. */
static const FwSqlColumn base_columns[] = {
    COLUMN("id", FwSampleBase, id, NUMBER, KEY),
    COLUMN("time_ns", FwSampleBase, time, NUMBER, NOT_NULL),
    COLUMN("period", FwSampleBase, period, NUMBER, NOT_NULL),
    COLUMN("ip", FwSampleBase, ip, NUMBER, NOT_NULL),
    COLUMN("counter_id", FwSampleBase, counter_id, NUMBER, NOT_NULL),
    {0},
};
const FwSqlTable fw_base_table = {
    .name = "sample_base", .columns = base_columns, .has_ids = TRUE, .is_optional = TRUE};

/* What only some samples have. It is kept apart, because even a NULL takes a byte in every row. */
static const FwSqlColumn detail_columns[] = {
    [FW_DETAIL_SAMPLE] = {.name = "sample_id", .type = FW_SQL_NUMBER, .flags = KEY},
    [FW_DETAIL_DATA] = {.name = "data_id", .type = FW_SQL_REFERENCE, .flags = NULLABLE},
    /* For a watchpoint's hit, this is the stack that freed its block. */
    [FW_DETAIL_WAKER_STACK] = {.name = "waker_stack_id", .type = FW_SQL_REFERENCE},
    [FW_DETAIL_FIRST_SLOT] = {0},
};
const FwSqlTable fw_detail_table = {
    .name = "detail", .columns = detail_columns, .slots = FW_DETAIL_SLOTS};

const FwSqlTable *const fw_sql_tables[] = {
    &fw_meta_table,     &fw_note_table,
    &fw_event_table,    &fw_watch_table,
    &fw_task_table,     &fw_dso_table,
    &fw_symbol_table,   &fw_source_file_table,
    &fw_frame_table,    &fw_data_source_table,
    &fw_type_table,     &fw_member_table,
    &fw_data_table,     &fw_code_table,
    &fw_stack_table,    &fw_sample_table,
    &fw_detail_table,   &fw_execution_table,
    &fw_resident_table, &fw_span_table,
    &fw_base_table,     NULL,
};
