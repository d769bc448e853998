#include "symbols/dwarf/types.h"

#include "symbols/dwarf/dies.h"

#define MAX_LABEL_BYTES 4096

/* A library's variable that the program has a copy of is only declared there; that is second best.
 */
static gboolean
search(Dwarf_Die *scope, const FwObject *object, guint depth, Dwarf_Die *type,
       gboolean *is_declared)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, scope) {
    int tag = dwarf_tag(&child);

    if (tag == DW_TAG_variable && fw_die_address(&child) == object->address)
      return fw_die_type(&child, type);
    if (tag == DW_TAG_variable && object->is_exported && dwarf_hasattr(&child, DW_AT_declaration) &&
        g_strcmp0(dwarf_diename(&child), object->name) == 0)
      *is_declared = fw_die_type(&child, type);
    if (fw_die_may_hold_variables(&child) && depth < FW_MAX_DIE_DEPTH &&
        search(&child, object, depth + 1, type, is_declared))
      return TRUE;
  }
  return FALSE;
}

gboolean
fw_type_of_variable(Dwarf *dwarf, const FwObject *object, Dwarf_Die *type)
{
  gboolean is_declared = FALSE;
  Dwarf_Die root;

  for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;)
    if (root.addr && search(&root, object, 0, type, &is_declared))
      return TRUE;
  return is_declared;
}

typedef struct {
  Dwarf_Die type;
  guint dimension; /* of an array: how many were indexed */
  guint64 offset, size;
  gboolean is_bit_field;
} Place;

static gboolean
is_record(Dwarf_Die *type)
{
  return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_union_type ||
         dwarf_tag(type) == DW_TAG_class_type;
}

static void
enter_member(Place *place, Dwarf_Die *member, Dwarf_Die type)
{
  guint64 bits = fw_die_number(member, DW_AT_bit_size),
          first_bit = fw_die_number(member, DW_AT_data_bit_offset);

  *place = (Place){
      type, 0, place->offset + fw_die_number(member, DW_AT_data_member_location) + first_bit / 8,
      fw_die_size(&type), bits > 0};
  if (bits && dwarf_hasattr(member, DW_AT_data_bit_offset))
    place->size = (first_bit % 8 + bits + 7) / 8;
}

/* Moves to the member @name, also of a base class or a nameless member; and lists those that it
 * passes. */
static gboolean
find_member(Place *place, const char *name, GPtrArray *passed, guint depth)
{
  Dwarf_Die child, type;

  FW_FOR_EACH_CHILD (child, &place->type) {
    const char *own = dwarf_diename(&child);
    Place inner = *place;

    if (!fw_die_is_member(&child, &type))
      continue;
    enter_member(&inner, &child, type);
    if (own ? strcmp(own, name) == 0
            : is_record(&type) && depth < FW_MAX_DIE_DEPTH &&
                  find_member(&inner, name, passed, depth + 1)) {
      *place = inner;
      return TRUE;
    }
    if (own)
      g_ptr_array_add(passed, g_utf8_make_valid(own, -1));
  }
  return FALSE;
}

static gboolean
step_into_member(Place *place, const char *so_far, const char *name, GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(8, g_free, TRUE);
  g_autofree char *list = NULL;

  if (!is_record(&place->type))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s is not a struct or a union, so it has no field “%s”. Watch it whole."),
                   so_far, name);
  if (find_member(place, name, names, 0))
    return TRUE;
  list = g_strjoinv(", ", (char **)names->pdata);
  return fw_fail(error, FW_ERROR_EVENT, _("%s has no field “%s”. Its fields are: %s."), so_far,
                 name, list);
}

