#include "tests/support/script.h"

#include "model/profile.h"
#include "session/writer.h"

#include <math.h>
#include <stdlib.h>

#define MILLISECOND 1000000
#define MAX_DEPTH 64

#define FIRST_ADDRESS 0x1000
#define FIRST_LINE 10
#define FIRST_PID 100
#define LOCK_BYTES 64

/* A function with one frame. */
typedef struct {
  FwFrame frame;
  FwSymbol symbol;
} Function;

/* A table from names to things that need only g_free(). It owns both. */
static GHashTable *
new_name_table(void)
{
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Makes the function when it is first asked for. Each gets the next address and the next line. */
static FwFrame *
frame_named(GHashTable *functions, const char *name, FwDso *dso)
{
  Function *function = g_hash_table_lookup(functions, name);
  guint number = g_hash_table_size(functions);
  char *key;

  if (function)
    return &function->frame;

  key = g_strdup(name);
  function = g_new(Function, 1);
  function->symbol = (FwSymbol){
      .name = key,
      .dso = strcmp(name, FW_TRUNCATED) == 0 ? NULL : dso,
      .is_named = TRUE,
  };
  function->frame = (FwFrame){
      .symbol = &function->symbol,
      .address = FIRST_ADDRESS + number,
      .file = "/src/prog.c",
      .line = FIRST_LINE + number,
  };
  g_hash_table_insert(functions, key, function);
  return &function->frame;
}

/* A task whose user and group are not known. */
static FwTask
make_task(gint64 pid, gint64 tid, const char *comm)
{
  return (FwTask){.pid = pid, .tid = tid, .uid = -1, .gid = -1, .comm = comm};
}

/* Makes the thread when it is first asked for. All threads are in one process. */
static FwTask *
thread_named(GHashTable *threads, const char *name)
{
  FwTask *thread = g_hash_table_lookup(threads, name);
  char *key;

  if (thread)
    return thread;

  key = g_strdup(name);
  thread = g_new(FwTask, 1);
  *thread = make_task(FIRST_PID, FIRST_PID + g_hash_table_size(threads), key);
  g_hash_table_insert(threads, key, thread);
  return thread;
}

static FwWriter *
create_session(const char *path)
{
  FwWriter *writer;

  g_assert_true(g_file_set_contents(path, "", 0, NULL));
  writer = fw_writer_new(path, FALSE, NULL);
  g_assert_nonnull(writer);
  return writer;
}

static void
write_sample(FwWriter *writer, const FwSample *sample)
{
  FwSink *sink = fw_writer_sink(writer);

  sink->add(sink, sample);
}

/* What the lines of a script name. */
typedef struct {
  GHashTable *functions, *threads, *locks, *sites;
  FwDso dso;
} Cast;

static Cast
cast_new(void)
{
  return (Cast){
      .functions = new_name_table(),
      .threads = new_name_table(),
      .locks = new_name_table(),
      .sites = new_name_table(),
      .dso = {.name = "prog", .path = "/bin/prog"},
  };
}

static void
cast_clear(Cast *cast)
{
  g_hash_table_unref(cast->functions);
  g_hash_table_unref(cast->threads);
  g_hash_table_unref(cast->locks);
  g_hash_table_unref(cast->sites);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cast, cast_clear)

/* Reads "thread|root|…|leaf" into @frames, which start with the leaf. Returns the thread. */
static FwTask *
read_stack(Cast *cast, const char *text, FwFrame **frames, guint *n_frames)
{
  g_auto(GStrv) names = g_strsplit(text, "|", -1);

  *n_frames = g_strv_length(names) - 1;
  g_assert_cmpuint(*n_frames, <=, MAX_DEPTH);
  for (guint i = 0; i < *n_frames; i++)
    frames[i] = frame_named(cast->functions, names[*n_frames - i], &cast->dso);
  return thread_named(cast->threads, names[0]);
}

static FwEvent *
add_clock(FwWriter *writer)
{
  FwEvent *clock = fw_writer_add_event(writer, "cpu-clock");

  clock->unit = g_strdup("ns");
  clock->period = MILLISECOND;
  return clock;
}

/* Writes @count samples of the clock, from @time on. */
static void
write_ticks(FwWriter *writer, FwSample sample, guint64 time, guint64 count)
{
  fw_values_set(&sample.values, FW_FIELD_PERIOD, MILLISECOND);
  for (guint64 i = 0; i < count; i++) {
    fw_values_set(&sample.values, FW_FIELD_TIME, time + i * MILLISECOND);
    write_sample(writer, &sample);
  }
}

void
script_session(const char *path, const char *const *lines)
{
  g_auto(Cast) cast = cast_new();
  g_autoptr(FwWriter) writer = create_session(path);
  FwFrame *stack[MAX_DEPTH];
  FwSample sample = {.event = add_clock(writer), .frames = stack};
  guint64 time = 0;

  for (guint line = 0; lines[line]; line++) {
    char *space;
    gulong count = strtoul(lines[line], &space, 10);

    sample.task = read_stack(&cast, space + 1, stack, &sample.n_frames);
    write_ticks(writer, sample, time, count);
    time += count * MILLISECOND;
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}

static guint64
to_nanoseconds(double milliseconds)
{
  return (guint64)(milliseconds * MILLISECOND + 0.5);
}

/* Makes the variable when it is first asked for. */
static FwData *
lock_named(GHashTable *locks, const char *name)
{
  FwData *lock = g_hash_table_lookup(locks, name);
  char *key;

  if (lock)
    return lock;

  key = g_strdup(name);
  lock = g_new(FwData, 1);
  *lock = (FwData){
      .object = key,
      .path = "",
      .rest = "",
      .base = SCRIPT_FIRST_LOCK + (guint64)LOCK_BYTES * g_hash_table_size(locks),
      .size = LOCK_BYTES,
  };
  g_hash_table_insert(locks, key, lock);
  return lock;
}

static void
write_wait(FwWriter *writer, Cast *cast, FwSample sample, const ScriptSpan *span)
{
  FwFrame *waker_stack[MAX_DEPTH];
  FwValues *values = &sample.values;

  fw_values_set(values, FW_FIELD_TIME, to_nanoseconds(span->start));
  fw_values_set(values, FW_FIELD_DURATION, to_nanoseconds(span->length));
  fw_values_set(values, FW_FIELD_PERIOD, to_nanoseconds(MAX(span->period, span->length)));
  fw_values_set(values, FW_FIELD_WAIT_REASON, span->reason);
  fw_values_set(values, FW_FIELD_WAIT_CUT, span->cut);
  if (span->lock) {
    sample.data = lock_named(cast->locks, span->lock);
    fw_values_set(values, FW_FIELD_ADDR, sample.data->base);
  }
  if (span->waker) {
    FwTask *waker = read_stack(cast, span->waker, waker_stack, &sample.n_waker_frames);

    sample.waker_frames = waker_stack;
    fw_values_set(values, FW_FIELD_WAKER_TID, waker->tid);
  }
  write_sample(writer, &sample);
}

void
script_waits_session(const char *path, const ScriptSpan *spans)
{
  g_auto(Cast) cast = cast_new();
  g_autoptr(FwWriter) writer = create_session(path);
  FwEvent *clock = add_clock(writer);
  FwEvent *waits = fw_writer_add_event(writer, FW_WAITS);
  guint64 end = 0;

  waits->unit = g_strdup("ns");
  waits->period = FW_WAIT_ALWAYS_KEPT_NS;
  for (const ScriptSpan *span = spans; span->stack; span++) {
    FwFrame *stack[MAX_DEPTH];
    FwSample sample = {.event = span->reason ? waits : clock, .frames = stack};

    sample.task = read_stack(&cast, span->stack, stack, &sample.n_frames);
    if (span->reason)
      write_wait(writer, &cast, sample, span);
    else
      write_ticks(writer, sample, to_nanoseconds(span->start), (guint64)span->length);
    end = MAX(end, to_nanoseconds(span->start + span->length));
  }
  fw_writer_set_meta(writer, FW_META_START, "0");
  fw_writer_set_meta(writer, FW_META_END, "%" G_GUINT64_FORMAT, end);
  g_assert_true(fw_writer_finish(writer, NULL));
}

#define FIRST_BLOCK_ADDRESS 0x10000000
#define NEVER G_MAXUINT64

typedef struct {
  const ScriptBlocks *row;
  guint64 time, freed;
} Block;

static guint
pid_of(const ScriptBlocks *row)
{
  return row->pid ? row->pid : FIRST_PID;
}

static Block
nth_block(const ScriptBlocks *row, guint n)
{
  Block block = {.row = row, .time = to_nanoseconds(row->start + n * row->step), .freed = NEVER};

  if (row->lifetime > 0)
    block.freed = block.time + to_nanoseconds(row->lifetime);
  else if (row->freed > 0)
    block.freed = to_nanoseconds(row->freed);
  return block;
}

static gboolean
has_ended(const ScriptHeap *heap, guint pid, guint64 time)
{
  return pid == heap->ending_pid && time >= to_nanoseconds(heap->ending_at);
}

guint64
script_held_bytes(const ScriptHeap *heap, guint pid, guint64 time_ns)
{
  guint64 bytes = 0;

  for (const ScriptBlocks *row = heap->blocks; row->stack; row++) {
    if ((pid != 0 && pid != pid_of(row)) || has_ended(heap, pid_of(row), time_ns))
      continue;
    for (guint i = 0; i < MAX(row->count, 1); i++) {
      Block block = nth_block(row, i);

      if (block.time <= time_ns && time_ns < block.freed)
        bytes += row->size;
    }
  }
  return bytes;
}

static int
compare_blocks(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const Block *)a)->time, ((const Block *)b)->time);
}

