/* The functions that the program calls in place of its allocator's.
 *
 * For a block that is not followed, each is a short test and a jump to the real function. It leaves
 * no frame behind, so the allocator's time and stack look as they do without the library.
 *
 * An allocator may call its own exported functions, and so come back here with the same block. That
 * inner call must not count. If it is a real call, its return address gives it away. If it may be a
 * jump, the outer function keeps its frame and marks the thread. No function that can throw does
 * that, so an exception finds nothing to undo here. */
#include "preload/followed.h"
#include "preload/real.h"
#include "preload/report.h"
#include "preload/sampling.h"

/* Smaller mappings are not followed. From this size on, glibc maps a block by itself. */
#define LEAST_MAPPING_BYTES (128 * 1024UL)

#define SLOW_PATH static __attribute__((noinline))

static FW_THREAD_LOCAL bool is_delegating;
static bool has_followed_mapping;

/* No allocator gives out the size that an overflow becomes. */
static inline uint64_t
product(FwWord count, FwWord size)
{
  uint64_t bytes;

  return __builtin_mul_overflow(count, size, &bytes) ? UINT64_MAX : bytes;
}

static inline FwWord
call_delegating(FwFunction function, FwWord a, FwWord b, FwWord c, FwWord d)
{
  bool was_delegating = is_delegating;
  FwWord result;

  /* If the function is not followed, the call that it makes is the one to count. */
  is_delegating = was_delegating || fw_real_is_followed(function);
  result = fw_real(function)(a, b, c, d);
  is_delegating = was_delegating;
  return result;
}

/* For a new block, which may be NULL. Whether it @is_sample must be drawn before the allocator is
 * called if the fast path has looked at the count, or else an inner call would get that draw too.
 */
static inline void
count_block(FwFunction function, FwWord block, uint64_t bytes, bool is_sample,
            const FwCallSite *site)
{
  if (block == 0 || bytes == 0 || (!is_sample && bytes < fw_least_named_bytes))
    return;
  if (is_delegating || !fw_real_is_followed(function) ||
      fw_real_allocates_within(site->return_address))
    return;
  fw_report_block(is_sample ? FW_SAYS_SAMPLE : FW_SAYS_BLOCK, block, bytes, site);
}

/* The slow paths take the function's own arguments first, so that those stay in their registers. */
SLOW_PATH FwWord
allocate(FwWord a, FwWord b, FwWord c, FwWord d, FwFunction function, uint64_t bytes)
{
  FwCallSite site = FW_CALL_SITE();
  bool is_sample = fw_sampling_draw(bytes);
  FwWord block = fw_real(function)(a, b, c, d);

  count_block(function, block, bytes, is_sample, &site);
  return block;
}

SLOW_PATH FwWord
delegate(FwWord a, FwWord b, FwWord c, FwWord d, FwFunction function, uint64_t bytes)
{
  FwCallSite site = FW_CALL_SITE();
  FwWord block = call_delegating(function, a, b, c, d);

  count_block(function, block, bytes, fw_sampling_draw(bytes), &site);
  return block;
}

SLOW_PATH FwWord
store(FwWord a, FwWord b, FwWord c, FwWord d, FwFunction function, uint64_t bytes)
{
  FwCallSite site = FW_CALL_SITE();
  int failure = (int)call_delegating(function, a, b, c, d);

  if (!failure)
    count_block(function, *(const FwWord *)a, bytes, fw_sampling_draw(bytes), &site);
  return failure;
}

SLOW_PATH FwWord
resize(FwWord a, FwWord b, FwWord c, FwWord d, FwFunction function, uint64_t bytes)
{
  FwCallSite site = FW_CALL_SITE();
  bool is_sample = fw_sampling_draw(bytes);
  bool is_announced = fw_report_resizing(a, 0, &site);
  FwWord block;

  if (function == FW_ID_reallocarray)
    block = call_delegating(function, a, b, c, d);
  else
    block = fw_real(function)(a, b, c, d);
  /* For the size 0, NULL does not mean failure. */
  if (is_announced)
    fw_report_resized(a, block != 0 || bytes == 0);
  count_block(function, block, bytes, is_sample, &site);
  return block;
}

SLOW_PATH FwWord
release(FwWord a, FwWord b, FwWord c, FwWord d, FwFunction function)
{
  if (fw_real_is_followed(function))
    fw_report_release(a, &FW_CALL_SITE());
  return fw_real(function)(a, b, c, d);
}

/* The C name differs from the symbol, because the headers declare other types for that. */
#define ENTRY_POINT(symbol, ...)                                                                   \
  __attribute__((visibility("default"))) FwWord enter_##symbol(__VA_ARGS__) __asm__(#symbol);      \
  FwWord enter_##symbol(__VA_ARGS__)
#define ARGUMENTS FwWord a, FwWord b, FwWord c, FwWord d

