/* Each arrow takes the innermost lane that is free along its whole span. Short arrows choose first,
 * so an inner loop lies inside the one around it. */
#include "analysis/code/jumps.h"

/* A longer arrow is only a line past the screen, and would keep a lane from those that help. */
#define MAX_SPAN 400

static GArray *
gather_arrows(const FwListing *listing)
{
  GArray *arrows = g_array_new(FALSE, FALSE, sizeof(FwArrow));
  /* By target: 1 + the index of its arrow, or 0. */
  g_autofree guint *numbers = g_new0(guint, listing->instructions->len);

  for (guint i = 0; i < listing->instructions->len; i++) {
    guint target = fw_listing_instruction(listing, i)->jump_to;
    FwArrow *arrow;

    if (target == FW_NO_INSTRUCTION)
      continue;
    if (numbers[target] == 0) {
      g_array_append_val(arrows, ((FwArrow){.target = target, .first = target, .last = target}));
      numbers[target] = arrows->len;
    }
    arrow = &g_array_index(arrows, FwArrow, numbers[target] - 1);
    arrow->first = MIN(arrow->first, i);
    arrow->last = MAX(arrow->last, i);
  }
  return arrows;
}

static int
shortest_first(gconstpointer left, gconstpointer right)
{
  const FwArrow *a = left, *b = right;

  return FW_COMPARE(a->last - a->first, b->last - b->first);
}

/* @taken has a bit for each lane, by instruction. */
static guint
take_lane(const FwArrow *arrow, guint8 *taken)
{
  guint in_span = 0, lane = 0;

  if (arrow->last - arrow->first > MAX_SPAN)
    return FW_CROWDED_LANE;
  for (guint i = arrow->first; i <= arrow->last; i++)
    in_span |= taken[i];
  while (lane < FW_CROWDED_LANE && FW_HAS(in_span, lane))
    lane++;
  for (guint i = arrow->first; i <= arrow->last; i++)
    taken[i] |= 1U << lane;
  return lane;
}

GArray *
fw_listing_arrows(const FwListing *listing)
{
  GArray *arrows = gather_arrows(listing);
  g_autofree guint8 *taken = g_new0(guint8, listing->instructions->len);

  g_array_sort(arrows, shortest_first);
  for (guint i = 0; i < arrows->len; i++) {
    FwArrow *arrow = &g_array_index(arrows, FwArrow, i);

    arrow->lane = take_lane(arrow, taken);
  }
  return arrows;
}
