/* A session's heap blocks: what the loader works out of them, and that saving keeps them. */
#include "tests/support/heap-session.h"
#include "tests/support/support.h"

#include "model/profile.h"
#include "session/session.h"

#define MS 1000000ULL
#define GIB (1024 * 1024 * 1024ULL)

static FwProfile *
load(const char *path)
{
  g_autoptr(GError) error = NULL;
  FwProfile *profile = fw_session_load(path, NULL, &error);

  g_assert_no_error(error);
  return profile;
}

static guint64
held_at(const FwProfile *profile, guint64 time)
{
  guint64 bytes = 0;

  for (guint32 i = 0; i < profile->n_samples; i++)
    if (fw_profile_value(profile, i, FW_FIELD_TIME) <= time &&
        time < fw_profile_value(profile, i, FW_FIELD_HELD_UNTIL))
      bytes += fw_profile_cost(profile, i);
  return bytes;
}

static guint64
bytes_with(const FwProfile *profile, FwField field, guint64 value)
{
  guint64 bytes = 0;

  for (guint32 i = 0; i < profile->n_samples; i++)
    if (fw_profile_has(profile, i, field) && fw_profile_value(profile, i, field) == value)
      bytes += fw_profile_cost(profile, i);
  return bytes;
}

static void
check_known_session(const char *path)
{
  g_autoptr(FwProfile) profile = load(path);

  g_assert_cmpuint(profile->heap->counts.kept, ==, HEAP_N_BLOCKS);
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_LIVE, TRUE), ==, HEAP_NEVER_FREED_BYTES);
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_LIVE, FALSE), ==,
                   HEAP_ALLOCATED_BYTES - HEAP_NEVER_FREED_BYTES);
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_LIFETIME, 20 * MS), ==, HEAP_DECODE_BYTES);
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_LIFETIME, 0), ==, 0);
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_HELD_UNTIL, HEAP_CLIENT_END_NS), ==,
                   HEAP_FETCH_BYTES);
  g_assert_cmpuint(held_at(profile, HEAP_PEAK_NS), ==, HEAP_PEAK_BYTES);
  for (guint64 time = 0; time < 1000 * MS; time += 25 * MS)
    g_assert_cmpuint(held_at(profile, time), ==, script_held_bytes(&heap_script, 0, time));

  /* The server is measured from 0 to 1000 ms, and the client from 0 to 750. */
  g_assert_cmpuint(profile->n_resident_sizes, ==, 21 + 16);
  g_assert_cmpuint(profile->resident_sizes[36].time_ns, ==, 1000 * MS);
  g_assert_cmpuint(profile->resident_sizes[36].pid, ==, 100);
  g_assert_cmpuint(profile->resident_sizes[36].bytes, ==,
                   SCRIPT_RESIDENT_BASE + HEAP_CONFIG_BYTES + HEAP_LEAK_BYTES);
}

static void
test_derived(void)
{
  check_known_session("heap");
  g_assert_cmpint(sql_number("heap", "SELECT sum(size) FROM samples WHERE freed_ns ISNULL"), ==,
                  HEAP_NEVER_FREED_BYTES);
  g_assert_cmpint(sql_number("heap", "SELECT max(time_ns) FROM resident_sizes WHERE pid = 200"), ==,
                  750 * MS);
}

static void
test_saving(void)
{
  g_assert_true(fw_session_copy("heap", "saved", NULL));
  check_known_session("saved");
}

static void
test_huge_block(void)
{
  static const ScriptBlocks blocks[] = {
      {.stack = "app|main|small", .size = 10, .start = 1},
      {.stack = "app|main|huge", .size = 5 * GIB, .start = 2},
      {0},
  };
  g_autoptr(FwProfile) profile = NULL;

  script_heap_session("huge", &(ScriptHeap){.blocks = blocks, .length = 10});
  profile = load("huge");
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_SIZE, 5 * GIB), ==, 5 * GIB);
  g_assert_cmpuint(held_at(profile, 5 * MS), ==, 5 * GIB + 10);
  g_assert_false(FW_HAS(profile->fields, FW_FIELD_LIFETIME));
}

/* The client executes a program after the fifth of its ten blocks that are never freed. */
static void
test_exec(void)
{
  g_autoptr(FwProfile) profile = NULL;

  shell("cp heap exec");
  sql("exec", "UPDATE execution SET exec_ns = %llu WHERE pid = 200", 145 * MS);
  profile = load("exec");
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_HELD_UNTIL, 145 * MS), ==, HEAP_FETCH_BYTES / 2);
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_HELD_UNTIL, HEAP_CLIENT_END_NS), ==,
                   HEAP_FETCH_BYTES / 2);
}

static void
test_damaged(void)
{
  g_autoptr(FwProfile) profile = NULL;
  g_autoptr(GError) error = NULL;

  shell("cp heap damaged");
  sql("damaged", "UPDATE detail SET freed_ns = 1 WHERE size = 1000");
  profile = load("damaged");
  g_assert_cmpuint(bytes_with(profile, FW_FIELD_LIFETIME, 0), ==, HEAP_DECODE_BYTES);

  sql("damaged", "UPDATE resident_size SET time_ns = 0 WHERE id = 9");
  g_assert_null(fw_session_load("damaged", NULL, &error));
  assert_matches(error->message, "*damaged (table resident_size*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  heap_session("heap", FW_HEAP_EVERY_BLOCK);
  g_test_add_func("/blocks/derived", test_derived);
  g_test_add_func("/blocks/saving", test_saving);
  g_test_add_func("/blocks/huge", test_huge_block);
  g_test_add_func("/blocks/exec", test_exec);
  g_test_add_func("/blocks/damaged", test_damaged);
  return support_run(NULL);
}
