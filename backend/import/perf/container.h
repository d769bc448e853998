/* Opens perf's output in any of its three forms, and reads what comes before the records. Private
 * to this folder. One thread. */
#pragma once

#include "import/common/input.h"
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

gboolean fw_container_is_recognised(const FwImportInput *input);

/* It takes the descriptor of an @input that is recognised, and tells @header all that it reads. */
gboolean fw_container_open(FwContainer *container, FwImportInput *input, FwHeader *header,
                           GError **error);
void fw_container_clear(FwContainer *container);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwContainer, fw_container_clear)

gboolean fw_container_fail_damaged(const char *name, const char *cause, GError **error);
