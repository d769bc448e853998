/* Sessions of every released format. Each lies in formats/N beside what that release printed for
 * it: NAME.folded, and NAME.json from formats/reports. */
#include "tests/support/support.h"

#define FORMATS SOURCE_ROOT "/tests/session/formats"

/* @released is the path of a kept session, without its ending. */
static void
assert_same_reports(const char *session, const char *released)
{
  g_assert_cmpstr(shell("export LC_ALL=C; '" FORMATS "/reports' %s $(jq -r 'keys[]' '%s.json') | "
                        "jq -r --slurpfile released '%s.json' -f '" FORMATS "/differences.jq'",
                        session, released, released),
                  ==, "");
  shell("flamewatch-cli export %s -o - --format folded | diff - '%s.folded'", session, released);
}

static void
copy_into_folder(const char *released, const char *folder)
{
  shell("rm -rf %s && mkdir %s && cp '%s'.flamewatch* %s", folder, folder, released, folder);
}

static void
test_opens_whole(gconstpointer data)
{
  const char *released = data;
  g_autofree char *name = g_path_get_basename(released);
  g_autofree char *session = g_strdup_printf("copy/%s.flamewatch", name);

  copy_into_folder(released, "copy");
  assert_same_reports(session, released);
  shell("cmp %s '%s.flamewatch'", session, released);
}

static void
test_comparison_can_fail(void)
{
  g_assert_cmpstr(shell("jq '.samples[1].tid = 7' '" FORMATS "/1/time.json' | jq -r --slurpfile "
                        "released '" FORMATS "/1/time.json' -f '" FORMATS "/differences.jq' | "
                        "cut -d: -f1"),
                  ==, "samples.1.tid");
}

int
main(int argc, char **argv)
{
  static const char *const sessions[] = {
      "1/time", "1/memory", "1/watchpoints", "1/import", "1/interrupted", "1/combined",
  };

  support_init(&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS(sessions); i++) {
    g_autofree char *test = g_strconcat("/formats/opens-whole/", sessions[i], NULL);

    g_test_add_data_func_full(test, g_build_filename(FORMATS, sessions[i], NULL), test_opens_whole,
                              g_free);
  }
  g_test_add_func("/formats/comparison-can-fail", test_comparison_can_fail);
  return support_run(NULL);
}
