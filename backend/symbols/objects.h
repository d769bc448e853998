/* The variables and functions of one binary by name, for watchpoints. The file is untrusted. One
 * thread at a time. */
#pragma once

#include "symbols/dwarf/shape.h"

typedef struct {
  char *name;         /* demangled */
  char *symbol;       /* as the binary spells it, without its version */
  const char *source; /* the file that a static one is in, or NULL */
  guint64 address, size;
  gboolean is_function, is_thread_local;
  gboolean is_indirect; /* its address is that of a function which chooses the real one */
  gboolean is_exported; /* another binary's object of this name may take its place */
} FwObject;

typedef struct FwObjects FwObjects;

/* NULL if @fd is not an ELF file. */
FwObjects *fw_objects_new(int fd, const char *path);
void fw_objects_free(FwObjects *objects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwObjects, fw_objects_free)

/* An array of FwObject, in which each appears once. */
const GArray *fw_objects_all(const FwObjects *objects);
gboolean fw_objects_are_stripped(const FwObjects *objects);

/* The address that the binary gives its own first byte. */
guint64 fw_objects_base(const FwObjects *objects);

/* Where in the file @address is, or 0. */
guint64 fw_objects_offset(const FwObjects *objects, guint64 address);

/* Whether it calls a function that loads a library or starts a program. */
gboolean fw_objects_may_load_more(const FwObjects *objects);

/* Whether it was built with AddressSanitizer or LeakSanitizer. */
gboolean fw_objects_have_sanitizer(const FwObjects *objects);

/* As in elf/slots.h. */
GArray *fw_objects_slots(const FwObjects *objects, const char *symbol, guint64 resolver);
gboolean fw_objects_is_stub(const FwObjects *objects, guint64 address);

/* The name of the calling function, for each inlined call of the function @typed. */
GPtrArray *fw_objects_inlined_calls(FwObjects *objects, const char *typed);

/* Follows @path, such as ".field[3]" or "", from @object through its DWARF type. */
gboolean fw_objects_follow(FwObjects *objects, const FwObject *object, const char *path,
                           FwShape *shape, GError **error);
