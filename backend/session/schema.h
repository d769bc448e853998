/* Makes the tables and views of a session, and finds out which of them a file has. docs/sessions.md
 * describes the format. Private to this folder. */
#pragma once

#include "session/database.h"
#include "session/tables.h"

/* Brings @db, which is the file @path, to the current format in one transaction. It adds the tables
 * and columns that are missing, and replaces the public views. An empty file becomes an empty
 * session. */
gboolean fw_schema_update(sqlite3 *db, const char *path, GError **error);

/* The list for a SELECT of all columns of @table, with NULL in place of those that the file lacks.
 * It is empty if the file lacks an optional table. It fails if something required is missing.
 *
 * The table's own columns come first, and then its slots from the highest to the lowest. SQLite
 * decodes a row's header only as far as it must, and doing that once is faster than bit by bit. */
char *fw_schema_select_list(sqlite3 *db, const char *path, const FwSqlTable *table, GError **error);
