#include "symbols/dwarf/types.h"

#include "symbols/dwarf/dies.h"
#include "symbols/dwarf/dwarf-file.h"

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
  gboolean is_void; /* so it has no @type */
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

  while (fw_dwarf_next_full_unit(dwarf, &unit, &root))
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
                   _("%s is neither an array nor a pointer. Watch it whole, or one of its fields."),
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

/* Pointers */

static gboolean
is_reference(Dwarf_Die *type)
{
  return dwarf_tag(type) == DW_TAG_reference_type ||
         dwarf_tag(type) == DW_TAG_rvalue_reference_type;
}

/* Moves @part to the first pointer among its members and their members. */
static gboolean
find_first_pointer(Part *part, guint depth)
{
  Dwarf_Die child, type;

  FW_FOR_EACH_CHILD (child, &part->type) {
    Part inner;

    if (!fw_die_is_member(&child, &type))
      continue;
    inner = member_part(part, &child, type);
    if (dwarf_tag(&type) == DW_TAG_pointer_type ||
        (has_members(&type) && depth < FW_MAX_DIE_DEPTH && find_first_pointer(&inner, depth + 1))) {
      *part = inner;
      return TRUE;
    }
  }
  return FALSE;
}

/* Whether @part is a pointer. If it is one of C++'s smart ones, it becomes the plain one inside. */
static gboolean
take_as_pointer(Part *part)
{
  const char *name = dwarf_diename(&part->type);

  if (dwarf_tag(&part->type) == DW_TAG_pointer_type)
    return TRUE;
  return name && (g_str_has_prefix(name, "unique_ptr<") || g_str_has_prefix(name, "shared_ptr<")) &&
         find_first_pointer(part, 0);
}

static gboolean
find_definition_in(Dwarf_Die *scope, const char *name, Dwarf_Die *definition, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, scope) {
    if (has_members(&child) && !dwarf_hasattr(&child, DW_AT_declaration) &&
        g_strcmp0(dwarf_diename(&child), name) == 0) {
      *definition = child;
      return TRUE;
    }
    if (dwarf_tag(&child) == DW_TAG_namespace && depth < FW_MAX_DIE_DEPTH &&
        find_definition_in(&child, name, definition, depth + 1))
      return TRUE;
  }
  return FALSE;
}

/* The source file that has a pointer often only declares the struct behind it. */
static void
complete_type(Dwarf_Die *type)
{
  const char *name = dwarf_diename(type);
  Dwarf *dwarf = dwarf_cu_getdwarf(type->cu);
  Dwarf_CU *unit = NULL;
  Dwarf_Die root;

  if (!name || !has_members(type) || !dwarf_hasattr(type, DW_AT_declaration))
    return;
  while (fw_dwarf_next_full_unit(dwarf, &unit, &root))
    if (find_definition_in(&root, name, type, 0))
      return;
}

/* Moves @part, which is a pointer or a reference, to the element @index of what it points to. */
static gboolean
enter_pointee(Part *part, const char *so_far, guint64 index, FwShape *shape, GError **error)
{
  Part pointee = {0};
  Dwarf_Die unit;
  guint8 address_bytes = sizeof(gpointer);

  if (shape->n_pointers == FW_MAX_POINTERS)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("Going through %s takes more than the CPU’s %d debug registers, since each "
                     "pointer on the way needs one. Start from a nearer variable."),
                   so_far, FW_DEBUG_REGISTERS);
  dwarf_diecu(&part->type, &unit, &address_bytes, NULL);
  shape->pointer_bytes = address_bytes;
  shape->pointer_offsets[shape->n_pointers++] = part->offset;
  pointee.is_void = !fw_die_type(&part->type, &pointee.type);
  if (!pointee.is_void) {
    complete_type(&pointee.type);
    pointee.size = fw_die_size(&pointee.type);
  }
  pointee.offset = index * pointee.size;
  *part = pointee;
  if (index > 0 && pointee.size == 0)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The size of what %s points to is not known. Give an offset and a length, as "
                     "in *%s+8/4."),
                   so_far, so_far);
  return TRUE;
}

/* Paths */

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
follow_one(Part *part, const char *so_far, const char **rest, FwShape *shape, GError **error)
{
  gboolean is_arrow = g_str_has_prefix(*rest, "->");
  guint64 index;

  if (**rest == '.' || is_arrow) {
    const char *start = *rest + (is_arrow ? strlen("->") : strlen("."));
    g_autofree char *member = g_strndup(start, strcspn(start, ".[-"));

    *rest = start + strlen(member);
    /* Like gdb, this takes either sign for the other. */
    if ((is_arrow ? take_as_pointer(part) : dwarf_tag(&part->type) == DW_TAG_pointer_type) &&
        !enter_pointee(part, so_far, 0, shape, error))
      return FALSE;
    return enter_member(part, so_far, member, error);
  }
  if (!take_index(rest, &index))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("“%s” cannot follow %s. Write fields and numbered elements, as in "
                     "table[3].count or conn->timeout."),
                   *rest, so_far);
  if (take_as_pointer(part))
    return enter_pointee(part, so_far, index, shape, error);
  return enter_element(part, so_far, index, error);
}

static void
list_members(Part part, FwShape *shape)
{
  FwShape ignored = {0};

  shape->is_pointer = take_as_pointer(&part) && enter_pointee(&part, "", 0, &ignored, NULL);
  if (has_members(&part.type))
    find_member(&part, NULL, shape->members, 0);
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

  while (*rest || is_reference(&part.type)) {
    g_autofree char *so_far = g_strdup_printf("%s%.*s", name, (int)(rest - path), path);
    gboolean succeeded = is_reference(&part.type) ? enter_pointee(&part, so_far, 0, shape, error)
                                                  : follow_one(&part, so_far, &rest, shape, error);

    if (!succeeded)
      return FALSE;
  }
  shape->offset = part.offset;
  shape->size = part.size;
  if (part.is_void)
    return TRUE;
  shape->has_type = !part.is_bit_field;
  list_members(part, shape);
  describe_values(&part, shape);
  return TRUE;
}
