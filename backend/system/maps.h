/* The parser of /proc/PID/maps. It works on text that the caller has read, and takes any text,
 * because some of it comes from other processes. Any thread may call it. */
#pragma once

#include "base/base.h"

/* One line of the file. */
typedef struct {
  guint64 start, end; /* @end is the first address after the mapping */
  guint64 offset;     /* of @start in the file */
  guint64 device;     /* a dev_t */
  guint64 inode;
  gboolean is_readable, is_writable, is_executable, is_shared;
  /* As the kernel wrote it: a file's path, with " (deleted)" at the end if the file is gone; a name
   * such as "[heap]"; or "" for an anonymous mapping. It points into the text. */
  const char *path;
} FwMapsEntry;

/* Fills @entry from the next line of *@text, and advances *@text past that line. Skips lines that
 * are malformed, and returns FALSE when none is left. Line ends in the text are overwritten:
 *
 *   char *rest = maps;
 *   FwMapsEntry entry;
 *
 *   while (fw_maps_next(&rest, &entry))
 *     ...
 */
gboolean fw_maps_next(char **text, FwMapsEntry *entry);
