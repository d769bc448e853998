/* A pprof file is one Profile message with lists of samples, locations, functions, mappings and
 * strings. When protocol buffers are concatenated, a reader merges them and joins their lists. So
 * each element is written as a small Profile of its own, straight into the compressor, and the
 * whole is never in memory.
 *
 * Samples with the same task and stack become one pprof sample. Whatever a sample refers to is
 * written when it is first needed. A frame and those that were inlined into it become a location.
 * Our binaries become mappings, with the same ids. Strings have no ids: a string's number is its
 * place in the file. */
#include "export/pprof.h"

#include "analysis/calls/stack-groups.h"
#include "analysis/summary/summary.h"
#include "base/int-map.h"
#include "base/text.h"
#include "export/pprof-heap.h"
#include "pprof/pprof.pb-c.h"

#include <math.h>
#include <zlib.h>

#define NANO_PER_UNIT 1000000000
#define COMPRESSED_CHUNK_BYTES 16384
/* zlib writes gzip's framing when 16 is added to the window's bits. */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define GZIP_MEMORY_LEVEL 8

/* A pointer to a message with the given members. It lives until the end of the block. */
#define MESSAGE(Type, name, ...)                                                                   \
  (&(Fw__Pprof__##Type){.base = PROTOBUF_C_MESSAGE_INIT(&fw__pprof__##name##__descriptor),         \
                        __VA_ARGS__})

/* Writes a Profile with the given members. */
#define WRITE_PROFILE(writer, ...)                                                                 \
  fw__pprof__profile__pack_to_buffer(MESSAGE(Profile, profile, __VA_ARGS__), &(writer)->buffer)

typedef struct {
  ProtobufCBuffer buffer; /* first, so that protobuf-c's pointer to it is one to the writer */
  z_stream gzip;
  FILE *out;
  const FwProfile *profile;
  guint32 *transformed; /* from fw_transforms_map_stacks(), or NULL */

  /* What has been written so far. */
  GHashTable *strings; /* from a string to its number */
  FwIntMap functions;  /* from a symbol and the number of a file's name to the function's id */
  FwIntMap frame_runs; /* from the id of some frames and their caller, to the id of them all */
  FwIntMap locations;  /* from the id of a run of frames to its location's */
  guint8 *has_mapping;
} Writer;

/* The unit in which costs are written. */
typedef struct {
  char *name;
  double per_period;
} CostUnit;

static void
compress_bytes(Writer *writer, const guint8 *bytes, gsize length, int flush)
{
  guint8 chunk[COMPRESSED_CHUNK_BYTES];

  writer->gzip.next_in = (guint8 *)bytes;
  writer->gzip.avail_in = length;
  do {
    writer->gzip.next_out = chunk;
    writer->gzip.avail_out = sizeof chunk;
    deflate(&writer->gzip, flush);
    fwrite(chunk, 1, sizeof chunk - writer->gzip.avail_out, writer->out);
  } while (writer->gzip.avail_out == 0);
}

static void
append_to_buffer(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes)
{
  compress_bytes((Writer *)buffer, bytes, length, Z_NO_FLUSH);
}

/* Returns the number of @text, and writes it if it is new. NULL is the empty string. */
static gint64
intern_string(Writer *writer, const char *text)
{
  guint next_number = g_hash_table_size(writer->strings);
  g_autofree char *printable = NULL;
  gpointer number;

  if (!text)
    text = "";
  if (g_hash_table_lookup_extended(writer->strings, text, NULL, &number))
    return GPOINTER_TO_UINT(number);
  /* pprof prints names to a terminal as they are. */
  printable = fw_printable(text);
  WRITE_PROFILE(writer, .n_strings = 1, .strings = &printable);
  g_hash_table_insert(writer->strings, g_strdup(text), GUINT_TO_POINTER(next_number));
  return next_number;
}

/* Returns the id of the function of @frame, and writes it if it is new. pprof keeps the source file
 * with the function, so a symbol with code from several files becomes several functions. */
static guint32
intern_function(Writer *writer, const FwFrame *frame)
{
  guint32 file = intern_string(writer, frame->file);
  guint32 next_id = writer->functions.used + 1;
  guint32 id = fw_int_map_intern(&writer->functions, fw_pair(frame->symbol->id, file), next_id);

  if (id == next_id) {
    gint64 name = intern_string(writer, fw_symbol_label(frame->symbol));
    Fw__Pprof__Function *function =
        MESSAGE(Function, function, .id = id, .name = name, .file = file);

    WRITE_PROFILE(writer, .n_functions = 1, .functions = &function);
  }
  return id;
}

