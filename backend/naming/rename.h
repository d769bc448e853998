/* Copies a session with better names: from binaries and debug files that were not there when it was
 * made. Only files with a binary's build id are used. Any thread. */
#pragma once

#include "base/base.h"

typedef struct {
  const char *sysroot; /* or NULL */
  /* Optional. A descriptor for the debug file with a build id, or for the binary itself; or -1. It
   * passes @progress on. */
  int (*fetch)(const char *build_id, gboolean is_debug, const FwProgress *progress);
  const FwProgress *progress; /* or NULL */
} FwRenameOptions;

typedef struct {
  guint improved; /* binaries that have more names, lines or types now */
  guint unnamed;  /* binaries that still have frames without a name */
} FwRenameResult;

/* @output may be @input. It appears whole or not at all. */
gboolean fw_rename(const char *input, const char *output, gboolean replace,
                   const FwRenameOptions *options, FwRenameResult *result, GError **error);
