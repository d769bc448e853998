/* An address gets the most specific name that is known: a heap block's allocation site, then a
 * variable or section of a binary, then the mapping that it lies in. Equal names share one FwData.
 */
#include "records/data-names.h"

#include "model/data-set.h"

/* Above a thread's outermost frame, the C library keeps about this much of its own. */
#define THREAD_DATA_BYTES 4096
#define STRING_CHUNK_BYTES 1024
/* An allocator's own functions are at most this deep. */
#define MAX_ALLOCATOR_FRAMES 8

struct FwDataNames {
  FwMachine *machine;
  FwStacks *stacks;
  const FwOrigins *origins;
  GHashTable *names; /* a set of FwData */
  GStringChunk *strings;
};

FwDataNames *
fw_data_names_new(FwMachine *machine, FwStacks *stacks, const FwOrigins *origins)
{
  FwDataNames *data_names = g_new0(FwDataNames, 1);

  data_names->machine = machine;
  data_names->stacks = stacks;
  data_names->origins = origins;
  data_names->names = fw_data_set_new();
  data_names->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
  return data_names;
}

void
fw_data_names_free(FwDataNames *data_names)
{
  g_hash_table_unref(data_names->names);
  g_string_chunk_free(data_names->strings);
  g_free(data_names);
}

/* NULL if nothing is known of the process. */
static FwSpace *
current_space(const FwDataNames *data_names)
{
  FwProcess *process = data_names->stacks->process;

  return process ? fw_process_space(process) : NULL;
}

void
fw_data_names_observe(FwDataNames *data_names, const struct perf_event_attr *attr,
                      const FwRawSample *raw)
{
  guint64 tid = raw->values.slot[FW_FIELD_TID];
  FwSpace *space = current_space(data_names);
  const FwIsa *isa;
  guint64 sp;

  /* The first thread's stack is a mapping with a name of its own. */
  if (!space || !raw->regs.at || tid == data_names->stacks->pid)
    return;
  isa = fw_stacks_isa(data_names->stacks, raw);
  if (isa && fw_layout_register(attr, raw, isa->perf_number[isa->sp], &sp))
    fw_space_see_stack(space, tid, sp, sp + fw_cursor_left(&raw->stack) + THREAD_DATA_BYTES);
}

static gboolean
is_file(const char *mapping_name)
{
  return mapping_name[0] == '/';
}

/* Whether @region, which may be NULL, can hold data of the binary that @code is from. A binary's
 * data lies on both sides of its code. Its .bss is anonymous, and comes after the code. */
static gboolean
may_belong_to(const FwRange *region, const FwMapping *code, gboolean code_is_above)
{
  if (!is_file(code->file->path))
    return FALSE;
  if (!region)
    return TRUE;
  if (is_file(region->name))
    return strcmp(region->name, code->file->path) == 0;
  return !code_is_above;
}

/* Asks the binary whose code is nearest to @address on one side. */
static gboolean
find_in_binary(FwDataNames *data_names, guint64 address, const FwRange *region,
               gboolean code_is_above, FwData *data, guint64 *offset)
{
  FwStacks *stacks = data_names->stacks;
  const FwMapping *code = fw_process_mapping_beside(stacks->process, address, code_is_above);
  FwBinary *binary;
  guint64 bias;

  if (!code || !may_belong_to(region, code, code_is_above))
    return FALSE;
  binary = fw_stacks_binary(stacks, code);
  if (!fw_binary_bias(binary, code->start, code->end, code->offset, &bias))
    return FALSE;
  return fw_binary_data(binary, bias, address, data, offset);
}

/* Data that has no fields or elements. */
static FwData
whole_object(const char *name, FwDataKind kind)
{
  return (FwData){.object = name, .path = "", .rest = "", .kind = kind};
}

static gboolean
is_heap(const FwSpace *space, const FwRange *region)
{
  if (strcmp(region->name, "[heap]") == 0)
    return TRUE;
  /* The kernel reports the heap's first stretch as anonymous. */
  return region->start <= space->heap_start && space->heap_start < region->end;
}