static void
write_mapping(Writer *writer, const FwDso *dso)
{
  gint64 path = intern_string(writer, dso->path);
  gint64 build_id = intern_string(writer, dso->build_id);
  Fw__Pprof__Mapping *mapping =
      MESSAGE(Mapping, mapping, .id = dso->id, .end = G_MAXUINT64, .path = path,
              .build_id = build_id, .has_functions = TRUE, .has_files = TRUE, .has_lines = TRUE);

  WRITE_PROFILE(writer, .n_mappings = 1, .mappings = &mapping);
  writer->has_mapping[dso->id] = TRUE;
}

/* pprof takes the first mapping for the main binary. That is the program with the most cost under
 * it, which need not be the command: a shell script's work is done by what it starts. */
static void
write_main_mapping(Writer *writer, const FwSelection *selection)
{
  const FwProfile *profile = writer->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  g_autofree guint32 *programs = g_new0(guint32, profile->n_stacks);
  g_autofree guint64 *costs = g_new0(guint64, profile->n_dsos);
  const FwDso *main_binary;

  /* A stack counts for its outermost program. It has a higher id than its caller. */
  for (guint32 stack = 1; stack < profile->n_stacks; stack++) {
    const FwDso *dso = fw_profile_leaf(profile, stack)->dso;

    programs[stack] = programs[profile->stacks[stack].parent];
    if (programs[stack] == 0 && dso &&
        (dso->kind == FW_CODE_PROGRAM || dso->kind == FW_CODE_RUNTIME))
      programs[stack] = dso->id;
    /* A program without selected samples is still better than a library. */
    if (programs[stack] != 0)
      costs[programs[stack]] = MAX(costs[programs[stack]] + weights[stack].cost, 1);
  }
  main_binary = fw_profile_take_heaviest(profile, costs);
  if (main_binary)
    write_mapping(writer, main_binary);
}

/* @frames are at one address, the innermost first. */
static void
write_location(Writer *writer, guint32 id, const GPtrArray *frames)
{
  const FwFrame *outermost = frames->pdata[frames->len - 1];
  const FwDso *dso = outermost->symbol->dso;
  g_autofree Fw__Pprof__Line *lines = g_new(Fw__Pprof__Line, frames->len);
  g_autofree Fw__Pprof__Line **pointers = g_new(Fw__Pprof__Line *, frames->len);
  Fw__Pprof__Location *location =
      MESSAGE(Location, location, .id = id, .mapping = dso ? dso->id : 0,
              .address = outermost->address, .n_lines = frames->len, .lines = pointers);

  for (guint i = 0; i < frames->len; i++) {
    const FwFrame *frame = frames->pdata[i];

    lines[i] =
        *MESSAGE(Line, line, .function = intern_function(writer, frame), .line = frame->line);
    pointers[i] = &lines[i];
  }
  if (dso && !writer->has_mapping[dso->id])
    write_mapping(writer, dso);
  WRITE_PROFILE(writer, .n_locations = 1, .locations = &location);
}

/* Appends the location of @frames to @locations, and writes it if it is new. It empties @frames. */
static void
add_location(Writer *writer, GPtrArray *frames, GArray *locations)
{
  guint32 next_id = writer->locations.used + 1;
  guint32 run = 0;
  guint64 id;

  if (frames->len == 0)
    return;
  for (guint i = 0; i < frames->len; i++) {
    const FwFrame *frame = frames->pdata[i];

    run = fw_int_map_intern(&writer->frame_runs, fw_pair(run, frame->id),
                            writer->frame_runs.used + 1);
  }
  id = fw_int_map_intern(&writer->locations, run, next_id);
  if (id == next_id)
    write_location(writer, next_id, frames);
  g_array_append_val(locations, id);
  g_ptr_array_set_size(frames, 0);
}

/* Returns the ids of the locations of @stack, the innermost first. */
static GArray *
intern_locations(Writer *writer, guint32 stack)
{
  const FwProfile *profile = writer->profile;
  GArray *locations = g_array_new(FALSE, FALSE, sizeof(guint64));
  g_autoptr(GPtrArray) frames = g_ptr_array_new();

  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent) {
    FwFrame *frame = &profile->frames[profile->stacks[at].frame];

    if (!writer->transformed || writer->transformed[at] == at)
      g_ptr_array_add(frames, frame);
    if (!frame->is_inlined)
      add_location(writer, frames, locations);
  }
  add_location(writer, frames, locations);
  return locations;
}

static gint64
cost_in_unit(guint64 periods, const CostUnit *unit)
{
  /* A double would round a large cost. */
  if (unit->per_period == 1)
    return (gint64)periods;
  return llround((double)periods * unit->per_period);
}

