/* Names the variables of a saved session again, from binaries that say more than those which it was
 * recorded with. Private to this folder. One thread at a time. */
#pragma once

#include "model/profile.h"
#include "symbols/binary.h"

typedef struct FwDataRenamer FwDataRenamer;

/* Whether some data of @profile has no type or no symbol, and might get one. */
gboolean fw_data_may_improve(const FwProfile *profile);

/* @binaries has, for each id of a binary of @profile, the file that was found for it or NULL. It
 * borrows them all. */
FwDataRenamer *fw_data_renamer_new(const FwProfile *profile, FwBinary *const *binaries);
void fw_data_renamer_free(FwDataRenamer *renamer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwDataRenamer, fw_data_renamer_free)

/* Gives @sample, which has the values and the data of the profile's sample @index, better ones if
 * there are any. Call it in the order of the samples. The data lives as long as @renamer. Returns
 * the id of the binary that helped, or 0. */
guint32 fw_data_renamer_improve(FwDataRenamer *renamer, guint32 index, FwSample *sample);
