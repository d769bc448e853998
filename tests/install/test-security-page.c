/* The table in docs/security.md of the code that runs as root, against the files themselves. */
#include "tests/support/support.h"

#define PAGE "'" SOURCE_ROOT "/docs/security.md'"
#define TOLERANCE 0.1

/* Each row becomes its number of lines, and then its patterns. */
static GStrv
read_rows(void)
{
  return g_strsplit(
      shell("sed -nE '/^### Size/,/^## /s/^[|] (`.*`) [|] ([0-9,]+) [|].*/\\2 \\1/p' " PAGE
            " | sed -E 's/^([0-9]+),/\\1/; s/`,?//g'"),
      "\n", -1);
}

/* It fails if one of @patterns matches nothing. */
static const char *
expand(const char *patterns)
{
  return shell("cd '" SOURCE_ROOT "' && bash -O failglob -c 'echo %s'", patterns);
}

static void
test_line_counts(void)
{
  g_auto(GStrv) rows = read_rows();

  g_assert_cmpuint(g_strv_length(rows), >, 0);
  for (char **row = rows; *row; row++) {
    char *patterns;
    double stated = g_ascii_strtod(*row, &patterns);
    double counted =
        (double)shell_number("cd '" SOURCE_ROOT "' && cat %s | wc -l", expand(patterns));

    if (ABS(stated - counted) > TOLERANCE * counted)
      g_error("docs/security.md gives %.0f lines for%s, which have %.0f.", stated, patterns,
              counted);
  }
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/security-page/line-counts", test_line_counts);
  return support_run(NULL);
}
