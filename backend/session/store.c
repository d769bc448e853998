#include "session/store.h"

#include "base/int-map.h"
#include "base/output.h"
#include "session/inserter.h"
#include "session/schema.h"
#include "session/stack-set.h"

/* The most that a frame takes in an array of callers: ten digits and a comma. */
#define MAX_CALLER_BYTES 11

/* Finishing waits up to five seconds for readers to leave. */
#define FINISH_ATTEMPTS 250
#define FINISH_PAUSE_US 20000

#define SETTINGS "PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY"

/* The recorder's path has no links. If a link or another file has taken its place, that must stay
 * as it is. */
#define LIVE_FLAGS (SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOFOLLOW)

struct FwStore {
  char *path;
  FwInserter inserter;
  GHashTable *source_files; /* a path to its id */
  FwIntMap data_sources;    /* those that have a row */
  FwStackSet stacks;
  FwSampleBase base; /* of the last sample */
  guint32 n_samples, n_notes, n_members, n_functions;
};

/* Writes the JSON array of a new run's callers, the nearest first, so that it ends just before
 * @end. Returns its start. It is written backwards, because that is the order in which a number
 * yields its digits, and printf would take longer than SQLite takes to store the row. */
static char *
write_callers(const FwStackQuery *stack, char *end)
{
  char *at = end - 1;

  *at = ']';
  for (guint i = stack->n_known; i + 1 < stack->n_frames; i++) {
    if (i > stack->n_known)
      *--at = ',';
    for (guint32 rest = stack->frames[i]; rest > 0; rest /= 10)
      *--at = (char)('0' + rest % 10);
  }
  *--at = '[';
  return at;
}

static gboolean
has_new_frames(const FwStackQuery *stack)
{
  return stack->n_known < stack->n_frames;
}

typedef struct {
  const FwStackQuery *next;
  char
      *free_text; /* each array gets its own room, as SQLite reads them only after many are bound */
} NewRuns;

static void
bind_run(sqlite3_stmt *statement, int base, guint row, gpointer data)
{
  NewRuns *runs = data;
  const FwStackQuery *stack = runs->next;
  char *start, *end;

  while (!has_new_frames(stack))
    stack++;
  end = runs->free_text + (gsize)(stack->n_frames - stack->n_known) * MAX_CALLER_BYTES;
  start = write_callers(stack, end);
  runs->next = stack + 1;
  runs->free_text = end;

  sqlite3_bind_int64(statement, base + FW_STACK_ID, stack->id);
  sqlite3_bind_int64(statement, base + FW_STACK_PARENT, stack->parent);
  sqlite3_bind_int64(statement, base + FW_STACK_FRAME, stack->frames[stack->n_frames - 1]);
  sqlite3_bind_text(statement, base + FW_STACK_CALLERS, start, (int)(end - start), SQLITE_STATIC);
}

/* Gives each of @stacks its frames, which follow each other in @all_frames, and its id. Stores
 * those that are new. */
static void
write_stacks(FwStore *store, FwStackQuery *stacks, guint n_stacks, const GArray *all_frames)
{
  g_autofree char *text = g_malloc_n(all_frames->len, MAX_CALLER_BYTES);
  NewRuns runs = {.next = stacks, .free_text = text};
  const guint32 *frames = (const guint32 *)all_frames->data;
  guint n_runs = 0;

  /* Without any frames, @frames is NULL, which must not be added to. */
  if (all_frames->len == 0)
    return;
  for (guint i = 0; i < n_stacks; i++) {
    stacks[i].frames = frames;
    frames += stacks[i].n_frames;
  }
  fw_stack_set_intern(&store->stacks, stacks, n_stacks);
  for (guint i = 0; i < n_stacks; i++)
    if (has_new_frames(&stacks[i]))
      n_runs++;
  fw_inserter_put_many(&store->inserter, &fw_stack_table, 0, n_runs, bind_run, &runs);
}

typedef struct {
  const FwBatch *batch;
  const FwStackQuery *stacks;
} Samples;

