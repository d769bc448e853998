#include "events/catalog.h"

#include "events/attr.h"
#include "events/generic.h"
#include "events/tracepoints.h"
#include "events/vendor.h"
#include "model/generic-events.h"

static void
free_entry(gpointer data)
{
  FwCatalogEntry *entry = data;

  g_free(entry->name);
  g_free(entry->unit);
  g_free(entry->help);
  g_free(entry);
}

static void
add_entry(GPtrArray *catalog, const char *name, const char *kind, const char *unit,
          const char *help)
{
  FwCatalogEntry *entry = g_new(FwCatalogEntry, 1);

  *entry = (FwCatalogEntry){
      .name = g_strdup(name),
      .kind = kind,
      .unit = g_strdup(unit),
      .help = g_strdup(help ? help : ""),
  };
  g_ptr_array_add(catalog, entry);
}

/* Only the kernel knows which generic events a CPU has, so this tries to open the event. A process
 * that has no right to try is told that it exists. */
static gboolean
cpu_has_event(const char *name, const GPtrArray *pmus)
{
  g_autoptr(FwEventSpec) spec = fw_event_spec_new(name);

  if (!fw_pmus_have_core(pmus) || !fw_add_generic_parts(spec, name, pmus))
    return FALSE;
  for (guint i = 0; i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);
    struct perf_event_attr attr = {
        .type = part->type, .config = part->config, .disabled = 1, .exclude_kernel = 1};
    fw_autofd int fd = fw_perf_open(&attr, 0, -1, -1, 0);

    if (fd >= 0 || errno == EACCES || errno == EPERM)
      return TRUE;
  }
  return FALSE;
}

static void
add_generic_events(GPtrArray *catalog, const GPtrArray *pmus, gboolean with_absent)
{
  for (const FwGenericEvent *event = fw_generic_events(); event->name; event++) {
    const char *unit = fw_perf_is_clock(event->type, event->config) ? "ns" : NULL;

    if (event->type == PERF_TYPE_SOFTWARE)
      add_entry(catalog, event->name, "software", unit, _(event->help));
    else if (with_absent || cpu_has_event(event->name, pmus))
      add_entry(catalog, event->name, "hardware", unit, _(event->help));
  }
}

static void
add_cache_events(GPtrArray *catalog, const GPtrArray *pmus, gboolean with_absent)
{
  g_auto(GStrv) names = fw_cache_event_names();

  for (guint i = 0; names[i]; i++) {
    if (with_absent || cpu_has_event(names[i], pmus))
      add_entry(catalog, names[i], "cache", NULL, NULL);
  }
}

static void
add_pmu_events(GPtrArray *catalog, const FwPmu *pmu)
{
  g_autoptr(GPtrArray) aliases = fw_pmu_list(pmu, "events");

  /* An IBS PMU is an event in itself, and sysfs lists none for it. */
  if (fw_pmu_is_ibs(pmu)) {
    g_autofree char *name = g_strconcat(pmu->name, "//", NULL);

    add_entry(catalog, name, "pmu", NULL, _("AMD instruction-based sampling"));
  }
  for (guint i = 0; i < aliases->len; i++) {
    const char *alias = aliases->pdata[i];
    g_autofree char *name = g_strdup_printf("%s/%s/", pmu->name, alias);
    g_autofree char *unit = fw_read_line("%s/events/%s.unit", pmu->folder, alias);
    g_autofree char *definition = fw_read_line("%s/events/%s", pmu->folder, alias);

    add_entry(catalog, name, "pmu", unit, definition);
  }
}

static void
add_vendor_event(const char *name, const char *help, gpointer catalog)
{
  add_entry(catalog, name, "vendor", NULL, help);
}

static void
add_tracepoints(GPtrArray *catalog)
{
  g_auto(GStrv) names = fw_tracepoints_list();

  if (!names)
    return;
  for (guint i = 0; names[i]; i++)
    add_entry(catalog, names[i], "tracepoint", NULL, NULL);
}

GPtrArray *
fw_event_catalog(const GPtrArray *pmus, FwCatalogFlags flags)
{
  GPtrArray *catalog = g_ptr_array_new_with_free_func(free_entry);
  gboolean with_absent = (flags & FW_CATALOG_ABSENT) != 0;

  add_generic_events(catalog, pmus, with_absent);
  add_cache_events(catalog, pmus, with_absent);
  for (guint i = 0; i < pmus->len; i++)
    add_pmu_events(catalog, pmus->pdata[i]);
  if (fw_pmus_have_core(pmus))
    fw_vendor_foreach(add_vendor_event, catalog);
  if (flags & FW_CATALOG_TRACEPOINTS)
    add_tracepoints(catalog);
  return catalog;
}
