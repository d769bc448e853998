#include "session/writer.h"

#include "session/store.h"

/* A batch is committed when it has this many samples, frames, frees or executions. The caller waits
 * while more than a few batches are not stored yet, which bounds the memory that they take. */
#define BATCH_SAMPLES 16384
#define BATCH_FRAMES 500000
#define BATCH_FREES 65536
#define BATCH_EXECUTIONS 4096
#define MAX_WAITING_BATCHES 4

#define RECENT_STACKS 4096

/* The sample that last brought the frames of a stack with a key. */
typedef struct {
  guint64 key;
  guint32 sample_id;
} RecentStack;

struct FwWriter {
  FwSink sink; /* first, so that a pointer to it is a pointer to the writer */
  GPtrArray *events;
  FwBatch *batch;
  GArray *frames; /* FwFrameUse, in the order of their ids */
  guint32 n_dsos, n_symbols, n_frames, n_tasks, n_types, n_data, n_samples, n_executions;
  guint32 n_resident_sizes, n_spans;
  guint32 n_committed_samples;
  RecentStack recent_stacks[RECENT_STACKS];

  FwStore *store;
  GThreadPool *thread;
  GMutex lock; /* guards what follows */
  GCond stored;
  guint waiting;            /* batches that are not stored yet */
  GError *error;            /* the first failure */
  GPtrArray *stored_events; /* of the last batch that was stored, or NULL */
};

static void
store_batch(gpointer task, gpointer data)
{
  FwWriter *writer = data;
  FwBatch *batch = task;
  g_autoptr(GPtrArray) events = g_ptr_array_ref(batch->events);
  g_autoptr(GError) error = NULL;

  fw_store_write(writer->store, batch, &error);
  fw_batch_free(batch);
  g_mutex_lock(&writer->lock);
  if (!error) {
    g_clear_pointer(&writer->stored_events, g_ptr_array_unref);
    writer->stored_events = g_steal_pointer(&events);
  }
  if (!writer->error)
    writer->error = g_steal_pointer(&error);
  writer->waiting--;
  g_cond_signal(&writer->stored);
  g_mutex_unlock(&writer->lock);
}

/* Waits until at most @waiting batches are left, and reports any failure so far. */
static gboolean
wait_until(FwWriter *writer, guint waiting, GError **error)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);

  while (writer->waiting > waiting)
    g_cond_wait(&writer->stored, &writer->lock);
  if (writer->error)
    g_propagate_error(error, g_error_copy(writer->error));
  return !writer->error;
}

gboolean
fw_writer_commit(FwWriter *writer, GError **error)
{
  for (guint i = 0; i < writer->events->len; i++)
    g_ptr_array_add(writer->batch->events, fw_event_copy(writer->events->pdata[i]));
  g_mutex_lock(&writer->lock);
  writer->waiting++;
  g_mutex_unlock(&writer->lock);
  g_thread_pool_push(writer->thread, writer->batch, NULL);
  writer->batch = fw_batch_new();
  writer->n_committed_samples = writer->n_samples;
  return wait_until(writer, MAX_WAITING_BATCHES, error);
}

gboolean
fw_writer_check(FwWriter *writer, GError **error)
{
  return wait_until(writer, G_MAXUINT, error);
}

gboolean
fw_writer_sync(FwWriter *writer, GError **error)
{
  return wait_until(writer, 0, error);
}

gboolean
fw_writer_begin(FwWriter *writer, GError **error)
{
  return fw_writer_commit(writer, error) && fw_writer_sync(writer, error) &&
         fw_store_fold_log(writer->store, error);
}

void
fw_writer_list_stored_events(FwWriter *writer, GPtrArray *events)
{
  fw_writer_sync(writer, NULL);
  g_ptr_array_set_size(events, 0);
  for (guint i = 0; writer->stored_events && i < writer->stored_events->len; i++)
    g_ptr_array_add(events, fw_event_copy(writer->stored_events->pdata[i]));
}

