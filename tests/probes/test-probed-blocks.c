/* The records of the allocator's probes, in orders that real threads produce only now and then. */
#include "bpf/allocations/allocations.h"
#include "capture/allocations/blocks.h"
#include "tests/support/support.h"

/* Addresses and sizes count in this unit, which is a multiple of every page size. */
#define UNIT (64 * 1024ULL)

typedef struct {
  guint type, tid;
  guint64 address, size;
  guint64 program;
} Step;

static void
describe(const guint8 *record, const FwStackCopy *stack, gpointer text)
{
  const FwTypedAllocation *allocation = (const FwTypedAllocation *)record;
  const FwTypedRelease *release = (const FwTypedRelease *)record;

  if (release->header.perf.type == FW_TYPED_RELEASE)
    g_string_append_printf(text, " -%llu", release->address / UNIT);
  else
    g_string_append_printf(text, " +%llu:%llu", allocation->address / UNIT,
                           allocation->weight / UNIT);
}

/* In @expected, "+1:2" is a block of 2 units at the address 1, and "-1" is its end. */
static void
check(const Step *steps, const char *expected)
{
  FwProbedBlocks *blocks = fw_probed_blocks_new(FW_HEAP_EVERY_BLOCK);
  g_autoptr(GString) text = g_string_new(NULL);
  FwRecordOutput output = {.write = describe, .data = text};

  for (guint i = 0; steps[i].type; i++) {
    struct fw_allocation record = {
        .block =
            {
                .header = {.type = steps[i].type, .time = i},
                .tid = steps[i].tid,
                .address = steps[i].address * UNIT,
                .size = steps[i].size * UNIT,
                .program = steps[i].program,
            },
        .is_sample = TRUE,
    };

    fw_probed_blocks_translate(blocks, &record.block.header, &output);
  }
  g_assert_cmpstr(g_strchug(text->str), ==, expected);
  fw_probed_blocks_free(blocks);
}

#define STEP(kind, thread, at, units)                                                              \
  {                                                                                                \
    .type = FW_RING_##kind, .tid = (thread), .address = (at), .size = (units)                      \
  }
#define STEPS(...) ((const Step[]){__VA_ARGS__, {0}})

static void
test_address_is_taken_during_realloc(void)
{
  check(STEPS(STEP(ALLOCATION, 1, 5, 1), STEP(RESIZING, 1, 5, 0), STEP(ALLOCATION, 2, 5, 2),
              STEP(RESIZED, 1, 5, 0), STEP(ALLOCATION, 1, 9, 3)),
        "+5:1 -5 +5:2 +9:3");
  /* The second thread is in a realloc() of its own by then, which fails. */
  check(STEPS(STEP(ALLOCATION, 1, 5, 1), STEP(RESIZING, 1, 5, 0), STEP(ALLOCATION, 2, 5, 2),
              STEP(RESIZING, 2, 5, 0), STEP(RESIZED, 1, 5, 0), STEP(NOT_RESIZED, 2, 5, 0)),
        "+5:1 -5 +5:2");
}

static void
test_unmapping_parts(void)
{
  check(STEPS(STEP(MAPPING, 1, 10, 4), STEP(MAPPING, 1, 14, 2), STEP(MAPPING, 1, 16, 4),
              STEP(UNMAPPING, 1, 13, 4), STEP(UNMAPPING, 1, 13, 4), STEP(UNMAPPING, 1, 0, 99)),
        "+10:4 +14:2 +16:4 -10 +10:3 -14 -16 +17:3 -10 -17");
}

static void
test_address_is_taken_during_mremap(void)
{
  check(STEPS(STEP(MAPPING, 1, 10, 4), STEP(REMAPPING, 1, 10, 4), STEP(MAPPING, 2, 12, 2),
              STEP(MOVED_MAPPING, 1, 20, 8)),
        "+10:4 -10 +10:2 +12:2 -10 +20:8");
  /* A file's mapping does not become a block by moving. */
  check(STEPS(STEP(REMAPPING, 1, 10, 4), STEP(MOVED_MAPPING, 1, 20, 8)), "");
}

static void
test_exec_forgets_mappings(void)
{
  const Step in_next_program = {.type = FW_RING_UNMAPPING, .address = 11, .size = 1, .program = 1};

  check(STEPS(STEP(MAPPING, 1, 10, 4), in_next_program), "+10:4");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/probed-blocks/realloc", test_address_is_taken_during_realloc);
  g_test_add_func("/probed-blocks/parts", test_unmapping_parts);
  g_test_add_func("/probed-blocks/mremap", test_address_is_taken_during_mremap);
  g_test_add_func("/probed-blocks/exec", test_exec_forgets_mappings);
  return support_run(NULL);
}
