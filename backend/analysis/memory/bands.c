/* Address bands.
 *
 * An address space is nearly empty, so a linear axis would show a few hairlines. This file finds
 * the stretches that were sampled, called bands, and gives each a part of the axis.
 *
 * Sorting the samples by address would be too slow. Instead, a hash table gathers them into chunks.
 * A chunk is the sampled part of one object, in one process, within one aligned block of 64 KiB.
 * There are far fewer chunks than samples, and only they are sorted. Neighbouring chunks of an
 * object then join into one band, unless a wide gap lies between them. Last, the bands share out
 * the axis by their cost.
 *
 * Every selected sample ends in exactly one band, and a band holds only one object of one process.
 * The cost is two passes over the samples, each on all cores. The first finds a sample's chunk, and
 * the second replaces that number by the number of the chunk's band. */
#include "analysis/memory/bands.h"

#include "analysis/memory/access.h"
#include "analysis/memory/memory.h"
#include "analysis/tables/task-groups.h"
#include "base/bulk.h"
#include "base/int-map.h"

#include <math.h>

#define CHUNK_BITS 16

/* Every list of chunks begins with one for the samples that have no address. */
#define NO_ADDRESS_CHUNK 0
#define NO_ADDRESS_HEIGHT 0.04

/* A gap splits an object only if it is wider than each of these: a page, a fraction of the object's
 * sampled bytes, and a multiple of its median gap. The median needs enough chunks to mean much. */
#define SMALLEST_GAP 4096
#define SAMPLED_BYTES_PER_GAP 4
#define MEDIAN_GAPS_PER_GAP 24
#define FEWEST_CHUNKS_FOR_MEDIAN 8

/* Heights grow more slowly than costs, so that a cool band stays in view beside a hot one. */
#define COST_EXPONENT 0.6
/* A band of one cache line gets this part of the height that its cost would give it. Each doubling
 * of its size adds a step, up to the full height. */
#define ONE_LINE_HEIGHT 0.3
#define HEIGHT_PER_DOUBLING 0.1

/* If the first sample is within this fraction of the time, the time axis starts at zero. */
#define NEGLIGIBLE_LEAD 100

typedef struct {
  guint64 first, last; /* the lowest and the highest sampled address */
  guint64 cost;
  guint32 object;  /* its first row in the profile's data, or 0 if it has no name */
  guint32 process; /* its first task; 0 for the kernel, and where there is only one process */
  guint32 index;   /* in its list, before that is sorted */
  gboolean has_samples;
} Chunk;

typedef struct {
  GArray *chunks;
  FwIntMap indexes; /* from a process, an object and a block to a chunk */
} ChunkSet;

/* What one core finds in its part of the samples. */
typedef struct {
  GArray *chunks;
  guint32 *merged_indexes; /* for each of @chunks, its index among the chunks of all parts */
  guint64 first_ns, last_ns;
} Part;

typedef struct {
  FwBands *bands;
  const guint32 *objects;       /* for each row of the profile's data */
  const guint32 *processes;     /* for each task */
  const guint32 *band_of_chunk; /* for each merged chunk */
  guint n_parts;
  Part parts[FW_MAX_PARTS];
} Search;

/* A band, and the run of sorted chunks that it was joined from. */
typedef struct {
  FwBand band;
  const Chunk *chunks;
  guint n_chunks;
} JoinedBand;

/* For each task, the first task of its process. All are 0 if there is only one process. */
static guint32 *
find_processes(const FwProfile *profile)
{
  g_auto(FwTaskGroups) processes = fw_task_groups_find(profile, FW_GROUP_BY_PROCESS, NULL);
  guint32 *first_tasks = g_new0(guint32, profile->n_tasks);

  if (processes.n_groups > 1)
    for (guint32 id = 1; id < profile->n_tasks; id++)
      first_tasks[id] = processes.groups[processes.of_task[id]].first_task;
  return first_tasks;
}

static ChunkSet
chunk_set_new(void)
{
  ChunkSet set = {.chunks = g_array_new(FALSE, TRUE, sizeof(Chunk))};

  g_array_set_size(set.chunks, NO_ADDRESS_CHUNK + 1);
  return set;
}

static GArray *
chunk_set_finish(ChunkSet *set)
{
  fw_int_map_clear(&set->indexes);
  return set->chunks;
}

