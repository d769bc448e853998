/* Any table as aligned text for people, or as CSV or JSON for programs. Any thread. */
#pragma once

#include "analysis/tables/table.h"
#include "export/format.h"

#include <stdio.h>

/* @max_rows limits only text, and 0 means all. JSON is an array with an object for each row. */
void fw_write_table(const FwTable *table, FwFormat format, guint max_rows, FILE *out);

/* The same, with the rows in an @order from table-order.h, or in their own if that is NULL. */
void fw_write_table_in_order(const FwTable *table, const guint32 *order, FwFormat format,
                             guint max_rows, FILE *out);

/* Writes @text in quotes, or `null` for NULL. */
void fw_write_json_string(const char *text, FILE *out);
