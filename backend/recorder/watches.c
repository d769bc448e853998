/* A steered watchpoint's debug registers are inherited by every process of the command, and always
 * lag a little behind its pointers. So a trap is a hit only if its process is one that the watch is
 * meant for, and the pointers still have the values that the registers were aimed by. The records
 * come in time order, so both are known exactly for each trap.
 *
 * The kernel itself ends any other watchpoint at an exec. That is only noted here. */
#include "recorder/watches.h"

#include "recorder/watch-caveats.h"
#include "records/tracking.h"

/* The last write to one of the pointers that the client may not have seen. */
typedef struct {
  guint64 time; /* or 0 if there is none */
  guint64 value;
  gboolean has_value;
} Write;

typedef struct {
  const FwSource *source;
  FwEvent *event;
  FwStream *streams[FW_DEBUG_REGISTERS];
  FwHits *hits;
  char *own_caveat; /* the client's */

  guint32 pid;          /* the process that it was set in, or 0 */
  GHashTable *pids;     /* the set of that one and its forks, while they run the same program */
  GHashTable *children; /* those forks that have not ended */
  gboolean has_ended;   /* that process */
  gboolean is_replaced; /* its addresses are another library's now */

  FwAim aim;
  FwWatch current; /* as the aim has it, without texts */
  gboolean is_arming;
  Write writes[FW_MAX_POINTERS];
  FwSpanState moving; /* the worst kind that the present move has had */

  FwWatchSpan span;
  FwWatchTally tally;
} Watch;

struct FwWatches {
  FwObserver observer; /* first, so that a pointer to it is a pointer to this */
  FwWriter *writer;
  FwFilterSink *filter_sink;
  GPtrArray *all; /* Watch */
  guint64 start_ns, last_span_ns;
};

static gboolean
is_steered(const Watch *watch)
{
  return watch->source->spec->is_steered;
}

static Watch *
find_watch(const FwWatches *watches, guint event)
{
  for (guint i = 0; i < watches->all->len; i++) {
    Watch *watch = watches->all->pdata[i];

    if (watch->event->index == event)
      return watch;
  }
  return NULL;
}

/* Spans */

static void
enter_span(FwWatches *watches, Watch *watch, FwSpanState state, guint64 time)
{
  FwWatchSpan span = {
      .start_ns = MAX(time, watches->last_span_ns),
      .address = state == FW_SPAN_WATCHED ? watch->current.address : 0,
      .event = watch->event->index,
      .pid = watch->pid,
      .state = state,
  };

  if (state == watch->span.state && span.address == watch->span.address &&
      span.pid == watch->span.pid)
    return;
  watch->tally.ns[watch->span.state] += span.start_ns - watch->span.start_ns;
  watch->tally.n_spans[state]++;
  watch->span = span;
  watches->last_span_ns = span.start_ns;
  fw_writer_add_watch_span(watches->writer, &span);
}

static gboolean
has_stale_pointer(const Watch *watch)
{
  for (guint i = 0; i < watch->aim.n_pointers; i++) {
    const Write *write = &watch->writes[i];

    if (write->time != 0 && (!write->has_value || write->value != watch->aim.pointers[i].value))
      return TRUE;
  }
  return FALSE;
}

static void
update_span(FwWatches *watches, Watch *watch, guint64 time)
{
  if (watch->is_replaced) {
    enter_span(watches, watch, FW_SPAN_UNWATCHED, time);
  } else if (has_stale_pointer(watch) || (watch->is_arming && watch->moving != FW_SPAN_WATCHED)) {
    enter_span(watches, watch, watch->moving, time);
  } else if (!watch->is_arming) {
    watch->moving = FW_SPAN_WATCHED;
    enter_span(watches, watch, watch->aim.state, time);
  }
}

/* Aims and pointers */

static char *
copy_text(const char *text)
{
  return *text ? g_utf8_make_valid(text, -1) : NULL;
}

static void
set_shape(FwWatch *watch, const FwAimShape *shape)
{
  watch->access = shape->access;
  watch->type = shape->type;
  watch->value_bytes = shape->value_bytes;
  watch->n_pointers = shape->n_pointers;
  watch->length = shape->length;
}

