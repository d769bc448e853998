/* The sharing verdict.
 *
 * A cache line bounces between cores when one thread writes it while another uses it. Threads that
 * take turns also share a line, but move it only once a turn, which costs nothing. Their samples
 * can be close together too, where one turn ends and the next begins. What tells the two apart is
 * that the line comes back soon. So samples are interleaved if a thread has two within a short
 * window, and other threads have some in between. The verdict rests on those samples alone.
 *
 * For each pair of threads that interleave, it compares the bytes that they used and wrote. The
 * sharing is true if one wrote a byte that the other used. It is false if one wrote a byte that the
 * other did not use, while the other used a byte that the first did not. A line can have both
 * verdicts. It has neither if it has a HITM, and no samples interleave.
 *
 * The simulator runs one thread at a time, for a slice of some milliseconds. Threads that would run
 * together then alternate by slices, so its window is longer. It samples the transfer at the start
 * of a slice even if it samples no other use. But threads that are done within one slice never
 * alternate. So a simulated line that several threads used much is listed even without a verdict.
 *
 * Most lines have one thread or no write. A first pass over the samples rules those out with a few
 * bytes of state for each line, and a second lists the samples of the others. The cost is a hash
 * lookup for each sample, and a sort of the samples of each line that is left. */
#include "analysis/memory/contention.h"

#include "base/int-map.h"

/* How soon a thread must be back on a line. */
#define WINDOW_NS 20000000
#define SIMULATED_WINDOW_NS_PER_THREAD 50000000

/* A simulation sees even the few accesses that start a thread. Fewer than these do not matter. */
#define LEAST_SIMULATED_ACCESSES 50

/* A line's number in a 48-bit address space leaves the bits from here on free for the process. */
#define PID_SHIFT (48 - FW_LINE_BITS)

/* What the first pass learns of a line. */
typedef struct {
  guint32 first_sample;
  guint32 n_samples;
  guint32 candidate; /* 1 + its index among the candidates, or 0 if it is none */
  guint8 has_other_threads, is_written, has_hitm;
} SeenLine;

/* What one thread did on a line, in its interleaved samples. */
typedef struct {
  guint64 used, written; /* a bit for each byte */
} ThreadUse;

typedef struct {
  guint32 first, second;
} ThreadPair;

/* Which of a line's samples interleave. Samples have their places in the line's list for numbers,
 * and threads are numbered from 0. */
typedef struct {
  guint32 *thread_of; /* by sample */
  /* By sample: how many interleaved stretches start at it, less those that ended just before. */
  gint32 *depth_changes;
  GArray *pairs; /* ThreadPair; each at most once in either order */
  FwIntMap known_pairs;
} Interleaving;

static void
clear_interleaving(Interleaving *interleaving)
{
  g_free(interleaving->thread_of);
  g_free(interleaving->depth_changes);
  g_array_unref(interleaving->pairs);
  fw_int_map_clear(&interleaving->known_pairs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interleaving, clear_interleaving)

static guint64
address_of(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_ADDR);
}

static guint64
time_of(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_TIME);
}

static gint64
tid_of(const FwProfile *profile, guint32 sample)
{
  return fw_profile_task(profile, sample)->tid;
}

/* The process whose memory a sample touched, or -1 for the kernel's. */
static gint64
owner_of(const FwProfile *profile, guint32 sample)
{
  if (fw_is_kernel_data(address_of(profile, sample)))
    return -1;
  return fw_profile_task(profile, sample)->pid;
}

static guint64
line_key(const FwProfile *profile, guint32 sample)
{
  guint64 line_number = address_of(profile, sample) / FW_LINE_BYTES;

  return line_number + ((guint64)owner_of(profile, sample) << PID_SHIFT);
}

/* A locked load counts too, because it is the first half of a write. */
static gboolean
is_write(guint64 data_src)
{
  return (data_src & (PERF_MEM_OP_STORE | FW_DATA_SRC_LOCKED)) != 0;
}

/* A bit for each byte of its line that a sample touched. The hardware does not give the size of an
 * access, and then only the first byte is sure. */
static guint64
bytes_of(const FwProfile *profile, guint32 sample)
{
  guint64 size = CLAMP(fw_profile_value(profile, sample, FW_FIELD_ACCESS_SIZE), 1, FW_LINE_BYTES);
  guint64 low_bits = G_MAXUINT64 >> (FW_LINE_BYTES - size);

  return low_bits << (address_of(profile, sample) % FW_LINE_BYTES);
}

/* Returns a SeenLine for each line. For each selected sample that has an address, @line_numbers
 * gets 1 + the index of its line. */
