#include "records/process.h"

/* An ended process keeps up to this many mappings of code, for samples that come late. */
#define MAX_MAPPINGS_AFTER_END 512

struct FwProcess {
  GArray *mappings; /* FwMapping of code, sorted and without overlaps; each holds its file */
  gboolean may_share_mappings; /* with a parent or a child, until one of them changes them */
  guint64 mappings_id;
  FwSpace space;
  FwMappedFile *program; /* the first code that it mapped, or NULL */
  FwJit *jit, *parents_jit;
  char *jitdump;
};

static FwMapping *
mapping_at(const FwProcess *process, guint index)
{
  return &g_array_index(process->mappings, FwMapping, index);
}

static void
clear_mapping(gpointer data)
{
  FwMapping *mapping = data;

  fw_mapped_file_unref(mapping->file);
}

static GArray *
new_mappings(void)
{
  GArray *mappings = g_array_new(FALSE, FALSE, sizeof(FwMapping));

  g_array_set_clear_func(mappings, clear_mapping);
  return mappings;
}

static void
take_mappings(FwProcess *process, GArray *mappings, gboolean is_shared)
{
  g_array_unref(process->mappings);
  process->mappings = mappings;
  process->may_share_mappings = is_shared;
}

static void
own_mappings(FwProcess *process)
{
  GArray *copy;

  if (!process->may_share_mappings)
    return;
  copy = g_array_append_vals(new_mappings(), process->mappings->data, process->mappings->len);
  for (guint i = 0; i < copy->len; i++)
    fw_mapped_file_ref(mapping_at(process, i)->file);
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
  g_array_unref(process->mappings);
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
  take_mappings(process, g_array_ref(parent->mappings), TRUE);
  parent->may_share_mappings = TRUE;
}

void
fw_process_shrink(FwProcess *process, guint64 new_id)
{
  fw_space_forget_blocks(&process->space);
  fw_space_forget_regions(&process->space);
  if (process->mappings->len > MAX_MAPPINGS_AFTER_END)
    fw_process_reset(process, new_id);
}

/* The index of the first mapping that ends after @address, or else the number of mappings. */
static guint
first_ending_after(const FwProcess *process, guint64 address)
{
  guint low = 0;
  guint high = process->mappings->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (mapping_at(process, middle)->end <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The result has a reference of its own to the file. */
static FwMapping
part_of(const FwMapping *mapping, guint64 start, guint64 end)
{
  return (FwMapping){
      .start = start,
      .end = end,
      .offset = mapping->offset + (start - mapping->start),
      .file = fw_mapped_file_ref(mapping->file),
  };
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
  guint first = first_ending_after(process, mapping->start);
  guint end = first; /* the mappings from @first up to here overlap the new one */
  /* They give way to what is left below the new one, the new one, and what is left above it. */
  FwMapping pieces[3];
  guint n_pieces = 0;
  gboolean overlaps;

  if (mapping->end <= mapping->start || is_copy_of_program(process, mapping))
    return;
  if (mapping->file && !process->program && !fw_path_is_anonymous(mapping->file->path))
    process->program = fw_mapped_file_ref(mapping->file);
  if (mapping->file && !process->jitdump && fw_path_is_jitdump(mapping->file->path))
    process->jitdump = g_strdup(mapping->file->path);
  while (end < process->mappings->len && mapping_at(process, end)->start < mapping->end)
    end++;
  overlaps = end > first;
  if (!overlaps && !mapping->file)
    return;

  own_mappings(process);
  if (overlaps && mapping_at(process, first)->start < mapping->start) {
    const FwMapping *lowest = mapping_at(process, first);

    pieces[n_pieces++] = part_of(lowest, lowest->start, mapping->start);
  }
  if (mapping->file)
    pieces[n_pieces++] = part_of(mapping, mapping->start, mapping->end);
  if (overlaps && mapping_at(process, end - 1)->end > mapping->end) {
    const FwMapping *highest = mapping_at(process, end - 1);

    pieces[n_pieces++] = part_of(highest, mapping->end, highest->end);
  }

  if (overlaps)
    g_array_remove_range(process->mappings, first, end - first);
  g_array_insert_vals(process->mappings, first, pieces, n_pieces);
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
  guint index = first_ending_after(process, address);

  if (is_above)
    return index < process->mappings->len ? mapping_at(process, index) : NULL;
  return index > 0 ? mapping_at(process, index - 1) : NULL;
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
