/* Passes the rows of an untrusted session's tables to functions, in time and memory that the file's
 * size bounds. Private to the loader. A scan is one connection, and is for one thread. */
#pragma once

#include "session/schema.h"

#include <sys/stat.h>

/* No row takes less room in a file than this. */
#define FW_LEAST_ROW_BYTES 6

typedef struct FwScan FwScan;

/* @row has a value for each column of the table. Returns FALSE if the row is not valid. */
typedef gboolean (*FwRowFunc)(FwScan *scan, sqlite3_value **row);

/* A table as one file has it. */
typedef struct {
  const FwSqlTable *table;
  char *select_list; /* empty if the file lacks the table */
  guint32 length;    /* of an array that its ids are indexes of: the highest id, and one more */
} FwScanTable;

void fw_scan_table_clear(FwScanTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwScanTable, fw_scan_table_clear)

struct FwScan {
  /* The caller sets these. */
  const char *path;
  FwProfile *profile;

  sqlite3 *db;
  struct stat file; /* what @path led to just before it was opened */
  guint64 file_bytes;
  guint64 text_bytes; /* read so far, which cannot honestly be more than @file_bytes */

  /* These describe the rows that are being read. */
  const FwSqlTable *table;
  FwRowFunc read_row;
  gpointer data; /* for @read_row */
  guint32 first, last;
  guint32 id; /* counts the rows, from @first */
};

/* @scan must not move in memory once it is open. */
gboolean fw_scan_open(FwScan *scan, GError **error);
void fw_scan_clear(FwScan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwScan, fw_scan_clear)

/* Opens a further connection to the file of @first. It fails if the path now leads elsewhere. */
gboolean fw_scan_open_again(FwScan *scan, const FwScan *first);

/* Checks @table and fills in @found. Each of its ids takes at least @least_bytes in the file. */
gboolean fw_scan_measure(FwScan *scan, const FwSqlTable *table, guint least_bytes,
                         FwScanTable *found, GError **error);

/* Reads the rows with ids from @first to @last. */
gboolean fw_scan_rows(FwScan *scan, const FwScanTable *table, guint32 first, guint32 last,
                      FwRowFunc read_row, gpointer data, GError **error);

/* For an FwRowFunc: copies @row into the struct of its table's rows, with text that the profile
 * owns. Returns FALSE if required text is NULL, or if a number is too large for its member. */
gboolean fw_scan_unpack(FwScan *scan, sqlite3_value **row, gpointer record);

static inline guint64
fw_row_number(sqlite3_value *value)
{
  return sqlite3_value_int64(value);
}
