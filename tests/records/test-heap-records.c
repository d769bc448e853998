/* From made-up records of an allocator to a session. Their stacks are this program's own. */
#include "tests/support/support.h"

#include "live/filter-sink.h"
#include "records/decoder.h"
#include "session/session.h"
#include "session/writer.h"

#include <execinfo.h>

#define PARENT 100
#define CHILD 200
#define MAX_DEPTH 64
#define PAGE 4096ULL
#define BASE 0x10000000ULL

enum { PLAIN_STACK = 1, INLINED_STACK };

#define BLOCKS                                                                                     \
  "SELECT pid, addr - %llu, size, period, time_ns, freed_ns FROM samples WHERE event = 'heap'"

typedef struct {
  FwFileSource files;
  FwWriter *writer;
  FwFilter *filter;
  FwFilterSink filter_sink;
  FwDecoder *decoder;
  FwStream *accesses;
  guint64 time; /* of the last allocation or release; each takes 1 ns */
} Fixture;

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  return fw_open_regular(mapping->file->path);
}

static int
open_nothing(FwFileSource *file_source, guint32 pid, const char *path)
{
  return -1;
}

static FwTypedHeader
header(const Fixture *fixture, guint32 pid, FwTypedKind kind, gsize size)
{
  return (FwTypedHeader){
      .perf = {.type = kind, .size = size}, .time = fixture->time, .pid = pid, .tid = pid};
}

/* It stands for the allocator. A @depth below the stack's own cuts it short. */
static G_GNUC_NO_INLINE void
send_callers(Fixture *fixture, guint32 pid, guint64 number, int depth)
{
  g_autofree FwTypedCallers *record = g_malloc(sizeof *record + MAX_DEPTH * sizeof(guint64));
  void *addresses[MAX_DEPTH];
  int n_addresses = backtrace(addresses, MAX_DEPTH);
  int first = 0;

  /* A sanitizer adds a frame of its own. */
  while (first < n_addresses && addresses[first] != __builtin_return_address(0))
    first++;
  depth = MIN(depth, n_addresses - first);
  record->header = header(fixture, pid, FW_TYPED_CALLERS, sizeof *record + depth * sizeof(guint64));
  record->number = number;
  for (int i = 0; i < depth; i++)
    record->return_addresses[i] = GPOINTER_TO_SIZE(addresses[first + i]);
  fw_decoder_feed(fixture->decoder, (FwRecord)record);
}

/* The barriers keep these calls from becoming jumps. */
FW_INLINE void
inlined_caller(Fixture *fixture, guint32 pid, guint64 number)
{
  send_callers(fixture, pid, number, MAX_DEPTH);
  __asm__ volatile("");
}

#ifdef __clang__
#define OWN_FRAME __attribute__((noinline))
#else
#define OWN_FRAME __attribute__((noinline, noclone))
#endif

static OWN_FRAME void
outer_caller(Fixture *fixture, guint32 pid, guint64 number)
{
  inlined_caller(fixture, pid, number);
}

static OWN_FRAME void
plain_caller(Fixture *fixture, guint32 pid, guint64 number, int depth)
{
  send_callers(fixture, pid, number, depth);
  __asm__ volatile("");
}