static GArray *
list_blocks(const ScriptHeap *heap)
{
  GArray *blocks = g_array_new(FALSE, FALSE, sizeof(Block));

  for (const ScriptBlocks *row = heap->blocks; row->stack; row++) {
    for (guint i = 0; i < MAX(row->count, 1); i++) {
      Block block = nth_block(row, i);

      g_array_append_val(blocks, block);
    }
  }
  g_array_sort(blocks, compare_blocks);
  return blocks;
}

/* Makes the site when it is first asked for. */
static FwData *
site_of(Cast *cast, const FwSample *sample)
{
  g_autoptr(GString) name = g_string_new("heap: ");
  FwData *site;

  for (guint i = 0; i < sample->n_frames; i++)
    g_string_append_printf(name, "%s%s", i > 0 ? " < " : "", sample->frames[i]->symbol->name);
  site = g_hash_table_lookup(cast->sites, name->str);
  if (site)
    return site;
  site = g_new(FwData, 1);
  *site = (FwData){.object = g_strdup(name->str), .path = "", .rest = "", .kind = FW_DATA_BLOCK};
  g_hash_table_insert(cast->sites, (char *)site->object, site);
  return site;
}

static FwTask *
read_block_stack(Cast *cast, const ScriptBlocks *row, FwSample *sample)
{
  FwTask *task = read_stack(cast, row->stack, sample->frames, &sample->n_frames);

  if (pid_of(row) != FIRST_PID) {
    task->pid = row->pid;
    task->tid = row->pid;
  }
  return task;
}