/* Adds @more, which is one sample or a whole chunk, to the chunk that it belongs to. Returns the
 * index of that chunk. */
static inline guint32
chunk_set_add(ChunkSet *set, const FwProfile *profile, Chunk more, gboolean has_address)
{
  guint32 index = NO_ADDRESS_CHUNK;
  Chunk *chunk;

  if (has_address) {
    guint32 owner = more.process * profile->n_data + more.object;

    index = fw_int_map_intern(&set->indexes, fw_pair(owner, more.first >> CHUNK_BITS),
                              set->chunks->len);
  }
  if (G_UNLIKELY(index == set->chunks->len)) {
    Chunk empty = {
        .first = more.first,
        .last = more.last,
        .object = more.object,
        .process = more.process,
        .index = index,
    };

    g_array_append_val(set->chunks, empty);
  }
  chunk = &g_array_index(set->chunks, Chunk, index);
  chunk->first = MIN(chunk->first, more.first);
  chunk->last = MAX(chunk->last, more.last);
  chunk->cost += more.cost;
  chunk->has_samples |= more.has_samples;
  return index;
}

/* The first pass. It leaves the index of each sample's chunk in `band_of`. */
static void
find_chunks_in_part(gpointer data, guint part, gsize from, gsize to)
{
  Search *search = data;
  const FwSelection *selection = search->bands->selection;
  const FwProfile *profile = selection->profile;
  guint32 *band_of = search->bands->band_of;
  guint64 first_ns = G_MAXUINT64, last_ns = 0;
  ChunkSet set = chunk_set_new();

  for (gsize i = from; i < to; i++) {
    guint32 sample = selection->samples[i];
    guint64 address = fw_profile_value(profile, sample, FW_FIELD_ADDR);
    guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);
    Chunk one_sample = {
        .first = address,
        .last = address,
        .cost = fw_selection_cost(selection, sample),
        .object = search->objects[fw_profile_data_id(profile, sample)],
        .process =
            fw_is_kernel_data(address) ? 0 : search->processes[fw_profile_task_id(profile, sample)],
        .has_samples = TRUE,
    };

    band_of[i] =
        chunk_set_add(&set, profile, one_sample, fw_profile_has(profile, sample, FW_FIELD_ADDR));
    first_ns = MIN(first_ns, time);
    last_ns = MAX(last_ns, time);
  }
  search->parts[part] =
      (Part){.chunks = chunk_set_finish(&set), .first_ns = first_ns, .last_ns = last_ns};
}

/* Returns the chunks of all parts together. */
static GArray *
merge_parts(Search *search)
{
  const FwProfile *profile = search->bands->selection->profile;
  ChunkSet merged = chunk_set_new();

  for (guint p = 0; p < search->n_parts; p++) {
    Part *part = &search->parts[p];

    part->merged_indexes = g_new(guint32, part->chunks->len);
    for (guint i = 0; i < part->chunks->len; i++)
      part->merged_indexes[i] = chunk_set_add(
          &merged, profile, g_array_index(part->chunks, Chunk, i), i != NO_ADDRESS_CHUNK);
  }
  return chunk_set_finish(&merged);
}

static void
set_time_span(FwBands *bands, const Search *search)
{
  guint64 start_ns = bands->selection->profile->start_ns;
  guint64 first_ns = G_MAXUINT64, last_ns = 0;

  for (guint p = 0; p < search->n_parts; p++) {
    first_ns = MIN(first_ns, search->parts[p].first_ns);
    last_ns = MAX(last_ns, search->parts[p].last_ns);
  }
  if (bands->selection->n_samples == 0)
    first_ns = 0;
  bands->from_ns = MAX(first_ns, start_ns) - start_ns;
  bands->to_ns = MAX(last_ns, start_ns) - start_ns + 1;
  if (bands->from_ns < bands->to_ns / NEGLIGIBLE_LEAD)
    bands->from_ns = 0;
}

static int
compare_chunks(const void *left, const void *right)
{
  const Chunk *a = left, *b = right;

  if (a->process != b->process)
    return FW_COMPARE(a->process, b->process);
  if (a->object != b->object)
    return FW_COMPARE(a->object, b->object);
  return FW_COMPARE(a->first, b->first);
}

static int
compare_gaps(const void *left, const void *right)
{
  const guint64 *a = left, *b = right;

  return FW_COMPARE(*a, *b);
}

