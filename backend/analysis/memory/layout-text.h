/* The words and the filters that go with a layout. Names in them are not yet printable, unless the
 * function says so. Any thread. */
#pragma once

#include "analysis/memory/layout.h"

/* A row's path within the whole, or a word in brackets if it has no name of its own. */
const char *fw_layout_row_name(const FwLayout *layout, guint index);

/* Such as "unsigned int : 3". NULL if the row has no type. */
char *fw_layout_row_type(const FwLayout *layout, guint index);

/* Such as "hot", or "no samples". NULL for the whole, and for a hole. */
const char *fw_layout_row_verdict(const FwLayoutRow *row);

/* A filter for the samples that a row has. NULL for a hole. */
char *fw_layout_row_clause(const FwLayout *layout, guint index);

/* Printable lines with all that is known of a row. */
char *fw_layout_row_explain(const FwLayout *layout, guint index);

/* Printable sentences that a reader needs: what was added up, what is inferred, and how the hot
 * fields lie. */
GPtrArray *fw_layout_notes(const FwLayout *layout);
