/* Traps that come before their access, as on 64-bit Arm. The samples are made up, for a real binary
 * of that architecture, so this runs on any host. The slow suite's guest has real ones. */
#include "tests/import/forge.h"
#include "tests/support/support.h"

#include "records/decoder.h"

#define PID 7
#define CODE_START 0x400000
#define CODE_OFFSET 0x1000
#define WATCHED 0x10000
#define TAG (0x0fULL << 56)
#define N_REGISTERS 33
#define NO_MEMORY G_MININT64

/* Each is a function of one instruction. x0 has the watched address, x1 has -1, x2 has 2, and x3
 * has the watched address with a tag. */
static const char *const functions[][2] = {
    {"plain", "str x1, [x0]"},         {"two", "str x2, [x0]"},
    {"byte", "strb w2, [x0, 1]"},      {"pair", "stp x1, x2, [x0]"},
    {"below", "stp x1, x2, [x0, -8]"}, {"second", "str x1, [x0, 8]"},
    {"beside", "str x1, [x0, 64]"},    {"load", "ldr x1, [x0]"},
    {"vector", "str d1, [x0]"},        {"add", "ldadd x2, x1, [x0]"},
    {"clear", "dc zva, x0"},           {"exclusive", "stxr w4, x1, [x0]"},
    {"tagged", "str x2, [x3]"},        {"scalable", "st1d {z0.d}, p0, [x0]"},
};

static void
build_binary(void)
{
  g_autoptr(GString) source = g_string_new(NULL);

  for (guint i = 0; i < G_N_ELEMENTS(functions); i++) {
    const char *name = functions[i][0];

    g_string_append_printf(source, ".type %s, @function\n%s: %s\n.size %s, 4\n", name, name,
                           functions[i][1], name);
  }
  g_assert_true(g_file_set_contents("code.s", source->str, -1, NULL));
  shell("llvm-mc -triple=aarch64 -mattr=+v8.2a,+sve -filetype=obj -o code.o code.s && "
        "ld.lld -shared -z separate-code -z max-page-size=4096 -o code code.o");
}

static guint64
address_of(const char *function)
{
  for (guint i = 0; i < G_N_ELEMENTS(functions); i++)
    if (strcmp(functions[i][0], function) == 0)
      return CODE_START + 4ULL * i;
  g_assert_not_reached();
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  return fw_open_regular("code");
}

static int
open_nothing(FwFileSource *file_source, guint32 pid, const char *path)
{
  return -1;
}

static FwFileSource files = {.open = open_mapping, .open_path = open_nothing};

/* One watch, and the probe's side of it. */
typedef struct {
  FwSink sink;
  FwWatchFeedback feedback;
  FwWatch watch;
  FwEvent *event;
  FwDecoder *decoder;
  FwHits *hits;
  GString *last_hit;
  FwDecodedStore last_store;
  guint n_stores, n_exclusive;
  guint64 thread_change;
} Rig;

static Rig rig;

static void
append_field(const FwValues *values, FwField field)
{
  if (FW_HAS(values->present, field))
    g_string_append_printf(rig.last_hit, " %" G_GINT64_FORMAT, (gint64)values->slot[field]);
  else
    g_string_append(rig.last_hit, " ?");
}

static void
add_hit(FwSink *sink, const FwSample *sample)
{
  const FwValues *values = &sample->values;

  g_string_assign(rig.last_hit, sample->frames[0]->symbol->name);
  append_field(values, FW_FIELD_OLD_VALUE);
  append_field(values, FW_FIELD_VALUE);
  if (FW_HAS(values->present, FW_FIELD_VALUE_SOURCE))
    g_string_append_printf(rig.last_hit, " %s",
                           fw_value_source_describe(values->slot[FW_FIELD_VALUE_SOURCE]));
  if (FW_HAS(values->unknown, FW_FIELD_VALUE))
    g_string_append(rig.last_hit, ", never filtered");
}

static void
store_decoded(FwWatchFeedback *feedback, const FwDecodedStore *store)
{
  rig.last_store = *store;
  rig.n_stores++;
}

static guint64
last_thread_change(const FwWatchFeedback *feedback)
{
  return rig.thread_change;
}

static void
met_exclusive_access(FwWatchFeedback *feedback)
{
  rig.n_exclusive++;
}

/* Watches @length bytes of numbers that have @value_bytes each. Only the first debug register ever
 * fires. Without @is_live, the samples are as from an imported file. */
static void
start_watch(const char *machine, guint length, guint value_bytes, gboolean is_live)
{
  g_autoptr(GByteArray) mapping = g_byte_array_new();
  struct perf_event_attr attr = {
      .size = sizeof attr,
      .type = PERF_TYPE_BREAKPOINT,
      .bp_type = FW_ACCESS_BOTH,
      .bp_addr = WATCHED,
      .bp_len = MIN(length, 8),
      .sample_period = 1,
      .sample_id_all = 1,
      .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                     PERF_SAMPLE_REGS_USER,
      .sample_regs_user = fw_isa_aarch64.sampled_registers,
  };

  rig = (Rig){
      .sink = {.add = add_hit},
      .feedback = {.store_decoded = store_decoded,
                   .last_thread_change = last_thread_change,
                   .met_exclusive_access = met_exclusive_access},
      .watch = {.access = FW_ACCESS_BOTH,
                .address = WATCHED,
                .length = length,
                .type = FW_VALUE_SIGNED,
                .value_bytes = value_bytes},
      .event = fw_event_new(0, "watch"),
      .last_hit = g_string_new(NULL),
  };
  rig.decoder = fw_decoder_new(&files, &rig.sink);
  rig.hits = fw_hits_new(&rig.watch, &rig.feedback);
  fw_stacks_set_arch(fw_decoder_stacks(rig.decoder), machine);
  fw_decoder_add_stream(rig.decoder, &attr, rig.event)->hits = is_live ? rig.hits : NULL;
  forge_map(mapping, PID, 1, CODE_START, CODE_OFFSET, "/code");
  fw_decoder_feed(rig.decoder, mapping->data);
}

