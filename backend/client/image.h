/* The binaries of a program, and the variables and functions in them. A binary's symbols are read
 * when they are first needed. One thread at a time. */
#pragma once

#include "symbols/objects.h"

typedef struct FwImage FwImage;

/* The binaries that process @pid has mapped, at the addresses where it has them. */
FwImage *fw_image_of_process(guint32 process, GError **error);
/* One file, at the addresses that it gives itself. */
FwImage *fw_image_of_file(const char *path);
void fw_image_free(FwImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwImage, fw_image_free)

/* The memory of its process, for pread(); or -1. That gives 0 bytes once the program has ended. */
int fw_image_open_memory(const FwImage *image);

/* One binary of an image, which owns it. */
typedef struct {
  char *name;         /* the last part of its path */
  char *path;         /* by which this process can open it */
  gboolean is_mapped; /* otherwise it is only a file */
  guint64 start;      /* the address of its first byte, if it is mapped */
  gboolean was_read;
  FwObjects *objects; /* NULL until fw_module_objects() has read it, and if it is unreadable */
} FwModule;

/* The program is the first module. The libraries follow it, in the order of their addresses. */
#define FW_FIRST_LIBRARY 1
guint fw_image_n_modules(const FwImage *image);
FwModule *fw_image_module(FwImage *image, guint index);
FwModule *fw_image_program(FwImage *image);

/* An array of FwObject, which is empty if the binary is unreadable. */
const GArray *fw_module_objects(FwModule *module);

/* "libfoo.so.1" is also called "libfoo.so", "libfoo" and "foo". A folder in @name is ignored. */
gboolean fw_module_is_called(const FwModule *module, const char *name);

/* What the process adds to the addresses of a module that has objects. */
guint64 fw_module_bias(const FwModule *module);

/* Where one of the module's objects is in the process. */
guint64 fw_module_address_of(const FwModule *module, const FwObject *object);

/* The address of a symbol of the dynamic loader, or 0. The loader must be the only library yet. */
guint64 fw_image_loader_symbol(FwImage *image, const char *name);
