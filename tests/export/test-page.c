/* Exports web pages, and has page.py use each of them in Chromium. */
#include "tests/support/heap-session.h"
#include "tests/support/script.h"
#include "tests/support/support.h"

#define EXPORT "flamewatch-cli export "
#define MAX_PAGE_BYTES 5000000

static void
browse(const char *page)
{
  shell("/usr/bin/python3 " SOURCE_ROOT "/tests/export/page.py %s", page);
}

static void
test_plain(void)
{
  script_session("plain", (const char *[]){"200 ui|main", "400 ui|main|parse|copy",
                                           "300 ui|main|draw|copy", "100 ui|main|draw", NULL});
  shell(EXPORT "plain -o plain.html");
  browse("plain");
}

/* page.py has this name too. */
#define HOSTILE "</script><!--<img src=x onerror=alert(1)>&amp;\"'$&"

static void
test_hostile(void)
{
  script_session("hostile",
                 (const char *[]){"200 " HOSTILE "|" HOSTILE "|\033[2J\342\200\256", NULL});
  sql("hostile", "REPLACE INTO meta VALUES ('target', '</title><script>alert(2)</script>')");
  shell(EXPORT "hostile -o hostile.html --filter 'comm != \"<b>\"'");
  browse("hostile");
}

static void
test_comparison(void)
{
  script_session(
      "a", (const char *[]){"1000 ui|main|same", "900 ui|main|faster", "200 ui|main|gone", NULL});
  script_session(
      "b", (const char *[]){"1020 ui|main|same", "1 ui|main|faster", "300 ui|main|fresh", NULL});
  shell("flamewatch-cli diff a b -o comparison.html");
  browse("comparison");
}

static void
test_pictures(void)
{
  script_memory_session("memory", 20000);
  shell(EXPORT "memory -o pictures.HTML && mv pictures.HTML pictures.html");
  browse("pictures");
  heap_session("heap", FW_HEAP_EVERY_BLOCK);
  shell(EXPORT "heap -o - --format html | grep -q '<section id=\"heap\">'");
}

/* A million samples in as many stacks, with long names that are all different. */
static void
test_large(void)
{
  shell("awk 'BEGIN { srand(1); for (i = 0; i < 1000000; i++) "
        "printf \"main;a%%d;b%%d;a_function_with_quite_a_long_name_%%d %%d\\n\", "
        "20 * rand() * rand(), 100 * rand(), 50000 * rand(), 1 + 1 / (rand() + 0.0001) }' | "
        "flamewatch-cli import - -o large && " EXPORT "large -o large.html");
  g_assert_cmpint(shell_number("stat -c %%s large.html"), <, MAX_PAGE_BYTES);
  browse("large");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/page/plain", test_plain);
  g_test_add_func("/page/hostile", test_hostile);
  g_test_add_func("/page/comparison", test_comparison);
  g_test_add_func("/page/pictures", test_pictures);
  g_test_add_func("/page/large", test_large);
  return support_run(NULL);
}