static gboolean
step_into_element(Place *place, const char *so_far, guint64 index, GError **error)
{
  guint64 count = 0;
  guint n_dimensions = 0;
  Dwarf_Die range, element;

  if (dwarf_tag(&place->type) != DW_TAG_array_type || !fw_die_type(&place->type, &element))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s is not an array. To watch what a pointer points to, give that address, as "
                     "in mem:0x1000/8:w."),
                   so_far);
  FW_FOR_EACH_CHILD (range, &place->type) {
    if (n_dimensions++ == place->dimension)
      count = fw_die_count(&range);
  }
  if (count && index >= count)
    return fw_fail(error, FW_ERROR_EVENT, _("%s has %llu elements. Give an index below that."),
                   so_far, (unsigned long long)count);
  place->size = count ? place->size / count : fw_die_size(&element);
  place->offset += index * place->size;
  if (++place->dimension >= n_dimensions)
    *place = (Place){element, 0, place->offset, place->size};
  return TRUE;
}

static void
describe_enumeration(Dwarf_Die *type, FwShape *shape)
{
  GString *labels = g_string_new(" ");
  Dwarf_Attribute attribute;
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, type) {
    Dwarf_Sword value = (Dwarf_Sword)fw_die_number(&child, DW_AT_const_value);
    g_autofree char *name = g_utf8_make_valid(dwarf_diename(&child) ?: "?", -1);

    if (dwarf_attr(&child, DW_AT_const_value, &attribute) &&
        dwarf_whatform(&attribute) == DW_FORM_sdata && value < 0)
      shape->type = FW_VALUE_SIGNED;
    if (labels->len < MAX_LABEL_BYTES)
      g_string_append_printf(labels, "%" G_GINT64_FORMAT "=%s ", (gint64)value, name);
  }
  shape->labels = g_string_free(labels, FALSE);
}

static void
describe(Place *place, FwShape *shape)
{
  Dwarf_Die *type = &place->type;
  guint64 encoding;

  if (is_record(type))
    find_member(place, "", shape->members, 0);
  for (guint depth = 0;
       depth < FW_MAX_DIE_DEPTH && dwarf_tag(type) == DW_TAG_array_type && fw_die_type(type, type);)
    depth++;
  if (is_record(type) || fw_die_size(type) > 8 || place->is_bit_field)
    return;
  encoding = fw_die_number(type, DW_AT_encoding);
  shape->value_bytes = fw_die_size(type);
  shape->type = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? FW_VALUE_SIGNED
                : encoding == DW_ATE_float && shape->value_bytes >= 4       ? FW_VALUE_REAL
                                                                            : FW_VALUE_UNSIGNED;
  if (dwarf_tag(type) == DW_TAG_enumeration_type)
    describe_enumeration(type, shape);
  else if (dwarf_tag(type) != DW_TAG_base_type)
    shape->type = FW_VALUE_HEX;
  else if (encoding == DW_ATE_boolean)
    shape->labels = g_strdup(" 0=false 1=true ");
}

gboolean
fw_type_follow(Dwarf_Die type, const char *name, const char *path, FwShape *shape, GError **error)
{
  Place place = {type, .size = shape->size};

  for (const char *p = path; *p;) {
    g_autofree char *so_far = g_strdup_printf("%s%.*s", name, (int)(p - path), path);
    g_autofree char *word = g_strndup(p + 1, strcspn(p + 1, *p == '[' ? "]" : ".[-"));
    const char *next = p + 1 + strlen(word);
    char *end;
    guint64 index = g_ascii_strtoull(word, &end, g_ascii_strncasecmp(word, "0x", 2) == 0 ? 16 : 10);

    if (*p != '.' && (*p != '[' || *next++ != ']' || !g_ascii_isdigit(*word) || *end))
      return fw_fail(error, FW_ERROR_EVENT,
                     _("“%s” cannot follow %s. Write fields and numbered elements, as in "
                       "table[3].count; pointers are not followed."),
                     p, so_far);
    if (!(*p == '.' ? step_into_member(&place, so_far, word, error)
                    : step_into_element(&place, so_far, index, error)))
      return FALSE;
    p = next;
  }
  shape->offset = place.offset;
  shape->size = place.size;
  shape->has_type = !place.is_bit_field;
  describe(&place, shape);
  return TRUE;
}
