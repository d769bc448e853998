/* What is said about a listing, in the window and on the command line alike. Any thread. */
#pragma once

#include "analysis/code/instructions.h"

/* These three are printable, and are NULL where there is nothing to say. */

/* The function's share of the selection, and what the listing's percentages are of. */
char *fw_listing_describe(const FwListing *listing);

/* Why instructions are missing, and how to get them. */
char *fw_listing_explain_lack(const FwListing *listing);

/* Why a sample may be later than the instruction that caused it. */
const char *fw_listing_explain_skid(const FwListing *listing);

/* The calls that are inlined at an instruction, such as "find > hash", or NULL if there are none.
 */
char *fw_listing_inlined_calls(const FwListing *listing, const FwListedInstruction *instruction);
