/* Opens session files with SQLite. Private to this folder. A connection is for one thread. */
#pragma once

#include "base/base.h"

#include <sqlite3.h>

#define FW_APPLICATION_ID 0x466c5774 /* "FlWt" */

/* The format that is written. Every earlier one is read. */
#define FW_FORMAT_VERSION 2

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close_v2)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Opens the file @path, whatever its name looks like. Returns SQLite's status. */
int fw_database_open(const char *path, int flags, sqlite3 **db);

/* Keeps whatever the file defines, such as views and virtual tables, from running. */
void fw_database_distrust(sqlite3 *db);

/* Opens an untrusted file in a read transaction, and checks that it is a session in a format that
 * we know. The file does not change, and its folder may be read-only. */
sqlite3 *fw_database_open_session(const char *path, GError **error);

static inline gboolean
fw_database_execute(sqlite3 *db, const char *sql)
{
  return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

/* Runs a query whose result is one number. */
gboolean fw_database_query_number(sqlite3 *db, const char *sql, gint64 *number);

/* Reports @db's last error as a failure to write @path. */
gboolean fw_fail_to_write(sqlite3 *db, const char *path, GError **error);

/* Reports that @table of the session @path is not valid. */
gboolean fw_fail_damaged(const char *path, const char *table, const char *reason, GError **error);
