/* The set of live blocks, against a plain array, through random changes and forks. */
#include "tests/support/support.h"

#include "records/heap/block-set.h"

#define N_ADDRESSES 20000
#define N_PROCESSES 3
#define N_STEPS 300000
/* The heaps grow and shrink in turn, for this many steps each. */
#define PHASE_STEPS 30000

typedef struct {
  FwBlockSet set;
  FwBlock owners[N_ADDRESSES]; /* the block that has each byte; its origin is 0 if none has */
} Process;

static void
fill(Process *process, FwBlock block, FwBlock owner)
{
  for (guint64 i = 0; i < MAX(block.size, 1); i++)
    process->owners[block.address + i] = owner;
}

static void
check_removed(const FwBlock *block, gpointer data)
{
  Process *process = data;
  FwBlock expected = process->owners[block->address];

  g_assert_cmpuint(block->origin, ==, expected.origin);
  g_assert_cmpuint(block->address, ==, expected.address);
  g_assert_cmpuint(block->size, ==, expected.size);
  g_assert_cmpuint(block->sample, ==, expected.sample);
  fill(process, expected, (FwBlock){0});
}

static void
assert_vacant(const Process *process, FwBlock range)
{
  for (guint64 i = 0; i < MAX(range.size, 1); i++)
    g_assert_cmpuint(process->owners[range.address + i].origin, ==, 0);
}

static void
take(Process *process, guint64 address)
{
  const FwBlock *expected = &process->owners[address];
  gboolean starts_here = expected->origin != 0 && expected->address == address;
  FwBlock block;

  g_assert_cmpint(fw_block_set_take(&process->set, address, &block), ==, starts_here);
  if (starts_here)
    check_removed(&block, process);
}

static void
check_find(const Process *process, guint64 address)
{
  const FwBlock *expected = &process->owners[address];
  const FwBlock *found = fw_block_set_find(&process->set, address);

  g_assert_cmpuint(found ? found->origin : 0, ==, expected->size > 0 ? expected->origin : 0);
}

static void
inherit(Process *child, const Process *parent)
{
  fw_block_set_inherit(&child->set, &parent->set);
  for (guint i = 0; i < N_ADDRESSES; i++) {
    child->owners[i] = parent->owners[i];
    child->owners[i].sample = 0;
  }
}

static void
test_random(void)
{
  const int longest = 600;
  g_autoptr(GRand) random = g_rand_new_with_seed(17);
  g_autofree Process *processes = g_new0(Process, N_PROCESSES);

  for (guint step = 1; step <= N_STEPS; step++) {
    Process *process = &processes[g_rand_int_range(random, 0, N_PROCESSES)];
    gboolean is_growing = step / PHASE_STEPS % 2 == 0;
    FwBlock block = {
        .address = g_rand_int_range(random, 0, N_ADDRESSES - longest),
        .size = g_rand_int_range(random, 0, step % 500 == 0 ? longest : 5),
        .sample = step,
        .origin = step,
    };

    if (step % 7001 == 0 && process != processes) {
      inherit(process, process - 1);
    } else if (is_growing) {
      fw_block_set_add(&process->set, &block, check_removed, process);
      assert_vacant(process, block);
      fill(process, block, block);
    } else if (step % 2 == 0) {
      fw_block_set_vacate(&process->set, block.address, 2 * block.size % longest, check_removed,
                          process);
      assert_vacant(process, (FwBlock){.address = block.address, .size = 2 * block.size % longest});
    } else {
      take(process, block.address);
    }
    check_find(process, g_rand_int_range(random, 0, N_ADDRESSES));
  }
  for (guint i = 0; i < N_PROCESSES; i++) {
    fw_block_set_vacate(&processes[i].set, 0, N_ADDRESSES, check_removed, &processes[i]);
    assert_vacant(&processes[i], (FwBlock){.size = N_ADDRESSES});
    fw_block_set_clear(&processes[i].set);
  }
}

static void
fail_on_removal(const FwBlock *block, gpointer data)
{
  g_assert_not_reached();
}

/* One block in a hundred stays, spread over all the addresses that were ever used. */
static void
test_shrinks(void)
{
  const guint n_blocks = 100000;
  FwBlockSet set = {0};
  guint most_leaves;
  FwBlock block;

  for (guint64 i = 0; i < n_blocks; i++)
    fw_block_set_add(&set, &(FwBlock){.address = 16 * i, .size = 16}, fail_on_removal, NULL);
  most_leaves = set.n_leaves;
  for (guint64 i = 0; i < n_blocks; i++)
    if (i % 100 != 0)
      g_assert_true(fw_block_set_take(&set, 16 * i, &block));
  g_assert_cmpuint(set.n_leaves, <=, 4 * most_leaves / 100);
  fw_block_set_clear(&set);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/block-set/random", test_random);
  g_test_add_func("/block-set/shrinks", test_shrinks);
  return support_run(NULL);
}
