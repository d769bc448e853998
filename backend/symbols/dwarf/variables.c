/* The symbol table says which variable holds an address, and the variable's DWARF type says which
 * part of it does. The name is built by descending through the type: into the element of an array
 * or the member of a struct that holds the address, until a scalar or a union is reached.
 *
 * A name for each element of a large array would fill the session. So the index of the longest
 * dimension on the way is left open, and all its elements share one FwData.
 *
 * The types of all variables are indexed in one pass over the DWARF, on first use. */
#include "symbols/dwarf/variables.h"

#include "base/int-map.h"
#include "symbols/dwarf/dies.h"
#include "symbols/dwarf/dwarf-file.h"
#include "symbols/elf/elf-file.h"
#include "symbols/elf/symtab.h"

#define STRING_CHUNK_BYTES 1024

struct FwVariables {
  GArray *symtab;
  const char **names;    /* readable ones for the entries of @symtab; NULL until one is needed */
  Dwarf *unindexed;      /* NULL once its types are indexed */
  GArray *types;         /* Dwarf_Die, as they are declared */
  FwIntMap type_numbers; /* from a variable's address to 1 + its index in @types */
  GStringChunk *strings;
  FwTypeReader *reader;
};

/* The dimension whose index is left open. */
typedef struct {
  guint64 last_index;
  guint64 base, stride;       /* as in FwData; the stride is 0 until a dimension is chosen */
  gsize text_start, text_end; /* where its index is in the path */
} OpenDimension;

/* The way from a variable to the innermost part of it that holds an address. */
typedef struct {
  guint64 address;
  Dwarf_Die type; /* this and the next two describe the part that has been reached */
  guint64 start, size;
  GString *path; /* such as ".slots[42].next" */
  OpenDimension open;
} Descent;

FwVariables *
fw_variables_new(GArray *symtab, Dwarf *dwarf, FwTypeReader *reader)
{
  FwVariables *variables = g_new(FwVariables, 1);

  *variables = (FwVariables){
      .symtab = symtab,
      .names = g_new0(const char *, symtab->len),
      .unindexed = dwarf,
      .types = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die)),
      .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
      .reader = reader,
  };
  return variables;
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

/* The first entry for an address is the one that counts. */
static void
index_variable(FwVariables *variables, Dwarf_Die *variable)
{
  guint64 address = fw_die_address(variable);
  Dwarf_Die type;

  if (address == 0 || fw_int_map_get(&variables->type_numbers, address))
    return;
  if (!fw_die_declared_type(variable, &type))
    return;
  g_array_append_val(variables->types, type);
  fw_int_map_intern(&variables->type_numbers, address, variables->types->len);
}

static void
index_scope(FwVariables *variables, Dwarf_Die *scope, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, scope) {
    if (dwarf_tag(&child) == DW_TAG_variable)
      index_variable(variables, &child);
    else if (fw_die_may_hold_variables(&child) && depth < FW_MAX_DIE_DEPTH)
      index_scope(variables, &child, depth + 1);
  }
}

/* The type of the variable that starts at @address, or NULL. */
static Dwarf_Die *
type_at(FwVariables *variables, guint64 address)
{
  guint32 number;

  if (variables->unindexed) {
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;

    while (fw_dwarf_next_full_unit(variables->unindexed, &unit, &root))
      index_scope(variables, &root, 0);
    variables->unindexed = NULL;
  }
  number = fw_int_map_get(&variables->type_numbers, address);
  return number ? &g_array_index(variables->types, Dwarf_Die, number - 1) : NULL;
}

static gboolean
enter_element(Descent *descent)
{
  Dwarf_Die dimension, element;

  if (!fw_die_type(&descent->type, &element))
    return FALSE;
  FW_FOR_EACH_CHILD (dimension, &descent->type) {
    guint64 count = fw_die_count(&dimension);
    guint64 stride = count > 0 ? descent->size / count : fw_die_size(&element);
    /* A flexible array has no count, and is taken as the longest. */
    guint64 last_index = count > 0 ? count - 1 : G_MAXUINT64;
    gsize text_start = descent->path->len;
    guint64 index;

    if (stride == 0)
      return FALSE;
    index = (descent->address - descent->start) / stride;
    g_string_append_printf(descent->path, "[%" G_GUINT64_FORMAT "]", index);
    if (last_index >= descent->open.last_index)
      descent->open = (OpenDimension){
          .last_index = last_index,
          .base = descent->start,
          .stride = stride,
          .text_start = text_start,
          .text_end = descent->path->len,
      };
    descent->start += index * stride;
    descent->size = stride;
  }
  descent->type = element;
  return TRUE;
}

