/* The sizes of a CPU's three levels of data cache. Any thread. */
#pragma once

#include "base/base.h"

#define FW_CPU_CACHE_FOLDER "/sys/devices/system/cpu/cpu0/cache"
#define FW_CACHE_LEVELS 3
#define FW_CACHE_LINE_BYTES 64

typedef struct {
  guint64 bytes; /* 0 if it is not known, or if there is no such level */
  guint ways;
} FwCacheLevel;

typedef struct {
  FwCacheLevel levels[FW_CACHE_LEVELS];
} FwCaches;

/* A number of bytes with an optional K, M or G, which mean powers of 1024 however they are spelt.
 */
gboolean fw_parse_size(const char *text, guint64 *bytes);

/* From a CPU's folder in sysfs. */
FwCaches fw_caches_read(const char *folder);

/* Reads "32K,256K,4M". A size may go on with its ways, as in "48K/12"; otherwise they stay 0. The
 * sizes are not checked, and "0" is a level that is not known. */
gboolean fw_caches_parse(const char *text, FwCaches *caches, GError **error);

/* What fw_caches_parse() reads. */
char *fw_caches_print(const FwCaches *caches);

/* For people: "L1 32 KiB, L2 256 KiB, L3 4 MiB". */
char *fw_caches_describe(const FwCaches *caches);
