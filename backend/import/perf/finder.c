#include "import/perf/finder.h"

#include "symbols/same-build.h"

#include <elf.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#define VDSO "[vdso]"
#define MAX_ID_BYTES 20
/* In a record's `misc`: the id has a size of its own, and is not padded with zeros. */
#define MISC_BUILD_ID_SIZE (1 << 15)

/* The start of perf's record for a build id. The file's path follows. */
typedef struct {
  guint32 pid;
  guint8 id[MAX_ID_BYTES];
  guint8 id_size;
  guint8 reserved[3];
} BuildIdFields;

/* The start of a PERF_RECORD_MMAP2 that has a build id. */
typedef struct {
  guint32 pid, tid;
  guint64 start, length, offset;
  guint8 id_size;
  guint8 reserved[3];
  guint8 id[MAX_ID_BYTES];
} MappingFields;

gboolean
fw_finder_is_this_machine(const FwFinder *finder)
{
  struct utsname here;

  uname(&here);
  return g_strcmp0(finder->host, here.nodename) == 0 &&
         g_strcmp0(finder->release, here.release) == 0;
}

/* -1 if there is no sysroot, or no such file in it. */
static int
open_in_sysroot(const FwFinder *finder, const char *path)
{
  g_autofree char *inside = NULL;

  if (!finder->options->sysroot)
    return -1;
  inside = g_build_filename(finder->options->sysroot, path, NULL);
  return fw_open_regular(inside);
}

/* In perf's own cache of binaries. An entry is a folder of files, or in old caches the binary. */
static char *
path_in_cache(const char *build_id, const char *name)
{
  g_autofree char *usual = g_build_filename(g_get_home_dir(), ".debug", NULL);
  const char *chosen = g_getenv("PERF_BUILDID_DIR");

  return g_strdup_printf("%s/.build-id/%.2s/%s%s", chosen ? chosen : usual, build_id, build_id + 2,
                         name);
}

static int
open_in_cache(const char *build_id, const char *name)
{
  g_autofree char *path = path_in_cache(build_id, name);

  return fw_keep_if_same_build(fw_open_regular(path), build_id);
}

static int
open_by_id(const FwFinder *finder, const FwMappedFile *file)
{
  gboolean is_vdso = strcmp(file->path, VDSO) == 0;
  int fd = -1;

  if (is_vdso) {
    fd = fw_keep_if_same_build(fw_open_own_vdso(), file->build_id);
  } else if (g_path_is_absolute(file->path)) {
    fd = fw_keep_if_same_build(open_in_sysroot(finder, file->path), file->build_id);
    if (fd < 0)
      fd = fw_keep_if_same_build(fw_open_regular(file->path), file->build_id);
  }
  if (fd < 0)
    fd = open_in_cache(file->build_id, is_vdso ? "/vdso" : "/elf");
  if (fd < 0)
    fd = open_in_cache(file->build_id, "");
  return fd;
}

/* Whether @fd is the very inode that was mapped, and has not changed since. */
static gboolean
is_the_mapped_inode(const FwFinder *finder, int fd, const FwMappedFile *file)
{
  struct stat info;

  if (fstat(fd, &info) != 0 || info.st_ino != file->inode || info.st_mtime > finder->recorded_by)
    return FALSE;
  if (finder->host)
    return fw_finder_is_this_machine(finder);
  return info.st_dev == file->device;
}

/* perf writes no build ids to a pipe, nor when it compresses. */
static int
open_without_id(FwFinder *finder, const FwMappedFile *file)
{
  int fd;

  if (strcmp(file->path, VDSO) == 0)
    return fw_finder_is_this_machine(finder) ? fw_open_own_vdso() : -1;
  if (!g_path_is_absolute(file->path))
    return -1;

  fd = open_in_sysroot(finder, file->path);
  if (fd >= 0) {
    finder->trusted_sysroot = TRUE;
    return fd;
  }
  fd = fw_open_regular(file->path);
  if (fd >= 0 && !is_the_mapped_inode(finder, fd, file))
    fw_close(&fd);
  return fd;
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  FwFinder *finder = (FwFinder *)file_source;
  FwMappedFile *file = mapping->file;

  if (!file->build_id)
    file->build_id = g_strdup(g_hash_table_lookup(finder->build_ids, file->path));
  if (file->build_id)
    return open_by_id(finder, file);
  return open_without_id(finder, file);
}

/* This opens debug files. Each is checked against its binary, so this machine's may serve too. */
static int
open_path(FwFileSource *file_source, guint32 pid, const char *path)
{
  int fd = open_in_sysroot((FwFinder *)file_source, path);

  if (fd < 0)
    fd = fw_open_regular(path);
  return fd;
}

/* Nothing can prove that a JIT's map belongs to a recording. One in the sysroot is trusted. One of
 * this machine must not be newer than the recording. */
