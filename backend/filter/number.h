/* The filter language's numbers: decimal or hex, maybe negative, with a unit where one fits.
 * They never follow the locale. Any thread. */
#pragma once

#include "filter/filter.h"

/* Fills in the number of @literal from its text. */
gboolean fw_literal_read_number(FwLiteral *literal, const FwTerm *term, GError **error);

/* Whether @word is a unit of any term. */
gboolean fw_is_unit(const char *word);
