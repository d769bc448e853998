/* Numbers each distinct stack, and each of its callers' stacks, from 1. Private to the writer.
 *
 * A stack is its parent and a frame, and that is what is compared. But its place in the table comes
 * from a hash of all its frames, which needs no lookup; so the places of a whole stack are fetched
 * from memory at once, and not one after the other. */
#pragma once

#include "model/profile.h"

typedef struct {
  FwStack stack;
  guint32 id, hash;
} FwStackSlot;

/* A zeroed struct is an empty set. */
typedef struct {
  FwStackSlot *slots;
  guint32 capacity, used;
} FwStackSet;

/* @frames are ids, the outermost first. The stacks that are new are added to @added. */
guint32 fw_stack_set_intern(FwStackSet *set, const guint32 *frames, guint n_frames, GArray *added);
