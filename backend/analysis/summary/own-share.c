#include "analysis/summary/own-share.h"

#include "base/text.h"
#include "model/own-work.h"

/* The simulator follows the heap from outside the program. */
static gboolean
follows_heap_from_inside(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++)
    if (fw_event_is_simulated(profile->events->pdata[i]))
      return FALSE;
  return profile->heap || fw_profile_meta(profile, FW_META_NAMED_BYTES) != NULL;
}

FwOwnShare
fw_own_share_measure(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  const FwSymbol *own = fw_profile_own_work(profile);
  FwOwnShare share = {0};

  if (fw_event_is_heap(selection->event) || selection->cost == 0)
    return share;
  if (!own && !follows_heap_from_inside(profile))
    return share;
  share.was_measured = TRUE;
  share.all = (FwWeight){.samples = selection->n_samples, .cost = selection->cost};
  for (guint32 i = 0; own && fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    guint32 stack = profile->stack[sample];

    if (stack != 0 && profile->frames[profile->stacks[stack].frame].symbol == own) {
      share.own.samples++;
      share.own.cost += fw_selection_cost(selection, sample);
    }
  }
  return share;
}

char *
fw_own_share_describe(const FwOwnShare *share, const FwEvent *event)
{
  g_autofree char *part = NULL;
  g_autofree char *own = NULL;
  g_autofree char *all = NULL;

  if (!share->was_measured)
    return NULL;
  part = fw_format_share(share->own.cost, share->all.cost);
  own = fw_format_count(share->own.samples);
  all = fw_format_count(share->all.samples);
  return g_strdup_printf(_("%s of %s (%s of %s samples), shown apart as %s"), part, event->name,
                         own, all, FW_OWN_WORK);
}
