#include "analysis/calls/source-file.h"

#include <sys/stat.h>

#define MAX_FILE_BYTES (32 * 1024 * 1024)
#define MAX_LINE_BYTES 500

void
fw_source_file_clear(FwSourceFile *source)
{
  g_clear_pointer(&source->contents, g_free);
  g_clear_pointer(&source->lines, g_ptr_array_unref);
}

/* The path comes from a session, so it may name a pipe, a device or a file of /proc. */
static gboolean
is_safe_to_read(const char *path, struct stat *info)
{
  if (!path || !g_path_is_absolute(path) || stat(path, info) != 0)
    return FALSE;
  return S_ISREG(info->st_mode) && info->st_size > 0 && info->st_size <= MAX_FILE_BYTES;
}

static gboolean
is_newer_than_recording(const struct stat *info, const FwProfile *profile)
{
  const char *date = fw_profile_meta(profile, FW_META_DATE);
  g_autoptr(GDateTime) recorded = date ? g_date_time_new_from_iso8601(date, NULL) : NULL;

  return recorded && info->st_mtime > g_date_time_to_unix(recorded);
}

void
fw_source_file_open(FwSourceFile *source, const FwProfile *profile, const char *path)
{
  struct stat info;
  char *rest;

  /* A profile interns its strings, so equal paths have the same address. */
  if (source->lines && source->path == path)
    return;
  fw_source_file_clear(source);
  *source = (FwSourceFile){.path = path, .lines = g_ptr_array_new()};
  if (!is_safe_to_read(path, &info))
    return;
  source->has_changed = is_newer_than_recording(&info, profile);
  if (source->has_changed || !g_file_get_contents(path, &source->contents, NULL, NULL))
    return;
  rest = source->contents;
  while (rest && *rest)
    g_ptr_array_add(source->lines, strsep(&rest, "\n"));
}

gboolean
fw_source_file_has_line(const FwSourceFile *source, guint64 line)
{
  return line >= 1 && line <= source->lines->len;
}

char *
fw_source_file_text(const FwSourceFile *source, guint64 line, gboolean keep_indent)
{
  g_autoptr(GString) text = NULL;

  if (source->has_changed)
    return g_strdup(_("[the file has changed since]"));
  if (!fw_source_file_has_line(source, line))
    return NULL;
  text = g_string_new(source->lines->pdata[line - 1]);
  g_string_truncate(text, MAX_LINE_BYTES);
  g_string_replace(text, "\t", "    ", 0);
  g_strchomp(text->str);
  if (!keep_indent)
    g_strchug(text->str);
  return g_utf8_make_valid(text->str, -1);
}
