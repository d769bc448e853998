/* Runs the statements that fill a session. Private to the store, and for one thread.
 *
 * After a failure, every function here does nothing. So a caller checks once, at the end of a
 * transaction, and SQLite's error is still that of the first failure. */
#pragma once

#include "session/database.h"
#include "session/tables.h"

typedef struct {
  sqlite3 *db;
  gboolean failed;
  GHashTable *by_table;    /* the prepared statement that stores one row of each FwSqlTable */
  GHashTable *by_sql;      /* the prepared statements of fw_inserter_put_many() */
  sqlite3_stmt *set_freed; /* or NULL */
} FwInserter;

/* The caller then opens @db, which fw_inserter_clear() closes. */
void fw_inserter_init(FwInserter *inserter);
void fw_inserter_clear(FwInserter *inserter);
void fw_inserter_drop_statements(FwInserter *inserter);

void fw_inserter_execute(FwInserter *inserter, const char *sql);

/* Stores @record, a struct of @table's rows. It updates the row with the same key, if there is one.
 */
void fw_inserter_put(FwInserter *inserter, const FwSqlTable *table, gconstpointer record);

/* Binds the values of row @row, so that the column at position i is parameter @base + i. It is
 * called once for each row, in order. */
typedef void (*FwBindFunc)(sqlite3_stmt *statement, int base, guint row, gpointer data);

/* Appends @n_rows rows to one of the large tables. Of the columns for slots, only those of @slots
 * are bound. If the table has ids, SQLite numbers the rows, and that column is not bound either. */
void fw_inserter_put_many(FwInserter *inserter, const FwSqlTable *table, FwFields slots,
                          guint n_rows, FwBindFunc bind, gpointer data);

/* Says when the block of a stored sample was freed. */
void fw_inserter_set_freed(FwInserter *inserter, guint32 sample_id, guint64 time);

/* Binds @number, or NULL unless @is_set. */
static inline void
fw_bind_optional(sqlite3_stmt *statement, int parameter, gboolean is_set, guint64 number)
{
  if (is_set)
    sqlite3_bind_int64(statement, parameter, (gint64)number);
  else
    sqlite3_bind_null(statement, parameter);
}
