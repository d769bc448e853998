#include "symbols/sites/sites.h"

static void
free_site(gpointer data)
{
  FwSite *site = data;

  g_clear_pointer(&site->rule, fw_rule_free);
  if (site->code)
    g_free(site->code->recipe);
  g_free(site->code);
  g_free(site->inlined);
  g_free(site);
}

void
fw_sites_init(FwSites *sites, const char *path, const char *build_id, gboolean is_kernel)
{
  g_autofree char *name = g_path_get_basename(path);

  *sites = (FwSites){
      .sites = g_ptr_array_new_with_free_func(free_site),
      .symbols = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
      .strings = g_string_chunk_new(1024),
  };
  sites->dso = (FwDso){
      .name = fw_sites_text(sites, path[0] == '[' ? path : name),
      .path = fw_sites_text(sites, path),
      .build_id = build_id ? fw_sites_text(sites, build_id) : NULL,
      .is_kernel = is_kernel,
  };
}

void
fw_sites_clear(FwSites *sites)
{
  fw_int_map_clear(&sites->numbers);
  g_ptr_array_unref(sites->sites);
  g_hash_table_unref(sites->symbols);
  g_string_chunk_free(sites->strings);
}

const char *
fw_sites_text(FwSites *sites, const char *bytes)
{
  g_autofree char *valid = g_utf8_make_valid(bytes, -1);

  return g_string_chunk_insert_const(sites->strings, valid);
}

FwSymbol *
fw_sites_symbol(FwSites *sites, const char *name, gboolean is_named)
{
  g_autofree char *label =
      name ? NULL : g_strdup_printf(sites->dso.name[0] == '[' ? "%s" : "[%s]", sites->dso.name);
  FwSymbol *symbol = g_hash_table_lookup(sites->symbols, name ? name : label);
  const char *text = symbol ? NULL : fw_sites_text(sites, name ? name : label);

  if (!symbol && !(symbol = g_hash_table_lookup(sites->symbols, text))) {
    symbol = g_memdup2(&(FwSymbol){text, &sites->dso, is_named}, sizeof *symbol);
    g_hash_table_insert(sites->symbols, (gpointer)text, symbol);
  }
  return symbol;
}

FwSite *
fw_sites_add(FwSites *sites, guint64 key, guint64 address, const char *name, gboolean is_named)
{
  FwSite *site = g_new0(FwSite, 1);

  site->frame = (FwFrame){.symbol = fw_sites_symbol(sites, name, is_named), .address = address};
  g_ptr_array_add(sites->sites, site);
  fw_int_map_intern(&sites->numbers, key, sites->sites->len);
  return site;
}