static guint64
gap_between(const Chunk *lower, const Chunk *higher)
{
  return higher->first > lower->last ? higher->first - lower->last : 0;
}

/* The widest gap that stays inside a band of the object that has these chunks. Such a gap is small
 * beside the object, or is what sparse samples leave. A wider one is memory that was not used. */
static guint64
widest_inner_gap(const Chunk *chunks, guint n_chunks)
{
  g_autofree guint64 *gaps = g_new0(guint64, n_chunks);
  guint64 sampled_bytes = 0;
  guint64 widest, median;

  for (guint i = 0; i < n_chunks; i++) {
    sampled_bytes += chunks[i].last - chunks[i].first;
    if (i > 0)
      gaps[i] = gap_between(&chunks[i - 1], &chunks[i]);
  }
  widest = MAX(sampled_bytes / SAMPLED_BYTES_PER_GAP, SMALLEST_GAP);
  if (n_chunks < FEWEST_CHUNKS_FOR_MEDIAN)
    return widest;

  qsort(gaps, n_chunks, sizeof *gaps, compare_gaps);
  median = MIN(gaps[n_chunks / 2], G_MAXUINT32);
  return MAX(widest, MEDIAN_GAPS_PER_GAP * median);
}

static JoinedBand
start_band(const FwProfile *profile, const Chunk *chunk)
{
  FwBand band = {
      .pid = chunk->process ? profile->tasks[chunk->process].pid : -1,
      .object = profile->data[chunk->object].object,
      .has_address = TRUE,
      .first = chunk->first / FW_LINE_BYTES * FW_LINE_BYTES,
  };

  return (JoinedBand){.band = band, .chunks = chunk};
}

/* Appends the bands of one object, whose chunks are sorted by address, to @joined. */
static void
join_object(const FwProfile *profile, const Chunk *chunks, guint n_chunks, GArray *joined)
{
  guint64 widest_gap = widest_inner_gap(chunks, n_chunks);

  for (guint i = 0; i < n_chunks; i++) {
    const Chunk *chunk = &chunks[i];
    guint64 end_of_line = chunk->last | (FW_LINE_BYTES - 1);
    JoinedBand *current;

    if (i == 0 || gap_between(&chunks[i - 1], chunk) > widest_gap) {
      JoinedBand next = start_band(profile, chunk);

      g_array_append_val(joined, next);
    }
    current = &g_array_index(joined, JoinedBand, joined->len - 1);
    current->band.last = MAX(current->band.last, end_of_line);
    current->band.cost += chunk->cost;
    current->n_chunks++;
  }
}

/* By process and then by address. Taken as unsigned, the kernel's -1 comes last. */
static int
compare_joined_bands(gconstpointer left, gconstpointer right)
{
  const FwBand *a = &((const JoinedBand *)left)->band;
  const FwBand *b = &((const JoinedBand *)right)->band;

  if (a->pid != b->pid)
    return FW_COMPARE((guint64)a->pid, (guint64)b->pid);
  return FW_COMPARE(a->first, b->first);
}

/* Sorts @chunks, and returns JoinedBands in the order of the axis. */
static GArray *
join_chunks(const FwProfile *profile, Chunk *chunks, guint n_chunks)
{
  GArray *joined = g_array_new(FALSE, FALSE, sizeof(JoinedBand));
  guint start = 0;

  qsort(chunks, n_chunks, sizeof *chunks, compare_chunks);
  while (start < n_chunks) {
    guint end = start + 1;

    while (end < n_chunks && chunks[end].process == chunks[start].process &&
           chunks[end].object == chunks[start].object)
      end++;
    join_object(profile, &chunks[start], end - start, joined);
    start = end;
  }
  g_array_sort(joined, compare_joined_bands);
  return joined;
}

/* One hot cache line should be plain to see, and yet leave room for bands that have more to show.
 * The result is never 0, even where the periods are. */
static double
relative_height(const FwBand *band)
{
  guint64 n_lines = (band->last - band->first) / FW_LINE_BYTES + 1;
  double size_factor = MIN(ONE_LINE_HEIGHT + HEIGHT_PER_DOUBLING * log2((double)n_lines), 1);

  return pow((double)MAX(band->cost, 1), COST_EXPONENT) * size_factor;
}

