/* Small questions about DWARF's entries. Private to this folder. */
#pragma once

#include "base/base.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Deeper than any real program nests; a damaged file may have cycles. */
#define FW_MAX_DIE_DEPTH 64

#define FW_FOR_EACH_CHILD(child, parent)                                                           \
  for (int more_ = dwarf_child(parent, &(child)); more_ == 0;                                      \
       more_ = dwarf_siblingof(&(child), &(child)))

/* Without typedefs and qualifiers. */
static inline gboolean
fw_die_type(Dwarf_Die *die, Dwarf_Die *type)
{
  Dwarf_Attribute attribute;
  Dwarf_Die named;

  return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &named) &&
         dwarf_peel_type(&named, type) == 0;
}

/* These are 0 where DWARF does not say. */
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

/* Of one dimension of an array. */
static inline guint64
fw_die_count(Dwarf_Die *range)
{
  return dwarf_hasattr(range, DW_AT_upper_bound) ? fw_die_number(range, DW_AT_upper_bound) + 1
                                                 : fw_die_number(range, DW_AT_count);
}

/* Of a global or static variable. */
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
  if (ops->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, ops, &indirect) == 0)
    dwarf_formaddr(&indirect, &found);
  return ops->atom == DW_OP_addr ? ops->number : found;
}

/* Whether it is a member or a base class that has room in its struct; then gives its type. */
static inline gboolean
fw_die_is_member(Dwarf_Die *die, Dwarf_Die *type)
{
  return (dwarf_tag(die) == DW_TAG_member || dwarf_tag(die) == DW_TAG_inheritance) &&
         !dwarf_hasattr(die, DW_AT_declaration) && fw_die_type(die, type);
}

static inline gboolean
fw_die_may_hold_variables(Dwarf_Die *die)
{
  int tag = dwarf_tag(die);

  return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace;
}
