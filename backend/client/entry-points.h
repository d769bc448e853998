/* Knows the functions of allocators by their symbols. Any thread. */
#pragma once

#include "model/allocator.h"

typedef enum {
  FW_FAMILY_STANDARD, /* malloc() and the other names that a C library or its substitute has */
  FW_FAMILY_PREFIXED, /* an allocator's own, such as je_malloc() */
  FW_FAMILY_OPERATOR, /* C++'s new and delete */
  FW_FAMILY_MAPPING,  /* mmap() and its kin */
  FW_N_FAMILIES
} FwEntryFamily;

typedef struct {
  FwAllocatorFunction kind;
  FwEntryFamily family;
} FwEntryPoint;

/* FALSE if @symbol, which is not demangled, is none. */
gboolean fw_entry_point_find(const char *symbol, FwEntryPoint *entry_point);
