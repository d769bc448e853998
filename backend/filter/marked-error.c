/* Shows a terminal's user where an error in a filter is, as a compiler would. */
#include "base/text.h"
#include "filter/filter.h"

/* At most this many characters are shown before the error, and as many from there on. */
#define MAX_EXCERPT_CHARS 60

typedef enum { KEEP_START, KEEP_END } ExcerptSide;

/* A printable piece of a line, cut to the longest that is shown. */
static char *
excerpt(const char *start, gsize n_bytes, ExcerptSide side)
{
  g_autofree char *valid = g_utf8_make_valid(start, (gssize)n_bytes);
  glong n_chars = g_utf8_strlen(valid, -1);
  glong n_kept = MIN(n_chars, MAX_EXCERPT_CHARS);
  glong first = side == KEEP_END ? n_chars - n_kept : 0;
  g_autofree char *kept = g_utf8_substring(valid, first, first + n_kept);

  /* Each becomes one space, so that the marker lines up. */
  g_strdelimit(kept, "\t\r", ' ');
  return fw_printable(kept);
}

/* The start of the line of @text that holds @at. */
static const char *
line_start(const char *text, const char *at)
{
  while (at > text && at[-1] != '\n')
    at--;
  return at;
}

/* Two indented lines: the part of @text around @place, and a marker under @place. */
static char *
mark_place(const char *text, FwSpan place)
{
  const char *at = text + place.start;
  const char *line = line_start(text, at);
  g_autofree char *before = excerpt(line, at - line, KEEP_END);
  g_autofree char *after = excerpt(at, strcspn(at, "\n"), KEEP_START);
  glong width = MIN(g_utf8_strlen(at, place.end - place.start), g_utf8_strlen(after, -1));
  g_autofree char *indent = g_strnfill(g_utf8_strlen(before, -1), ' ');
  g_autofree char *marker = g_strnfill(MAX(width, 1), '^');

  return g_strdup_printf("  %s%s\n  %s%s", before, after, indent, marker);
}

FwFilter *
fw_filter_parse_marked(const char *text, GError **error)
{
  g_autoptr(GError) plain = NULL;
  g_autofree char *marked = NULL;
  FwSpan place = {0};
  FwFilter *filter = fw_filter_parse(text, &place, &plain);

  if (filter)
    return filter;
  marked = mark_place(text, place);
  return fw_fail_null(error, FW_ERROR_FILTER, "%s\n%s", plain->message, marked);
}