/* Puts @object into the batch's @list of new ones. Returns its id, the next after @count. */
static guint32
add_new(GPtrArray *list, gpointer object, guint32 *count)
{
  g_ptr_array_add(list, object);
  *count += 1;
  return *count;
}

static void
ensure_symbol(FwWriter *writer, FwSymbol *symbol)
{
  if (symbol->dso && !symbol->dso->id)
    symbol->dso->id = add_new(writer->batch->dsos, symbol->dso, &writer->n_dsos);
  if (!symbol->id)
    symbol->id = add_new(writer->batch->symbols, symbol, &writer->n_symbols);
}

void
fw_writer_rename_frames(FwWriter *writer, const GPtrArray *frames)
{
  for (guint i = 0; i < frames->len; i++) {
    FwFrame *frame = frames->pdata[i];

    if (frame->id == 0)
      continue;
    ensure_symbol(writer, frame->symbol);
    g_ptr_array_add(writer->batch->frames, frame);
  }
}

static void
add_new_frame(FwWriter *writer, FwFrame *frame)
{
  ensure_symbol(writer, frame->symbol);
  frame->id = add_new(writer->batch->frames, frame, &writer->n_frames);
  g_array_append_val(writer->frames, ((FwFrameUse){.frame = frame}));
}

/* A sample has its leaf first, and the batch has the outermost frame first. */
static void
append_frames(FwWriter *writer, GArray *all, FwFrame *const *frames, guint n_frames)
{
  guint end = all->len + n_frames;
  guint32 *ids;

  g_array_set_size(all, end);
  ids = (guint32 *)all->data;
  for (guint depth = 0; depth < n_frames; depth++) {
    FwFrame *frame = frames[depth];

    if (G_UNLIKELY(!frame->id))
      add_new_frame(writer, frame);
    ids[end - 1 - depth] = frame->id;
  }
}

/* The index in the batch of a sample that is not committed. */
static guint
row_of(const FwWriter *writer, guint32 sample_id)
{
  return sample_id - writer->n_committed_samples - 1;
}

/* A batch has the frames of a stack with a key only once. */
static void
add_stack(FwWriter *writer, const FwSample *sample, FwSampleRow *row)
{
  RecentStack *recent = &writer->recent_stacks[sample->stack_key % RECENT_STACKS];

  if (sample->stack_key == 0 || recent->key != sample->stack_key ||
      recent->sample_id <= writer->n_committed_samples) {
    *recent = (RecentStack){.key = sample->stack_key, .sample_id = writer->n_samples};
    append_frames(writer, writer->batch->stack_frames, sample->frames, sample->n_frames);
    row->n_frames = sample->n_frames;
  }
  row->stack_row = row_of(writer, recent->sample_id);
  if (sample->n_frames > 0)
    g_array_index(writer->frames, FwFrameUse, sample->frames[0]->id - 1).n_samples++;
}

/* Copies the numbers of @slots into @packed, one after the other. */
static inline void
pack_slots(const FwValues *values, FwFields slots, guint64 *packed)
{
  for (guint i = 0; slots; i++)
    packed[i] = values->slot[fw_take_slot(&slots)];
}

/* @type may be NULL. */
static void
add_type_once(FwWriter *writer, FwType *type)
{
  if (!type || type->id)
    return;
  add_type_once(writer, type->element);
  for (guint32 i = 0; i < type->n_members; i++)
    add_type_once(writer, type->members[i].type);
  type->id = add_new(writer->batch->types, type, &writer->n_types);
}

