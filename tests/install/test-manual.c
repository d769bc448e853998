/* Runs the commands and the queries that the README and the manual show, each page's in order. */
#include "tests/support/support.h"

/* A comment after it names a word that it prints. */
static void
assert_works(const char *command)
{
  const char *output = shell("cd page && PATH=$PWD:$PATH && %s", command),
             *comment = strstr(command, "# shows ");

  if (comment && !strstr(output, comment + strlen("# shows ")))
    g_error("“%s” printed:\n%s", command, output);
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
  for (char **line = lines; *line; line++)
    if (g_regex_match_simple("^    (flamewatch-cli|build-aux/run \\w|sqlite3|perf|ssh)", *line, 0,
                             0))
      assert_works(*line);
}

int
main(int argc, char **argv)
{
  g_auto(GStrv) pages = NULL;

  support_init(&argc, &argv);
  /* What the pages take for granted. The server is this machine. */
  shell("mkdir -p given/build-aux && cd given && cp " SOURCE_ROOT
        "/README.md . && ln -s " BUILD_ROOT " _build && "
        "ln -s " BUILD_ROOT "/flamewatch-cli build-aux/run && for name in app job server; do ln -s "
        "_build/flamewatch-demo $name; done && "
        "printf '#!/bin/sh\\nshift; exec \"$@\"\\n' >ssh && chmod +x ssh");
  if (geteuid() == 0)
    shell("cd given && perf record -q -N -o perf.data -e cpu-clock split 50");
  pages = g_strsplit(shell("grep -lE '^    (flamewatch-cli|build-aux/run|sqlite3) ' " SOURCE_ROOT
                           "/README.md " SOURCE_ROOT "/docs/*.md"),
                     "\n", -1);
  for (char **page = pages; *page; page++)
    g_test_add_data_func(shell("echo /manual/%s", strrchr(*page, '/') + 1), *page, test_page);
  return support_run(NULL);
}
