/* libFuzzer: the simulator's packets, which the simulated program can overwrite. An input is read
 * as one packet, and also as a list of messages whose headers are made here. */
#include "simulation/receiver.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/no-files.h"

/* What an input says of a message. The sizes are in words. */
typedef struct {
  guint8 type, size, repeated, pid, tid;
} ShortHeader;

static void
check_sample(FwSink *sink, const FwSample *sample)
{
  g_assert(sample->values.slot[FW_FIELD_PERIOD] > 0);
}

static GByteArray *
make_packet(FwCursor input)
{
  GByteArray *packet = g_byte_array_new();
  const ShortHeader *given;

  while ((given = (const ShortHeader *)fw_cursor_take(&input, 1, sizeof *given))) {
    guint content_bytes = given->size * FW_MESSAGE_ALIGNMENT;
    const guint8 *content = fw_cursor_take(&input, content_bytes, 1);
    FwMessageHeader header = {
        .magic = FW_MESSAGE_MAGIC,
        .type = given->type,
        .size = sizeof header + content_bytes,
        .pid = given->pid,
        .tid = given->tid,
        .time = packet->len,
        .repeated_bytes = given->repeated * FW_MESSAGE_ALIGNMENT,
    };

    if (!content)
      break;
    g_byte_array_append(packet, (const guint8 *)&header, sizeof header);
    g_byte_array_append(packet, content, content_bytes);
  }
  return packet;
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  FwSink sink = {.add = check_sample};
  FwFileSource files = no_files();
  g_autoptr(FwEvent) event = fw_event_new(0, FW_SIMULATED);
  g_autoptr(FwDecoder) decoder = fw_decoder_new(&files, &sink);
  g_autoptr(GByteArray) packet = make_packet((FwCursor){.at = data, .end = data + size});
  FwReceiver receiver;

  fw_receiver_init(&receiver, decoder, event, TRUE);
  if (packet->len > 0)
    fw_receiver_feed(&receiver, packet->data, packet->len);
  fw_receiver_feed(&receiver, data, size);
  fw_receiver_clear(&receiver);
  return 0;
}
