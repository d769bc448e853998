/* A recursive program has no end of distinct stacks, but few ways in which they start. So an origin
 * keeps only the calls that its name is made of, and a few more for finding the type. */
#include "records/origins.h"

#include "model/data-set.h"
#include "records/site-names.h"
#include "symbols/binary-blocks.h"

#define STRING_CHUNK_BYTES 1024

struct FwOrigins {
  FwBinaries *binaries;
  GPtrArray *all;
  GHashTable *numbers; /* by FwOrigin */
  GHashTable *sites;   /* a set of FwData */
  GStringChunk *strings;
};

static guint
hash_origin(gconstpointer key)
{
  const FwOrigin *origin = key;
  guint hash = origin->is_whole;

  for (guint i = 0; i < origin->stack.n_sites; i++)
    hash = hash * 31 + g_direct_hash(origin->stack.sites[i]);
  return hash;
}

/* The frames follow from the sites, but for the mark of a cut. */
static gboolean
origins_equal(gconstpointer first, gconstpointer second)
{
  const FwOrigin *a = first;
  const FwOrigin *b = second;

  if (a->is_whole != b->is_whole || a->stack.ip != b->stack.ip ||
      a->stack.n_sites != b->stack.n_sites || a->stack.n_frames != b->stack.n_frames)
    return FALSE;
  for (guint i = 0; i < a->stack.n_sites; i++)
    if (a->stack.sites[i] != b->stack.sites[i])
      return FALSE;
  return TRUE;
}

static void
free_origin(gpointer data)
{
  FwOrigin *origin = data;

  fw_block_stack_clear(&origin->stack);
  g_free(origin);
}

FwOrigins *
fw_origins_new(FwBinaries *binaries)
{
  FwOrigins *origins = g_new(FwOrigins, 1);

  *origins = (FwOrigins){
      .binaries = binaries,
      .all = g_ptr_array_new_with_free_func(free_origin),
      .numbers = g_hash_table_new(hash_origin, origins_equal),
      .sites = fw_data_set_new(),
      .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
  };
  return origins;
}

void
fw_origins_free(FwOrigins *origins)
{
  g_hash_table_unref(origins->numbers);
  g_ptr_array_unref(origins->all);
  g_hash_table_unref(origins->sites);
  g_string_chunk_free(origins->strings);
  g_free(origins);
}

static FwData *
intern_site(FwOrigins *origins, const FwSiteFrames *naming)
{
  g_autofree char *name = fw_site_frames_name(naming);
  FwData site = {
      .object = g_string_chunk_insert_const(origins->strings, name),
      .path = "",
      .rest = "",
      .kind = FW_DATA_BLOCK,
  };

  return fw_data_set_add(origins->sites, &site);
}

/* Leaves out the callers that neither the name nor the type depends on. */
static void
shorten(FwOrigin *origin, const FwSiteFrames *naming)
{
  FwBlockStack *stack = &origin->stack;
  guint n_sites = 0;
  guint n_frames = 0;

  while (n_sites < stack->n_sites &&
         (n_sites < FW_MAX_WRAPPER_CALLS || n_frames < naming->n_examined))
    n_frames += stack->sites[n_sites++]->n_inlined + 1;
  if (n_sites == stack->n_sites || n_frames > stack->n_frames)
    return;
  stack->n_sites = n_sites;
  stack->n_frames = n_frames;
  stack->key = 0;
  origin->is_whole = FALSE;
}

guint32
fw_origins_intern(FwOrigins *origins, const FwBlockStack *stack, gboolean keeps_callers)
{
  FwSiteFrames naming = fw_site_frames_choose(stack, origins->binaries);
  FwOrigin wanted = {.stack = *stack, .is_whole = TRUE};
  FwOrigin *origin;
  guint32 number;

  if (!keeps_callers)
    shorten(&wanted, &naming);
  number = GPOINTER_TO_UINT(g_hash_table_lookup(origins->numbers, &wanted));
  if (number != 0)
    return number;

  origin = g_new(FwOrigin, 1);
  *origin = (FwOrigin){.is_whole = wanted.is_whole, .data = intern_site(origins, &naming)};
  fw_block_stack_copy(&origin->stack, &wanted.stack);
  g_ptr_array_add(origins->all, origin);
  g_hash_table_insert(origins->numbers, origin, GUINT_TO_POINTER(origins->all->len));
  return origins->all->len;
}

const FwOrigin *
fw_origins_get(const FwOrigins *origins, guint32 number)
{
  return origins->all->pdata[number - 1];
}

/* Looks at the calls from the allocator outwards. */
static FwBlockGuess
guess_type(const FwOrigins *origins, const FwOrigin *origin, guint64 size)
{
  FwBlockGuess guess = {.size = size};

  for (guint depth = 0; depth < MIN(origin->stack.n_sites, FW_MAX_WRAPPER_CALLS); depth++) {
    const FwSite *site = origin->stack.sites[depth];
    FwBinary *binary = fw_binaries_find(origins->binaries, site->frame.symbol->dso);

    if (!binary || !fw_binary_guess_type(binary, site, &guess))
      break;
  }
  return guess.type ? guess : (FwBlockGuess){.size = size};
}

FwData
fw_origins_describe(const FwOrigins *origins, guint32 number, guint64 size, guint64 *offset)
{
  const FwOrigin *origin = fw_origins_get(origins, number);
  FwBlockGuess guess = guess_type(origins, origin, size);
  FwData block = *origin->data;

  block.id = 0;
  block.size = size - guess.header_bytes;
  if (*offset >= guess.header_bytes) {
    *offset -= guess.header_bytes;
    block.type = guess.type;
    block.receiver = guess.receiver;
  }
  return block;
}

FwData *
fw_origins_site(FwOrigins *origins, guint32 number, guint64 size)
{
  FwOrigin *origin = origins->all->pdata[number - 1];
  FwBlockGuess guess;
  FwData site;

  if (origin->last_site && origin->last_size == size)
    return origin->last_site;
  guess = guess_type(origins, origin, size);
  origin->last_size = size;
  origin->last_site = origin->data;
  if (!guess.type)
    return origin->data;

  site = *origin->data;
  site.id = 0;
  site.type = guess.type;
  site.receiver = guess.receiver;
  if (guess.type->element && guess.type->element->size == size - guess.header_bytes)
    site.size = guess.type->element->size;
  origin->last_site = fw_data_set_add(origins->sites, &site);
  return origin->last_site;
}
