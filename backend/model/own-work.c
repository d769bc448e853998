#include "model/own-work.h"

const FwSymbol *
fw_profile_own_work(const FwProfile *profile)
{
  for (guint32 id = 1; id < profile->n_symbols; id++)
    if (fw_symbol_is_own_work(&profile->symbols[id]))
      return &profile->symbols[id];
  return NULL;
}

void
fw_profile_detach_own_work(FwProfile *profile)
{
  const FwSymbol *own = fw_profile_own_work(profile);

  for (guint32 id = 1; own && id < profile->n_stacks; id++)
    if (profile->frames[profile->stacks[id].frame].symbol == own)
      profile->stacks[id].parent = 0;
}
