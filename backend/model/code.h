/* What a session keeps of the recorded programs' code, so that it can be shown without the
 * binaries: the bytes of the sampled functions, and what identifies each source file. One thread
 * fills a set. After that, any may read it. */
#pragma once

#include "model/sample.h"

/* No longer function is kept. */
#define FW_MAX_FUNCTION_BYTES (512 * 1024UL)

/* One function, or one part of a function that the compiler has split. */
typedef struct {
  const FwDso *dso;
  guint64 address; /* as the binary numbers it */
  guint32 machine; /* ELF's `e_machine` */
  GBytes *bytes;
  GBytes *map; /* a packed FwCodeMap, or NULL */
} FwMachineCode;

/* How to tell whether a file is the one that was compiled. */
typedef struct {
  char *checksum;  /* from fw_source_checksum(), or NULL */
  gint64 built_ns; /* since 1970; a file that was written later is another. -1 if unknown */
} FwSourceStamp;

typedef struct FwCodeSet {
  GArray *functions;   /* FwMachineCode */
  GHashTable *sources; /* from a path to its FwSourceStamp */
} FwCodeSet;

/* A frame of a session, and how many samples were taken right there. */
typedef struct {
  const FwFrame *frame;
  guint64 n_samples;
} FwFrameUse;

FwCodeSet *fw_code_set_new(void);
void fw_code_set_free(FwCodeSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwCodeSet, fw_code_set_free)

/* It copies its arguments, and replaces any stamp that @path has. */
void fw_code_set_stamp(FwCodeSet *set, const char *path, const char *checksum, gint64 built_ns);

/* Sort a set before searching it. The result is the function that has @address, or NULL. */
void fw_code_set_sort(FwCodeSet *set);
const FwMachineCode *fw_code_set_find(const FwCodeSet *set, const FwDso *dso, guint64 address);

/* Whether @dso is a JIT's perf map. That names functions, and has neither their code nor their
 * lines, so all frames of one function have its first address. @dso may be NULL. */
gboolean fw_dso_is_jit(const FwDso *dso);