static void
bind_sample(sqlite3_stmt *statement, int base, guint index, gpointer data)
{
  const Samples *samples = data;
  const FwSampleRow *row = &g_array_index(samples->batch->samples, FwSampleRow, index);
  const FwStackQuery *stack = &samples->stacks[row->stack_row];
  FwFields slots = FW_SAMPLE_SLOTS;

  sqlite3_bind_int64(statement, base + FW_SAMPLE_EVENT, row->event_id);
  sqlite3_bind_int64(statement, base + FW_SAMPLE_TASK, row->task_id);
  fw_bind_optional(statement, base + FW_SAMPLE_STACK, stack->n_frames > 0, stack->id);
  for (int i = 0; i < FW_N_SAMPLE_SLOTS; i++) {
    FwField slot = fw_take_slot(&slots);

    fw_bind_optional(statement, base + FW_SAMPLE_FIRST_SLOT + i, FW_HAS(row->present, slot),
                     row->values[i]);
  }
}

static guint64
sample_value(const FwSampleRow *row, FwField slot)
{
  FwFields lower_slots = (1ULL << slot) - 1;

  return FW_HAS(row->present, slot)
             ? row->values[__builtin_popcountll(FW_SAMPLE_SLOTS & lower_slots)]
             : 0;
}

/* Gives @row the values that are stored for it, and stores its base if that is new. */
static void
apply_base(FwStore *store, FwSampleRow *row)
{
  FwFields slots = FW_SAMPLE_SLOTS;

  if (store->n_samples % FW_BASE_SAMPLES == 0) {
    store->base = (FwSampleBase){
        .id = store->base.id + 1,
        .time = sample_value(row, FW_FIELD_TIME),
        .period = sample_value(row, FW_FIELD_PERIOD),
        .ip = sample_value(row, FW_FIELD_IP),
        .counter_id = sample_value(row, FW_FIELD_ID),
    };
    fw_inserter_put(&store->inserter, &fw_base_table, &store->base);
  }
  store->n_samples++;
  for (int i = 0; i < FW_N_SAMPLE_SLOTS; i++)
    row->values[i] ^= fw_base_value(&store->base, fw_take_slot(&slots));
}

static void
write_samples(FwStore *store, const FwBatch *batch)
{
  g_autofree FwStackQuery *stacks = g_new0(FwStackQuery, batch->samples->len + 1);
  Samples samples = {.batch = batch, .stacks = stacks};

  for (guint i = 0; i < batch->samples->len; i++) {
    FwSampleRow *row = &g_array_index(batch->samples, FwSampleRow, i);

    stacks[i].n_frames = row->n_frames;
    apply_base(store, row);
  }
  write_stacks(store, stacks, batch->samples->len, batch->stack_frames);
  fw_inserter_put_many(&store->inserter, &fw_sample_table, FW_SAMPLE_SLOTS, batch->samples->len,
                       bind_sample, &samples);
}

/* Only the slots that some row of the batch has are bound. */
typedef struct {
  const GArray *rows;
  const FwStackQuery *wakers; /* by row */
  int n_slots;
  FwField slots[FW_N_DETAIL_SLOTS];
  guint positions[FW_N_DETAIL_SLOTS];
} Details;

static void
bind_detail(sqlite3_stmt *statement, int base, guint index, gpointer data)
{
  const Details *details = data;
  const FwDetailRow *row = &g_array_index(details->rows, FwDetailRow, index);
  FwFields reals = row->has_real_values ? row->present & (FW_BIT(VALUE) | FW_BIT(OLD_VALUE)) : 0;

  sqlite3_bind_int64(statement, base + FW_DETAIL_SAMPLE, row->sample_id);
  fw_bind_optional(statement, base + FW_DETAIL_DATA, row->data_id != 0, row->data_id);
  fw_bind_optional(statement, base + FW_DETAIL_WAKER_STACK, row->n_waker_frames > 0,
                   details->wakers[index].id);
  for (int i = 0; i < details->n_slots; i++) {
    int parameter = base + FW_DETAIL_FIRST_SLOT + i;
    FwField slot = details->slots[i];
    guint64 value = row->values[details->positions[i]];

    if (FW_HAS(reals, slot))
      sqlite3_bind_double(statement, parameter, fw_value_to_real(FW_VALUE_REAL, value));
    else
      fw_bind_optional(statement, parameter, FW_HAS(row->present, slot), value);
  }
}

