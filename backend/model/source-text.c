#include "model/source-text.h"

#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>

#define MAX_FILE_BYTES (32 * 1024 * 1024L)

/* In lower case. Scripts are left out: no line table names them, and they often hold secrets. */
static const char *const source_endings[] = {
    "c",   "h",   "i",    "inc", "def", "inl",  "cc",  "cp",    "cpp", "cxx", "c++", "cppm", "ixx",
    "hh",  "hpp", "hxx",  "h++", "ipp", "tcc",  "tpp", "txx",   "ii",  "m",   "mm",  "cu",   "cuh",
    "hip", "cl",  "ispc", "s",   "sx",  "asm",  "rs",  "go",    "zig", "d",   "di",  "nim",  "odin",
    "v",   "cr",  "vala", "pyx", "pxd", "pxi",  "f",   "for",   "f77", "f90", "f95", "f03",  "f08",
    "adb", "ads", "pas",  "pp",  "ml",  "mll",  "mly", "hs",    "lhs", "cmm", "jl",  "kt",   "java",
    "cs",  "y",   "yy",   "l",   "ll",  "dart", "rl",  "swift", "tq",  NULL,
};

gboolean
fw_path_is_source(const char *path)
{
  const char *dot = strrchr(fw_file_name(path), '.');
  g_autofree char *ending = NULL;

  /* The headers of C++'s own library have no ending. */
  if (!dot)
    return strstr(path, "/include/c++/") != NULL;
  ending = g_ascii_strdown(dot + 1, -1);
  return g_strv_contains(source_endings, ending);
}

gint64
fw_modified_ns(const struct stat *info)
{
  /* A file system may claim any date, and the product must not overflow. */
  return CLAMP(info->st_mtim.tv_sec, 0, G_MAXUINT32) * FW_SECOND_NS + info->st_mtim.tv_nsec;
}

static int
open_source(const char *path)
{
  g_autofree char *real_path = NULL;
  fw_autofd int handle = -1;

  if (!g_path_is_absolute(path) || !fw_path_is_source(path))
    return -1;
  real_path = realpath(path, NULL);
  if (!real_path || !fw_path_is_source(real_path))
    return -1;
  handle = open(real_path, O_PATH | O_CLOEXEC | O_NOFOLLOW);
  return fw_reopen_regular(handle);
}

char *
fw_source_read(const char *path, gint64 *modified_ns)
{
  fw_autofd int fd = open_source(path);
  g_autofree char *contents = NULL;
  struct stat info;
  gsize length = 0;

  /* The files of /proc claim to be empty. */
  if (fd < 0 || fstat(fd, &info) != 0 || info.st_size == 0 || info.st_size > MAX_FILE_BYTES)
    return NULL;
  contents = fw_read_fd(fd, &length);
  if (!contents || strlen(contents) != length)
    return NULL;
  *modified_ns = fw_modified_ns(&info);
  return g_steal_pointer(&contents);
}

char *
fw_source_checksum(const char *contents)
{
  return g_compute_checksum_for_string(G_CHECKSUM_MD5, contents, -1);
}
