/* Reads a function's frame from its entry on.
 *
 * At the entry, only the return address is on the stack. That state is carried along every path of
 * the function: a push deepens it, and setting the frame pointer ties that to the CFA. Where two
 * paths disagree, what they disagree on becomes unknown. A state only ever loses knowledge, so each
 * instruction is visited a few times at most.
 *
 * Two kinds of path need care. A call may never return, so the code after one is entered last, and
 * only if no jump leads there. The targets of a jump table are unknown, so code that nothing else
 * reaches gets the state of the function's deepest indirect jump. As a check, every return must
 * find the stack as it was at the entry, or else only the frame pointer is believed. */
#include "isa/frames.h"

#include "model/values.h"

#define UNKNOWN 0
/* No real frame is larger, and so no sum overflows. */
#define MAX_DEPTH (1 << 28)
/* Compilers align functions to this, and the ABI aligns the stack to it at every call. */
#define ALIGNMENT 16
#define MAX_SEARCHED_BYTES 2048
#define MAX_EXIT_INSTRUCTIONS 8

typedef struct {
  gint32 depth, fp_depth; /* from the stack pointer and from the frame pointer up to the CFA */
  guint32 changed;        /* the registers that may no longer have the caller's values */
  gint32 slots[FW_MAX_REGISTERS];
} State;

typedef struct {
  guint32 offset;
  State state;
} Arrival;

struct FwFrameMap {
  const FwIsa *isa;
  guint32 length;
  guint32 *numbers; /* for each byte, 1 + the index of its instruction's state; or 0 */
  GArray *states;
  gboolean is_unbalanced;
};

typedef struct {
  FwFrameMap *map;
  const guint8 *code;
  GArray *jumps, *returns; /* Arrivals that are still to be followed; the second come from calls */
  State at_indirect_jump;
} Tracer;

static gint32
deepen(gint32 depth, gint64 bytes, const FwIsa *isa)
{
  gint64 deeper = depth + bytes;

  return depth != UNKNOWN && deeper >= isa->word_bytes && deeper < MAX_DEPTH ? (gint32)deeper
                                                                             : UNKNOWN;
}

static void
apply(const FwIsa *isa, const FwStackEffect *effect, State *state)
{
  gint32 slot;

  if (effect->sp_is_from_fp)
    state->depth = state->fp_depth;
  state->depth = effect->sp_is_lost ? UNKNOWN : deepen(state->depth, -effect->sp_change, isa);
  slot = deepen(state->depth, -effect->slot, isa);
  if (effect->stored != FW_NO_REGISTER && FW_HAS(isa->callee_saved, effect->stored) &&
      !FW_HAS(state->changed, effect->stored) && state->slots[effect->stored] == 0)
    state->slots[effect->stored] = slot;
  state->changed |= effect->written;
  if (effect->loaded != FW_NO_REGISTER && slot != UNKNOWN && state->slots[effect->loaded] == slot) {
    state->slots[effect->loaded] = 0;
    state->changed &= ~(1U << effect->loaded);
  }
  state->depth = deepen(state->depth, -effect->popped_bytes, isa);
  if (effect->sets_fp)
    state->fp_depth = deepen(state->depth, -effect->fp_offset, isa);
  else if (FW_HAS(effect->written, isa->fp))
    state->fp_depth = UNKNOWN;
}

/* Returns whether @state has lost anything. */
static gboolean
merge(State *state, const State *other)
{
  State before = *state;

  if (state->depth != other->depth)
    state->depth = UNKNOWN;
  if (state->fp_depth != other->fp_depth)
    state->fp_depth = UNKNOWN;
  state->changed |= other->changed;
  for (guint reg = 0; reg < FW_MAX_REGISTERS; reg++)
    if (state->slots[reg] != other->slots[reg])
      state->slots[reg] = 0;
  return memcmp(state, &before, sizeof before) != 0;
}

static void
queue(const Tracer *tracer, GArray *arrivals, guint64 offset, const State *state)
{
  Arrival arrival = {.offset = offset, .state = *state};

  if (offset < tracer->map->length)
    g_array_append_val(arrivals, arrival);
}

/* Returns FALSE if nothing new is learnt at @arrival's instruction. */
static gboolean
enter(FwFrameMap *map, Arrival *arrival, guint n_bytes)
{
  guint32 number = map->numbers[arrival->offset];
  State *known = number ? &g_array_index(map->states, State, number - 1) : NULL;
  gboolean is_new = !known || merge(known, &arrival->state);

  if (known) {
    arrival->state = *known;
    return is_new;
  }
  g_array_append_val(map->states, arrival->state);
  for (guint i = 0; i < n_bytes; i++)
    if (map->numbers[arrival->offset + i] == 0)
      map->numbers[arrival->offset + i] = map->states->len;
  return TRUE;
}

static void
follow(Tracer *tracer, Arrival arrival, gboolean is_after_call)
{
  FwFrameMap *map = tracer->map;
  const FwIsa *isa = map->isa;
  guint32 offset = arrival.offset;
  FwStackEffect effect = isa->read_stack_effect(tracer->code + offset, map->length - offset);
  FwControlKind kind = effect.control.kind;
  State *state = &arrival.state;

  if (effect.control.length == 0 || (is_after_call && map->numbers[offset]) ||
      !enter(map, &arrival, effect.control.length) || effect.halts)
    return;
  if (kind == FW_CONTROL_RETURN) {
    map->is_unbalanced |= state->depth != UNKNOWN && state->depth != (gint32)isa->word_bytes;
    return;
  }
  apply(isa, &effect, state);
  if (kind != FW_CONTROL_CALL && effect.control.has_target)
    queue(tracer, tracer->jumps, offset + effect.control.distance, state);
  else if (kind == FW_CONTROL_JUMP &&
           MAX(state->depth, state->fp_depth) >
               MAX(tracer->at_indirect_jump.depth, tracer->at_indirect_jump.fp_depth))
    tracer->at_indirect_jump = *state;

  if (kind == FW_CONTROL_CALL || (kind == FW_CONTROL_NOP && is_after_call))
    queue(tracer, tracer->returns, offset + effect.control.length, state);
  else if (kind != FW_CONTROL_JUMP)
    queue(tracer, tracer->jumps, offset + effect.control.length, state);
}