static void
write_data_source_once(FwStore *store, guint64 data_src)
{
  FwDataSourceRow row = {.data_src = data_src};

  if (fw_int_map_get(&store->data_sources, data_src))
    return;
  fw_int_map_intern(&store->data_sources, data_src, TRUE);
  row.mem_op = fw_data_src_word(data_src, FW_FIELD_MEM_OP);
  row.mem_lvl = fw_data_src_word(data_src, FW_FIELD_MEM_LVL);
  fw_inserter_put(&store->inserter, &fw_data_source_table, &row);
}

static void
write_details(FwStore *store, const FwBatch *batch)
{
  guint data_src_position = fw_detail_position(FW_FIELD_DATA_SRC);
  g_autofree FwStackQuery *wakers = g_new0(FwStackQuery, batch->details->len + 1);
  Details details = {.rows = batch->details, .wakers = wakers};
  FwFields used = 0;

  for (guint i = 0; i < batch->details->len; i++) {
    const FwDetailRow *row = &g_array_index(batch->details, FwDetailRow, i);

    wakers[i].n_frames = row->n_waker_frames;
    used |= row->present & FW_DETAIL_SLOTS;
    if (row->present & FW_BIT(DATA_SRC))
      write_data_source_once(store, row->values[data_src_position]);
  }
  write_stacks(store, wakers, batch->details->len, batch->waker_frames);
  for (FwField slot = 0; slot < FW_N_SLOTS; slot++) {
    if (FW_HAS(used, slot)) {
      details.slots[details.n_slots] = slot;
      details.positions[details.n_slots] = fw_detail_position(slot);
      details.n_slots++;
    }
  }
  fw_inserter_put_many(&store->inserter, &fw_detail_table, used, batch->details->len, bind_detail,
                       &details);
}

static int
compare_frees(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const FwFreeRow *)a)->sample_id, ((const FwFreeRow *)b)->sample_id);
}

/* In the order of the rows, each page of the file is visited once. */
static void
write_frees(FwStore *store, GArray *frees)
{
  g_array_sort(frees, compare_frees);
  for (guint i = 0; i < frees->len; i++) {
    const FwFreeRow *row = &g_array_index(frees, FwFreeRow, i);

    fw_inserter_set_freed(&store->inserter, row->sample_id, row->time);
  }
}

/* Returns the id of the source file @path, and stores it if it is new. */
static guint32
intern_source_file(FwStore *store, const char *path)
{
  FwSourceRow row = {
      .id = GPOINTER_TO_UINT(g_hash_table_lookup(store->source_files, path)),
      .path = path,
      .built_ns = -1,
  };

  if (row.id == 0) {
    row.id = g_hash_table_size(store->source_files) + 1;
    g_hash_table_insert(store->source_files, g_strdup(path), GUINT_TO_POINTER(row.id));
    fw_inserter_put(&store->inserter, &fw_source_file_table, &row);
  }
  return row.id;
}

static void
write_symbol(FwStore *store, const FwSymbol *symbol)
{
  FwSymbolRow row = {.symbol = *symbol, .dso_id = symbol->dso ? symbol->dso->id : 0};

  fw_inserter_put(&store->inserter, &fw_symbol_table, &row);
}

static void
write_frame(FwStore *store, const FwFrame *frame)
{
  FwFrameRow row = {.frame = *frame, .symbol_id = frame->symbol->id, .line = -1};

  if (frame->file) {
    row.file_id = intern_source_file(store, frame->file);
    row.line = frame->line;
  }
  fw_inserter_put(&store->inserter, &fw_frame_table, &row);
}

static void
write_type(FwStore *store, const FwType *type)
{
  FwTypeRow row = {.type = *type, .element_id = type->element ? type->element->id : 0};

  fw_inserter_put(&store->inserter, &fw_type_table, &row);
  for (guint32 i = 0; i < type->n_members; i++) {
    FwMemberRow member = {
        .member = type->members[i],
        .id = store->n_members + 1,
        .owner_id = type->id,
        .type_id = type->members[i].type->id,
    };

    fw_inserter_put(&store->inserter, &fw_member_table, &member);
    store->n_members++;
  }
}

static void
write_data(FwStore *store, const FwData *data)
{
  FwDataRow row = {.data = *data, .type_id = data->type ? data->type->id : 0};

  fw_inserter_put(&store->inserter, &fw_data_table, &row);
}

