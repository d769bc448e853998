#include "records/data-names.h"

#include "base/text.h"

#define MAX_SITE_FRAMES 4
/* Above a thread's outermost frame, the C library keeps about this much of its own. */
#define THREAD_DATA_BYTES 4096

struct FwDataNames {
  FwMachine *machine;
  FwStacks *stacks;
  GHashTable *names; /* FwData */
  GStringChunk *strings;
};

/* Text is interned, so pointers compare. */
static gboolean
data_equal(gconstpointer a, gconstpointer b)
{
  return memcmp(a, b, offsetof(FwData, id)) == 0;
}

static guint
hash_data(gconstpointer key)
{
  const FwData *data = key;

  return (g_direct_hash(data->object) * 31 + g_direct_hash(data->path)) * 31 +
         g_direct_hash(data->rest) + g_int64_hash(&data->base) + g_int64_hash(&data->size);
}

FwDataNames *
fw_data_names_new(FwMachine *machine, FwStacks *stacks)
{
  return g_memdup2(&(FwDataNames){machine, stacks,
                                  g_hash_table_new_full(hash_data, data_equal, g_free, NULL),
                                  g_string_chunk_new(1024)},
                   sizeof(FwDataNames));
}

void
fw_data_names_free(FwDataNames *data_names)
{
  g_hash_table_unref(data_names->names);
  g_string_chunk_free(data_names->strings);
  g_free(data_names);
}

void
fw_data_names_observe(FwDataNames *data_names, const struct perf_event_attr *attr,
                      const FwRawSample *raw)
{
  const FwArch *arch = raw->regs.at ? fw_stacks_arch(data_names->stacks, raw) : NULL;
  guint64 tid = raw->values.slot[FW_FIELD_TID], pointer;

  if (arch && data_names->stacks->process && tid != data_names->stacks->pid &&
      fw_layout_register(attr, raw, arch->perf_number[arch->sp], &pointer))
    fw_space_see_stack(fw_process_space(data_names->stacks->process), tid, pointer,
                       pointer + (raw->stack.end - raw->stack.at) + THREAD_DATA_BYTES);
}

/* What only passes an allocation on, and so says nothing of its purpose. */
static gboolean
is_wrapper(const char *function)
{
  static const char *const starts[] = {
      "operator new", "std::", "__gnu_cxx::", "alloc::", "<alloc::", "__rust_", "__rdl_", "core::"};

  for (guint i = 0; i < G_N_ELEMENTS(starts); i++)
    if (g_str_has_prefix(function, starts[i]))
      return TRUE;
  return FALSE;
}

static const char *
name_site(FwDataNames *data_names, const FwSample *sample)
{
  g_autoptr(GString) name = g_string_new("heap: ");

  for (guint depth = 0, n = 0; depth < sample->n_frames && n < MAX_SITE_FRAMES; depth++) {
    const FwFrame *frame = sample->frames[depth];
    const char *function = frame->symbol->name;

    if (fw_symbol_is_truncation(frame->symbol) || (n > 0 && strcmp(function, "start_thread") == 0))
      break;
    if ((is_wrapper(function) || fw_frame_is_from_header(frame)) && depth + 1 < sample->n_frames)
      continue;
    g_string_append_printf(name, "%s%s", n++ ? " < " : "", function);
    if (frame->file)
      g_string_append_printf(name, " (%s:%u)", fw_file_name(frame->file), frame->line);
    else if (frame->symbol->dso)
      g_string_append_printf(name, " (0x%" G_GINT64_MODIFIER "x)", frame->address);
    if (strcmp(function, "main") == 0)
      break;
  }
  return g_string_chunk_insert_const(data_names->strings, name->str);
}