/* The first program that has the name decides the event's type. */
static void
describe_event(FwWatches *watches, Watch *watch, const FwTypedAim *record)
{
  const char *labels = record->text;
  FwEvent *event = watch->event;

  g_free(watch->own_caveat);
  watch->own_caveat = copy_text(labels + strlen(labels) + 1);
  if (event->watch.length != 0 || record->aim.shape.length == 0 || !record->aim.shape.access)
    return;
  set_shape(&event->watch, &record->aim.shape);
  g_free(event->watch.labels);
  event->watch.labels = copy_text(labels);
  if (!fw_watch_has_values(&event->watch))
    g_clear_pointer(&event->addr_source, g_free);
  fw_filter_sink_replace(watches->filter_sink, event->index, watch->source->filter,
                         (FwBasis){.start_ns = watches->start_ns, .value_type = event->watch.type});
}

static void
pass_program(Watch *watch, const char *name)
{
  GPtrArray *passed = watch->tally.passed;

  watch->tally.n_passed++;
  if (passed->len < FW_MAX_LISTED_PROGRAMS &&
      !g_ptr_array_find_with_equal_func(passed, name, g_str_equal, NULL))
    g_ptr_array_add(passed, g_strdup(name));
}

static void
enter_process(Watch *watch, guint32 pid)
{
  if (g_hash_table_contains(watch->pids, GUINT_TO_POINTER(pid)) && pid == watch->pid)
    return;
  watch->pid = pid;
  g_hash_table_remove_all(watch->pids);
  g_hash_table_add(watch->pids, GUINT_TO_POINTER(pid));
  watch->has_ended = FALSE;
  g_clear_pointer(&watch->tally.ended_by, g_free);
  memset(watch->writes, 0, sizeof watch->writes);
}

static void
aim_decoder(Watch *watch, const FwAim *aim)
{
  guint n_parts = watch->source->spec->parts->len;

  set_shape(&watch->current, &aim->shape);
  watch->current.address = aim->address;
  if (watch->event->watch.address == 0)
    watch->event->watch.address = aim->address;
  fw_hits_move(watch->hits, &watch->current);
  if (aim->has_initial)
    fw_hits_set_initial(watch->hits, aim->pid, aim->initial);
  for (guint i = 0; i < n_parts; i++)
    watch->streams[i]->hits = fw_watch_has_values(&watch->current) ? watch->hits : NULL;
  /* The watched bytes have the last registers. */
  for (guint i = 0; i < aim->n_registers; i++) {
    watch->streams[n_parts - 1 - i]->attr.bp_addr = aim->registers[i].address;
    watch->streams[n_parts - 1 - i]->attr.bp_len = aim->registers[i].length;
  }
}

static void
begin_move(FwWatches *watches, Watch *watch, const FwTypedAim *record)
{
  const FwAim *aim = &record->aim;
  gboolean was_armed = watch->aim.n_pointers > 0 && aim->pid == watch->pid;

  if (record->text_bytes > 0) {
    describe_event(watches, watch, record);
    watch->is_replaced = FALSE;
  }
  if (aim->pid != 0)
    enter_process(watch, aim->pid);
  for (guint i = 0; i < FW_MAX_POINTERS; i++) {
    Write *write = &watch->writes[i];

    if (write->time < aim->read_ns || aim->pointers[i].address != watch->aim.pointers[i].address)
      *write = (Write){0};
  }
  /* No trap has shown the change, which the client found by looking. */
  if (was_armed && aim->n_pointers > 0 && watch->moving == FW_SPAN_WATCHED)
    watch->moving = aim->is_forced ? FW_SPAN_MOVING_HELD : FW_SPAN_MOVING;
  watch->aim = *aim;
  watch->is_arming = TRUE;
  aim_decoder(watch, aim);
}

static void
observe_aim(FwWatches *watches, const FwTypedAim *record)
{
  Watch *watch = find_watch(watches, record->aim.event);

  if (record->is_done) {
    watch->aim.state = record->aim.state;
    watch->is_arming = FALSE;
  } else {
    begin_move(watches, watch, record);
  }
  update_span(watches, watch, record->header.time);
}

static void
observe_pointer(FwWatches *watches, const FwTypedPointer *record)
{
  Watch *watch = find_watch(watches, record->event);

  for (guint i = 0; i < watch->aim.n_pointers; i++) {
    const FwAimPointer *pointer = &watch->aim.pointers[i];
    gboolean has_changed = !record->has_value || record->value != pointer->value;

    if (pointer->address != record->address)
      continue;
    watch->writes[i] = (Write){
        .time = record->header.time, .value = record->value, .has_value = record->has_value};
    if (has_changed)
      watch->moving = MAX(watch->moving, record->state);
  }
  update_span(watches, watch, record->header.time);
}