static void
add_detail(FwWriter *writer, const FwSample *sample)
{
  FwData *data = sample->data;
  FwDetailRow row = {
      .sample_id = writer->n_samples,
      .n_waker_frames = sample->n_waker_frames + sample->n_free_frames,
      .has_real_values = sample->event->watch.type == FW_VALUE_REAL,
      .present = sample->values.present,
  };

  if (data) {
    if (!data->id) {
      add_type_once(writer, data->type);
      data->id = add_new(writer->batch->data, data, &writer->n_data);
    }
    row.data_id = data->id;
  }
  append_frames(writer, writer->batch->waker_frames, sample->waker_frames, sample->n_waker_frames);
  /* No sample has both. */
  append_frames(writer, writer->batch->waker_frames, sample->free_frames, sample->n_free_frames);
  pack_slots(&sample->values, FW_DETAIL_SLOTS, row.values);
  g_array_append_val(writer->batch->details, row);
}

static void
add_sample(FwSink *sink, const FwSample *sample)
{
  FwWriter *writer = (FwWriter *)sink;
  FwSampleRow row = {
      .event_id = sample->event->index + 1,
      .detail = writer->batch->details->len,
      .present = sample->values.present,
  };

  if (!sample->task->id)
    sample->task->id = add_new(writer->batch->tasks, sample->task, &writer->n_tasks);
  row.task_id = sample->task->id;
  pack_slots(&sample->values, FW_SAMPLE_SLOTS, row.values);
  writer->n_samples++;
  add_stack(writer, sample, &row);
  g_array_append_val(writer->batch->samples, row);

  if (sample->values.present & FW_DETAIL_SLOTS)
    add_detail(writer, sample);
  sample->event->counts.kept++;

  /* A failure is remembered, and the caller's next commit or check reports it. */
  if (writer->batch->samples->len >= BATCH_SAMPLES ||
      writer->batch->stack_frames->len + writer->batch->waker_frames->len >= BATCH_FRAMES)
    fw_writer_commit(writer, NULL);
}

/* A block has a size, and so a row of details. Its number is its sample's id. */
static guint32
add_block(FwSink *sink, const FwSample *sample)
{
  add_sample(sink, sample);
  return ((FwWriter *)sink)->n_samples;
}

static void
free_block(FwSink *sink, guint32 sample_id, guint64 time)
{
  FwWriter *writer = (FwWriter *)sink;
  FwBatch *batch = writer->batch;

  if (sample_id > writer->n_committed_samples) {
    guint index = g_array_index(batch->samples, FwSampleRow, row_of(writer, sample_id)).detail;
    FwDetailRow *detail = &g_array_index(batch->details, FwDetailRow, index);

    detail->present |= FW_BIT(FREED);
    detail->values[fw_detail_position(FW_FIELD_FREED)] = time;
    return;
  }
  g_array_append_val(batch->frees, ((FwFreeRow){.sample_id = sample_id, .time = time}));
  if (batch->frees->len >= BATCH_FREES)
    fw_writer_commit(writer, NULL);
}

FwWriter *
fw_writer_new(const char *path, gboolean is_live, GError **error)
{
  FwStore *store = fw_store_new(path, is_live, error);
  FwWriter *writer;

  if (!store)
    return NULL;
  writer = g_new0(FwWriter, 1);
  writer->sink = (FwSink){.add = add_sample, .add_block = add_block, .free_block = free_block};
  writer->events = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_free);
  writer->batch = fw_batch_new();
  writer->frames = g_array_new(FALSE, FALSE, sizeof(FwFrameUse));

  writer->store = store;
  g_mutex_init(&writer->lock);
  g_cond_init(&writer->stored);
  writer->thread = g_thread_pool_new(store_batch, writer, 1, TRUE, NULL);
  fw_writer_set_meta(writer, FW_META_STATE, "recording");
  fw_writer_set_meta(writer, FW_META_VERSION, "%s", FW_VERSION);
  return writer;
}

void
fw_writer_free(FwWriter *writer)
{
  g_thread_pool_free(writer->thread, FALSE, TRUE);
  fw_store_free(writer->store);
  fw_batch_free(writer->batch);
  g_ptr_array_unref(writer->events);
  g_array_unref(writer->frames);

  g_clear_pointer(&writer->stored_events, g_ptr_array_unref);
  g_clear_error(&writer->error);
  g_mutex_clear(&writer->lock);
  g_cond_clear(&writer->stored);
  g_free(writer);
}

