#include "symbols/sites/sites.h"

#include "base/text.h"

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
      .symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
      .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
  };
  sites->dso = (FwDso){
      /* A name in brackets is not a path, even if it has a slash. */
      .name = fw_sites_text(sites, path[0] == '[' ? path : basename),
      .path = fw_sites_text(sites, path),
      .build_id = build_id ? fw_sites_text(sites, build_id) : NULL,
      .is_kernel = is_kernel,
      .kind = is_kernel ? FW_CODE_KERNEL : FW_CODE_UNKNOWN,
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
fw_sites_symbol(FwSites *sites, FwSymbolName name)
{
  const char *bare = name.name ? name.name : fw_sites_placeholder(sites);
  const char *full = name.signature ? name.signature : bare;
  g_autofree char *key = g_strjoin("\n", full, name.source, NULL);
  FwSymbol *symbol = g_hash_table_lookup(sites->symbols, key);
  g_autofree char *signature = NULL;

  if (symbol)
    return symbol;
  signature =
      name.source ? g_strdup_printf("%s [%s]", full, fw_file_name(name.source)) : g_strdup(full);
  symbol = g_new(FwSymbol, 1);
  *symbol = (FwSymbol){
      .name = fw_sites_text(sites, bare),
      .signature = strcmp(signature, bare) != 0 ? fw_sites_text(sites, signature) : NULL,
      .dso = &sites->dso,
      .is_named = name.is_named,
  };
  g_hash_table_insert(sites->symbols, g_steal_pointer(&key), symbol);
  return symbol;
}

FwSite *
fw_sites_add(FwSites *sites, guint64 key, guint64 address, FwSymbolName name)
{
  FwSite *site = g_new0(FwSite, 1);

  site->frame = (FwFrame){.symbol = fw_sites_symbol(sites, name), .address = address};
  g_ptr_array_add(sites->sites, site);
  fw_int_map_intern(&sites->numbers, key, sites->sites->len);
  return site;
}
