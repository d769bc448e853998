/* Walks a thread's stack from a snapshot. Everything in the snapshot and in the rules is untrusted.
 * It keeps no state, so any thread may call it. */
#pragma once

#include "symbols/sites/sites.h"
#include "symbols/unwind/snapshot.h"

/* The site of an address, or NULL if no code is mapped there. */
typedef FwSite *(*FwSiteFunc)(guint64 address, gpointer data);

/* Writes up to @max_frames frames, the leaf first, and returns how many. @is_complete says whether
 * the last one is where the thread started. The walk overwrites @snapshot's registers. */
guint fw_unwind(FwSnapshot *snapshot, FwSiteFunc find, gpointer data, FwSite **frames,
                guint max_frames, gboolean *is_complete);
