#include "session/store.h"

#include "base/int-map.h"
#include "session/stack-set.h"

/* Rows in one INSERT. Running a statement costs as much as storing a few rows. */
#define BULK_ROWS 64

struct FwStore {
  char *path;
  sqlite3 *db;
  GHashTable *statements; /* by their SQL */
  GHashTable *files;      /* a source file's path to its id */
  FwIntMap data_sources;
  FwStackSet stacks;
  gboolean failed;
};

FwBatch *
fw_batch_new(void)
{
  FwBatch batch = {
      .dsos = g_ptr_array_new(),
      .symbols = g_ptr_array_new(),
      .frames = g_ptr_array_new(),
      .tasks = g_ptr_array_new(),
      .data = g_ptr_array_new(),

      .stack_frames = g_array_new(FALSE, FALSE, sizeof(guint32)),
      .samples = g_array_new(FALSE, FALSE, sizeof(FwSampleRow)),
      .details = g_array_new(FALSE, FALSE, sizeof(FwDetailRow)),
      .events = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_free),
      .meta = g_ptr_array_new_with_free_func(g_free),
      .notes = g_ptr_array_new_with_free_func(g_free),
  };

  return g_memdup2(&batch, sizeof batch);
}

void
fw_batch_free(FwBatch *batch)
{
  GPtrArray *lists[] = {batch->dsos, batch->symbols, batch->frames, batch->tasks,
                        batch->data, batch->events,  batch->meta,   batch->notes};

  for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
    g_ptr_array_unref(lists[i]);

  g_array_unref(batch->stack_frames);
  g_array_unref(batch->samples);
  g_array_unref(batch->details);
  g_free(batch);
}

/* After a failure these do nothing, so that SQLite's error stays the first one. */
static void
execute(FwStore *store, const char *sql)
{
  store->failed = store->failed || sqlite3_exec(store->db, sql, NULL, NULL, NULL) != SQLITE_OK;
}

static sqlite3_stmt *
prepare(FwStore *store, const char *sql)
{
  sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);

  if (!statement && !store->failed) {
    store->failed = sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK;
    g_hash_table_insert(store->statements, g_strdup(sql), statement);
  }
  return store->failed ? NULL : statement;
}

static void
run(FwStore *store, sqlite3_stmt *statement)
{
  store->failed = sqlite3_step(statement) != SQLITE_DONE;
  sqlite3_reset(statement);
}

/* Each letter of @types stands for an argument: t for text, d for a double, i for a gint64, and n
 * for a gint64 that is NULL when negative. */
static void
insert(FwStore *store, const char *sql, const char *types, ...)
{
  sqlite3_stmt *statement = prepare(store, sql);
  va_list args;

  if (!statement)
    return;
  va_start(args, types);
  for (int i = 1; *types; i++, types++) {
    gint64 number = *types == 'i' || *types == 'n' ? va_arg(args, gint64) : 0;

    if (*types == 't')
      sqlite3_bind_text(statement, i, va_arg(args, const char *), -1, SQLITE_STATIC);
    else if (*types == 'd')
      sqlite3_bind_double(statement, i, va_arg(args, double));
    else if (*types == 'n' && number < 0)
      sqlite3_bind_null(statement, i);
    else
      sqlite3_bind_int64(statement, i, number);
  }
  va_end(args);
  run(store, statement);
}

/* Binds row @row from parameter @first on. It gets each row once, in order. */
typedef void (*BindFunc)(sqlite3_stmt *statement, int first, guint row, gpointer data);

static void
insert_bulk(FwStore *store, const char *into, int n_columns, guint n_rows, BindFunc bind,
            gpointer data)
{
  for (guint row = 0; row < n_rows && !store->failed;) {
    guint step = n_rows - row >= BULK_ROWS ? BULK_ROWS : 1;
    g_autoptr(GString) sql = g_string_new(NULL);
    sqlite3_stmt *statement;

    /* OR FAIL spares SQLite a journal for the statement; a failure ends the transaction anyway. */
    g_string_printf(sql, "INSERT OR FAIL INTO %s VALUES (?", into);
    for (guint i = 1; i < step * n_columns; i++)
      g_string_append(sql, i % n_columns ? ",?" : "),(?");
    statement = prepare(store, g_string_append_c(sql, ')')->str);
    for (; n_rows - row >= step && !store->failed; row += step) {
      for (guint i = 0; i < step; i++)
        bind(statement, 1 + (int)i * n_columns, row + i, data);
      run(store, statement);
    }
  }
}