/* Stores what the samples refer to, apart from their stacks and events. */
static void
write_names(FwStore *store, const FwBatch *batch)
{
  for (guint i = 0; i < batch->dsos->len; i++)
    fw_inserter_put(&store->inserter, &fw_dso_table, batch->dsos->pdata[i]);
  for (guint i = 0; i < batch->symbols->len; i++)
    write_symbol(store, batch->symbols->pdata[i]);
  for (guint i = 0; i < batch->frames->len; i++)
    write_frame(store, batch->frames->pdata[i]);
  for (guint i = 0; i < batch->types->len; i++)
    write_type(store, batch->types->pdata[i]);
  for (guint i = 0; i < batch->data->len; i++)
    write_data(store, batch->data->pdata[i]);
  for (guint i = 0; i < batch->tasks->len; i++)
    fw_inserter_put(&store->inserter, &fw_task_table, batch->tasks->pdata[i]);
}

static void
write_stamp(gpointer path, gpointer value, gpointer data)
{
  FwStore *store = data;
  const FwSourceStamp *stamp = value;
  FwSourceRow row = {
      .id = intern_source_file(store, path),
      .path = path,
      .checksum = stamp->checksum,
      .built_ns = stamp->built_ns,
  };

  fw_inserter_put(&store->inserter, &fw_source_file_table, &row);
}

static void
write_code(FwStore *store, const FwCodeSet *set)
{
  for (guint i = 0; i < set->functions->len; i++) {
    const FwMachineCode *code = &g_array_index(set->functions, FwMachineCode, i);
    FwCodeRow row = {.code = *code, .id = store->n_functions + 1, .dso_id = code->dso->id};

    fw_inserter_put(&store->inserter, &fw_code_table, &row);
    store->n_functions++;
  }
  g_hash_table_foreach(set->sources, write_stamp, store);
}

static void
write_event(FwStore *store, const FwEvent *event)
{
  FwEventRow row = {
      .id = event->index + 1,
      .event = *event,
      .count = event->has_count ? (gint64)event->count : -1,
      .time_enabled = event->has_count ? (gint64)event->time_enabled : -1,
      .time_running = event->has_count ? (gint64)event->time_running : -1,
  };

  fw_inserter_put(&store->inserter, &fw_event_table, &row);
  if (event->watch.access)
    fw_inserter_put(&store->inserter, &fw_watch_table,
                    &(FwWatchRow){.event_id = row.id, .watch = event->watch});
}

static void
write_meta_and_notes(FwStore *store, const FwBatch *batch)
{
  for (guint i = 0; i < batch->meta->len; i += 2) {
    FwMetaRow row = {.key = batch->meta->pdata[i], .value = batch->meta->pdata[i + 1]};

    fw_inserter_put(&store->inserter, &fw_meta_table, &row);
  }
  for (guint i = 0; i < batch->notes->len; i++) {
    FwTextRow row = {.id = store->n_notes + 1, .text = batch->notes->pdata[i]};

    fw_inserter_put(&store->inserter, &fw_note_table, &row);
    store->n_notes++;
  }
}

static gboolean
check(const FwStore *store, GError **error)
{
  if (store->inserter.failed)
    return fw_fail_to_write(store->inserter.db, store->path, error);
  return TRUE;
}

gboolean
fw_store_write(FwStore *store, const FwBatch *batch, GError **error)
{
  fw_inserter_execute(&store->inserter, "BEGIN");
  write_names(store, batch);
  write_frees(store, batch->frees);
  write_samples(store, batch);
  write_details(store, batch);
  for (guint i = 0; i < batch->events->len; i++)
    write_event(store, batch->events->pdata[i]);
  for (guint i = 0; i < batch->executions->len; i++)
    fw_inserter_put(&store->inserter, &fw_execution_table,
                    &g_array_index(batch->executions, FwExecution, i));
  for (guint i = 0; i < batch->resident_sizes->len; i++)
    fw_inserter_put(&store->inserter, &fw_resident_table,
                    &g_array_index(batch->resident_sizes, FwResidentRow, i));
  for (guint i = 0; i < batch->spans->len; i++)
    fw_inserter_put(&store->inserter, &fw_span_table, &g_array_index(batch->spans, FwSpanRow, i));
  if (batch->code)
    write_code(store, batch->code);
  write_meta_and_notes(store, batch);
  fw_inserter_execute(&store->inserter, "COMMIT");
  return check(store, error);
}

