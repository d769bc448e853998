/* Writes a table as text for people. Any thread. */
#pragma once

#include "analysis/tables/table.h"

#include <stdio.h>

/* @order has the numbers of the rows, or is NULL for the table's own. A @max_rows of 0 is all. */
void fw_write_text_table(const FwTable *table, const guint32 *order, guint max_rows, FILE *out);
