/* The lines of one source file at a time, read from this machine's disk. A file that was changed
 * after the recording is not read, because its lines may have moved. A zeroed struct holds no file.
 * One thread at a time. */
#pragma once

#include "model/profile.h"

typedef struct {
  const char *path;
  char *contents;
  GPtrArray *lines; /* they point into @contents; empty if the file was not read */
  gboolean has_changed;
} FwSourceFile;

/* Replaces the file in @source, unless it is the same. @path is a frame's file, and may be NULL. */
void fw_source_file_open(FwSourceFile *source, const FwProfile *profile, const char *path);
void fw_source_file_clear(FwSourceFile *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwSourceFile, fw_source_file_clear)

/* Lines are numbered from 1. */
gboolean fw_source_file_has_line(const FwSourceFile *source, guint64 line);

/* The text of a line as valid UTF-8, or a remark that the file has changed, or NULL. */
char *fw_source_file_text(const FwSourceFile *source, guint64 line, gboolean keep_indent);