#define ALLOCATES(symbol, bytes)                                                                   \
  ENTRY_POINT(symbol, ARGUMENTS)                                                                   \
  {                                                                                                \
    FwRealFunction real = fw_real_functions[FW_ID_##symbol];                                       \
                                                                                                   \
    if (FW_LIKELY(real && fw_sampling_skips(bytes)))                                               \
      return real(a, b, c, d);                                                                     \
    return allocate(a, b, c, d, FW_ID_##symbol, bytes);                                            \
  }

#define DELEGATES(symbol, bytes)                                                                   \
  ENTRY_POINT(symbol, ARGUMENTS)                                                                   \
  {                                                                                                \
    return delegate(a, b, c, d, FW_ID_##symbol, bytes);                                            \
  }

#define STORES(symbol, bytes)                                                                      \
  ENTRY_POINT(symbol, ARGUMENTS)                                                                   \
  {                                                                                                \
    return store(a, b, c, d, FW_ID_##symbol, bytes);                                               \
  }

#define RESIZES(symbol, bytes)                                                                     \
  ENTRY_POINT(symbol, ARGUMENTS)                                                                   \
  {                                                                                                \
    FwRealFunction real = fw_real_functions[FW_ID_##symbol];                                       \
                                                                                                   \
    if (FW_LIKELY(real && !fw_followed_has(a) && fw_sampling_skips(bytes)))                        \
      return real(a, b, c, d);                                                                     \
    return resize(a, b, c, d, FW_ID_##symbol, bytes);                                              \
  }

#define RELEASES(symbol, unused)                                                                   \
  ENTRY_POINT(symbol, ARGUMENTS)                                                                   \
  {                                                                                                \
    FwRealFunction real = fw_real_functions[FW_ID_##symbol];                                       \
                                                                                                   \
    if (FW_LIKELY(real && !fw_followed_has(a)))                                                    \
      return real(a, b, c, d);                                                                     \
    return release(a, b, c, d, FW_ID_##symbol);                                                    \
  }

#define OTHER(symbol, unused)

#define DEFINE(treatment, symbol, bytes) treatment(symbol, bytes)
FW_FUNCTIONS(DEFINE)

ENTRY_POINT(reallocarray, FwWord block, FwWord count, FwWord size)
{
  return resize(block, count, size, 0, FW_ID_reallocarray, product(count, size));
}

/* jemalloc resizes the block in place, to between @size and @size + @extra if it can, and returns
 * the size that it then has. */
ENTRY_POINT(xallocx, FwWord block, FwWord size, FwWord extra, FwWord flags)
{
  FwCallSite site = FW_CALL_SITE();
  FwWord usable = fw_real(FW_ID_xallocx)(block, size, extra, flags);

  if (usable >= size) {
    uint64_t bytes = usable - size < extra ? usable : size + extra;

    fw_report_release(block, &site);
    count_block(FW_ID_xallocx, block, bytes, fw_sampling_draw(bytes), &site);
  }
  return usable;
}

/* An allocator's mappings hold its blocks, which are counted already. */
static bool
is_programs_mapping(const FwCallSite *site)
{
  return fw_sampling_has_samples() && !is_delegating && !fw_real_maps_within(site->return_address);
}

/* A small mapping is marked as followed too, because mremap() may make it large. */
static void
count_mapping(FwWord address, uint64_t bytes, const FwCallSite *site)
{
  if (bytes < LEAST_MAPPING_BYTES) {
    fw_followed_add(address);
    return;
  }
  has_followed_mapping = true;
  fw_report_block(FW_SAYS_MAPPING, address, bytes, site);
}

static void
end_mappings(FwWord address, uint64_t bytes)
{
  if (has_followed_mapping)
    fw_report_unmapping(address, bytes);
  else
    fw_followed_remove(address);
}

/* A mapping that cannot be written, or has MAP_NORESERVE, only reserves addresses. */
static bool
is_memory(int protection, int flags)
{
  return (flags & MAP_ANONYMOUS) && (protection & PROT_WRITE) && !(flags & MAP_NORESERVE);
}

static inline FwWord
map(FwFunction function, const FwWord *arguments, const FwCallSite *site)
{
  FwWord bytes = arguments[1], protection = arguments[2], flags = arguments[3];
  FwWord address =
      fw_real(function)(arguments[0], bytes, protection, flags, arguments[4], arguments[5]);

  if (address == (FwWord)MAP_FAILED || !is_programs_mapping(site))
    return address;
  if (flags & MAP_FIXED)
    end_mappings(address, bytes);
  if (is_memory((int)protection, (int)flags))
    count_mapping(address, bytes, site);
  else
    fw_followed_remove(address);
  return address;
}

ENTRY_POINT(mmap, ARGUMENTS, FwWord e, FwWord f)
{
  return map(FW_ID_mmap, (FwWord[]){a, b, c, d, e, f}, &FW_CALL_SITE());
}

ENTRY_POINT(mmap64, ARGUMENTS, FwWord e, FwWord f)
{
  return map(FW_ID_mmap64, (FwWord[]){a, b, c, d, e, f}, &FW_CALL_SITE());
}

ENTRY_POINT(munmap, FwWord address, FwWord bytes)
{
  bool is_valid = address % FW_SMALL_PAGE == 0 && bytes != 0 && address + bytes > address;

  if (is_valid && is_programs_mapping(&FW_CALL_SITE()))
    end_mappings(address, bytes);
  return fw_real(FW_ID_munmap)(address, bytes, 0, 0);
}

ENTRY_POINT(mremap, FwWord old, FwWord old_bytes, FwWord bytes, FwWord flags, FwWord wanted)
{
  FwCallSite site = FW_CALL_SITE();
  bool is_programs = old_bytes != 0 && is_programs_mapping(&site);
  bool is_followed = is_programs && fw_followed_has(old);
  bool is_announced =
      is_followed && !(flags & MREMAP_DONTUNMAP) && fw_report_resizing(old, old_bytes, &site);
  FwWord address = fw_real(FW_ID_mremap)(old, old_bytes, bytes, flags, wanted);

  if (is_announced)
    fw_report_resized(old, address != (FwWord)MAP_FAILED);
  if (address == (FwWord)MAP_FAILED || !is_programs)
    return address;
  if (flags & MREMAP_FIXED)
    end_mappings(address, bytes);
  if (is_followed)
    count_mapping(address, bytes, &site);
  return address;
}

ENTRY_POINT(dlclose, FwWord handle)
{
  FwWord result = fw_real(FW_ID_dlclose)(handle, 0, 0, 0);

  fw_report_forget_stacks();
  return result;
}