static void
observe_typed(FwObserver *observer, const FwTypedHeader *record)
{
  if (record->perf.type == FW_TYPED_AIM)
    observe_aim((FwWatches *)observer, (const FwTypedAim *)record);
  else if (record->perf.type == FW_TYPED_POINTER)
    observe_pointer((FwWatches *)observer, (const FwTypedPointer *)record);
}

static gboolean
is_aimed_at(const Watch *watch, guint64 address)
{
  for (guint i = 0; i < watch->aim.n_registers; i++)
    if (watch->aim.registers[i].address == address)
      return TRUE;
  return FALSE;
}

/* A pointer that is itself watched has changed by the time of its own hit. */
static gboolean
is_pointer(const Watch *watch, guint64 address)
{
  for (guint i = 0; i < watch->aim.n_pointers; i++)
    if (watch->aim.pointers[i].address == address)
      return TRUE;
  return FALSE;
}

static gboolean
admits(FwObserver *observer, const FwStream *stream, FwRawSample *raw)
{
  FwValues *values = &raw->values;
  guint64 address = values->slot[FW_FIELD_ADDR];
  const Watch *watch;

  if (stream->attr.type != PERF_TYPE_BREAKPOINT)
    return TRUE;
  watch = find_watch((FwWatches *)observer, stream->event->index);
  if (watch->is_replaced || !is_steered(watch))
    return !watch->is_replaced;
  if (!fw_watch_has_values(&watch->current))
    values->present &= ~FW_BIT(ADDR);
  return g_hash_table_contains(watch->pids, GUINT_TO_POINTER(values->slot[FW_FIELD_PID])) &&
         is_aimed_at(watch, address) && (!has_stale_pointer(watch) || is_pointer(watch, address));
}

/* Processes */

static void
observe_fork(Watch *watch, FwTaskChange fork)
{
  if (fork.pid == fork.parent_pid ||
      !g_hash_table_contains(watch->pids, GUINT_TO_POINTER(fork.parent_pid)))
    return;
  if (watch->current.n_pointers > 0) {
    watch->tally.n_forks++;
  } else {
    g_hash_table_add(watch->pids, GUINT_TO_POINTER(fork.pid));
    g_hash_table_add(watch->children, GUINT_TO_POINTER(fork.pid));
  }
}

static void
observe_exit(Watch *watch, FwTaskChange exit)
{
  g_hash_table_remove(watch->children, GUINT_TO_POINTER(exit.tid));
  if (exit.tid == watch->pid)
    watch->has_ended = TRUE;
}

/* No record tells of an unloaded library, and the next one usually takes its addresses at once. The
 * loader begins that one by mapping all of it from its start. */
static void
observe_mapping(FwWatches *watches, Watch *watch, FwRecord record, guint64 time)
{
  FwCursor body = fw_record_body(record);
  guint32 pid = (guint32)fw_cursor_u64(&body); /* the tid is in the upper half */
  guint64 start = fw_cursor_u64(&body);
  guint64 length = fw_cursor_u64(&body);
  guint64 offset = fw_cursor_u64(&body);
  guint64 device = fw_cursor_u64(&body);
  guint64 variable = is_steered(watch) ? watch->aim.address : watch->event->watch.address;

  if (watch->aim.n_pointers > 0)
    variable = watch->aim.pointers[0].address;
  if (pid != watch->pid || !watch->event->watch.object || device == 0 || offset != 0 ||
      variable - start >= length || !g_hash_table_contains(watch->pids, GUINT_TO_POINTER(pid)))
    return;
  watch->is_replaced = watch->tally.was_replaced = TRUE;
  enter_span(watches, watch, FW_SPAN_UNWATCHED, time);
}

static void
observe_exec(FwWatches *watches, Watch *watch, guint32 pid, const char *name, guint64 time)
{
  gboolean was_watched = g_hash_table_remove(watch->pids, GUINT_TO_POINTER(pid));

  g_hash_table_remove(watch->children, GUINT_TO_POINTER(pid));
  if (was_watched && pid == watch->pid) {
    watch->tally.ended_by = g_strdup(name);
    watch->aim = (FwAim){.state = is_steered(watch) ? FW_SPAN_ABSENT : FW_SPAN_UNWATCHED};
    enter_span(watches, watch, watch->aim.state, time);
  } else if (was_watched || !is_steered(watch)) {
    /* The client of a steered one looks into every other program itself. */
    pass_program(watch, name);
  }
}

