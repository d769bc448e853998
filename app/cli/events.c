#include "base/text.h"
#include "cli/cli.h"
#include "events/catalog.h"
#include "events/parse.h"

static const FwOption options[] = {{NULL}};

static gboolean
matches_all(const FwCatalogEntry *entry, char **words)
{
  for (; *words; words++)
    if (!strcasestr(entry->name, *words) && g_ascii_strcasecmp(entry->kind, *words) != 0)
      return FALSE;
  return TRUE;
}

static int
run(int argc, char **argv, GError **error)
{
  char **words = fw_parse_options(&fw_events_command, argc, argv, FALSE, NULL, NULL, error);
  g_autoptr(GPtrArray) pmus = fw_pmus_load(FW_PMU_FOLDER);
  g_autoptr(GPtrArray) catalog = words ? fw_event_catalog(pmus, FW_CATALOG_TRACEPOINTS) : NULL;
  gboolean has_tracepoints = FALSE, any = FALSE;

  if (!words)
    return 1;
  for (guint i = 0; i < catalog->len; i++) {
    const FwCatalogEntry *entry = catalog->pdata[i];
    g_autofree char *line = g_strdup_printf("%-40s %-10s %-6s %s", entry->name, entry->kind,
                                            entry->unit ? entry->unit : "", entry->help);
    g_autofree char *printable = fw_printable(g_strchomp(line));

    has_tracepoints |= strcmp(entry->kind, "tracepoint") == 0;
    if (matches_all(entry, words))
      any = puts(printable) >= 0;
  }
  fflush(stdout);
  if (!any)
    fw_say("%s", _("No event here has those words in its name."));
  if (!fw_pmus_have_core(pmus))
    fw_say("%s %s", _("Note:"),
           _("This machine shows no CPU counters, as is usual in a virtual machine. Use cpu-clock "
             "for time, or page-faults for data addresses."));
  if (!has_tracepoints)
    fw_say("%s %s", _("Note:"),
           _("Tracepoints, such as sched:sched_switch, can be recorded too. Only root can list "
             "them."));
  return 0;
}

const FwCommand fw_events_command = {"events", "[WORD…]", N_("List what this machine can sample"),
                                     options, run};