static void
follow_all(Tracer *tracer)
{
  while (tracer->jumps->len > 0 || tracer->returns->len > 0) {
    GArray *arrivals = tracer->jumps->len > 0 ? tracer->jumps : tracer->returns;
    Arrival arrival = g_array_index(arrivals, Arrival, arrivals->len - 1);

    g_array_set_size(arrivals, arrivals->len - 1);
    follow(tracer, arrival, arrivals == tracer->returns);
  }
}

static void
follow_jump_tables(Tracer *tracer)
{
  FwFrameMap *map = tracer->map;
  guint32 offset = 0;

  if (tracer->at_indirect_jump.depth == UNKNOWN && tracer->at_indirect_jump.fp_depth == UNKNOWN)
    return;
  while (offset < map->length) {
    FwControl control;

    if (map->numbers[offset]) {
      offset++;
      continue;
    }
    control = map->isa->read_stack_effect(tracer->code + offset, map->length - offset).control;
    if (control.length == 0)
      return;
    /* Padding would carry this state into code that has another. */
    if (control.kind != FW_CONTROL_NOP) {
      queue(tracer, tracer->jumps, offset, &tracer->at_indirect_jump);
      follow_all(tracer);
    }
    offset += control.length;
  }
}

FwFrameMap *
fw_frame_map_new(const FwIsa *isa, const guint8 *code, guint32 length)
{
  g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof(Arrival));
  g_autoptr(GArray) returns = g_array_new(FALSE, FALSE, sizeof(Arrival));
  FwFrameMap *map = g_new(FwFrameMap, 1);
  Tracer tracer = {.map = map, .code = code, .jumps = jumps, .returns = returns};

  *map = (FwFrameMap){
      .isa = isa,
      .length = length,
      .numbers = g_new0(guint32, length),
      .states = g_array_new(FALSE, FALSE, sizeof(State)),
  };
  queue(&tracer, jumps, 0, &(State){.depth = (gint32)isa->word_bytes});
  follow_all(&tracer);
  follow_jump_tables(&tracer);
  return map;
}

void
fw_frame_map_free(FwFrameMap *map)
{
  g_array_unref(map->states);
  g_free(map->numbers);
  g_free(map);
}

gboolean
fw_frame_map_find(const FwFrameMap *map, guint32 offset, FwFrameShape *shape)
{
  const State *state;

  if (offset >= map->length || map->numbers[offset] == 0)
    return FALSE;
  state = &g_array_index(map->states, State, map->numbers[offset] - 1);
  *shape = (FwFrameShape){.is_from_fp = state->fp_depth != UNKNOWN};
  shape->cfa_offset = shape->is_from_fp ? state->fp_depth : state->depth;
  memcpy(shape->slots, state->slots, sizeof shape->slots);
  return shape->is_from_fp || (state->depth != UNKNOWN && !map->is_unbalanced);
}

/* Whether padding or a return comes just before @start. */
static gboolean
may_be_entry(const FwIsa *isa, const guint8 *code, gsize start)
{
  for (gsize back = 1; back <= MIN(start, ALIGNMENT); back++) {
    FwStackEffect effect = isa->read_stack_effect(code + start - back, back);
    FwControlKind kind = effect.control.kind;

    if (effect.control.length == back &&
        (effect.halts || kind == FW_CONTROL_NOP || kind == FW_CONTROL_RETURN))
      return TRUE;
  }
  return FALSE;
}

/* From the middle of a prologue the frame seems smaller than it is, so the search goes on for as
 * long as the call can be reached. From an earlier function, the call would seem to be made on a
 * stack that is not aligned. */
gboolean
fw_frame_find_behind(const FwIsa *isa, const guint8 *code, gsize offset, FwFrameShape *shape)
{
  gboolean is_found = FALSE;

  for (gsize back = offset % ALIGNMENT; back <= MIN(offset, MAX_SEARCHED_BYTES);
       back += ALIGNMENT) {
    FwFrameShape candidate;
    gboolean is_reached;
    FwFrameMap *map;

    if (!may_be_entry(isa, code, offset - back))
      continue;
    map = fw_frame_map_new(isa, code + offset - back, back + 1);
    is_reached = fw_frame_map_find(map, back, &candidate);
    fw_frame_map_free(map);
    if (!is_reached && is_found)
      break;
    if (is_reached && candidate.cfa_offset % ALIGNMENT == 0) {
      *shape = candidate;
      is_found = TRUE;
    }
  }
  return is_found;
}

gboolean
fw_code_ends_thread(const FwIsa *isa, const guint8 *code, gsize length, gsize offset)
{
  gboolean has_entered_kernel = FALSE;

  for (guint i = 0; i < MAX_EXIT_INSTRUCTIONS && offset < length; i++) {
    FwStackEffect effect = isa->read_stack_effect(code + offset, length - offset);

    if (has_entered_kernel)
      return effect.halts;
    if (!effect.enters_kernel && effect.control.kind != FW_CONTROL_NEXT)
      return FALSE;
    has_entered_kernel = effect.enters_kernel;
    offset += effect.control.length;
  }
  return FALSE;
}