static void
end_watch(void)
{
  fw_decoder_free(rig.decoder);
  fw_hits_free(rig.hits);
  fw_event_free(rig.event);
  g_string_free(rig.last_hit, TRUE);
}

/* A trap at @function, at which the probe read @memory. Returns the hit's function, old value and
 * value, and where that is from. */
static const char *
trap(const char *function, gint64 memory)
{
  const guint64 time = 1000000000;
  guint64 ip = address_of(function);
  struct {
    guint64 id, ip, thread, time, abi;
    guint64 registers[N_REGISTERS];
  } sample = {
      .ip = ip,
      .thread = fw_pair(PID, PID),
      .time = time,
      .abi = PERF_SAMPLE_REGS_ABI_64,
      .registers = {WATCHED, -1, 2, WATCHED | TAG, [N_REGISTERS - 1] = ip},
  };
  g_autoptr(GByteArray) data = g_byte_array_new();

  forge_record(data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &sample, sizeof sample);
  fw_hits_observe(rig.hits, &(FwTypedHit){.memory = memory, .has_memory = memory != NO_MEMORY});
  g_string_truncate(rig.last_hit, 0);
  g_assert_true(fw_decoder_feed(rig.decoder, data->data));
  return rig.last_hit->str;
}

static void
test_values(void)
{
  start_watch("aarch64", 8, 8, TRUE);
  g_assert_cmpstr(trap("plain", 5), ==, "plain 5 -1 instruction");
  g_assert_cmpstr(trap("below", 5), ==, "below 5 2 instruction");
  g_assert_cmpstr(trap("tagged", 5), ==, "tagged 5 2 instruction");
  g_assert_cmpstr(trap("clear", 5), ==, "clear 5 0 instruction");
  g_assert_cmpstr(trap("byte", 5), ==, "byte 5 517 memory");
  g_assert_cmpstr(trap("load", 5), ==, "load 5 5 memory");
  g_assert_cmpstr(trap("add", 5), ==, "add 5 7 memory");
  g_assert_cmpstr(trap("vector", 5), ==, "vector 5 ?, never filtered");
  g_assert_cmpstr(trap("scalable", 5), ==, "scalable 5 ?, never filtered");
  g_assert_cmpstr(trap("beside", 5), ==, "beside 5 ?, never filtered");

  rig.thread_change = fw_now_ns() + 1000000000;
  g_assert_cmpstr(trap("add", 5), ==, "add 5 7 memory, uncertain, never filtered");
  g_assert_cmpstr(trap("plain", 5), ==, "plain 5 -1 instruction");
  end_watch();

  /* The probe reads only half of what this adds to. */
  start_watch("aarch64", 4, 4, TRUE);
  g_assert_cmpstr(trap("add", 5), ==, "add 5 ?, never filtered");
  end_watch();
}

static void
test_without_memory(void)
{
  start_watch("aarch64", 16, 8, TRUE);
  g_assert_cmpstr(trap("two", NO_MEMORY), ==, "two ? 2 instruction");
  g_assert_cmpstr(trap("load", NO_MEMORY), ==, "load 2 ?, never filtered");
  g_assert_cmpstr(trap("pair", NO_MEMORY), ==, "pair 2 -1 instruction");
  /* The pair has written the second element too, with no trap of its own. */
  g_assert_cmpstr(trap("second", NO_MEMORY), ==, "second 2 -1 instruction");
  g_assert_cmpstr(trap("vector", NO_MEMORY), ==, "vector -1 ?, never filtered");
  g_assert_cmpstr(trap("two", NO_MEMORY), ==, "two ? 2 instruction");
  end_watch();
}

/* The kernel may filter only by a register that holds the whole value at the trap. */
static void
test_feedback(void)
{
  start_watch("aarch64", 8, 8, TRUE);
  trap("load", 5);
  trap("byte", 5);
  trap("add", 5);
  trap("vector", 5);
  g_assert_cmpuint(rig.n_stores, ==, 0);
  trap("below", 5);
  g_assert_cmpuint(rig.n_stores, ==, 1);
  g_assert_cmphex(rig.last_store.ip, ==, address_of("below"));
  g_assert_cmphex(rig.last_store.register_sum, ==, WATCHED);
  g_assert_cmpuint(rig.last_store.source, ==, 2);
  g_assert_cmpuint(rig.last_store.shift, ==, 0);

  g_assert_cmpuint(rig.n_exclusive, ==, 0);
  g_assert_cmpstr(trap("exclusive", 5), ==, "exclusive 5 ?, never filtered");
  g_assert_cmpstr(trap("exclusive", 5), ==, "");
  g_assert_cmpuint(rig.n_exclusive, ==, 1);
  end_watch();
}

/* The same address is in the function before if the trap came after the access. */
static void
test_imported(void)
{
  start_watch("aarch64", 8, 8, FALSE);
  g_assert_cmpstr(trap("two", 5), ==, "two ? ?");
  end_watch();
  start_watch("x86_64", 8, 8, FALSE);
  g_assert_cmpstr(trap("two", 5), ==, "plain ? ?");
  end_watch();
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  build_binary();
  g_test_add_func("/aarch64-hits/values", test_values);
  g_test_add_func("/aarch64-hits/without-memory", test_without_memory);
  g_test_add_func("/aarch64-hits/feedback", test_feedback);
  g_test_add_func("/aarch64-hits/imported", test_imported);
  return support_run(NULL);
}
