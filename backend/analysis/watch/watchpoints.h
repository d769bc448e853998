/* Which of a session's watchpoints a view is about, and what they did not see. Any thread. */
#pragma once

#include "analysis/select/selection.h"

gboolean fw_profile_has_watchpoints(const FwProfile *profile);

/* The same filter on another event. */
FwSelection *fw_selection_for_event(FwSelection *selection, const FwEvent *event);

/* The same filter on the first watchpoint that has matches, or else on the first watchpoint. If
 * @selection is of a watchpoint already, or the profile has none, it is returned as it is. */
FwSelection *fw_selection_for_watchpoint(FwSelection *selection);

/* The same filter on all watchpoints. Its event is that of @selection, which must be one. */
FwSelection *fw_selection_for_all_watchpoints(FwSelection *selection);

/* A printable sentence on the watchpoints that @selection leaves out, or NULL if there are none. */
char *fw_selection_describe_other_watchpoints(const FwSelection *selection);

/* Printable sentences on what @event did not watch, after its name. NULL if it watched all. */
char *fw_watchpoint_caveat(const FwEvent *event);

static inline gboolean
fw_event_is_watchpoint(const FwEvent *event)
{
  return event->watch.access != 0;
}
