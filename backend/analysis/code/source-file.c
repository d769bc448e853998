#include "analysis/code/source-file.h"

#include "base/text.h"
#include "model/code.h"
#include "model/source-text.h"

#include <linux/limits.h>

#define MAX_LINE_BYTES 500

void
fw_source_file_clear(FwSourceFile *source)
{
  g_clear_pointer(&source->local_path, g_free);
  g_clear_pointer(&source->contents, g_free);
  g_clear_pointer(&source->lines, g_ptr_array_unref);
}

static FwSourceState
judge(const FwProfile *profile, const char *path, const char *contents, gint64 modified_ns)
{
  const FwSourceStamp *stamp = g_hash_table_lookup(profile->code->sources, path);
  gboolean is_newer;

  if (stamp && stamp->checksum) {
    g_autofree char *checksum = fw_source_checksum(contents);

    return strcmp(checksum, stamp->checksum) == 0 ? FW_SOURCE_MATCHES : FW_SOURCE_CHANGED;
  }
  if (stamp)
    is_newer = modified_ns > stamp->built_ns;
  else
    is_newer = modified_ns / FW_SECOND_NS > fw_profile_date(profile);
  return is_newer ? FW_SOURCE_NEWER : FW_SOURCE_OLD_ENOUGH;
}

/* Judges the file at @candidate, if there is one, and keeps it if it is right. */
static gboolean
try_file(FwSourceFile *source, const FwProfile *profile, const char *candidate)
{
  gint64 modified_ns = 0;
  g_autofree char *contents = fw_source_read(candidate, &modified_ns);

  if (!contents)
    return FALSE;
  g_free(source->local_path);
  source->local_path = g_strdup(candidate);
  source->state = judge(profile, source->path, contents, modified_ns);
  if (source->state == FW_SOURCE_MATCHES || source->state == FW_SOURCE_OLD_ENOUGH)
    source->contents = g_steal_pointer(&contents);
  return TRUE;
}

/* Nothing says where the tree began, so each tail of the path is tried, the longest first. */
static void
search_folder(FwSourceFile *source, const FwProfile *profile, const char *folder)
{
  g_autofree char *root = g_canonicalize_filename(folder, NULL);
  /* This drops any "..", so no tail leads out of the folder. */
  g_autofree char *path = g_canonicalize_filename(source->path, "/");

  for (const char *tail = path; tail && !source->contents; tail = strchr(tail + 1, '/')) {
    g_autofree char *candidate = g_build_filename(root, tail, NULL);

    /* Without a checksum, an older namesake further up would pass for the file. */
    if (try_file(source, profile, candidate) && source->state == FW_SOURCE_NEWER)
      return;
  }
}

void
fw_source_file_open(FwSourceFile *source, const FwProfile *profile, const char *folder,
                    const char *path)
{
  char *rest;

  if (source->lines && source->path == path)
    return;
  fw_source_file_clear(source);
  *source = (FwSourceFile){.path = path, .lines = g_ptr_array_new()};
  if (!path || strlen(path) >= PATH_MAX)
    return;
  if (!fw_path_is_source(path)) {
    source->state = FW_SOURCE_REFUSED;
    return;
  }
  try_file(source, profile, path);
  if (folder)
    search_folder(source, profile, folder);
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

  if (source->state == FW_SOURCE_CHANGED || source->state == FW_SOURCE_NEWER)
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

static void
append_printable_line(GString *text, const char *line)
{
  g_autofree char *start = g_strndup(line, MAX_LINE_BYTES);
  g_auto(GStrv) parts = g_strsplit(g_strchomp(start), "\t", -1);

  for (guint i = 0; parts[i]; i++) {
    g_autofree char *printable = fw_printable(parts[i]);

    if (i > 0)
      g_string_append_c(text, '\t');
    g_string_append(text, printable);
  }
  if (strlen(line) > MAX_LINE_BYTES)
    g_string_append(text, "…");
  g_string_append_c(text, '\n');
}

char *
fw_source_file_printable(const FwSourceFile *source)
{
  GString *text;

  if (!source->contents)
    return NULL;
  text = g_string_new(NULL);
  for (guint i = 0; i < source->lines->len; i++)
    append_printable_line(text, source->lines->pdata[i]);
  return g_string_free(text, FALSE);
}

char *
fw_source_file_explain(const FwSourceFile *source)
{
  g_autofree char *valid = NULL;
  g_autofree char *path = NULL;

  if (!source->path)
    return NULL;
  valid = g_utf8_make_valid(source->local_path ? source->local_path : source->path, -1);
  path = fw_printable(valid);
  switch (source->state) {
  case FW_SOURCE_MISSING:
    return g_strdup_printf(_("“%s” was not found. If its tree has moved, choose a source folder."),
                           path);
  case FW_SOURCE_REFUSED:
    return g_strdup_printf(_("“%s” is not named like source code, so it is not read."), path);
  case FW_SOURCE_CHANGED:
    return g_strdup_printf(_("“%s” has changed since the recording. Record again, or choose a "
                             "source folder that has the old version."),
                           path);
  case FW_SOURCE_NEWER:
    return g_strdup_printf(_("“%s” is newer than the recorded program, so its lines may have "
                             "moved. Build and record again, or choose a source folder that has "
                             "the old version."),
                           path);
  case FW_SOURCE_OLD_ENOUGH:
    return g_strdup(_("The session has no checksum of this file, so only its date was checked."));
  case FW_SOURCE_MATCHES:
  default:
    return NULL;
  }
}

const char *
fw_source_dates_note(void)
{
  return _("The session has no checksum of some source files, so only their dates were checked.");
}
