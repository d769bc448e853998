/* Reads untrusted bytes in order. Past the end it gives zeros and remembers the overrun. */
#pragma once

#include "base/base.h"

typedef struct {
  const guint8 *at, *end;
  gboolean overrun;
} FwCursor;

static inline gsize
fw_cursor_left(const FwCursor *cursor)
{
  return cursor->end - cursor->at;
}

/* Steps over @count items, and returns the first; NULL if they are not all there. */
static inline const guint8 *
fw_cursor_take(FwCursor *cursor, guint64 count, gsize item_bytes)
{
  const guint8 *start = cursor->at;

  if (G_UNLIKELY(count > fw_cursor_left(cursor) / item_bytes)) {
    cursor->overrun = TRUE;
    cursor->at = cursor->end;
    return NULL;
  }
  cursor->at += count * item_bytes;
  return start;
}

/* A little-endian number of up to 8 @bytes. */
static inline guint64
fw_cursor_number(FwCursor *cursor, gsize bytes)
{
  const guint8 *start = fw_cursor_take(cursor, 1, bytes);
  guint64 value = 0;

  if (start)
    memcpy(&value, start, bytes);
  return value;
}

#define fw_cursor_u64(cursor) fw_cursor_number(cursor, 8)
#define fw_cursor_u32(cursor) ((guint32)fw_cursor_number(cursor, 4))
#define fw_cursor_u16(cursor) ((guint16)fw_cursor_number(cursor, 2))

/* The text up to the next NUL or the end. The cursor does not move. */
static inline char *
fw_cursor_text(const FwCursor *cursor)
{
  return g_strndup((const char *)cursor->at,
                   strnlen((const char *)cursor->at, fw_cursor_left(cursor)));
}
