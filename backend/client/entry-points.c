#include "client/entry-points.h"

typedef struct {
  const char *name;
  FwAllocatorFunction kind;
} Function;

/* The C standard's, the C libraries' and jemalloc's. */
static const Function standard[] = {
    {"malloc", FW_MALLOC},
    {"calloc", FW_CALLOC},
    {"realloc", FW_REALLOC},
    {"reallocarray", FW_REALLOCARRAY},
    {"aligned_alloc", FW_ALIGNED_ALLOC},
    {"memalign", FW_MEMALIGN},
    {"posix_memalign", FW_POSIX_MEMALIGN},
    {"valloc", FW_MALLOC},
    {"pvalloc", FW_MALLOC},
    {"free", FW_FREE},
    {"free_sized", FW_FREE},
    {"free_aligned_sized", FW_FREE},
    {"mallocx", FW_MALLOC},
    {"rallocx", FW_REALLOC},
    {"dallocx", FW_FREE},
    {"sdallocx", FW_FREE},
    {0},
};

/* These occur only after a prefix, as do all the standard ones. */
static const Function extensions[] = {
    /* tcmalloc's; its other operators are aliases of C++'s */
    {"new", FW_NEW},
    {"new_nothrow", FW_NEW},
    {"new_aligned", FW_NEW},
    {"new_aligned_nothrow", FW_NEW},
    /* mimalloc's, which has the four above too */
    {"zalloc", FW_MALLOC},
    {"malloc_small", FW_MALLOC},
    {"zalloc_small", FW_MALLOC},
    {"malloc_aligned", FW_MALLOC},
    {"zalloc_aligned", FW_MALLOC},
    {"mallocn", FW_CALLOC},
    {"calloc_aligned", FW_CALLOC},
    {"rezalloc", FW_REALLOC},
    {"realloc_aligned", FW_REALLOC},
    {"reallocn", FW_REALLOCARRAY},
    {"recalloc", FW_REALLOCARRAY},
    {"free_size", FW_FREE},
    {"free_aligned", FW_FREE},
    {"free_size_aligned", FW_FREE},
    /* those of the jemalloc that comes with Redis */
    {"malloc_with_usize", FW_MALLOC},
    {"calloc_with_usize", FW_CALLOC},
    {"realloc_with_usize", FW_REALLOC},
    {"free_with_usize", FW_FREE},
    {0},
};

/* jemalloc's, as Redis and Rust's crate build it; tcmalloc's; mimalloc's. */
static const char *const prefixes[] = {"je_", "_rjem_", "tc_", "mi_", NULL};

/* A mangled operator is one of these, and then one of the tails. Any other has arguments of the
 * program's own, as placement new has. */
static const Function operators[] = {
    {"_Znwm", FW_NEW},
    {"_Znam", FW_NEW},
    {"_ZdlPv", FW_FREE},
    {"_ZdaPv", FW_FREE},
    {"_ZdlPvm", FW_FREE},
    {"_ZdaPvm", FW_FREE},
    {0},
};
static const char *const operator_tails[] = {
    "", "RKSt9nothrow_t", "St11align_val_t", "St11align_val_tRKSt9nothrow_t", NULL,
};

static const Function mapping[] = {
    {"mmap", FW_MMAP}, {"mmap64", FW_MMAP}, {"mremap", FW_MREMAP}, {"munmap", FW_MUNMAP}, {0},
};

static const Function *
find_in(const Function *table, const char *name)
{
  for (const Function *function = table; function->name; function++)
    if (strcmp(function->name, name) == 0)
      return function;
  return NULL;
}

static const Function *
find_standard(const char *symbol)
{
  return find_in(standard, symbol);
}

static const Function *
find_prefixed(const char *symbol)
{
  for (guint i = 0; prefixes[i]; i++) {
    if (g_str_has_prefix(symbol, prefixes[i])) {
      const char *name = symbol + strlen(prefixes[i]);
      const Function *function = find_in(standard, name);

      return function ? function : find_in(extensions, name);
    }
  }
  return NULL;
}

static const Function *
find_operator(const char *symbol)
{
  for (const Function *function = operators; function->name; function++)
    if (g_str_has_prefix(symbol, function->name) &&
        g_strv_contains(operator_tails, symbol + strlen(function->name)))
      return function;
  return NULL;
}

static const Function *
find_mapping(const char *symbol)
{
  return find_in(mapping, symbol);
}

gboolean
fw_entry_point_find(const char *symbol, FwEntryPoint *entry_point)
{
  static const Function *(*const finders[FW_N_FAMILIES])(const char *symbol) = {
      [FW_FAMILY_STANDARD] = find_standard,
      [FW_FAMILY_PREFIXED] = find_prefixed,
      [FW_FAMILY_OPERATOR] = find_operator,
      [FW_FAMILY_MAPPING] = find_mapping,
  };

  for (guint family = 0; family < FW_N_FAMILIES; family++) {
    const Function *function = finders[family](symbol);

    if (function) {
      *entry_point = (FwEntryPoint){.kind = function->kind, .family = family};
      return TRUE;
    }
  }
  return FALSE;
}