static void
observe_record(FwObserver *observer, const FwStream *stream, FwRecord record)
{
  FwWatches *watches = (FwWatches *)observer;
  struct perf_event_header header = fw_record_header(record);
  gboolean is_exec = header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC);

  for (guint i = 0; i < watches->all->len; i++) {
    Watch *watch = watches->all->pdata[i];

    if (header.type == PERF_RECORD_FORK) {
      observe_fork(watch, fw_tracking_read_task(record));
    } else if (header.type == PERF_RECORD_EXIT) {
      observe_exit(watch, fw_tracking_read_task(record));
    } else if (header.type == PERF_RECORD_MMAP2) {
      observe_mapping(watches, watch, record, fw_layout_time(&stream->attr, record));
    } else if (is_exec && watch->source->per_task && !watch->source->attrs[0].enable_on_exec) {
      FwCursor body = fw_record_body(record);
      guint32 pid = (guint32)fw_cursor_u64(&body); /* the tid is in the upper half */
      g_autofree char *comm = fw_cursor_text(&body);
      g_autofree char *name = g_utf8_make_valid(comm, -1);

      observe_exec(watches, watch, pid, name, fw_layout_time(&stream->attr, record));
    }
  }
}

/* The set */

static void
free_watch(gpointer data)
{
  Watch *watch = data;

  g_hash_table_unref(watch->pids);
  g_hash_table_unref(watch->children);
  g_ptr_array_unref(watch->tally.passed);
  g_free(watch->tally.ended_by);
  g_free(watch->own_caveat);
  g_free(watch);
}

FwWatches *
fw_watches_new(FwDecoder *decoder, FwWriter *writer, FwFilterSink *filter_sink)
{
  FwWatches *watches = g_new(FwWatches, 1);

  *watches = (FwWatches){
      .observer = {.record = observe_record, .typed_record = observe_typed, .admits = admits},
      .writer = writer,
      .filter_sink = filter_sink,
      .all = g_ptr_array_new_with_free_func(free_watch),
  };
  fw_decoder_add_observer(decoder, &watches->observer);
  return watches;
}

void
fw_watches_free(FwWatches *watches)
{
  g_ptr_array_unref(watches->all);
  g_free(watches);
}

void
fw_watches_add(FwWatches *watches, const FwSource *source, FwEvent *event, FwStream *const *streams,
               guint32 pid)
{
  Watch *watch = g_new(Watch, 1);

  *watch = (Watch){
      .source = source,
      .event = event,
      .hits = streams[0]->hits,
      .own_caveat = g_strdup(source->spec->watch.caveat),
      .pids = g_hash_table_new(NULL, NULL),
      .children = g_hash_table_new(NULL, NULL),
      .aim.state = FW_SPAN_ABSENT,
      .tally.passed = g_ptr_array_new_null_terminated(1, g_free, TRUE),
  };
  for (guint i = 0; i < source->spec->parts->len; i++)
    watch->streams[i] = streams[i];
  if (is_steered(watch)) {
    event->watch.address = 0;
    event->watch.length = 0;
  } else {
    enter_process(watch, pid);
    watch->tally.n_spans[FW_SPAN_WATCHED] = 1;
  }
  g_ptr_array_add(watches->all, watch);
}

void
fw_watches_start(FwWatches *watches, guint64 start_ns)
{
  watches->start_ns = start_ns;
  for (guint i = 0; i < watches->all->len; i++) {
    Watch *watch = watches->all->pdata[i];

    watch->span.start_ns = start_ns;
    if (is_steered(watch))
      enter_span(watches, watch, FW_SPAN_ABSENT, start_ns);
  }
}

void
fw_watches_account(FwWatches *watches, guint64 now_ns)
{
  for (guint i = 0; i < watches->all->len; i++) {
    Watch *watch = watches->all->pdata[i];
    FwWatchTally tally = watch->tally;
    char **caveat = &watch->event->watch.caveat;

    tally.ns[watch->span.state] += now_ns - MIN(watch->span.start_ns, now_ns);
    tally.n_orphans = watch->has_ended ? g_hash_table_size(watch->children) : 0;
    g_free(*caveat);
    *caveat = g_strdup(watch->own_caveat);
    fw_watch_tally_describe(&tally, caveat);
  }
}
