/* A backlog that several threads unwind gives the stacks that one gives. */
#include "tests/import/forge.h"
#include "tests/support/support.h"

#include "records/decoder.h"

#define START 0x400000
#define CODE_OFFSET 0x1000

typedef struct {
  FwSink sink;
  GString *text;
} Transcript;

static void
add(FwSink *sink, const FwSample *sample)
{
  g_string_append_printf(((Transcript *)sink)->text, "%s ", sample->frames[0]->symbol->name);
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  g_autofree char *path = g_find_program_in_path(mapping->file->path);

  return fw_open_regular(path);
}

static int
open_nothing(FwFileSource *file_source, guint32 pid, const char *path)
{
  return -1;
}

static char *
decode(const GPtrArray *records, guint n_threads)
{
  Transcript transcript = {{.add = add}, g_string_new(NULL)};
  FwFileSource file_source = {open_mapping, open_nothing};
  g_autoptr(FwDecoder) decoder = fw_decoder_new(&file_source, &transcript.sink);
  g_autoptr(FwEvent) event = fw_event_new(0, "cycles");
  struct perf_event_attr attr = {0};

  memcpy(&attr, fw_record_body(records->pdata[0]).at, PERF_ATTR_SIZE_VER0);
  fw_decoder_add_stream(decoder, &attr, event);
  for (guint first = 1; first < records->len; first += 1000)
    fw_decoder_feed_many(decoder, (const FwRecord *)records->pdata + first,
                         MIN(1000, records->len - first), n_threads);
  return g_string_free(transcript.text, FALSE);
}

static void
test_changing_mappings(void)
{
  static const char *const programs[] = {"split", "scenes"};
  g_autoptr(GByteArray) data = forge_new(1, PERF_ATTR_SIZE_VER0);
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  g_autoptr(GPtrArray) records = g_ptr_array_new();
  g_autofree char *alone = NULL;
  g_autofree char *together = NULL;

  for (guint time = 1; time < 30000; time++) {
    guint32 pid = g_rand_int_range(random, 1, 4);

    if (time % 701 == 0)
      forge_map(data, pid, time, START, CODE_OFFSET, programs[g_rand_boolean(random)]);
    forge_sample(data, 1, pid, time, START + g_rand_int_range(random, 0, 0x100) * 16);
  }
  for (gsize at = strlen("PERFILE2") + sizeof(guint64); at < data->len;
       at += fw_record_header(data->data + at).size)
    g_ptr_array_add(records, data->data + at);
  alone = decode(records, 1);
  together = decode(records, 5);
  g_assert_true(strstr(alone, " heavy ") && strstr(alone, " burn "));
  g_assert_true(strcmp(alone, together) == 0);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/parallel-unwind/changing-mappings", test_changing_mappings);
  return support_run(NULL);
}
