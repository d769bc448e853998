/* A file or a pipe that is to be imported. Its first bytes have been read, so that they can decide
 * which importer gets the rest. One thread. */
#pragma once

#include "base/base.h"

#include <sys/stat.h>

#define FW_INPUT_START_BYTES 16

typedef struct {
  char *name; /* for messages */
  char *file; /* its path; for a folder that perf wrote, that of the main file */
  int fd;     /* after @start */
  struct stat status;
  char start[FW_INPUT_START_BYTES];
  gsize start_length; /* less than all of @start only if the input ends there */
} FwImportInput;

/* @path may be "-" for standard input. An empty input is an error. */
gboolean fw_input_open(FwImportInput *input, const char *path, GError **error);
void fw_input_clear(FwImportInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwImportInput, fw_input_clear)

/* Reports errno. */
gboolean fw_input_fail_to_open(const char *name, GError **error);

/* What an input holds, unpacked if it is gzipped. It is read in steps, so that the first bytes can
 * be judged before a large file is read. */
typedef struct FwContents FwContents;

FwContents *fw_contents_new(const FwImportInput *input);
void fw_contents_free(FwContents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwContents, fw_contents_free)

/* Reads until there are at least @n_bytes, or the input ends. Returns all that has been read so
 * far, which belongs to @contents. */
const GString *fw_contents_read(FwContents *contents, gsize n_bytes, GError **error);
