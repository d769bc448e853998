/* libFuzzer: the memory that the preloaded library writes, and its program can overwrite. An input
 * is a list of steps, each of which appends a message to a lane, sets a lane's head, or reads. */
#include "capture/preload/messages.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/no-files.h"

#define N_USED_LANES 4
#define LANE_WORDS (FW_MIN_LANE_BYTES / sizeof(guint64))
#define PID 1
#define MEAN_BYTES 4096
#define LEAST_BYTES 16

/* Its body follows. These kinds are not FwSays. */
enum { SETS_HEAD = 14, READS = 15 };
typedef struct {
  guint8 says, lane, n_words, n_claimed_words, time;
} Step;

typedef struct {
  FwShared *shared;
  FwLaneReader *reader;
  FwTranslator *translator;
  FwRecordOutput output;
} Run;

static void
append(Run *run, guint lane, guint64 word)
{
  guint64 *words = (guint64 *)((guint8 *)run->shared + FW_SHARED_HEADER_BYTES) + lane * LANE_WORDS;

  words[run->shared->lanes[lane].head++ % LANE_WORDS] = word;
}

static void
write_message(Run *run, const Step *step, const guint8 *body)
{
  guint lane = step->lane % N_USED_LANES;
  FwMessageTag tag = {
      .says = step->says,
      .n_body_words = step->n_claimed_words ? step->n_claimed_words : step->n_words,
      .pid = PID,
      .tid = PID,
  };

  append(run, lane, tag.word);
  append(run, lane, step->time);
  for (guint i = 0; i < step->n_words; i++) {
    guint64 word;

    memcpy(&word, body + i * sizeof word, sizeof word);
    append(run, lane, word);
  }
  if (tag.says == SETS_HEAD)
    run->shared->lanes[lane].head += (gint8)step->time;
}

static void
read_messages(Run *run)
{
  const FwMessage *message;

  fw_lane_reader_refresh(run->reader);
  while ((message = fw_lane_reader_next(run->reader, G_MAXUINT64)))
    fw_translator_feed(run->translator, message, &run->output);
}

static void
decode(const guint8 *record, const FwStackCopy *stack, gpointer decoder)
{
  fw_decoder_feed(decoder, record);
}

static void
check_sample(FwSink *sink, const FwSample *sample)
{
  g_assert(sample->values.slot[FW_FIELD_PERIOD] > 0);
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  FwSink sink = {.add = check_sample};
  FwFileSource files = no_files();
  struct perf_event_attr attr = {.sample_period = MEAN_BYTES};
  FwCursor input = {.at = data, .end = data + size};
  g_autoptr(FwEvent) heap = fw_event_new(0, FW_HEAP);
  g_autoptr(FwDecoder) decoder = fw_decoder_new(&files, &sink);
  g_autofree FwShared *shared =
      g_aligned_alloc0(1, FW_SHARED_HEADER_BYTES + FW_N_LANES * FW_MIN_LANE_BYTES, FW_CACHE_LINE);
  g_autoptr(FwLaneReader) reader = fw_lane_reader_new(shared, FW_MIN_LANE_BYTES, 1);
  g_autoptr(FwMembers) members = fw_members_new(PID);
  g_autoptr(FwTranslator) translator = fw_translator_new(members, MEAN_BYTES, LEAST_BYTES);
  Run run = {
      .shared = shared,
      .reader = reader,
      .translator = translator,
      .output = {.write = decode, .data = decoder},
  };
  const Step *step;

  fw_decoder_expect_heap(decoder, fw_decoder_add_stream(decoder, &attr, heap));
  while ((step = (const Step *)fw_cursor_take(&input, 1, sizeof *step))) {
    const guint8 *body = fw_cursor_take(&input, step->n_words, sizeof(guint64));

    if (!body)
      break;
    if (step->says == READS)
      read_messages(&run);
    else
      write_message(&run, step, body);
  }
  read_messages(&run);
  return 0;
}
