#include "analysis/memory/memory.h"

#include "analysis/memory/levels.h"
#include "base/int-map.h"
#include "base/text.h"

gboolean
fw_event_has_addresses(const FwEvent *event)
{
  return event->addr_source && !event->watch.access;
}

gboolean
fw_event_has_levels(const FwEvent *event)
{
  return g_strcmp0(event->addr_source, "hardware") == 0;
}

static const FwEvent *
first_with_addresses(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len && (profile->fields & (FW_BIT(ADDR) | FW_BIT(WEIGHT)));
       i++)
    if (fw_event_has_addresses(profile->events->pdata[i]) &&
        ((FwEvent *)profile->events->pdata[i])->counts.kept)
      return profile->events->pdata[i];
  return NULL;
}

gboolean
fw_profile_has_addresses(const FwProfile *profile)
{
  return first_with_addresses(profile) != NULL;
}

FwSelection *
fw_selection_for_memory(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  const FwEvent *event =
      fw_event_has_addresses(selection->event) ? selection->event : first_with_addresses(profile);
  guint32 wanted = 0;

  for (guint i = 0; event && i < profile->events->len; i++)
    if (fw_event_has_levels(event) ? fw_event_has_levels(profile->events->pdata[i])
                                   : i == event->index)
      wanted += selection->matches[i];
  if (!event || (event == selection->event && wanted == selection->n_samples))
    return fw_selection_ref(selection);
  return fw_selection_of_events(selection, event,
                                fw_event_has_levels(event) ? fw_event_has_levels : NULL);
}

static void
add_share(GString *text, const char *format, guint64 part, guint64 whole)
{
  g_autofree char *share = fw_format_share(part, whole);

  g_string_append(text, " · ");
  g_string_append_printf(text, format, share);
}

char *
fw_memory_describe(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  gboolean has_levels = fw_event_has_levels(selection->event),
           is_decoded = g_strcmp0(selection->event->addr_source, "decoded") == 0;
  GString *text = g_string_new(has_levels   ? _("Measured by the hardware")
                               : is_decoded ? _("Decoded from timer samples, weighted by CPU time")
                                            : _("Page faults, so first touches only"));
  g_autofree char *count = fw_format_count(selection->n_samples);
  guint32 addresses = 0, levels = 0, latencies = 0;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];

    addresses += fw_profile_has(profile, sample, FW_FIELD_ADDR);
    latencies += fw_profile_has(profile, sample, FW_FIELD_WEIGHT);
    levels += has_levels && fw_data_src_level(fw_profile_data_src(profile, sample)) != FW_LEVEL_NA;
  }
  g_string_append_printf(g_string_append(text, " · "),
                         ngettext("%s sample", "%s samples", selection->n_samples), count);
  add_share(text, _("%s have an address"), addresses, selection->n_samples);
  if (has_levels) {
    add_share(text, _("%s a level"), levels, selection->n_samples);
    add_share(text, _("%s a latency"), latencies, selection->n_samples);
  } else {
    g_string_append_printf(text, " · %s", _("no cache level or latency"));
  }
  return g_string_free(text, FALSE);
}

char *
fw_address_clause(gint64 pid, guint64 first, guint64 last)
{
  GString *clause = g_string_new(NULL);

  if (pid >= 0)
    g_string_printf(clause, "pid == %" G_GINT64_FORMAT " && ", pid);
  if (last == G_MAXUINT64)
    g_string_append_printf(clause, "addr >= 0x%" G_GINT64_MODIFIER "x", first);
  else
    g_string_append_printf(clause, "addr in 0x%" G_GINT64_MODIFIER "x..0x%" G_GINT64_MODIFIER "x",
                           first, last + 1);
  return g_string_free(clause, FALSE);
}

guint32 *
fw_profile_group_data(const FwProfile *profile)
{
  guint32 *groups = g_new0(guint32, profile->n_data);
  g_auto(FwIntMap) first = {0};

  /* Names are interned, so pointers compare. */
  for (guint32 id = 1; id < profile->n_data; id++)
    groups[id] = fw_int_map_intern(&first, GPOINTER_TO_SIZE(profile->data[id].object), id);
  return groups;
}