static void
write_blocks(FwWriter *writer, Cast *cast, FwEvent *event, const ScriptHeap *heap)
{
  g_autoptr(GArray) blocks = list_blocks(heap);
  g_autoptr(GRand) random = g_rand_new_with_seed(heap->seed);
  guint64 address = FIRST_BLOCK_ADDRESS;

  for (guint i = 0; i < blocks->len; i++) {
    const Block *block = &g_array_index(blocks, Block, i);
    double size = (double)block->row->size;
    double chance = event->period > 1 ? 1 - exp(-size / (double)event->period) : 1;
    FwFrame *stack[MAX_DEPTH];
    FwSample sample = {.event = event, .frames = stack};

    if (g_rand_double(random) >= chance)
      continue;
    sample.task = read_block_stack(cast, block->row, &sample);
    sample.data = site_of(cast, &sample);
    fw_values_set(&sample.values, FW_FIELD_TIME, block->time);
    fw_values_set(&sample.values, FW_FIELD_PERIOD, llround(size / chance));
    fw_values_set(&sample.values, FW_FIELD_ADDR, address);
    fw_values_set(&sample.values, FW_FIELD_SIZE, block->row->size);
    if (block->freed != NEVER)
      fw_values_set(&sample.values, FW_FIELD_FREED, block->freed);
    write_sample(writer, &sample);
    address += block->row->size;
  }
}

