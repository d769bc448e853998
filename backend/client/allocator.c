/* A process can have up to three binaries to probe. One has the malloc() that the program is bound
 * to. Another may have an allocator under names of its own, as Redis has je_malloc(). And mmap() is
 * usually in the C library.
 *
 * Every probe makes its function slower, so one is left out if the function always passes the work
 * on to another that is probed. The C++ library's `new` is such a function; jemalloc's is not. */
#include "client/allocator.h"

#include "client/entry-points.h"
#include "symbols/returns.h"

static const char *const function_names[FW_N_ALLOCATOR_FUNCTIONS] = {
    [FW_MALLOC] = "malloc",     [FW_CALLOC] = "calloc",
    [FW_REALLOC] = "realloc",   [FW_ALIGNED_ALLOC] = "aligned_alloc",
    [FW_MEMALIGN] = "memalign", [FW_POSIX_MEMALIGN] = "posix_memalign",
    [FW_FREE] = "free",
};

/* The binaries that have places, by their numbers in the allocator. */
typedef struct {
  FwAllocator *allocator;
  FwModule *modules[1 + FW_ALLOCATOR_OTHER_FILES];
  guint families[1 + FW_ALLOCATOR_OTHER_FILES]; /* a bit for each that is probed there */
  guint n_modules;
} Choice;

typedef struct {
  guint64 address;
  FwAllocatorFunction kind;
} Function;

/* The address of the function @symbol in the module, or 0. */
static guint64
find_function(FwModule *module, const char *symbol)
{
  const GArray *objects = fw_module_objects(module);

  for (guint i = 0; i < objects->len; i++) {
    const FwObject *object = &g_array_index(objects, FwObject, i);

    if (object->is_function && strcmp(object->symbol, symbol) == 0 &&
        fw_objects_offset(module->objects, object->address) != 0)
      return object->address;
  }
  return 0;
}

/* The Function of the @families in @module. Aliases are listed too. */
static GArray *
list_functions(FwModule *module, guint families)
{
  GArray *functions = g_array_new(FALSE, FALSE, sizeof(Function));
  const GArray *objects = fw_module_objects(module);

  for (guint i = 0; i < objects->len; i++) {
    const FwObject *object = &g_array_index(objects, FwObject, i);
    FwEntryPoint entry_point;

    if (object->is_function && fw_entry_point_find(object->symbol, &entry_point) &&
        FW_HAS(families, entry_point.family)) {
      Function function = {.address = object->address, .kind = entry_point.kind};

      g_array_append_val(functions, function);
    }
  }
  return functions;
}

static gboolean
is_c_library(FwModule *module)
{
  return fw_module_is_called(module, "libc") || fw_module_is_called(module, "ld-musl");
}

static gboolean
has_malloc(FwModule *module)
{
  /* The dynamic loader has an allocator that serves only itself. */
  if (fw_module_is_called(module, "ld-linux"))
    return FALSE;
  return find_function(module, "malloc") && find_function(module, "free");
}

static gboolean
has_substitute_malloc(FwModule *module)
{
  return !is_c_library(module) && has_malloc(module);
}

static gboolean
has_prefixed_allocator(FwModule *module)
{
  g_autoptr(GArray) functions = list_functions(module, 1U << FW_FAMILY_PREFIXED);
  guint kinds = 0;

  for (guint i = 0; i < functions->len; i++)
    kinds |= 1U << g_array_index(functions, Function, i).kind;
  return FW_HAS(kinds, FW_MALLOC) && FW_HAS(kinds, FW_FREE);
}

/* The first module that passes @test, or NULL. */
static FwModule *
find_module(FwImage *image, gboolean (*test)(FwModule *module))
{
  for (guint i = 0; i < fw_image_n_modules(image); i++)
    if (test(fw_image_module(image, i)))
      return fw_image_module(image, i);
  return NULL;
}

/* @module may be NULL. */
static void
choose(Choice *choice, FwModule *module, FwEntryFamily family)
{
  guint number = 0;

  if (!module)
    return;
  while (number < choice->n_modules && choice->modules[number] != module)
    number++;
  choice->modules[number] = module;
  choice->families[number] |= 1U << family;
  choice->n_modules = MAX(choice->n_modules, number + 1);
}

/* A program's own operator new usually divides up what it has from malloc(), and those bytes must
 * not count twice. So that of a program is probed only if a known allocator is linked into it. */
static void
choose_modules(Choice *choice, FwImage *image, FwModule *standard)
{
  FwModule *prefixed = find_module(image, has_prefixed_allocator);

  choose(choice, standard, FW_FAMILY_STANDARD);
  if (standard != fw_image_program(image) || find_function(standard, "mallocx"))
    choose(choice, standard, FW_FAMILY_OPERATOR);
  choose(choice, prefixed, FW_FAMILY_PREFIXED);
  choose(choice, prefixed, FW_FAMILY_OPERATOR);
  if (choice->allocator->mean_bytes == 0)
    return;
  if (find_function(standard, "mmap"))
    choose(choice, standard, FW_FAMILY_MAPPING);
  else
    choose(choice, find_module(image, is_c_library), FW_FAMILY_MAPPING);
}

