/* maze ROUNDS: a fixed amount of work in 3,072 functions that call each other along pseudo-random
 * ways about 26 deep, for profiles with very many distinct stacks. */
#include <stdlib.h>

#define ROUTES 120000

typedef unsigned long (*Room)(unsigned long route, int depth);

extern const Room rooms[3072];

/* Each function picks its callee from the route's next random number. Far from the leaves there are
 * only three choices, so that stacks share their beginnings as a real program's do. The work after
 * the call keeps the compiler from turning it into a jump. */
#define ROOM(n)                                                                                    \
  static __attribute__((noinline)) unsigned long room_##n(unsigned long route, int depth)          \
  {                                                                                                \
    unsigned long next = route * 6364136223846793005UL + 0x##n;                                    \
                                                                                                   \
    if (depth > 0)                                                                                 \
      return rooms[(next >> 33) % (depth > 4 ? 3 : 3072)](next, depth - 1) ^ (1 + 0x##n);          \
    for (volatile int i = 0; i < 2000; i++)                                                        \
      continue;                                                                                    \
    return next;                                                                                   \
  }
#define ENTRY(n) room_##n,

/* These apply the macro @m to hexadecimal numbers that start with the digits @p. */
#define EACH_16(m, p)                                                                              \
  m(p##0) m(p##1) m(p##2) m(p##3) m(p##4) m(p##5) m(p##6) m(p##7) m(p##8) m(p##9) m(p##a) m(p##b)  \
      m(p##c) m(p##d) m(p##e) m(p##f)
#define EACH_64(m, p) EACH_16(m, p##0) EACH_16(m, p##1) EACH_16(m, p##2) EACH_16(m, p##3)
#define EACH_256(m, p) EACH_64(m, p##0) EACH_64(m, p##1) EACH_64(m, p##2) EACH_64(m, p##3)
#define EACH_1024(m, p) EACH_256(m, p##0) EACH_256(m, p##1) EACH_256(m, p##2) EACH_256(m, p##3)
#define EACH(m) EACH_1024(m, 0) EACH_1024(m, 1) EACH_1024(m, 2)

EACH(ROOM)

const Room rooms[3072] = {EACH(ENTRY)};

int
main(int argc, char **argv)
{
  unsigned long sum = 0;

  for (long round = strtol(argv[1], NULL, 10); round > 0; round--)
    sum += rooms[0](round % ROUTES, 19 + round % ROUTES % 9);

  /* Using the sum keeps the compiler from dropping the work. */
  return sum == 1;
}
