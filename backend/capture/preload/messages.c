/* A realloc() releases its old block at some moment inside the allocator, and only if it succeeds.
 * So the library announces it before the call, and tells the outcome after. In between, the resize
 * is open. If a new block appears at its address meanwhile, that proves the release, which is then
 * written first. */
#include "capture/preload/messages.h"

#include <math.h>

/* Each thread has at most one open resize, and only for a moment, unless it is killed. */
#define MAX_OPEN_RESIZES 256
/* No machine has more memory. */
#define MAX_BLOCK_BYTES (1ULL << 48)

struct FwTranslator {
  FwMembers *members;
  guint64 mean_bytes, least_bytes;
  double rounding; /* from 0 up to 1 */

  /* The releases that they would be, with the time still to be set. The oldest is first. */
  FwTypedRelease open_resizes[MAX_OPEN_RESIZES];
  guint n_open_resizes;

  const FwMessage *message; /* that is being translated */
  const FwRecordOutput *output;
};

FwTranslator *
fw_translator_new(FwMembers *members, guint64 mean_bytes, guint64 least_bytes)
{
  FwTranslator *translator = g_new0(FwTranslator, 1);

  translator->members = members;
  translator->mean_bytes = mean_bytes;
  translator->least_bytes = least_bytes;
  translator->rounding = 0.5;
  return translator;
}

void
fw_translator_free(FwTranslator *translator)
{
  g_free(translator);
}

static FwTypedHeader
typed_header(const FwMessage *message, FwTypedKind kind, gsize size)
{
  return (FwTypedHeader){
      .perf = {.type = kind, .size = size},
      .time = message->time,
      .pid = message->tag.pid,
      .tid = message->tag.tid,
  };
}

static FwTypedRelease
make_release(const FwMessage *message)
{
  gboolean has_size = message->tag.says != FW_SAYS_RELEASED;
  guint stack_word = has_size ? 2 : 1;

  return (FwTypedRelease){
      .header = typed_header(message, FW_TYPED_RELEASE, sizeof(FwTypedRelease)),
      .address = message->body[0],
      .unmapped_bytes = has_size ? message->body[1] : 0,
      .callers = stack_word < message->tag.n_body_words ? message->body[stack_word] : 0,
  };
}

static void
close_resize(FwTranslator *translator, guint index, gboolean has_released)
{
  FwTypedRelease *release = &translator->open_resizes[index];

  if (has_released) {
    release->header.time = translator->message->time;
    fw_output_typed(translator->output, &release->header);
  }
  translator->n_open_resizes--;
  memmove(release, release + 1, (translator->n_open_resizes - index) * sizeof *release);
}

static void
close_own_resize(FwTranslator *translator, gboolean has_released)
{
  for (guint i = translator->n_open_resizes; i-- > 0;) {
    if (translator->open_resizes[i].header.tid == translator->message->tag.tid) {
      close_resize(translator, i, has_released);
      return;
    }
  }
}

static void
close_resizes_under(FwTranslator *translator, const FwTypedBlock *block)
{
  for (guint i = translator->n_open_resizes; i-- > 0;) {
    const FwTypedRelease *release = &translator->open_resizes[i];
    gboolean overlaps = release->address - block->address < block->size ||
                        block->address - release->address < release->unmapped_bytes;

    if (overlaps && release->header.pid == block->header.pid)
      close_resize(translator, i, TRUE);
  }
}

/* A block's size, divided by its chance of being drawn. What is rounded off is carried to the next
 * sample, so that rounding biases no sum. */
static guint64
weigh(FwTranslator *translator, guint64 size)
{
  double exact, whole;

  if (translator->mean_bytes == FW_HEAP_EVERY_BLOCK)
    return size;
  exact = (double)size / -expm1(-(double)size / (double)translator->mean_bytes);
  translator->rounding = modf(exact + translator->rounding, &whole);
  return (guint64)whole;
}

