/* Makes the listing of a function, which is reference counted. Any thread. */
#pragma once

#include "analysis/code/instructions.h"

/* For a function that was inlined, it has the instructions that came from it, in all its hosts. */
FwListing *fw_listing_new(FwSelection *selection, const FwSymbol *symbol);
FwListing *fw_listing_ref(FwListing *listing);
void fw_listing_unref(FwListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwListing, fw_listing_unref)
