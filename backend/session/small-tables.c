/* Every id is checked as it is read, so no later code has to. */
#include "session/small-tables.h"

#include <math.h>

#define MAX_EVENTS G_MAXUINT16

/* The paths of the source files, by id. A profile has no such table, as its frames have paths. */
typedef struct {
  const char **paths;
  guint32 length;
} SourceFiles;

static gboolean
read_meta(FwScan *scan, sqlite3_value **row)
{
  FwMetaRow meta = {0};

  if (!fw_scan_unpack(scan, row, &meta))
    return FALSE;
  g_hash_table_insert(scan->profile->meta, (gpointer)meta.key, (gpointer)meta.value);
  return TRUE;
}

static gboolean
read_note(FwScan *scan, sqlite3_value **row)
{
  FwTextRow note = {0};

  if (!fw_scan_unpack(scan, row, &note))
    return FALSE;
  g_ptr_array_add(scan->profile->notes, (gpointer)note.text);
  return TRUE;
}

static gboolean
read_event(FwScan *scan, sqlite3_value **row)
{
  FwEventRow stored = {0};
  FwEvent *event = &stored.event;

  if (!fw_scan_unpack(scan, row, &stored))
    return FALSE;
  if (stored.id > MAX_EVENTS || !isfinite(event->scale) || event->scale <= 0)
    return FALSE;
  event->index = stored.id - 1;
  event->counts.kept = 0; /* counted from the samples themselves */
  event->has_count = stored.count >= 0;
  event->count = MAX(stored.count, 0);
  event->time_enabled = MAX(stored.time_enabled, 0);
  event->time_running = MAX(stored.time_running, 0);
  g_ptr_array_add(scan->profile->events, fw_event_copy(event));
  return TRUE;
}

static gboolean
read_watch(FwScan *scan, sqlite3_value **row)
{
  GPtrArray *events = scan->profile->events;
  FwWatchRow stored = {0};
  const FwWatch *watch = &stored.watch;
  FwEvent *event;

  if (!fw_scan_unpack(scan, row, &stored) || stored.event_id == 0 || stored.event_id > events->len)
    return FALSE;
  if (watch->access == 0 || watch->access > FW_ACCESS_EXECUTE || watch->type > FW_VALUE_REAL)
    return FALSE;
  event = events->pdata[stored.event_id - 1];
  if (event->watch.access)
    return FALSE;
  fw_watch_copy(&event->watch, watch);
  return TRUE;
}

static void
allocate_tasks(FwScan *scan, guint32 length)
{
  scan->profile->tasks = g_new0(FwTask, length);
  scan->profile->n_tasks = length;
}

static gboolean
read_task(FwScan *scan, sqlite3_value **row)
{
  return fw_scan_unpack(scan, row, &scan->profile->tasks[scan->id]);
}

static void
allocate_executions(FwScan *scan, guint32 length)
{
  scan->profile->executions = g_new0(FwExecution, length);
  scan->profile->n_executions = length;
}

static gboolean
read_execution(FwScan *scan, sqlite3_value **row)
{
  return fw_scan_unpack(scan, row, &scan->profile->executions[scan->id]);
}

/* Unlike the other tables, this one has no row 0. */
static void
allocate_resident_sizes(FwScan *scan, guint32 length)
{
  scan->profile->resident_sizes = g_new0(FwResidentSize, length - 1);
  scan->profile->n_resident_sizes = length - 1;
}

static gboolean
read_resident_size(FwScan *scan, sqlite3_value **row)
{
  FwResidentSize *size = &scan->profile->resident_sizes[scan->id - 1];
  FwResidentRow stored = {0};

  if (!fw_scan_unpack(scan, row, &stored))
    return FALSE;
  *size = stored.size;
  return scan->id == 1 || size[-1].time_ns <= size->time_ns;
}

/* This has no row 0 either. */
static void
allocate_spans(FwScan *scan, guint32 length)
{
  scan->profile->watch_spans = g_new0(FwWatchSpan, length - 1);
  scan->profile->n_watch_spans = length - 1;
}

static gboolean
read_span(FwScan *scan, sqlite3_value **row)
{
  FwWatchSpan *span = &scan->profile->watch_spans[scan->id - 1];
  FwSpanRow stored = {0};

  if (!fw_scan_unpack(scan, row, &stored) || stored.span.state >= FW_N_SPAN_STATES)
    return FALSE;
  if (stored.event_id == 0 || stored.event_id > scan->profile->events->len)
    return FALSE;
  *span = stored.span;
  span->event = stored.event_id - 1;
  return scan->id == 1 || span[-1].start_ns <= span->start_ns;
}

