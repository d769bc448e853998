/* Sessions of every released format. Each lies in formats/N beside what that release printed for
 * it: NAME.folded, and NAME.json from formats/reports. */
#include "tests/support/support.h"

#include "session/session.h"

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

/* Returns the path of the copy in @folder. */
static char *
copy_path(const char *released, const char *folder)
{
  g_autofree char *name = g_path_get_basename(released);

  return g_strdup_printf("%s/%s.flamewatch", folder, name);
}

static void
test_opens_whole(gconstpointer data)
{
  static const char state[] = "stat -c '%n %y' copy copy/* && cksum copy/*";
  const char *released = data;
  g_autofree char *session = copy_path(released, "copy");
  const char *before;

  copy_into_folder(released, "copy");
  before = shell("%s", state);
  assert_same_reports(session, released);
  shell("cmp %s '%s.flamewatch'", session, released);
  g_assert_cmpstr(shell("%s", state), ==, before);
}

/* Permissions do not stop root, so it gets a read-only mount, in a namespace of its own. */
static const char *
folded_from_read_only_folder(const char *session)
{
  static const char export[] = "flamewatch-cli export -o - --format folded";

  if (geteuid() == 0)
    return shell("unshare -m sh -c 'mount --bind -o ro locked locked && %s %s'", export, session);
  return shell("chmod -R a-w locked; %s %s; status=$?; chmod -R u+w locked; exit $status", export,
               session);
}

static void
test_read_only_folder(gconstpointer data)
{
  const char *released = data;
  g_autofree char *session = copy_path(released, "locked");
  const char *expected = shell("cat '%s.folded'", released);

  copy_into_folder(released, "locked");
  g_assert_cmpstr(folded_from_read_only_folder(session), ==, expected);

  /* A killed recorder also leaves FILE-shm behind, as this reader does for a session in WAL mode.
   */
  shell("sqlite3 -readonly %s 'SELECT count(*) FROM sample'", session);
  g_assert_cmpstr(folded_from_read_only_folder(session), ==, expected);
}

static void
assert_same_rows(const char *view, const char *order, const char *old, const char *saved)
{
  /* Later formats append columns, so only those of the old one are compared. */
  const char *columns = sql(old, "SELECT group_concat(name) FROM pragma_table_info('%s')", view);
  const char *expected = sql(old, "SELECT %s FROM %s %s", columns, view, order);

  g_assert_cmpstr(expected, !=, "");
  g_assert_cmpstr(sql(saved, "SELECT %s FROM %s %s", columns, view, order), ==, expected);
}

static void
test_saving_upgrades(gconstpointer data)
{
  const char *released = data;
  g_autofree char *session = copy_path(released, "old");
  g_autofree char *saved = copy_path(released, "saved");
  g_autoptr(GError) error = NULL;

  copy_into_folder(released, "old");
  shell("rm -rf saved && mkdir saved");
  fw_session_copy(session, saved, &error);
  g_assert_no_error(error);
  shell("cmp %s '%s.flamewatch'", session, released);
  g_assert_cmpstr(shell("ls -A saved | wc -l"), ==, "1");

  g_assert_cmpint(sql_number(saved, "PRAGMA user_version"), ==, 2);
  assert_matches(sql(saved, "SELECT sql FROM sqlite_schema WHERE name = 'stack_frames'"),
                 "*json_group_object*");
  assert_same_reports(saved, released);
  assert_same_rows("samples", "", session, saved);
  assert_same_rows("stack_frames", "ORDER BY stack_id, depth", session, saved);
  assert_same_rows("events", "", session, saved);
}

static void
test_comparison_can_fail(void)
{
  g_assert_cmpstr(shell("jq '.samples[1].tid = 7' '" FORMATS "/1/time.json' | jq -r --slurpfile "
                        "released '" FORMATS "/1/time.json' -f '" FORMATS "/differences.jq' | "
                        "cut -d: -f1"),
                  ==, "samples.1.tid");
}

static void
add_for_each_session(const char *name, GTestDataFunc test)
{
  static const char *const sessions[] = {
      "1/time",     "1/memory",     "1/watchpoints", "1/import", "1/interrupted",
      "1/combined", "2/everything", "2/simulated",   "2/summed",
  };

  for (guint i = 0; i < G_N_ELEMENTS(sessions); i++) {
    g_autofree char *path = g_strdup_printf("/formats/%s/%s", name, sessions[i]);

    g_test_add_data_func_full(path, g_build_filename(FORMATS, sessions[i], NULL), test, g_free);
  }
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  add_for_each_session("opens-whole", test_opens_whole);
  add_for_each_session("read-only-folder", test_read_only_folder);
  add_for_each_session("saving-upgrades", test_saving_upgrades);
  g_test_add_func("/formats/comparison-can-fail", test_comparison_can_fail);
  return support_run(NULL);
}
