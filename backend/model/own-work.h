/* The work that a recording adds to a program in order to follow its heap: that of the preloaded
 * library, or the traps of the allocator's probes.
 *
 * A sample of such work has one leaf frame for it, FW_OWN_WORK, in a binary of the same name. Its
 * data has that name too. A session's file keeps the callers of that frame, which tell SQL what
 * caused the work. A loaded profile drops them, so that it counts for none of the program's
 * functions in any view. Any thread. */
#pragma once

#include "model/profile.h"

#define FW_OWN_WORK "[flamewatch]"

static inline gboolean
fw_symbol_is_own_work(const FwSymbol *symbol)
{
  return symbol->dso && strcmp(symbol->dso->path, FW_OWN_WORK) == 0;
}

/* NULL if @profile has no sample of own work. */
const FwSymbol *fw_profile_own_work(const FwProfile *profile);

/* Makes every frame of own work the root of its stack. For the loader. */
void fw_profile_detach_own_work(FwProfile *profile);
