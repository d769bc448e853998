/* Opens the files that binaries are read from, and tells them apart by build id. Any thread. */
#pragma once

#include "base/base.h"

/* Opens a path as the binary's own machine would see it, or gives -1. */
typedef struct {
  int (*open)(const char *path, gpointer data);
  gpointer data;
} FwOpener;

/* Opens @path for reading if it is a regular file, or gives -1. It never waits, and never opens a
 * device. */
int fw_open_regular(const char *path);

/* A descriptor with this kernel's vDSO for processes like this one, or -1. */
int fw_open_own_vdso(void);

/* In hex. */
char *fw_format_build_id(const guint8 *bytes, gsize length);
