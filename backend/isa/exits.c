/* A depth-first walk along the function's jumps, which sees each instruction at most once. */
#include "isa/exits.h"

#include "isa/flow.h"

typedef struct {
  const FwExitSearch *search;
  FwFlow *flow;
  guint8 *was_reached; /* by offset */
  GArray *pending;     /* offsets */
  GArray *exits;
} Walk;

static void
add_exit(Walk *walk, FwExitKind kind, guint64 address)
{
  FwExit exit = {.kind = kind, .address = address};

  g_array_append_val(walk->exits, exit);
}

/* After a call that never returns, @offset may be the function's end. */
static void
reach(Walk *walk, guint64 offset)
{
  if (!fw_flow_starts_at(walk->flow, (gint64)offset) || walk->was_reached[offset])
    return;
  walk->was_reached[offset] = TRUE;
  g_array_append_val(walk->pending, offset);
}

static void
jump(Walk *walk, guint64 target)
{
  guint64 offset = target - walk->search->address;

  if (offset < walk->search->length)
    reach(walk, offset);
  else
    add_exit(walk, FW_EXIT_JUMP, target);
}

/* A jump through a table may lead to any instruction of the function. */
static void
jump_anywhere(Walk *walk, guint64 address)
{
  add_exit(walk, FW_EXIT_UNKNOWN, address);
  for (guint32 offset = 0; offset < walk->search->length; offset++)
    reach(walk, offset);
}

static void
visit(Walk *walk, guint64 offset)
{
  const FwExitSearch *search = walk->search;
  FwControl control =
      walk->flow->reader->read_control(search->code + offset, search->length - offset);
  guint64 address = search->address + offset;
  guint64 target = address + control.distance;

  switch (control.kind) {
  case FW_CONTROL_RETURN:
    add_exit(walk, FW_EXIT_RETURN, address);
    return;
  case FW_CONTROL_JUMP:
    if (control.has_target)
      jump(walk, target);
    else
      jump_anywhere(walk, address);
    return;
  case FW_CONTROL_BRANCH:
    if (control.has_target)
      jump(walk, target);
    break;
  case FW_CONTROL_CALL:
    if (control.has_target && search->ends_at_call(target, search->data))
      return;
    break;
  default:
    break;
  }
  reach(walk, offset + control.length);
}

GArray *
fw_exits_find(const FwExitSearch *search, guint64 entry)
{
  const FwInstructionDecoder *decoder = search->isa->decoder;
  g_autofree guint8 *was_reached = g_malloc0(search->length);
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint64));
  Walk walk = {
      .search = search,
      .flow = decoder->flow_new(search->code, search->length),
      .was_reached = was_reached,
      .pending = pending,
      .exits = g_array_new(FALSE, FALSE, sizeof(FwExit)),
  };

  reach(&walk, entry - search->address);
  while (pending->len > 0) {
    guint64 offset = g_array_index(pending, guint64, pending->len - 1);

    g_array_set_size(pending, pending->len - 1);
    visit(&walk, offset);
  }
  decoder->flow_free(walk.flow);
  return walk.exits;
}
