#include "model/event.h"

#include "base/text.h"
#include "model/perf-abi.h"

static void
clear_part(gpointer part)
{
  g_free(((FwEventPart *)part)->cpus);
}

FwEventSpec *
fw_event_spec_new(const char *name)
{
  FwEventSpec *spec = g_new0(FwEventSpec, 1);

  spec->name = g_strdup(name);
  spec->scale = 1;
  spec->parts = g_array_new(FALSE, TRUE, sizeof(FwEventPart));
  g_array_set_clear_func(spec->parts, clear_part);
  return spec;
}

FwEventPart *
fw_event_spec_add_part(FwEventSpec *spec, guint32 type, guint64 config)
{
  FwEventPart part = {.type = type, .config = config};

  g_array_append_val(spec->parts, part);
  return &g_array_index(spec->parts, FwEventPart, spec->parts->len - 1);
}

void
fw_event_spec_substitute(FwEventSpec *spec, char *reason)
{
  g_free(spec->name);
  g_free(spec->unit);
  spec->name = g_strdup("cpu-clock");
  spec->unit = g_strdup("ns");
  spec->scale = 1;
  g_array_set_size(spec->parts, 0);
  fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
  spec->precise = 0;
  spec->needs_precision = FALSE;
  spec->has_memory = FALSE;
  spec->only_accesses = FALSE;
  spec->machine_wide = FALSE;
  if (spec->or_decoded)
    spec->is_decoded = TRUE;
  /* A period was a number of accesses, and the clock would take it for nanoseconds. */
  if (spec->or_decoded && spec->period != 0) {
    spec->period = 0;
    spec->frequency = FW_MEMORY_FREQUENCY;
  }
  spec->or_decoded = FALSE;
  spec->or_cpu_clock = FALSE;
  spec->substitution = reason;
}

void
fw_event_spec_free(FwEventSpec *spec)
{
  g_free(spec->substitution);
  g_free(spec->name);
  g_free(spec->unit);
  g_array_unref(spec->parts);
  g_free(spec->tracepoint);
  g_free(spec->filter);
  fw_watch_clear(&spec->watch);
  g_free(spec);
}

FwEvent *
fw_event_new(guint index, const char *name)
{
  FwEvent *event = g_new0(FwEvent, 1);

  event->index = index;
  event->name = g_utf8_make_valid(name, -1);
  event->scale = 1;
  return event;
}

FwEvent *
fw_event_copy(const FwEvent *event)
{
  FwEvent *copy = g_memdup2(event, sizeof *event);

  copy->name = g_strdup(event->name);
  copy->unit = g_strdup(event->unit);
  copy->filter = g_strdup(event->filter);
  copy->kernel_filter = g_strdup(event->kernel_filter);
  copy->cpus = g_strdup(event->cpus);
  copy->addr_source = g_strdup(event->addr_source);
  copy->call_graph = g_strdup(event->call_graph);
  fw_watch_copy(&copy->watch, &event->watch);
  return copy;
}

void
fw_event_free(FwEvent *event)
{
  g_free(event->name);
  g_free(event->unit);
  g_free(event->filter);
  g_free(event->kernel_filter);
  g_free(event->cpus);
  g_free(event->addr_source);
  g_free(event->call_graph);
  fw_watch_clear(&event->watch);
  g_free(event);
}

gboolean
fw_event_is_multiplexed(const FwEvent *event)
{
  /* The two clocks are read a moment apart, so they never quite agree. */
  const double least_share = 0.99;

  return event->has_count &&
         (double)event->time_running < least_share * (double)event->time_enabled;
}

double
fw_event_nanoseconds(const FwEvent *event)
{
  static const struct {
    const char *unit;
    double ns;
  } clocks[] = {
      {.unit = "ns", .ns = 1},     {.unit = "nsec", .ns = 1}, {.unit = "us", .ns = 1e3},
      {.unit = "usec", .ns = 1e3}, {.unit = "ms", .ns = 1e6}, {.unit = "msec", .ns = 1e6},
      {.unit = "s", .ns = 1e9},
  };

  for (guint i = 0; i < G_N_ELEMENTS(clocks); i++)
    if (g_strcmp0(event->unit, clocks[i].unit) == 0)
      return event->scale * clocks[i].ns;
  return 0;
}

/* What the period of an event without a unit counts, as far as the event's name tells. */
static const char *
counted_things(const FwEvent *event, guint64 count)
{
  const char *name = event->name ? event->name : "";

  if (event->watch.access)
    return ngettext("hit", "hits", count);
  if (strstr(name, "cycles"))
    return ngettext("cycle", "cycles", count);
  if (strstr(name, "instructions"))
    return ngettext("instruction", "instructions", count);
  if (strstr(name, "faults"))
    return ngettext("fault", "faults", count);
  return ngettext("event", "events", count);
}

static const char *
translate_unit(const FwEvent *event, guint64 count)
{
  if (!event->unit)
    return counted_things(event, count);
  if (strcmp(event->unit, "accesses") == 0)
    return ngettext("access", "accesses", count);
  if (strcmp(event->unit, "allocations") == 0)
    return ngettext("allocation", "allocations", count);
  if (strcmp(event->unit, "cycles") == 0)
    return ngettext("cycle", "cycles", count);
  if (strcmp(event->unit, "counts") == 0)
    return ngettext("count", "counts", count);
  if (strcmp(event->unit, "objects") == 0)
    return ngettext("object", "objects", count);
  if (strcmp(event->unit, "samples") == 0)
    return ngettext("sample", "samples", count);
  return event->unit;
}

char *
fw_event_format_cost(const FwEvent *event, guint64 periods)
{
  double ns = fw_event_nanoseconds(event);

  if (ns != 0)
    return fw_format_duration((double)periods * ns);
  if (g_strcmp0(event->unit, FW_HEAP_UNIT) == 0 && event->scale == 1)
    return fw_format_size(periods);
  return fw_format_quantity((double)periods * event->scale, translate_unit(event, periods));
}

/* @taken maps each name to the last number that was tried after it. */
void
fw_event_make_name_unique(GHashTable *taken, char **name)
{
  g_autofree char *plain = g_strdup(*name);
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(taken, plain));

  while (g_hash_table_contains(taken, *name)) {
    g_free(*name);
    number++;
    *name = g_strdup_printf("%s#%u", plain, number);
    g_hash_table_insert(taken, g_strdup(plain), GUINT_TO_POINTER(number));
  }
  g_hash_table_insert(taken, g_strdup(*name), GUINT_TO_POINTER(1));
}

gboolean
fw_is_tracepoint_name(const char *name)
{
  return g_regex_match_simple("\\A[A-Za-z0-9_-]{1,100}:[A-Za-z0-9_]{1,100}\\z", name, G_REGEX_RAW,
                              0);
}

const char *const fw_call_graph_names[] = {"dwarf", "fp", "none", NULL};
