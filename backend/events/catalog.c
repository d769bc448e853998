#include "events/catalog.h"

#include "events/attr.h"
#include "events/parse.h"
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
add(GPtrArray *catalog, const char *name, const char *kind, const char *unit, const char *help)
{
  FwCatalogEntry entry = {g_strdup(name), kind, g_strdup(unit), g_strdup(help ? help : "")};

  g_ptr_array_add(catalog, g_memdup2(&entry, sizeof entry));
}

/* Only the kernel knows which generic events a CPU has. Without the right to ask, all are listed.
 */
static gboolean
exists(const char *name, const GPtrArray *pmus)
{
  g_autoptr(FwEventSpec) spec = fw_event_parse(name, pmus, NULL);

  for (guint i = 0; spec && i < spec->parts->len && fw_pmus_have_core(pmus); i++) {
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
add_pmu(GPtrArray *catalog, const FwPmu *pmu)
{
  g_autoptr(GPtrArray) aliases = fw_pmu_list(pmu, "events");

  if (g_str_has_prefix(pmu->name, "ibs_")) {
    g_autofree char *name = g_strconcat(pmu->name, "//", NULL);

    add(catalog, name, "pmu", NULL, _("AMD instruction-based sampling"));
  }
  for (guint i = 0; i < aliases->len; i++) {
    const char *alias = aliases->pdata[i];
    g_autofree char *name = g_strdup_printf("%s/%s/", pmu->name, alias);
    g_autofree char *unit = fw_read_line("%s/events/%s.unit", pmu->folder, alias);
    g_autofree char *definition = fw_read_line("%s/events/%s", pmu->folder, alias);

    add(catalog, name, "pmu", unit, definition);
  }
}

static void
add_vendor(const char *name, const char *help, gpointer catalog)
{
  add(catalog, name, "vendor", NULL, help);
}

GPtrArray *
fw_event_catalog(const GPtrArray *pmus, FwCatalogFlags flags)
{
  GPtrArray *catalog = g_ptr_array_new_with_free_func(free_entry);
  g_auto(GStrv) caches = fw_cache_event_names();
  g_auto(GStrv) tracepoints = flags & FW_CATALOG_TRACEPOINTS ? fw_tracepoints_list() : NULL;
  gboolean all = (flags & FW_CATALOG_ABSENT) != 0;

  for (const FwGenericEvent *event = fw_generic_events(); event->name; event++) {
    gboolean is_software = event->type == PERF_TYPE_SOFTWARE;

    if (all || is_software || exists(event->name, pmus))
      add(catalog, event->name, is_software ? "software" : "hardware",
          fw_perf_is_clock(event->type, event->config) ? "ns" : NULL, _(event->help));
  }
  for (guint i = 0; caches[i]; i++)
    if (all || exists(caches[i], pmus))
      add(catalog, caches[i], "cache", NULL, NULL);
  for (guint i = 0; i < pmus->len; i++)
    add_pmu(catalog, pmus->pdata[i]);
  if (fw_pmus_have_core(pmus))
    fw_vendor_foreach(add_vendor, catalog);
  for (guint i = 0; tracepoints && tracepoints[i]; i++)
    add(catalog, tracepoints[i], "tracepoint", NULL, NULL);
  return catalog;
}