static gboolean
is_first_of_process(const ScriptHeap *heap, const ScriptBlocks *row)
{
  for (const ScriptBlocks *earlier = heap->blocks; earlier < row; earlier++)
    if (pid_of(earlier) == pid_of(row))
      return FALSE;
  return TRUE;
}

static void
write_process(FwWriter *writer, const ScriptHeap *heap, const FwTask *task)
{
  FwExecution execution = {.pid = task->pid, .ppid = -1, .end_ns = -1, .name = task->comm};

  if (task->pid == heap->ending_pid)
    execution.end_ns = (gint64)to_nanoseconds(heap->ending_at);
  fw_writer_put_execution(writer, &execution);
}

static void
write_resident_sizes(FwWriter *writer, const ScriptHeap *heap, guint64 time)
{
  for (const ScriptBlocks *row = heap->blocks; row->stack; row++) {
    FwResidentSize size = {.time_ns = time, .pid = pid_of(row)};

    if (!is_first_of_process(heap, row) || has_ended(heap, size.pid, time))
      continue;
    size.bytes = SCRIPT_RESIDENT_BASE + script_held_bytes(heap, size.pid, time);
    fw_writer_add_resident_size(writer, &size);
  }
}

void
script_heap_session(const char *path, const ScriptHeap *heap)
{
  g_auto(Cast) cast = cast_new();
  g_autoptr(FwWriter) writer = create_session(path);
  FwEvent *clock = add_clock(writer);
  FwEvent *event = fw_writer_add_event(writer, FW_HEAP);
  guint64 end = to_nanoseconds(heap->length);

  event->unit = g_strdup(FW_HEAP_UNIT);
  event->period = MAX(heap->mean_bytes, FW_HEAP_EVERY_BLOCK);
  event->call_graph = g_strdup("dwarf");
  for (const ScriptBlocks *row = heap->blocks; row->stack; row++) {
    FwFrame *stack[MAX_DEPTH];
    FwSample sample = {.event = clock, .frames = stack};

    sample.task = read_block_stack(&cast, row, &sample);
    write_ticks(writer, sample, to_nanoseconds(row->start), 1);
    if (is_first_of_process(heap, row))
      write_process(writer, heap, sample.task);
  }
  write_blocks(writer, &cast, event, heap);
  for (guint64 time = 0; time <= end; time += to_nanoseconds(SCRIPT_RESIDENT_MS))
    write_resident_sizes(writer, heap, time);
  fw_writer_set_meta(writer, FW_META_START, "0");
  fw_writer_set_meta(writer, FW_META_END, "%" G_GUINT64_FORMAT, end);
  g_assert_true(fw_writer_finish(writer, NULL));
}

/* The memory session has four phases. Each runs other functions than the one before, and reaches
 * slower levels. Tests depend on the exact samples, and so on the order of the random draws. */

#define SEED 6
#define N_PHASES 4
#define SAMPLE_INTERVAL_NS 1000ULL

/* Parts of perf's data source word. */
#define SOURCE_LOAD 2
#define SOURCE_STORE 4
#define SOURCE_LEVEL_SHIFT 33
#define SOURCE_REMOTE (1ULL << 37)

/* From the fastest to the slowest, and then none. */
static const guint8 levels[] = {FW_LEVEL_L1, FW_LEVEL_LFB, FW_LEVEL_L2,
                                FW_LEVEL_L3, FW_LEVEL_RAM, FW_LEVEL_NA};

/* Where the accesses go. The last region has no data object. */
static const struct {
  guint64 start;
  guint64 size;
} regions[] = {
    {.start = 0x10000000, .size = 256 << 20},    /* table */
    {.start = 0x30000000, .size = 64},           /* config */
    {.start = 0x40000000, .size = 1 << 20},      /* [heap] */
    {.start = 0xffff888000000000, .size = 4096}, /* [kernel] */
    {.start = 0x7000000000, .size = 65536},
};

#define NO_REGION G_MAXUINT

