/* Valgrind tells one name for each address, and allocators give a function several: tcmalloc's
 * aligned `new` is also tc_new_aligned. So their own names are known here too, without the prefix.
 * Programs also call those directly. */
#include "simulator/allocator-functions.h"

#include <pub_tool_debuginfo.h>

/* clang-format off */
static const FwAllocatorFunction standard_functions[] = {
    {.name = "malloc",         .size = 1},
    {.name = "valloc",         .size = 1},
    {.name = "pvalloc",        .size = 1},
    {.name = "calloc",         .count = 1, .size = 2},
    {.name = "realloc",        .old_block = 1, .size = 2},
    {.name = "reallocarray",   .old_block = 1, .count = 2, .size = 3},
    {.name = "memalign",       .size = 2},
    {.name = "aligned_alloc",  .size = 2},
    {.name = "posix_memalign", .result_pointer = 1, .size = 3},
    {.name = "mallocx",        .size = 1},
    {.name = "rallocx",        .old_block = 1, .size = 2},
    {.name = "free",           .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "cfree",          .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "free_sized",     .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "free_aligned_sized", .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "dallocx",        .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "sdallocx",       .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "mmap",           .kind = FW_CALL_MAPS, .size = 2},
    {.name = "mmap64",         .kind = FW_CALL_MAPS, .size = 2},
    {.name = "mremap",         .kind = FW_CALL_REMAPS, .old_block = 1, .old_size = 2, .size = 3},
    {.name = "munmap",         .kind = FW_CALL_UNMAPS, .old_block = 1, .old_size = 2},
};

/* These count only after a prefix. */
static const FwAllocatorFunction own_functions[] = {
    {.name = "new",                    .size = 1},
    {.name = "new_nothrow",            .size = 1},
    {.name = "new_aligned",            .size = 1},
    {.name = "new_aligned_nothrow",    .size = 1},
    {.name = "zalloc",                 .size = 1},
    {.name = "malloc_small",           .size = 1},
    {.name = "zalloc_small",           .size = 1},
    {.name = "malloc_aligned",         .size = 1},
    {.name = "zalloc_aligned",         .size = 1},
    {.name = "mallocn",                .count = 1, .size = 2},
    {.name = "calloc_aligned",         .count = 1, .size = 2},
    {.name = "realloc_aligned",        .old_block = 1, .size = 2},
    {.name = "free_size",              .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "delete_sized",           .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "delete_nothrow",         .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "delete_aligned",         .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "delete_sized_aligned",   .kind = FW_CALL_FREES, .old_block = 1},
    {.name = "delete_aligned_nothrow", .kind = FW_CALL_FREES, .old_block = 1},
};
/* clang-format on */

static const FwAllocatorFunction operator_new = {.name = "operator new", .size = 1};
static const FwAllocatorFunction operator_delete = {
    .name = "operator delete", .kind = FW_CALL_FREES, .old_block = 1};

/* Of tcmalloc, mimalloc, and jemalloc as C and Rust programs link it. */
static const HChar *const prefixes[] = {"tc_", "mi_", "je_", "_rjem_"};

/* Moves @text past @prefix, if it starts with that. */
static Bool
skip(const HChar **text, const HChar *prefix)
{
  SizeT length = VG_(strlen)(prefix);

  if (VG_(strncmp)(*text, prefix, length) != 0)
    return False;
  *text += length;
  return True;
}

/* @symbol may go on with its version. */
static const FwAllocatorFunction *
find(const FwAllocatorFunction *functions, UInt n_functions, const HChar *symbol)
{
  for (UInt i = 0; i < n_functions; i++) {
    const HChar *rest = symbol;

    if (skip(&rest, functions[i].name) && (*rest == '\0' || *rest == '@'))
      return &functions[i];
  }
  return NULL;
}

/* Only the standard forms count. One with other parameters places its object in memory that the
 * program has already. */
static const FwAllocatorFunction *
find_operator(const HChar *symbol)
{
  Bool is_new = skip(&symbol, operator_new.name);

  if (!is_new && !skip(&symbol, operator_delete.name))
    return NULL;
  skip(&symbol, "[]");
  if (!skip(&symbol, is_new ? "(unsigned long" : "(void*"))
    return NULL;
  if (!is_new)
    skip(&symbol, ", unsigned long");
  skip(&symbol, ", std::align_val_t");
  skip(&symbol, ", std::nothrow_t const&");
  if (!skip(&symbol, ")") || (*symbol != '\0' && *symbol != '@'))
    return NULL;
  return is_new ? &operator_new : &operator_delete;
}

const FwAllocatorFunction *
fw_allocator_function_at(Addr address)
{
  const FwAllocatorFunction *function;
  Bool has_prefix = False;
  const HChar *symbol;

  if (!VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &symbol))
    return NULL;
  for (UInt i = 0; i < FW_N_ELEMENTS(prefixes) && !has_prefix; i++)
    has_prefix = skip(&symbol, prefixes[i]);
  function = find(standard_functions, FW_N_ELEMENTS(standard_functions), symbol);
  if (function)
    return function;
  if (has_prefix)
    return find(own_functions, FW_N_ELEMENTS(own_functions), symbol);
  return find_operator(symbol);
}

Bool
fw_is_runtime_code(Addr address)
{
  static const HChar *const libraries[] = {"libc.so",     "libc-2.",     "ld-",        "libpthread",
                                           "libjemalloc", "libtcmalloc", "libmimalloc"};
  const NSegment *segment = VG_(am_find_nsegment)(address);
  const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;

  for (UInt i = 0; path && i < FW_N_ELEMENTS(libraries); i++) {
    const HChar *name = VG_(basename)(path);

    if (skip(&name, libraries[i]))
      return True;
  }
  return False;
}
