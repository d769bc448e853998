/* What is said about a listing, in the window and on the command line alike. Any thread. */
#pragma once

#include "analysis/code/instructions.h"

/* The function's share of the selection, and what the listing's percentages are of. Printable. */
char *fw_listing_describe(const FwListing *listing);

/* Printable lines on why instructions or source lines are missing, and on why a sample may be later
 * than the instruction that caused it. NULL if there is nothing to say. */
char *fw_listing_list_notes(const FwListing *listing);

/* The calls that are inlined at an instruction, such as "find > hash", or NULL if there are none.
 */
char *fw_listing_inlined_calls(const FwListing *listing, const FwListedInstruction *instruction);