static gboolean
is_empty(sqlite3 *db)
{
  sqlite3_file *file = NULL;
  sqlite3_int64 size = -1;

  sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  return file && file->pMethods->xFileSize(file, &size) == SQLITE_OK && size == 0;
}

/* A write-ahead log has its index in a shared mapping, which a virtual machine's shared folder may
 * refuse. That shows only when it is first used. SQLite then keeps the index in memory, and other
 * programs cannot read the file until it is finished. */
static void
enter_wal_mode(FwStore *store)
{
  FwInserter *inserter = &store->inserter;

  fw_inserter_execute(inserter, "PRAGMA journal_mode = WAL");
  if (inserter->failed || fw_database_execute(inserter->db, "BEGIN IMMEDIATE; COMMIT"))
    return;
  g_clear_pointer(&inserter->db, sqlite3_close);
  fw_session_remove_companions(store->path);
  inserter->failed = fw_database_open(store->path, LIVE_FLAGS, &inserter->db) != SQLITE_OK;
  fw_inserter_execute(inserter, "PRAGMA locking_mode = EXCLUSIVE; " SETTINGS);
}

static gboolean
create_session(FwStore *store, gboolean is_live, GError **error)
{
  FwInserter *inserter = &store->inserter;
  int flags = is_live ? LIVE_FLAGS : SQLITE_OPEN_READWRITE;

  if (fw_database_open(store->path, flags, &inserter->db) != SQLITE_OK || !is_empty(inserter->db))
    return fw_fail_to_write(inserter->db, store->path, error);

  fw_inserter_execute(inserter, SETTINGS "; PRAGMA journal_mode = MEMORY");
  if (!check(store, error) || !fw_schema_update(inserter->db, store->path, error))
    return FALSE;
  if (is_live)
    enter_wal_mode(store);
  else
    fw_inserter_execute(inserter, "PRAGMA journal_mode = OFF");
  return check(store, error);
}

gboolean
fw_store_fold_log(FwStore *store, GError **error)
{
  fw_inserter_execute(&store->inserter, "PRAGMA wal_checkpoint(PASSIVE)");
  return check(store, error);
}

FwStore *
fw_store_new(const char *path, gboolean is_live, GError **error)
{
  FwStore *store = g_new0(FwStore, 1);

  store->path = g_strdup(path);
  store->source_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  fw_inserter_init(&store->inserter);
  if (!create_session(store, is_live, error)) {
    fw_store_free(store);
    return NULL;
  }
  return store;
}

/* SQLite's own timeout does not apply to leaving WAL mode, so this waits for readers itself. It
 * refuses a journal on disk for a file that was renamed or removed, and only the header changes. */
static int
leave_wal_mode(sqlite3 *db)
{
  for (int attempt = 1;; attempt++) {
    int status = sqlite3_exec(db, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);

    if (status != SQLITE_BUSY || attempt == FINISH_ATTEMPTS)
      return status;
    g_usleep(FINISH_PAUSE_US);
  }
}

/* SQLite would remove the log under the file's first name, which another recording may have now. */
static gboolean
has_lost_its_name(const FwStore *store)
{
  g_autofree char *log = g_strconcat(store->path, "-wal", NULL);
  int has_moved = FALSE;

  sqlite3_file_control(store->inserter.db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  return has_moved && access(log, F_OK) == 0;
}

gboolean
fw_store_finish(FwStore *store, GError **error)
{
  FwInserter *inserter = &store->inserter;
  int status;

  fw_inserter_drop_statements(inserter);
  fw_inserter_execute(inserter, "PRAGMA synchronous = NORMAL");
  if (!check(store, error))
    return FALSE;
  status = has_lost_its_name(store) ? SQLITE_BUSY : leave_wal_mode(inserter->db);
  /* If it must stay in WAL mode, the session is whole only together with its log. */
  if (status == SQLITE_BUSY)
    fw_inserter_execute(inserter, "PRAGMA wal_checkpoint(PASSIVE)");
  else if (status != SQLITE_OK)
    inserter->failed = TRUE;
  return check(store, error);
}

void
fw_store_free(FwStore *store)
{
  fw_inserter_clear(&store->inserter);
  g_hash_table_unref(store->source_files);
  fw_stack_set_clear(&store->stacks);
  fw_int_map_clear(&store->data_sources);
  g_free(store->path);
  g_free(store);
}
