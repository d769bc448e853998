/* The session format. docs/sessions.md describes it. Private to this folder. */
#pragma once

#include "model/profile.h"

#include <sqlite3.h>

#define FW_APPLICATION_ID 0x466c5774 /* "FlWt" */
#define FW_FORMAT_VERSION 1

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close_v2)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* The statements that make an empty session. */
const char *fw_schema_sql(void);

/* The slots in the table `sample`, and those in `detail`. */
#define FW_SAMPLE_SLOTS (FW_BIT(IP) | FW_BIT(ID) | FW_BIT(CPU) | FW_BIT(TIME) | FW_BIT(PERIOD))
#define FW_DETAIL_SLOTS                                                                            \
  (FW_FIELDS_ZERO_IS_ABSENT | FW_FIELDS_VALUE | FW_BIT(ADDR) | FW_BIT(TXN) | FW_BIT(DATA_SRC) |    \
   FW_BIT(VALUE_SOURCE) | FW_BIT(ACCESS_SIZE))

/* The column that holds one of those. */
const char *fw_schema_column(guint slot);

#define FW_EVENT_COLUMNS                                                                           \
  "id, name, unit, scale, filter, kernel_filter, cpus, addr_source, call_graph, frequency, "       \
  "period, filtered, filtered_in_kernel, kept, lost, throttled, count, time_enabled_ns, "          \
  "time_running_ns"

/* Opens the file @path, whatever its name looks like. */
int fw_sqlite_open(const char *path, int flags, sqlite3 **db);

/* Opens an untrusted file for reading, and checks that it is a session that we can read. */
sqlite3 *fw_schema_open(const char *path, GError **error);

/* Reports @db's last error as a failure to write @path. */
gboolean fw_fail_to_write(sqlite3 *db, const char *path, GError **error);
