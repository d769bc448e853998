/* Names for kernel addresses. One thread at a time. */
#pragma once

#include "symbols/sites/sites.h"

#define FW_KERNEL_DSO "[kernel.kallsyms]"

typedef struct FwKernel FwKernel;

FwKernel *fw_kernel_new(void);
void fw_kernel_free(FwKernel *kernel);

/* Takes ownership of @text. FALSE if it names nothing, as when the addresses in it are hidden. */
gboolean fw_kernel_load_kallsyms(FwKernel *kernel, char *text);

/* Says where @symbol was when the samples were taken, for a kallsyms from another boot. */
void fw_kernel_relocate(FwKernel *kernel, const char *symbol, guint64 address);

/* Gives a range to a module, for addresses that kallsyms does not name. */
void fw_kernel_add_module(FwKernel *kernel, const char *path, guint64 start, guint64 length);

FwSite *fw_kernel_site(FwKernel *kernel, guint64 address);

/* The site if it was asked for before, or else NULL. This changes nothing, so several threads may
 * call it at once. */
FwSite *fw_kernel_known_site(const FwKernel *kernel, guint64 address);

/* Whether a sample met kernel code while there was no kallsyms. */
gboolean fw_kernel_lacks_names(const FwKernel *kernel);
