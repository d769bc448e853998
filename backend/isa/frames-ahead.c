/* Reads a frame from the way out of its function.
 *
 * Before it returns, a function undoes all that it has put on the stack. So the code is followed
 * from the given instruction, through branches and tail calls, adding up what it pops. At the first
 * return, that sum is the distance to the return address.
 *
 * A call that never returns would lead into the next function, whose pushes and pops cancel out. It
 * would then seem that the call was made with nothing on the stack, which the ABI does not allow.
 * So such a path is given up. Paths with calls are tried last.
 *
 * A loop that pushes or pops runs an unknown number of times. So backward branches are tried first.
 * If one comes round with another stack pointer, only the frame pointer is believed. */
#include "isa/frames.h"

#include "model/values.h"

#define MAX_INSTRUCTIONS 4096
#define NO_CALL G_MININT64

/* A place on the stack, from what the stack pointer or the frame pointer was at the start. */
typedef struct {
  enum { LOST, FROM_SP, FROM_FP } base;
  gint64 offset;
} Place;

typedef struct {
  gsize offset;
  Place sp, fp;
  gint64 highest_call;              /* the stack pointer's offset at a call, or NO_CALL */
  Place stored[FW_MAX_REGISTERS];   /* where this path has saved a register */
  Place restored[FW_MAX_REGISTERS]; /* where it got one from that was saved before the start */
  Place fp_when_stored;
  gboolean has_called;
} Path;

static Place
plus(Place place, gint64 bytes)
{
  return (Place){.base = place.base, .offset = place.offset + bytes};
}

static gboolean
is_same_place(Place a, Place b)
{
  return a.base != LOST && a.base == b.base && a.offset == b.offset;
}

static void
apply(const FwIsa *isa, const FwStackEffect *effect, Path *path)
{
  gboolean gives_fp_back = FALSE;
  Place slot;

  if (effect->sp_is_from_fp) {
    if (path->fp.base != path->sp.base)
      path->highest_call = NO_CALL;
    path->sp = path->fp;
  }
  path->sp = effect->sp_is_lost ? (Place){0} : plus(path->sp, effect->sp_change);
  slot = plus(path->sp, effect->slot);
  if (effect->stored != FW_NO_REGISTER && path->stored[effect->stored].base == LOST) {
    path->stored[effect->stored] = slot;
    if (effect->stored == isa->fp)
      path->fp_when_stored = path->fp;
  }
  if (effect->loaded != FW_NO_REGISTER && is_same_place(path->stored[effect->loaded], slot)) {
    path->stored[effect->loaded] = (Place){0};
    gives_fp_back = effect->loaded == isa->fp;
  } else if (effect->loaded != FW_NO_REGISTER && effect->popped_bytes > 0) {
    path->restored[effect->loaded] = slot;
  }
  path->sp = plus(path->sp, effect->popped_bytes);
  if (effect->sets_fp)
    path->fp = plus(path->sp, effect->fp_offset);
  else if (FW_HAS(effect->written, isa->fp))
    path->fp = gives_fp_back ? path->fp_when_stored : (Place){0};
}

static gboolean
finish(const FwIsa *isa, const Path *path, FwFrameShape *shape)
{
  Place cfa = plus(path->sp, isa->word_bytes);

  if (path->sp.base == LOST || path->sp.offset < 0 || path->sp.offset <= path->highest_call)
    return FALSE;
  *shape = (FwFrameShape){.is_from_fp = cfa.base == FROM_FP, .cfa_offset = cfa.offset};
  for (guint reg = 0; reg < FW_MAX_REGISTERS; reg++)
    if (FW_HAS(isa->callee_saved, reg) && path->restored[reg].base == cfa.base)
      shape->slots[reg] = (gint32)(cfa.offset - path->restored[reg].offset);
  return TRUE;
}

static void
queue(GQueue *paths, const Path *path, gint64 distance, gboolean is_last)
{
  Path *copy = g_memdup2(path, sizeof *path);

  copy->offset += distance;
  if (is_last)
    g_queue_push_tail(paths, copy);
  else
    g_queue_push_head(paths, copy);
}

/* Only paths without calls are compared, as the others may have run into the next function. */
static gboolean
disagree(const Path *a, const Path *b)
{
  return !a->has_called && !b->has_called && a->sp.base == FROM_SP && b->sp.base == FROM_SP &&
         a->sp.offset != b->sp.offset;
}

static void
queue_successors(GQueue *paths, Path *path, const FwStackEffect *effect)
{
  const FwControl *control = &effect->control;
  gboolean is_call = control->kind == FW_CONTROL_CALL && !effect->enters_kernel;
  gboolean has_branch = !is_call && control->has_target;

  if (is_call) {
    path->highest_call = MAX(path->highest_call, path->sp.offset);
    path->has_called = TRUE;
  }
  if (has_branch && control->distance > 0)
    queue(paths, path, control->distance, FALSE);
  if (control->kind != FW_CONTROL_JUMP)
    queue(paths, path, control->length, control->kind == FW_CONTROL_CALL);
  if (has_branch && control->distance <= 0)
    queue(paths, path, control->distance, FALSE);
}

gboolean
fw_frame_find_ahead(const FwIsa *isa, const guint8 *code, gsize length, gsize offset,
                    gboolean is_after_call, FwFrameShape *shape)
{
  g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(Path));
  g_auto(FwIntMap) seen = {0}; /* from an offset to 1 + the index of its visit */
  gboolean is_sp_unsure = FALSE;
  GQueue paths = G_QUEUE_INIT;
  gboolean is_found = FALSE;

  queue(&paths,
        &(Path){.offset = offset,
                .sp.base = FROM_SP,
                .fp.base = FROM_FP,
                .highest_call = is_after_call ? 0 : NO_CALL},
        0, FALSE);
  while (!is_found && paths.length > 0 && seen.used < MAX_INSTRUCTIONS) {
    g_autofree Path *path = g_queue_pop_head(&paths);
    guint32 visit = fw_int_map_get(&seen, path->offset);
    FwStackEffect effect;

    if (visit && disagree(path, &g_array_index(visits, Path, visit - 1)))
      is_sp_unsure = TRUE;
    if (visit || path->offset >= length)
      continue;
    g_array_append_vals(visits, path, 1);
    fw_int_map_intern(&seen, path->offset, visits->len);
    effect = isa->read_stack_effect(code + path->offset, length - path->offset);
    if (effect.control.length == 0 || effect.halts)
      continue;
    if (effect.control.kind == FW_CONTROL_RETURN) {
      is_found = finish(isa, path, shape);
      continue;
    }
    apply(isa, &effect, path);
    queue_successors(&paths, path, &effect);
  }
  g_queue_clear_full(&paths, g_free);
  return is_found && (shape->is_from_fp || !is_sp_unsure);
}
