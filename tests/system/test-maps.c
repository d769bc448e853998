/* The parser of /proc/PID/maps. */
#include "system/maps.h"

#include <sys/sysmacros.h>

/* Parses @line, which must give exactly one entry. The entry's path points into @line. */
static FwMapsEntry
parse_one(char *line)
{
  FwMapsEntry entry, extra;

  g_assert_true(fw_maps_next(&line, &entry));
  g_assert_false(fw_maps_next(&line, &extra));
  return entry;
}

static void
test_fields(void)
{
  char line[] = "7f12a000-7f12c000 r-xp 0002b000 103:0a 1234567       /usr/lib/libc.so.6\n";
  FwMapsEntry entry = parse_one(line);

  g_assert_cmphex(entry.start, ==, 0x7f12a000);
  g_assert_cmphex(entry.end, ==, 0x7f12c000);
  g_assert_cmphex(entry.offset, ==, 0x2b000);
  g_assert_cmphex(entry.device, ==, makedev(0x103, 0xa));
  g_assert_cmpuint(entry.inode, ==, 1234567);
  g_assert_true(entry.is_readable && entry.is_executable);
  g_assert_false(entry.is_writable || entry.is_shared);
  g_assert_cmpstr(entry.path, ==, "/usr/lib/libc.so.6");
}

static void
test_paths(void)
{
  static const char *const paths[] = {
      "/home/a user/my  program", "/tmp/ends in a space ", "/tmp/gone (deleted)",
      "/tmp/a-b:c 00:00",         "/tmp/not\xffUTF-8",     "[anon:a name]",
  };

  for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autofree char *line = g_strconcat("1000-2000 rw-s 00000000 00:01 7    ", paths[i], NULL);
    FwMapsEntry entry = parse_one(line);

    g_assert_cmpstr(entry.path, ==, paths[i]);
    g_assert_true(entry.is_writable && entry.is_shared);
  }
}

static void
test_anonymous(void)
{
  char with_space[] = "1000-2000 ---p 00000000 00:00 0 \n";
  char without_space[] = "ffffffffff600000-ffffffffff601000 ---p 00000000 00:00 0";
  FwMapsEntry entry = parse_one(with_space);

  g_assert_cmpstr(entry.path, ==, "");
  g_assert_false(entry.is_readable || entry.is_writable || entry.is_executable);
  entry = parse_one(without_space);
  g_assert_cmpstr(entry.path, ==, "");
  g_assert_cmphex(entry.start, ==, 0xffffffffff600000);
}

static void
test_malformed(void)
{
  const char *whole = "1000-2000 r-xp 00000000 08:01 7";
  char mixed[] = "\nnonsense\n3000-4000 r--p 00000000 08:01 7 /a\n5000-6000 r-\n";
  char *none = NULL;
  FwMapsEntry entry;

  for (gsize length = 0; length < strlen(whole); length++) {
    g_autofree char *cut = g_strndup(whole, length);
    char *rest = cut;

    g_assert_false(fw_maps_next(&rest, &entry));
  }
  g_assert_false(fw_maps_next(&none, &entry));
  g_assert_cmphex(parse_one(mixed).start, ==, 0x3000);
}

/* The kernel's own text shows this function in an executable mapping of this program. */
static void
test_own_process(void)
{
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *maps = NULL;
  guint64 address = (guintptr)test_own_process;
  guint n_found = 0;
  FwMapsEntry entry;
  char *rest;

  g_assert_true(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
  rest = maps;
  while (fw_maps_next(&rest, &entry)) {
    if (entry.start <= address && address < entry.end) {
      g_assert_true(entry.is_executable);
      g_assert_cmpstr(entry.path, ==, program);
      n_found++;
    }
  }
  g_assert_cmpuint(n_found, ==, 1);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/maps/fields", test_fields);
  g_test_add_func("/maps/paths", test_paths);
  g_test_add_func("/maps/anonymous", test_anonymous);
  g_test_add_func("/maps/malformed", test_malformed);
  g_test_add_func("/maps/own-process", test_own_process);
  return g_test_run();
}
