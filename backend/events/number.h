/* Numbers as they are written in events and watchpoints. Private to this folder. Any thread. */
#pragma once

#include "base/base.h"

/* Decimal, or hexadecimal after "0x". A leading zero does not mean octal. */
static inline gboolean
fw_event_read_number(const char *text, guint64 *number)
{
  if (g_ascii_strncasecmp(text, "0x", 2) == 0)
    return g_ascii_string_to_unsigned(text + 2, 16, 0, G_MAXUINT64, number, NULL);
  return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, number, NULL);
}
