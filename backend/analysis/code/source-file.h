/* The lines of one source file at a time, read from this machine's disk. A file is read only if it
 * is source code, and kept only if it is the one that was compiled. A zeroed struct holds no file.
 * One thread at a time. */
#pragma once

#include "model/profile.h"

typedef enum {
  FW_SOURCE_MISSING,
  FW_SOURCE_REFUSED,    /* it is not named like source code */
  FW_SOURCE_CHANGED,    /* its checksum differs */
  FW_SOURCE_NEWER,      /* there is no checksum, and it is newer than the program */
  FW_SOURCE_OLD_ENOUGH, /* there is no checksum, and it is not */
  FW_SOURCE_MATCHES,
} FwSourceState;

typedef struct {
  const char *path; /* as the session has it */
  FwSourceState state;
  char *local_path; /* where it was found, or NULL */
  char *contents;
  GPtrArray *lines; /* they point into @contents; empty unless the state is one of the last two */
} FwSourceFile;

/* Replaces the file in @source, unless @path is the same pointer. @path is a frame's file, and may
 * be NULL. If the right file is not there, it is looked for in @folder, which may be NULL too. */
void fw_source_file_open(FwSourceFile *source, const FwProfile *profile, const char *folder,
                         const char *path);
void fw_source_file_clear(FwSourceFile *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwSourceFile, fw_source_file_clear)

/* Lines are numbered from 1. */
gboolean fw_source_file_has_line(const FwSourceFile *source, guint64 line);

/* The text of a line as valid UTF-8, or a remark that the file has changed, or NULL. */
char *fw_source_file_text(const FwSourceFile *source, guint64 line, gboolean keep_indent);

/* The whole file, or NULL unless it was kept. Its only control characters are tabs and the ends of
 * lines, so a text widget numbers the lines as the compiler did. */
char *fw_source_file_printable(const FwSourceFile *source);

/* A printable sentence on why the file is not shown, or on how little it was checked. NULL if it
 * matches its checksum, or if there is no path. */
char *fw_source_file_explain(const FwSourceFile *source);

/* What a table of several files says if any of them is FW_SOURCE_OLD_ENOUGH. */
const char *fw_source_dates_note(void);
