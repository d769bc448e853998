/* Structs whose layout, and whose use of each field, is known. Some are global variables. The
 * others are heap blocks, which reach their pointers in different ways. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
#define ALIGNED __attribute__((aligned(64)))
#define COUNT 4096
#define ROUNDS 50

struct point {
  float x, y;
};

/* Its two hot fields are on different cache lines. */
typedef struct order {
  long key;
  char kind;
  char note[61];
  double price;
  long hits;
  char code[34];
} Order;

/* It has 72 bytes. */
struct mixed {
  char tag;
  struct point corners[2][2];
  union {
    int whole;
    short halves[2];
  } either;
  unsigned ready : 1, colour : 12, age : 7;
  struct {
    short low, high;
  };
  const char *name;
  int (*compare)(int, int);
  uint16_t last;
};

struct ring {
  long head;
  struct point slots[COUNT];
  long tail;
};

struct pair {
  int left, right;
  long other;
};

struct packet {
  long length;
  struct point points[];
};

struct holder {
  long count;
  struct pair *pairs;
};

volatile Order orders[COUNT] ALIGNED;
volatile struct mixed mixtures[COUNT] ALIGNED;
volatile struct ring ring ALIGNED;
volatile struct pair pairs[COUNT] ALIGNED;
struct mixed *all_mixtures;
void *volatile escaped;

static APART void
count_hits(volatile Order *each)
{
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < COUNT; i++)
      each[i].hits = each[i].key;
}

static void *
read_keys(void *unused)
{
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < COUNT; i++)
      (void)orders[i].key;
  return unused;
}

static APART void
walk_globals(void)
{
  typedef volatile uint64_t __attribute__((may_alias)) Word;
  pthread_t thread;

  count_hits(orders);
  pthread_create(&thread, NULL, read_keys, NULL);
  pthread_join(thread, NULL);
  for (int i = 0; i < COUNT; i++)
    orders[i].price = 1;
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < COUNT; i++) {
      /* One store that spans two fields. */
      *(Word *)&pairs[i] = 0;
      ring.slots[i].y = 1;
      if (round % 2)
        mixtures[i].corners[1][i % 2].y = 1;
      else
        mixtures[i].either.halves[1] = 1;
    }
  }
}

static APART void
fill(volatile void *block, size_t stride, size_t offset)
{
  escaped = (void *)block;
  for (int round = 0; round < ROUNDS; round++)
    for (size_t i = 0; i < COUNT; i++)
      ((volatile char *)block)[i * stride + offset] = 1;
}

static APART void *
allocate_or_die(size_t size)
{
  void *block = malloc(size);

  if (!block)
    abort();
  return block;
}

static APART void
to_local(void)
{
  Order *book = malloc(COUNT * sizeof(Order));

  count_hits(book);
  escaped = book;
}

static APART void
to_assigned(void)
{
  struct point *assigned;

  assigned = allocate_or_die(COUNT * sizeof(struct point));
  fill(assigned, sizeof(struct point), 4);
  escaped = assigned;
}

static APART void
to_global(void)
{
  all_mixtures = calloc(COUNT, sizeof(struct mixed));
  fill(all_mixtures, sizeof(struct mixed), 0);
}

APART void to_member(struct holder *holder);

APART void
to_member(struct holder *holder)
{
  holder->pairs = malloc(COUNT * sizeof(struct pair));
  fill(holder->pairs, sizeof(struct pair), 8);
  holder->count = COUNT;
}

static APART void
to_flexible(void)
{
  struct packet *packet = malloc(sizeof *packet + COUNT * sizeof(struct point));

  fill(packet->points, sizeof(struct point), 0);
  escaped = packet;
}

/* The typed pointer beside it has nothing to do with the block. */
static APART void
to_bytes(struct holder *holder)
{
  const size_t size = COUNT * sizeof(struct holder);
  char *bytes = malloc(size);

  fill(bytes, sizeof(struct holder), 4);
  holder->count = bytes[100] != 0;
}

/* The caller's pointer is not to the start of the block, although the size would fit its type. */
static APART void *
allocate_with_header(size_t size)
{
  char *block = malloc(sizeof(struct pair) + size);

  block += sizeof(struct pair) / 2;
  return block;
}

static APART void
past_header(void)
{
  struct pair *shifted = allocate_with_header(COUNT * sizeof(struct pair));

  fill(shifted, sizeof(struct pair), 0);
  escaped = shifted;
}

/* It allocates one block, and returns another. */
static APART void *
allocate_aside(void *other)
{
  fill(malloc(COUNT * sizeof(struct pair)), sizeof(struct pair), 0);
  return other;
}

static APART void
beside_result(void)
{
  struct pair *unrelated = allocate_aside(escaped);

  escaped = unrelated;
  escaped = unrelated + 1;
}

/* The block is a header and then other data, so its size does not fit the type. */
static APART void
with_tail(void)
{
  struct holder *head = malloc(COUNT * sizeof *head + 1);

  fill(head, sizeof *head, 0);
  escaped = head;
}

int
main(void)
{
  static struct holder holder;

  walk_globals();
  to_local();
  to_assigned();
  to_global();
  to_member(&holder);
  to_flexible();
  to_bytes(&holder);
  past_header();
  beside_result();
  with_tail();
  escaped = NULL;
  return 0;
}