static GArray *
survey_lines(const FwSelection *selection, guint32 *line_numbers)
{
  const FwProfile *profile = selection->profile;
  GArray *seen = g_array_new(FALSE, FALSE, sizeof(SeenLine));
  g_auto(FwIntMap) numbers = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 data_src = fw_profile_data_src(profile, sample);
    SeenLine *line;

    if (!fw_profile_has(profile, sample, FW_FIELD_ADDR))
      continue;
    line_numbers[i] = fw_int_map_intern(&numbers, line_key(profile, sample), seen->len + 1);
    if (line_numbers[i] > seen->len) {
      SeenLine new_line = {.first_sample = sample};

      g_array_append_val(seen, new_line);
    }
    line = &g_array_index(seen, SeenLine, line_numbers[i] - 1);
    line->n_samples++;
    if (tid_of(profile, sample) != tid_of(profile, line->first_sample))
      line->has_other_threads = TRUE;
    if (is_write(data_src))
      line->is_written = TRUE;
    if (fw_is_hitm(data_src))
      line->has_hitm = TRUE;
  }
  return seen;
}

static gboolean
may_be_contended(const SeenLine *line)
{
  return line->has_hitm || (line->has_other_threads && line->is_written);
}

/* The lines that may be contended, each with its samples. */
static GArray *
find_candidates(const FwSelection *selection, guint32 *storage)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *line_numbers = g_new0(guint32, selection->n_samples + 1);
  g_autoptr(GArray) seen = survey_lines(selection, line_numbers);
  GArray *candidates = g_array_new(FALSE, FALSE, sizeof(FwContendedLine));

  for (guint i = 0; i < seen->len; i++) {
    SeenLine *line = &g_array_index(seen, SeenLine, i);
    FwContendedLine candidate;

    if (!may_be_contended(line))
      continue;
    candidate = (FwContendedLine){
        .address = address_of(profile, line->first_sample) / FW_LINE_BYTES * FW_LINE_BYTES,
        .pid = owner_of(profile, line->first_sample),
        .samples = storage,
    };
    g_array_append_val(candidates, candidate);
    line->candidate = candidates->len;
    storage += line->n_samples;
  }

  for (guint32 i = 0; i < selection->n_samples; i++) {
    const SeenLine *line;
    FwContendedLine *candidate;

    if (line_numbers[i] == 0)
      continue;
    line = &g_array_index(seen, SeenLine, line_numbers[i] - 1);
    if (line->candidate == 0)
      continue;
    candidate = &g_array_index(candidates, FwContendedLine, line->candidate - 1);
    candidate->samples[candidate->n_samples++] = selection->samples[i];
  }
  return candidates;
}

static int
compare_times(gconstpointer left, gconstpointer right, gpointer profile)
{
  return FW_COMPARE(time_of(profile, *(const guint32 *)left),
                    time_of(profile, *(const guint32 *)right));
}

/* Returns how many threads there are. */
static guint32
number_threads(const FwProfile *profile, const FwContendedLine *line, guint32 *thread_of)
{
  g_auto(FwIntMap) numbers = {0};

  for (guint32 i = 0; i < line->n_samples; i++)
    thread_of[i] =
        fw_int_map_intern(&numbers, tid_of(profile, line->samples[i]), numbers.used + 1) - 1;
  return numbers.used;
}

static void
add_stretch(Interleaving *interleaving, guint32 first, guint32 last)
{
  interleaving->depth_changes[first]++;
  interleaving->depth_changes[last + 1]--;
}

/* Pairs the threads of the sample @before and the next, which differ. */
static void
add_pair(Interleaving *interleaving, guint32 before)
{
  ThreadPair pair = {
      .first = interleaving->thread_of[before],
      .second = interleaving->thread_of[before + 1],
  };
  guint32 new_number = interleaving->pairs->len + 1;

  if (fw_int_map_intern(&interleaving->known_pairs, fw_pair(pair.first, pair.second), new_number) ==
      new_number)
    g_array_append_val(interleaving->pairs, pair);
}

static guint64
window_of(const FwSelection *selection, const FwContendedLine *line)
{
  if (fw_event_is_simulated(selection->event))
    return (guint64)SIMULATED_WINDOW_NS_PER_THREAD * line->n_threads;
  return WINDOW_NS;
}

static void
find_stretches(const FwSelection *selection, const FwContendedLine *line,
               Interleaving *interleaving)
{
  const FwProfile *profile = selection->profile;
  guint64 window = window_of(selection, line);
  const guint32 *thread_of = interleaving->thread_of;
  /* For each thread that has left the line, 1 + its last sample. */
  g_autofree guint32 *left_at = g_new0(guint32, line->n_threads);

  for (guint32 i = 1; i < line->n_samples; i++) {
    guint64 time = time_of(profile, line->samples[i]);
    guint32 left = left_at[thread_of[i]];

    if (thread_of[i] == thread_of[i - 1])
      continue;
    left_at[thread_of[i - 1]] = i;
    if (left > 0 && time - time_of(profile, line->samples[left - 1]) <= window) {
      add_stretch(interleaving, left - 1, i);
      add_pair(interleaving, left - 1);
      add_pair(interleaving, i - 1);
    } else if (time == time_of(profile, line->samples[i - 1])) {
      /* Samples of one moment have no order. An imported file may have no times at all. */
      add_stretch(interleaving, i - 1, i);
      add_pair(interleaving, i - 1);
    }
  }
}