/* A frame's id and a comma. */
#define ID_BYTES 11

typedef struct {
  const FwStackQuery *next;
  char *text; /* room for the next array */
} Stacks;

/* The array is written backwards, as digits are. printf would take longer than SQLite. */
static void
bind_stack(sqlite3_stmt *statement, int first, guint index, gpointer data)
{
  Stacks *stacks = data;
  const FwStackQuery *row = stacks->next;
  char *end, *start;

  while (row->n_known == row->n_frames)
    row++;
  stacks->next = row + 1;
  start = end = stacks->text += (gsize)(row->n_frames - row->n_known) * ID_BYTES;

  *--start = ']';
  for (guint i = row->n_known; i + 1 < row->n_frames; i++) {
    for (guint32 frame = row->frames[i]; frame; frame /= 10)
      *--start = (char)('0' + frame % 10);
    *--start = ',';
  }
  start -= row->n_frames - row->n_known == 1;
  *start = '[';
  sqlite3_bind_int64(statement, first, row->id);
  sqlite3_bind_int64(statement, first + 1, row->parent);
  sqlite3_bind_int64(statement, first + 2, row->frames[row->n_frames - 1]);
  sqlite3_bind_text(statement, first + 3, start, (int)(end - start), SQLITE_STATIC);
}

/* Returns each sample's. */
static FwStackQuery *
write_stacks(FwStore *store, const FwBatch *batch)
{
  FwStackQuery *queries = g_new(FwStackQuery, batch->samples->len + 1);
  g_autofree char *text = g_malloc_n(batch->stack_frames->len, ID_BYTES);
  guint n_new = 0;

  for (guint i = 0, first = 0; i < batch->samples->len; first += queries[i++].n_frames)
    queries[i] = (FwStackQuery){first ? &g_array_index(batch->stack_frames, guint32, first)
                                      : (guint32 *)batch->stack_frames->data,
                                g_array_index(batch->samples, FwSampleRow, i).n_frames};
  fw_stack_set_intern(&store->stacks, queries, batch->samples->len);
  for (guint i = 0; i < batch->samples->len; i++)
    n_new += queries[i].n_known < queries[i].n_frames;
  insert_bulk(store, "stack", 4, n_new, bind_stack, &(Stacks){queries, text});
  return queries;
}

typedef struct {
  const GArray *rows;
  const FwStackQuery *stacks; /* of samples */
  guint slots[FW_N_SLOTS];    /* those that some row has */
  int n_slots;
} Rows;

static void
bind_optional(sqlite3_stmt *statement, int index, gboolean is_set, guint64 number)
{
  if (is_set)
    sqlite3_bind_int64(statement, index, (gint64)number);
  else
    sqlite3_bind_null(statement, index);
}

static void
bind_sample(sqlite3_stmt *statement, int first, guint index, gpointer data)
{
  const Rows *rows = data;
  const FwSampleRow *row = &g_array_index(rows->rows, FwSampleRow, index);

  sqlite3_bind_int64(statement, first, row->event);
  sqlite3_bind_int64(statement, first + 1, row->task);
  bind_optional(statement, first + 2, row->n_frames != 0, rows->stacks[index].id);
  for (int i = 0; i < rows->n_slots; i++)
    bind_optional(statement, first + 3 + i, FW_HAS(row->present, rows->slots[i]),
                  row->slot[rows->slots[i]]);
}

static void
bind_detail(sqlite3_stmt *statement, int first, guint index, gpointer data)
{
  const Rows *rows = data;
  const FwDetailRow *row = &g_array_index(rows->rows, FwDetailRow, index);

  sqlite3_bind_int64(statement, first, row->sample);
  bind_optional(statement, first + 1, row->data != 0, row->data);
  for (int i = 0; i < rows->n_slots; i++) {
    guint slot = rows->slots[i];

    if (row->has_real_values &&
        FW_HAS(row->values.present & (FW_BIT(VALUE) | FW_BIT(OLD_VALUE)), slot))
      sqlite3_bind_double(statement, first + 2 + i,
                          fw_value_to_real(FW_VALUE_REAL, row->values.slot[slot]));
    else
      bind_optional(statement, first + 2 + i, FW_HAS(row->values.present, slot),
                    row->values.slot[slot]);
  }
}

