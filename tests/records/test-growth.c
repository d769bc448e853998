/* The recorder's memory follows what is alive, and what was put to rest gives the same answers. */
#include "tests/import/forge.h"
#include "tests/support/support.h"

#include "symbols/binary.h"

#define N_MAPPINGS 20000
#define N_FORKS 1100
#define PARENT 10
#define MOST_KIB (150 * 1024)
#define PAGE 0x1000

/* Each child maps a page over one of its parent's, is sampled in that and the next, and exits. */
static void
test_forks(void)
{
  g_autoptr(GByteArray) data = forge_new(1, sizeof(struct perf_event_attr));
  guint64 time = 1;

  for (guint64 i = 1; i <= N_MAPPINGS; i++)
    forge_map(data, PARENT, time++, i * PAGE, 0, "/parent");
  for (guint32 child = PARENT + 1; child <= PARENT + N_FORKS; child++) {
    forge_fork(data, child, PARENT, time++);
    forge_map(data, child, time++, PAGE, 0, "/own");
    forge_sample(data, 1, child, time++, PAGE);
    forge_sample(data, 1, child, time++, 2UL * PAGE);
    forge_sample(data, 1, PARENT, time++, PAGE);
    forge_exit(data, child, time++);
  }
  forge_save(data, "p.data");
  shell("/usr/bin/time -f %%M -o peak flamewatch-cli import -o s p.data");
  g_assert_cmpstr(sql("s", "SELECT pid = %d, dso, count(*) FROM samples GROUP BY 1, 2", PARENT), ==,
                  "0|own|1100\n0|parent|1100\n1|parent|1100");
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  g_assert_cmpint(shell_number("cat peak"), <, MOST_KIB);
#endif
}

static FwBinary *
open_workload(void)
{
  g_autofree char *path = g_find_program_in_path("scenes");
  fw_autofd int fd = fw_open_regular(path);

  return fw_binary_new(path, fd, NULL, NULL);
}

static void
test_rest(void)
{
  FwBinary *awake = open_workload();
  FwBinary *sleeper = open_workload();
  guint n_lines = 0;

  for (guint64 offset = PAGE; offset < 2UL * PAGE; offset += 29) {
    const FwFrame *wanted = &fw_binary_site(awake, offset)->frame;
    const FwFrame *got;

    fw_binary_rest(sleeper);
    g_assert_true(fw_binary_is_resting(sleeper));
    got = &fw_binary_site(sleeper, offset)->frame;
    g_assert_cmpstr(got->symbol->name, ==, wanted->symbol->name);
    g_assert_cmpstr(got->file, ==, wanted->file);
    g_assert_cmpuint(got->line, ==, wanted->line);
    n_lines += got->line > 0 ? 1 : 0;
  }
  g_assert_cmpuint(n_lines, >, 10);
  fw_binary_free(awake);
  fw_binary_free(sleeper);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/growth/forks", test_forks);
  g_test_add_func("/growth/rest", test_rest);
  return support_run(NULL);
}