/* @extra is a label besides those of the task, or NULL. */
static void
write_sample(Writer *writer, const FwStackGroup *group, Fw__Pprof__Label *extra, gint64 *values,
             gsize n_values)
{
  const FwTask *task = &writer->profile->tasks[group->group];
  gint64 thread_key = intern_string(writer, "thread");
  gint64 comm = intern_string(writer, task->comm ? task->comm : FW_UNKNOWN);
  gint64 pid_key = intern_string(writer, "pid");
  gint64 tid_key = intern_string(writer, "tid");
  Fw__Pprof__Label *labels[] = {
      extra,
      MESSAGE(Label, label, .key = thread_key, .text = comm),
      MESSAGE(Label, label, .key = pid_key, .number = task->pid),
      MESSAGE(Label, label, .key = tid_key, .number = task->tid),
  };
  gsize first_label = extra ? 0 : 1;
  /* A task whose ids are not known has only its name. */
  gsize end_of_labels = task->tid < 0 ? 2 : G_N_ELEMENTS(labels);
  g_autoptr(GArray) locations = intern_locations(writer, group->stack);
  Fw__Pprof__Sample *sample =
      MESSAGE(Sample, sample, .n_locations = locations->len,
              .locations = (guint64 *)locations->data, .n_values = n_values, .values = values,
              .n_labels = end_of_labels - first_label, .labels = labels + first_label);

  WRITE_PROFILE(writer, .n_samples = 1, .samples = &sample);
}

/* @reason is that of a wait, or NULL. */
static void
write_weight(Writer *writer, const FwStackGroup *group, const char *reason, FwWeight weight,
             const CostUnit *unit)
{
  gint64 values[] = {(gint64)weight.samples, cost_in_unit(weight.cost, unit)};
  gint64 key = intern_string(writer, reason ? "wait_reason" : NULL);
  gint64 text = intern_string(writer, reason);
  Fw__Pprof__Label *label = MESSAGE(Label, label, .key = key, .text = text);

  write_sample(writer, group, reason ? label : NULL, values, G_N_ELEMENTS(values));
}

/* Each task is a group of its own. */
static FwStackGroups
group_by_task(const FwProfile *profile)
{
  g_autofree guint32 *group_of_task = g_new(guint32, profile->n_tasks);

  for (guint32 task = 0; task < profile->n_tasks; task++)
    group_of_task[task] = task;
  return fw_stack_groups_find(profile, group_of_task, NULL);
}

static void
write_samples(Writer *writer, const FwSelection *selection, const CostUnit *unit)
{
  const FwProfile *profile = writer->profile;
  g_auto(FwStackGroups) groups = group_by_task(profile);
  g_autofree FwWeight *weights = NULL;
  guint n_reasons = fw_event_has_waits(selection->event) ? FW_N_WAIT_REASONS : 1;

  /* Waits are kept apart by their reasons too, so each stack group becomes several keys. */
  for (guint32 i = 0; n_reasons > 1 && i < profile->n_samples; i++)
    groups.of_sample[i] = groups.of_sample[i] * n_reasons + fw_profile_wait_reason(profile, i);
  weights = fw_selection_weigh(selection, groups.of_sample, groups.list->len * n_reasons);
  for (guint key = 0; key < groups.list->len * n_reasons; key++) {
    const FwStackGroup *group = &g_array_index(groups.list, FwStackGroup, key / n_reasons);

    if (weights[key].samples > 0)
      write_weight(writer, group, fw_wait_reason_word(key % n_reasons), weights[key], unit);
  }
}

static void
write_heap_samples(Writer *writer, const FwSelection *selection)
{
  g_auto(FwStackGroups) groups = group_by_task(writer->profile);
  g_autoptr(GArray) buckets = fw_pprof_heap_buckets(selection, groups.of_sample);
  gint64 bytes = intern_string(writer, "bytes");

  for (guint i = 0; i < buckets->len; i++) {
    FwHeapBucket *bucket = &g_array_index(buckets, FwHeapBucket, i);

    write_sample(writer, &g_array_index(groups.list, FwStackGroup, bucket->group),
                 MESSAGE(Label, label, .key = bytes, .number = (gint64)bucket->size, .unit = bytes),
                 (gint64 *)bucket->values, FW_N_HEAP_VALUES);
  }
}

/* pprof has only whole numbers, so a fractional scale is written in billionths of its unit. */
static CostUnit
choose_cost_unit(const FwEvent *event)
{
  double nanoseconds = fw_event_nanoseconds(event);
  const char *name = event->unit ? event->unit : "count";

  if (nanoseconds != 0)
    return (CostUnit){.name = g_strdup("nanoseconds"), .per_period = nanoseconds};
  if (event->scale != floor(event->scale))
    return (CostUnit){.name = g_strconcat("nano", name, NULL),
                      .per_period = event->scale * NANO_PER_UNIT};
  return (CostUnit){.name = g_strdup(name), .per_period = event->scale};
}

