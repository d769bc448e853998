#include "simulator/restart.h"

#include <pub_tool_xarray.h>

#include <pub_tool_clientstate.h>

/* Where Valgrind keeps "@option=VALUE", or NULL. */
static HChar **
find_argument(const HChar *option)
{
  SizeT length = VG_(strlen)(option);

  for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
    HChar **argument = VG_(indexXA)(VG_(args_for_valgrind), i);

    if (VG_(strncmp)(*argument, option, length) == 0 && (*argument)[length] == '=')
      return argument;
  }
  return NULL;
}

const HChar *
fw_restart_text(const HChar *option)
{
  HChar **argument = find_argument(option);

  return argument ? *argument + VG_(strlen)(option) + 1 : NULL;
}

void
fw_restart_set_text(const HChar *option, const HChar *value)
{
  const HChar *old_value = fw_restart_text(option);
  HChar **argument = find_argument(option);

  /* The old text is not freed, because it may be the kernel's. So only a change allocates. */
  if (!argument || VG_(strcmp)(old_value, value) == 0)
    return;
  *argument = VG_(malloc)("fw.option", VG_(strlen)(option) + VG_(strlen)(value) + sizeof "=");
  VG_(sprintf)(*argument, "%s=%s", option, value);
}

void
fw_restart_set_number(const HChar *option, ULong value)
{
  HChar digits[sizeof "18446744073709551615"];

  VG_(sprintf)(digits, "%llu", value);
  fw_restart_set_text(option, digits);
}
