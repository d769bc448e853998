/* A caller comes before its callees, so one pass can find each stack from its merged parent and its
 * own step. A hash table of all such pairs would cost a cache miss for each. But new stacks come in
 * runs, in which each is the callee of the one before, and they are stored in that order. So the
 * stack right after the parent is tried first, and only the others are hashed. */
#include "analysis/calls/merged-stacks.h"

#include "base/bulk.h"
#include "base/int-map.h"

/* A parent is anywhere in a large array, so it is fetched into the cache this many stacks early. */
#define PREFETCH_DISTANCE 32

static inline guint32
find_or_add(FwMergedStacks *merged, FwIntMap *forks, FwMergedStack wanted)
{
  guint32 next = wanted.parent + 1;
  guint32 found = next;

  if (next < merged->n_stacks &&
      (merged->stacks[next].parent != wanted.parent || merged->stacks[next].step != wanted.step))
    found = fw_int_map_intern(forks, fw_pair(wanted.parent, wanted.step), merged->n_stacks);
  if (found == merged->n_stacks)
    merged->stacks[merged->n_stacks++] = wanted;
  return found;
}

FwMergedStacks
fw_merge_stacks(const FwProfile *profile, const FwTransforms *transforms, gboolean hide_inlined)
{
  g_autofree guint32 *transformed = fw_transforms_map_stacks(transforms, profile);
  g_autofree FwStep *step_of_frame = g_new0(FwStep, profile->n_frames);
  g_auto(FwIntMap) forks = {0};
  /* The part of @stacks that stays unused is never touched, and so takes no memory. */
  FwMergedStacks merged = {
      .stacks = fw_bulk_new(FwMergedStack, profile->n_stacks),
      .n_stacks = 1,
      .of_stack = fw_bulk_new(guint32, profile->n_stacks),
  };

  for (guint32 id = 1; id < profile->n_frames; id++)
    step_of_frame[id] =
        fw_step_new(profile->frames[id].symbol->id, !profile->frames[id].is_inlined);
  for (guint32 id = 1; id < profile->n_stacks; id++) {
    guint32 ahead = MIN(id + PREFETCH_DISTANCE, profile->n_stacks - 1);
    FwMergedStack wanted = {
        .parent = merged.of_stack[profile->stacks[id].parent],
        .step = step_of_frame[profile->stacks[id].frame],
    };
    gboolean is_left_out = (transformed && transformed[id] != id) ||
                           (hide_inlined && !fw_step_was_called(wanted.step));

    __builtin_prefetch(&merged.of_stack[profile->stacks[ahead].parent]);
    merged.of_stack[id] = is_left_out ? wanted.parent : find_or_add(&merged, &forks, wanted);
  }
  return merged;
}

void
fw_merged_stacks_clear(FwMergedStacks *merged)
{
  g_clear_pointer(&merged->stacks, g_free);
  g_clear_pointer(&merged->of_stack, g_free);
}
