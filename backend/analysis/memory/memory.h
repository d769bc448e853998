/* Chooses the samples that the memory views show, and describes them. Any thread. */
#pragma once

#include "analysis/select/selection.h"

/* FALSE for a watchpoint, whose hits have a view of their own. */
gboolean fw_event_has_addresses(const FwEvent *event);

/* Whether they are measured or simulated. */
gboolean fw_event_has_levels(const FwEvent *event);
gboolean fw_profile_has_addresses(const FwProfile *profile);

/* The same filter on an event that has addresses, if there is one.
 *
 * The hardware's events, such as loads and stores, are taken together, and their costs add up. Each
 * is sampled at a rate of its own, so their numbers of samples cannot be compared. Their periods
 * can: those say how many loads or stores a sample stands for. */
FwSelection *fw_selection_for_memory(FwSelection *selection);

/* A printable line that says where the addresses are from, and what the samples lack. */
char *fw_memory_describe(const FwSelection *selection);

/* Why the selected event has no cache levels, or no latencies, and how to get them. NULL if it has
 * them. */
const char *fw_why_no_levels(const FwSelection *selection);
const char *fw_why_no_latencies(const FwSelection *selection);

/* Whether each sample costs one, so that a cost is a number of samples. */
gboolean fw_cost_counts_samples(const FwSelection *selection);

/* A cost with its unit: "3.00 ms", "1.20 M events" or "12 samples". */
char *fw_memory_format_cost(const FwSelection *selection, guint64 cost);

/* The same, for where a legend or a heading gives the unit of a count. */
char *fw_memory_format_brief_cost(const FwSelection *selection, guint64 cost);

/* The filter for the samples that have no address. */
#define FW_NO_ADDRESS_CLAUSE "!(addr >= 0)"

/* A filter for the addresses from @first to @last, in the process @pid unless that is negative. */
char *fw_address_clause(gint64 pid, guint64 first, guint64 last);

/* The profile's data has a row for each field of an object. This gives, for each row, the first row
 * of the same object. */
guint32 *fw_profile_group_data(const FwProfile *profile);

/* The row of the profile's data at a sample's address, or 0 if that has no name. */
static inline guint32
fw_profile_data_id(const FwProfile *profile, guint32 sample)
{
  return profile->datum ? profile->datum[sample] : 0;
}