static int
open_jit_map(FwFileSource *file_source, guint32 pid)
{
  const FwFinder *finder = (FwFinder *)file_source;
  g_autofree char *path = g_strdup_printf(FW_JIT_MAP_FORMAT, pid);
  struct stat info;
  int fd;

  if (finder->options->sysroot)
    return open_in_sysroot(finder, path);
  if (!fw_finder_is_this_machine(finder))
    return -1;
  fd = fw_open_regular(path);
  if (fd >= 0 && (fstat(fd, &info) != 0 || info.st_mtime > finder->recorded_by))
    fw_close(&fd);
  return fd;
}

void
fw_finder_init(FwFinder *finder, const FwImportOptions *options)
{
  *finder = (FwFinder){
      .file_source = {.open = open_mapping, .open_path = open_path, .open_jit_map = open_jit_map},
      .options = options,
      .build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
      .recorded_by = G_MAXINT64,
  };
}

void
fw_finder_clear(FwFinder *finder)
{
  g_hash_table_unref(finder->build_ids);
  g_free(finder->host);
  g_free(finder->release);
}

/* Copies the next @size bytes. FALSE if they are not all there. */
static gboolean
take_fields(FwCursor *cursor, gpointer fields, gsize size)
{
  const guint8 *bytes = fw_cursor_take(cursor, 1, size);

  if (!bytes)
    return FALSE;
  memcpy(fields, bytes, size);
  return TRUE;
}

void
fw_finder_add_build_id(FwFinder *finder, FwRecord record)
{
  struct perf_event_header header = fw_record_header(record);
  FwCursor body = fw_record_body(record);
  gsize id_size = MAX_ID_BYTES;
  BuildIdFields fields;

  /* A guest's files have the same paths as the host's, so they are left out. */
  if ((header.misc & PERF_RECORD_MISC_CPUMODE_MASK) > PERF_RECORD_MISC_USER)
    return;
  if (!take_fields(&body, &fields, sizeof fields))
    return;
  if (header.misc & MISC_BUILD_ID_SIZE)
    id_size = MIN(fields.id_size, MAX_ID_BYTES);
  if (id_size > 1)
    g_hash_table_insert(finder->build_ids, fw_cursor_text(&body),
                        fw_format_build_id(fields.id, id_size));
}

/* From the ELF notes that the kernel shows in sysfs; NULL if they have none. */
static char *
running_kernel_id(void)
{
  g_autofree char *notes = NULL;
  gsize length = 0;
  FwCursor cursor;

  if (!g_file_get_contents("/sys/kernel/notes", &notes, &length, NULL))
    return NULL;
  cursor = (FwCursor){.at = (guint8 *)notes, .end = (guint8 *)notes + length};
  while (TRUE) {
    guint64 name_size = fw_cursor_u32(&cursor);
    guint64 size = fw_cursor_u32(&cursor);
    guint32 type = fw_cursor_u32(&cursor);
    /* Both are padded to four bytes. */
    const guint8 *name = fw_cursor_take(&cursor, (name_size + 3) / 4, 4);
    const guint8 *contents = fw_cursor_take(&cursor, (size + 3) / 4, 4);

    if (cursor.overrun)
      return NULL;
    if (type == NT_GNU_BUILD_ID && name_size == sizeof "GNU" && memcmp(name, "GNU", name_size) == 0)
      return fw_format_build_id(contents, size);
  }
}

/* From the record of the kernel's mapping, or else from the file's list; NULL if neither has it. */
static char *
recorded_kernel_id(const FwFinder *finder, FwRecord mapping)
{
  struct perf_event_header header = fw_record_header(mapping);
  FwCursor body = fw_record_body(mapping);
  gboolean has_id =
      header.type == PERF_RECORD_MMAP2 && (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
  MappingFields fields;

  if (has_id && take_fields(&body, &fields, sizeof fields) && fields.id_size > 1)
    return fw_format_build_id(fields.id, MIN(fields.id_size, MAX_ID_BYTES));
  return g_strdup(g_hash_table_lookup(finder->build_ids, FW_KERNEL_DSO));
}

void
fw_finder_name_kernel(FwFinder *finder, FwKernel *kernel, FwRecord mapping)
{
  g_autofree char *recorded_id = recorded_kernel_id(finder, mapping);
  g_autofree char *running_id = running_kernel_id();
  gboolean has_addresses;
  char *text = NULL;

  if (fw_finder_is_this_machine(finder) &&
      (!recorded_id || fw_build_ids_agree(recorded_id, running_id)))
    text = fw_read_line("/proc/kallsyms");

  /* An unprivileged reader gets zeros for addresses. Then perf's cache may have a better copy. */
  has_addresses = text && !g_str_has_prefix(text, "0000000000000000 T");
  if (recorded_id && !has_addresses) {
    g_autofree char *cached = path_in_cache(recorded_id, "/kallsyms");

    g_free(text);
    text = fw_read_line("%s", cached);
  }
  if (text)
    fw_kernel_load_kallsyms(kernel, text);
}
