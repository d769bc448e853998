#include "import/perf/container.h"

#include "base/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"
#define ANCIENT_MAGIC "PERFFILE"
#define FEATURE_DIR_FORMAT 24
#define MAX_SECTION_BYTES (64UL * 1024 * 1024)
#define EVENT_TYPE_BYTES 72

typedef struct {
  guint64 offset, size;
} Section;

typedef struct {
  char magic[8];
  guint64 size;
} PipeHeader;

typedef struct {
  PipeHeader start;
  guint64 attr_size;
  Section attrs, data, event_types;
  guint64 features[4];
} FileHeader;

static char *
main_file(const char *path)
{
  return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, "data", NULL)
                                               : g_strdup(path);
}

gboolean
fw_is_perf_data(const char *path)
{
  g_autofree char *file = main_file(path);
  fw_autofd int fd = fw_open_regular(file);
  char magic[9] = "";

  return fd >= 0 && read(fd, magic, 8) == 8 &&
         g_strv_contains((const char *[]){MAGIC, SWAPPED_MAGIC, ANCIENT_MAGIC, NULL}, magic);
}

gboolean
fw_container_fail_damaged(const char *name, const char *cause, GError **error)
{
  return fw_fail(error, FW_ERROR_FORMAT,
                 _("“%s” is damaged: %s. Copy it again in binary mode, or record again."), name,
                 cause);
}

/* NULL unless all of it is in the file. The file's own size so bounds the allocation. */
static GBytes *
read_section(const FwContainer *container, Section section)
{
  g_autofree guint8 *bytes = NULL;

  if (section.offset > container->total_bytes ||
      section.size > MIN(container->total_bytes - section.offset, MAX_SECTION_BYTES))
    return NULL;
  bytes = g_malloc(section.size + 1);
  if (pread(container->fd, bytes, section.size, (off_t)section.offset) != (gssize)section.size)
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&bytes), section.size);
}

static FwCursor
cursor_of(GBytes *bytes)
{
  static const guint8 nothing;
  const guint8 *start = bytes && g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : &nothing;

  return (FwCursor){start, start + (bytes ? g_bytes_get_size(bytes) : 0)};
}

static gboolean
read_events(const FwContainer *container, const FileHeader *file, FwHeader *header, GError **error)
{
  g_autoptr(GBytes) table = read_section(container, file->attrs);
  g_autoptr(GBytes) types = read_section(container, file->event_types);
  FwCursor entries = cursor_of(table);
  guint64 id_bytes = 0;

  if (!table)
    return fw_container_fail_damaged(container->name, _("it ends before its list of events"),
                                     error);
  if (file->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(Section) || file->attrs.size == 0 ||
      file->attrs.size % file->attr_size != 0)
    return fw_container_fail_damaged(container->name,
                                     _("its list of events has an impossible size"), error);
  for (const guint8 *entry; (entry = fw_cursor_take(&entries, 1, file->attr_size));) {
    const guint8 *attr_end = entry + file->attr_size - sizeof(Section);
    g_autoptr(GBytes) ids = NULL;
    Section section;

    memcpy(&section, attr_end, sizeof section);
    if (!(ids = read_section(container, section)) ||
        (id_bytes += section.size) > container->total_bytes)
      return fw_container_fail_damaged(container->name, _("an event’s ids lie outside the file"),
                                       error);
    if (!fw_header_add_event(header, (FwCursor){entry, attr_end}, cursor_of(ids)))
      return fw_fail(error, FW_ERROR_LIMIT, _("“%s” has more than %d events. Record fewer."),
                     container->name, FW_IMPORT_MAX_EVENTS);
  }
  entries = cursor_of(types);
  for (guint i = 0; i < FW_IMPORT_MAX_EVENTS && entries.end - entries.at >= EVENT_TYPE_BYTES;
       i++, entries.at += EVENT_TYPE_BYTES)
    fw_header_add_event_type(header, (FwCursor){entries.at, entries.at + EVENT_TYPE_BYTES});
  return TRUE;
}

/* After the records comes a table with a section for each feature whose bit is set. */
static void
read_features(FwContainer *container, const FileHeader *file, FwHeader *header)
{
  Section place = {file->data.offset + file->data.size, sizeof(Section)};

  for (guint number = 0; number < 64; number++) {
    g_autoptr(GBytes) entry = FW_HAS(file->features[0], number) && fw_header_wants_feature(number)
                                  ? read_section(container, place)
                                  : NULL;
    g_autoptr(GBytes) contents =
        entry ? read_section(container, *(const Section *)g_bytes_get_data(entry, NULL)) : NULL;

    if (contents)
      fw_header_add_feature(header, number, cursor_of(contents));
    container->lacks_features |=
        !contents && FW_HAS(file->features[0], number) && fw_header_wants_feature(number);
    place.offset += FW_HAS(file->features[0], number) ? sizeof(Section) : 0;
  }
}