/* @start has the table and the @n_fixed columns that come before those of @slots. */
static void
insert_slots(FwStore *store, const char *start, int n_fixed, FwFields slots, Rows rows,
             BindFunc bind)
{
  g_autoptr(GString) into = g_string_new(start);

  for (guint slot = 0; slot < FW_N_SLOTS; slot++) {
    if (FW_HAS(slots, slot)) {
      rows.slots[rows.n_slots++] = slot;
      g_string_append_printf(into, ", %s", fw_schema_column(slot));
    }
  }
  insert_bulk(store, g_string_append_c(into, ')')->str, n_fixed + rows.n_slots, rows.rows->len,
              bind, &rows);
}

static void
write_samples(FwStore *store, const FwBatch *batch)
{
  g_autofree FwStackQuery *stacks = write_stacks(store, batch);
  FwFields present = 0;

  for (guint i = 0; i < batch->details->len; i++) {
    const FwValues *values = &g_array_index(batch->details, FwDetailRow, i).values;
    guint64 source = values->slot[FW_FIELD_DATA_SRC];
    guint32 next = store->data_sources.used + 1;

    present |= values->present;
    if ((values->present & FW_BIT(DATA_SRC)) &&
        fw_int_map_intern(&store->data_sources, source, next) == next)
      insert(store, "INSERT INTO data_source VALUES (?, ?, ?)", "itt", source,
             fw_data_src_word(source, FW_FIELD_MEM_OP), fw_data_src_word(source, FW_FIELD_MEM_LVL));
  }
  insert_slots(store, "sample (event_id, task_id, stack_id", 3, FW_SAMPLE_SLOTS,
               (Rows){batch->samples, stacks}, bind_sample);
  insert_slots(store, "detail (sample_id, data_id", 2, present & FW_DETAIL_SLOTS,
               (Rows){batch->details}, bind_detail);
}

static gint64
file_id(FwStore *store, const char *path)
{
  guint id = path ? GPOINTER_TO_UINT(g_hash_table_lookup(store->files, path)) : 0;

  if (path && !id) {
    id = g_hash_table_size(store->files) + 1;
    g_hash_table_insert(store->files, g_strdup(path), GUINT_TO_POINTER(id));
    insert(store, "INSERT INTO source_file (path) VALUES (?)", "t", path);
  }
  return id ? (gint64)id : -1;
}

static void
write_names(FwStore *store, const FwBatch *batch)
{
  for (guint i = 0; i < batch->dsos->len; i++) {
    const FwDso *dso = batch->dsos->pdata[i];

    insert(store, "INSERT INTO dso VALUES (NULL, ?, ?, ?, ?, ?)", "tttii", dso->name, dso->path,
           dso->build_id, (gint64)dso->is_kernel, (gint64)dso->was_read);
  }
  for (guint i = 0; i < batch->symbols->len; i++) {
    const FwSymbol *symbol = batch->symbols->pdata[i];

    insert(store, "INSERT INTO symbol VALUES (NULL,?,?,?)", "tni", symbol->name,
           symbol->dso ? (gint64)symbol->dso->id : -1, (gint64)symbol->is_named);
  }
  for (guint i = 0; i < batch->frames->len; i++) {
    const FwFrame *frame = batch->frames->pdata[i];

    insert(store, "INSERT INTO frame VALUES (NULL, ?, ?, ?, ?, ?)", "iinni",
           (gint64)frame->symbol->id, frame->address, file_id(store, frame->file),
           frame->file ? (gint64)frame->line : -1, (gint64)frame->is_inlined);
  }
  for (guint i = 0; i < batch->data->len; i++) {
    const FwData *data = batch->data->pdata[i];

    insert(store, "INSERT INTO data VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", "itttiii",
           (gint64)data->kind, data->object, data->path, data->rest, data->base, data->stride,
           data->size);
  }
  for (guint i = 0; i < batch->tasks->len; i++) {
    const FwTask *task = batch->tasks->pdata[i];

    insert(store, "INSERT INTO task VALUES (NULL,?,?,?,?,?,?)", "nnnntt", task->pid, task->tid,
           task->uid, task->gid, task->comm, task->cgroup);
  }
}