void
fw_data_names_allocate(FwDataNames *data_names, const struct fw_allocation *allocation,
                       guint64 registers)
{
  struct perf_event_attr attr = {.sample_type = PERF_SAMPLE_STACK_USER,
                                 .sample_regs_user = registers};
  FwRawSample raw = {.ip_is_after = TRUE,
                     .regs_abi = PERF_SAMPLE_REGS_ABI_64,
                     .regs = {(const guint8 *)allocation->registers,
                              (const guint8 *)(allocation->registers + FW_ALLOCATION_REGISTERS)},
                     .stack = {allocation->stack, allocation->stack + allocation->stack_bytes}};
  FwSpace *space =
      data_names->stacks->process ? fw_process_space(data_names->stacks->process) : NULL;
  FwSample sample = {0};

  if (space && allocation->size == 0) {
    fw_space_release(space, allocation->address);
  } else if (space) {
    fw_values_set(&raw.values, FW_FIELD_IP, allocation->ip);
    fw_stacks_resolve(data_names->stacks, &attr, &raw, &sample);
    fw_space_allocate(space, (FwRange){allocation->address, allocation->address + allocation->size,
                                       name_site(data_names, &sample)});
  }
}

/* A binary's data lies around its code, and its .bss is anonymous, so no mapping says whose it is.
 */
static gboolean
find_in_binaries(FwDataNames *data_names, guint64 address, const FwRange *region, FwData *data)
{
  for (int is_above = 0; is_above < 2; is_above++) {
    const FwMapping *code =
        fw_process_mapping_beside(data_names->stacks->process, address, is_above);
    FwBinary *binary;
    guint64 bias;

    if (!code || code->file->path[0] != '/' ||
        (region &&
         (region->name[0] == '/' ? strcmp(region->name, code->file->path) != 0 : is_above)))
      continue;
    binary = fw_stacks_binary(data_names->stacks, code);
    if (fw_binary_bias(binary, code->start, code->end, code->offset, &bias) &&
        fw_binary_data(binary, bias, address, data))
      return TRUE;
  }
  return FALSE;
}

static FwData
name_region(FwDataNames *data_names, const FwSpace *space, const FwRange *region, guint64 address)
{
  FwData data = {region->name, "", "",
                 .kind = region->name[0] == '[' ? FW_DATA_ANONYMOUS : FW_DATA_FILE};
  char name[32];

  if (strcmp(region->name, "[stack]") == 0) {
    data.kind = FW_DATA_STACK;
    return data;
  }
  /* The kernel reports the heap's first stretch as anonymous. */
  if (strcmp(region->name, "[heap]") == 0 ||
      space->heap_start - region->start < region->end - region->start) {
    data.kind = FW_DATA_HEAP;
    g_strlcpy(name, "[heap]", sizeof name);
  } else if (address < region->stack_end &&
             fw_machine_has_thread(data_names->machine, data_names->stacks->pid,
                                   region->stack_of)) {
    data.kind = FW_DATA_STACK;
    g_snprintf(name, sizeof name, "[stack:%u]", region->stack_of);
  } else if (strcmp(region->name, FW_ANONYMOUS) == 0) {
    g_snprintf(name, sizeof name, "[anon:%" G_GINT64_MODIFIER "x]", region->start);
  } else {
    return data;
  }
  data.object = g_string_chunk_insert_const(data_names->strings, name);
  return data;
}

FwData *
fw_data_names_find(FwDataNames *data_names, guint64 address)
{
  const FwSpace *space =
      data_names->stacks->process ? fw_process_space(data_names->stacks->process) : NULL;
  const FwRange *range;
  FwData data, *known;

  if ((gint64)address < 0) {
    data = (FwData){"[kernel]", "", "", .kind = FW_DATA_KERNEL};
  } else if (!space) {
    return NULL;
  } else if ((range = fw_space_block(space, address))) {
    data = (FwData){range->name, "", "", .size = range->end - range->start, FW_DATA_BLOCK};
  } else if (!find_in_binaries(data_names, address, range = fw_space_region(space, address),
                               &data)) {
    if (!range)
      return NULL;
    data = name_region(data_names, space, range, address);
  }
  if (!(known = g_hash_table_lookup(data_names->names, &data)))
    g_hash_table_add(data_names->names, known = g_memdup2(&data, sizeof data));
  return known;
}
