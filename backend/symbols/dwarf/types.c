#include "symbols/dwarf/types.h"

#include "symbols/dwarf/dies.h"

#define MAX_LABEL_BYTES 4096

typedef struct {
  guint64 address;
  const char *exported_name;
  Dwarf_Die *type;
  gboolean found_declaration;
} VariableSearch;

/* The part of a variable that a path has led to so far. */
typedef struct {
  Dwarf_Die type;
  guint n_indexed; /* if @type is an array: how many of its dimensions have had their index */
  guint64 offset, size;
  gboolean is_bit_field;
} Part;

static gboolean
declares(Dwarf_Die *variable, const char *name)
{
  return name && dwarf_hasattr(variable, DW_AT_declaration) &&
         g_strcmp0(dwarf_diename(variable), name) == 0;
}

/* Returns whether it found the definition. A program that has its own copy of a library's variable
 * only declares it, so declarations are noted on the way. */
static gboolean
search_scope(VariableSearch *search, Dwarf_Die *scope, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, scope) {
    if (dwarf_tag(&child) == DW_TAG_variable) {
      if (fw_die_address(&child) == search->address)
        return fw_die_type(&child, search->type);
      if (declares(&child, search->exported_name))
        search->found_declaration = fw_die_type(&child, search->type);
    } else if (fw_die_may_hold_variables(&child) && depth < FW_MAX_DIE_DEPTH) {
      if (search_scope(search, &child, depth + 1))
        return TRUE;
    }
  }
  return FALSE;
}

gboolean
fw_type_of_variable(Dwarf *dwarf, guint64 address, const char *exported_name, Dwarf_Die *type)
{
  VariableSearch search = {.address = address, .exported_name = exported_name, .type = type};
  Dwarf_CU *unit = NULL;
  Dwarf_Die root;

  while (fw_die_next_unit(dwarf, &unit, &root))
    if (search_scope(&search, &root, 0))
      return TRUE;
  return search.found_declaration;
}

static gboolean
has_members(Dwarf_Die *type)
{
  int tag = dwarf_tag(type);

  return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

/* A bit field gets all the bytes that hold any of its bits. */
static Part
member_part(const Part *outer, Dwarf_Die *member, Dwarf_Die type)
{
  guint64 n_bits = fw_die_number(member, DW_AT_bit_size);
  guint64 first_bit = fw_die_number(member, DW_AT_data_bit_offset);
  Part part = {
      .type = type,
      .offset = outer->offset + fw_die_number(member, DW_AT_data_member_location) + first_bit / 8,
      .size = fw_die_size(&type),
      .is_bit_field = n_bits > 0,
  };

  if (part.is_bit_field && dwarf_hasattr(member, DW_AT_data_bit_offset))
    part.size = (first_bit % 8 + n_bits + 7) / 8;
  return part;
}

/* Moves @part to its member @name, which may be inside a base class or a nameless member. The names
 * that it passes on the way are added to @passed, so a NULL @name lists them all. */
static gboolean
find_member(Part *part, const char *name, GPtrArray *passed, guint depth)
{
  Dwarf_Die child, type;

  FW_FOR_EACH_CHILD (child, &part->type) {
    const char *own_name = dwarf_diename(&child);
    gboolean found = FALSE;
    Part inner;

    if (!fw_die_is_member(&child, &type))
      continue;
    inner = member_part(part, &child, type);
    if (own_name)
      found = g_strcmp0(own_name, name) == 0;
    else if (has_members(&type) && depth < FW_MAX_DIE_DEPTH)
      found = find_member(&inner, name, passed, depth + 1);

    if (found) {
      *part = inner;
      return TRUE;
    }
    if (own_name)
      g_ptr_array_add(passed, g_utf8_make_valid(own_name, -1));
  }
  return FALSE;
}

/* In these functions, @so_far is what the user called @part, for messages. */
static gboolean
enter_member(Part *part, const char *so_far, const char *name, GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  g_autofree char *list = NULL;

  if (!has_members(&part->type))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s is not a struct or a union, so it has no field “%s”. Watch it whole."),
                   so_far, name);
  if (find_member(part, name, names, 0))
    return TRUE;
  list = g_strjoinv(", ", (char **)names->pdata);
  return fw_fail(error, FW_ERROR_EVENT, _("%s has no field “%s”. Its fields are: %s."), so_far,
                 name, list);
}

static gboolean
enter_element(Part *part, const char *so_far, guint64 index, GError **error)
{
  guint64 count = 0; /* stays 0 for a flexible array */
  guint n_dimensions = 0;
  Dwarf_Die dimension, element;

  if (dwarf_tag(&part->type) != DW_TAG_array_type || !fw_die_type(&part->type, &element))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s is not an array. To watch what a pointer points to, give that address, as "
                     "in mem:0x1000/8:w."),
                   so_far);
  FW_FOR_EACH_CHILD (dimension, &part->type) {
    if (n_dimensions == part->n_indexed)
      count = fw_die_count(&dimension);
    n_dimensions++;
  }
  if (count > 0 && index >= count)
    return fw_fail(error, FW_ERROR_EVENT, _("%s has %llu elements. Give an index below that."),
                   so_far, (unsigned long long)count);

  part->size = count > 0 ? part->size / count : fw_die_size(&element);
  part->offset += index * part->size;
  part->n_indexed++;
  if (part->n_indexed >= n_dimensions)
    *part = (Part){.type = element, .offset = part->offset, .size = part->size};
  return TRUE;
}

