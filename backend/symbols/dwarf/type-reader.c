/* A type is read from the inside out: first those of its members or elements, and then itself. It
 * keeps the name by which it was reached, which may be a typedef's.
 *
 * What cannot be described becomes a scalar of the same name and size. That is a type beyond the
 * model's limits, and one that contains itself, as it may in a damaged file. Each entry is read
 * once. */
#include "symbols/dwarf/type-reader.h"

#include "symbols/dwarf/dies.h"
#include "symbols/dwarf/type-names.h"

#define STRING_CHUNK_BYTES 1024

struct FwTypeReader {
  GHashTable *types; /* FwType, by the address of its entry, or of the FwType that it repeats */
  GStringChunk *strings;
  guint depth; /* how many types are being read */
};

static void
free_type(gpointer data)
{
  FwType *type = data;

  g_free(type->members);
  g_free(type);
}

FwTypeReader *
fw_type_reader_new(void)
{
  FwTypeReader *reader = g_new0(FwTypeReader, 1);

  reader->types = g_hash_table_new_full(NULL, NULL, NULL, free_type);
  reader->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
  return reader;
}

void
fw_type_reader_free(FwTypeReader *reader)
{
  g_hash_table_unref(reader->types);
  g_string_chunk_free(reader->strings);
  g_free(reader);
}

/* Turns any bytes into a name that is short enough, and that lives as long as @reader. */
static const char *
intern(FwTypeReader *reader, const char *bytes)
{
  const char *ellipsis = "…";
  g_autofree char *name = g_utf8_make_valid(bytes ? bytes : "", -1);

  if (strlen(name) > FW_MAX_TYPE_NAME_BYTES) {
    char *cut = g_utf8_find_prev_char(name, name + FW_MAX_TYPE_NAME_BYTES - strlen(ellipsis));

    g_strlcpy(cut, ellipsis, strlen(ellipsis) + 1);
  }
  return g_string_chunk_insert_const(reader->strings, name);
}

/* A scalar, which the table of types owns. */
static FwType *
add_type(FwTypeReader *reader, gpointer key, const char *name, guint64 size)
{
  FwType *type = g_new(FwType, 1);

  *type = (FwType){
      .name = intern(reader, name),
      .size = size <= FW_MAX_TYPE_BYTES ? size : 0,
  };
  fw_type_measure(type);
  g_hash_table_insert(reader->types, key, type);
  return type;
}

/* Since version 4, DWARF can count a bit field's place from the start of the struct. The older way,
 * which compilers still use, counts from the most significant bit of a unit of storage. This takes
 * the machine to be little-endian. */
static void
place_bit_field(Dwarf_Die *die, FwMember *member)
{
  guint64 first_bit = member->offset * 8 + fw_die_number(die, DW_AT_data_bit_offset);

  if (dwarf_hasattr(die, DW_AT_bit_offset)) {
    guint64 unit_bytes = fw_die_number(die, DW_AT_byte_size);

    if (unit_bytes == 0)
      unit_bytes = member->type->size;
    first_bit += unit_bytes * 8 - fw_die_number(die, DW_AT_bit_offset) - member->n_bits;
  }
  member->offset = first_bit / 8;
  member->first_bit = first_bit % 8;
  member->size = ((guint64)member->first_bit + member->n_bits + 7) / 8;
}

static gboolean
is_empty_class(const FwType *type)
{
  return type->size == 1 && type->kind == FW_TYPE_KIND_STRUCT && type->n_members == 0;
}

/* FALSE if @die is not a member that takes room. */
static gboolean
read_member(FwTypeReader *reader, Dwarf_Die *die, FwMember *member)
{
  Dwarf_Die type;

  if (!fw_die_is_member(die, &type) || !fw_die_declared_type(die, &type))
    return FALSE;
  *member = (FwMember){
      .name = intern(reader, dwarf_diename(die)),
      .type = fw_type_reader_read(reader, &type),
      .offset = fw_die_number(die, DW_AT_data_member_location),
      .n_bits = fw_die_number(die, DW_AT_bit_size),
      .is_base = dwarf_tag(die) == DW_TAG_inheritance,
  };
  member->size = member->type->size;
  if (member->n_bits > 0)
    place_bit_field(die, member);
  return !member->is_base || !is_empty_class(member->type);
}

/* Of two members at one place, an empty class comes first. */
static int
compare_places(gconstpointer left, gconstpointer right)
{
  const FwMember *a = left, *b = right;

  if (a->offset != b->offset)
    return FW_COMPARE(a->offset, b->offset);
  if (a->first_bit != b->first_bit)
    return FW_COMPARE(a->first_bit, b->first_bit);
  return FW_COMPARE(is_empty_class(b->type), is_empty_class(a->type));
}

/* A member of a struct ends where the next begins, because C++ fills the padding of a base class. A
 * class that DWARF only declares has no size, and is taken to reach that far. */
