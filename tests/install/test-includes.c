/* build-aux/check-includes, on a small tree with one planted fault after another. */
#include "tests/support/support.h"

#define CHECK "'" SOURCE_ROOT "/build-aux/check-includes' tree"

static void
add_include(const char *file, const char *header)
{
  shell("mkdir -p \"$(dirname tree/%s)\" && echo '#include \"%s\"' >>tree/%s", file, header, file);
}

/* `high` may use `middle`, and through it `low`. */
static void
make_sound_tree(void)
{
  shell("rm -rf tree && mkdir -p tree/docs");
  g_assert_true(g_file_set_contents("tree/docs/architecture.md",
                                    "| `backend/low` | a job | | |\n"
                                    "| `backend/middle` | a job | `low` | |\n"
                                    "| `app/high` | a job | `middle` | |\n",
                                    -1, NULL));
  add_include("backend/low/a.h", "generated.h");
  add_include("backend/low/b.h", "low/a.h");
  add_include("backend/low/inner/c.h", "low/a.h");
  add_include("backend/middle/d.h", "low/b.h");
  add_include("app/high/e.c", "low/a.h");
  shell(CHECK);
}

static void
test_room_not_allowed(void)
{
  make_sound_tree();
  add_include("backend/low/other.c", "middle/d.h");
  expect_failure("*low/other.c includes backend/middle/d.h*does not allow*", CHECK);
}

static void
test_room_not_listed(void)
{
  make_sound_tree();
  add_include("backend/new/f.c", "low/a.h");
  expect_failure("*backend/new/f.c is in a folder*does not list*", CHECK);
}

static void
test_circle_of_files(void)
{
  make_sound_tree();
  add_include("backend/low/a.c", "low/b.h");
  expect_failure("files include each other*backend/low/a -> backend/low/b*", CHECK);
}

static void
test_circle_of_folders(void)
{
  make_sound_tree();
  add_include("backend/low/other.c", "low/inner/c.h");
  expect_failure("folders include each other*backend/low/inner*", CHECK);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/includes/room-not-allowed", test_room_not_allowed);
  g_test_add_func("/includes/room-not-listed", test_room_not_listed);
  g_test_add_func("/includes/circle-of-files", test_circle_of_files);
  g_test_add_func("/includes/circle-of-folders", test_circle_of_folders);
  return support_run(NULL);
}