/* Whether a member has its bytes to itself. A bit field shares them, as the members of a union do.
 * An empty base class has a size of 1, but takes no room. */
static gboolean
owns_its_bytes(Dwarf_Die *member, guint64 size)
{
  if (dwarf_hasattr(member, DW_AT_bit_size))
    return FALSE;
  return dwarf_tag(member) != DW_TAG_inheritance || size != 1;
}

static gboolean
enter_member(Descent *descent)
{
  Dwarf_Die member, type;

  FW_FOR_EACH_CHILD (member, &descent->type) {
    guint64 start = descent->start + fw_die_number(&member, DW_AT_data_member_location);
    const char *name;
    guint64 size;

    if (start > descent->address || !fw_die_is_member(&member, &type))
      continue;
    size = fw_die_size(&type);
    if (descent->address - start >= size || !owns_its_bytes(&member, size))
      continue;
    name = dwarf_diename(&member);
    if (name) {
      g_string_append_c(descent->path, '.');
      g_string_append(descent->path, name);
    }
    descent->type = type;
    descent->start = start;
    descent->size = size;
    return TRUE;
  }
  return FALSE;
}

/* Goes one level further in. FALSE if there is none. */
static gboolean
descend(Descent *descent)
{
  switch (dwarf_tag(&descent->type)) {
  case DW_TAG_array_type:
    return enter_element(descent);
  case DW_TAG_structure_type:
  case DW_TAG_class_type:
    return enter_member(descent);
  default:
    return FALSE;
  }
}

/* Turns @length bytes, or with -1 a whole string, into UTF-8 that lives as long as @variables. */
static const char *
intern(FwVariables *variables, const char *bytes, gssize length)
{
  g_autofree char *valid = g_utf8_make_valid(bytes, length);

  return g_string_chunk_insert_const(variables->strings, valid);
}

static const char *
name_of(FwVariables *variables, const FwSymtabEntry *entry)
{
  gsize index = entry - (const FwSymtabEntry *)variables->symtab->data;

  if (!variables->names[index]) {
    g_autofree char *readable = fw_readable_name(entry->name);
    char *dot = strrchr(readable, '.');

    /* GCC adds a number to a function's static variable, as in "count.3". */
    if (dot && dot > readable && g_ascii_isdigit(dot[1]))
      *dot = '\0';
    variables->names[index] = intern(variables, readable, -1);
  }
  return variables->names[index];
}

/* Narrows @data from the whole variable @entry to the part of it at @address. */
static void
name_part(FwVariables *variables, const FwSymtabEntry *entry, const Dwarf_Die *type,
          guint64 address, FwData *data)
{
  g_autoptr(GString) path = g_string_new(NULL);
  Descent descent = {
      .address = address,
      .type = *type,
      .start = entry->address,
      .size = entry->size,
      .path = path,
  };

  for (guint depth = 0; depth < FW_MAX_DIE_DEPTH; depth++)
    if (!descend(&descent))
      break;
  data->base = descent.open.base;
  data->stride = descent.open.stride;
  if (descent.open.stride > 0) {
    data->path = intern(variables, path->str, (gssize)descent.open.text_start);
    data->rest = intern(variables, path->str + descent.open.text_end, -1);
  } else {
    data->path = intern(variables, path->str, -1);
  }
}

gboolean
fw_variables_find(FwVariables *variables, guint64 address, FwData *data, guint64 *offset)
{
  const FwSymtabEntry *entry = fw_symtab_before(variables->symtab, address);
  Dwarf_Die *type;
  Dwarf_Die plain;

  if (!entry || !fw_symtab_entry_contains(entry, address))
    return FALSE;
  *data = (FwData){
      .object = name_of(variables, entry),
      .path = "",
      .rest = "",
      .base = entry->address,
      .size = entry->size,
      .kind = FW_DATA_VARIABLE,
  };
  *offset = address - entry->address;
  type = type_at(variables, entry->address);
  if (type && dwarf_peel_type(type, &plain) == 0) {
    data->type = fw_type_reader_read(variables->reader, type);
    name_part(variables, entry, &plain, address, data);
  }
  return TRUE;
}

gboolean
fw_variables_find_global(FwVariables *variables, guint64 address, FwGlobal *global)
{
  const FwSymtabEntry *entry = fw_symtab_before(variables->symtab, address);
  Dwarf_Die *type;

  if (!entry || !fw_symtab_entry_contains(entry, address))
    return FALSE;
  global->name = name_of(variables, entry);
  global->offset = address - entry->address;
  type = type_at(variables, entry->address);
  return type && dwarf_peel_type(type, &global->type) == 0;
}
