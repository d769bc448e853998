#include "symbols/dwarf/variables.h"

#include "base/int-map.h"
#include "symbols/dwarf/dies.h"
#include "symbols/elf/elf-file.h"
#include "symbols/elf/symtab.h"

struct FwVariables {
  GArray *symtab;
  const char **names; /* of its entries, once they are needed */
  Dwarf *unread;
  GArray *types;         /* Dwarf_Die */
  FwIntMap type_numbers; /* a variable's address to 1 + its index in @types */
  GStringChunk *strings;
};

FwVariables *
fw_variables_new(GArray *symtab, Dwarf *dwarf)
{
  return g_memdup2(&(FwVariables){symtab, g_new0(const char *, symtab->len), dwarf,
                                  g_array_new(FALSE, FALSE, sizeof(Dwarf_Die)),
                                  .strings = g_string_chunk_new(1024)},
                   sizeof(FwVariables));
}

void
fw_variables_free(FwVariables *variables)
{
  g_array_unref(variables->symtab);
  g_array_unref(variables->types);
  fw_int_map_clear(&variables->type_numbers);
  g_string_chunk_free(variables->strings);
  g_free(variables->names);
  g_free(variables);
}

static void
index_types(FwVariables *variables, Dwarf_Die *scope, guint depth)
{
  Dwarf_Die child, type;

  FW_FOR_EACH_CHILD (child, scope) {
    guint64 address = dwarf_tag(&child) == DW_TAG_variable ? fw_die_address(&child) : 0;
    guint32 next = variables->types->len + 1;

    if (address && fw_die_type(&child, &type) &&
        fw_int_map_intern(&variables->type_numbers, address, next) == next)
      g_array_append_val(variables->types, type);
    else if (fw_die_may_hold_variables(&child) && depth < FW_MAX_DIE_DEPTH)
      index_types(variables, &child, depth + 1);
  }
}

static Dwarf_Die *
type_at(FwVariables *variables, guint64 address)
{
  Dwarf *dwarf = g_steal_pointer(&variables->unread);
  Dwarf_Die root;
  guint32 number;

  for (Dwarf_CU *unit = NULL;
       dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;)
    if (root.addr)
      index_types(variables, &root, 0);
  number = fw_int_map_get(&variables->type_numbers, address);
  return number ? &g_array_index(variables->types, Dwarf_Die, number - 1) : NULL;
}

/* The way from a variable to the innermost part of it that holds an address. */
typedef struct {
  guint64 address;
  Dwarf_Die type;
  guint64 start, size; /* of the part so far */
  GString *text;
  /* The index of the longest dimension stays open, and has this place in @text. */
  guint64 longest, base, stride;
  gsize index_start, index_end;
} Descent;

static gboolean
enter_element(Descent *descent)
{
  Dwarf_Die range, element;

  if (!fw_die_type(&descent->type, &element))
    return FALSE;
  FW_FOR_EACH_CHILD (range, &descent->type) {
    guint64 count = fw_die_count(&range),
            stride = count ? descent->size / count : fw_die_size(&element);
    gsize before = descent->text->len;
    guint64 index;

    if (stride == 0)
      return FALSE;
    index = (descent->address - descent->start) / stride;
    g_string_append_printf(descent->text, "[%" G_GUINT64_FORMAT "]", index);
    if (count - 1 >= descent->longest) {
      descent->longest = count - 1;
      descent->base = descent->start;
      descent->stride = stride;
      descent->index_start = before;
      descent->index_end = descent->text->len;
    }
    descent->start += index * stride;
    descent->size = stride;
  }
  descent->type = element;
  return TRUE;
}

/* Bit fields share their bytes, as a union's members do, so the address does not tell which it was.
 */
static gboolean
enter_member(Descent *descent)
{
  Dwarf_Die member, type;

  FW_FOR_EACH_CHILD (member, &descent->type) {
    guint64 start = descent->start + fw_die_number(&member, DW_AT_data_member_location);

    if (start > descent->address || !fw_die_is_member(&member, &type) ||
        descent->address - start >= fw_die_size(&type) || dwarf_hasattr(&member, DW_AT_bit_size) ||
        (dwarf_tag(&member) == DW_TAG_inheritance && fw_die_size(&type) == 1))
      continue;
    if (dwarf_diename(&member))
      g_string_append(g_string_append_c(descent->text, '.'), dwarf_diename(&member));
    descent->type = type;
    descent->start = start;
    descent->size = fw_die_size(&type);
    return TRUE;
  }
  return FALSE;
}

static const char *
keep(FwVariables *variables, const char *bytes, gssize length)
{
  g_autofree char *valid = g_utf8_make_valid(bytes, length);

  return g_string_chunk_insert_const(variables->strings, valid);
}

static const char *
name_of(FwVariables *variables, const FwSymtabEntry *entry)
{
  const char **name = &variables->names[entry - (FwSymtabEntry *)variables->symtab->data];
  g_autofree char *readable = *name ? NULL : fw_readable_name(entry->name);
  const char *dot = readable ? strrchr(readable, '.') : NULL;

  /* GCC numbers a function's static variables. */
  if (readable)
    *name = keep(variables, readable,
                 dot && dot > readable && g_ascii_isdigit(dot[1]) ? dot - readable : -1);
  return *name;
}

gboolean
fw_variables_find(FwVariables *variables, guint64 address, FwData *data)
{
  const FwSymtabEntry *entry = fw_symtab_before(variables->symtab, address);
  g_autoptr(GString) text = NULL;
  Dwarf_Die *type;
  Descent descent;

  if (!entry || address - entry->address >= entry->size)
    return FALSE;
  *data =
      (FwData){name_of(variables, entry), "", "", entry->address, 0, entry->size, FW_DATA_VARIABLE};
  if (!(type = type_at(variables, entry->address)))
    return TRUE;
  descent = (Descent){address, *type, entry->address, entry->size, text = g_string_new(NULL)};
  for (guint depth = 0; depth < FW_MAX_DIE_DEPTH; depth++) {
    int tag = dwarf_tag(&descent.type);

    if (!(tag == DW_TAG_array_type ? enter_element(&descent)
                                   : (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
                                         enter_member(&descent)))
      break;
  }
  data->path = keep(variables, text->str, descent.stride ? (gssize)descent.index_start : -1);
  data->rest = descent.stride ? keep(variables, text->str + descent.index_end, -1) : "";
  data->base = descent.base;
  data->stride = descent.stride;
  return TRUE;
}
