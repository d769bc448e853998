/* Small questions about DWARF's debugging information entries (DIEs). Private to this folder. */
#pragma once

#include "base/base.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* This is deeper than any real program nests. It ends the cycles that a damaged file may have. */
#define FW_MAX_DIE_DEPTH 64

#define FW_FOR_EACH_CHILD(child, parent)                                                           \
  for (int more_ = dwarf_child(parent, &(child)); more_ == 0;                                      \
       more_ = dwarf_siblingof(&(child), &(child)))

/* Moves @unit, which starts as NULL, to the next unit that libdw understands, and gives its @root.
 * FALSE after the last. */
static inline gboolean
fw_die_next_unit(Dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *root)
{
  while (dwarf_get_units(dwarf, *unit, unit, NULL, NULL, root, NULL) == 0)
    if (root->addr)
      return TRUE;
  return FALSE;
}

/* Finds the type of @die as it is written. */
static inline gboolean
fw_die_declared_type(Dwarf_Die *die, Dwarf_Die *type)
{
  Dwarf_Attribute attribute;

  return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

/* Finds the type of @die, without typedefs and qualifiers. */
static inline gboolean
fw_die_type(Dwarf_Die *die, Dwarf_Die *type)
{
  Dwarf_Die named;

  return fw_die_declared_type(die, &named) && dwarf_peel_type(&named, type) == 0;
}

/* The value of the attribute @name. This and the next three are 0 where DWARF does not say. */
static inline guint64
fw_die_number(Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;

  dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
  return number;
}

static inline guint64
fw_die_size(Dwarf_Die *type)
{
  Dwarf_Word size = 0;

  dwarf_aggregate_size(type, &size);
  return size;
}

/* The source file that declares @die, or NULL. dwarf_decl_file() would take DWARF 5's first file
 * for none. */
static inline const char *
fw_die_file(Dwarf_Die *die)
{
  Dwarf_Attribute attribute;
  Dwarf_Files *files;
  Dwarf_Word number;
  Dwarf_Die unit;

  if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &number) != 0 ||
      !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
      dwarf_getsrcfiles(&unit, &files, NULL) != 0)
    return NULL;
  return dwarf_filesrc(files, number, NULL, NULL);
}

/* The number of elements in one dimension of an array. */
static inline guint64
fw_die_count(Dwarf_Die *range)
{
  if (dwarf_hasattr(range, DW_AT_upper_bound))
    return fw_die_number(range, DW_AT_upper_bound) + 1;
  return fw_die_number(range, DW_AT_count);
}

/* The address of a global or static variable. */
static inline guint64
fw_die_address(Dwarf_Die *variable)
{
  Dwarf_Attribute location, indirect;
  Dwarf_Addr found = 0;
  Dwarf_Op *ops;
  gsize n_ops;

  if (!dwarf_attr(variable, DW_AT_location, &location) ||
      dwarf_getlocation(&location, &ops, &n_ops) != 0 || n_ops != 1)
    return 0;
  if (ops->atom == DW_OP_addr)
    return ops->number;
  if ((ops->atom == DW_OP_addrx || ops->atom == DW_OP_GNU_addr_index) &&
      dwarf_getlocation_attr(&location, ops, &indirect) == 0)
    dwarf_formaddr(&indirect, &found);
  return found;
}

/* Whether @die is a member or a base class that takes room in its struct. If so, it sets @type. */
static inline gboolean
fw_die_is_member(Dwarf_Die *die, Dwarf_Die *type)
{
  int tag = dwarf_tag(die);

  if (tag != DW_TAG_member && tag != DW_TAG_inheritance)
    return FALSE;
  /* A static member is only declared here. */
  return !dwarf_hasattr(die, DW_AT_declaration) && fw_die_type(die, type);
}

static inline gboolean
fw_die_may_hold_variables(Dwarf_Die *die)
{
  int tag = dwarf_tag(die);

  return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace;
}
