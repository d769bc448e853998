/* The frames are grouped by the function around their address. The functions are then kept, the
 * most sampled first, until a budget of bytes is spent. Those that only called others come last,
 * in the order in which they were met, and have a smaller budget. So the session's size and the
 * time that this takes are bounded, however much code a recording has touched. Within each of the
 * two groups, the functions of binaries that rest come last, so that each of those wakes only once.
 *
 * Debug information rarely has checksums of its source. So a file counts as the compiled one if it
 * is no newer than the binary, and its checksum is taken now. From then on, only its contents
 * matter. Any other file gets just the date of the binary. */
#include "symbols/collect-code.h"

#include "model/source-text.h"
#include "symbols/binary-code.h"

/* The first two count machine code together with its maps. */
#define CODE_BUDGET_BYTES (8 * 1024 * 1024UL)
#define CALLER_BUDGET_BYTES (2 * 1024 * 1024UL)
#define SOURCE_BUDGET_BYTES (16 * 1024 * 1024UL)

/* Nix, OSTree and reproducible images date every file to the first day of 1970. */
#define FIRST_REAL_DATE_NS (86400 * FW_SECOND_NS)

typedef struct {
  const FwDso *dso;
  FwBinary *binary;             /* or NULL */
  const FwMachineCode *earlier; /* or NULL, but not both */
  guint64 start, end;
  guint64 n_samples;
  guint turn; /* 0 unless its binary rests; those are woken one at a time */
} Function;

/* What is known of one of the session's binaries. */
typedef struct {
  FwBinary *binary; /* NULL if it is not at hand */
  guint turn;
  FwIntMap starts; /* from a function's start to 1 + its index */
} Module;

typedef struct {
  const FwCodeOptions *options;
  FwCodeSet *set;
  GHashTable *modules; /* by FwDso */
  GArray *functions;
  GPtrArray *new_paths; /* of the source files that were stamped here, the first met first */
} Collector;

static void
free_module(gpointer data)
{
  Module *module = data;

  fw_int_map_clear(&module->starts);
  g_free(module);
}

static Module *
ensure_module(Collector *collector, const FwDso *dso)
{
  Module *module = g_hash_table_lookup(collector->modules, dso);

  if (!module) {
    FwBinary *binary = collector->options->find_binary(dso, collector->options->data);

    module = g_new0(Module, 1);
    if (binary && fw_binary_dso(binary)->was_read && fw_binary_is_unchanged(binary))
      module->binary = binary;
    if (module->binary && fw_binary_is_resting(binary))
      module->turn = g_hash_table_size(collector->modules) + 1;
    g_hash_table_insert(collector->modules, (gpointer)dso, module);
  }
  return module;
}

/* The latest time at which @binary, which may be NULL, can have been built. -1 if unknown. */
static gint64
build_time(const Collector *collector, const FwBinary *binary)
{
  gint64 recorded_by = collector->options->recorded_by;
  gint64 latest = -1;

  if (recorded_by >= 0 && recorded_by < G_MAXUINT32)
    latest = (recorded_by + 1) * FW_SECOND_NS;
  if (!binary || fw_binary_modified_ns(binary) < FIRST_REAL_DATE_NS)
    return latest;
  if (latest < 0)
    return fw_binary_modified_ns(binary);
  return MIN(latest, fw_binary_modified_ns(binary));
}

/* A file that several binaries share must be as old as the oldest of them. */
static void
stamp_source(Collector *collector, const char *path, const FwBinary *binary)
{
  gint64 built_ns = build_time(collector, binary);
  FwSourceStamp *stamp;

  if (!path || built_ns < 0)
    return;
  stamp = g_hash_table_lookup(collector->set->sources, path);
  if (!stamp) {
    fw_code_set_stamp(collector->set, path, NULL, built_ns);
    g_ptr_array_add(collector->new_paths, g_strdup(path));
  } else if (stamp->built_ns < 0 || built_ns < stamp->built_ns) {
    stamp->built_ns = built_ns;
  }
}

static void
take_checksums(Collector *collector)
{
  gsize spent = 0;

  for (guint i = 0; i < collector->new_paths->len && spent < SOURCE_BUDGET_BYTES; i++) {
    const char *path = collector->new_paths->pdata[i];
    FwSourceStamp *stamp = g_hash_table_lookup(collector->set->sources, path);
    gint64 modified_ns = 0;
    g_autofree char *contents = fw_source_read(path, &modified_ns);

    if (!contents)
      continue;
    spent += strlen(contents);
    if (modified_ns <= stamp->built_ns)
      stamp->checksum = fw_source_checksum(contents);
  }
}

