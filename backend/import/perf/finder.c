#include "import/perf/finder.h"

#include <elf.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#define MISC_BUILD_ID_SIZE (1 << 15)

static gboolean
is_this_machine(const FwFinder *finder)
{
  struct utsname here;

  uname(&here);
  return g_strcmp0(finder->host, here.nodename) == 0 &&
         g_strcmp0(finder->release, here.release) == 0;
}

/* Old perf pads a shorter id with zeros, and every perf cuts a longer one at 20 bytes. */
static gboolean
ids_agree(const char *recorded, const char *actual)
{
  gsize length = actual ? MIN(strlen(actual), 40) : 0;

  return length > 0 && strncmp(recorded, actual, length) == 0 &&
         recorded[length + strspn(recorded + length, "0")] == '\0';
}

int
fw_if_id_agrees(int fd, const char *build_id)
{
  g_autofree char *actual = fw_read_build_id(fd);

  if (!ids_agree(build_id, actual))
    fw_close(&fd);
  return fd;
}

static char *
path_in_cache(const char *build_id, const char *name)
{
  g_autofree char *usual = g_build_filename(g_get_home_dir(), ".debug", NULL);

  return g_strdup_printf("%s/.build-id/%.2s/%s%s", g_getenv("PERF_BUILDID_DIR") ?: usual, build_id,
                         build_id + 2, name);
}

static int
open_by_id(const FwFinder *finder, const FwMappedFile *file)
{
  gboolean is_vdso = strcmp(file->path, "[vdso]") == 0;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  int fd = is_vdso ? fw_if_id_agrees(fw_open_own_vdso(), file->build_id) : -1;

  if (file->path[0] == '/' && finder->options->sysroot)
    g_ptr_array_add(paths, g_build_filename(finder->options->sysroot, file->path, NULL));
  if (file->path[0] == '/')
    g_ptr_array_add(paths, g_strdup(file->path));
  g_ptr_array_add(paths, path_in_cache(file->build_id, is_vdso ? "/vdso" : "/elf"));
  g_ptr_array_add(paths, path_in_cache(file->build_id, ""));
  for (guint i = 0; i < paths->len && fd < 0; i++)
    fd = fw_if_id_agrees(fw_open_regular(paths->pdata[i]), file->build_id);
  return fd;
}

/* perf writes no build ids to a pipe, nor when it compresses. Then the proof is that this is the
 * very inode that was mapped, and that it has not changed since. */
static int
open_without_id(FwFinder *finder, const FwMappedFile *file)
{
  g_autofree char *in_sysroot = finder->options->sysroot
                                    ? g_build_filename(finder->options->sysroot, file->path, NULL)
                                    : NULL;
  fw_autofd int fd = -1;
  struct stat info;

  if (strcmp(file->path, "[vdso]") == 0)
    return is_this_machine(finder) ? fw_open_own_vdso() : -1;
  if (file->path[0] != '/')
    return -1;
  if (in_sysroot && (fd = fw_open_regular(in_sysroot)) >= 0) {
    finder->trusted_sysroot = TRUE;
    return fw_steal_fd(&fd);
  }
  fd = fw_open_regular(file->path);
  if (fd < 0 || fstat(fd, &info) != 0 || info.st_ino != file->inode ||
      info.st_mtime > finder->recorded_by)
    return -1;
  return (finder->host ? is_this_machine(finder) : info.st_dev == file->device) ? fw_steal_fd(&fd)
                                                                                : -1;
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  FwFinder *finder = (FwFinder *)file_source;
  FwMappedFile *file = mapping->file;

  if (!file->build_id)
    file->build_id = g_strdup(g_hash_table_lookup(finder->build_ids, file->path));
  return file->build_id ? open_by_id(finder, file) : open_without_id(finder, file);
}

/* A debug file must prove itself, so this machine's may serve too. */
static int
open_path(FwFileSource *file_source, guint32 pid, const char *path)
{
  const char *sysroot = ((FwFinder *)file_source)->options->sysroot;
  g_autofree char *inside = sysroot ? g_build_filename(sysroot, path, NULL) : NULL;
  int fd = inside ? fw_open_regular(inside) : -1;

  return fd >= 0 ? fd : fw_open_regular(path);
}

