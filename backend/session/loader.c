#include "session/session.h"

#include "session/schema.h"

#include <math.h>
#include <sys/stat.h>

/* No row takes less room than this in the file, which so bounds every allocation. */
#define MIN_ROW_BYTES 6
#define MAX_EVENTS G_MAXUINT16

typedef struct Loader Loader;

/* Returns FALSE if the row is not valid. */
typedef gboolean (*RowFunc)(Loader *loader, guint32 id, sqlite3_value **row);

struct Loader {
  const char *path;
  sqlite3 *db;
  FwProfile *profile;
  const char **files;
  guint32 n_files;

  guint64 file_bytes, text_bytes;
  const FwProgress *progress;
  GError *cancelled;

  RowFunc read_row; /* of the table that is being read */
  gboolean has_ids;
  guint32 n_read, n_rows;
  double progress_from, progress_to;
};

static guint64
number(sqlite3_value *value)
{
  return sqlite3_value_int64(value);
}

static gint64
number_or_unknown(sqlite3_value *value)
{
  return sqlite3_value_type(value) == SQLITE_NULL ? -1 : MAX(sqlite3_value_int64(value), -1);
}

static char *
copy_text(Loader *loader, sqlite3_value *value)
{
  const char *bytes = (const char *)sqlite3_value_text(value);

  loader->text_bytes += sqlite3_value_bytes(value);
  return bytes ? g_utf8_make_valid(bytes, -1) : NULL;
}

static const char *
text(Loader *loader, sqlite3_value *value)
{
  g_autofree char *valid = copy_text(loader, value);

  return valid ? g_string_chunk_insert_const(loader->profile->strings, valid) : NULL;
}

static gboolean
read_meta(Loader *loader, guint32 id, sqlite3_value **row)
{
  const char *key = text(loader, row[0]), *value = text(loader, row[1]);

  if (key && value)
    g_hash_table_insert(loader->profile->meta, (gpointer)key, (gpointer)value);
  return key && value;
}

static gboolean
read_note(Loader *loader, guint32 id, sqlite3_value **row)
{
  const char *note = text(loader, row[1]);

  g_ptr_array_add(loader->profile->notes, (gpointer)note);
  return note != NULL;
}

static gboolean
read_event(Loader *loader, guint32 id, sqlite3_value **row)
{
  FwEvent *event = g_new(FwEvent, 1);

  *event = (FwEvent){
      .index = id - 1,
      .name = copy_text(loader, row[1]),
      .unit = copy_text(loader, row[2]),
      .scale = sqlite3_value_double(row[3]),
      .filter = copy_text(loader, row[4]),
      .kernel_filter = copy_text(loader, row[5]),
      .cpus = copy_text(loader, row[6]),
      .addr_source = copy_text(loader, row[7]),
      .call_graph = copy_text(loader, row[8]),
      .frequency = number(row[9]),
      .period = number(row[10]),
      /* The kept samples are counted as they are read. */
      .counts = {.filtered = number(row[11]),
                 .filtered_in_kernel = number(row[12]),
                 .lost = number(row[14])},
      .throttled = number(row[15]),
      .has_count = sqlite3_value_type(row[16]) != SQLITE_NULL,
      .count = number(row[16]),
      .time_enabled = number(row[17]),
      .time_running = number(row[18]),
  };
  g_ptr_array_add(loader->profile->events, event);
  return event->name && id <= MAX_EVENTS && isfinite(event->scale) && event->scale > 0;
}

static gboolean
read_watch(Loader *loader, guint32 id, sqlite3_value **row)
{
  GPtrArray *events = loader->profile->events;
  FwWatch *watch = number(row[0]) - 1 < events->len
                       ? &((FwEvent *)events->pdata[number(row[0]) - 1])->watch
                       : NULL;

  if (!watch || watch->access || number(row[1]) - 1 >= FW_ACCESS_EXECUTE ||
      number(row[4]) > FW_VALUE_REAL)
    return FALSE;
  *watch = (FwWatch){number(row[1]),           number(row[2]), number(row[3]),
                     number(row[4]),           number(row[5]), copy_text(loader, row[6]),
                     copy_text(loader, row[7])};
  return TRUE;
}

static gboolean
read_task(Loader *loader, guint32 id, sqlite3_value **row)
{
  loader->profile->tasks[id] = (FwTask){number_or_unknown(row[1]),
                                        number_or_unknown(row[2]),
                                        number_or_unknown(row[3]),
                                        number_or_unknown(row[4]),
                                        text(loader, row[5]),
                                        text(loader, row[6]),
                                        id};
  return TRUE;
}

