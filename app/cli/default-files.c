#include "cli/default-files.h"

#include "model/source-text.h"

#include <sys/stat.h>

#define EXTENSION ".flamewatch"

char *
fw_unused_session_name(const char *program)
{
  g_autofree char *stem = program ? g_path_get_basename(program) : g_strdup("recording");
  char *name = g_strconcat(stem, EXTENSION, NULL);
  struct stat info;

  for (guint number = 2; lstat(name, &info) == 0; number++) {
    g_free(name);
    name = g_strdup_printf("%s-%u" EXTENSION, stem, number);
  }
  return name;
}

char *
fw_newest_session(void)
{
  g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
  gint64 newest_ns = G_MININT64;
  char *newest = NULL;
  const char *name;

  while (folder && (name = g_dir_read_name(folder))) {
    struct stat info;

    if (!g_str_has_suffix(name, EXTENSION) || stat(name, &info) != 0 ||
        fw_modified_ns(&info) <= newest_ns)
      continue;
    newest_ns = fw_modified_ns(&info);
    g_free(newest);
    newest = g_strdup(name);
  }
  return newest;
}
