/* `events`: lists the events of this machine. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "events/catalog.h"

#include <stdio.h>

static const FwOption no_options[] = {{0}};

/* Each word must be a part of the entry's name, or be its kind. */
static gboolean
matches_all(const FwCatalogEntry *entry, char **words)
{
  for (guint i = 0; words[i]; i++) {
    if (!strcasestr(entry->name, words[i]) && g_ascii_strcasecmp(entry->kind, words[i]) != 0)
      return FALSE;
  }
  return TRUE;
}

static void
print_entry(const FwCatalogEntry *entry)
{
  g_autofree char *line = g_strdup_printf("%-40s %-10s %-6s %s", entry->name, entry->kind,
                                          entry->unit ? entry->unit : "", entry->help);
  g_autofree char *printable = fw_printable(g_strchomp(line));

  puts(printable);
}

static void
list_events(char **words)
{
  g_autoptr(GPtrArray) pmus = fw_pmus_load(FW_PMU_FOLDER);
  g_autoptr(GPtrArray) catalog = fw_event_catalog(pmus, FW_CATALOG_TRACEPOINTS);
  gboolean has_tracepoints = FALSE;
  gboolean has_matches = FALSE;

  for (guint i = 0; i < catalog->len; i++) {
    const FwCatalogEntry *entry = catalog->pdata[i];

    if (strcmp(entry->kind, "tracepoint") == 0)
      has_tracepoints = TRUE;
    if (matches_all(entry, words)) {
      print_entry(entry);
      has_matches = TRUE;
    }
  }
  /* The notes belong after the list, also where both streams go to one file. */
  fflush(stdout);
  if (!has_matches)
    fw_say("%s", _("No event here has those words in its name."));
  if (!fw_pmus_have_core(pmus))
    fw_say_note(_("This machine shows no CPU counters, as is usual in a virtual machine. Use "
                  "cpu-clock for time, or page-faults for data addresses."));
  if (!has_tracepoints)
    fw_say_note(_("Tracepoints, such as sched:sched_switch, can be recorded too. Only root can "
                  "list them."));
}

static int
run(int argc, char **argv, GError **error)
{
  char **words = fw_parse_options(&fw_events_command, argc, argv, NULL, NULL, error);

  if (!words)
    return EXIT_FAILURE;
  list_events(words);
  return EXIT_SUCCESS;
}

const FwSubcommand fw_events_command = {
    .name = "events",
    .usage = "[WORD…]",
    .help = N_("List what this machine can sample"),
    .options = no_options,
    .run = run,
};
