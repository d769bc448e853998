/* Packed columns, against the plain arrays that they were made from. */
#include "tests/support/support.h"

#include "model/packed-column.h"

#define N_ROUNDS 40

static guint64
random_word(GRand *random)
{
  guint64 high = g_rand_int(random);

  return high << 32 | g_rand_int(random);
}

/* Any base will do, so some ranges wrap round, and some cross the sign. */
static void
check_random_segment(GRand *random, guint width, guint64 base)
{
  guint n_values = g_rand_boolean(random) ? FW_SEGMENT_SAMPLES
                                          : (guint)g_rand_int_range(random, 1, FW_SEGMENT_SAMPLES);
  double absent_share = g_rand_boolean(random) ? 0 : g_rand_double_range(random, 0, 1.2);
  guint64 values[FW_SEGMENT_SAMPLES] = {0};
  guint64 present[FW_SEGMENT_WORDS] = {0};
  FwPackedColumn column;

  for (guint i = 0; i < n_values; i++) {
    if (g_rand_double(random) < absent_share)
      continue;
    values[i] = base + (width == 0 ? 0 : random_word(random) >> (64 - width));
    present[i / 64] |= 1ULL << i % 64;
  }
  fw_packed_init(&column, n_values);
  fw_segment_pack(column.segments, values, present, n_values);

  if (absent_share == 0)
    g_assert_cmpuint(column.segments->width, <=, width > 56 ? 64 : width);
  for (guint i = 0; i < n_values; i++) {
    g_assert_cmpuint(fw_packed_value(&column, i), ==, values[i]);
    g_assert_cmpint(fw_packed_has(&column, i), ==, (present[i / 64] >> i % 64 & 1) != 0);
    g_assert_cmpuint(values[i] - column.segments->base, <=, column.segments->span);
  }
  fw_packed_clear(&column);
}

static void
test_every_width(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(21);

  for (guint width = 0; width <= 64; width++) {
    guint64 half = width == 0 ? 0 : 1ULL << (width - 1);

    check_random_segment(random, width, -half);
    check_random_segment(random, width, G_MAXINT64 - half);
    for (guint round = 0; round < N_ROUNDS; round++)
      check_random_segment(random, width, random_word(random));
  }
}

static void
test_kernel_and_program(void)
{
  const guint64 addresses[] = {0x55d0c0de1000, 0xffffffff81000000, 0x7f12deadb000};
  FwPackedColumn column;

  fw_packed_init(&column, G_N_ELEMENTS(addresses));
  fw_segment_pack(column.segments, addresses, NULL, G_N_ELEMENTS(addresses));
  g_assert_cmpuint(column.segments->width, ==, 47);
  g_assert_cmphex(fw_packed_value(&column, 1), ==, addresses[1]);
  fw_packed_clear(&column);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/packed-column/every-width", test_every_width);
  g_test_add_func("/packed-column/kernel-and-program", test_kernel_and_program);
  return support_run(NULL);
}
