/* perf writes three forms. A pipe has a header of 16 bytes and then only records, of which the
 * first describe the events. A file has a longer header that points to sections: the events, the
 * records, and after the records a section for each "feature", such as the host's name. A --threads
 * folder is such a file, called "data", beside files of bare records called "data.N". */
#include "import/perf/container.h"

#include "base/output.h"
#include "import/perf/stream.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"
#define ANCIENT_MAGIC "PERFFILE"
#define MAGIC_BYTES 8
#define FEATURE_DIR_FORMAT 24
#define MAX_SECTION_BYTES (64UL * 1024 * 1024)
#define EVENT_TYPE_BYTES 72

typedef struct {
  guint64 offset, size;
} Section;

typedef struct {
  char magic[MAGIC_BYTES];
  guint64 size; /* of the whole header */
} PipeHeader;

typedef struct {
  PipeHeader start;
  guint64 attr_size; /* of an entry in @attrs: the attributes, then the Section of their ids */
  Section attrs, data, event_types;
  guint64 features[4]; /* a bit for each */
} FileHeader;

gboolean
fw_container_is_recognised(const FwImportInput *input)
{
  static const char *const magics[] = {MAGIC, SWAPPED_MAGIC, ANCIENT_MAGIC, NULL};
  g_autofree char *magic = g_strndup(input->start, MAGIC_BYTES);

  return g_strv_contains(magics, magic);
}

gboolean
fw_container_fail_damaged(const char *name, const char *cause, GError **error)
{
  return fw_fail(error, FW_ERROR_FORMAT,
                 _("“%s” is damaged: %s. Copy it again in binary mode, or record again."), name,
                 cause);
}

/* NULL unless all of the section is in the file, whose size thus bounds the allocation. */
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
  /* Empty bytes may have no address, and arithmetic on NULL is undefined. */
  static const guint8 nothing;
  gsize size;
  const guint8 *start = g_bytes_get_data(bytes, &size);

  if (size == 0)
    start = &nothing;
  return (FwCursor){.at = start, .end = start + size};
}

static gboolean
read_events(const FwContainer *container, const FileHeader *file, FwHeader *header, GError **error)
{
  g_autoptr(GBytes) table = read_section(container, file->attrs);
  guint64 id_bytes = 0;
  const guint8 *entry;
  FwCursor entries;

  if (!table)
    return fw_container_fail_damaged(container->name, _("it ends before its list of events"),
                                     error);
  if (file->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(Section) || file->attrs.size == 0 ||
      file->attrs.size % file->attr_size != 0)
    return fw_container_fail_damaged(container->name,
                                     _("its list of events has an impossible size"), error);

  entries = cursor_of(table);
  while ((entry = fw_cursor_take(&entries, 1, file->attr_size))) {
    FwCursor attr = {.at = entry, .end = entry + file->attr_size - sizeof(Section)};
    g_autoptr(GBytes) ids = NULL;
    Section id_section;

    memcpy(&id_section, attr.end, sizeof id_section);
    ids = read_section(container, id_section);
    /* The sum is checked too, or many events could each claim the same large section. */
    id_bytes += id_section.size;
    if (!ids || id_bytes > container->total_bytes)
      return fw_container_fail_damaged(container->name, _("an event’s ids lie outside the file"),
                                       error);
    if (!fw_header_add_event(header, attr, cursor_of(ids)))
      return fw_fail(error, FW_ERROR_LIMIT, _("“%s” has more than %d events. Record fewer."),
                     container->name, FW_IMPORT_MAX_EVENTS);
  }
  return TRUE;
}

/* Old versions of perf name their tracepoints in a section of its own. */
static void
read_event_types(const FwContainer *container, const FileHeader *file, FwHeader *header)
{
  g_autoptr(GBytes) table = read_section(container, file->event_types);
  FwCursor entries;

  if (!table)
    return;
  entries = cursor_of(table);
  for (guint i = 0; i < FW_IMPORT_MAX_EVENTS; i++) {
    const guint8 *entry = fw_cursor_take(&entries, 1, EVENT_TYPE_BYTES);

    if (!entry)
      break;
    fw_header_add_event_type(header, (FwCursor){.at = entry, .end = entry + EVENT_TYPE_BYTES});
  }
}

/* Reads the section that is described at @offset. NULL if either lies outside the file. */
static GBytes *
read_described_section(const FwContainer *container, guint64 offset)
{
  g_autoptr(GBytes) description =
      read_section(container, (Section){.offset = offset, .size = sizeof(Section)});

  if (!description)
    return NULL;
  return read_section(container, *(const Section *)g_bytes_get_data(description, NULL));
}

/* After the records comes a table with a Section for each feature whose bit is set. All that we
 * read are among the first 64. */
