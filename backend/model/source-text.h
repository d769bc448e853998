/* Reads source files whose paths come from a binary or a session, and so are untrusted. Such a path
 * may lead to a key, a password file, a pipe or a device. Any thread. */
#pragma once

#include "base/base.h"

#include <sys/stat.h>

#define FW_SECOND_NS G_GINT64_CONSTANT(1000000000)

/* When a file was last written, in nanoseconds since 1970. */
gint64 fw_modified_ns(const struct stat *info);

/* Whether @path is named like the source of a compiled language. */
gboolean fw_path_is_source(const char *path);

/* The contents of @path, and when it was last written. NULL unless it is a regular text file of a
 * plausible size, and is named like source even after following links. */
char *fw_source_read(const char *path, gint64 *modified_ns);

/* In hex. It is MD5, as in DWARF: it has to notice an edit, and not to withstand a forger. */
char *fw_source_checksum(const char *contents);
