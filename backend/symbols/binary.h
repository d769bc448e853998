/* One program or library: names, source lines and unwind rules by offset in its file. The file is
 * untrusted; what cannot be read from it is simply missing. One thread at a time. */
#pragma once

#include "symbols/sites/sites.h"

typedef struct FwBinary FwBinary;

/* Opens a path as the binary's own machine would see it, or gives -1. */
typedef struct {
  int (*open)(const char *path, gpointer data);
  gpointer data;
} FwOpener;

/* Reads the ELF file @fd, and keeps no descriptor. With -1, a binary that was not found, which
 * keeps
 * @build_id. @opener is for its separate debug file. */
FwBinary *fw_binary_new(const char *path, int fd, const char *build_id, const FwOpener *opener);
void fw_binary_free(FwBinary *binary);

FwSite *fw_binary_site(FwBinary *binary, guint64 offset);

/* NULL unless that was asked for before. It changes nothing, so several threads may call it. */
FwSite *fw_binary_known_site(const FwBinary *binary, guint64 offset);
/* By its own address, in a binary that was read. The same @key gives the same site. */
FwSite *fw_binary_site_at(FwBinary *binary, guint64 key, guint64 address);

/* Gives the site at @offset its `code`. */
void fw_binary_decode(FwBinary *binary, guint64 offset, FwSite *site);

/* What a process adds to the binary's addresses, given that it has this range of the code mapped.
 */
gboolean fw_binary_bias(const FwBinary *binary, guint64 start, guint64 end, guint64 offset,
                        guint64 *bias);

/* Names the data at @address in such a process. FALSE if it is outside the binary. The text lives
 * as long as @binary. */
gboolean fw_binary_data(FwBinary *binary, guint64 bias, guint64 address, FwData *data);

const FwDso *fw_binary_dso(const FwBinary *binary);

/* In hex; NULL if @fd has none. */
char *fw_read_build_id(int fd);
char *fw_format_build_id(const guint8 *bytes, gsize length);

/* Opens @path for reading if it is a regular file. It never waits, and never opens a device. */
int fw_open_regular(const char *path);

/* A descriptor with this kernel's vDSO for processes like this one, or -1. */
int fw_open_own_vdso(void);
