#include "recorder/watch-caveats.h"

#include "base/text.h"

static void
describe_moves(const FwWatchTally *tally, char **caveat)
{
  g_autofree char *held = fw_format_duration((double)tally->ns[FW_SPAN_MOVING_HELD]);
  g_autofree char *running = fw_format_duration((double)tally->ns[FW_SPAN_MOVING]);

  if (tally->n_spans[FW_SPAN_MOVING_HELD] > 0)
    fw_caveat_add(caveat,
                  g_strdup_printf(_("While it moved, for %s in all, the thread that had changed "
                                    "the pointer waited, but other threads were not watched."),
                                  held));
  if (tally->n_spans[FW_SPAN_MOVING] > 0)
    fw_caveat_add(caveat, g_strdup_printf(_("For %s in all, it lagged behind a pointer whose "
                                            "thread could not be held, and watched nothing."),
                                          running));
}

static void
describe_processes(const FwWatchTally *tally, char **caveat)
{
  g_autofree char *names = g_strjoinv(", ", (char **)tally->passed->pdata);

  if (tally->ended_by)
    fw_caveat_add(caveat, g_strdup_printf(_("It ended early, when its process executed %s."),
                                          tally->ended_by));
  if (tally->was_replaced)
    fw_caveat_add(caveat, g_strdup(_("It ended early, when a library was loaded in the place of "
                                     "its own.")));
  if (tally->n_orphans > 0)
    fw_caveat_add(caveat, g_strdup_printf(ngettext("%u child was still running at the end. Watch "
                                                   "it with -p.",
                                                   "%u children were still running at the end. "
                                                   "Watch one of them with -p.",
                                                   tally->n_orphans),
                                          tally->n_orphans));
  if (tally->n_passed > 0)
    fw_caveat_add(
        caveat,
        g_strdup_printf(
            ngettext("%u program that was executed later was not watched (%s).",
                     "%u programs that were executed later were not watched (among them %s).",
                     tally->n_passed),
            tally->n_passed, names));
  if (tally->n_forks > 0)
    fw_caveat_add(caveat,
                  g_strdup_printf(ngettext("It follows the pointers of one process, so %u forked "
                                           "child was not watched. Watch that with -p.",
                                           "It follows the pointers of one process, so %u forked "
                                           "children were not watched. Watch one of them with -p.",
                                           tally->n_forks),
                                  tally->n_forks));
}

void
fw_watch_tally_describe(const FwWatchTally *tally, char **caveat)
{
  g_autofree char *unwatched = fw_format_duration((double)tally->ns[FW_SPAN_UNWATCHED]);
  gboolean has_led_somewhere = tally->n_spans[FW_SPAN_WATCHED] > 0 ||
                               tally->n_spans[FW_SPAN_MOVING] > 0 ||
                               tally->n_spans[FW_SPAN_UNWATCHED] > 0;

  if (!has_led_somewhere && tally->n_spans[FW_SPAN_NULL] > 0)
    fw_caveat_add(caveat,
                  g_strdup(_("It was never armed, because its pointer never led anywhere.")));
  else if (!has_led_somewhere && !*caveat)
    fw_caveat_add(
        caveat,
        g_strdup(
            _("It was never armed, because no program or library that was loaded has that name.")));
  if (tally->n_spans[FW_SPAN_UNWATCHED] > 0 && !tally->ended_by)
    fw_caveat_add(caveat, g_strdup_printf(_("It was not armed for %s."), unwatched));
  describe_moves(tally, caveat);
  describe_processes(tally, caveat);
}