static gboolean
find_more_files(FwContainer *container, const char *file, GError **error)
{
  g_autofree char *folder = g_path_get_dirname(file);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  struct stat info;

  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);

    if (g_regex_match_simple("\\Adata\\.[0-9]+\\z", name, G_REGEX_RAW, 0) &&
        stat(path, &info) == 0 && S_ISREG(info.st_mode)) {
      container->total_bytes += info.st_size;
      g_ptr_array_add(container->more_files, g_steal_pointer(&path));
    }
  }
  g_ptr_array_sort(container->more_files, fw_compare_strings);
  return container->more_files->len > 0 ||
         fw_fail(error, FW_ERROR_FORMAT,
                 _("“%s” was recorded with --threads, and its files data.0, data.1 and so on are "
                   "missing. Copy the whole folder."),
                 container->name);
}

/* A file's sections are found by seeking, which a pipe cannot do. */
static gboolean
copy_to_scratch(FwContainer *container, const PipeHeader *start, GError **error)
{
  FILE *copy = fw_open_scratch(error);
  char block[65536];
  gboolean copied;

  if (!copy)
    return FALSE;
  fwrite(start, sizeof *start, 1, copy);
  for (gssize got;
       (got = TEMP_FAILURE_RETRY(read(container->fd, block, sizeof block))) > 0 && !ferror(copy);)
    fwrite(block, 1, got, copy);
  copied = (fflush(copy) == 0 && !ferror(copy)) || fw_fail_scratch(error);
  container->total_bytes = ftello(copy);
  dup3(fileno(copy), container->fd, O_CLOEXEC);
  fclose(copy);
  return copied;
}

static gboolean
open_file_mode(FwContainer *container, const char *path, FwHeader *header, GError **error)
{
  FileHeader file = {0};
  gssize got = pread(container->fd, &file, sizeof file, 0);

  if (got < (gssize)offsetof(FileHeader, features) ||
      file.start.size < offsetof(FileHeader, features))
    return fw_container_fail_damaged(container->name, _("its header is cut short"), error);
  if (file.start.size < sizeof file)
    memset(file.features, 0, sizeof file.features);
  if (!read_events(container, &file, header, error))
    return FALSE;
  if (file.data.offset < file.start.size || file.data.offset > container->total_bytes ||
      file.data.size > G_MAXINT64)
    return fw_container_fail_damaged(container->name, _("it ends before its first record"), error);
  container->was_killed = file.data.size == 0;
  container->offset = file.data.offset;
  container->length = container->was_killed ? G_MAXUINT64 : file.data.size;
  if (!container->was_killed)
    read_features(container, &file, header);
  lseek(container->fd, (off_t)container->offset, SEEK_SET);
  return !FW_HAS(file.features[0], FEATURE_DIR_FORMAT) || find_more_files(container, path, error);
}

static gboolean
check_magic(const FwContainer *container, const PipeHeader *start, gsize length, GError **error)
{
  const char *name = container->name;

  if (length == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” is empty. Check that perf record ran and could write it."), name);
  if (memcmp(start->magic, SWAPPED_MAGIC, 8) == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” is from a big-endian machine, which Flamewatch does not read. Use perf "
                     "itself on it."),
                   name);
  if (memcmp(start->magic, ANCIENT_MAGIC, 8) == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” is from a perf older than 3.4. Record again with a newer one."), name);
  if (memcmp(start->magic, MAGIC, 8) != 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” is not a perf.data file. Choose what “perf record” wrote; if it was "
                     "packed with gzip or tar, unpack it first."),
                   name);
  return length == sizeof *start ||
         fw_container_fail_damaged(name, _("its header is cut short"), error);
}

gboolean
fw_container_open(FwContainer *container, const char *path, FwHeader *header, GError **error)
{
  gboolean is_stdin = strcmp(path, "-") == 0;
  g_autofree char *file = main_file(path);
  PipeHeader start = {0};
  struct stat info;
  gsize length = 0;

  *container = (FwContainer){
      g_strdup(is_stdin ? _("standard input") : path),
      is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(file, O_RDONLY | O_CLOEXEC),
      sizeof start, G_MAXUINT64, .more_files = g_ptr_array_new_with_free_func(g_free)};
  if (container->fd < 0 || fstat(container->fd, &info) != 0)
    return fw_fail(
        error, FW_ERROR_FORMAT,
        errno == EACCES
            ? _("“%s” cannot be opened: %s. If perf ran as root, make the file yours with chown.")
            : _("“%s” cannot be opened: %s. Check its name and permissions."),
        file, g_strerror(errno));
  if (S_ISREG(info.st_mode)) {
    container->total_bytes = info.st_size;
    header->finder->recorded_by = info.st_mtime;
  }
  for (gssize got; length < sizeof start &&
                   (got = TEMP_FAILURE_RETRY(
                        read(container->fd, (char *)&start + length, sizeof start - length))) > 0;)
    length += got;
  if (!check_magic(container, &start, length, error))
    return FALSE;
  return start.size == sizeof start ||
         ((S_ISREG(info.st_mode) || copy_to_scratch(container, &start, error)) &&
          open_file_mode(container, file, header, error));
}

void
fw_container_clear(FwContainer *container)
{
  if (!container->name)
    return;
  fw_close(&container->fd);
  g_clear_pointer(&container->name, g_free);
  g_ptr_array_unref(container->more_files);
}
