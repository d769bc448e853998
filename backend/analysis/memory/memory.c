#include "analysis/memory/memory.h"

#include "analysis/memory/access.h"
#include "analysis/tables/captions.h"
#include "base/int-map.h"
#include "base/text.h"

#define SEPARATOR " · "

gboolean
fw_event_has_addresses(const FwEvent *event)
{
  return event->addr_source && !event->watch.access;
}

gboolean
fw_event_has_levels(const FwEvent *event)
{
  return g_strcmp0(event->addr_source, "hardware") == 0 || fw_event_is_simulated(event);
}

static const FwEvent *
first_event_with_addresses(const FwProfile *profile)
{
  /* An event can ask for addresses and yet get none in any sample. */
  if (!FW_HAS(profile->fields, FW_FIELD_ADDR) && !FW_HAS(profile->fields, FW_FIELD_WEIGHT))
    return NULL;
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (fw_event_has_addresses(event) && event->counts.kept > 0)
      return event;
  }
  return NULL;
}

gboolean
fw_profile_has_addresses(const FwProfile *profile)
{
  return first_event_with_addresses(profile) != NULL;
}

/* How many samples of all events with levels match the filter of @selection. */
static guint32
count_matches_with_levels(const FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;
  guint32 count = 0;

  for (guint i = 0; i < events->len; i++)
    if (fw_event_has_levels(events->pdata[i]))
      count += selection->matches[i];
  return count;
}

FwSelection *
fw_selection_for_memory(FwSelection *selection)
{
  const FwEvent *event = selection->event;

  if (!fw_event_has_addresses(event))
    event = first_event_with_addresses(selection->profile);
  if (!event)
    return fw_selection_ref(selection);

  if (fw_event_has_levels(event)) {
    if (event == selection->event && count_matches_with_levels(selection) == selection->n_samples)
      return fw_selection_ref(selection);
    return fw_selection_of_events(selection, event, fw_event_has_levels);
  }
  if (event == selection->event)
    return fw_selection_ref(selection);
  return fw_selection_of_events(selection, event, NULL);
}

static const char *
describe_source(const FwEvent *event)
{
  if (fw_event_has_levels(event))
    return _("Measured by the hardware");
  if (g_strcmp0(event->addr_source, "decoded") == 0)
    return _("Decoded from timer samples, weighted by CPU time");
  return _("Page faults, so first touches only");
}

static char *
format_samples(guint64 n_samples)
{
  g_autofree char *count = fw_format_count(n_samples);

  return g_strdup_printf(ngettext("%s sample", "%s samples", n_samples), count);
}

static void
append_share(GString *text, const char *format, guint64 part, guint64 whole)
{
  g_autofree char *share = fw_format_share(part, whole);

  g_string_append(text, SEPARATOR);
  g_string_append_printf(text, format, share);
}

/* This line is about the samples themselves, so its shares are of their number and not of cost. */
static char *
describe_measurement(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  gboolean has_levels = fw_event_has_levels(selection->event);
  g_autofree char *samples = format_samples(selection->n_samples);
  GString *text = g_string_new(describe_source(selection->event));
  guint32 with_address = 0, with_level = 0, with_latency = 0;

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    if (fw_profile_has(profile, sample, FW_FIELD_ADDR))
      with_address++;
    if (fw_profile_has(profile, sample, FW_FIELD_WEIGHT))
      with_latency++;
    if (has_levels && fw_data_src_level(fw_profile_data_src(profile, sample)) != FW_LEVEL_NA)
      with_level++;
  }

  g_string_append_printf(text, SEPARATOR "%s", samples);
  append_share(text, _("%s have an address"), with_address, selection->n_samples);
  if (has_levels) {
    append_share(text, _("%s a level"), with_level, selection->n_samples);
    append_share(text, _("%s a latency"), with_latency, selection->n_samples);
  } else {
    g_string_append_printf(text, SEPARATOR "%s", _("no cache level or latency"));
  }
  return g_string_free(text, FALSE);
}

static char *
describe_simulation(const FwSelection *selection)
{
  g_autofree char *source = fw_profile_describe_simulation(selection->profile);
  g_autofree char *cost = fw_memory_format_cost(selection, selection->cost);
  g_autofree char *samples = format_samples(selection->n_samples);
  /* Translators: such as “1.20 G accesses, estimated from 3,000 samples”. */
  g_autofree char *amount = g_strdup_printf(_("%s, estimated from %s"), cost, samples);

  return g_strjoin(SEPARATOR, source, amount, _("no latency"), NULL);
}

char *
fw_memory_describe(const FwSelection *selection)
{
  if (fw_event_is_simulated(selection->event))
    return describe_simulation(selection);
  return describe_measurement(selection);
}

const char *
fw_why_no_levels(const FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;

  if (fw_event_has_levels(selection->event))
    return NULL;
  for (guint i = 0; i < events->len; i++)
    if (fw_event_has_levels(events->pdata[i]))
      return _("This event has no cache levels. Choose the session’s memory event.");
  if (!fw_event_has_addresses(selection->event))
    return _("This event has no cache levels. Record with --mem=simulated.");
  if (g_strcmp0(selection->event->addr_source, "decoded") == 0)
    return _("Timer samples do not tell the cache level. Record with --mem=simulated.");
  return _("Page faults do not tell the cache level. Record with --mem=simulated.");
}

const char *
fw_why_no_latencies(const FwSelection *selection)
{
  if (fw_event_is_simulated(selection->event))
    return _("A simulation has no latencies. Only --mem=hardware measures them.");
  if (!FW_HAS(selection->profile->fields, FW_FIELD_WEIGHT))
    return _("No sample in this session has a latency. Only --mem=hardware measures them.");
  return NULL;
}

gboolean
fw_cost_counts_samples(const FwSelection *selection)
{
  return selection->cost == selection->n_samples && !selection->event->unit;
}

char *
fw_memory_format_cost(const FwSelection *selection, guint64 cost)
{
  g_autofree char *number = NULL;

  if (fw_cost_counts_samples(selection))
    return format_samples(cost);
  if (fw_event_is_simulated(selection->event)) {
    number = fw_memory_format_brief_cost(selection, cost);
    return g_strdup_printf(ngettext("%s access", "%s accesses", cost), number);
  }
  return fw_event_format_cost(selection->event, cost);
}

char *
fw_memory_format_brief_cost(const FwSelection *selection, guint64 cost)
{
  if (fw_cost_counts_samples(selection))
    return fw_format_count(cost);
  if (fw_event_is_simulated(selection->event) || !selection->event->unit)
    return fw_format_quantity((double)cost, NULL);
  return fw_event_format_cost(selection->event, cost);
}

char *
fw_address_clause(gint64 pid, guint64 first, guint64 last)
{
  GString *clause = g_string_new(NULL);

  if (pid >= 0)
    g_string_printf(clause, "pid == %" G_GINT64_FORMAT " && ", pid);
  /* A range excludes its end, and there is no number after the last address. */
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
  guint32 *first_rows = g_new0(guint32, profile->n_data);
  g_auto(FwIntMap) by_name = {0};

  /* A profile interns its strings, so equal names have the same address. */
  for (guint32 id = 1; id < profile->n_data; id++)
    first_rows[id] = fw_int_map_intern(&by_name, GPOINTER_TO_SIZE(profile->data[id].object), id);
  return first_rows;
}
