/* Runs the commands and the queries that the README and the manual show, each page's in order. */
#include "tests/support/support.h"

/* A command may end with this comment, and then with a text that it must print. */
#define SHOWS "# shows "

static void
assert_works(const char *command)
{
  const char *output = shell("cd page && PATH=$PWD:$PATH && %s", command);
  const char *comment = strstr(command, SHOWS);

  if (comment && !strstr(output, comment + strlen(SHOWS)))
    g_error("“%s” printed:\n%s", command, output);
}

static gboolean
is_command(const char *line)
{
  return g_regex_match_simple("^    (flamewatch-cli|build-aux/run \\w|_build/|sqlite3|perf|ssh)",
                              line, 0, 0);
}

static void
test_page(gconstpointer page)
{
  g_autofree char *text = NULL;
  g_auto(GStrv) lines = NULL;

  if (skip_unless_root())
    return;
  g_assert_true(g_file_get_contents(page, &text, NULL, NULL));
  lines = g_strsplit(text, "\n", -1);
  shell("rm -rf page && cp -a given page");
  for (char **line = lines; *line; line++) {
    if (is_command(*line))
      assert_works(*line);
  }
}

/* The folder "given" has what the pages take for granted. Each page runs in a copy of it. */
static void
prepare_given_files(void)
{
  shell("mkdir -p given/build-aux && cp " SOURCE_ROOT "/README.md given");
  shell("ln -s " BUILD_ROOT " given/_build");
  shell("ln -s " BUILD_ROOT "/flamewatch-cli given/build-aux/run");
  shell("for name in app job server; do ln -s _build/flamewatch-demo given/$name; done");
  /* This ssh runs its command on this machine. */
  shell("printf '#!/bin/sh\\nshift; exec \"$@\"\\n' >given/ssh && chmod +x given/ssh");
  if (geteuid() == 0)
    shell("cd given && perf record -q -N -o perf.data -e cpu-clock split 50");
}

int
main(int argc, char **argv)
{
  g_auto(GStrv) pages = NULL;

  support_init(&argc, &argv);
  prepare_given_files();
  pages = g_strsplit(shell("grep -lE '^    (flamewatch-cli|build-aux/run|sqlite3) ' " SOURCE_ROOT
                           "/README.md " SOURCE_ROOT "/docs/*.md"),
                     "\n", -1);
  for (char **page = pages; *page; page++)
    g_test_add_data_func(shell("echo /manual/%s", strrchr(*page, '/') + 1), *page, test_page);
  return support_run(NULL);
}
