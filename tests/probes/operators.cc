// Uses every form of new and delete, and has new throw, once its standard input has ended.
#include <cstdlib>
#include <new>
#include <unistd.h>

#define SITE extern "C" __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static void *volatile last;
static const std::align_val_t alignment{256};

static void *keep(void *block) { return last = block; }

// Enough of them for the allocator's slow paths too.
SITE void site_small() {
  static void *blocks[1000];

  for (void *&block : blocks)
    block = keep(operator new(48));
  for (void *block : blocks)
    operator delete(block, 48);
}

SITE void site_forms() {
  operator delete(keep(operator new(1)));
  operator delete[](keep(operator new[](2)));
  operator delete(keep(operator new(4, std::nothrow)), std::nothrow);
  operator delete[](keep(operator new[](8, std::nothrow)), 8);
  operator delete(keep(operator new(256, alignment)), alignment);
  operator delete[](keep(operator new[](512, alignment)), 512, alignment);
  operator delete(keep(operator new(1024, alignment, std::nothrow)), alignment, std::nothrow);
  keep(operator new[](1 << 20));
}

SITE void site_after_throw() { keep(operator new(72)); }

// Debian builds mimalloc as C, and its `new` aborts where others throw.
extern "C" void *mi_malloc(size_t size) __attribute__((weak));

SITE bool new_throws() {
  volatile size_t too_much = size_t{1} << 60;

  try {
    keep(operator new(too_much));
  } catch (const std::bad_alloc &) {
    return true;
  }
  return false;
}

int main() {
  char byte;

  while (read(STDIN_FILENO, &byte, 1) > 0)
    continue;
  site_small();
  site_forms();
  if (!mi_malloc && !new_throws())
    return EXIT_FAILURE;
  site_after_throw();
}