static FwData
name_region(FwDataNames *data_names, const FwSpace *space, const FwRange *region, guint64 address)
{
  GStringChunk *strings = data_names->strings;
  char name[32];

  if (strcmp(region->name, "[stack]") == 0)
    return whole_object(region->name, FW_DATA_STACK);
  if (is_heap(space, region))
    return whole_object(g_string_chunk_insert_const(strings, "[heap]"), FW_DATA_HEAP);
  if (address < region->stack_end &&
      fw_machine_has_thread(data_names->machine, data_names->stacks->pid, region->stack_of)) {
    g_snprintf(name, sizeof name, "[stack:%u]", region->stack_of);
    return whole_object(g_string_chunk_insert_const(strings, name), FW_DATA_STACK);
  }
  if (strcmp(region->name, FW_ANONYMOUS) == 0) {
    g_snprintf(name, sizeof name, "[anon:%" G_GINT64_MODIFIER "x]", region->start);
    return whole_object(g_string_chunk_insert_const(strings, name), FW_DATA_ANONYMOUS);
  }
  return whole_object(region->name, region->name[0] == '[' ? FW_DATA_ANONYMOUS : FW_DATA_FILE);
}

/* It sets @offset only for a variable or a block. */
static gboolean
name_address(FwDataNames *data_names, guint64 address, FwData *data, guint64 *offset)
{
  const FwSpace *space = current_space(data_names);
  const FwRange *region;
  const FwBlock *block;

  /* The kernel has the upper half of the address space. */
  if (address > G_MAXINT64) {
    *data = whole_object("[kernel]", FW_DATA_KERNEL);
    return TRUE;
  }
  if (!space)
    return FALSE;
  block = fw_block_set_find(&space->blocks, address);
  if (block && block->is_named) {
    *offset = address - block->address;
    *data = fw_origins_describe(data_names->origins, block->origin, block->size, offset);
    return TRUE;
  }
  region = fw_space_region(space, address);
  if (find_in_binary(data_names, address, region, FALSE, data, offset) ||
      find_in_binary(data_names, address, region, TRUE, data, offset))
    return TRUE;
  if (!region)
    return FALSE;
  *data = name_region(data_names, space, region, address);
  return TRUE;
}

/* An allocator keeps its lists in freed blocks, and may clear one before it gives it out again. */
static gboolean
is_allocators_access(const FwSample *sample)
{
  static const char *const functions[] = {
      "free",          "cfree",          "malloc",    "calloc",      "realloc",      "memalign",
      "aligned_alloc", "posix_memalign", "_int_free", "_int_malloc", "_int_realloc", NULL,
  };

  for (guint i = 0; i < MIN(sample->n_frames, MAX_ALLOCATOR_FRAMES); i++) {
    const FwSymbol *symbol = sample->frames[i]->symbol;
    const char *inner_name = strstr(symbol->name, "__libc_");

    if (g_strv_contains(functions, inner_name ? inner_name + strlen("__libc_") : symbol->name))
      return TRUE;
    if (symbol->dso && g_pattern_match_simple("lib*malloc*.so*", symbol->dso->name))
      return TRUE;
  }
  return FALSE;
}

/* Names and marks a watchpoint's hit in a block that was freed. */
static gboolean
name_freed(FwDataNames *data_names, FwSample *sample, FwData *data, guint64 *offset)
{
  guint64 address = sample->values.slot[FW_FIELD_ADDR];
  const FwSpace *space = current_space(data_names);
  const FwBlock *block = space ? fw_block_set_find(&space->freed_blocks, address) : NULL;

  if (!block || !sample->event->watch.access)
    return FALSE;
  *offset = address - block->address;
  *data = fw_origins_describe(data_names->origins, block->origin, block->size, offset);
  if (is_allocators_access(sample))
    return TRUE;
  fw_values_set(&sample->values, FW_FIELD_FREED, block->weight);
  if (block->sample) {
    const FwBlockStack *stack = &fw_origins_get(data_names->origins, block->sample)->stack;

    sample->free_frames = stack->frames;
    sample->n_free_frames = stack->n_frames;
  }
  return TRUE;
}

void
fw_data_names_describe(FwDataNames *data_names, FwSample *sample)
{
  guint64 offset = 0;
  FwData data;

  if (!name_freed(data_names, sample, &data, &offset) &&
      !name_address(data_names, sample->values.slot[FW_FIELD_ADDR], &data, &offset))
    return;
  sample->data = fw_data_set_add(data_names->names, &data);
  if (data.kind == FW_DATA_VARIABLE || data.kind == FW_DATA_BLOCK)
    fw_values_set(&sample->values, FW_FIELD_DATA_OFFSET, offset);
}
