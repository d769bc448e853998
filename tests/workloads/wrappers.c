/* Heap blocks that reach their typed pointers through allocators of the program's own, which are
 * made like those of well-known programs. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define COUNT 4099
#define ROUNDS 30
#define ARENA_BYTES 65536UL

struct entry {
  void *key;
  long value;
  struct entry *next;
};

struct chunk {
  struct chunk *next;
  char *free, *end;
  long used;
};

struct context {
  void *(*allocate)(struct context *context, size_t size);
  struct chunk *chunks;
  int is_traced;
};

struct table {
  long length;
  struct entry *entries;
};

void *volatile escaped;
struct entry *all_entries;
size_t used_bytes;

void complain(size_t size), fill(void *block);
void *ztrymalloc_usable(size_t size, size_t *usable), *zmalloc(size_t size);
void *prefixed_malloc(size_t size), *xcalloc(size_t size);
void *allocate_in_set(struct context *context, size_t size);
void *palloc(struct context *context, size_t size);
void to_counted(void), to_prefixed(struct table *table), to_cleared(void);
void to_large_chunk(struct context *context), to_small_chunk(struct context *context);
void new_arena(struct context *context);

APART void
complain(size_t size)
{
  used_bytes += size + (escaped != NULL);
}

/* It writes each entry's value. */
APART void
fill(void *block)
{
  escaped = block;
  for (int round = 0; round < ROUNDS; round++)
    for (size_t i = 0; i < COUNT; i++)
      ((volatile long *)escaped)[3 * i + 1] = 1;
}

/* As Redis counts its memory. */
APART void *
ztrymalloc_usable(size_t size, size_t *usable)
{
  void *block = malloc(size > 0 ? size : sizeof(long));

  if (!block)
    return NULL;
  size = malloc_usable_size(block);
  __atomic_fetch_add(&used_bytes, size, __ATOMIC_RELAXED);
  if (usable)
    *usable = size;
  return block;
}

APART void *
zmalloc(size_t size)
{
  void *block = ztrymalloc_usable(size, NULL);

  if (!block)
    complain(size);
  return block;
}

APART void
to_counted(void)
{
  struct entry *counted = zmalloc(COUNT * sizeof *counted);

  fill(counted);
  escaped = counted;
}

/* As SQLite keeps a block's size before it. */
APART void *
prefixed_malloc(size_t size)
{
  long *block = malloc(size + sizeof(long));

  if (block)
    *block++ = (long)size;
  return block;
}

APART void
to_prefixed(struct table *table)
{
  table->entries = prefixed_malloc(COUNT * sizeof(struct entry));
  fill(table->entries);
  table->length = COUNT;
}

APART void *
xcalloc(size_t size)
{
  void *block = zmalloc(size);

  return memset(block, 0, size);
}

APART void
to_cleared(void)
{
  all_entries = xcalloc(COUNT * sizeof(struct entry));
  fill(all_entries);
  escaped = NULL;
}

/* As in PostgreSQL, a large chunk gets a block of its own, and small ones share one. */
APART void *
allocate_in_set(struct context *context, size_t size)
{
  size_t block_bytes = size > ARENA_BYTES / 8 ? sizeof(struct chunk) + size : ARENA_BYTES;
  struct chunk *chunk = malloc(block_bytes);

  if (!chunk)
    return NULL;
  chunk->next = context->chunks;
  chunk->free = (char *)(chunk + 1) + size;
  chunk->end = (char *)chunk + block_bytes;
  context->chunks = chunk;
  return chunk + 1;
}

APART void *
palloc(struct context *context, size_t size)
{
  void *chunk = context->allocate(context, size);

  if (context->is_traced)
    complain(size);
  complain(0);
  return chunk;
}

APART void
to_large_chunk(struct context *context)
{
  struct entry *large = palloc(context, COUNT * sizeof *large);

  fill(large);
  escaped = large;
}

/* The rest of the arena would be a whole number of tables, but holds whatever comes next. */
APART void
to_small_chunk(struct context *context)
{
  struct table *small = palloc(context, sizeof *small);

  complain(1);
  escaped = small;
}

/* The block would be a whole number of its headers. */
APART void
new_arena(struct context *context)
{
  struct chunk *chunk = malloc(ARENA_BYTES);

  if (!chunk)
    abort();
  chunk->used = 0;
  context->chunks = chunk;
  complain(1);
  chunk->free = (char *)(chunk + 1);
  complain(2);
}

int
main(void)
{
  static struct context context = {.allocate = allocate_in_set};
  static struct table table;

  to_counted();
  to_prefixed(&table);
  to_cleared();
  to_large_chunk(&context);
  to_small_chunk(&context);
  new_arena(&context);
  return 0;
}
