// Every standard form of new and delete. It allocates 10 blocks of 32, 64, … 320 bytes in
// every_form(), and frees all but the last.
#include <cstdlib>
#include <new>

struct Arena {
  char bytes[64];
};

// It allocates nothing, and so must not count.
__attribute__((noipa)) void *
operator new(std::size_t, Arena &arena)
{
  return arena.bytes;
}

__attribute__((noipa)) static void
every_form()
{
  const std::align_val_t wide{32};
  static Arena arena;

  operator delete(operator new(32));
  operator delete[](operator new[](64));
  operator delete(operator new(96), 96);
  operator delete[](operator new[](128, std::nothrow), std::nothrow);
  operator delete(operator new(160, wide), wide);
  operator delete[](operator new[](192, wide), 192, wide);
  operator delete(operator new(224, wide, std::nothrow), wide, std::nothrow);
  free(realloc(malloc(256), 288));
  operator new(8, arena);
  if (!calloc(10, 32))
    abort();
}

int
main()
{
  every_form();
}
