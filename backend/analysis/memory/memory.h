/* Which samples the memory views show, and what must be said of them. Any thread. */
#pragma once

#include "analysis/select/selection.h"

/* A watchpoint's hits have their own view. */
gboolean fw_event_has_addresses(const FwEvent *event);
gboolean fw_event_has_levels(const FwEvent *event);
gboolean fw_profile_has_addresses(const FwProfile *profile);

/* The same filter on an event that has addresses, if there is one. The hardware's events, such as
 * loads and stores, are taken together. */
FwSelection *fw_selection_for_memory(FwSelection *selection);

/* A printable line: where the addresses are from, and what is lacking. */
char *fw_memory_describe(const FwSelection *selection);

/* The filter for the samples that have no address. */
#define FW_NO_ADDRESS_CLAUSE "!(addr >= 0)"

/* A filter for the addresses from @first to @last, in the process @pid unless that is negative. */
char *fw_address_clause(gint64 pid, guint64 first, guint64 last);

/* For each row of the profile's data, the first that has the same object. */
guint32 *fw_profile_group_data(const FwProfile *profile);
