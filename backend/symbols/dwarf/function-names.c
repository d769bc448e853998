/* A linkage name has a function's scopes and parameters. GCC leaves it out for a function that no
 * other unit can see, so those are put together from the entries around its declaration. Such a
 * function is also known by its source file, since another file may have one of the same name. */
#include "symbols/dwarf/function-names.h"

#include "base/text.h"
#include "symbols/dwarf/dies.h"
#include "symbols/dwarf/type-names.h"
#include "symbols/elf/elf-file.h"

typedef enum { OTHER_LANGUAGE, C, C_PLUS_PLUS } Language;

static Dwarf_Die
find_declaration(Dwarf_Die die)
{
  Dwarf_Attribute attribute;
  Dwarf_Die next;

  for (guint i = 0; i < FW_MAX_DIE_DEPTH; i++) {
    if (!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
        !dwarf_attr(&die, DW_AT_specification, &attribute))
      break;
    if (!dwarf_formref_die(&attribute, &next))
      break;
    die = next;
  }
  return die;
}

/* A unit that dwz has shared says nothing of its language, and then the user's counts. */
static Language
find_language(Dwarf_Die *declaration, Dwarf_Die *user)
{
  Dwarf_Die unit;
  int language = dwarf_diecu(declaration, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;

  if (language < 0 && dwarf_diecu(user, &unit, NULL, NULL))
    language = dwarf_srclang(&unit);
  switch (language) {
  case DW_LANG_C:
  case DW_LANG_C89:
  case DW_LANG_C99:
  case DW_LANG_C11:
    return C;
  case DW_LANG_C_plus_plus:
  case DW_LANG_C_plus_plus_03:
  case DW_LANG_C_plus_plus_11:
  case DW_LANG_C_plus_plus_14:
    return C_PLUS_PLUS;
  default:
    return OTHER_LANGUAGE;
  }
}

/* Entries are stored in the order of their tree. So the one around @target is the last child that
 * starts no later. */
static gboolean
find_child_around(Dwarf_Die *parent, const Dwarf_Die *target, Dwarf_Die *found)
{
  gboolean has_any = FALSE;
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, parent) {
    if (child.addr > target->addr)
      break;
    *found = child;
    has_any = TRUE;
  }
  return has_any;
}

/* How many types without a name @scope declares up to @last, in its blocks too. */
static guint
count_unnamed_types(Dwarf_Die *scope, const Dwarf_Die *last, guint depth)
{
  guint count = 0;
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, scope) {
    int tag = dwarf_tag(&child);

    if (child.addr > last->addr)
      break;
    if (tag == DW_TAG_lexical_block && depth < FW_MAX_DIE_DEPTH)
      count += count_unnamed_types(&child, last, depth + 1);
    else if ((tag == DW_TAG_structure_type || tag == DW_TAG_class_type) && !dwarf_diename(&child))
      count++;
  }
  return count;
}

/* A lambda's type has no name, and is told from its neighbours by a number. */
static void
append_scopes(GString *name, Dwarf_Die *declaration)
{
  Dwarf_Die scope, inner, named_scope;

  if (!dwarf_diecu(declaration, &scope, NULL, NULL))
    return;
  named_scope = scope;
  for (guint depth = 0; depth < FW_MAX_DIE_DEPTH; depth++) {
    if (!find_child_around(&scope, declaration, &inner) || inner.addr == declaration->addr)
      return;
    scope = inner;
    if (dwarf_tag(&scope) == DW_TAG_lexical_block)
      continue;
    if (dwarf_diename(&scope))
      g_string_append_printf(name, "%s::", dwarf_diename(&scope));
    else if (dwarf_tag(&scope) == DW_TAG_namespace)
      g_string_append(name, "(anonymous namespace)::");
    else
      g_string_append_printf(name,
                             "{unnamed type#%u}::", count_unnamed_types(&named_scope, &scope, 0));
    named_scope = scope;
  }
}

static void
append_parameters(GString *signature, Dwarf_Die *declaration)
{
  const char *separator = "";
  Dwarf_Die child, type;

  g_string_append_c(signature, '(');
  FW_FOR_EACH_CHILD (child, declaration) {
    g_autofree char *spelt = NULL;

    if (dwarf_tag(&child) != DW_TAG_formal_parameter || dwarf_hasattr(&child, DW_AT_artificial) ||
        !fw_die_declared_type(&child, &type))
      continue;
    spelt = fw_type_spell(&type);
    g_string_append_printf(signature, "%s%s", separator, spelt);
    separator = ", ";
  }
  g_string_append_c(signature, ')');
}

FwSymbol *
fw_function_symbol(FwSites *sites, Dwarf_Die *function, const FwSymbolName *own)
{
  Dwarf_Die declaration = find_declaration(*function);
  Language language = find_language(&declaration, function);
  Dwarf_Attribute attribute;
  const char *linkage =
      dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
  const char *raw = linkage ? linkage : dwarf_diename(function);
  gboolean is_local =
      language != OTHER_LANGUAGE && !dwarf_hasattr_integrate(function, DW_AT_external);
  gboolean must_spell = language == C_PLUS_PLUS && is_local && !linkage;
  g_autoptr(GString) name = g_string_new(own ? own->name : NULL);
  g_autoptr(GString) signature = g_string_new(own ? own->signature : NULL);

  if (!own && (!raw || !*raw))
    return fw_sites_symbol(sites, (FwSymbolName){0});
  if (!own) {
    g_autofree char *readable = fw_readable_name(raw);
    g_autofree char *in_full = fw_readable_signature(raw);

    if (must_spell)
      append_scopes(name, &declaration);
    g_string_append(name, readable);
    g_string_assign(signature, in_full);
  }
  if (must_spell) {
    g_string_assign(signature, name->str);
    append_parameters(signature, &declaration);
  }
  return fw_sites_symbol(sites, (FwSymbolName){
                                    .name = name->str,
                                    .signature = signature->str,
                                    .source = is_local ? fw_die_file(&declaration) : NULL,
                                    .is_named = TRUE,
                                });
}
