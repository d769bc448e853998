/* The functions that the library puts itself in front of. A row has how the function is treated,
 * its symbol, and what that treatment needs, in terms of its arguments a, b, c and d.
 *
 * - ALLOCATES returns a block of so many bytes.
 * - DELEGATES is the same, but an allocator may implement it with a jump to another of these.
 * - STORES is like DELEGATES, but it stores the block at a, and returns 0 or an error number.
 * - RESIZES gives the block a so many bytes, and returns it or one that replaces it.
 * - RELEASES frees the block a.
 * - OTHER is written out in entry-points.c. */
#pragma once

// clang-format off
#define FW_FUNCTIONS(ROW)                                                                          \
  ROW(ALLOCATES, malloc, a)                                                                        \
  ROW(ALLOCATES, calloc, product(a, b))                                                            \
  ROW(DELEGATES, aligned_alloc, b)                                                                 \
  ROW(DELEGATES, memalign, b)                                                                      \
  ROW(DELEGATES, valloc, a)                                                                        \
  ROW(DELEGATES, pvalloc, a)                                                                       \
  ROW(STORES, posix_memalign, c)                                                                   \
  ROW(RESIZES, realloc, b)                                                                         \
  ROW(OTHER, reallocarray, )                                                                       \
  ROW(RELEASES, free, )                                                                            \
  ROW(RELEASES, free_sized, )                                                                      \
  ROW(RELEASES, free_aligned_sized, )                                                              \
  ROW(OTHER, mmap, )                                                                               \
  ROW(OTHER, mmap64, )                                                                             \
  ROW(OTHER, munmap, )                                                                             \
  ROW(OTHER, mremap, )                                                                             \
  ROW(OTHER, dlclose, )                                                                            \
  /* C++'s new and new[], with and without an alignment and std::nothrow. */                       \
  ROW(ALLOCATES, _Znwm, a)                                                                         \
  ROW(ALLOCATES, _Znam, a)                                                                         \
  ROW(DELEGATES, _ZnwmRKSt9nothrow_t, a)                                                           \
  ROW(DELEGATES, _ZnamRKSt9nothrow_t, a)                                                           \
  ROW(ALLOCATES, _ZnwmSt11align_val_t, a)                                                          \
  ROW(ALLOCATES, _ZnamSt11align_val_t, a)                                                          \
  ROW(DELEGATES, _ZnwmSt11align_val_tRKSt9nothrow_t, a)                                            \
  ROW(DELEGATES, _ZnamSt11align_val_tRKSt9nothrow_t, a)                                            \
  /* delete and delete[], likewise, and with a size. */                                            \
  ROW(RELEASES, _ZdlPv, )                                                                          \
  ROW(RELEASES, _ZdaPv, )                                                                          \
  ROW(RELEASES, _ZdlPvm, )                                                                         \
  ROW(RELEASES, _ZdaPvm, )                                                                         \
  ROW(RELEASES, _ZdlPvRKSt9nothrow_t, )                                                            \
  ROW(RELEASES, _ZdaPvRKSt9nothrow_t, )                                                            \
  ROW(RELEASES, _ZdlPvSt11align_val_t, )                                                           \
  ROW(RELEASES, _ZdaPvSt11align_val_t, )                                                           \
  ROW(RELEASES, _ZdlPvmSt11align_val_t, )                                                          \
  ROW(RELEASES, _ZdaPvmSt11align_val_t, )                                                          \
  ROW(RELEASES, _ZdlPvSt11align_val_tRKSt9nothrow_t, )                                             \
  ROW(RELEASES, _ZdaPvSt11align_val_tRKSt9nothrow_t, )                                             \
  /* jemalloc */                                                                                   \
  ROW(ALLOCATES, mallocx, a)                                                                       \
  ROW(RESIZES, rallocx, b)                                                                         \
  ROW(OTHER, xallocx, )                                                                            \
  ROW(RELEASES, dallocx, )                                                                         \
  ROW(RELEASES, sdallocx, )                                                                        \
  /* tcmalloc */                                                                                   \
  ROW(ALLOCATES, tc_malloc, a)                                                                     \
  ROW(ALLOCATES, tc_malloc_skip_new_handler, a)                                                    \
  ROW(ALLOCATES, tc_calloc, product(a, b))                                                         \
  ROW(ALLOCATES, tc_new, a)                                                                        \
  ROW(ALLOCATES, tc_newarray, a)                                                                   \
  ROW(DELEGATES, tc_new_nothrow, a)                                                                \
  ROW(DELEGATES, tc_newarray_nothrow, a)                                                           \
  ROW(DELEGATES, tc_memalign, b)                                                                   \
  ROW(STORES, tc_posix_memalign, c)                                                                \
  ROW(RESIZES, tc_realloc, b)                                                                      \
  ROW(RELEASES, tc_free, )                                                                         \
  ROW(RELEASES, tc_free_sized, )                                                                   \
  ROW(RELEASES, tc_delete, )                                                                       \
  ROW(RELEASES, tc_deletearray, )                                                                  \
  ROW(RELEASES, tc_delete_sized, )                                                                 \
  ROW(RELEASES, tc_deletearray_sized, )                                                            \
  /* mimalloc */                                                                                   \
  ROW(ALLOCATES, mi_malloc, a)                                                                     \
  ROW(ALLOCATES, mi_new, a)                                                                        \
  ROW(DELEGATES, mi_new_nothrow, a)                                                                \
  ROW(ALLOCATES, mi_calloc, product(a, b))                                                         \
  ROW(DELEGATES, mi_zalloc, a)                                                                     \
  ROW(DELEGATES, mi_mallocn, product(a, b))                                                        \
  ROW(DELEGATES, mi_malloc_small, a)                                                               \
  ROW(DELEGATES, mi_malloc_aligned, a)                                                             \
  ROW(DELEGATES, mi_zalloc_aligned, a)                                                             \
  ROW(DELEGATES, mi_calloc_aligned, product(a, b))                                                 \
  ROW(RESIZES, mi_realloc, b)                                                                      \
  ROW(RESIZES, mi_rezalloc, b)                                                                     \
  ROW(RESIZES, mi_realloc_aligned, b)                                                              \
  ROW(RELEASES, mi_free, )                                                                         \
  ROW(RELEASES, mi_free_size, )                                                                    \
  ROW(RELEASES, mi_free_aligned, )                                                                 \
  ROW(RELEASES, mi_free_size_aligned, )
// clang-format on

#define FW_FUNCTION_ID(treatment, symbol, bytes) FW_ID_##symbol,
typedef enum { FW_FUNCTIONS(FW_FUNCTION_ID) FW_N_FUNCTIONS } FwFunction;
