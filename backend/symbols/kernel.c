#include "symbols/kernel.h"

#include "symbols/elf/symtab.h"

/* kallsyms has no sizes. Further than this from a symbol is code that it does not list. */
#define MAX_FUNCTION_BYTES (256 * 1024ULL)

struct FwKernel {
  char *text;
  GArray *symtab;
  guint64 shift;   /* from the samples' addresses to kallsyms' */
  GArray *modules; /* a symtab of modules */
  gboolean modules_sorted;
  GHashTable *binaries; /* a name to its FwSites */
  GStringChunk *names;
  FwIntMap numbers; /* an address to 1 + its index in @sites */
  GPtrArray *sites;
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
  kernel->names = g_string_chunk_new(1024);
  kernel->sites = g_ptr_array_new();
  return kernel;
}

void
fw_kernel_free(FwKernel *kernel)
{
  g_free(kernel->text);
  g_array_unref(kernel->symtab);
  g_array_unref(kernel->modules);
  g_hash_table_unref(kernel->binaries);
  g_string_chunk_free(kernel->names);
  fw_int_map_clear(&kernel->numbers);
  g_ptr_array_unref(kernel->sites);
  g_free(kernel);
}

gboolean
fw_kernel_load_kallsyms(FwKernel *kernel, char *text)
{
  g_assert(!kernel->text);
  kernel->text = text;
  fw_symtab_add_kallsyms(kernel->symtab, text);
  fw_symtab_sort(kernel->symtab);
  return kernel->symtab->len > 0;
}

void
fw_kernel_relocate(FwKernel *kernel, const char *symbol, guint64 address)
{
  for (guint i = 0; i < kernel->symtab->len && address; i++) {
    const FwSymtabEntry *entry = &g_array_index(kernel->symtab, FwSymtabEntry, i);

    if (strcmp(entry->name, symbol) == 0) {
      kernel->shift = entry->address - address;
      return;
    }
  }
}

void
fw_kernel_add_module(FwKernel *kernel, const char *path, guint64 start, guint64 length)
{
  g_autofree char *file = g_strdelimit(g_path_get_basename(path), "-", '_');
  g_autofree char *name =
      path[0] == '[' ? g_strdup(path) : g_strdup_printf("[%.*s]", (int)strcspn(file, "."), file);
  FwSymtabEntry module = {start, g_string_chunk_insert_const(kernel->names, name),
                          .size = MIN(length, G_MAXUINT32)};

  /* Sorting again for each late module would take quadratic time; kallsyms names those anyway. */
  if (!kernel->modules_sorted)
    g_array_append_val(kernel->modules, module);
}

static const char *
module_at(FwKernel *kernel, guint64 address)
{
  const FwSymtabEntry *module;

  if (!kernel->modules_sorted)
    fw_symtab_sort(kernel->modules);
  kernel->modules_sorted = TRUE;
  module = fw_symtab_before(kernel->modules, address);
  return module && address - module->address < module->size ? module->name : NULL;
}

FwSite *
fw_kernel_site(FwKernel *kernel, guint64 address)
{
  guint32 number = fw_int_map_intern(&kernel->numbers, address, kernel->sites->len + 1);
  const FwSymtabEntry *entry;
  const char *module;
  FwSites *sites;

  if (G_LIKELY(number <= kernel->sites->len))
    return kernel->sites->pdata[number - 1];
  module = module_at(kernel, address);
  entry = fw_symtab_before(kernel->symtab, address + kernel->shift);
  /* Modules do not move with the kernel, so another boot's list says nothing about them. */
  if (entry && (address + kernel->shift - entry->address > MAX_FUNCTION_BYTES ||
                (kernel->shift && (module || entry->module)) || (module && !entry->module)))
    entry = NULL;
  if (entry)
    module = entry->module;
  if (!module)
    module = FW_KERNEL_DSO;
  sites = g_hash_table_lookup(kernel->binaries, module);
  if (!sites) {
    sites = g_new(FwSites, 1);
    fw_sites_init(sites, module, NULL, TRUE);
    g_hash_table_insert(kernel->binaries, (gpointer)module, sites);
  }
  g_ptr_array_add(kernel->sites,
                  fw_sites_add(sites, address, address, entry ? entry->name : NULL, entry != NULL));
  return kernel->sites->pdata[number - 1];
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