static void
count_in_function(Collector *collector, Module *module, const FwFrameUse *use)
{
  const FwCodeSet *earlier = collector->options->earlier;
  guint64 address = use->frame->address;
  Function found = {.dso = use->frame->symbol->dso, .binary = module->binary, .turn = module->turn};
  guint32 number;

  found.earlier = earlier ? fw_code_set_find(earlier, found.dso, address) : NULL;
  if (found.earlier)
    found.start = found.earlier->address;
  else if (!found.binary ||
           !fw_binary_find_function(found.binary, address, &found.start, &found.end))
    return;
  number = fw_int_map_intern(&module->starts, found.start, collector->functions->len + 1);
  if (number > collector->functions->len)
    g_array_append_val(collector->functions, found);
  g_array_index(collector->functions, Function, number - 1).n_samples += use->n_samples;
}

static void
stamp_sources_of_map(Collector *collector, const FwCodeMap *map, const FwBinary *binary)
{
  g_autofree gboolean *is_file = g_new0(gboolean, map->texts->len);

  for (guint i = 0; i < map->lines->len; i++)
    is_file[g_array_index(map->lines, FwCodeLine, i).file] = TRUE;
  for (guint i = 0; i < map->calls->len; i++)
    is_file[g_array_index(map->calls, FwInlinedCall, i).file] = TRUE;
  for (guint number = 1; number < map->texts->len; number++)
    if (is_file[number])
      stamp_source(collector, fw_code_map_text(map, number), binary);
}

/* @bytes may be NULL. */
static gsize
size_of(GBytes *bytes)
{
  return bytes ? g_bytes_get_size(bytes) : 0;
}

/* Returns how many bytes it adds to the session. */
static gsize
keep_function(Collector *collector, const Function *function)
{
  FwMachineCode code = {.dso = function->dso, .address = function->start};

  if (function->earlier) {
    code.machine = function->earlier->machine;
    code.bytes = g_bytes_ref(function->earlier->bytes);
    code.map = function->earlier->map ? g_bytes_ref(function->earlier->map) : NULL;
  } else if (!fw_binary_copy_code(function->binary, function->end, &code)) {
    return 0;
  }

  if (function->binary) {
    g_autoptr(FwCodeMap) map = fw_binary_map_code(function->binary, &code);
    g_autoptr(GBytes) packed = fw_code_map_pack(map);

    /* The binary at hand may have less debug information than the one that was recorded. */
    if (size_of(packed) > size_of(code.map) && size_of(packed) <= CODE_BUDGET_BYTES) {
      g_bytes_unref(code.map);
      code.map = g_steal_pointer(&packed);
      stamp_sources_of_map(collector, map, function->binary);
    }
  }
  g_array_append_val(collector->set->functions, code);
  return size_of(code.bytes) + size_of(code.map);
}

static int
most_sampled_first(gconstpointer left, gconstpointer right)
{
  const Function *a = left, *b = right;

  if (a->turn != b->turn && (a->n_samples == 0) == (b->n_samples == 0))
    return FW_COMPARE(a->turn, b->turn);
  return FW_COMPARE(b->n_samples, a->n_samples);
}

static void
keep_functions(Collector *collector)
{
  gsize spent = 0, spent_on_callers = 0;

  /* The sort is stable. */
  g_array_sort(collector->functions, most_sampled_first);
  for (guint i = 0; i < collector->functions->len; i++) {
    const Function *function = &g_array_index(collector->functions, Function, i);
    gsize bytes = keep_function(collector, function);
    gboolean is_last = i + 1 == collector->functions->len;

    if (function->turn != 0 && (is_last || function[1].turn != function->turn))
      fw_binary_rest(function->binary);
    spent += bytes;
    if (function->n_samples == 0)
      spent_on_callers += bytes;
    if (spent >= CODE_BUDGET_BYTES || spent_on_callers >= CALLER_BUDGET_BYTES)
      return;
  }
}

static void
copy_stamp(gpointer path, gpointer value, gpointer set)
{
  const FwSourceStamp *stamp = value;

  fw_code_set_stamp(set, path, stamp->checksum, stamp->built_ns);
}

FwCodeSet *
fw_collect_code(const GArray *uses, const FwCodeOptions *options)
{
  g_autoptr(GHashTable) modules = g_hash_table_new_full(NULL, NULL, NULL, free_module);
  g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Function));
  g_autoptr(GPtrArray) new_paths = g_ptr_array_new_with_free_func(g_free);
  Collector collector = {
      .options = options,
      .set = fw_code_set_new(),
      .modules = modules,
      .functions = functions,
      .new_paths = new_paths,
  };

  if (options->earlier)
    g_hash_table_foreach(options->earlier->sources, copy_stamp, collector.set);
  for (guint i = 0; i < uses->len; i++) {
    const FwFrameUse *use = &g_array_index(uses, FwFrameUse, i);
    const FwDso *dso = use->frame->symbol->dso;
    Module *module;

    if (!dso || !dso->was_read || dso->is_kernel)
      continue;
    module = ensure_module(&collector, dso);
    stamp_source(&collector, use->frame->file, module->binary);
    if (!options->omits_machine_code)
      count_in_function(&collector, module, use);
  }
  keep_functions(&collector);
  if (options->takes_checksums)
    take_checksums(&collector);
  return collector.set;
}
