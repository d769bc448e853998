/* Passes the rows of an untrusted session's tables to functions, in time and memory that the file's
 * size bounds. Private to the loader. A scan is for one thread. */
#pragma once

#include "model/profile.h"
#include "session/schema.h"

typedef struct FwScan FwScan;

/* @id counts the rows. Returns FALSE if the row is not valid. */
typedef gboolean (*FwRowFunc)(FwScan *scan, guint32 id, sqlite3_value **row);

struct FwScan {
  const char *path;
  FwProfile *profile;
  gpointer data; /* the caller's */
  sqlite3 *db;
  guint64 file_bytes, text_bytes;

  /* Of the rows that are being read. */
  FwRowFunc read_row;
  gboolean has_ids;
  guint32 first, last, id;
};

/* @scan has its path and profile, and must not move from here on. */
gboolean fw_scan_open(FwScan *scan, GError **error);
void fw_scan_clear(FwScan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwScan, fw_scan_clear)

/* How long an array must be that the table's ids are indexes of. Each id takes at least
 * @least_bytes in the file. Every table is measured before it is read. */
gboolean fw_scan_measure(FwScan *scan, const char *table, guint least_bytes, guint32 *length,
                         GError **error);

/* The rows with ids from @first to @last. If @columns start with "id,", none may be missing. */
gboolean fw_scan_rows(FwScan *scan, const char *table, const char *columns, guint32 first,
                      guint32 last, FwRowFunc read_row, GError **error);

gboolean fw_scan_fail(const FwScan *scan, const char *table, const char *reason, GError **error);

/* No row takes less room than this. */
#define FW_LEAST_ROW_BYTES 6

static inline guint64
fw_row_number(sqlite3_value *value)
{
  return sqlite3_value_int64(value);
}
