#include "views/needs.h"

#include "analysis/heap/measure.h"
#include "analysis/memory/memory.h"
#include "analysis/waits/wait-sample.h"
#include "analysis/watch/watchpoints.h"

/* The event becomes a clause of the filter, so that a picture's caption names it. */
static FwSelection *
narrow_to_own_event(FwSelection *selection, GError **error)
{
  g_autofree char *text = fw_filter_clause("event", FW_OP_EQ, selection->event->name);
  g_autoptr(FwFilter) clause = fw_filter_parse(text, NULL, error);

  return clause ? fw_selection_narrow(selection, text, selection->event) : NULL;
}

/* The hardware samples loads and stores as separate events, which are usually shown together. */
static FwSelection *
select_addresses(FwSelection *selection, gboolean only_its_event, GError **error)
{
  if (only_its_event)
    return narrow_to_own_event(selection, error);
  return fw_selection_for_memory(selection);
}

const FwNeed fw_need_addresses = {
    .is_in_profile = fw_profile_has_addresses,
    .is_in_event = fw_event_has_addresses,
    .lacking = N_("The view %s needs data addresses, and %s has none. Record with --mem, or with "
                  "--mem=simulated for cache levels on any machine."),
    .select = select_addresses,
    .describe = fw_memory_describe,
};

/* A selection that is already of a watchpoint stays as it is, so @only_its_event always holds. */
static FwSelection *
select_watchpoint(FwSelection *selection, gboolean only_its_event, GError **error)
{
  return fw_selection_for_watchpoint(selection);
}

const FwNeed fw_need_watchpoint = {
    .is_in_profile = fw_profile_has_watchpoints,
    .is_in_event = fw_event_is_watchpoint,
    .lacking = N_("The view %s needs a watchpoint, and %s is none. Record with --watch NAME."),
    .select = select_watchpoint,
};

static gboolean
has_waits(const FwProfile *profile)
{
  return profile->waits != NULL;
}

static FwSelection *
select_waits(FwSelection *selection, gboolean only_its_event, GError **error)
{
  return fw_selection_for_waits(selection);
}

const FwNeed fw_need_waits = {
    .is_in_profile = has_waits,
    .is_in_event = fw_event_has_waits,
    .lacking = N_("The view %s needs waits, and %s has none. Record with --waits, and use that "
                  "event."),
    .select = select_waits,
};

static gboolean
has_heap(const FwProfile *profile)
{
  return profile->heap != NULL;
}

static FwSelection *
select_heap(FwSelection *selection, gboolean only_its_event, GError **error)
{
  return fw_selection_for_heap(selection);
}

const FwNeed fw_need_heap = {
    .is_in_profile = has_heap,
    .is_in_event = fw_event_is_heap,
    .lacking = N_("The view %s needs allocations, and %s has none. Record with --heap, and use "
                  "that event."),
    .select = select_heap,
};
