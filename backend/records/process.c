#include "records/process.h"

/* An ended process keeps up to this many mappings of code, for samples that come late. */
#define MAX_MAPPINGS_AFTER_END 512

struct FwProcess {
  GTree *mappings; /* its keys are FwMapping of code, without overlaps; each holds its file */
  gboolean may_share_mappings; /* with a parent or a child, until one of them changes them */
  guint64 mappings_id;
  FwSpace space;
  FwMappedFile *program; /* the first code that it mapped, or NULL */
  FwJit *jit, *parents_jit;
  char *jitdump;
};

static int
compare_ends(gconstpointer a, gconstpointer b, gpointer unused)
{
  return FW_COMPARE(((const FwMapping *)a)->end, ((const FwMapping *)b)->end);
}

static void
free_mapping(gpointer data)
{
  FwMapping *mapping = data;

  fw_mapped_file_unref(mapping->file);
  g_free(mapping);
}

static GTree *
new_mappings(void)
{
  return g_tree_new_full(compare_ends, NULL, free_mapping, NULL);
}

/* Inserts what @mapping has from @start to @end, unless that is nothing. */
static void
insert_part(GTree *mappings, const FwMapping *mapping, guint64 start, guint64 end)
{
  FwMapping *part;

  if (start >= end)
    return;
  part = g_new(FwMapping, 1);
  *part = (FwMapping){
      .start = start,
      .end = end,
      .offset = mapping->offset + (start - mapping->start),
      .file = fw_mapped_file_ref(mapping->file),
  };
  g_tree_insert(mappings, part, NULL);
}

static void
take_mappings(FwProcess *process, GTree *mappings, gboolean is_shared)
{
  g_tree_unref(process->mappings);
  process->mappings = mappings;
  process->may_share_mappings = is_shared;
}

static void
own_mappings(FwProcess *process)
{
  GTree *copy;

  if (!process->may_share_mappings)
    return;
  copy = new_mappings();
  for (GTreeNode *node = g_tree_node_first(process->mappings); node;
       node = g_tree_node_next(node)) {
    const FwMapping *mapping = g_tree_node_key(node);

    insert_part(copy, mapping, mapping->start, mapping->end);
  }
  take_mappings(process, copy, FALSE);
}

FwProcess *
fw_process_new(void)
{
  FwProcess *process = g_new0(FwProcess, 1);

  process->mappings = new_mappings();
  return process;
}

void
fw_process_free(FwProcess *process)
{
  fw_process_reset(process, 0);
  g_tree_unref(process->mappings);
  g_free(process);
}

guint64
fw_process_mappings_id(const FwProcess *process)
{
  return process->mappings_id;
}

void
fw_process_reset(FwProcess *process, guint64 new_id)
{
  take_mappings(process, new_mappings(), FALSE);
  g_clear_pointer(&process->program, fw_mapped_file_unref);
  g_clear_pointer(&process->jit, fw_jit_retire);
  g_clear_pointer(&process->jitdump, g_free);
  process->parents_jit = NULL;
  fw_space_clear(&process->space);
  process->mappings_id = new_id;
}

void
fw_process_inherit(FwProcess *process, FwProcess *parent)
{
  fw_process_reset(process, 0);
  if (!parent)
    return;
  process->mappings_id = parent->mappings_id;
  process->program = parent->program ? fw_mapped_file_ref(parent->program) : NULL;
  process->parents_jit = parent->jit ? parent->jit : parent->parents_jit;
  fw_space_inherit(&process->space, &parent->space);
  take_mappings(process, g_tree_ref(parent->mappings), TRUE);
  parent->may_share_mappings = TRUE;
}

void
fw_process_shrink(FwProcess *process, guint64 new_id)
{
  fw_space_forget_blocks(&process->space);
  fw_space_forget_regions(&process->space);
  if (g_tree_nnodes(process->mappings) > MAX_MAPPINGS_AFTER_END)
    fw_process_reset(process, new_id);
}

/* NULL if there is none. */
static GTreeNode *
first_ending_after(const FwProcess *process, guint64 address)
{
  FwMapping key = {.end = address};

  return g_tree_upper_bound(process->mappings, &key);
}

static const FwMapping *
first_overlapping(const FwProcess *process, const FwMapping *range)
{
  const FwMapping *mapping = fw_process_mapping_beside(process, range->start, TRUE);

  return mapping && mapping->start < range->end ? mapping : NULL;
}

/* Keeps only the parts of the mappings that lie outside @range. */
static void
unmap(FwProcess *process, const FwMapping *range)
{
  const FwMapping *old;

  while ((old = first_overlapping(process, range))) {
    g_tree_steal(process->mappings, old);
    insert_part(process->mappings, old, old->start, range->start);
    insert_part(process->mappings, old, range->end, old->end);
    free_mapping((gpointer)old);
  }
}

/* Some programs copy their code to huge pages, and put those in its place. A program is never
 * unloaded, so anonymous code within it can only be that. */
static gboolean
is_copy_of_program(const FwProcess *process, const FwMapping *mapping)
{
  const FwMapping *below = fw_process_mapping(process, mapping->start);

  return below && below->file == process->program && mapping->file &&
         fw_path_is_anonymous(mapping->file->path);
}

void
fw_process_map(FwProcess *process, const FwMapping *mapping, guint64 new_id)
{
  if (mapping->end <= mapping->start || is_copy_of_program(process, mapping))
    return;
  if (mapping->file && !process->program && !fw_path_is_anonymous(mapping->file->path))
    process->program = fw_mapped_file_ref(mapping->file);
  if (mapping->file && !process->jitdump && fw_path_is_jitdump(mapping->file->path))
    process->jitdump = g_strdup(mapping->file->path);
  if (!mapping->file && !first_overlapping(process, mapping))
    return;

  own_mappings(process);
  unmap(process, mapping);
  if (mapping->file)
    insert_part(process->mappings, mapping, mapping->start, mapping->end);
  process->mappings_id = new_id;
}

const FwMapping *
fw_process_mapping(const FwProcess *process, guint64 address)
{
  const FwMapping *mapping = fw_process_mapping_beside(process, address, TRUE);

  return mapping && mapping->start <= address ? mapping : NULL;
}

const FwMapping *
fw_process_mapping_beside(const FwProcess *process, guint64 address, gboolean is_above)
{
  GTreeNode *node = first_ending_after(process, address);

  if (!is_above)
    node = node ? g_tree_node_previous(node) : g_tree_node_last(process->mappings);
  return node ? g_tree_node_key(node) : NULL;
}

FwSpace *
fw_process_space(FwProcess *process)
{
  return &process->space;
}

FwSite *
fw_process_jit_site(FwProcess *process, FwJitSource source, FwBinary *memory, guint64 address)
{
  if (!process->jit) {
    process->jit = fw_jit_new(source.files, source.pid, process->parents_jit);
    g_ptr_array_add(source.all, process->jit);
  }
  return fw_jit_site(process->jit, process->jitdump, memory, address, source.time);
}