/* Whether @place is to be probed already. Where `new` returns, another function may start. */
static gboolean
has_place(const FwAllocator *allocator, FwAllocatorPlace place)
{
  gboolean is_return = place.kind == FW_RETURN_FROM_NEW;

  for (guint i = 0; i < FW_N_ALLOCATOR_FUNCTIONS; i++)
    if (!is_return && place.file == 0 && place.offset == allocator->offsets[i])
      return TRUE;
  for (guint i = 0; i < allocator->n_places; i++) {
    const FwAllocatorPlace *other = &allocator->places[i];

    if (other->file == place.file && other->offset == place.offset &&
        (other->kind == FW_RETURN_FROM_NEW) == is_return)
      return TRUE;
  }
  return FALSE;
}

/* Returns FALSE if there is no room. */
static gboolean
add_place(Choice *choice, guint file, guint64 address, FwAllocatorFunction kind)
{
  FwAllocator *allocator = choice->allocator;
  guint64 offset = fw_objects_offset(choice->modules[file]->objects, address);
  FwAllocatorPlace place = {.kind = kind, .file = file, .offset = offset};

  if (offset == 0 || has_place(allocator, place))
    return TRUE;
  if (allocator->n_places == FW_MAX_ALLOCATOR_PLACES)
    return FALSE;
  allocator->places[allocator->n_places++] = place;
  return TRUE;
}

static gboolean
is_mapping(FwAllocatorFunction kind)
{
  return kind == FW_MMAP || kind == FW_MREMAP || kind == FW_MUNMAP;
}

/* The addresses of those @functions that could do the work of one of this @kind. */
static GHashTable *
list_peers(const GArray *functions, FwAllocatorFunction kind)
{
  GHashTable *peers = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < functions->len && !is_mapping(kind); i++) {
    const Function *other = &g_array_index(functions, Function, i);

    if (!is_mapping(other->kind) && (other->kind == FW_FREE) == (kind == FW_FREE))
      g_hash_table_add(peers, GSIZE_TO_POINTER(other->address));
  }
  return peers;
}

/* Returns FALSE if there is no room. */
static gboolean
add_function(Choice *choice, guint file, const Function *function, const FwReturnSearch *search)
{
  g_autoptr(GHashTable) returns = g_hash_table_new(NULL, NULL);
  gboolean is_complete = fw_returns_find(search, function->address, returns);
  GHashTableIter iter;
  gpointer address;

  /* A `new` whose returns were not all found has its other blocks counted as lost. */
  if (is_complete && g_hash_table_size(returns) == 0)
    return TRUE;
  g_hash_table_iter_init(&iter, returns);
  while (function->kind == FW_NEW && g_hash_table_iter_next(&iter, &address, NULL))
    if (!add_place(choice, file, GPOINTER_TO_SIZE(address), FW_RETURN_FROM_NEW))
      return FALSE;
  return add_place(choice, file, function->address, function->kind);
}

static gboolean
add_places(Choice *choice, guint file, GError **error)
{
  FwModule *module = choice->modules[file];
  g_autoptr(GArray) functions = list_functions(module, choice->families[file]);
  int fd = fw_allocator_file(choice->allocator, file);
  FwBinary *binary = fw_binary_new(module->path, fd, NULL, NULL);
  gboolean has_room = TRUE;

  for (guint i = 0; i < functions->len && has_room; i++) {
    const Function *function = &g_array_index(functions, Function, i);
    g_autoptr(GHashTable) peers = list_peers(functions, function->kind);
    FwReturnSearch search = {.binary = binary, .objects = module->objects, .ends = peers};

    has_room = add_function(choice, file, function, &search);
  }
  fw_binary_free(binary);
  if (!has_room)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("The allocator in %s needs more than %d probes. Start the program as the "
                     "recording’s command, or record without allocations."),
                   module->name, FW_MAX_ALLOCATOR_PLACES);
  return TRUE;
}

static gboolean
add_module(Choice *choice, guint file, GError **error)
{
  FwAllocator *allocator = choice->allocator;
  const FwModule *module = choice->modules[file];
  int *fd = file == 0 ? &allocator->fd : &allocator->other_fds[file - 1];

  *fd = fw_open_regular(module->path);
  if (*fd < 0)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("%s cannot be opened to probe its allocator: %s. Record without allocations."),
                   module->name, g_strerror(errno));
  return add_places(choice, file, error);
}

gboolean
fw_image_find_allocator(FwImage *image, FwAllocator *allocator, GError **error)
{
  /* An allocator in any other binary takes the place of the C library's. */
  FwModule *standard = find_module(image, has_substitute_malloc);
  Choice choice = {.allocator = allocator};

  if (!standard)
    standard = find_module(image, has_malloc);
  if (!standard)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("Neither %s nor its libraries have symbols for malloc and free. Do not strip "
                     "a static program, or record without allocations."),
                   fw_image_program(image)->name);
  for (guint i = 0; i < FW_N_ALLOCATOR_FUNCTIONS; i++) {
    guint64 address = find_function(standard, function_names[i]);

    allocator->offsets[i] = address ? fw_objects_offset(standard->objects, address) : 0;
  }
  choose_modules(&choice, image, standard);
  for (guint file = 0; file < choice.n_modules; file++)
    if (!add_module(&choice, file, error))
      return FALSE;
  return TRUE;
}
