#include "tests/findings/scene.h"

#include "model/perf-abi.h"
#include "model/profile.h"
#include "session/writer.h"

#define NS_PER_MS 1000000ULL
#define RUN_MS 1000
#define MAX_DEPTH 8
#define FIRST_LINE 10
#define ARRAY_BYTES (1ULL << 28)
#define RECORD_BYTES 128
#define LEVEL_SHIFT 33

#define LIBRARY_PREFIX "libc:"
#define INLINED_PREFIX "inlined:"

typedef struct {
  FwFrame frame;
  FwSymbol symbol;
} Function;

/* What the samples point to. The writer gives each a number, so every session needs its own. */
typedef struct {
  FwWriter *writer;
  GHashTable *events, *functions; /* by name */
  FwDso program, library;
  FwTask threads[2];
  FwType word, padding, record, words, records;
  FwMember members[4];
  FwData arrays[4];
} Scene;

typedef struct {
  const Activity *activity;
  guint64 time;
} Moment;

static void
set_up_types(Scene *scene)
{
  FwType *types[] = {&scene->word, &scene->padding, &scene->record, &scene->words, &scene->records};

  scene->word = (FwType){.name = "long", .size = 8};
  scene->padding = (FwType){.name = "text", .size = 104};
  scene->members[0] = (FwMember){.name = "key", .type = &scene->word, .offset = 0, .size = 8};
  scene->members[1] = (FwMember){.name = "next", .type = &scene->word, .offset = 8, .size = 8};
  scene->members[2] =
      (FwMember){.name = "note", .type = &scene->padding, .offset = 16, .size = 104};
  scene->members[3] = (FwMember){.name = "flags", .type = &scene->word, .offset = 120, .size = 8};
  scene->record = (FwType){
      .name = "struct record",
      .kind = FW_TYPE_KIND_STRUCT,
      .size = RECORD_BYTES,
      .members = scene->members,
      .n_members = G_N_ELEMENTS(scene->members),
  };
  scene->words = (FwType){
      .name = "long[]", .kind = FW_TYPE_KIND_ARRAY, .size = ARRAY_BYTES, .element = &scene->word};
  scene->records = scene->words;
  scene->records.name = "struct record[]";
  scene->records.element = &scene->record;
  for (guint i = 0; i < G_N_ELEMENTS(types); i++)
    g_assert_true(fw_type_measure(types[i]));
}

static void
set_up_arrays(Scene *scene)
{
  static const char *const names[] = {"counters", "table", "orders", "users"};
  FwType *types[] = {&scene->words, &scene->words, &scene->records, &scene->records};

  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    scene->arrays[i] = (FwData){
        .object = names[i],
        .path = "",
        .rest = "",
        .base = (i + 1) * ARRAY_BYTES,
        .stride = types[i]->element->size,
        .size = ARRAY_BYTES,
        .type = types[i],
    };
  }
}

static FwEvent *
event_of(Scene *scene, const Activity *activity)
{
  const char *name = activity->event ? activity->event : "cpu-clock";
  FwEvent *event = g_hash_table_lookup(scene->events, name);

  if (event)
    return event;
  event = fw_writer_add_event(scene->writer, name);
  event->period = 1;
  event->call_graph = g_strdup("dwarf");
  if (strcmp(name, "cpu-clock") == 0) {
    event->unit = g_strdup("ns");
    event->addr_source = g_strdup("decoded");
  } else if (strcmp(name, "loads") == 0) {
    event->addr_source = g_strdup("hardware");
  } else if (strcmp(name, FW_SIMULATED) == 0) {
    event->addr_source = g_strdup(FW_SIMULATED);
  } else if (strcmp(name, "limit") == 0) {
    event->watch = (FwWatch){
        .access = FW_ACCESS_WRITE,
        .length = sizeof(int),
        .type = FW_VALUE_SIGNED,
        .value_bytes = sizeof(int),
        .object = g_strdup(name),
    };
  }
  g_hash_table_insert(scene->events, (gpointer)name, event);
  return event;
}

/* Each function has one line, the next that is free. */
static FwFrame *
frame_named(Scene *scene, const char *name)
{
  Function *function = g_hash_table_lookup(scene->functions, name);
  guint line = FIRST_LINE + g_hash_table_size(scene->functions);
  char *key;

  if (function)
    return &function->frame;
  key = g_strdup(name);
  function = g_new(Function, 1);
  function->symbol = (FwSymbol){.name = key, .dso = &scene->program, .is_named = name[0] != '['};
  function->frame =
      (FwFrame){.symbol = &function->symbol, .address = line, .file = "/src/prog.c", .line = line};
  if (strcmp(name, FW_TRUNCATED) == 0 || strcmp(name, FW_UNCERTAIN) == 0) {
    function->symbol.dso = NULL;
  } else if (g_str_has_prefix(name, LIBRARY_PREFIX)) {
    function->symbol.name += strlen(LIBRARY_PREFIX);
    function->symbol.dso = &scene->library;
  } else if (g_str_has_prefix(name, INLINED_PREFIX)) {
    function->symbol.name += strlen(INLINED_PREFIX);
    function->frame.is_inlined = TRUE;
  }
  g_hash_table_insert(scene->functions, key, function);
  return &function->frame;
}

