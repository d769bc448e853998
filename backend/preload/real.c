/* The library exports every function of every allocator that it knows, and most programs lack most
 * of them. That must not show. A program may test for jemalloc by a weak reference to sdallocx(),
 * or load a C++ plugin whose `new` is in a library that only the plugin can see. So at the start,
 * the library withdraws the functions that it does not follow: it erases them from its own table of
 * symbols, which makes every later search go past it, and it resets the weak references that the
 * loader has already bound to a function that exists nowhere else. */
#include "preload/real.h"

#include "preload/loaded.h"

/* A C++ operator's symbol starts with this. */
#define MANGLED_PREFIX "_Z"
#define MAX_ALLOCATORS 4

#define FUNCTION_NAME(treatment, symbol, bytes) [FW_ID_##symbol] = #symbol,
static const char *const names[FW_N_FUNCTIONS] = {FW_FUNCTIONS(FUNCTION_NAME)};

FwRealFunction fw_real_functions[FW_N_FUNCTIONS];
static bool is_followed[FW_N_FUNCTIONS];
static FwWord function_bytes[FW_N_FUNCTIONS];

/* A library with an allocator, other than the C library. */
typedef struct {
  FwLoadedRange range;
  bool has_nothing_else; /* as opposed to a large library that an allocator was linked into */
} Allocator;

static Allocator allocators[MAX_ALLOCATORS];
static unsigned n_allocators;

/* The first binary after the library that defines @function, or NULL. */
static const struct link_map *
find_definer(FwFunction function)
{
  const struct link_map *self = fw_loaded_self();

  for (const struct link_map *binary = self ? self->l_next : NULL; binary; binary = binary->l_next)
    if (fw_loaded_symbol(binary, names[function]))
      return binary;
  return NULL;
}

/* This serves the calls before the start, and those of a plugin if withdrawing has failed. A plugin
 * may be unloaded, so nothing is remembered. */
FwRealFunction
fw_real_find(FwFunction function)
{
  const struct link_map *definer = find_definer(function);

  return definer ? (FwRealFunction)fw_loaded_function(definer, names[function]) : NULL;
}

static bool
is_called_like_an_allocator(const char *path)
{
  bool is_so = false;

  for (; *path != '\0'; path++) {
    if (*path == '/')
      is_so = false;
    else if (fw_skip_prefix(path, "malloc"))
      is_so = true;
  }
  return is_so;
}

static void
add_allocator(const struct link_map *binary)
{
  FwLoadedRange range;

  if (n_allocators == MAX_ALLOCATORS || !fw_loaded_find((FwWord)binary->l_ld, &range))
    return;
  for (unsigned i = 0; i < n_allocators; i++)
    if (allocators[i].range.start == range.start)
      return;
  allocators[n_allocators++] = (Allocator){
      .range = range,
      .has_nothing_else = is_called_like_an_allocator(binary->l_name),
  };
}

static bool
is_allocator(const struct link_map *binary)
{
  return fw_loaded_symbol(binary, "malloc") || fw_loaded_symbol(binary, "mi_malloc");
}

static void
resolve(FwFunction function)
{
  const struct link_map *definer = find_definer(function);
  const char *name = names[function];

  if (!definer)
    return;
  fw_real_functions[function] = (FwRealFunction)fw_loaded_function(definer, name);
  function_bytes[function] = fw_loaded_symbol(definer, name)->st_size;
  is_followed[function] = is_allocator(definer) || !fw_skip_prefix(name, MANGLED_PREFIX);
  if (is_allocator(definer) && !fw_loaded_is_c_library(definer))
    add_allocator(definer);
}

bool
fw_real_start(void)
{
  const struct link_map *self = fw_loaded_self();

  for (FwFunction function = 0; function < FW_N_FUNCTIONS; function++)
    resolve(function);
  if (!self || !fw_real_functions[FW_ID_malloc])
    return false;
  /* An allocator that comes before the library gets the calls, and the library would see just a few
   * strays. */
  for (const struct link_map *binary = self->l_prev; binary; binary = binary->l_prev)
    if (fw_loaded_symbol(binary, "malloc"))
      return false;
  /* A sanitizer reports the callers of its allocator, and must not find the library among them. */
  return !fw_loaded_symbol(find_definer(FW_ID_malloc), "__sanitizer_get_allocated_size");
}

static bool
is_missing(const char *name)
{
  for (FwFunction function = 0; function < FW_N_FUNCTIONS; function++) {
    const char *rest = fw_skip_prefix(name, names[function]);

    if (rest && *rest == '\0')
      return !fw_real_functions[function];
  }
  return false;
}

static void
reset_weak_references(const struct link_map *binary)
{
  const Elf64_Rela *relocations = (const Elf64_Rela *)fw_loaded_address(binary, DT_RELA);
  const Elf64_Sym *symbols = (const Elf64_Sym *)fw_loaded_address(binary, DT_SYMTAB);
  const char *strings = (const char *)fw_loaded_address(binary, DT_STRTAB);
  size_t n_relocations = fw_loaded_number(binary, DT_RELASZ) / sizeof *relocations;

  if (!relocations || !symbols || !strings)
    return;
  /* The first DT_RELACOUNT have no symbol. */
  for (size_t i = fw_loaded_number(binary, DT_RELACOUNT); i < n_relocations; i++) {
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    FwWord slot = binary->l_addr + relocations[i].r_offset;

    if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
        is_missing(strings + symbol->st_name))
      fw_loaded_erase(&slot, 1);
  }
}

void
fw_real_withdraw(bool is_following)
{
  const struct link_map *self = fw_loaded_self();
  FwWord values[FW_N_FUNCTIONS];
  unsigned n_values = 0;

  if (!self)
    return;
  for (FwFunction function = 0; function < FW_N_FUNCTIONS; function++) {
    const Elf64_Sym *own = fw_loaded_symbol(self, names[function]);

    /* The loader passes over a symbol whose value is 0. */
    if (own && !(is_following && is_followed[function]))
      values[n_values++] = (FwWord)&own->st_value;
  }
  fw_loaded_erase(values, n_values);
  for (const struct link_map *binary = fw_loaded_first(); binary; binary = binary->l_next)
    reset_weak_references(binary);
}

bool
fw_real_is_followed(FwFunction function)
{
  return is_followed[function];
}

static const Allocator *
find_allocator(FwWord address)
{
  for (unsigned i = 0; i < n_allocators; i++)
    if (allocators[i].range.start <= address && address < allocators[i].range.end)
      return &allocators[i];
  return NULL;
}

bool
fw_real_allocates_within(FwWord address)
{
  const Allocator *allocator = find_allocator(address);

  if (!allocator)
    return false;
  if (allocator->has_nothing_else)
    return true;
  for (FwFunction function = 0; function < FW_N_FUNCTIONS; function++)
    if (address - (FwWord)fw_real_functions[function] < function_bytes[function])
      return true;
  return false;
}

bool
fw_real_maps_within(FwWord address)
{
  return find_allocator(address) != NULL;
}