static void
allocate_dsos(FwScan *scan, guint32 length)
{
  scan->profile->dsos = g_new0(FwDso, length);
  scan->profile->n_dsos = length;
}

static gboolean
read_dso(FwScan *scan, sqlite3_value **row)
{
  return fw_scan_unpack(scan, row, &scan->profile->dsos[scan->id]);
}

static void
allocate_symbols(FwScan *scan, guint32 length)
{
  scan->profile->symbols = g_new0(FwSymbol, length);
  scan->profile->n_symbols = length;
}

static gboolean
read_symbol(FwScan *scan, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  FwSymbolRow stored = {0};

  if (!fw_scan_unpack(scan, row, &stored) || stored.dso_id >= profile->n_dsos)
    return FALSE;
  if (stored.dso_id != 0)
    stored.symbol.dso = &profile->dsos[stored.dso_id];
  profile->symbols[scan->id] = stored.symbol;
  return TRUE;
}

static void
allocate_source_files(FwScan *scan, guint32 length)
{
  SourceFiles *files = scan->data;

  files->paths = g_new0(const char *, length);
  files->length = length;
}

static gboolean
read_source_file(FwScan *scan, sqlite3_value **row)
{
  SourceFiles *files = scan->data;
  FwSourceRow file = {0};

  if (!fw_scan_unpack(scan, row, &file))
    return FALSE;
  files->paths[scan->id] = file.path;
  if (file.checksum || file.built_ns >= 0)
    fw_code_set_stamp(scan->profile->code, file.path, file.checksum, file.built_ns);
  return TRUE;
}

static void
allocate_frames(FwScan *scan, guint32 length)
{
  scan->profile->frames = g_new0(FwFrame, length);
  scan->profile->n_frames = length;
}

static gboolean
read_frame(FwScan *scan, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  const SourceFiles *files = scan->data;
  FwFrameRow stored = {0};

  if (!fw_scan_unpack(scan, row, &stored) || stored.file_id >= files->length)
    return FALSE;
  if (stored.symbol_id == 0 || stored.symbol_id >= profile->n_symbols)
    return FALSE;
  stored.frame.symbol = &profile->symbols[stored.symbol_id];
  stored.frame.file = files->paths[stored.file_id];
  stored.frame.line = MAX(stored.line, 0);
  profile->frames[scan->id] = stored.frame;
  if (stored.frame.file)
    profile->fields |= FW_FIELDS_WITH(FW_FROM_FRAME);
  return TRUE;
}

static void
allocate_types(FwScan *scan, guint32 length)
{
  scan->profile->types = g_new0(FwType, length);
  scan->profile->n_types = length;
}

static gboolean
read_type(FwScan *scan, sqlite3_value **row)
{
  FwType *types = scan->profile->types;
  FwTypeRow stored = {0};
  FwType *type = &stored.type;

  if (!fw_scan_unpack(scan, row, &stored) || type->kind >= FW_N_TYPE_KINDS)
    return FALSE;
  if (strlen(type->name) > FW_MAX_TYPE_NAME_BYTES)
    return FALSE;
  if (type->kind == FW_TYPE_KIND_ARRAY) {
    /* This refuses row 0 too, which has no size. */
    if (stored.element_id >= scan->id || types[stored.element_id].size == 0)
      return FALSE;
    type->element = &types[stored.element_id];
  }
  types[scan->id] = *type;
  return TRUE;
}

static void
allocate_members(FwScan *scan, guint32 length)
{
  scan->profile->members = g_new0(FwMember, length);
  scan->profile->n_members = length;
}

static gboolean
read_member(FwScan *scan, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  FwMember *member = &profile->members[scan->id];
  FwMemberRow stored = {0};
  FwType *owner;

  if (!fw_scan_unpack(scan, row, &stored) || stored.owner_id >= profile->n_types)
    return FALSE;
  if (stored.type_id == 0 || stored.type_id >= stored.owner_id)
    return FALSE;
  owner = &profile->types[stored.owner_id];
  if (owner->kind != FW_TYPE_KIND_STRUCT && owner->kind != FW_TYPE_KIND_UNION)
    return FALSE;
  *member = stored.member;
  member->type = &profile->types[stored.type_id];

  if (owner->n_members == 0)
    owner->members = member;
  else if (owner->members + owner->n_members != member || member[-1].offset > member->offset)
    return FALSE;
  owner->n_members++;
  return strlen(member->name) <= FW_MAX_TYPE_NAME_BYTES;
}