/* Appends the bands of @joined to @bands, from the top of the axis down. */
static void
lay_out_bands(const GArray *joined, const Chunk *without_address, GArray *bands)
{
  double room = without_address->has_samples ? 1 - NO_ADDRESS_HEIGHT : 1;
  double total = 0, top = 0;

  for (guint i = 0; i < joined->len; i++)
    total += relative_height(&g_array_index(joined, JoinedBand, i).band);
  for (guint i = 0; i < joined->len; i++) {
    FwBand band = g_array_index(joined, JoinedBand, i).band;

    band.top = top;
    band.bottom = top + room * relative_height(&band) / total;
    g_array_append_val(bands, band);
    top = band.bottom;
  }
  if (without_address->has_samples) {
    FwBand band = {.pid = -1, .cost = without_address->cost, .top = top, .bottom = 1};

    g_array_append_val(bands, band);
  }
}

/* For each merged chunk, the index of its band. */
static guint32 *
map_chunks_to_bands(const GArray *joined, guint n_chunks)
{
  guint32 *band_of_chunk = g_new(guint32, n_chunks);

  for (guint i = 0; i < joined->len; i++) {
    const JoinedBand *band = &g_array_index(joined, JoinedBand, i);

    for (guint c = 0; c < band->n_chunks; c++)
      band_of_chunk[band->chunks[c].index] = i;
  }
  band_of_chunk[NO_ADDRESS_CHUNK] = joined->len;
  return band_of_chunk;
}

/* The second pass. It replaces the chunks in `band_of` by their bands. */
static void
assign_bands_in_part(gpointer data, guint part_index, gsize from, gsize to)
{
  const Search *search = data;
  const Part *part = &search->parts[part_index];
  g_autofree guint32 *band_of_own_chunk = g_new(guint32, part->chunks->len);
  guint32 *band_of = search->bands->band_of;

  for (guint i = 0; i < part->chunks->len; i++)
    band_of_own_chunk[i] = search->band_of_chunk[part->merged_indexes[i]];
  for (gsize i = from; i < to; i++)
    band_of[i] = band_of_own_chunk[band_of[i]];
}

static void
find_bands(FwBands *bands)
{
  const FwProfile *profile = bands->selection->profile;
  guint32 n_samples = bands->selection->n_samples;
  g_autofree guint32 *objects = fw_profile_group_data(profile);
  g_autofree guint32 *processes = find_processes(profile);
  g_autofree guint32 *band_of_chunk = NULL;
  g_autoptr(GArray) merged = NULL;
  g_autoptr(GArray) joined = NULL;
  Search search = {
      .bands = bands,
      .objects = objects,
      .processes = processes,
      .n_parts = fw_bulk_parts(n_samples),
  };
  Chunk *without_address;

  fw_bulk_run(n_samples, search.n_parts, find_chunks_in_part, &search);
  set_time_span(bands, &search);
  merged = merge_parts(&search);

  without_address = &g_array_index(merged, Chunk, NO_ADDRESS_CHUNK);
  joined = join_chunks(profile, without_address + 1, merged->len - 1);
  lay_out_bands(joined, without_address, bands->bands);

  band_of_chunk = map_chunks_to_bands(joined, merged->len);
  search.band_of_chunk = band_of_chunk;
  fw_bulk_run(n_samples, search.n_parts, assign_bands_in_part, &search);

  for (guint p = 0; p < search.n_parts; p++) {
    g_array_unref(search.parts[p].chunks);
    g_free(search.parts[p].merged_indexes);
  }
}

FwBands *
fw_bands_new(FwSelection *selection)
{
  FwBands *bands = g_atomic_rc_box_new0(FwBands);

  bands->selection = fw_selection_for_memory(selection);
  bands->bands = g_array_new(FALSE, FALSE, sizeof(FwBand));
  bands->band_of = fw_bulk_new(guint32, bands->selection->n_samples);
  find_bands(bands);
  return bands;
}

FwBands *
fw_bands_ref(FwBands *bands)
{
  return g_atomic_rc_box_acquire(bands);
}

static void
clear_bands(gpointer data)
{
  FwBands *bands = data;

  fw_selection_unref(bands->selection);
  g_array_unref(bands->bands);
  g_free(bands->band_of);
}

void
fw_bands_unref(FwBands *bands)
{
  g_atomic_rc_box_release_full(bands, clear_bands);
}
