/* What a binary's code does with the heap blocks that it gets. One thread at a time. */
#pragma once

#include "symbols/binary.h"
#include "symbols/sites/block-guess.h"

/* Guesses the type of a heap block from the pointer that receives it at the call @site. The type
 * and the receiver live as long as @binary. Returns whether the search should go on in the caller,
 * because the function only passes the block on. */
gboolean fw_binary_guess_type(FwBinary *binary, const FwSite *site, FwBlockGuess *guess);

/* Whether the function can return what its call at @site gives it, perhaps moved past a header. */
gboolean fw_binary_passes_on(FwBinary *binary, const FwSite *site);