static void
settle_sizes(GArray *members, guint64 struct_size)
{
  for (guint i = 0; i < members->len; i++) {
    FwMember *member = &g_array_index(members, FwMember, i);
    guint64 next = i + 1 < members->len ? member[1].offset : struct_size;
    guint64 room = next > member->offset ? next - member->offset : 0;
    gboolean is_only_declared = member->size == 0 && member->type->kind == FW_TYPE_KIND_SCALAR;

    if (is_only_declared || (member->n_bits == 0 && member->size > room))
      member->size = room;
  }
}

/* Only the running program knows where a virtual base is. They all lie after the other members, so
 * one member stands for them there. */
static void
add_virtual_bases(FwTypeReader *reader, GArray *members)
{
  static const char name[] = "virtual bases";
  FwMember bases = {.name = "", .type = g_hash_table_lookup(reader->types, name), .is_base = TRUE};

  if (!bases.type)
    bases.type = add_type(reader, (gpointer)name, name, 0);
  for (guint i = 0; i < members->len; i++) {
    const FwMember *member = &g_array_index(members, FwMember, i);

    bases.offset = MAX(bases.offset, member->offset + member->size);
  }
  g_array_append_val(members, bases);
}

static void
read_members(FwTypeReader *reader, Dwarf_Die *die, FwType *type)
{
  GArray *members = g_array_new(FALSE, FALSE, sizeof(FwMember));
  gboolean has_virtual_bases = FALSE;
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, die) {
    FwMember member;

    if (dwarf_tag(&child) == DW_TAG_inheritance && fw_die_number(&child, DW_AT_virtuality))
      has_virtual_bases = TRUE;
    else if (read_member(reader, &child, &member))
      g_array_append_val(members, member);
    else if (dwarf_tag(&child) == DW_TAG_variant_part) /* an enum of Rust's */
      type->kind = FW_TYPE_KIND_SCALAR;
  }
  if (type->kind == FW_TYPE_KIND_SCALAR) {
    g_array_unref(members);
    return;
  }
  g_array_sort(members, compare_places);
  if (has_virtual_bases)
    add_virtual_bases(reader, members);
  if (type->kind == FW_TYPE_KIND_STRUCT)
    settle_sizes(members, type->size);
  type->n_members = members->len;
  type->members = (FwMember *)g_array_free(members, FALSE);
}

/* @die has no typedef or qualifier around it. */
static void
read_insides(FwTypeReader *reader, Dwarf_Die *die, FwType *type)
{
  int tag = dwarf_tag(die);
  Dwarf_Die element;

  if (tag == DW_TAG_array_type && fw_die_declared_type(die, &element)) {
    FwType *element_type = fw_type_reader_read(reader, &element);

    if (element_type->size > 0) {
      type->kind = FW_TYPE_KIND_ARRAY;
      type->element = element_type;
    }
  } else if (dwarf_hasattr(die, DW_AT_declaration)) {
    return;
  } else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
    type->kind = FW_TYPE_KIND_STRUCT;
    read_members(reader, die, type);
  } else if (tag == DW_TAG_union_type) {
    type->kind = FW_TYPE_KIND_UNION;
    read_members(reader, die, type);
  }
}

/* Takes off typedefs and qualifiers. With -fdebug-types-section, a struct is in another unit. */
static gboolean
find_definition(Dwarf_Die *type, Dwarf_Die *definition)
{
  Dwarf_Attribute signature;

  if (dwarf_peel_type(type, definition) != 0)
    return FALSE;
  if (dwarf_attr(definition, DW_AT_signature, &signature))
    return dwarf_formref_die(&signature, definition) != NULL;
  return TRUE;
}

/* Whether @whole, which is to take the place of @stand_in, has that inside it. */
static gboolean
contains(const FwType *whole, const FwType *stand_in)
{
  if (whole == stand_in || (whole->element && contains(whole->element, stand_in)))
    return TRUE;
  for (guint32 i = 0; i < whole->n_members; i++)
    if (contains(whole->members[i].type, stand_in))
      return TRUE;
  return FALSE;
}

FwType *
fw_type_reader_read(FwTypeReader *reader, Dwarf_Die *die)
{
  FwType *type = g_hash_table_lookup(reader->types, die->addr);
  g_autofree char *name = NULL;
  Dwarf_Die definition;
  FwType full;

  if (type)
    return type;
  name = fw_type_spell(die);
  if (!find_definition(die, &definition))
    return add_type(reader, die->addr, name, 0);
  type = add_type(reader, die->addr, name, fw_die_size(&definition));
  if (reader->depth >= FW_MAX_TYPE_DEPTH)
    return type;

  full = *type;
  reader->depth++;
  read_insides(reader, &definition, &full);
  reader->depth--;
  if (fw_type_measure(&full) && !contains(&full, type))
    *type = full;
  else
    g_free(full.members);
  return type;
}

FwType *
fw_type_reader_repeat(FwTypeReader *reader, FwType *element)
{
  FwType *type = g_hash_table_lookup(reader->types, element);
  g_autofree char *name = NULL;
  FwType full;

  if (type)
    return type;
  name = g_strconcat(element->name, "[]", NULL);
  type = add_type(reader, element, name, 0);
  full = (FwType){.name = type->name, .kind = FW_TYPE_KIND_ARRAY, .element = element};
  if (fw_type_measure(&full))
    *type = full;
  return type;
}
