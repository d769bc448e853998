#include "analysis/findings/waiting.h"

#include "analysis/findings/words.h"
#include "base/text.h"

FwSelection *
fw_search_waits(const FwSearch *search)
{
  for (guint i = 0; i < search->selections->len; i++) {
    FwSelection *selection = search->selections->pdata[i];

    if (selection->event == selection->profile->waits)
      return selection;
  }
  return NULL;
}

char *
fw_measure_of_wall_time(const FwSelection *waits)
{
  return g_strdup(fw_is_narrowed(waits) ? _("of the selected wall time") : _("of the wall time"));
}

char *
fw_describe_wall_share(const FwFinding *finding, guint n_threads)
{
  g_autofree char *share = fw_format_share(finding->part, finding->whole);

  /* Translators: the second part is “of the wall time” or “of the selected wall time”. */
  return g_strdup_printf(ngettext("%s %s of %u thread", "%s %s of %u threads", n_threads), share,
                         finding->measure, n_threads);
}

/* Idle time is no cost, so a wait competes only with the time on the CPU. */
double
fw_rank_waiting(const FwWallTime *wall, guint64 ns)
{
  return fw_ratio(ns, ns + wall->all.running + wall->all.unsampled);
}
