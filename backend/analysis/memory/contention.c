/* The sharing verdict.
 *
 * A cache line bounces between cores when one thread writes it while another uses it. Samples show
 * only a few of those accesses, so the verdict is drawn from what each thread was seen to do on the
 * line as a whole: the bytes that it used, the bytes that it wrote, and the times of its first and
 * last sample. Two threads contend if those spans of time meet and at least one of them wrote. The
 * sharing is true if one wrote a byte that the other used. It is false if one wrote a byte that the
 * other never used, while the other used a byte that the first never did. A line can have both
 * verdicts. It has neither if the hardware reported a HITM whose other side was not sampled.
 *
 * Most lines have one thread or no write. A first pass over the samples rules those out with a few
 * bytes of state for each line, and a second lists the samples of the others. The cost is a hash
 * lookup for each sample, and a comparison for each pair of threads on a line that is left. */
#include "analysis/memory/contention.h"

#include "base/int-map.h"

/* Samples are sparse, so two threads' uses this far apart still count as simultaneous. */
#define SLACK_NS 20000000

/* Beyond this many threads on one line, the later ones are compared only with these. */
#define MAX_COMPARED_THREADS 256

/* A line's number in a 48-bit address space leaves the bits from here on free for the process. */
#define PID_SHIFT (48 - FW_LINE_BITS)

/* What the first pass learns of a line. */
typedef struct {
  guint32 first_sample;
  guint32 n_samples;
  guint32 candidate; /* 1 + its index among the candidates, or 0 if it is none */
  guint8 has_other_threads, is_written, has_hitm;
} SeenLine;

/* What one thread did on a line. */
typedef struct {
  guint64 used, written; /* a bit for each byte */
  guint64 first_ns, last_ns;
} ThreadUse;

static guint64
address_of(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_ADDR);
}

static gint64
tid_of(const FwProfile *profile, guint32 sample)
{
  return profile->tasks[profile->task[sample]].tid;
}

/* The process whose memory a sample touched, or -1 for the kernel's. */
static gint64
owner_of(const FwProfile *profile, guint32 sample)
{
  if (fw_is_kernel_data(address_of(profile, sample)))
    return -1;
  return profile->tasks[profile->task[sample]].pid;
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

/* A ThreadUse for each thread that has a sample on @line. */
static GArray *
list_thread_uses(const FwProfile *profile, const FwContendedLine *line)
{
  GArray *uses = g_array_new(FALSE, FALSE, sizeof(ThreadUse));
  g_auto(FwIntMap) numbers = {0};

  for (guint32 i = 0; i < line->n_samples; i++) {
    guint32 sample = line->samples[i];
    guint32 number = fw_int_map_intern(&numbers, tid_of(profile, sample), uses->len + 1);
    guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);
    guint64 bytes = bytes_of(profile, sample);
    ThreadUse *use;

    if (number > uses->len) {
      ThreadUse new_use = {.first_ns = time, .last_ns = time};

      g_array_append_val(uses, new_use);
    }
    use = &g_array_index(uses, ThreadUse, number - 1);
    use->used |= bytes;
    if (is_write(fw_profile_data_src(profile, sample)))
      use->written |= bytes;
    use->first_ns = MIN(use->first_ns, time);
    use->last_ns = MAX(use->last_ns, time);
  }
  return uses;
}

static gboolean
are_simultaneous(const ThreadUse *a, const ThreadUse *b)
{
  return a->first_ns <= b->last_ns + SLACK_NS && b->first_ns <= a->last_ns + SLACK_NS;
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
  g_autoptr(GArray) uses = list_thread_uses(selection->profile, line);

  for (guint32 i = 0; i < line->n_samples; i++)
    fw_tally_add(&line->tally, selection, line->samples[i]);
  line->n_threads = uses->len;

  for (guint i = 0; i < MIN(uses->len, MAX_COMPARED_THREADS); i++) {
    const ThreadUse *a = &g_array_index(uses, ThreadUse, i);

    for (guint j = i + 1; j < uses->len; j++) {
      const ThreadUse *b = &g_array_index(uses, ThreadUse, j);

      if (are_simultaneous(a, b))
        line->sharing |= judge_writes(a, b) | judge_writes(b, a);
    }
  }
}

GArray *
fw_find_contended_lines(const FwSelection *selection, guint32 *storage)
{
  GArray *lines = find_candidates(selection, storage);
  guint n_kept = 0;

  for (guint i = 0; i < lines->len; i++) {
    FwContendedLine *line = &g_array_index(lines, FwContendedLine, i);

    judge_line(selection, line);
    if (line->sharing != FW_SHARING_UNKNOWN || line->tally.hitm.samples > 0) {
      g_array_index(lines, FwContendedLine, n_kept) = *line;
      n_kept++;
    }
  }
  return g_array_set_size(lines, n_kept);
}
