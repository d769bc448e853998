/* Opens perf's output in any of its three forms, and reads what comes before the records. Private
 * to this folder. One thread. */
#pragma once

#include "import/perf/header.h"

#include <stdio.h>

typedef struct {
  char *name;              /* for messages */
  int fd;                  /* at the first record */
  guint64 offset, length;  /* of the records; the length may be FW_TO_THE_END */
  guint64 total_bytes;     /* of all files; 0 if unknown */
  gboolean was_killed;     /* its writer never finished the header */
  gboolean lacks_features; /* they are beyond its end */
  GPtrArray *more_files;   /* of a --threads folder */
} FwContainer;

/* Whether @path starts like perf's output, or is a folder with such a file. */
gboolean fw_container_is_recognised(const char *path);

/* @path may be "-" for standard input. It tells @header all that it reads. */
gboolean fw_container_open(FwContainer *container, const char *path, FwHeader *header,
                           GError **error);
void fw_container_clear(FwContainer *container);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwContainer, fw_container_clear)

gboolean fw_container_fail_damaged(const char *name, const char *cause, GError **error);
/* Reports errno. */
gboolean fw_container_fail_to_open(const char *name, GError **error);