static void
add_access(Scene *scene, const Activity *activity, GRand *random, FwSample *sample)
{
  guint64 source = activity->is_store ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;
  guint64 offset;

  for (guint i = 0; i < G_N_ELEMENTS(scene->arrays); i++)
    if (strcmp(scene->arrays[i].object, activity->object) == 0)
      sample->data = &scene->arrays[i];
  g_assert_nonnull(sample->data);

  offset = activity->offset +
           g_rand_int_range(random, 0, (int)MAX(activity->n_elements, 1)) * sample->data->stride;
  source |= (guint64)activity->level << LEVEL_SHIFT;
  if (activity->is_hitm)
    source |= PERF_MEM_S(SNOOP, HITM);
  fw_values_set(&sample->values, FW_FIELD_ADDR, sample->data->base + offset);
  fw_values_set(&sample->values, FW_FIELD_DATA_OFFSET, offset);
  fw_values_set(&sample->values, FW_FIELD_ACCESS_SIZE, scene->word.size);
  fw_values_set(&sample->values, FW_FIELD_DATA_SRC, source);
}

static void
add_sample(Scene *scene, const Moment *moment, GRand *random)
{
  const Activity *activity = moment->activity;
  g_auto(GStrv) names = g_strsplit(activity->stack, "|", MAX_DEPTH);
  FwSink *sink = fw_writer_sink(scene->writer);
  FwFrame *frames[MAX_DEPTH];
  FwSample sample = {
      .event = event_of(scene, activity),
      .task = &scene->threads[activity->thread],
      .frames = frames,
      .n_frames = g_strv_length(names),
  };

  for (guint i = 0; i < sample.n_frames; i++)
    frames[sample.n_frames - 1 - i] = frame_named(scene, names[i]);
  fw_values_set(&sample.values, FW_FIELD_TIME, moment->time);
  fw_values_set(&sample.values, FW_FIELD_PERIOD, MAX(activity->period, 1));
  if (activity->object)
    add_access(scene, activity, random, &sample);
  if (sample.event->watch.access) {
    fw_values_set(&sample.values, FW_FIELD_VALUE, (gint64)activity->value);
    fw_values_set(&sample.values, FW_FIELD_VALUE_SOURCE, FW_SOURCE_INSTRUCTION);
  }
  sink->add(sink, &sample);
}

static int
earliest_first(gconstpointer left, gconstpointer right)
{
  const Moment *a = left, *b = right;

  return FW_COMPARE(a->time, b->time);
}

static GArray *
list_moments(const Activity *activities)
{
  GArray *moments = g_array_new(FALSE, FALSE, sizeof(Moment));

  for (const Activity *activity = activities; activity->count > 0; activity++) {
    guint64 start = activity->start_ms * NS_PER_MS;
    guint64 end = (activity->end_ms > 0 ? activity->end_ms : RUN_MS) * NS_PER_MS;
    guint64 interval = (end - start) / activity->count;

    for (guint i = 0; i < activity->count; i++) {
      Moment moment = {.activity = activity, .time = start + interval / 2 + i * interval};

      g_array_append_val(moments, moment);
    }
  }
  g_array_sort(moments, earliest_first);
  return moments;
}

void
scene_write(const char *path, const Activity *activities)
{
  g_autoptr(GHashTable) events = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GArray) moments = list_moments(activities);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  Scene scene = {
      .events = events,
      .functions = functions,
      .program = {.name = "prog", .path = "/home/user/prog"},
      .library = {.name = "libc.so.6", .path = "/usr/lib/libc.so.6"},
      .threads = {{.pid = 1, .tid = 1, .uid = -1, .gid = -1, .comm = "first"},
                  {.pid = 1, .tid = 2, .uid = -1, .gid = -1, .comm = "second"}},
  };

  g_assert_true(g_file_set_contents(path, "", 0, NULL));
  scene.writer = fw_writer_new(path, FALSE, NULL);
  set_up_types(&scene);
  set_up_arrays(&scene);
  /* Events are numbered in the order of the list, and not in that of time. */
  for (const Activity *activity = activities; activity->count > 0; activity++)
    event_of(&scene, activity);
  for (guint i = 0; i < moments->len; i++)
    add_sample(&scene, &g_array_index(moments, Moment, i), random);
  g_assert_true(fw_writer_finish(scene.writer, NULL));
  fw_writer_free(scene.writer);
}
