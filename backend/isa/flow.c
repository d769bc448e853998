/* To find the access that a sample belongs to, one has to walk backwards from the sampled
 * instruction. The instruction before in memory is not always the one that ran before; and x86
 * code cannot even be decoded backwards, because its instructions differ in length.
 *
 * So the function is decoded once from its start. That sweep marks where each instruction starts,
 * and how control can arrive there: by falling through, by one jump, or in a way that cannot be
 * traced. An instruction has a predecessor only if there is exactly one way to reach it. Indirect
 * jumps have no known targets, so they only set a flag that tells callers to trust the marks less.
 *
 * The sweep takes linear time, and keeps a byte for each byte of code. */
#include "isa/flow.h"

enum {
  STARTS = 1 << 0,      /* an instruction starts here */
  FALLEN_INTO = 1 << 1, /* the instruction before goes on to this one */
  UNTRACEABLE = 1 << 2, /* several jumps lead here, or control comes from outside the function */
};

/* Compilers put nops between a jump and the aligned code after it. Nothing reaches them, so they
 * must not count as a second way into that code. */
static gboolean
is_padding(const FwFlow *flow, guint32 offset, const FwControl *control)
{
  return control->kind == FW_CONTROL_NOP && !(flow->marks[offset] & (FALLEN_INTO | UNTRACEABLE)) &&
         !fw_int_map_get(&flow->jumps, offset);
}

static void
mark_next(FwFlow *flow, guint32 offset, const FwControl *control)
{
  guint32 next = offset + control->length;

  switch (control->kind) {
  case FW_CONTROL_CALL:
    flow->marks[next] |= UNTRACEABLE;
    break;
  case FW_CONTROL_JUMP:
  case FW_CONTROL_RETURN:
    break;
  default:
    if (!is_padding(flow, offset, control))
      flow->marks[next] |= FALLEN_INTO;
  }
}

static void
mark_target(FwFlow *flow, guint32 offset, const FwControl *control)
{
  guint64 target = (guint64)offset + control->distance;
  guint32 first_jump;

  if (target >= flow->length)
    return;
  first_jump = fw_int_map_intern(&flow->jumps, target, offset + 1) - 1;
  if (first_jump != offset)
    flow->marks[target] |= UNTRACEABLE;
}

FwFlow *
fw_flow_new(const FwControlReader *reader, const guint8 *code, guint32 length)
{
  FwFlow *flow = g_new(FwFlow, 1);
  guint32 offset = 0;

  *flow = (FwFlow){
      .reader = reader,
      .code = code,
      .length = length,
      .marks = g_malloc0(length + 1),
  };
  flow->marks[0] = UNTRACEABLE;
  while (offset < length) {
    FwControl control = reader->read_control(code + offset, length - offset);

    if (control.length == 0)
      break;
    flow->marks[offset] |= STARTS;
    mark_next(flow, offset, &control);
    if (control.has_target)
      mark_target(flow, offset, &control);
    else if (control.kind == FW_CONTROL_JUMP)
      flow->has_unknown_jumps = TRUE;
    offset += control.length;
  }
  /* If more than one cut instruction is left, that code may jump anywhere. */
  if (length - offset >= reader->longest_instruction)
    flow->has_unknown_jumps = TRUE;
  return flow;
}

void
fw_flow_free(FwFlow *flow)
{
  fw_int_map_clear(&flow->jumps);
  g_free(flow->marks);
  g_free(flow);
}

gboolean
fw_flow_starts_at(const FwFlow *flow, gint64 offset)
{
  return offset >= 0 && offset < flow->length && (flow->marks[offset] & STARTS);
}

gint64
fw_flow_before(const FwFlow *flow, guint32 offset)
{
  if (!fw_flow_starts_at(flow, offset))
    return FW_NO_OFFSET;
  for (gint64 start = (gint64)offset - 1; start >= 0; start--)
    if (flow->marks[start] & STARTS)
      return start;
  return FW_NO_OFFSET;
}

gint64
fw_flow_predecessor(const FwFlow *flow, guint32 offset)
{
  guint32 jump = fw_int_map_get(&flow->jumps, offset);

  if (flow->marks[offset] == (STARTS | FALLEN_INTO) && !jump)
    return fw_flow_before(flow, offset);
  if (flow->marks[offset] == STARTS && jump)
    return jump - 1;
  return FW_NO_OFFSET;
}
