/* A recursive program has no end of distinct stacks, but few ways in which they start. So an origin
 * keeps only the calls that its name is made of, and a few more for finding the type. */
#include "records/heap/origins.h"

#include "base/text.h"
#include "model/data-set.h"

#define MAX_NAMED_FRAMES 4
/* A block may pass through this many functions that only return it, before one gives it a type. */
#define LEAST_KEPT_CALLS 6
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

/* Whether @frame only passes an allocation on, and so says nothing of its purpose. */
static gboolean
is_wrapper(const FwFrame *frame)
{
  static const char *const prefixes[] = {
      "operator new", "std::", "__gnu_cxx::", "alloc::", "<alloc::", "__rust_", "__rdl_", "core::"};

  for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(frame->symbol->name, prefixes[i]))
      return TRUE;
  return fw_frame_is_from_header(frame);
}

/* The frames that a site is named after. */
typedef struct {
  const FwFrame *frames[MAX_NAMED_FRAMES];
  guint n_frames;
  guint n_examined; /* how many of the stack's frames the choice depends on */
} Naming;

static Naming
choose_frames(const FwBlockStack *stack)
{
  Naming naming = {0};

  while (naming.n_examined < stack->n_frames && naming.n_frames < MAX_NAMED_FRAMES) {
    const FwFrame *frame = stack->frames[naming.n_examined++];
    gboolean is_outermost = naming.n_examined == stack->n_frames;

    if (fw_symbol_is_truncation(frame->symbol))
      break;
    if (naming.n_frames > 0 && strcmp(frame->symbol->name, "start_thread") == 0)
      break;
    if (is_wrapper(frame) && !is_outermost)
      continue;
    naming.frames[naming.n_frames++] = frame;
    if (strcmp(frame->symbol->name, "main") == 0)
      break;
  }
  return naming;
}

static void
append_frame(GString *name, const FwFrame *frame)
{
  g_string_append(name, frame->symbol->name);
  if (frame->file)
    g_string_append_printf(name, " (%s:%u)", fw_file_name(frame->file), frame->line);
  else if (frame->symbol->dso)
    g_string_append_printf(name, " (0x%" G_GINT64_MODIFIER "x)", frame->address);
}

/* Its name is such as "heap: grow (table.c:40) < main (main.c:12)". */
static FwData *
intern_site(FwOrigins *origins, const Naming *naming)
{
  g_autoptr(GString) name = g_string_new("heap: ");
  FwData site = {.path = "", .rest = "", .kind = FW_DATA_BLOCK};

  for (guint i = 0; i < naming->n_frames; i++) {
    if (i > 0)
      g_string_append(name, " < ");
    append_frame(name, naming->frames[i]);
  }
  if (naming->n_frames == 0)
    g_string_append(name, FW_UNKNOWN);
  site.object = g_string_chunk_insert_const(origins->strings, name->str);
  return fw_data_set_add(origins->sites, &site);
}

/* Leaves out the callers that neither the name nor the type depends on. */
static void
shorten(FwOrigin *origin, const Naming *naming)
{
  FwBlockStack *stack = &origin->stack;
  guint n_sites = 0;
  guint n_frames = 0;

  while (n_sites < stack->n_sites && (n_sites < LEAST_KEPT_CALLS || n_frames < naming->n_examined))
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
  Naming naming = choose_frames(stack);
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

FwData
fw_origins_describe(const FwOrigins *origins, guint32 number, guint64 size)
{
  const FwOrigin *origin = fw_origins_get(origins, number);
  FwData block = *origin->data;

  block.id = 0;
  block.size = size;
  for (guint depth = 0; depth < origin->stack.n_sites; depth++) {
    const FwSite *site = origin->stack.sites[depth];
    FwBinary *binary = fw_binaries_find(origins->binaries, site->frame.symbol->dso);

    if (!binary || !fw_binary_infer_type(binary, site, &block))
      break;
  }
  return block;
}
