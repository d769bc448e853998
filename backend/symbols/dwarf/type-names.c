/* The names are for people who look at a layout, so they are simpler than C's declarators: a
 * pointer to an array is "int[4] *", and every function is "function". */
#include "symbols/dwarf/type-names.h"

#include "symbols/dwarf/dies.h"

static void append_type(GString *name, Dwarf_Die *type, guint depth);

/* Appends the type that @type points to, qualifies or repeats. */
static void
append_target(GString *name, Dwarf_Die *type, guint depth)
{
  Dwarf_Die target;

  if (depth < FW_MAX_DIE_DEPTH && fw_die_declared_type(type, &target))
    append_type(name, &target, depth + 1);
  else
    g_string_append(name, "void");
}

static void
append_pointer(GString *name, Dwarf_Die *type, const char *sign, guint depth)
{
  append_target(name, type, depth);
  if (!g_str_has_suffix(name->str, "*"))
    g_string_append_c(name, ' ');
  g_string_append(name, sign);
}

static void
append_qualified(GString *name, Dwarf_Die *type, const char *qualifier, guint depth)
{
  g_autoptr(GString) target = g_string_new(NULL);

  append_target(target, type, depth);
  if (g_str_has_suffix(target->str, "*"))
    g_string_append_printf(name, "%s%s", target->str, qualifier);
  else if (g_str_has_prefix(target->str, qualifier)) /* GCC qualifies an array and its elements */
    g_string_append(name, target->str);
  else
    g_string_append_printf(name, "%s %s", qualifier, target->str);
}

static void
append_array(GString *name, Dwarf_Die *type, guint depth)
{
  Dwarf_Die dimension;

  append_target(name, type, depth);
  FW_FOR_EACH_CHILD (dimension, type) {
    guint64 count = fw_die_count(&dimension);

    if (count > 0)
      g_string_append_printf(name, "[%" G_GUINT64_FORMAT "]", count);
    else
      g_string_append(name, "[]");
  }
}

/* Only C needs the keyword before a name. */
static void
append_tagged(GString *name, Dwarf_Die *type, const char *keyword)
{
  const char *tag = dwarf_diename(type);
  Dwarf_Die unit;
  int language = dwarf_diecu(type, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
  gboolean is_c = language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
                  language == DW_LANG_C11;

  if (!tag)
    g_string_append(name, keyword);
  else if (is_c)
    g_string_append_printf(name, "%s %s", keyword, tag);
  else
    g_string_append(name, tag);
}

static void
append_type(GString *name, Dwarf_Die *type, guint depth)
{
  const char *own_name = dwarf_diename(type);

  switch (dwarf_tag(type)) {
  case DW_TAG_pointer_type:
    append_pointer(name, type, "*", depth);
    break;
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    append_pointer(name, type, "&", depth);
    break;
  case DW_TAG_const_type:
    append_qualified(name, type, "const", depth);
    break;
  case DW_TAG_volatile_type:
    append_qualified(name, type, "volatile", depth);
    break;
  case DW_TAG_atomic_type:
    append_qualified(name, type, "_Atomic", depth);
    break;
  case DW_TAG_restrict_type:
    append_target(name, type, depth);
    break;
  case DW_TAG_array_type:
    append_array(name, type, depth);
    break;
  case DW_TAG_structure_type:
    append_tagged(name, type, "struct");
    break;
  case DW_TAG_class_type:
    append_tagged(name, type, "class");
    break;
  case DW_TAG_union_type:
    append_tagged(name, type, "union");
    break;
  case DW_TAG_enumeration_type:
    append_tagged(name, type, "enum");
    break;
  case DW_TAG_subroutine_type:
    g_string_append(name, "function");
    break;
  default:
    g_string_append(name, own_name ? own_name : "?");
    break;
  }
}

char *
fw_type_spell(Dwarf_Die *type)
{
  GString *name = g_string_new(NULL);

  append_type(name, type, 0);
  return g_string_free(name, FALSE);
}