/* More than half of the samples are in the first region, and a quarter have no address. */
static guint
draw_region(GRand *random)
{
  int region;

  if (g_rand_int_range(random, -4, 6) <= 0)
    return 0;
  region = g_rand_int_range(random, -4, 6);
  if (region < 0 || region >= (int)G_N_ELEMENTS(regions))
    return NO_REGION;
  return region;
}

/* An index into @levels, from @phase to @phase + 2. The last phase often has no level. */
static guint
draw_level(GRand *random, guint phase)
{
  const guint last = G_N_ELEMENTS(levels) - 1;

  if (phase + g_rand_int_range(random, 0, 3) >= last)
    return last;
  return phase + g_rand_int_range(random, 0, 3);
}

static guint64
data_source(gboolean is_store, guint8 level, gboolean is_remote)
{
  guint64 source = is_store ? SOURCE_STORE : SOURCE_LOAD;

  source |= (guint64)level << SOURCE_LEVEL_SHIFT;
  if (is_remote)
    source |= SOURCE_REMOTE;
  return source;
}

static FwEvent *
add_hardware_event(FwWriter *writer, const char *name)
{
  FwEvent *event = fw_writer_add_event(writer, name);

  event->addr_source = g_strdup("hardware");
  return event;
}

void
script_memory_session(const char *path, guint count)
{
  /* In each phase, one function loads and the next one stores. */
  static const char *const function_names[N_PHASES] = {"lookup", "scan", "update", "rehash"};
  g_autoptr(GHashTable) functions = new_name_table();
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  FwTask tasks[] = {
      make_task(100, 100, "server"),
      make_task(100, 101, "worker"),
      make_task(200, 200, "client"),
  };
  /* The object in each region. */
  FwData objects[] = {
      {.object = "table",
       .path = ".rows",
       .rest = ".key",
       .base = regions[0].start,
       .stride = 4096,
       .size = regions[0].size},
      {.object = "config", .path = ".limit", .rest = "", .size = regions[1].size},
      {.object = "[heap]", .path = "", .rest = "", .kind = FW_DATA_HEAP},
      {.object = "[kernel]", .path = "", .rest = "", .kind = FW_DATA_KERNEL},
  };
  FwDso dso = {.name = "synthetic", .path = "/bin/synthetic"};
  g_autoptr(FwWriter) writer = create_session(path);
  FwEvent *loads = add_hardware_event(writer, "loads");
  FwEvent *stores = add_hardware_event(writer, "stores");

  fw_writer_set_meta(writer, FW_META_TARGET, "Synthetic samples");

  for (guint i = 0; i < count; i++) {
    guint phase = (guint64)N_PHASES * i / count;
    guint region = draw_region(random);
    gboolean is_store = g_rand_int_range(random, 0, 4) == 0;
    guint level = draw_level(random, phase);
    guint task = g_rand_int_range(random, 0, G_N_ELEMENTS(tasks));
    guint function = is_store ? (phase + 1) % N_PHASES : phase;
    gboolean is_remote = levels[level] == FW_LEVEL_RAM && i % 3 == 0;
    guint64 latency = 0;
    FwFrame *stack[2];
    FwSample sample = {
        .event = is_store ? stores : loads,
        .task = &tasks[task],
        .frames = stack,
        .n_frames = G_N_ELEMENTS(stack),
    };

    stack[0] = frame_named(functions, function_names[function], &dso);
    stack[1] = frame_named(functions, "main", &dso);
    if (region < G_N_ELEMENTS(objects))
      sample.data = &objects[region];
    if (region != NO_REGION)
      fw_values_set(&sample.values, FW_FIELD_ADDR,
                    regions[region].start + g_rand_int(random) % regions[region].size);

    /* Each level takes twice as long as the one before. Stores have no latency. */
    if (!is_store)
      latency = g_rand_int_range(random, 4, 9) << level;

    fw_values_set(&sample.values, FW_FIELD_TIME, SAMPLE_INTERVAL_NS * i + SAMPLE_INTERVAL_NS / 2);
    fw_values_set(&sample.values, FW_FIELD_DATA_SRC,
                  data_source(is_store, levels[level], is_remote));
    fw_values_set(&sample.values, FW_FIELD_WEIGHT, latency);
    write_sample(writer, &sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}
