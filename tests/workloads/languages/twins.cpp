// Functions that share their names. Built with -DOTHER, it is the second unit.
#define OWN_FRAME __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
#define BURN for (long i = 0; i < 60000000; i++) sink = sink + i

extern volatile long sink;
void other();

static OWN_FRAME void helper() { BURN; }

#ifdef OTHER
void other() { helper(); }
#else
volatile long sink;

OWN_FRAME void work(int) { BURN; }
OWN_FRAME void work(const char *) { BURN; sink = 0; }

namespace {
struct Reader { INLINED void run() { BURN; } };
struct Writer { INLINED void run() { BURN; } };
}

int main()
{
  work(1);
  work("");
  helper();
  other();
  Reader::run();
  Writer::run();
}
#endif
