/* Finds the binary behind a mapping, and reads each one once, when a kept sample first needs it.
 * One thread at a time. */
#pragma once

#include "symbols/collect-code.h"

/* What one mmap(2) mapped. Reference counted, because forked processes share it. */
typedef struct {
  char *path;
  char *build_id;        /* or NULL */
  guint64 device, inode; /* or 0 */
  guint64 time;          /* when it was mapped, or 0 */
  FwBinary *binary;      /* NULL until a sample needs it */

  /* The last attempt to open it. */
  guint32 tried_pid, n_tries;
  guint64 retry_time;
} FwMappedFile;

/* @path is as the kernel reports it. */
FwMappedFile *fw_mapped_file_new(const char *path);
FwMappedFile *fw_mapped_file_ref(FwMappedFile *file);
void fw_mapped_file_unref(FwMappedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwMappedFile, fw_mapped_file_unref)

typedef struct {
  guint64 start, end, offset;
  FwMappedFile *file;
} FwMapping;

/* Whether a mapping of this name is only memory, where a JIT may have put code. */
gboolean fw_path_is_anonymous(const char *path);

#define FW_JIT_MAP_FORMAT "/tmp/perf-%u.map"

/* Opens the files of a recording. A live recording reaches them through the running processes, and
 * an import searches the disk. */
typedef struct FwFileSource FwFileSource;
struct FwFileSource {
  /* A descriptor for the very file that @pid mapped, or -1. It may fill in the file's build id. */
  int (*open)(FwFileSource *file_source, guint32 pid, const FwMapping *mapping);
  /* Any other file that @pid has at @path, such as a debug file; or -1. */
  int (*open_path)(FwFileSource *file_source, guint32 pid, const char *path);
  /* The file in which a JIT in @pid lists its code, or -1. */
  int (*open_jit_map)(FwFileSource *file_source, guint32 pid);
  /* A file that one process cannot give may be had from another. */
  gboolean depends_on_process;
};

typedef struct FwBinaries FwBinaries;

FwBinaries *fw_binaries_new(FwFileSource *file_source);
void fw_binaries_free(FwBinaries *binaries);

/* Opens the file of @mapping, and notes its binary there. It is never NULL: a file that cannot be
 * read gives a binary without names. */
FwBinary *fw_binaries_get(FwBinaries *binaries, guint32 pid, const FwMapping *mapping);

/* Whether a @file that could not be opened is worth another attempt, through @pid at @time. */
gboolean fw_binaries_should_retry(const FwBinaries *binaries, guint32 pid, FwMappedFile *file,
                                  guint64 time);

/* Adds a sentence to @notes for each binary whose debug information could not all be read. */
void fw_binaries_note_shortcomings(const FwBinaries *binaries, GPtrArray *notes);

/* The binary that @dso, which may be NULL, describes. NULL for the kernel and for a JIT. */
FwBinary *fw_binaries_find(const FwBinaries *binaries, const FwDso *dso);

/* fw_collect_code() from these binaries, whatever @options says about finding them. */
FwCodeSet *fw_binaries_collect_code(FwBinaries *binaries, const GArray *uses,
                                    FwCodeOptions options);

/* The files that samples needed and that could not be read, as a list for people; NULL if none. */
char *fw_binaries_list_missing(const FwBinaries *binaries);

static inline gboolean
fw_dso_is_libc(const FwDso *dso)
{
  return g_str_has_prefix(dso->name, "libc.so") || g_str_has_prefix(dso->name, "libc-2") ||
         g_str_has_prefix(dso->name, "libpthread");
}
