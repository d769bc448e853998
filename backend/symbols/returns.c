/* A function may end in a jump to another, whose return is then its own; and a compiler moves its
 * rare paths to a part elsewhere. So each jump out of a function starts a search of its target. A
 * library jumps even to its own functions through its PLT, and those are found by their names. */
#include "symbols/returns.h"

#include "isa/exits.h"
#include "symbols/binary-code.h"
#include "symbols/binary-parts.h"
#include "symbols/elf/elf-file.h"

/* The most jumps between functions that are followed from one entry. */
#define MAX_JUMPS 256

/* The function that the binary exports as @symbol, or 0. */
static guint64
find_export(const FwObjects *objects, const char *symbol)
{
  const GArray *all = fw_objects_all(objects);

  for (guint i = 0; i < all->len; i++) {
    const FwObject *object = &g_array_index(all, FwObject, i);

    if (object->is_function && object->is_exported && strcmp(object->symbol, symbol) == 0)
      return object->address;
  }
  return 0;
}

/* Where control goes on from @address; 0 if that is in another binary. */
static guint64
skip_plt(const FwReturnSearch *search, guint64 address)
{
  const FwSymtabEntry *entry = fw_symtab_before(search->binary->symtab, address);
  g_autofree char *symbol = NULL;

  if (!entry || entry->address != address || !g_str_has_suffix(entry->name, FW_PLT_SUFFIX))
    return address;
  symbol = g_strndup(entry->name, strlen(entry->name) - strlen(FW_PLT_SUFFIX));
  return find_export(search->objects, symbol);
}

static gboolean
is_end(guint64 address, gpointer data)
{
  const FwReturnSearch *search = data;

  return g_hash_table_contains(search->ends, GSIZE_TO_POINTER(skip_plt(search, address)));
}

/* An array of FwExit; NULL if the function around @address cannot be read. */
static GArray *
find_exits(const FwReturnSearch *search, guint64 address)
{
  FwBinary *binary = search->binary;
  g_autoptr(GBytes) bytes = NULL;
  FwMachineCode code = {0};
  FwExitSearch function;
  guint64 end;

  if (!binary->isa || !binary->isa->decoder)
    return NULL;
  if (!fw_binary_find_function(binary, address, &code.address, &end) ||
      !fw_binary_copy_code(binary, end, &code))
    return NULL;
  bytes = code.bytes;
  function = (FwExitSearch){
      .isa = binary->isa,
      .code = g_bytes_get_data(bytes, NULL),
      .length = g_bytes_get_size(bytes),
      .address = code.address,
      .ends_at_call = is_end,
      .data = (gpointer)search,
  };
  return fw_exits_find(&function, address);
}

/* Appends the new targets of its jumps to @entries. Returns whether all its exits are known. */
static gboolean
search_function(const FwReturnSearch *search, guint64 entry, GPtrArray *entries,
                GHashTable *returns)
{
  g_autoptr(GArray) exits = entry ? find_exits(search, entry) : NULL;
  gboolean is_complete = exits != NULL;

  for (guint i = 0; exits && i < exits->len; i++) {
    const FwExit *exit = &g_array_index(exits, FwExit, i);

    if (exit->kind == FW_EXIT_RETURN) {
      g_hash_table_add(returns, GSIZE_TO_POINTER(exit->address));
    } else if (exit->kind == FW_EXIT_UNKNOWN) {
      is_complete = FALSE;
    } else if (!is_end(exit->address, (gpointer)search)) {
      gpointer target = GSIZE_TO_POINTER(skip_plt(search, exit->address));

      if (!g_ptr_array_find(entries, target, NULL))
        g_ptr_array_add(entries, target);
    }
  }
  return is_complete;
}

gboolean
fw_returns_find(const FwReturnSearch *search, guint64 entry, GHashTable *returns)
{
  g_autoptr(GPtrArray) entries = g_ptr_array_new();
  gboolean is_complete = TRUE;

  g_ptr_array_add(entries, GSIZE_TO_POINTER(entry));
  for (guint i = 0; i < entries->len; i++) {
    if (i > MAX_JUMPS)
      return FALSE;
    if (!search_function(search, GPOINTER_TO_SIZE(entries->pdata[i]), entries, returns))
      is_complete = FALSE;
  }
  return is_complete;
}
