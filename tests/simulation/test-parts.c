/* The parts of a simulation that need no Valgrind: sizes, thinning, and reading packets. */
#include "tests/support/support.h"

#include "simulation/geometry.h"
#include "simulation/receiver.h"

#define NS_PER_REVIEW 250000000ULL

/* The caches that are chosen, or the error. */
static char *
choose(const char *text, const char *folder)
{
  g_autoptr(GError) error = NULL;
  FwCaches caches;

  if (!fw_geometry_choose(text, folder, &caches, &error))
    return g_strdup(error->message);
  return fw_caches_print(&caches);
}

static void
test_typed_sizes(void)
{
  static const char *const cases[][2] = {
      {"32K,256K,4M", "32768/8,262144/8,4194304/16"},
      {" 32 kb, 256KiB ,4 mib ", "32768/8,262144/8,4194304/16"},
      {"32768,262144B,0.5G", "32768/8,262144/8,536870912/16"},
      {"48K,1.25M/10,35.75M/11", "49152/12,1310720/10,37486592/11"},
      {"128K / 4,12M,24M", "131072/4,12582912/8,25165824/16"},
      {"48K,1.3M,35.8M/11", "49152/12,1362944/8,37538688/11"},
      {"32K,256K/128,4M", "L2 does not divide*"},
      {"", "*not three cache sizes*"},
      {"32K,256K", "*not three cache sizes*"},
      {"32K,256K,4M,64M", "*not three cache sizes*"},
      {"32K,,4M", "*not three cache sizes*"},
      {"-32K,256K,4M", "*not three cache sizes*"},
      {"32X,256K,4M", "*not three cache sizes*"},
      {"32K/0,256K,4M", "*not three cache sizes*"},
      {"32K,256K,1e30", "*not three cache sizes*"},
      {"32,256,4096", "L1 can be simulated with *Give each size its unit*"},
      {"32K,256K,9G", "L3 can be simulated with *"},
      {"48K/8,256K,4M", "L1 does not divide*"},
      {"256K,32K,4M", "*in the order L1,L2,L3*"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *chosen = choose(cases[i][0], "/nonexistent");

    assert_matches(chosen, cases[i][1]);
  }
}

static void
add_cache(guint index, guint level, const char *type, const char *size, guint ways)
{
  shell("mkdir -p cache/index%u && cd cache/index%u && echo %u >level && echo %s >type && "
        "echo %s >size && echo %u >ways_of_associativity",
        index, index, level, type, size, ways);
}

static void
assert_machine(const char *glob)
{
  g_autofree char *chosen = choose(NULL, "cache");

  assert_matches(chosen, glob);
}

static void
test_sysfs(void)
{
  assert_machine("*does not say*--caches*");
  add_cache(0, 1, "Data", "48K", 12);
  add_cache(1, 1, "Instruction", "32K", 8);
  add_cache(2, 2, "Unified", "2048K", 16);
  assert_machine("49152/12,2097152/16,2097152/16");
  add_cache(3, 3, "Unified", "107520K", 15);
  assert_machine("49152/12,2097152/16,110100480/15");
  add_cache(3, 3, "Unified", "16384K", 11);
  assert_machine("49152/12,2097152/16,16777216/16");
}

/* For a minute, one kind sends a hundred times what there is room for, and another very little. */
static void
test_thinning(void)
{
  enum { FLOOD, TRICKLE };
  const guint64 sample_bytes = 300, flood_per_review = 100000, n_reviews = 240;
  guint64 n_kept = 0, flood_weight = 0;
  FwThinning thinning = {0};

  g_random_set_seed(7);
  for (guint64 review = 1; review <= n_reviews; review++) {
    for (guint64 i = 0; i < flood_per_review; i++) {
      guint32 factor = fw_thinning_decide(&thinning, FLOOD);

      flood_weight += factor;
      if (factor > 0)
        n_kept++;
    }
    g_assert_cmpuint(fw_thinning_decide(&thinning, TRICKLE), ==, 1);
    fw_thinning_review(&thinning, review * NS_PER_REVIEW, n_kept * sample_bytes, n_kept);
  }
  g_assert_cmpuint(n_kept * sample_bytes, <, 100000000);
  g_assert_cmpuint(n_kept * sample_bytes, >, 40000000);
  g_assert_cmpfloat_with_epsilon((double)flood_weight / (double)(flood_per_review * n_reviews), 1,
                                 0.02);
}

/* The weights of a thinned kind add up to its number, and a pattern in it is not favoured. */
static void
test_thinned_totals(void)
{
  FwThinning thinning = {.factors = {10}};
  guint64 total = 0, of_every_tenth = 0;

  g_random_set_seed(7);
  for (guint i = 0; i < 100000; i++) {
    guint32 factor = fw_thinning_decide(&thinning, 0);

    total += factor;
    if (i % 10 == 0)
      of_every_tenth += factor;
  }
  g_assert_cmpuint(total, ==, 100000);
  g_assert_cmpfloat_with_epsilon((double)of_every_tenth, 10000, 1000);
}

typedef struct {
  FwSink sink;
  guint n_samples;
  guint64 weight;
} CountingSink;

static void
count_sample(FwSink *sink, const FwSample *sample)
{
  CountingSink *counting = (CountingSink *)sink;

  counting->n_samples++;
  counting->weight += sample->values.slot[FW_FIELD_PERIOD];
}

typedef struct {
  FwMessageHeader header;
  FwAccessMessage access;
} AccessPacket;

static void
test_damaged_packets(void)
{
  const AccessPacket valid = {
      .header = {.magic = FW_MESSAGE_MAGIC, .type = FW_MESSAGE_ACCESS, .size = sizeof valid},
      .access = {.weight = 5, .served_by = FW_SERVED_BY_RAM, .size = 8},
  };
  AccessPacket damaged[] = {valid, valid, valid, valid, valid, valid, valid};
  CountingSink counting = {.sink = {.add = count_sample}};
  FwFileSource no_files = {0};
  g_autoptr(FwDecoder) decoder = fw_decoder_new(&no_files, &counting.sink);
  g_autoptr(FwEvent) event = fw_event_new(0, FW_SIMULATED);
  FwReceiver receiver;

  damaged[0].header.type = 0;
  damaged[1].header.type = 1000;
  damaged[2].header.size = sizeof(FwMessageHeader);
  damaged[3].header.size = sizeof valid + 8;
  damaged[4].access.served_by = FW_N_SERVERS;
  damaged[5].access.weight = G_MAXUINT64;
  damaged[6].header.repeated_bytes = 8;

  fw_receiver_init(&receiver, decoder, event, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS(damaged); i++) {
    AccessPacket pair[] = {valid, damaged[i]};

    fw_receiver_feed(&receiver, (const guint8 *)pair, sizeof pair);
    g_assert_cmpuint(receiver.n_damaged, ==, i + 1);
    g_assert_cmpuint(counting.n_samples, ==, i + 1);
  }
  g_assert_cmpuint(counting.weight, ==, 5 * G_N_ELEMENTS(damaged));
  fw_receiver_clear(&receiver);
}

static void
feed_text(FwReceiver *receiver, const char *text)
{
  fw_receiver_feed(receiver, (const guint8 *)text, strlen(text));
}

/* What ended the program is found after any amount of other text, and also in pieces. */
static void
test_long_log(void)
{
  CountingSink counting = {.sink = {.add = count_sample}};
  FwFileSource no_files = {0};
  g_autoptr(FwDecoder) decoder = fw_decoder_new(&no_files, &counting.sink);
  g_autoptr(FwEvent) event = fw_event_new(0, FW_SIMULATED);
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;
  FwReceiver receiver;

  fw_receiver_init(&receiver, decoder, event, TRUE);
  for (guint i = 0; i < 10000; i++)
    feed_text(&receiver, "--1-- WARNING: unhandled amd64-linux syscall: 999\n");
  g_assert_true(fw_valgrind_log_explain(receiver.log, notes, NULL));
  g_assert_cmpuint(notes->len, ==, 1);

  feed_text(&receiver, "vex amd64->IR: unhandled instruction bytes:");
  feed_text(&receiver, " 0x62 0xF1\n");
  g_assert_false(fw_valgrind_log_explain(receiver.log, notes, &error));
  assert_matches(error->message, "*(unhandled instruction bytes: 0x62 0xF1)*");
  g_assert_cmpuint(receiver.n_damaged, ==, 0);
  fw_receiver_clear(&receiver);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/parts/typed-sizes", test_typed_sizes);
  g_test_add_func("/parts/sysfs", test_sysfs);
  g_test_add_func("/parts/thinning", test_thinning);
  g_test_add_func("/parts/thinned-totals", test_thinned_totals);
  g_test_add_func("/parts/damaged-packets", test_damaged_packets);
  g_test_add_func("/parts/long-log", test_long_log);
  return support_run(NULL);
}