static gboolean
measure_types(FwScan *scan, GError **error)
{
  for (guint32 id = 1; id < scan->profile->n_types; id++)
    if (!fw_type_measure(&scan->profile->types[id]))
      return fw_fail_damaged(scan->path, fw_type_table.name, _("a type is too large"), error);
  return TRUE;
}

static void
allocate_data(FwScan *scan, guint32 length)
{
  scan->profile->data = g_new0(FwData, length);
  scan->profile->n_data = length;
}

static gboolean
read_data(FwScan *scan, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  FwDataRow stored = {0};

  if (!fw_scan_unpack(scan, row, &stored) || stored.type_id >= profile->n_types)
    return FALSE;
  if (stored.type_id != 0)
    stored.data.type = &profile->types[stored.type_id];
  profile->data[scan->id] = stored.data;
  return stored.data.kind < FW_N_DATA_KINDS;
}

static gboolean
read_code(FwScan *scan, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  FwCodeRow stored = {0};
  gboolean is_valid =
      fw_scan_unpack(scan, row, &stored) && stored.dso_id != 0 && stored.dso_id < profile->n_dsos;

  if (is_valid)
    stored.code.dso = &profile->dsos[stored.dso_id];
  /* The profile frees the bytes, also those of a row that is refused. */
  g_array_append_val(profile->code->functions, stored.code);
  return is_valid && g_bytes_get_size(stored.code.bytes) <= FW_MAX_FUNCTION_BYTES &&
         stored.code.address <= G_MAXUINT64 - FW_MAX_FUNCTION_BYTES;
}

typedef struct {
  const FwSqlTable *table;
  void (*allocate)(FwScan *scan, guint32 length); /* optional */
  FwRowFunc read_row;
} TableReader;

/* A table comes after those that it refers to. */
static const TableReader readers[] = {
    {.table = &fw_meta_table, .read_row = read_meta},
    {.table = &fw_note_table, .read_row = read_note},
    {.table = &fw_event_table, .read_row = read_event},
    {.table = &fw_watch_table, .read_row = read_watch},
    {.table = &fw_task_table, .allocate = allocate_tasks, .read_row = read_task},
    {.table = &fw_execution_table, .allocate = allocate_executions, .read_row = read_execution},
    {.table = &fw_resident_table,
     .allocate = allocate_resident_sizes,
     .read_row = read_resident_size},
    {.table = &fw_span_table, .allocate = allocate_spans, .read_row = read_span},
    {.table = &fw_dso_table, .allocate = allocate_dsos, .read_row = read_dso},
    {.table = &fw_symbol_table, .allocate = allocate_symbols, .read_row = read_symbol},
    {.table = &fw_source_file_table,
     .allocate = allocate_source_files,
     .read_row = read_source_file},
    {.table = &fw_frame_table, .allocate = allocate_frames, .read_row = read_frame},
    {.table = &fw_type_table, .allocate = allocate_types, .read_row = read_type},
    {.table = &fw_member_table, .allocate = allocate_members, .read_row = read_member},
    {.table = &fw_data_table, .allocate = allocate_data, .read_row = read_data},
    {.table = &fw_code_table, .read_row = read_code},
    {0},
};

static gboolean
read_table(FwScan *scan, const TableReader *reader, SourceFiles *files, GError **error)
{
  g_auto(FwScanTable) table = {0};

  if (!fw_scan_measure(scan, reader->table, FW_LEAST_ROW_BYTES, &table, error))
    return FALSE;
  scan->data = files;
  if (reader->allocate)
    reader->allocate(scan, table.length);
  return fw_scan_rows(scan, &table, 1, table.length - 1, reader->read_row, files, error);
}

static gboolean
read_tables(FwScan *scan, const TableReader *first, GError **error)
{
  SourceFiles files = {0};
  gboolean succeeded = TRUE;

  for (const TableReader *reader = first; reader->table && succeeded; reader++)
    succeeded = read_table(scan, reader, &files, error);
  scan->data = NULL;
  g_free(files.paths);

  if (succeeded && scan->profile->events->len == 0)
    return fw_fail_damaged(scan->path, fw_event_table.name, _("rows are missing"), error);
  return succeeded;
}

gboolean
fw_small_tables_read(FwScan *scan, GError **error)
{
  if (!read_tables(scan, readers, error))
    return FALSE;
  fw_code_set_sort(scan->profile->code);
  return measure_types(scan, error);
}

gboolean
fw_small_tables_read_heading(FwScan *scan, GError **error)
{
  static const TableReader heading[] = {
      {.table = &fw_meta_table, .read_row = read_meta},
      {.table = &fw_event_table, .read_row = read_event},
      {0},
  };

  return read_tables(scan, heading, error);
}
