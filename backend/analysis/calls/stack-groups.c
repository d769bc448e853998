/* The job is to number the distinct pairs of a task group and a stack, in one pass over the
 * samples. A hash table of pairs would do, but most stacks only ever occur in one group of tasks.
 * So the first pair of each stack is kept in an array that the stack's id indexes, and only the
 * further pairs are hashed. The usual sample then costs two array reads. */
#include "analysis/calls/stack-groups.h"

#include "base/bulk.h"
#include "base/int-map.h"

/* Stacks come in no order, so the array is fetched into the cache this many samples early. */
#define PREFETCH_DISTANCE 16

typedef struct {
  const FwProfile *profile;
  const FwMergedStacks *merged;
  guint32 *stacks;
} StackPass;

static void
find_stacks_of_part(gpointer data, guint part, gsize from, gsize to)
{
  const StackPass *pass = data;
  const guint32 *stack = pass->profile->stack;

  for (gsize i = from; i < to; i++)
    pass->stacks[i] = pass->merged ? pass->merged->of_stack[stack[i]] : stack[i];
}

FwStackGroups
fw_stack_groups_find(const FwProfile *profile, const guint32 *group_of_task,
                     const FwMergedStacks *merged)
{
  GArray *list = g_array_new(FALSE, FALSE, sizeof(FwStackGroup));
  guint32 *of_sample = fw_bulk_new(guint32, profile->n_samples);
  /* Both hold a pair's number, which is 1 + its index in the list. */
  g_autofree guint32 *first_pair_of_stack =
      fw_bulk_new(guint32, merged ? merged->n_stacks : profile->n_stacks);
  g_auto(FwIntMap) further_pairs = {0};

  /* Each sample has its stack here, until its number takes that place. */
  fw_bulk_pass(profile->n_samples, find_stacks_of_part,
               &(StackPass){.profile = profile, .merged = merged, .stacks = of_sample});
  for (guint32 i = 0; i < profile->n_samples; i++) {
    FwStackGroup pair = {.group = group_of_task[fw_profile_task_id(profile, i)],
                         .stack = of_sample[i]};
    guint32 ahead = MIN(i + PREFETCH_DISTANCE, profile->n_samples - 1);
    guint32 number = first_pair_of_stack[pair.stack];
    guint32 new_number = list->len + 1;

    __builtin_prefetch(&first_pair_of_stack[of_sample[ahead]]);
    if (number == 0) {
      number = new_number;
      first_pair_of_stack[pair.stack] = number;
    } else if (g_array_index(list, FwStackGroup, number - 1).group != pair.group) {
      number = fw_int_map_intern(&further_pairs, fw_pair(pair.group, pair.stack), new_number);
    }
    if (number == new_number)
      g_array_append_val(list, pair);
    of_sample[i] = number - 1;
  }
  return (FwStackGroups){.list = list, .of_sample = of_sample};
}

void
fw_stack_groups_clear(FwStackGroups *stack_groups)
{
  g_clear_pointer(&stack_groups->list, g_array_unref);
  g_clear_pointer(&stack_groups->of_sample, g_free);
}