static gboolean
read_dso(Loader *loader, guint32 id, sqlite3_value **row)
{
  FwDso *dso = &loader->profile->dsos[id];

  *dso = (FwDso){
      text(loader, row[1]), text(loader, row[2]), text(loader, row[3]), number(row[4]) != 0, id,
      number(row[5]) != 0};
  return dso->name && dso->path;
}

static gboolean
read_symbol(Loader *loader, guint32 id, sqlite3_value **row)
{
  FwProfile *profile = loader->profile;
  guint64 dso = number(row[2]);

  if (dso >= profile->n_dsos)
    return FALSE;
  profile->symbols[id] =
      (FwSymbol){text(loader, row[1]), dso ? &profile->dsos[dso] : NULL, number(row[3]) != 0, id};
  return profile->symbols[id].name != NULL;
}

static gboolean
read_file(Loader *loader, guint32 id, sqlite3_value **row)
{
  loader->files[id] = text(loader, row[1]);
  return TRUE;
}

static gboolean
read_frame(Loader *loader, guint32 id, sqlite3_value **row)
{
  FwProfile *profile = loader->profile;
  guint64 symbol = number(row[1]), file = number(row[3]);

  if (symbol == 0 || symbol >= profile->n_symbols || file >= loader->n_files)
    return FALSE;
  profile->fields |= file ? FW_BIT(FILE) | FW_BIT(LINE) : 0;
  profile->frames[id] =
      (FwFrame){&profile->symbols[symbol], number(row[2]), loader->files[file], number(row[4]), id,
                number(row[5]) != 0};
  return TRUE;
}

static gboolean
read_stack(Loader *loader, guint32 id, sqlite3_value **row)
{
  guint64 parent = number(row[1]), frame = number(row[2]);

  loader->profile->stacks[id] = (FwStack){parent, frame};
  return parent < id && frame != 0 && frame < loader->profile->n_frames;
}

static gboolean
read_data(Loader *loader, guint32 id, sqlite3_value **row)
{
  FwData *data = &loader->profile->data[id];

  *data = (FwData){text(loader, row[2]), text(loader, row[3]), text(loader, row[4]), number(row[5]),
                   number(row[6]),       number(row[7]),       number(row[1]),       id};
  return data->object && data->path && data->rest && number(row[1]) < FW_N_DATA_KINDS;
}

/* @row has a value for each of @slots. */
static inline void
read_slots(FwProfile *profile, guint32 sample, FwFields slots, sqlite3_value **row)
{
  for (; slots; slots &= slots - 1, row++) {
    guint slot = __builtin_ctzll(slots);
    int type = sqlite3_value_type(*row);

    if (type == SQLITE_NULL)
      continue;
    if (G_UNLIKELY(!profile->column[slot]))
      profile->column[slot] = g_new0(guint64, profile->n_samples);
    profile->column[slot][sample] =
        type == SQLITE_FLOAT ? fw_value_from_real(sqlite3_value_double(*row)) : number(*row);
    profile->present[sample] |= 1U << slot;
  }
  profile->fields |= profile->present[sample];
}

static gboolean
read_sample(Loader *loader, guint32 id, sqlite3_value **row)
{
  FwProfile *profile = loader->profile;
  guint64 event = number(row[1]) - 1, task = number(row[2]), stack = number(row[3]);

  if (event >= profile->events->len || task == 0 || task >= profile->n_tasks ||
      stack >= profile->n_stacks)
    return FALSE;
  profile->event[id - 1] = event;
  profile->task[id - 1] = task;
  profile->stack[id - 1] = stack;
  read_slots(profile, id - 1, FW_SAMPLE_SLOTS, row + 4);
  ((FwEvent *)profile->events->pdata[event])->counts.kept++;
  return TRUE;
}

static gboolean
read_detail(Loader *loader, guint32 id, sqlite3_value **row)
{
  FwProfile *profile = loader->profile;
  guint64 sample = number(row[0]) - 1, data = number(row[1]);

  if (sample >= profile->n_samples || data >= profile->n_data)
    return FALSE;
  read_slots(profile, sample, FW_DETAIL_SLOTS, row + 2);
  if (data)
    profile->datum[sample] = data;
  return !data || (profile->present[sample] & FW_BIT(ADDR));
}

static char *
list_columns(const char *first, FwFields slots)
{
  GString *list = g_string_new(first);

  for (; slots; slots &= slots - 1)
    g_string_append_printf(list, ", %s", fw_schema_column(__builtin_ctzll(slots)));
  return g_string_free(list, FALSE);
}

