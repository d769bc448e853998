/* Names that are several places, or that are spelt in several ways. */
#include <cstring>
#include <memory>

#define OWN_FRAME __attribute__((noinline, noipa))

namespace app {
namespace cfg {
volatile int LIMIT;
}
} // namespace app

namespace {
volatile int concealed;
}

template <typename T> struct Pool {
  static volatile T used;
};
template <typename T> volatile T Pool<T>::used;

struct Session {
  volatile int timeout;
};
std::unique_ptr<Session> owned;
std::shared_ptr<Session> shared;

static volatile int sink;

OWN_FRAME void
work(int n)
{
  sink = n;
}

OWN_FRAME void
work(long n, const char *)
{
  sink = static_cast<int>(n);
}

/* The compiler makes a copy for each constant. */
static __attribute__((noinline)) void
scale(int factor, int n)
{
  for (int i = 0; i < n; i++)
    sink = sink / factor + i;
}

inline __attribute__((always_inline)) void
bump()
{
  sink = sink + 1;
}

OWN_FRAME void
count()
{
  static volatile int calls;

  calls = calls + 1;
}

int
main(int argc, char **argv)
{
  app::cfg::LIMIT = 1;
  concealed = 2;
  Pool<int>::used = 3;
  Pool<unsigned long>::used = 4;
  work(1);
  work(2, "");
  work(3, "");
  for (int i = 0; i < 5; i++) {
    scale(3, argc);
    scale(7, argc);
  }
  bump();
  count();
  bump();
  owned = std::make_unique<Session>();
  owned->timeout = 5;
  shared = std::make_shared<Session>();
  shared->timeout = 6;
  return 0;
}