/* Reads "[3]" or "[0x1f]", and moves @text past it. */
static gboolean
take_index(const char **text, guint64 *index)
{
  const char *digits = *text + 1;
  char *end;

  if (**text != '[' || !g_ascii_isdigit(*digits))
    return FALSE;
  *index = g_ascii_strtoull(digits, &end, g_ascii_strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
  if (*end != ']')
    return FALSE;
  *text = end + 1;
  return TRUE;
}

/* Follows the field or the index that @rest starts with, and moves @rest past it. */
static gboolean
follow_one(Part *part, const char *so_far, const char **rest, GError **error)
{
  guint64 index;

  if (**rest == '.') {
    /* The name also ends at the "-" of "->", so that the next step can refuse that. */
    gsize length = strcspn(*rest + 1, ".[-");
    g_autofree char *member = g_strndup(*rest + 1, length);

    *rest += 1 + length;
    return enter_member(part, so_far, member, error);
  }
  if (take_index(rest, &index))
    return enter_element(part, so_far, index, error);
  return fw_fail(error, FW_ERROR_EVENT,
                 _("“%s” cannot follow %s. Write fields and numbered elements, as in "
                   "table[3].count; pointers are not followed."),
                 *rest, so_far);
}

static gboolean
is_negative_enumerator(Dwarf_Die *enumerator, gint64 value)
{
  Dwarf_Attribute attribute;

  return value < 0 && dwarf_attr(enumerator, DW_AT_const_value, &attribute) &&
         dwarf_whatform(&attribute) == DW_FORM_sdata;
}

static void
describe_enumeration(Dwarf_Die *type, FwShape *shape)
{
  GString *labels = g_string_new(" ");
  Dwarf_Die enumerator;

  FW_FOR_EACH_CHILD (enumerator, type) {
    gint64 value = (gint64)fw_die_number(&enumerator, DW_AT_const_value);
    const char *raw_name = dwarf_diename(&enumerator);
    g_autofree char *name = g_utf8_make_valid(raw_name ? raw_name : "?", -1);

    if (is_negative_enumerator(&enumerator, value))
      shape->type = FW_VALUE_SIGNED;
    if (labels->len < MAX_LABEL_BYTES)
      g_string_append_printf(labels, "%" G_GINT64_FORMAT "=%s ", value, name);
  }
  shape->labels = g_string_free(labels, FALSE);
}

static FwValueType
value_type_of(guint64 encoding, guint64 size)
{
  if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
    return FW_VALUE_SIGNED;
  if (encoding == DW_ATE_float && size >= sizeof(float))
    return FW_VALUE_REAL;
  return FW_VALUE_UNSIGNED;
}

/* The type of an array's innermost elements. Any other type is returned as it is. */
static Dwarf_Die
innermost_element(Dwarf_Die type)
{
  for (guint depth = 0; depth < FW_MAX_DIE_DEPTH; depth++)
    if (dwarf_tag(&type) != DW_TAG_array_type || !fw_die_type(&type, &type))
      break;
  return type;
}

/* Says how to show the values in @part, if it is a scalar or an array of scalars. */
static void
describe_values(const Part *part, FwShape *shape)
{
  Dwarf_Die type = innermost_element(part->type);
  guint64 encoding = fw_die_number(&type, DW_AT_encoding);
  guint64 size = fw_die_size(&type);

  if (has_members(&type) || size > sizeof(guint64) || part->is_bit_field)
    return;
  shape->value_bytes = size;
  shape->type = value_type_of(encoding, size);
  if (dwarf_tag(&type) == DW_TAG_enumeration_type)
    describe_enumeration(&type, shape);
  else if (dwarf_tag(&type) != DW_TAG_base_type)
    shape->type = FW_VALUE_HEX;
  else if (encoding == DW_ATE_boolean)
    shape->labels = g_strdup(" 0=false 1=true ");
}

gboolean
fw_type_follow(Dwarf_Die type, const char *name, const char *path, FwShape *shape, GError **error)
{
  Part part = {.type = type, .size = shape->size};
  const char *rest = path;

  while (*rest) {
    g_autofree char *so_far = g_strdup_printf("%s%.*s", name, (int)(rest - path), path);

    if (!follow_one(&part, so_far, &rest, error))
      return FALSE;
  }
  shape->offset = part.offset;
  shape->size = part.size;
  shape->has_type = !part.is_bit_field;
  if (has_members(&part.type))
    find_member(&part, NULL, shape->members, 0);
  describe_values(&part, shape);
  return TRUE;
}