/* Rows arrive through an SQL aggregate, which is twice as fast as stepping a query. */
static void
on_row(sqlite3_context *context, int n_columns, sqlite3_value **row)
{
  Loader *loader = sqlite3_user_data(context);
  guint32 id = ++loader->n_read;

  if (id > loader->n_rows || (loader->has_ids && number(row[0]) != id) ||
      !loader->read_row(loader, id, row) || loader->text_bytes > loader->file_bytes) {
    g_autofree char *message = g_strdup_printf(_("row %u is not valid"), id);

    sqlite3_result_error(context, message, -1);
  } else if (id % 65536 == 0) {
    double fraction =
        loader->progress_from + (loader->progress_to - loader->progress_from) * id / loader->n_rows;

    if (!fw_progress_report(loader->progress, fraction, &loader->cancelled))
      sqlite3_result_error_code(context, SQLITE_INTERRUPT);
  }
}

static void
on_last_row(sqlite3_context *context)
{
}

static gboolean
fail_damaged(const Loader *loader, const char *table, const char *reason, GError **error)
{
  return fw_fail(
      error, FW_ERROR_FORMAT,
      _("“%s” is damaged (table %s: %s). Copy it again from its source, or make a new recording."),
      loader->path, table, reason);
}

/* Finds how many rows @table has, and so how long an array with a row 0 must be. */
static gboolean
measure(Loader *loader, const char *table, guint32 *length, GError **error)
{
  g_autofree char *sql = g_strdup_printf("SELECT count(*) FROM %s", table);
  g_autoptr(sqlite3_stmt) query = NULL;
  guint64 rows;

  if (sqlite3_prepare_v2(loader->db, sql, -1, &query, NULL) != SQLITE_OK ||
      sqlite3_step(query) != SQLITE_ROW)
    return fail_damaged(loader, table, sqlite3_errmsg(loader->db), error);
  rows = sqlite3_column_int64(query, 0);
  if (rows > loader->file_bytes / MIN_ROW_BYTES || rows >= G_MAXINT32)
    return fail_damaged(loader, table, _("it has too many rows"), error);
  *length = rows + 1;
  return TRUE;
}

static gboolean
read_table(Loader *loader, const char *table, const char *columns, guint32 length, RowFunc read_row,
           GError **error)
{
  g_autofree char *sql = g_strdup_printf("SELECT fw_load(%s) FROM %s NOT INDEXED", columns, table);

  if (length == 0 && !measure(loader, table, &length, error))
    return FALSE;
  loader->read_row = read_row;
  loader->has_ids = g_str_has_prefix(columns, "id,");
  loader->n_read = 0;
  loader->n_rows = length - 1;
  loader->progress_from = loader->progress_to;
  loader->progress_to = read_row == read_detail   ? 1
                        : read_row == read_sample ? 0.8
                        : read_row == read_stack  ? 0.3
                                                  : 0;
  if (sqlite3_exec(loader->db, sql, NULL, NULL, NULL) == SQLITE_OK)
    return loader->n_read == loader->n_rows ||
           fail_damaged(loader, table, _("rows are missing"), error);
  if (!loader->cancelled)
    return fail_damaged(loader, table, sqlite3_errmsg(loader->db), error);
  g_propagate_error(error, g_steal_pointer(&loader->cancelled));
  return FALSE;
}