static void
write_event(FwStore *store, const FwEvent *event)
{
  guint64 unknown = event->has_count ? 0 : G_MAXUINT64;
  const FwCounts *counts = &event->counts;
  const FwWatch *watch = &event->watch;

  if (watch->access)
    insert(store, "REPLACE INTO watch VALUES (?,?,?,?,?,?,?,?)", "iiiiiitt",
           (gint64)event->index + 1, (gint64)watch->access, watch->address, watch->length,
           (gint64)watch->type, (gint64)watch->value_bytes, watch->object, watch->labels);

  insert(store,
         "REPLACE INTO event (" FW_EVENT_COLUMNS ") VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
         "ittdtttttiiiiiiinnn", (gint64)event->index + 1, event->name, event->unit, event->scale,
         event->filter, event->kernel_filter, event->cpus, event->addr_source, event->call_graph,
         event->frequency, event->period, counts->filtered, counts->filtered_in_kernel,
         counts->kept, counts->lost, event->throttled, event->count | unknown,
         event->time_enabled | unknown, event->time_running | unknown);
}

gboolean
fw_store_write(FwStore *store, const FwBatch *batch, GError **error)
{
  execute(store, "BEGIN");
  write_names(store, batch);
  write_samples(store, batch);
  for (guint i = 0; i < batch->events->len; i++)
    write_event(store, batch->events->pdata[i]);
  for (guint i = 0; i < batch->meta->len; i += 2)
    insert(store, "INSERT INTO meta VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
           "tt", batch->meta->pdata[i], batch->meta->pdata[i + 1]);
  for (guint i = 0; i < batch->notes->len; i++)
    insert(store, "INSERT INTO note (text) VALUES (?)", "t", batch->notes->pdata[i]);
  execute(store, "COMMIT");
  return !store->failed || fw_fail_to_write(store->db, store->path, error);
}

static void
finalize(gpointer statement)
{
  sqlite3_finalize(statement);
}

static gboolean
is_empty(sqlite3 *db)
{
  sqlite3_file *file = NULL;
  sqlite3_int64 size = -1;

  sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  return file && file->pMethods->xFileSize(file, &size) == SQLITE_OK && size == 0;
}

FwStore *
fw_store_new(const char *path, gboolean is_live, GError **error)
{
  FwStore *store = g_new0(FwStore, 1);
  g_autofree char *identity = g_strdup_printf(
      "PRAGMA application_id = %d; PRAGMA user_version = %d", FW_APPLICATION_ID, FW_FORMAT_VERSION);

  store->path = g_strdup(path);
  store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
  store->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  /* The recorder's path has no links, and whatever else takes its place must stay as it is. */
  store->failed = fw_sqlite_open(path, SQLITE_OPEN_READWRITE | (is_live ? SQLITE_OPEN_NOFOLLOW : 0),
                                 &store->db) != SQLITE_OK ||
                  !is_empty(store->db);
  execute(store, "PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY; BEGIN");
  execute(store, identity);
  execute(store, fw_schema_sql());
  execute(store, "COMMIT");
  execute(store, is_live ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = OFF");
  if (store->failed) {
    fw_fail_to_write(store->db, path, error);
    g_clear_pointer(&store, fw_store_free);
  }
  return store;
}

gboolean
fw_store_finish(FwStore *store, GError **error)
{
  int status = SQLITE_BUSY;

  g_hash_table_remove_all(store->statements);
  execute(store, "PRAGMA synchronous = NORMAL");
  /* Leaving WAL mode does not wait for readers by itself. If one stays, the file is whole all the
   * same, and the last to close it removes the log. */
  for (int attempt = 0; !store->failed && status == SQLITE_BUSY && attempt < 250; attempt++) {
    g_usleep(attempt ? 20000 : 0);
    status = sqlite3_exec(store->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
  }
  if (status == SQLITE_BUSY)
    execute(store, "PRAGMA wal_checkpoint(PASSIVE)");
  else
    store->failed |= status != SQLITE_OK;
  return !store->failed || fw_fail_to_write(store->db, store->path, error);
}

void
fw_store_free(FwStore *store)
{
  g_hash_table_unref(store->statements);
  g_hash_table_unref(store->files);
  fw_stack_set_clear(&store->stacks);
  fw_int_map_clear(&store->data_sources);
  sqlite3_close_v2(store->db);
  g_free(store->path);
  g_free(store);
}
