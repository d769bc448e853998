#include "analysis/memory/bands.h"

#include "analysis/memory/memory.h"
#include "analysis/memory/sharing.h"
#include "base/bulk.h"
#include "base/int-map.h"

#include <math.h>

#define CHUNK_BITS 16
#define SMALLEST_GAP 4096
#define NO_ADDRESS_HEIGHT 0.04

/* The sampled part of one object in one aligned stretch of one process. */
typedef struct {
  guint64 first, last;
  guint32 samples, number;
  guint32 group, process; /* a row of the data, and a task or 0 */
} Chunk;

/* For each task, the first of its process; all 0 if only one process is sampled. */
static guint32 *
group_processes(const FwProfile *profile)
{
  guint32 *processes = g_new0(guint32, profile->n_tasks);
  g_auto(FwIntMap) first = {0};

  for (guint32 id = 1; id < profile->n_tasks; id++)
    processes[id] = fw_int_map_intern(&first, profile->tasks[id].pid, id);
  return first.used > 1 ? processes : memset(processes, 0, profile->n_tasks * sizeof *processes);
}

/* Each part of the samples numbers its own chunks. The first is for samples without an address. */
typedef struct {
  FwBands *bands;
  const guint32 *groups, *processes, *band_of_chunk;
  struct {
    GArray *chunks;
    guint64 from_ns, to_ns;
    guint32 *numbers; /* from its own chunks to the joined ones, and later to the bands */
  } parts[FW_MAX_PARTS];
} Search;

static inline guint32
add_to_chunk(const FwProfile *profile, GArray *chunks, FwIntMap *numbers, Chunk more,
             gboolean has_address)
{
  guint32 number = !has_address
                       ? 0
                       : fw_int_map_intern(numbers,
                                           fw_pair(more.process * profile->n_data + more.group,
                                                   more.first >> CHUNK_BITS),
                                           chunks->len);
  Chunk *chunk;

  if (G_UNLIKELY(number == chunks->len))
    g_array_append_vals(chunks,
                        &(Chunk){more.first, more.last, 0, number, more.group, more.process}, 1);
  chunk = &g_array_index(chunks, Chunk, number);
  chunk->first = MIN(chunk->first, more.first);
  chunk->last = MAX(chunk->last, more.last);
  chunk->samples += more.samples;
  return number;
}

static GArray *
new_chunks(void)
{
  return g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Chunk)), 1);
}

/* It leaves each sample's number in `band_of`. */
static void
search_part(gpointer data, guint part, gsize first, gsize end)
{
  Search *search = data;
  const FwSelection *selection = search->bands->selection;
  const FwProfile *profile = selection->profile;
  const guint64 *addresses = fw_profile_wide_column(profile, FW_FIELD_ADDR),
                *times = fw_profile_wide_column(profile, FW_FIELD_TIME);
  GArray *chunks = search->parts[part].chunks = new_chunks();
  guint64 from = G_MAXUINT64, to = 0;
  g_auto(FwIntMap) numbers = {0};

  for (gsize i = first; i < end; i++) {
    guint32 sample = selection->samples[i];
    guint64 address = addresses ? addresses[sample] : 0, time = times ? times[sample] : 0;

    search->bands->band_of[i] = add_to_chunk(
        profile, chunks, &numbers,
        (Chunk){address, address, 1, 0, profile->datum ? search->groups[profile->datum[sample]] : 0,
                (gint64)address < 0 ? 0 : search->processes[profile->task[sample]]},
        fw_profile_has(profile, sample, FW_FIELD_ADDR));
    from = MIN(from, time);
    to = MAX(to, time);
  }
  search->parts[part].from_ns = from;
  search->parts[part].to_ns = to;
}

static GArray *
find_chunks(Search *search, guint n_parts)
{
  FwBands *bands = search->bands;
  const FwProfile *profile = bands->selection->profile;
  g_autofree guint32 *groups = fw_profile_group_data(profile);
  g_autofree guint32 *processes = group_processes(profile);
  GArray *chunks = new_chunks();
  guint64 from = G_MAXUINT64, to = 0;
  g_auto(FwIntMap) numbers = {0};

  search->groups = groups;
  search->processes = processes;
  fw_bulk_run(bands->selection->n_samples, n_parts, search_part, search);
  for (__auto_type part = &search->parts[0]; part < search->parts + n_parts; part++) {
    part->numbers = g_new(guint32, part->chunks->len);
    for (guint i = 0; i < part->chunks->len; i++)
      part->numbers[i] =
          add_to_chunk(profile, chunks, &numbers, g_array_index(part->chunks, Chunk, i), i > 0);
    from = MIN(from, part->from_ns);
    to = MAX(to, part->to_ns);
  }
  bands->from_ns = MAX(MIN(from, to), profile->start_ns) - profile->start_ns;
  bands->to_ns = MAX(to, profile->start_ns) - profile->start_ns + 1;
  if (bands->from_ns < bands->to_ns / 100)
    bands->from_ns = 0;
  return chunks;
}

static void
renumber_part(gpointer data, guint part, gsize from, gsize to)
{
  Search *search = data;
  g_autoptr(GArray) chunks = search->parts[part].chunks;
  g_autofree guint32 *numbers = search->parts[part].numbers;
  guint32 *band_of = search->bands->band_of;

  for (guint i = 0; i < chunks->len; i++)
    numbers[i] = search->band_of_chunk[numbers[i]];
  for (gsize i = from; i < to; i++)
    band_of[i] = numbers[band_of[i]];
}