static gboolean
feed_block(FwTranslator *translator, const FwMessage *message)
{
  FwTypedBlock block = {
      .header = typed_header(message, FW_TYPED_BLOCK, sizeof block),
      .address = message->body[0],
      .size = message->body[1],
      .callers = message->body[2],
      .is_sample = message->tag.says != FW_SAYS_BLOCK,
  };

  block.is_named = translator->least_bytes > 0 && block.size >= translator->least_bytes;
  if (block.size == 0 || block.size > MAX_BLOCK_BYTES)
    return FALSE;
  if (block.is_sample ? translator->mean_bytes == 0 : !block.is_named)
    return FALSE;
  if (message->tag.says == FW_SAYS_SAMPLE)
    block.weight = weigh(translator, block.size);
  else if (message->tag.says == FW_SAYS_MAPPING)
    block.weight = block.size;
  close_resizes_under(translator, &block);
  fw_output_typed(translator->output, &block.header);
  return TRUE;
}

static gboolean
feed_callers(FwTranslator *translator, const FwMessage *message)
{
  gsize address_bytes = (message->tag.n_body_words - 1) * sizeof(guint64);
  g_autofree FwTypedCallers *callers = g_malloc(sizeof *callers + address_bytes);

  callers->header = typed_header(message, FW_TYPED_CALLERS, sizeof *callers + address_bytes);
  callers->number = message->body[0];
  memcpy(callers->return_addresses, message->body + 1, address_bytes);
  fw_output_typed(translator->output, &callers->header);
  return TRUE;
}

static gboolean
feed_release(FwTranslator *translator, const FwMessage *message)
{
  FwTypedRelease release = make_release(message);

  fw_output_typed(translator->output, &release.header);
  return TRUE;
}

static gboolean
feed_resizing(FwTranslator *translator, const FwMessage *message)
{
  /* The outcome of an earlier one was lost. Nearly all succeed. */
  close_own_resize(translator, TRUE);
  if (translator->n_open_resizes == MAX_OPEN_RESIZES)
    close_resize(translator, 0, TRUE);
  translator->open_resizes[translator->n_open_resizes++] = make_release(message);
  return TRUE;
}

static gboolean
feed_resized(FwTranslator *translator, const FwMessage *message)
{
  close_own_resize(translator, message->body[0] != 0);
  return TRUE;
}

static gboolean
feed_started(FwTranslator *translator, const FwMessage *message)
{
  fw_members_set_followed(translator->members, message->tag.pid);
  return TRUE;
}

static const struct {
  guint least_words;
  gboolean (*feed)(FwTranslator *translator, const FwMessage *message);
} kinds[] = {
    [FW_SAYS_STARTED] = {.least_words = 0, .feed = feed_started},
    [FW_SAYS_CALLERS] = {.least_words = 1, .feed = feed_callers},
    [FW_SAYS_BLOCK] = {.least_words = 3, .feed = feed_block},
    [FW_SAYS_SAMPLE] = {.least_words = 3, .feed = feed_block},
    [FW_SAYS_MAPPING] = {.least_words = 3, .feed = feed_block},
    [FW_SAYS_RELEASED] = {.least_words = 1, .feed = feed_release},
    [FW_SAYS_UNMAPPED] = {.least_words = 2, .feed = feed_release},
    [FW_SAYS_RESIZING] = {.least_words = 2, .feed = feed_resizing},
    [FW_SAYS_RESIZED] = {.least_words = 1, .feed = feed_resized},
};

gboolean
fw_translator_feed(FwTranslator *translator, const FwMessage *message, const FwRecordOutput *output)
{
  guint says = message->tag.says;

  if (says >= G_N_ELEMENTS(kinds) || !kinds[says].feed ||
      message->tag.n_body_words < kinds[says].least_words)
    return FALSE;
  if (!fw_members_have(translator->members, message->tag.pid, message->tag.tid))
    return FALSE;
  translator->message = message;
  translator->output = output;
  return kinds[says].feed(translator, message);
}
