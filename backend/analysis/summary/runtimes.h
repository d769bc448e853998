/* What to do if a language's runtime ran, and the functions of that language have no names. Any
 * thread. */
#pragma once

#include "model/profile.h"

/* Adds a sentence to @notes for each such runtime. */
void fw_note_nameless_runtimes(const FwProfile *profile, GPtrArray *notes);