static gboolean
read_tables(Loader *loader, GError **error)
{
  FwProfile *profile = loader->profile;
  g_autofree char *sample_columns =
      list_columns("id, event_id, task_id, stack_id", FW_SAMPLE_SLOTS);
  g_autofree char *detail_columns = list_columns("sample_id, data_id", FW_DETAIL_SLOTS);
  guint32 samples;

  if (!measure(loader, "data", &profile->n_data, error) ||
      !measure(loader, "task", &profile->n_tasks, error) ||
      !measure(loader, "dso", &profile->n_dsos, error) ||
      !measure(loader, "symbol", &profile->n_symbols, error) ||
      !measure(loader, "source_file", &loader->n_files, error) ||
      !measure(loader, "frame", &profile->n_frames, error) ||
      !measure(loader, "stack", &profile->n_stacks, error) ||
      !measure(loader, "sample", &samples, error))
    return FALSE;
  profile->tasks = g_new0(FwTask, profile->n_tasks);
  profile->dsos = g_new0(FwDso, profile->n_dsos);
  profile->symbols = g_new0(FwSymbol, profile->n_symbols);
  loader->files = g_new0(const char *, loader->n_files);
  profile->frames = g_new0(FwFrame, profile->n_frames);
  profile->stacks = g_new0(FwStack, profile->n_stacks);
  profile->n_samples = samples - 1;
  profile->event = g_new(guint16, samples);
  profile->task = g_new(guint32, samples);
  profile->stack = g_new(guint32, samples);
  profile->present = g_new0(guint32, samples);
  profile->data = g_new0(FwData, profile->n_data);
  profile->datum = profile->n_data > 1 ? g_new0(guint32, samples) : NULL;
  return read_table(loader, "meta", "key, value", 0, read_meta, error) &&
         read_table(loader, "note", "id, text", 0, read_note, error) &&
         read_table(loader, "event", FW_EVENT_COLUMNS, 0, read_event, error) &&
         (profile->events->len > 0 ||
          fail_damaged(loader, "event", _("rows are missing"), error)) &&
         read_table(loader, "watch",
                    "event_id, access, address, length, value_type, value_bytes, object, labels", 0,
                    read_watch, error) &&
         read_table(loader, "task", "id, pid, tid, uid, gid, comm, cgroup", profile->n_tasks,
                    read_task, error) &&
         read_table(loader, "dso", "id, name, path, build_id, is_kernel, was_read", profile->n_dsos,
                    read_dso, error) &&
         read_table(loader, "symbol", "id, name, dso_id, is_named", profile->n_symbols, read_symbol,
                    error) &&
         read_table(loader, "source_file", "id, path", loader->n_files, read_file, error) &&
         read_table(loader, "frame", "id, symbol_id, address, file_id, line, inlined",
                    profile->n_frames, read_frame, error) &&
         read_table(loader, "stack", "id, parent_id, frame_id", profile->n_stacks, read_stack,
                    error) &&
         read_table(loader, "data", "id, kind, object, path, rest, base, stride, size",
                    profile->n_data, read_data, error) &&
         read_table(loader, "sample", sample_columns, samples, read_sample, error) &&
         read_table(loader, "detail", detail_columns, 0, read_detail, error);
}

/* Works out what the samples have, and when they begin and end. */
static void
survey(FwProfile *profile)
{
  const char *start = fw_profile_meta(profile, FW_META_START),
             *end = fw_profile_meta(profile, FW_META_END);
  guint64 first = G_MAXUINT64, last = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (profile->present[i] & FW_BIT(TIME)) {
      first = MIN(first, profile->column[FW_FIELD_TIME][i]);
      last = MAX(last, profile->column[FW_FIELD_TIME][i]);
    }
  }
  profile->start_ns = start ? g_ascii_strtoull(start, NULL, 10) : MIN(first, last);
  profile->end_ns = MAX(MAX(end ? g_ascii_strtoull(end, NULL, 10) : 0, last), profile->start_ns);

  profile->fields |=
      FW_BIT(EVENT) | (profile->datum ? FW_BIT(DATA_OBJECT) : 0) |
      (profile->n_stacks > 1 ? FW_FIELDS_OF_STACK & ~(FW_BIT(FILE) | FW_BIT(LINE)) : 0) |
      (profile->fields & FW_BIT(DATA_SRC) ? FW_FIELDS_MEM : 0);
  for (guint32 i = 1; i < profile->n_tasks; i++) {
    const FwTask *task = &profile->tasks[i];

    profile->fields |= (task->pid >= 0 ? FW_BIT(PID) : 0) | (task->tid >= 0 ? FW_BIT(TID) : 0) |
                       (task->uid >= 0 ? FW_FIELDS_IDENTITY : 0) | (task->comm ? FW_BIT(COMM) : 0) |
                       (task->cgroup ? FW_BIT(CGROUP) : 0);
  }
}

static guint64
size_of(const char *path, const char *suffix)
{
  g_autofree char *name = g_strconcat(path, suffix, NULL);
  struct stat info;

  return stat(name, &info) == 0 ? info.st_size : 0;
}

FwProfile *
fw_session_load(const char *path, const FwProgress *progress, GError **error)
{
  g_autoptr(sqlite3) db = fw_schema_open(path, error);
  g_autoptr(FwProfile) profile = fw_profile_new();
  Loader loader = {.path = path, .db = db, .profile = profile, .progress = progress};
  gboolean loaded;

  if (!db)
    return NULL;
  loader.file_bytes = size_of(path, "") + size_of(sqlite3_db_filename(db, "main"), "-wal");
  sqlite3_create_function(db, "fw_load", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &loader, NULL, on_row,
                          on_last_row);
  loaded = read_tables(&loader, error);
  g_free(loader.files);
  if (!loaded)
    return NULL;
  survey(profile);
  return g_steal_pointer(&profile);
}