/* Counts the interleaved samples of @line, and returns a ThreadUse for each thread. */
static ThreadUse *
add_up_uses(const FwProfile *profile, FwContendedLine *line, const Interleaving *interleaving)
{
  ThreadUse *uses = g_new0(ThreadUse, line->n_threads);
  gint32 depth = 0;

  for (guint32 i = 0; i < line->n_samples; i++) {
    ThreadUse *use = &uses[interleaving->thread_of[i]];
    guint32 sample = line->samples[i];

    depth += interleaving->depth_changes[i];
    if (depth == 0)
      continue;
    line->n_interleaved++;
    use->used |= bytes_of(profile, sample);
    if (is_write(fw_profile_data_src(profile, sample)))
      use->written |= bytes_of(profile, sample);
  }
  return uses;
}

/* How the writes of @writer disturb @other. */
static FwSharing
judge_writes(const ThreadUse *writer, const ThreadUse *other)
{
  gboolean writes_shared_bytes = (writer->written & other->used) != 0;
  gboolean writes_own_bytes = (writer->written & ~other->used) != 0;
  gboolean other_has_own_bytes = (other->used & ~writer->used) != 0;
  FwSharing sharing = FW_SHARING_UNKNOWN;

  if (writes_shared_bytes)
    sharing |= FW_SHARING_TRUE;
  if (writes_own_bytes && other_has_own_bytes)
    sharing |= FW_SHARING_FALSE;
  return sharing;
}

static void
judge_line(const FwSelection *selection, FwContendedLine *line)
{
  FwProfile *profile = selection->profile;
  g_auto(Interleaving) interleaving = {
      .thread_of = g_new(guint32, line->n_samples),
      .depth_changes = g_new0(gint32, line->n_samples + 1),
      .pairs = g_array_new(FALSE, FALSE, sizeof(ThreadPair)),
  };
  g_autofree ThreadUse *uses = NULL;

  g_qsort_with_data(line->samples, (int)line->n_samples, sizeof *line->samples, compare_times,
                    profile);
  for (guint32 i = 0; i < line->n_samples; i++)
    fw_tally_add(&line->tally, selection, line->samples[i]);
  line->n_threads = number_threads(profile, line, interleaving.thread_of);
  find_stretches(selection, line, &interleaving);
  uses = add_up_uses(profile, line, &interleaving);

  for (guint i = 0; i < interleaving.pairs->len; i++) {
    const ThreadPair *pair = &g_array_index(interleaving.pairs, ThreadPair, i);
    const ThreadUse *a = &uses[pair->first], *b = &uses[pair->second];

    line->sharing |= judge_writes(a, b) | judge_writes(b, a);
  }
}

static guint
count_busy_threads(const FwSelection *selection, const FwContendedLine *line)
{
  g_autofree guint32 *thread_of = g_new(guint32, line->n_samples);
  g_autofree guint64 *accesses = g_new0(guint64, line->n_threads);
  guint n_busy = 0;

  number_threads(selection->profile, line, thread_of);
  for (guint32 i = 0; i < line->n_samples; i++)
    accesses[thread_of[i]] += fw_selection_cost(selection, line->samples[i]);
  for (guint32 thread = 0; thread < line->n_threads; thread++)
    if (accesses[thread] >= LEAST_SIMULATED_ACCESSES)
      n_busy++;
  return n_busy;
}

static gboolean
is_listed(const FwSelection *selection, const FwContendedLine *line)
{
  gboolean has_evidence = line->sharing != FW_SHARING_UNKNOWN || line->tally.hitm.samples > 0;

  if (!fw_event_is_simulated(selection->event))
    return has_evidence;
  if (line->tally.all.cost < LEAST_SIMULATED_ACCESSES)
    return FALSE;
  return has_evidence || (line->n_interleaved == 0 && count_busy_threads(selection, line) > 1);
}

GArray *
fw_find_contended_lines(const FwSelection *selection, guint32 *storage)
{
  GArray *lines = find_candidates(selection, storage);
  guint n_kept = 0;

  for (guint i = 0; i < lines->len; i++) {
    FwContendedLine *line = &g_array_index(lines, FwContendedLine, i);

    judge_line(selection, line);
    if (is_listed(selection, line)) {
      g_array_index(lines, FwContendedLine, n_kept) = *line;
      n_kept++;
    }
  }
  return g_array_set_size(lines, n_kept);
}