static void
read_features(FwContainer *container, const FileHeader *file, FwHeader *header)
{
  guint64 offset = file->data.offset + file->data.size;

  for (guint feature = 0; feature < 64; feature++) {
    if (!(file->features[0] & 1ULL << feature))
      continue;
    if (fw_header_wants_feature(feature)) {
      g_autoptr(GBytes) contents = read_described_section(container, offset);

      if (contents)
        fw_header_add_feature(header, feature, cursor_of(contents));
      else
        container->lacks_features = TRUE;
    }
    offset += sizeof(Section);
  }
}

static gboolean
find_thread_files(FwContainer *container, const char *file, GError **error)
{
  g_autofree char *folder = g_path_get_dirname(file);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  const char *name;

  while (dir && (name = g_dir_read_name(dir))) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat info;

    if (!g_regex_match_simple("\\Adata\\.[0-9]+\\z", name, G_REGEX_RAW, 0))
      continue;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
      continue;
    container->total_bytes += info.st_size;
    g_ptr_array_add(container->more_files, g_steal_pointer(&path));
  }
  if (container->more_files->len == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” was recorded with --threads, and its files data.0, data.1 and so on are "
                     "missing. Copy the whole folder."),
                   container->name);
  g_ptr_array_sort(container->more_files, fw_compare_strings);
  return TRUE;
}

/* A file's sections are found by seeking. When it arrives through a pipe, a temporary copy takes
 * the pipe's place. @start has been read already. */
static gboolean
copy_to_scratch(FwContainer *container, const PipeHeader *start, GError **error)
{
  FILE *copy = fw_open_scratch(error);
  gboolean is_copied;

  if (!copy)
    return FALSE;
  fwrite(start, sizeof *start, 1, copy);
  while (!ferror(copy)) {
    char block[65536];
    gssize got = TEMP_FAILURE_RETRY(read(container->fd, block, sizeof block));

    if (got <= 0)
      break;
    fwrite(block, 1, got, copy);
  }
  is_copied = fflush(copy) == 0 && !ferror(copy);
  if (!is_copied)
    fw_fail_scratch(error);
  container->total_bytes = ftello(copy);
  dup3(fileno(copy), container->fd, O_CLOEXEC);
  fclose(copy);
  return is_copied;
}

static gboolean
read_sections(FwContainer *container, const char *path, FwHeader *header, GError **error)
{
  const gsize oldest_header_bytes = offsetof(FileHeader, features);
  FileHeader file = {0};
  gssize got = pread(container->fd, &file, sizeof file, 0);

  if (got < (gssize)oldest_header_bytes || file.start.size < oldest_header_bytes)
    return fw_container_fail_damaged(container->name, _("its header is cut short"), error);
  if (file.start.size < sizeof file)
    memset(file.features, 0, sizeof file.features);

  if (!read_events(container, &file, header, error))
    return FALSE;
  read_event_types(container, &file, header);
  if (file.data.offset < file.start.size || file.data.offset > container->total_bytes ||
      file.data.size > G_MAXINT64)
    return fw_container_fail_damaged(container->name, _("it ends before its first record"), error);

  /* perf writes the size of the records, and the features, only when it finishes. */
  container->offset = file.data.offset;
  container->was_killed = file.data.size == 0;
  if (!container->was_killed) {
    container->length = file.data.size;
    read_features(container, &file, header);
  }
  lseek(container->fd, (off_t)container->offset, SEEK_SET);

  if (file.features[0] & 1ULL << FEATURE_DIR_FORMAT)
    return find_thread_files(container, path, error);
  return TRUE;
}

static gboolean
read_magic(const FwImportInput *input, PipeHeader *start, GError **error)
{
  const char *name = input->name;

  G_STATIC_ASSERT(sizeof *start == sizeof input->start);
  memcpy(start, input->start, sizeof *start);
  if (memcmp(start->magic, SWAPPED_MAGIC, MAGIC_BYTES) == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” is from a big-endian machine, which Flamewatch does not read. Use perf "
                     "itself on it."),
                   name);
  if (memcmp(start->magic, ANCIENT_MAGIC, MAGIC_BYTES) == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” is from a perf older than 3.4. Record again with a newer one."), name);
  if (input->start_length < sizeof *start)
    return fw_container_fail_damaged(name, _("its header is cut short"), error);
  return TRUE;
}

gboolean
fw_container_open(FwContainer *container, FwImportInput *input, FwHeader *header, GError **error)
{
  gboolean is_regular = S_ISREG(input->status.st_mode);
  PipeHeader start;

  *container = (FwContainer){
      .name = g_strdup(input->name),
      .fd = fw_steal_fd(&input->fd),
      .offset = sizeof start,
      .length = FW_TO_THE_END,
      .more_files = g_ptr_array_new_with_free_func(g_free),
  };
  if (is_regular) {
    container->total_bytes = input->status.st_size;
    header->finder->recorded_by = input->status.st_mtime;
  }

  if (!read_magic(input, &start, error))
    return FALSE;
  /* The form for pipes has nothing else before its records. */
  if (start.size == sizeof start)
    return TRUE;
  if (!is_regular && !copy_to_scratch(container, &start, error))
    return FALSE;
  return read_sections(container, input->file, header, error);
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
