#include "session/database.h"

#include "base/output.h"
#include "session/session.h"

#include <fcntl.h>
#include <sys/stat.h>

#define BUSY_TIMEOUT_MS 10000
#define MAX_VALUE_BYTES (16 << 20)

/* The byte of SQLite's file header that says how to read the file, and its value for WAL mode. */
#define READ_VERSION_OFFSET 19
#define READ_VERSION_WAL 2

int
fw_database_open(const char *path, int flags, sqlite3 **db)
{
  /* SQLite gives relative names such as ":memory:" and "file:x" another meaning. */
  g_autofree char *plain = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
  int status = sqlite3_open_v2(plain, db, flags | SQLITE_OPEN_NOMUTEX, NULL);

  sqlite3_busy_timeout(*db, BUSY_TIMEOUT_MS);
  return status;
}

void
fw_database_distrust(sqlite3 *db)
{
  sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_drop_modules(db, NULL);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
  fw_database_execute(db, "PRAGMA cell_size_check = ON; PRAGMA ignore_check_constraints = ON");
}

gboolean
fw_fail_damaged(const char *path, const char *table, const char *reason, GError **error)
{
  return fw_fail(
      error, FW_ERROR_FORMAT,
      _("“%s” is damaged (table %s: %s). Copy it again from its source, or make a new recording."),
      path, table, reason);
}

gboolean
fw_fail_to_write(sqlite3 *db, const char *path, GError **error)
{
  if (sqlite3_errcode(db) == SQLITE_FULL)
    return fw_fail(error, FW_ERROR_OUTPUT,
                   _("The disk with “%s” is full. Free some space, or write to another disk."),
                   path);
  return fw_fail(error, FW_ERROR_OUTPUT,
                 _("“%s” cannot be written: %s. Choose a file in a folder that you can write to."),
                 path, sqlite3_errmsg(db));
}

gboolean
fw_database_query_number(sqlite3 *db, const char *sql, gint64 *number)
{
  g_autoptr(sqlite3_stmt) query = NULL;

  if (sqlite3_prepare_v2(db, sql, -1, &query, NULL) != SQLITE_OK ||
      sqlite3_step(query) != SQLITE_ROW)
    return FALSE;
  *number = sqlite3_column_int64(query, 0);
  return TRUE;
}

/* The header is read through SQLite's own descriptor. Closing a second one would release the locks
 * that other connections of this process hold on the file. */
static gboolean
is_in_wal_mode(sqlite3 *db)
{
  sqlite3_file *file = NULL;
  guint8 version = 0;

  sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  if (!file || !file->pMethods)
    return FALSE;
  file->pMethods->xRead(file, &version, sizeof version, READ_VERSION_OFFSET);
  return version == READ_VERSION_WAL;
}

static gboolean
has_companion(sqlite3 *db, const char *suffix)
{
  g_autofree char *path = g_strconcat(sqlite3_db_filename(db, "main"), suffix, NULL);

  return access(path, F_OK) == 0;
}

/* Opens the file of @db once more, with the URI parameters @options. */
static sqlite3 *
reopen(sqlite3 *db, const char *options)
{
  g_autofree char *path = g_uri_escape_string(sqlite3_db_filename(db, "main"), "/", FALSE);
  g_autofree char *uri = g_strdup_printf("file:%s?%s", path, options);
  g_autoptr(sqlite3) again = NULL;

  if (sqlite3_open_v2(uri, &again, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                      NULL) != SQLITE_OK)
    return NULL;
  return g_steal_pointer(&again);
}

/* An interrupted recording is still in WAL mode. To read such a file, SQLite would create FILE-wal
 * and FILE-shm and leave them behind, or fail in a read-only folder. Whoever has the file open
 * keeps both of those. So if one is missing, nobody is writing, and it can be read without locks.
 */
