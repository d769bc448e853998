/* Text and numbers for people to read. Numbers follow the locale. Any thread. */
#pragma once

#include "base/base.h"

/* @text with control characters, direction overrides and line separators spelled out as escapes,
 * so that it cannot steer a terminal or break a line. */
char *fw_printable(const char *text);
/* The same for each of @lines, joined by line ends. */
char *fw_printable_lines(const GPtrArray *lines);

/* A long function's name without the arguments of its templates, as in "std::sort<…>". */
char *fw_short_name(const char *name);

/* The last part of @path. */
static inline const char *
fw_file_name(const char *path)
{
  const char *slash = strrchr(path, '/');

  return slash ? slash + 1 : path;
}

/* "+", a true minus sign, or nothing for zero. */
static inline const char *
fw_sign_of(double number)
{
  if (number > 0)
    return "+";
  return number < 0 ? "−" : "";
}

/* The sign for a number that is shown with one decimal, so that there is no "−0.0". */
const char *fw_sign_of_tenths(double number);

char *fw_format_count(guint64 count);
char *fw_format_duration(double ns);
/* Three significant digits, never an exponent. @unit may be NULL. */
char *fw_format_quantity(double value, const char *unit);
/* Such as "96 B" or "30.6 MiB". */
char *fw_format_size(guint64 bytes);
char *fw_format_share(guint64 part, guint64 whole);

/* The one of the NULL-terminated @candidates that @word is most likely a slip for, or NULL. */
const char *fw_nearest_word(const char *word, const char *const *candidates);