/* Nothing can prove a map, but one from this machine must not be newer than the recording. */
static int
open_jit_map(FwFileSource *file_source, guint32 pid)
{
  const FwFinder *finder = (FwFinder *)file_source;
  const char *sysroot = finder->options->sysroot;
  g_autofree char *path = g_strdup_printf("%s" FW_JIT_MAP_FORMAT, sysroot ? sysroot : "", pid);
  fw_autofd int fd = sysroot || is_this_machine(finder) ? fw_open_regular(path) : -1;
  struct stat info;

  return fd >= 0 && (sysroot || (fstat(fd, &info) == 0 && info.st_mtime <= finder->recorded_by))
             ? fw_steal_fd(&fd)
             : -1;
}

void
fw_finder_init(FwFinder *finder, const FwImportOptions *options)
{
  *finder = (FwFinder){{open_mapping, open_path, open_jit_map},
                       options,
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       .recorded_by = G_MAXINT64};
}

void
fw_finder_clear(FwFinder *finder)
{
  g_hash_table_unref(finder->build_ids);
  g_free(finder->host);
  g_free(finder->release);
}

void
fw_finder_add_build_id(FwFinder *finder, FwRecord record)
{
  struct perf_event_header header = fw_record_header(record);
  FwCursor body = fw_record_body(record);
  const guint8 *id = fw_cursor_take(&body, 28, 1);
  gsize length = !id ? 0 : header.misc & MISC_BUILD_ID_SIZE ? MIN(id[24], 20) : 20;

  /* After the pid. A guest's files have the same names as the host's. */
  if (length > 1 && (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) <= PERF_RECORD_MISC_USER)
    g_hash_table_insert(finder->build_ids, fw_cursor_text(&body),
                        fw_format_build_id(id + 4, length));
}

static char *
running_kernel_id(void)
{
  g_autofree char *notes = NULL;
  gsize length = 0;
  FwCursor cursor;

  if (!g_file_get_contents("/sys/kernel/notes", &notes, &length, NULL))
    return NULL;
  for (cursor = (FwCursor){(guint8 *)notes, (guint8 *)notes + length}; !cursor.overrun;) {
    guint64 name_size = fw_cursor_u32(&cursor), size = fw_cursor_u32(&cursor),
            type = fw_cursor_u32(&cursor);
    const guint8 *name = fw_cursor_take(&cursor, (name_size + 3) / 4, 4),
                 *bytes = fw_cursor_take(&cursor, (size + 3) / 4, 4);

    if (!cursor.overrun && type == NT_GNU_BUILD_ID && name_size == 4 && memcmp(name, "GNU", 4) == 0)
      return fw_format_build_id(bytes, size);
  }
  return NULL;
}

void
fw_finder_name_kernel(FwFinder *finder, FwKernel *kernel, FwRecord mapping)
{
  struct perf_event_header header = fw_record_header(mapping);
  FwCursor body = fw_record_body(mapping);
  const guint8 *fields = fw_cursor_take(&body, 56, 1);
  gboolean has_id = fields && header.type == PERF_RECORD_MMAP2 &&
                    (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) && fields[32] > 1;
  g_autofree char *build_id = has_id
                                  ? fw_format_build_id(fields + 36, MIN(fields[32], 20))
                                  : g_strdup(g_hash_table_lookup(finder->build_ids, FW_KERNEL_DSO));
  g_autofree char *cached = build_id ? path_in_cache(build_id, "/kallsyms") : NULL;
  g_autofree char *running = running_kernel_id();
  char *text = NULL;

  if (is_this_machine(finder) && (!build_id || ids_agree(build_id, running)))
    text = fw_read_line("/proc/kallsyms");
  /* An unprivileged reader gets zeros for addresses. */
  if (cached && (!text || g_str_has_prefix(text, "0000000000000000 T"))) {
    g_free(text);
    text = fw_read_line("%s", cached);
  }
  if (text)
    fw_kernel_load_kallsyms(kernel, text);
}
