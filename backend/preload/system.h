/* What the library asks of the kernel, without the C library in between. So errno stays as it is,
 * no call is a point of cancellation, and no other preloaded library sees or answers one. Any
 * thread, and signal handlers. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* An argument or a result in a register, whatever its type is. */
typedef uintptr_t FwWord;

#define FW_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define FW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define FW_N_ELEMENTS(array) (sizeof(array) / sizeof *(array))

/* For a variable that other files use, so that they reach it without the table of offsets. */
#define FW_INTERNAL __attribute__((visibility("hidden")))
/* The other models of thread-local storage may call malloc(). */
#define FW_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* No architecture has smaller pages. */
#define FW_SMALL_PAGE 4096UL

/* Returns a negative error number if it fails. */
static inline long
fw_syscall(long number, FwWord a, FwWord b, FwWord c, FwWord d, FwWord e)
{
#if defined(__x86_64__)
  register FwWord r10 __asm__("r10") = d;
  register FwWord r8 __asm__("r8") = e;
  register FwWord r9 __asm__("r9") = 0;

  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 __asm__("x8") = number;
  register FwWord x0 __asm__("x0") = a;
  register FwWord x1 __asm__("x1") = b;
  register FwWord x2 __asm__("x2") = c;
  register FwWord x3 __asm__("x3") = d;
  register FwWord x4 __asm__("x4") = e;
  register FwWord x5 __asm__("x5") = 0;

  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return (long)x0;
#else
#error "The library is written for x86-64 and aarch64"
#endif
}

/* Readable and writable memory, or NULL. */
static inline void *
fw_map(size_t bytes, int flags, long fd)
{
  long address = fw_syscall(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, flags, fd);

  return address < 0 ? NULL : (void *)address;
}

/* Whether the aligned word at @address can be read. The kernel copies a signal mask before it looks
 * at what to do with it, so an invalid order tests the address and changes nothing. Unlike the
 * calls that are made for this, it is one that every seccomp filter allows. */
static inline bool
fw_is_readable(FwWord address)
{
  const FwWord invalid_order = -1;

  return address != 0 &&
         fw_syscall(SYS_rt_sigprocmask, invalid_order, address, 0, sizeof(uint64_t), 0) == -EINVAL;
}

/* Returns what follows @prefix in @text, or NULL. The string functions of the C library may be a
 * sanitizer's, which is not ready when the library starts. */
static inline const char *
fw_skip_prefix(const char *text, const char *prefix)
{
  for (; *prefix != '\0'; prefix++, text++)
    if (*text != *prefix)
      return NULL;
  return text;
}

/* The finaliser of SplitMix64, in which every bit of @value changes half of the result's. */
static inline uint64_t
fw_mix(uint64_t value)
{
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
  value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
  return value ^ value >> 31;
}

/* 2^64 divided by the golden ratio. Multiplying by it spreads a number over the high bits. */
#define FW_GOLDEN 0x9e3779b97f4a7c15ULL