FwSink *
fw_writer_sink(FwWriter *writer)
{
  return &writer->sink;
}

FwEvent *
fw_writer_copy_event(FwWriter *writer, const FwEvent *model)
{
  FwEvent *event = fw_event_copy(model);

  event->index = writer->events->len;
  event->counts.kept = 0;
  g_ptr_array_add(writer->events, event);
  return event;
}

FwEvent *
fw_writer_add_event(FwWriter *writer, const char *name)
{
  FwEvent *event = fw_event_new(writer->events->len, name);

  g_ptr_array_add(writer->events, event);
  return event;
}

static void G_GNUC_PRINTF(2, 0) add_text(GPtrArray *list, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf(format, args);

  g_ptr_array_add(list, g_utf8_make_valid(text, -1));
}

void
fw_writer_set_meta(FwWriter *writer, const char *key, const char *format, ...)
{
  va_list args;

  g_ptr_array_add(writer->batch->meta, g_strdup(key));
  va_start(args, format);
  add_text(writer->batch->meta, format, args);
  va_end(args);
}

void
fw_writer_add_note(FwWriter *writer, const char *format, ...)
{
  va_list args;

  va_start(args, format);
  add_text(writer->batch->notes, format, args);
  va_end(args);
}

static const char *
keep_text(FwBatch *batch, const char *text)
{
  return text ? g_string_chunk_insert_const(batch->strings, text) : NULL;
}

void
fw_writer_put_execution(gpointer writer, FwExecution *execution)
{
  FwWriter *self = writer;
  FwExecution row;

  if (!execution->id)
    execution->id = ++self->n_executions;
  row = *execution;
  row.name = keep_text(self->batch, execution->name);
  row.command = keep_text(self->batch, execution->command);
  g_array_append_val(self->batch->executions, row);
  if (self->batch->executions->len >= BATCH_EXECUTIONS)
    fw_writer_commit(self, NULL);
}

void
fw_writer_add_resident_size(FwWriter *writer, const FwResidentSize *size)
{
  FwResidentRow row = {.id = ++writer->n_resident_sizes, .size = *size};

  g_array_append_val(writer->batch->resident_sizes, row);
}

void
fw_writer_add_watch_span(FwWriter *writer, const FwWatchSpan *span)
{
  FwSpanRow row = {.id = ++writer->n_spans, .event_id = span->event + 1, .span = *span};

  g_array_append_val(writer->batch->spans, row);
}

const GArray *
fw_writer_frames(const FwWriter *writer)
{
  return writer->frames;
}

void
fw_writer_take_code(FwWriter *writer, FwCodeSet *code, gboolean is_omitted)
{
  writer->batch->code = code;
  fw_writer_set_meta(writer, FW_META_CODE, "%s", is_omitted ? "omitted" : "kept");
}

gboolean
fw_writer_finish(FwWriter *writer, GError **error)
{
  fw_writer_set_meta(writer, FW_META_STATE, "complete");
  if (!fw_writer_commit(writer, error) || !fw_writer_sync(writer, error))
    return FALSE;
  return fw_store_finish(writer->store, error);
}

void
fw_forget_row_ids(FwProfile *profile)
{
  for (guint32 id = 0; id < profile->n_dsos; id++)
    profile->dsos[id].id = 0;
  for (guint32 id = 0; id < profile->n_symbols; id++)
    profile->symbols[id].id = 0;
  for (guint32 id = 0; id < profile->n_frames; id++)
    profile->frames[id].id = 0;
  for (guint32 id = 0; id < profile->n_tasks; id++)
    profile->tasks[id].id = 0;
  for (guint32 id = 0; id < profile->n_data; id++)
    profile->data[id].id = 0;
  for (guint32 id = 0; id < profile->n_types; id++)
    profile->types[id].id = 0;
}