static int
compare_chunks(const void *left, const void *right)
{
  const Chunk *a = left, *b = right;
  guint64 first = fw_pair(a->process, a->group), second = fw_pair(b->process, b->group);

  return first != second ? FW_COMPARE(first, second) : FW_COMPARE(a->first, b->first);
}

static int
compare_numbers(const void *a, const void *b)
{
  return FW_COMPARE(*(const guint64 *)a, *(const guint64 *)b);
}

static guint64
gap_before(const Chunk *chunk)
{
  return chunk->first - MIN(chunk[-1].last, chunk->first);
}

/* A wider gap is unused. Narrower ones are small beside the object, or what sparse samples leave.
 */
static guint64
widest_gap(const Chunk *chunks, guint n_chunks)
{
  g_autofree guint64 *gaps = g_new0(guint64, n_chunks);
  guint64 used = 0;

  for (guint i = 0; i < n_chunks; i++) {
    used += chunks[i].last - chunks[i].first;
    gaps[i] = i ? gap_before(&chunks[i]) : 0;
  }
  qsort(gaps, n_chunks, sizeof *gaps, compare_numbers);
  return MAX(MAX(used / 4, SMALLEST_GAP),
             n_chunks >= 8 ? 24 * MIN(gaps[n_chunks / 2], G_MAXUINT32) : 0);
}

typedef struct {
  FwBand band;
  const Chunk *chunks;
  guint n_chunks;
} Draft;

static int
compare_drafts(gconstpointer left, gconstpointer right)
{
  const FwBand *a = left, *b = right;

  return a->pid != b->pid ? FW_COMPARE((guint64)a->pid, (guint64)b->pid)
                          : FW_COMPARE(a->first, b->first);
}

static GArray *
join_chunks(const FwProfile *profile, Chunk *chunks, guint n_chunks)
{
  GArray *drafts = g_array_new(FALSE, FALSE, sizeof(Draft));

  qsort(chunks, n_chunks, sizeof *chunks, compare_chunks);
  for (guint start = 0, end = 0; start < n_chunks; start = end) {
    guint64 gap;

    while (end < n_chunks && chunks[end].group == chunks[start].group &&
           chunks[end].process == chunks[start].process)
      end++;
    gap = widest_gap(chunks + start, end - start);
    for (const Chunk *chunk = chunks + start; chunk < chunks + end; chunk++) {
      Draft *draft;

      if (chunk == chunks + start || gap_before(chunk) > gap)
        g_array_append_vals(drafts,
                            &(Draft){{chunk->process ? profile->tasks[chunk->process].pid : -1,
                                      profile->data[chunk->group].object, TRUE,
                                      chunk->first & ~(FW_LINE_BYTES - 1ULL)},
                                     chunk},
                            1);
      draft = &g_array_index(drafts, Draft, drafts->len - 1);
      draft->band.last = MAX(draft->band.last, chunk->last | (FW_LINE_BYTES - 1));
      draft->band.samples += chunk->samples;
      draft->n_chunks++;
    }
  }
  g_array_sort(drafts, compare_drafts);
  return drafts;
}

/* One hot line should be plain to see, and yet leave the room to what has more lines to show. */
static double
weight_of(const FwBand *band)
{
  guint64 lines = (band->last - band->first) / FW_LINE_BYTES + 1;

  return pow(band->samples, 0.6) * MIN(1, 0.3 + log2((double)lines) / 10);
}

FwBands *
fw_bands_new(FwSelection *selection)
{
  FwBands *bands = g_atomic_rc_box_new0(FwBands);
  g_autoptr(GArray) chunks = NULL;
  g_autoptr(GArray) drafts = NULL;
  g_autofree guint32 *band_of_chunk = NULL;
  double total = 0, top = 0, room;
  Search search = {bands};
  guint32 unplaced, n_parts;

  bands->selection = selection = fw_selection_for_memory(selection);
  bands->bands = g_array_new(FALSE, FALSE, sizeof(FwBand));
  bands->band_of = fw_bulk_new(guint32, selection->n_samples);
  chunks = find_chunks(&search, n_parts = fw_bulk_parts(selection->n_samples));
  unplaced = g_array_index(chunks, Chunk, 0).samples;
  drafts = join_chunks(selection->profile, (Chunk *)chunks->data + 1, chunks->len - 1);
  search.band_of_chunk = band_of_chunk = g_new(guint32, chunks->len);
  room = unplaced ? 1 - NO_ADDRESS_HEIGHT : 1;
  for (guint i = 0; i < drafts->len; i++)
    total += weight_of(&g_array_index(drafts, Draft, i).band);
  for (guint i = 0; i < drafts->len; i++) {
    Draft *draft = &g_array_index(drafts, Draft, i);

    draft->band.top = top;
    draft->band.bottom = top += room * weight_of(&draft->band) / total;
    g_array_append_val(bands->bands, draft->band);
    for (guint c = 0; c < draft->n_chunks; c++)
      band_of_chunk[draft->chunks[c].number] = i;
  }
  band_of_chunk[0] = drafts->len;
  if (unplaced)
    g_array_append_vals(bands->bands, &(FwBand){-1, .samples = unplaced, top, 1}, 1);
  fw_bulk_run(selection->n_samples, n_parts, renumber_part, &search);
  return bands;
}

FwBands *
fw_bands_ref(FwBands *bands)
{
  return g_atomic_rc_box_acquire(bands);
}

static void
clear(gpointer data)
{
  FwBands *bands = data;

  fw_selection_unref(bands->selection);
  g_array_unref(bands->bands);
  g_free(bands->band_of);
}

void
fw_bands_unref(FwBands *bands)
{
  g_atomic_rc_box_release_full(bands, clear);
}
