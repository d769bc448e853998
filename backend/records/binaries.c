#include "records/binaries.h"

#include "records/space.h"

#include <sys/stat.h>

#define MAX_LISTED 20
#define DELETED_SUFFIX " (deleted)"
/* After so many attempts to open a file, the next ones are this far apart. */
#define QUICK_TRIES 16
#define RETRY_NS 100000000

/* Each time that so much more has been read, the binaries that were idle meanwhile are put to rest.
 */
#define SWEEP_BYTES (48 * 1024 * 1024UL)

struct FwBinaries {
  FwFileSource *file_source;
  GHashTable *by_identity; /* FwBinary */
  GHashTable *by_dso;      /* the same, borrowed */
  gsize bytes_since_sweep;
};

FwMappedFile *
fw_mapped_file_new(const char *path)
{
  FwMappedFile *file = g_rc_box_new0(FwMappedFile);
  gsize length;

  /* /proc gives anonymous memory no name, and perf's records call it "//anon". */
  if (!*path || g_str_has_prefix(path, "//anon"))
    path = FW_ANONYMOUS;
  length = strlen(path);
  if (g_str_has_suffix(path, DELETED_SUFFIX))
    length -= strlen(DELETED_SUFFIX);
  file->path = g_strndup(path, length);
  return file;
}

FwMappedFile *
fw_mapped_file_ref(FwMappedFile *file)
{
  return g_rc_box_acquire(file);
}

static void
clear_file(gpointer data)
{
  FwMappedFile *file = data;

  g_free(file->path);
  g_free(file->build_id);
}

void
fw_mapped_file_unref(FwMappedFile *file)
{
  g_rc_box_release_full(file, clear_file);
}

gboolean
fw_path_is_anonymous(const char *path)
{
  static const char *const starts[] = {
      "[anon", "[heap]", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV"};

  for (guint i = 0; i < G_N_ELEMENTS(starts); i++)
    if (g_str_has_prefix(path, starts[i]))
      return TRUE;
  return FALSE;
}

FwBinaries *
fw_binaries_new(FwFileSource *file_source)
{
  FwBinaries *binaries = g_new0(FwBinaries, 1);

  binaries->file_source = file_source;
  binaries->by_identity =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)fw_binary_free);
  binaries->by_dso = g_hash_table_new(NULL, NULL);
  return binaries;
}

void
fw_binaries_free(FwBinaries *binaries)
{
  g_hash_table_unref(binaries->by_identity);
  g_hash_table_unref(binaries->by_dso);
  g_free(binaries);
}

/* Text that is equal for two mappings of the same binary. It has the time and the size too, because
 * a build may write a new program into the same inode. */
static char *
identity_of(const FwMappedFile *file, int fd)
{
  struct stat info;

  if (fd < 0 || fstat(fd, &info) != 0)
    return g_strdup_printf("missing %s %s", file->build_id ? file->build_id : "", file->path);
  /* The vDSO comes in a new temporary file each time. */
  if (file->path[0] == '[')
    return g_strdup(file->path);
  return g_strdup_printf("%ju %ju %jd.%ld %jd %s", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino,
                         (intmax_t)info.st_mtim.tv_sec, info.st_mtim.tv_nsec,
                         (intmax_t)info.st_size, file->path);
}

/* The file system as one process sees it. */
typedef struct {
  FwFileSource *file_source;
  guint32 pid;
} ProcessFiles;

static int
open_path(const char *path, gpointer data)
{
  const ProcessFiles *files = data;

  return files->file_source->open_path(files->file_source, files->pid, path);
}

static void
make_room(FwBinaries *binaries, const FwBinary *newcomer)
{
  GHashTableIter iter;
  gpointer binary;

  binaries->bytes_since_sweep += fw_binary_file_bytes(newcomer);
  if (binaries->bytes_since_sweep < SWEEP_BYTES)
    return;
  binaries->bytes_since_sweep = 0;
  g_hash_table_iter_init(&iter, binaries->by_identity);
  while (g_hash_table_iter_next(&iter, NULL, &binary))
    fw_binary_rest_if_idle(binary);
}

