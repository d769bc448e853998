#include "symbols/kernel.h"

#include "symbols/elf/symtab.h"

/* kallsyms has no sizes. Further than this from a symbol is code that it does not list. */
#define MAX_FUNCTION_BYTES (256 * 1024ULL)
#define STRING_CHUNK_BYTES 1024

struct FwKernel {
  char *kallsyms; /* the text that @symtab borrows its names from */
  GArray *symtab;
  guint64 shift;   /* add it to a sample's address to get the address in kallsyms */
  GArray *modules; /* an FwSymtabEntry for the range of each module */
  gboolean modules_sorted;
  GStringChunk *module_names;
  GHashTable *binaries; /* the FwSites of the kernel and of each module, by name */
  FwIntMap numbers;     /* from an address to 1 + its index in @sites */
  GPtrArray *sites;     /* those of all the binaries, borrowed */
};

static void
free_sites(gpointer sites)
{
  fw_sites_clear(sites);
  g_free(sites);
}

FwKernel *
fw_kernel_new(void)
{
  FwKernel *kernel = g_new0(FwKernel, 1);

  kernel->symtab = fw_symtab_new();
  kernel->modules = fw_symtab_new();
  kernel->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_sites);
  kernel->module_names = g_string_chunk_new(STRING_CHUNK_BYTES);
  kernel->sites = g_ptr_array_new();
  return kernel;
}

void
fw_kernel_free(FwKernel *kernel)
{
  g_free(kernel->kallsyms);
  g_array_unref(kernel->symtab);
  g_array_unref(kernel->modules);
  g_hash_table_unref(kernel->binaries);
  g_string_chunk_free(kernel->module_names);
  fw_int_map_clear(&kernel->numbers);
  g_ptr_array_unref(kernel->sites);
  g_free(kernel);
}

gboolean
fw_kernel_load_kallsyms(FwKernel *kernel, char *text)
{
  g_assert(!kernel->kallsyms);
  kernel->kallsyms = text;
  fw_symtab_add_kallsyms(kernel->symtab, text);
  fw_symtab_sort(kernel->symtab);
  return kernel->symtab->len > 0;
}

void
fw_kernel_relocate(FwKernel *kernel, const char *symbol, guint64 address)
{
  if (address == 0)
    return;
  for (guint i = 0; i < kernel->symtab->len; i++) {
    const FwSymtabEntry *entry = &g_array_index(kernel->symtab, FwSymtabEntry, i);

    if (strcmp(entry->name, symbol) == 0) {
      kernel->shift = entry->address - address;
      return;
    }
  }
}

/* As kallsyms spells it: "/lib/modules/snd-hda.ko.xz" becomes "[snd_hda]". */
static char *
module_name(const char *path)
{
  g_autofree char *file = NULL;

  if (path[0] == '[')
    return g_strdup(path);
  file = g_strdelimit(g_path_get_basename(path), "-", '_');
  return g_strdup_printf("[%.*s]", (int)strcspn(file, "."), file);
}

void
fw_kernel_add_module(FwKernel *kernel, const char *path, guint64 start, guint64 length)
{
  g_autofree char *name = NULL;
  FwSymtabEntry module = {.address = start, .size = MIN(length, G_MAXUINT32)};

  /* Sorting again for each late module would take quadratic time, and kallsyms names it anyway. */
  if (kernel->modules_sorted)
    return;
  name = module_name(path);
  module.name = g_string_chunk_insert_const(kernel->module_names, name);
  g_array_append_val(kernel->modules, module);
}

/* The name of the module whose range holds @address, or NULL. */
static const char *
module_at(FwKernel *kernel, guint64 address)
{
  const FwSymtabEntry *module;

  if (!kernel->modules_sorted) {
    fw_symtab_sort(kernel->modules);
    kernel->modules_sorted = TRUE;
  }
  module = fw_symtab_before(kernel->modules, address);
  return module && fw_symtab_entry_contains(module, address) ? module->name : NULL;
}

/* NULL if kallsyms has no symbol that can be trusted to hold @address. */
static const FwSymtabEntry *
symbol_at(const FwKernel *kernel, guint64 address, gboolean is_in_module)
{
  guint64 listed_address = address + kernel->shift;
  const FwSymtabEntry *entry = fw_symtab_before(kernel->symtab, listed_address);

  if (!entry || listed_address - entry->address > MAX_FUNCTION_BYTES)
    return NULL;
  /* Modules do not move with the kernel, so another boot's list says nothing about them. */
  if (kernel->shift != 0 && (is_in_module || entry->origin))
    return NULL;
  if (is_in_module && !entry->origin)
    return NULL;
  return entry;
}

/* @name must live as long as @kernel. */
static FwSites *
ensure_binary(FwKernel *kernel, const char *name)
{
  FwSites *sites = g_hash_table_lookup(kernel->binaries, name);

  if (!sites) {
    sites = g_new(FwSites, 1);
    fw_sites_init(sites, name, NULL, TRUE);
    g_hash_table_insert(kernel->binaries, (gpointer)name, sites);
  }
  return sites;
}

static FwSite *
add_site(FwKernel *kernel, guint64 address)
{
  const char *module = module_at(kernel, address);
  const FwSymtabEntry *entry = symbol_at(kernel, address, module != NULL);
  const char *name = NULL;
  FwSite *site;

  if (entry) {
    module = entry->origin;
    name = entry->name;
  }
  site = fw_sites_add(ensure_binary(kernel, module ? module : FW_KERNEL_DSO), address, address,
                      (FwSymbolName){.name = name, .is_named = name != NULL});
  g_ptr_array_add(kernel->sites, site);
  fw_int_map_intern(&kernel->numbers, address, kernel->sites->len);
  return site;
}

FwSite *
fw_kernel_site(FwKernel *kernel, guint64 address)
{
  FwSite *site = fw_kernel_known_site(kernel, address);

  return G_LIKELY(site) ? site : add_site(kernel, address);
}

FwSite *
fw_kernel_known_site(const FwKernel *kernel, guint64 address)
{
  guint32 number = fw_int_map_get(&kernel->numbers, address);

  return number ? kernel->sites->pdata[number - 1] : NULL;
}

gboolean
fw_kernel_lacks_names(const FwKernel *kernel)
{
  return kernel->sites->len > 0 && kernel->symtab->len == 0;
}
