#include "model/allocator.h"

char *
fw_allocator_describe_names(const FwAllocator *allocator)
{
  if (allocator->least_bytes == 0)
    return NULL;
  if (allocator->least_bytes == 1)
    return g_strdup(_("Heap blocks are named by where they were allocated."));
  return g_strdup_printf(
      _("Heap blocks of at least %llu bytes are named by where they were allocated."),
      (unsigned long long)allocator->least_bytes);
}
