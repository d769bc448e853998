#include "export/html-markup.h"

#include "base/text.h"

#define MAX_TEXT_CHARACTERS 600

void
fw_page_add(FwPageText *page, const char *format, ...)
{
  g_autofree char *markup = NULL;
  va_list args;

  va_start(args, format);
  markup = g_markup_vprintf_escaped(format, args);
  va_end(args);
  g_string_append(page->html, markup);
}

void
fw_page_add_text(FwPageText *page, const char *open, const char *text, const char *close)
{
  g_autofree char *printable = fw_printable(text);
  gboolean is_long = g_utf8_strlen(printable, -1) > MAX_TEXT_CHARACTERS;

  if (is_long)
    *g_utf8_offset_to_pointer(printable, MAX_TEXT_CHARACTERS) = '\0';
  g_string_append(page->html, open);
  fw_page_add(page, "%s%s", printable, is_long ? "…" : "");
  g_string_append(page->html, close);
}

void
fw_page_omit(FwPageText *page, const char *format, ...)
{
  va_list args;

  va_start(args, format);
  g_ptr_array_add(page->omissions, g_strdup_vprintf(format, args));
  va_end(args);
}