static sqlite3 *
open_without_writing(const char *path)
{
  g_autoptr(sqlite3) db = NULL;
  sqlite3 *unshared;

  if (fw_database_open(path, SQLITE_OPEN_READONLY, &db) != SQLITE_OK)
    return NULL;
  if (!is_in_wal_mode(db))
    return g_steal_pointer(&db);
  if (!has_companion(db, "-wal"))
    return reopen(db, "immutable=1");
  if (has_companion(db, "-shm"))
    return g_steal_pointer(&db);

  /* In exclusive mode, SQLite keeps the log's index in memory instead of in FILE-shm. A reader
   * cannot take an exclusive lock, so this needs the file system layer that takes none. */
  unshared = reopen(db, "vfs=unix-none");
  if (unshared) {
    sqlite3_db_config(unshared, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    fw_database_execute(unshared, "PRAGMA locking_mode = EXCLUSIVE");
  }
  return unshared;
}

/* A file that is no database at all is not a failure here. It leaves both numbers as they are. */
static gboolean
read_identity(sqlite3 *db, gint64 *id, gint64 *version)
{
  if (fw_database_query_number(db, "PRAGMA application_id", id) &&
      fw_database_query_number(db, "PRAGMA user_version", version))
    return TRUE;
  return sqlite3_errcode(db) == SQLITE_NOTADB;
}

/* By the first bytes of gzip, xz, zstd, bzip2 and zip. */
static gboolean
is_compressed(const char *path)
{
  static const char *const marks[] = {"\x1f\x8b", "\3757zXZ", "\x28\xb5\x2f\xfd", "BZh", "PK\3\4"};
  fw_autofd int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  char start[sizeof(guint64)] = {0};

  if (pread(fd, start, sizeof start - 1, 0) <= 0)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(marks); i++)
    if (g_str_has_prefix(start, marks[i]))
      return TRUE;
  return FALSE;
}

sqlite3 *
fw_database_open_session(const char *path, GError **error)
{
  g_autoptr(sqlite3) db = NULL;
  gint64 id = 0, version = 0;
  struct stat info;

  if (stat(path, &info) != 0 || access(path, R_OK) != 0)
    return fw_fail_null(error, FW_ERROR_FORMAT,
                        _("“%s” cannot be opened: %s. Check its name and permissions."), path,
                        g_strerror(errno));
  if (S_ISREG(info.st_mode))
    db = open_without_writing(path);
  if (db) {
    fw_database_distrust(db);
    fw_database_execute(db, "BEGIN");
    if (!read_identity(db, &id, &version))
      return fw_fail_null(error, FW_ERROR_FORMAT,
                          _("“%s” cannot be read: %s. If it was copied, copy it again, together "
                            "with any file of that name that ends in “-wal”."),
                          path, sqlite3_errmsg(db));
  }
  if (id != FW_APPLICATION_ID && is_compressed(path))
    return fw_fail_null(error, FW_ERROR_FORMAT,
                        _("“%s” is compressed. Unpack it, and open the session that is in it."),
                        path);
  if (id != FW_APPLICATION_ID || version < 1)
    return fw_fail_null(error, FW_ERROR_FORMAT,
                        _("“%s” is not a Flamewatch session. Choose a .flamewatch file that "
                          "Flamewatch recorded or imported."),
                        path);
  if (version > FW_FORMAT_VERSION)
    return fw_fail_null(
        error, FW_ERROR_FORMAT,
        _("“%s” was saved by a newer Flamewatch, in format %lld. Update Flamewatch to open it."),
        path, (long long)version);
  return g_steal_pointer(&db);
}

gboolean
fw_session_needs_log(int fd)
{
  guint8 version;

  return pread(fd, &version, sizeof version, READ_VERSION_OFFSET) != sizeof version ||
         version == READ_VERSION_WAL;
}

void
fw_session_remove_spent_log(int fd)
{
  g_autofree char *path = fw_current_path(fd);

  if (path && !fw_session_needs_log(fd))
    fw_session_remove_companions(path);
}