static void
map_program(Fixture *fixture, guint32 pid)
{
  g_autofree char *maps = NULL;

  g_assert_true(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
  fw_machine_map_text(fw_decoder_machine(fixture->decoder), pid, maps);
}

static FwStream *
add_stream(Fixture *fixture, const char *name, guint64 sample_type)
{
  struct perf_event_attr attr = {.sample_period = 1, .sample_type = sample_type};

  fw_filter_sink_add(&fixture->filter_sink, fixture->filter, (FwBasis){0});
  return fw_decoder_add_stream(fixture->decoder, &attr, fw_writer_add_event(fixture->writer, name));
}

static void
set_up(Fixture *fixture, gconstpointer filter)
{
  FwStream *heap;

  shell("rm -f s*; touch s");
  fixture->files = (FwFileSource){.open = open_mapping, .open_path = open_nothing};
  fixture->writer = fw_writer_new(shell("realpath s"), TRUE, NULL);
  fixture->filter = fw_filter_parse(filter, NULL, NULL);
  fw_filter_sink_init(&fixture->filter_sink, fw_writer_sink(fixture->writer));
  fixture->decoder = fw_decoder_new(&fixture->files, &fixture->filter_sink.sink);
  fw_stacks_set_arch(fw_decoder_stacks(fixture->decoder), shell("uname -m"));

  fixture->accesses = add_stream(fixture, "accesses", PERF_SAMPLE_ADDR);
  heap = add_stream(fixture, FW_HEAP, 0);
  heap->event->unit = g_strdup(FW_HEAP_UNIT);
  fw_decoder_expect_heap(fixture->decoder, heap);

  map_program(fixture, PARENT);
  plain_caller(fixture, PARENT, PLAIN_STACK, MAX_DEPTH);
  outer_caller(fixture, PARENT, INLINED_STACK);
}

static void
tear_down(Fixture *fixture, gconstpointer unused)
{
  fw_writer_free(fixture->writer);
  fw_decoder_free(fixture->decoder);
  fw_filter_sink_clear(&fixture->filter_sink);
  fw_filter_free(fixture->filter);
}

/* Addresses are offsets from BASE, here and below. */
static void
send_block(Fixture *fixture, guint32 pid, FwTypedBlock block)
{
  fixture->time++;
  block.header = header(fixture, pid, FW_TYPED_BLOCK, sizeof block);
  block.address += BASE;
  fw_decoder_feed(fixture->decoder, (FwRecord)&block);
}

static void
allocate(Fixture *fixture, guint32 pid, guint64 address, guint64 size, guint64 callers)
{
  send_block(fixture, pid,
             (FwTypedBlock){.address = address,
                            .size = size,
                            .weight = size,
                            .is_sample = TRUE,
                            .is_named = TRUE,
                            .callers = callers});
}

static void
unmap(Fixture *fixture, guint32 pid, guint64 address, guint64 bytes)
{
  FwTypedRelease record = {.address = BASE + address, .unmapped_bytes = bytes};

  fixture->time++;
  record.header = header(fixture, pid, FW_TYPED_RELEASE, sizeof record);
  fw_decoder_feed(fixture->decoder, (FwRecord)&record);
}

static void
release(Fixture *fixture, guint32 pid, guint64 address)
{
  unmap(fixture, pid, address, 0);
}

static void
commit(Fixture *fixture)
{
  g_assert_true(fw_writer_commit(fixture->writer, NULL));
  g_assert_true(fw_writer_sync(fixture->writer, NULL));
}

/* The session is read while it is open, as after a kill. */
static const char *
blocks(Fixture *fixture)
{
  commit(fixture);
  return sql("s", BLOCKS, BASE);
}

/* The name of what an access finds, or "NULL". */
static const char *
touch(Fixture *fixture, guint32 pid, guint64 address)
{
  FwRawSample raw = {0};

  fw_values_set(&raw.values, FW_FIELD_PID, pid);
  fw_values_set(&raw.values, FW_FIELD_TID, pid);
  fw_values_set(&raw.values, FW_FIELD_ADDR, BASE + address);
  fw_decoder_feed_parsed(fixture->decoder, fixture->accesses, &raw);
  commit(fixture);
  return sql("s",
             "SELECT data_object FROM samples LIMIT 1 OFFSET (SELECT count(*) - 1 FROM samples)");
}

static const char *
stack_at(guint64 time)
{
  return sql("s",
             "SELECT group_concat(f.symbol || iif(inlined, '*', ''), ' ') FROM samples JOIN "
             "stack_frames AS f USING (stack_id) WHERE time_ns = %llu",
             (unsigned long long)time);
}

static void
test_stacks(Fixture *fixture, gconstpointer unused)
{
  allocate(fixture, PARENT, 0, 10, PLAIN_STACK);
  allocate(fixture, PARENT, 16, 10, INLINED_STACK);
  allocate(fixture, PARENT, 32, 10, PLAIN_STACK);
  allocate(fixture, PARENT, 48, 10, 99);
  plain_caller(fixture, PARENT, INLINED_STACK, 2);
  allocate(fixture, PARENT, 64, 10, INLINED_STACK);
  commit(fixture);
  allocate(fixture, PARENT, 80, 10, PLAIN_STACK);
  commit(fixture);

  assert_matches(stack_at(1), "plain_caller set_up * main *_start");
  assert_matches(stack_at(2), "inlined_caller? outer_caller * main *_start");
  g_assert_cmpstr(stack_at(3), ==, stack_at(1));
  g_assert_cmpstr(stack_at(4), ==, "[truncated]");
  g_assert_cmpstr(stack_at(5), ==, "plain_caller test_stacks [truncated]");
  g_assert_cmpstr(stack_at(6), ==, stack_at(1));

  assert_matches(touch(fixture, PARENT, 25), "heap: inlined_caller (*.c:*) < outer_caller (*");
  g_assert_cmpstr(touch(fixture, PARENT, 25), ==,
                  sql("s", "SELECT data_object FROM samples WHERE time_ns = 2"));
  g_assert_cmpstr(touch(fixture, PARENT, 26), ==, "NULL");
}

static void
test_frees(Fixture *fixture, gconstpointer unused)
{
  allocate(fixture, PARENT, 0, 10, PLAIN_STACK);
  allocate(fixture, PARENT, 16, 0, PLAIN_STACK);
  allocate(fixture, PARENT, 8 * PAGE, 5ULL << 30, PLAIN_STACK);
  release(fixture, PARENT, 0);
  g_assert_cmpstr(blocks(fixture), ==,
                  "100|0|10|10|1|4\n100|16|0|0|2|NULL\n100|32768|5368709120|5368709120|3|NULL");

  /* These rows are in the file already. The other releases are of no live block. */
  release(fixture, PARENT, 16);
  release(fixture, PARENT, 0);
  release(fixture, PARENT, 8 * PAGE + 8);
  release(fixture, CHILD, 8 * PAGE);
  release(fixture, PARENT, 8 * PAGE);
  g_assert_cmpstr(blocks(fixture), ==,
                  "100|0|10|10|1|4\n100|16|0|0|2|5\n100|32768|5368709120|5368709120|3|9");
  g_assert_cmpstr(touch(fixture, PARENT, 0), ==, "NULL");
}

/* Enough for several batches, with frees in the same batch and in later ones. */
static void
test_many(Fixture *fixture, gconstpointer unused)
{
  const guint64 n_blocks = 50000;
  const guint64 n_live = 5000;

  for (guint64 i = 0; i < n_blocks; i++) {
    allocate(fixture, PARENT, 16 * i, 8 + i % 2, PLAIN_STACK + i % 2);
    fixture->time += i < n_live;
    if (i >= n_live)
      release(fixture, PARENT, 16 * (i - n_live));
  }
  commit(fixture);
  g_assert_cmpstr(sql("s", "SELECT size, symbol, freed_ns - time_ns, count(*) FROM samples "
                           "GROUP BY 1, 2, 3"),
                  ==,
                  "8|plain_caller|NULL|2500\n8|plain_caller|10001|22500\n"
                  "9|inlined_caller|NULL|2500\n9|inlined_caller|10001|22500");
}

static void
test_sampled_or_named(Fixture *fixture, gconstpointer unused)
{
  FwTypedBlock drawn = {.size = 10, .weight = 5000, .is_sample = TRUE, .callers = PLAIN_STACK};
  FwTypedBlock named = {.address = 16, .size = 10, .is_named = TRUE, .callers = PLAIN_STACK};

  send_block(fixture, PARENT, drawn);
  send_block(fixture, PARENT, named);
  g_assert_cmpstr(blocks(fixture), ==, "100|0|10|5000|1|NULL");
  g_assert_cmpstr(touch(fixture, PARENT, 0), ==, "NULL");
  assert_matches(touch(fixture, PARENT, 16), "heap: plain_caller *");
}

static void
test_lost_free(Fixture *fixture, gconstpointer unused)
{
  allocate(fixture, PARENT, 0, 16, PLAIN_STACK);
  allocate(fixture, PARENT, 16, 16, PLAIN_STACK);
  allocate(fixture, PARENT, 32, 16, PLAIN_STACK);
  allocate(fixture, PARENT, 8, 24, INLINED_STACK);
  g_assert_cmpstr(blocks(fixture), ==,
                  "100|0|16|16|1|4\n100|16|16|16|2|4\n100|32|16|16|3|NULL\n100|8|24|24|4|NULL");
  g_assert_cmpstr(touch(fixture, PARENT, 0), ==, "NULL");
}

static void
test_unmap(Fixture *fixture, gconstpointer unused)
{
  FwTypedBlock mapping = {
      .size = 10 * PAGE, .weight = 20 * PAGE, .is_sample = TRUE, .callers = INLINED_STACK};

  send_block(fixture, PARENT, mapping);
  allocate(fixture, PARENT, 10 * PAGE, 2 * PAGE, PLAIN_STACK);
  unmap(fixture, PARENT, PAGE, 4 * PAGE);
  unmap(fixture, PARENT, 4 * PAGE, 7 * PAGE);
  g_assert_cmpstr(blocks(fixture), ==,
                  "100|0|40960|81920|1|3\n100|40960|8192|8192|2|4\n100|0|4096|8192|3|NULL\n"
                  "100|20480|20480|40960|3|4\n100|45056|4096|4096|4|NULL");
  g_assert_cmpstr(stack_at(4), ==, stack_at(2));
  g_assert_cmpstr(touch(fixture, PARENT, 10 * PAGE), ==, "NULL");
  assert_matches(touch(fixture, PARENT, 11 * PAGE), "heap: plain_caller *");
}

static void
test_fork_and_exec(Fixture *fixture, gconstpointer unused)
{
  FwMachine *machine = fw_decoder_machine(fixture->decoder);

  allocate(fixture, PARENT, 0, 16, PLAIN_STACK);
  allocate(fixture, PARENT, 16, 16, INLINED_STACK);
  fw_machine_fork(machine, CHILD, CHILD, PARENT, PARENT);
  release(fixture, PARENT, 16);
  release(fixture, CHILD, 0);
  outer_caller(fixture, CHILD, PLAIN_STACK);
  allocate(fixture, CHILD, 0, 8, PLAIN_STACK);
  g_assert_cmpstr(blocks(fixture), ==, "100|0|16|16|1|NULL\n100|16|16|16|2|3\n200|0|8|8|5|NULL");
  assert_matches(touch(fixture, PARENT, 0), "heap: plain_caller *");
  assert_matches(touch(fixture, CHILD, 0), "heap: inlined_caller *");
  g_assert_cmpstr(touch(fixture, PARENT, 16), ==, "NULL");
  assert_matches(touch(fixture, CHILD, 16), "heap: inlined_caller *");

  /* The new program has neither the old one's blocks nor its stacks. */
  fw_machine_exec(machine, CHILD);
  map_program(fixture, CHILD);
  g_assert_cmpstr(touch(fixture, CHILD, 16), ==, "NULL");
  allocate(fixture, CHILD, 0, 4, PLAIN_STACK);
  assert_matches(blocks(fixture), "*\n200|0|8|8|5|NULL\n200|0|4|4|6|NULL");
  g_assert_cmpstr(stack_at(6), ==, "[truncated]");
}

/* The blocks of a process are forgotten soon after its last thread, and not after its first. */
static void
test_exit(Fixture *fixture, gconstpointer unused)
{
  const guint32 second_thread = PARENT + 1;
  const guint32 n_strangers = 50;
  FwMachine *machine = fw_decoder_machine(fixture->decoder);
  const FwBlockSet *live = &fw_process_space(fw_machine_process(machine, PARENT))->blocks;

  allocate(fixture, PARENT, 0, 16, PLAIN_STACK);
  fw_machine_fork(machine, PARENT, second_thread, PARENT, PARENT);
  fw_machine_exit(machine, PARENT);
  for (guint32 i = 0; i < n_strangers; i++)
    fw_machine_exit(machine, CHILD + i);
  g_assert_nonnull(fw_block_set_find(live, BASE));

  fw_machine_exit(machine, second_thread);
  for (guint32 i = 0; i < n_strangers; i++)
    fw_machine_exit(machine, CHILD + i);
  g_assert_cmpuint(live->n_leaves, ==, 0);
  g_assert_cmpstr(blocks(fixture), ==, "100|0|16|16|1|NULL");
}

/* A block that the filter drops still names its accesses. */
static void
test_filter(Fixture *fixture, gconstpointer unused)
{
  allocate(fixture, PARENT, 0, 4096, PLAIN_STACK);
  allocate(fixture, PARENT, 2 * PAGE, 4097, PLAIN_STACK);
  allocate(fixture, PARENT, 4 * PAGE, 4097, INLINED_STACK);
  assert_matches(touch(fixture, PARENT, 0), "heap: plain_caller *");
  release(fixture, PARENT, 0);
  release(fixture, PARENT, 2 * PAGE);
  release(fixture, PARENT, 4 * PAGE);
  g_assert_cmpstr(blocks(fixture), ==, "100|8192|4097|4097|2|5");
  g_assert_cmpstr(sql("s", "SELECT seen, filtered, kept FROM events WHERE name = 'heap'"), ==,
                  "3|2|1");
}

/* Most words are small, so that the records meet each other's processes, stacks and blocks. */
static guint64
draw_word(GRand *random)
{
  switch (g_rand_int_range(random, 0, 12)) {
  case 0:
    return (guint64)g_rand_int(random) << 32 | g_rand_int(random);
  case 1:
    return G_MAXUINT64 - g_rand_int_range(random, 0, 3);
  case 2:
  case 3:
  case 4:
    return PAGE * g_rand_int_range(random, 0, 9);
  default:
    return g_rand_int_range(random, 0, 4);
  }
}

static void
test_nonsense(Fixture *fixture, gconstpointer unused)
{
  static const FwTypedKind kinds[] = {FW_TYPED_ALLOCATION, FW_TYPED_CALLERS, FW_TYPED_BLOCK,
                                      FW_TYPED_RELEASE};
  const int header_words = sizeof(FwTypedHeader) / sizeof(guint64);
  g_autoptr(GRand) random = g_rand_new_with_seed(17);
  g_autoptr(FwProfile) profile = NULL;

  for (guint i = 0; i < 20000; i++) {
    int n_words = g_rand_int_range(random, header_words, 60);
    g_autofree guint64 *words = g_new(guint64, n_words);
    FwTypedHeader start = header(fixture, PARENT + i % 3, kinds[i % 4], n_words * sizeof(guint64));

    for (int word = 0; word < n_words; word++)
      words[word] = draw_word(random);
    memcpy(words, &start, sizeof start);
    fw_decoder_feed(fixture->decoder, (FwRecord)words);
  }
  commit(fixture);
  profile = fw_session_load("s", NULL, NULL);
  g_assert_cmpuint(profile->heap->counts.kept, >, 1000);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE size < 0 OR period < size"),
                  ==, 0);
}

static void
add_test(const char *path, const char *filter, void (*test)(Fixture *, gconstpointer))
{
  g_test_add(path, Fixture, filter, set_up, test, tear_down);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  add_test("/heap-records/stacks", "", test_stacks);
  add_test("/heap-records/frees", "", test_frees);
  add_test("/heap-records/many", "", test_many);
  add_test("/heap-records/sampled-or-named", "", test_sampled_or_named);
  add_test("/heap-records/lost-free", "", test_lost_free);
  add_test("/heap-records/unmap", "", test_unmap);
  add_test("/heap-records/fork-and-exec", "", test_fork_and_exec);
  add_test("/heap-records/exit", "", test_exit);
  add_test("/heap-records/filter", "event != \"heap\" || size > 4K && stack ~ \"plain_*\"",
           test_filter);
  add_test("/heap-records/nonsense", "", test_nonsense);
  return support_run(NULL);
}
