/* Finds names in a process: a watchpoint's, and its allocator's. One thread at a time. */
#pragma once

#include "model/allocator.h"
#include "model/event.h"

typedef struct FwImage FwImage;

/* The binaries that process @pid has mapped, where it has them. */
FwImage *fw_image_of_process(guint32 pid, GError **error);
/* One file, at the addresses that it gives itself. */
FwImage *fw_image_of_file(const char *path);
void fw_image_free(FwImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwImage, fw_image_free)

/* Gives a watchpoint from fw_watch_parse_name() its range, type and registers. */
gboolean fw_image_resolve(FwImage *image, FwEventSpec *spec, GError **error);

/* Fills in the file and the offsets. */
gboolean fw_image_find_allocator(FwImage *image, FwAllocator *allocator, GError **error);

/* The address of a symbol of the dynamic loader, or 0. */
guint64 fw_image_loader_symbol(FwImage *image, const char *name);

/* Up to @most of the program's own names, or fields, that @typed may be the beginning of. */
GPtrArray *fw_image_complete(FwImage *image, const char *typed, guint most);
