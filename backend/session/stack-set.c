#include "session/stack-set.h"

static guint64
extend(guint64 hash, guint32 frame)
{
  return ((hash ^ hash >> 32) + frame) * 0x9e3779b97f4a7c15ULL;
}

static FwStackSlot *
probe(const FwStackSet *set, guint32 hash, FwStack stack)
{
  for (guint32 i = hash;; i++) {
    FwStackSlot *slot = &set->slots[i & (set->capacity - 1)];

    if (!slot->id || (slot->stack.parent == stack.parent && slot->stack.frame == stack.frame))
      return slot;
  }
}

static void
grow(FwStackSet *set)
{
  FwStackSet old = *set;

  set->capacity = MAX(2 * old.capacity, 1024);
  set->slots = g_new0(FwStackSlot, set->capacity);
  for (guint32 i = 0; i < old.capacity; i++)
    if (old.slots[i].id)
      *probe(set, old.slots[i].hash, old.slots[i].stack) = old.slots[i];
  g_free(old.slots);
}

guint32
fw_stack_set_intern(FwStackSet *set, const guint32 *frames, guint n_frames, GArray *added)
{
  guint64 hash = 0;
  guint32 id = 0;

  while ((set->used + (guint64)n_frames) * 10 >= set->capacity * 6ULL)
    grow(set);
  for (guint i = 0; i < n_frames; i++) {
    hash = extend(hash, frames[i]);
    __builtin_prefetch(&set->slots[(hash >> 32) & (set->capacity - 1)]);
  }
  hash = 0;
  for (guint i = 0; i < n_frames; i++) {
    FwStack stack = {id, frames[i]};
    FwStackSlot *slot = probe(set, (hash = extend(hash, frames[i])) >> 32, stack);

    if (!slot->id) {
      *slot = (FwStackSlot){stack, ++set->used, hash >> 32};
      g_array_append_val(added, stack);
    }
    id = slot->id;
  }
  return id;
}