FwBinary *
fw_binaries_get(FwBinaries *binaries, guint32 pid, const FwMapping *mapping)
{
  FwMappedFile *file = mapping->file;
  fw_autofd int fd = binaries->file_source->open(binaries->file_source, pid, mapping);
  g_autofree char *identity = identity_of(file, fd);

  file->tried_pid = pid;
  file->n_tries++;
  file->binary = g_hash_table_lookup(binaries->by_identity, identity);
  if (!file->binary) {
    ProcessFiles files = {.file_source = binaries->file_source, .pid = pid};
    FwOpener opener = {.open = open_path, .data = &files};

    file->binary = fw_binary_new(file->path, fd, file->build_id, &opener);
    make_room(binaries, file->binary);
    g_hash_table_insert(binaries->by_identity, g_steal_pointer(&identity), file->binary);
    g_hash_table_insert(binaries->by_dso, (gpointer)fw_binary_dso(file->binary), file->binary);
  }
  return file->binary;
}

FwBinary *
fw_binaries_find(const FwBinaries *binaries, const FwDso *dso)
{
  return g_hash_table_lookup(binaries->by_dso, dso);
}

static FwBinary *
find_binary(const FwDso *dso, gpointer binaries)
{
  return fw_binaries_find(binaries, dso);
}

FwCodeSet *
fw_binaries_collect_code(FwBinaries *binaries, const GArray *uses, FwCodeOptions options)
{
  options.find_binary = find_binary;
  options.data = binaries;
  return fw_collect_code(uses, &options);
}

static gboolean
is_missing_file(const FwDso *dso)
{
  return !dso->was_read && dso->path[0] == '/' && !fw_path_is_anonymous(dso->path);
}

gboolean
fw_binaries_should_retry(const FwBinaries *binaries, guint32 pid, FwMappedFile *file, guint64 time)
{
  if (pid == file->tried_pid || !binaries->file_source->depends_on_process ||
      !is_missing_file(fw_binary_dso(file->binary)))
    return FALSE;
  if (file->n_tries > QUICK_TRIES && time < file->retry_time)
    return FALSE;
  file->retry_time = time + RETRY_NS;
  return TRUE;
}

void
fw_binaries_note_shortcomings(const FwBinaries *binaries, GPtrArray *notes)
{
  g_autoptr(GList) all = g_hash_table_get_values(binaries->by_identity);
  guint n_noted = 0;

  for (GList *link = all; link && n_noted < MAX_LISTED; link = link->next) {
    const char *format = fw_binary_find_shortcoming(link->data);

    if (!format)
      continue;
    g_ptr_array_add(notes, g_strdup_printf(format, fw_binary_dso(link->data)->name));
    n_noted++;
  }
}

char *
fw_binaries_list_missing(const FwBinaries *binaries)
{
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  GHashTableIter iter;
  gpointer binary;
  GString *list;

  g_hash_table_iter_init(&iter, binaries->by_identity);
  while (g_hash_table_iter_next(&iter, NULL, &binary)) {
    const FwDso *dso = fw_binary_dso(binary);

    if (is_missing_file(dso))
      g_ptr_array_add(paths, (gpointer)dso->path);
  }
  if (paths->len == 0)
    return NULL;

  g_ptr_array_sort(paths, fw_compare_strings);
  list = g_string_new(paths->pdata[0]);
  for (guint i = 1; i < MIN(paths->len, MAX_LISTED); i++)
    g_string_append_printf(list, ", %s", (char *)paths->pdata[i]);
  if (paths->len > MAX_LISTED)
    g_string_append_printf(list, _(", and %u more"), paths->len - MAX_LISTED);
  return g_string_free(list, FALSE);
}
