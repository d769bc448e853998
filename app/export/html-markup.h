/* What the parts of the HTML page share. One thread. */
#pragma once

#include "base/base.h"

typedef struct {
  GString *html;
  GPtrArray *omissions; /* sentences that say what the page leaves out */
} FwPageText;

/* Appends @format, which is markup. The arguments are escaped, and so stay text. */
void fw_page_add(FwPageText *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends untrusted @text between the markup @open and @close, shortened if it is very long. */
void fw_page_add_text(FwPageText *page, const char *open, const char *text, const char *close);

void fw_page_omit(FwPageText *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
