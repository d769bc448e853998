#include "symbols/sites/sites.h"

#define STRING_CHUNK_BYTES 1024

static void
free_site(gpointer data)
{
  FwSite *site = data;

  g_clear_pointer(&site->rule, fw_rule_free);
  if (site->code)
    g_free(site->code->equations);
  g_free(site->code);
  g_free(site->inlined);
  g_free(site);
}

void
fw_sites_init(FwSites *sites, const char *path, const char *build_id, gboolean is_kernel)
{
  g_autofree char *basename = g_path_get_basename(path);

  *sites = (FwSites){
      .sites = g_ptr_array_new_with_free_func(free_site),
      .symbols = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
      .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
  };
  sites->dso = (FwDso){
      /* A name in brackets is not a path, even if it has a slash. */
      .name = fw_sites_text(sites, path[0] == '[' ? path : basename),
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

const char *
fw_sites_placeholder(FwSites *sites)
{
  g_autofree char *bracketed = NULL;

  if (sites->dso.name[0] == '[')
    return sites->dso.name;
  bracketed = g_strdup_printf("[%s]", sites->dso.name);
  return fw_sites_text(sites, bracketed);
}

FwSymbol *
fw_sites_symbol(FwSites *sites, const char *name, gboolean is_named)
{
  FwSymbol *symbol;

  if (!name)
    name = fw_sites_placeholder(sites);
  /* Nearly every name is valid UTF-8 already, and is found without making a copy. */
  symbol = g_hash_table_lookup(sites->symbols, name);
  if (symbol)
    return symbol;

  name = fw_sites_text(sites, name);
  symbol = g_hash_table_lookup(sites->symbols, name);
  if (!symbol) {
    symbol = g_new(FwSymbol, 1);
    *symbol = (FwSymbol){.name = name, .dso = &sites->dso, .is_named = is_named};
    g_hash_table_insert(sites->symbols, (gpointer)name, symbol);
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
