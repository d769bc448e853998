#include "isa/path.h"

/* A jump through a table may have led to any instruction, so the past is trusted for only a few. */
#define REACH_WITH_UNKNOWN_JUMPS 3

/* FALSE if no instruction starts at @offset, which may be FW_NO_OFFSET. */
static gboolean
decode_at(FwPath *path, int index, const FwFlow *flow, gint64 offset)
{
  FwPathInstruction *instruction = &path->instructions[index];

  if (!fw_flow_starts_at(flow, offset))
    return FALSE;
  instruction->offset = offset;
  instruction->control = flow->reader->read_control(flow->code + offset, flow->length - offset);
  return path->reader->decode(flow->code + offset, flow->length - offset, instruction);
}

static void
walk_backwards(FwPath *path, const FwFlow *flow, gint64 offset)
{
  int reach = flow->has_unknown_jumps ? REACH_WITH_UNKNOWN_JUMPS : FW_PATH_REACH;

  while (path->first > FW_PATH_INTERRUPTED - reach) {
    offset = fw_flow_predecessor(flow, offset);
    if (!decode_at(path, path->first - 1, flow, offset))
      return;
    path->first--;
  }
}

/* The offset of what runs after @instruction, or FW_NO_OFFSET. A conditional branch is assumed
 * to stay in its loop: it is taken if it leads backwards, and not taken if it leads forwards. */
static gint64
likely_successor(const FwPathInstruction *instruction)
{
  const FwControl *control = &instruction->control;
  gint64 next = (gint64)instruction->offset + control->length;
  gint64 target = instruction->offset + control->distance;

  switch (control->kind) {
  case FW_CONTROL_BRANCH:
    return control->has_target ? MIN(target, next) : next;
  case FW_CONTROL_JUMP:
    return control->has_target ? target : FW_NO_OFFSET;
  case FW_CONTROL_CALL:
  case FW_CONTROL_RETURN:
    return FW_NO_OFFSET;
  default:
    return next;
  }
}

static void
walk_forwards(FwPath *path, const FwFlow *flow, gint64 offset)
{
  while (path->end < FW_PATH_INTERRUPTED + FW_PATH_REACH) {
    FwPathInstruction *instruction = &path->instructions[path->end];

    if (!decode_at(path, path->end, flow, offset))
      return;
    path->end++;
    if (instruction->control.kind == FW_CONTROL_BRANCH)
      path->certain_end = MIN(path->certain_end, path->end);
    offset = likely_successor(instruction);
  }
}

FwPath *
fw_path_new(const FwPathReader *reader, const FwFlow *flow, guint32 offset)
{
  FwPath *path = g_new0(FwPath, 1);

  path->reader = reader;
  path->first = FW_PATH_INTERRUPTED;
  path->end = FW_PATH_INTERRUPTED;
  path->certain_end = G_N_ELEMENTS(path->instructions);
  if (fw_flow_starts_at(flow, offset)) {
    walk_backwards(path, flow, offset);
    walk_forwards(path, flow, offset);
  }
  path->certain_end = MIN(path->certain_end, path->end);
  return path;
}

void
fw_path_free(FwPath *path)
{
  for (int i = path->first; i < path->end; i++)
    g_free(path->instructions[i].decoded);
  g_free(path);
}

int
fw_path_nearest_access(const FwPath *path)
{
  const FwPathInstruction *interrupted = &path->instructions[FW_PATH_INTERRUPTED];

  /* A string instruction with a repeat prefix is interrupted in the middle of its own work. */
  if (path->end > FW_PATH_INTERRUPTED && interrupted->has_access && interrupted->repeats)
    return FW_PATH_INTERRUPTED;
  for (int i = FW_PATH_INTERRUPTED - 1; i >= path->first; i--)
    if (path->instructions[i].has_access)
      return i;
  for (int i = FW_PATH_INTERRUPTED; i < path->certain_end; i++)
    if (path->instructions[i].has_access)
      return i;
  return FW_PATH_NONE;
}

int
fw_path_next_turn(const FwPath *path, int index)
{
  gconstpointer access = path->instructions[index].decoded;

  for (int i = MAX(index + 1, FW_PATH_INTERRUPTED); i < path->end; i++) {
    const FwPathInstruction *later = &path->instructions[i];

    if (later->has_access && path->reader->is_same_access(access, later->decoded))
      return i;
  }
  return FW_PATH_NONE;
}
