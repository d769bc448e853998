/* Finds the binaries and the kernel's names for a recording from another time or machine, and takes
 * only what it can tell to be the right ones. Private to this folder. One thread. */
#pragma once

#include "import/common/options.h"
#include "records/binaries.h"
#include "records/layout.h"
#include "symbols/kernel.h"

typedef struct {
  FwFileSource file_source;
  const FwImportOptions *options;
  GHashTable *build_ids;    /* a recorded path to its id */
  char *host, *release;     /* of the recorded machine, or NULL */
  gint64 recorded_by;       /* the recording had ended by this time, in seconds */
  gboolean trusted_sysroot; /* a file was taken from it with no id to check */
} FwFinder;

void fw_finder_init(FwFinder *finder, const FwImportOptions *options);
void fw_finder_clear(FwFinder *finder);

/* From a build id record, or an entry of that feature. */
void fw_finder_add_build_id(FwFinder *finder, FwRecord record);

/* Gives @kernel the names that belong to it, if they can be found. @mapping is its mapping's
 * record. */
void fw_finder_name_kernel(FwFinder *finder, FwKernel *kernel, FwRecord mapping);

/* Whether the recording says that it was made on this host, with this kernel. */
gboolean fw_finder_is_this_machine(const FwFinder *finder);
