#include "analysis/watch/watchpoints.h"

#include "base/text.h"

static const FwEvent *
first_watchpoint(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (event->watch.access)
      return event;
  }
  return NULL;
}

gboolean
fw_profile_has_watchpoints(const FwProfile *profile)
{
  return first_watchpoint(profile) != NULL;
}

FwSelection *
fw_selection_for_event(FwSelection *selection, const FwEvent *event)
{
  if (event == selection->event)
    return fw_selection_ref(selection);
  return fw_selection_of_events(selection, event, NULL);
}

FwSelection *
fw_selection_for_watchpoint(FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;
  const FwEvent *first = first_watchpoint(selection->profile);

  if (selection->event->watch.access || !first)
    return fw_selection_ref(selection);
  for (guint i = 0; i < events->len; i++) {
    const FwEvent *event = events->pdata[i];

    if (event->watch.access && selection->matches[i] > 0)
      return fw_selection_for_event(selection, event);
  }
  return fw_selection_for_event(selection, first);
}

FwSelection *
fw_selection_for_all_watchpoints(FwSelection *selection)
{
  return fw_selection_of_events(selection, selection->event, fw_event_is_watchpoint);
}

char *
fw_selection_describe_other_watchpoints(const FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;
  g_autoptr(GString) others = g_string_new(NULL);
  g_autofree char *text = NULL;

  for (guint i = 0; i < events->len; i++) {
    const FwEvent *event = events->pdata[i];
    g_autofree char *count = fw_format_count(selection->matches[i]);

    if (!fw_event_is_watchpoint(event) || event == selection->event)
      continue;
    if (others->len > 0)
      g_string_append(others, ", ");
    g_string_append_printf(others, ngettext("%s (%s hit)", "%s (%s hits)", selection->matches[i]),
                           event->name, count);
  }
  if (others->len == 0)
    return NULL;
  text = g_strdup_printf(_("These are the hits of %s. The session also watches %s. Choose one with "
                           "-e NAME, or add --all-watchpoints."),
                         selection->event->name, others->str);
  return fw_printable(text);
}

char *
fw_watchpoint_caveat(const FwEvent *event)
{
  g_autofree char *text = NULL;

  if (!event->watch.caveat)
    return NULL;
  text = g_strdup_printf(_("Watchpoint %s: %s"), event->name, event->watch.caveat);
  return fw_printable(text);
}
