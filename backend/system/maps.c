/* Each line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE   PATH". The inode is decimal, and
 * the other numbers are hexadecimal. The path runs to the end of the line, so it may hold spaces.
 * The kernel writes a newline in a path as "\012". */
#include "system/maps.h"

#include <string.h>
#include <sys/sysmacros.h>

#define PERMISSIONS_LENGTH 4 /* as in "r-xp" */

/* Each of these reads one thing at *@cursor and advances past it, or returns FALSE. */

static gboolean
read_character(char **cursor, char expected)
{
  if (**cursor != expected)
    return FALSE;
  (*cursor)++;
  return TRUE;
}

static gboolean
read_number(char **cursor, guint base, guint64 *number)
{
  const char *start = *cursor;

  if (!g_ascii_isxdigit(*start))
    return FALSE;
  *number = g_ascii_strtoull(start, cursor, base);
  return *cursor != start;
}

static gboolean
read_range(char **cursor, FwMapsEntry *entry)
{
  return read_number(cursor, 16, &entry->start) && read_character(cursor, '-') &&
         read_number(cursor, 16, &entry->end);
}

static gboolean
read_permissions(char **cursor, FwMapsEntry *entry)
{
  const char *letters = *cursor;

  if (strnlen(letters, PERMISSIONS_LENGTH) < PERMISSIONS_LENGTH)
    return FALSE;
  entry->is_readable = letters[0] == 'r';
  entry->is_writable = letters[1] == 'w';
  entry->is_executable = letters[2] == 'x';
  entry->is_shared = letters[3] == 's';
  *cursor += PERMISSIONS_LENGTH;
  return TRUE;
}

static gboolean
read_device(char **cursor, FwMapsEntry *entry)
{
  guint64 major, minor;

  if (!read_number(cursor, 16, &major) || !read_character(cursor, ':') ||
      !read_number(cursor, 16, &minor))
    return FALSE;
  entry->device = makedev(major, minor);
  return TRUE;
}

static gboolean
parse_line(char *line, FwMapsEntry *entry)
{
  char *cursor = line;

  if (!read_range(&cursor, entry) || !read_character(&cursor, ' '))
    return FALSE;
  if (!read_permissions(&cursor, entry) || !read_character(&cursor, ' '))
    return FALSE;
  if (!read_number(&cursor, 16, &entry->offset) || !read_character(&cursor, ' '))
    return FALSE;
  if (!read_device(&cursor, entry) || !read_character(&cursor, ' '))
    return FALSE;
  if (!read_number(&cursor, 10, &entry->inode))
    return FALSE;
  entry->path = cursor + strspn(cursor, " ");
  return TRUE;
}

gboolean
fw_maps_next(char **text, FwMapsEntry *entry)
{
  while (*text) {
    char *line = strsep(text, "\n");

    if (parse_line(line, entry))
      return TRUE;
  }
  return FALSE;
}