/* In nanoseconds since 1970, or 0 if the session has no date. */
static gint64
time_of_recording(const FwProfile *profile)
{
  const char *text = fw_profile_meta(profile, FW_META_DATE);
  g_autoptr(GDateTime) date = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;

  if (!date)
    return 0;
  /* Unsigned, because an absurd date overflows. */
  return (gint64)((guint64)g_date_time_to_unix(date) * NANO_PER_UNIT);
}

/* Says what the next value of each sample is. */
static void
write_quantity(Writer *writer, const char *name, const char *unit)
{
  gint64 name_number = intern_string(writer, name);
  gint64 unit_number = intern_string(writer, unit);
  Fw__Pprof__Quantity *quantity =
      MESSAGE(Quantity, quantity, .name = name_number, .unit = unit_number);

  WRITE_PROFILE(writer, .n_quantities = 1, .quantities = &quantity);
}

/* What one sample stands for, where that is the same for all. */
static void
write_period(Writer *writer, const FwEvent *event, const CostUnit *unit)
{
  gint64 name = intern_string(writer, event->name);
  gint64 unit_name = intern_string(writer, unit->name);
  gint64 period = cost_in_unit(event->period, unit);

  if (event->frequency && fw_event_nanoseconds(event) != 0)
    period = NANO_PER_UNIT / (gint64)event->frequency;
  WRITE_PROFILE(writer, .period = period,
                .period_quantity = MESSAGE(Quantity, quantity, .name = name, .unit = unit_name));
}

static void
write_heap_heading(Writer *writer, const FwSelection *selection)
{
  gint64 space = intern_string(writer, "space");
  gint64 bytes = intern_string(writer, "bytes");
  gint64 shown = intern_string(writer, fw_pprof_heap_default(selection)->name);

  for (guint i = 0; i < FW_N_HEAP_VALUES; i++)
    write_quantity(writer, fw_pprof_heap_values[i].name, fw_pprof_heap_values[i].unit);
  WRITE_PROFILE(writer,
                .period_quantity = MESSAGE(Quantity, quantity, .name = space, .unit = bytes),
                .period = (gint64)selection->event->period, .default_quantity = shown);
}

static void
write_comments(Writer *writer, const FwSelection *selection)
{
  g_autoptr(GPtrArray) comments = fw_selection_warnings(selection);
  char *simulation = fw_profile_describe_simulation(selection->profile);
  char *qualification = fw_selection_qualify(selection);

  if (qualification)
    g_ptr_array_add(comments, qualification);
  if (simulation)
    g_ptr_array_insert(comments, 0, simulation);
  if (*selection->filter)
    g_ptr_array_add(comments, g_strconcat("filter: ", selection->filter, NULL));
  if (selection->transforms)
    g_ptr_array_add(comments, fw_transforms_describe(selection->transforms));
  for (guint i = 0; i < comments->len; i++) {
    gint64 comment = intern_string(writer, comments->pdata[i]);

    WRITE_PROFILE(writer, .n_comments = 1, .comments = &comment);
  }
}

void
fw_write_pprof(const FwSelection *selection, FILE *out)
{
  const FwProfile *profile = selection->profile;
  CostUnit unit = choose_cost_unit(selection->event);
  Writer writer = {
      .buffer = {.append = append_to_buffer},
      .out = out,
      .profile = profile,
      .transformed = fw_transforms_map_stacks(selection->transforms, profile),
      .strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .has_mapping = g_new0(guint8, profile->n_dsos),
  };

  deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
               Z_DEFAULT_STRATEGY);
  /* The format demands that string 0 is empty. */
  intern_string(&writer, "");
  WRITE_PROFILE(&writer, .time_ns = time_of_recording(profile),
                .duration_ns = (gint64)(profile->end_ns - profile->start_ns));
  write_main_mapping(&writer, selection);
  if (fw_selection_is_of_heap(selection)) {
    write_heap_heading(&writer, selection);
    write_comments(&writer, selection);
    write_heap_samples(&writer, selection);
  } else {
    write_quantity(&writer, profile->is_summed ? "stacks" : "samples", "count");
    write_quantity(&writer, selection->event->name, unit.name);
    write_period(&writer, selection->event, &unit);
    write_comments(&writer, selection);
    write_samples(&writer, selection, &unit);
  }
  compress_bytes(&writer, NULL, 0, Z_FINISH);

  deflateEnd(&writer.gzip);
  g_hash_table_unref(writer.strings);
  fw_int_map_clear(&writer.functions);
  fw_int_map_clear(&writer.frame_runs);
  fw_int_map_clear(&writer.locations);
  g_free(writer.transformed);
  g_free(writer.has_mapping);
  g_free(unit.name);
}
