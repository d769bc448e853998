#include "session/session.h"

#include "session/columns.h"

#include <math.h>

#define MAX_EVENTS G_MAXUINT16

typedef struct {
  const char **paths;
  guint32 length;
} Files;

static gint64
number_or_unknown(sqlite3_value *value)
{
  return sqlite3_value_type(value) == SQLITE_NULL ? -1 : MAX(sqlite3_value_int64(value), -1);
}

static char *
copy_text(FwScan *scan, sqlite3_value *value)
{
  const char *bytes = (const char *)sqlite3_value_text(value);

  scan->text_bytes += sqlite3_value_bytes(value);
  return bytes ? g_utf8_make_valid(bytes, -1) : NULL;
}

static const char *
text(FwScan *scan, sqlite3_value *value)
{
  g_autofree char *valid = copy_text(scan, value);

  return valid ? g_string_chunk_insert_const(scan->profile->strings, valid) : NULL;
}

static gboolean
read_meta(FwScan *scan, guint32 id, sqlite3_value **row)
{
  const char *key = text(scan, row[0]), *value = text(scan, row[1]);

  if (key && value)
    g_hash_table_insert(scan->profile->meta, (gpointer)key, (gpointer)value);
  return key && value;
}

static gboolean
read_note(FwScan *scan, guint32 id, sqlite3_value **row)
{
  const char *note = text(scan, row[1]);

  g_ptr_array_add(scan->profile->notes, (gpointer)note);
  return note != NULL;
}

static gboolean
read_event(FwScan *scan, guint32 id, sqlite3_value **row)
{
  FwEvent *event = g_new(FwEvent, 1);

  *event = (FwEvent){
      .index = id - 1,
      .name = copy_text(scan, row[1]),
      .unit = copy_text(scan, row[2]),
      .scale = sqlite3_value_double(row[3]),
      .filter = copy_text(scan, row[4]),
      .kernel_filter = copy_text(scan, row[5]),
      .cpus = copy_text(scan, row[6]),
      .addr_source = copy_text(scan, row[7]),
      .call_graph = copy_text(scan, row[8]),
      .frequency = fw_row_number(row[9]),
      .period = fw_row_number(row[10]),
      /* The kept samples are counted as they are read. */
      .counts = {.filtered = fw_row_number(row[11]),
                 .filtered_in_kernel = fw_row_number(row[12]),
                 .lost = fw_row_number(row[14])},
      .throttled = fw_row_number(row[15]),
      .has_count = sqlite3_value_type(row[16]) != SQLITE_NULL,
      .count = fw_row_number(row[16]),
      .time_enabled = fw_row_number(row[17]),
      .time_running = fw_row_number(row[18]),
  };
  g_ptr_array_add(scan->profile->events, event);
  return event->name && id <= MAX_EVENTS && isfinite(event->scale) && event->scale > 0;
}

static gboolean
read_watch(FwScan *scan, guint32 id, sqlite3_value **row)
{
  GPtrArray *events = scan->profile->events;
  FwWatch *watch = fw_row_number(row[0]) - 1 < events->len
                       ? &((FwEvent *)events->pdata[fw_row_number(row[0]) - 1])->watch
                       : NULL;

  if (!watch || watch->access || fw_row_number(row[1]) - 1 >= FW_ACCESS_EXECUTE ||
      fw_row_number(row[4]) > FW_VALUE_REAL)
    return FALSE;
  *watch = (FwWatch){fw_row_number(row[1]),  fw_row_number(row[2]), fw_row_number(row[3]),
                     fw_row_number(row[4]),  fw_row_number(row[5]), copy_text(scan, row[6]),
                     copy_text(scan, row[7])};
  return TRUE;
}

static gboolean
read_task(FwScan *scan, guint32 id, sqlite3_value **row)
{
  scan->profile->tasks[id] = (FwTask){number_or_unknown(row[1]),
                                      number_or_unknown(row[2]),
                                      number_or_unknown(row[3]),
                                      number_or_unknown(row[4]),
                                      text(scan, row[5]),
                                      text(scan, row[6]),
                                      id};
  return TRUE;
}

static gboolean
read_dso(FwScan *scan, guint32 id, sqlite3_value **row)
{
  FwDso *dso = &scan->profile->dsos[id];

  *dso = (FwDso){text(scan, row[1]),
                 text(scan, row[2]),
                 text(scan, row[3]),
                 fw_row_number(row[4]) != 0,
                 id,
                 fw_row_number(row[5]) != 0};
  return dso->name && dso->path;
}

static gboolean
read_symbol(FwScan *scan, guint32 id, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  guint64 dso = fw_row_number(row[2]);

  if (dso >= profile->n_dsos)
    return FALSE;
  profile->symbols[id] = (FwSymbol){text(scan, row[1]), dso ? &profile->dsos[dso] : NULL,
                                    fw_row_number(row[3]) != 0, id};
  return profile->symbols[id].name != NULL;
}

static gboolean
read_file(FwScan *scan, guint32 id, sqlite3_value **row)
{
  ((Files *)scan->data)->paths[id] = text(scan, row[1]);
  return TRUE;
}

static gboolean
read_frame(FwScan *scan, guint32 id, sqlite3_value **row)
{
  FwProfile *profile = scan->profile;
  guint64 symbol = fw_row_number(row[1]), file = fw_row_number(row[3]);

  if (symbol == 0 || symbol >= profile->n_symbols || file >= ((Files *)scan->data)->length)
    return FALSE;
  profile->fields |= file ? FW_BIT(FILE) | FW_BIT(LINE) : 0;
  profile->frames[id] = (FwFrame){&profile->symbols[symbol],
                                  fw_row_number(row[2]),
                                  ((Files *)scan->data)->paths[file],
                                  fw_row_number(row[4]),
                                  id,
                                  fw_row_number(row[5]) != 0};
  return TRUE;
}

static gboolean
read_data(FwScan *scan, guint32 id, sqlite3_value **row)
{
  FwData *data = &scan->profile->data[id];

  *data = (FwData){
      text(scan, row[2]),    text(scan, row[3]),    text(scan, row[4]),    fw_row_number(row[5]),
      fw_row_number(row[6]), fw_row_number(row[7]), fw_row_number(row[1]), id};
  return data->object && data->path && data->rest && fw_row_number(row[1]) < FW_N_DATA_KINDS;
}

static gboolean
read_tables(FwScan *scan, GError **error)
{
  FwProfile *profile = scan->profile;
  Files *files = scan->data;
  guint32 length = 0;
  const struct {
    const char *name, *columns;
    FwRowFunc read_row;
    guint32 *length;
    gpointer array;
    gsize item_bytes;
  } tables[] = {
#define INTO(length, array) &(length), &(array), sizeof *(array)
      {"meta", "key, value", read_meta, &length},
      {"note", "id, text", read_note, &length},
      {"event", FW_EVENT_COLUMNS, read_event, &length},
      {"watch", "event_id, access, address, length, value_type, value_bytes, object, labels",
       read_watch, &length},
      {"task", "id, pid, tid, uid, gid, comm, cgroup", read_task,
       INTO(profile->n_tasks, profile->tasks)},
      {"dso", "id, name, path, build_id, is_kernel, was_read", read_dso,
       INTO(profile->n_dsos, profile->dsos)},
      {"symbol", "id, name, dso_id, is_named", read_symbol,
       INTO(profile->n_symbols, profile->symbols)},
      {"source_file", "id, path", read_file, INTO(files->length, files->paths)},
      {"frame", "id, symbol_id, address, file_id, line, inlined", read_frame,
       INTO(profile->n_frames, profile->frames)},
      {"data", "id, kind, object, path, rest, base, stride, size", read_data,
       INTO(profile->n_data, profile->data)},
  };

  for (const __typeof__(*tables) *table = tables; table < tables + G_N_ELEMENTS(tables); table++) {
    if (!fw_scan_measure(scan, table->name, FW_LEAST_ROW_BYTES, table->length, error))
      return FALSE;
    if (table->array)
      memcpy(table->array, &(gpointer){g_malloc0_n(*table->length, table->item_bytes)},
             sizeof(gpointer));
    if (!fw_scan_rows(scan, table->name, table->columns, 1, *table->length - 1, table->read_row,
                      error))
      return FALSE;
  }
  return profile->events->len > 0 || fw_scan_fail(scan, "event", _("rows are missing"), error);
}

/* Works out what the samples have, and when they begin and end. */
static void
survey(FwProfile *profile)
{
  const char *start = fw_profile_meta(profile, FW_META_START),
             *end = fw_profile_meta(profile, FW_META_END);
  guint64 first = G_MAXUINT64, last = 0;
  guint32 present = 0, common = G_MAXUINT32;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    present |= profile->present[i];
    common &= profile->present[i];
    ((FwEvent *)profile->events->pdata[profile->event[i]])->counts.kept++;
    if (profile->present[i] & FW_BIT(TIME)) {
      first = MIN(first, profile->column[FW_FIELD_TIME][i]);
      last = MAX(last, profile->column[FW_FIELD_TIME][i]);
    }
  }
  profile->common = common;
  profile->start_ns = start ? g_ascii_strtoull(start, NULL, 10) : MIN(first, last);
  profile->end_ns = MAX(MAX(end ? g_ascii_strtoull(end, NULL, 10) : 0, last), profile->start_ns);

  profile->fields |=
      present | FW_BIT(EVENT) | (profile->datum ? FW_BIT(DATA_OBJECT) : 0) |
      (profile->n_stacks > 1 ? FW_FIELDS_OF_STACK & ~(FW_BIT(FILE) | FW_BIT(LINE)) : 0) |
      (present & FW_BIT(DATA_SRC) ? FW_FIELDS_MEM : 0);
  for (guint32 i = 1; i < profile->n_tasks; i++) {
    const FwTask *task = &profile->tasks[i];

    profile->fields |= (task->pid >= 0 ? FW_BIT(PID) : 0) | (task->tid >= 0 ? FW_BIT(TID) : 0) |
                       (task->uid >= 0 ? FW_FIELDS_IDENTITY : 0) | (task->comm ? FW_BIT(COMM) : 0) |
                       (task->cgroup ? FW_BIT(CGROUP) : 0);
  }
}

FwProfile *
fw_session_load(const char *path, const FwProgress *progress, GError **error)
{
  g_autoptr(FwProfile) profile = fw_profile_new();
  Files files = {NULL};
  g_auto(FwScan) scan = {path, profile, &files};
  gboolean loaded = fw_scan_open(&scan, error) && read_tables(&scan, error) &&
                    fw_columns_load(&scan, progress, error);

  g_free(files.paths);
  if (!loaded)
    return NULL;
  survey(profile);
  return g_steal_pointer(&profile);
}
