#include "isa/x86/path.h"

/* A jump through a table may have led to any instruction, so the past is trusted for only a few. */
#define REACH_WITH_UNKNOWN_JUMPS 3

static const ZydisDecodedOperand *
find_memory(const FwPathInstruction *instruction)
{
  ZydisInstructionCategory category = instruction->decoded.meta.category;

  /* These have memory operands, but never wait for memory. */
  if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_NOP ||
      category == ZYDIS_CATEGORY_PREFETCH)
    return NULL;
  for (guint i = 0; i < instruction->decoded.operand_count; i++)
    if (fw_x86_is_access(&instruction->operands[i]))
      return &instruction->operands[i];
  return NULL;
}

/* FALSE if no instruction starts at @offset, which may be FW_X86_NO_OFFSET. */
static gboolean
decode_at(const FwFlow *flow, gint64 offset, FwPathInstruction *instruction)
{
  ZydisDecoder decoder;

  if (offset < 0 || offset >= flow->length || !fw_x86_flow_starts_at(flow, offset))
    return FALSE;
  fw_x86_init_decoder(&decoder);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, flow->code + offset, flow->length - offset,
                                           &instruction->decoded, instruction->operands)))
    return FALSE;
  instruction->end = offset + instruction->decoded.length;
  instruction->memory = find_memory(instruction);
  return TRUE;
}

static void
walk_backwards(FwPath *path, const FwFlow *flow, gint64 offset)
{
  int reach = flow->has_unknown_jumps ? REACH_WITH_UNKNOWN_JUMPS : FW_PATH_REACH;

  while (path->first > FW_PATH_INTERRUPTED - reach) {
    offset = fw_x86_flow_predecessor(flow, offset);
    if (!decode_at(flow, offset, &path->instructions[path->first - 1]))
      return;
    path->first--;
  }
}

/* The offset of what runs after @instruction, or FW_X86_NO_OFFSET. A conditional branch is assumed
 * to stay in its loop: it is taken if it leads backwards, and not taken if it leads forwards. */
static gint64
likely_successor(const FwPathInstruction *instruction)
{
  gint64 distance = instruction->decoded.raw.imm[0].value.s;

  switch (instruction->decoded.meta.category) {
  case ZYDIS_CATEGORY_COND_BR:
    return instruction->end + MIN(distance, 0);
  case ZYDIS_CATEGORY_UNCOND_BR:
    if (!instruction->decoded.raw.imm[0].is_relative)
      return FW_X86_NO_OFFSET;
    return instruction->end + distance;
  case ZYDIS_CATEGORY_CALL:
  case ZYDIS_CATEGORY_RET:
  case ZYDIS_CATEGORY_SYSCALL:
  case ZYDIS_CATEGORY_INTERRUPT:
    return FW_X86_NO_OFFSET;
  default:
    return instruction->end;
  }
}

static void
walk_forwards(FwPath *path, const FwFlow *flow, gint64 offset)
{
  while (path->end < FW_PATH_INTERRUPTED + FW_PATH_REACH) {
    FwPathInstruction *instruction = &path->instructions[path->end];

    if (!decode_at(flow, offset, instruction))
      return;
    path->end++;
    if (instruction->decoded.meta.category == ZYDIS_CATEGORY_COND_BR)
      path->certain_end = MIN(path->certain_end, path->end);
    offset = likely_successor(instruction);
  }
}

FwPath *
fw_x86_path_new(const FwFlow *flow, guint32 offset)
{
  FwPath *path = g_new0(FwPath, 1);

  path->first = FW_PATH_INTERRUPTED;
  path->end = FW_PATH_INTERRUPTED;
  path->certain_end = G_N_ELEMENTS(path->instructions);
  if (fw_x86_flow_starts_at(flow, offset)) {
    walk_backwards(path, flow, offset);
    walk_forwards(path, flow, offset);
  }
  path->certain_end = MIN(path->certain_end, path->end);
  return path;
}

int
fw_x86_path_nearest_access(const FwPath *path)
{
  const FwPathInstruction *interrupted = &path->instructions[FW_PATH_INTERRUPTED];

  /* A string instruction with a repeat prefix is interrupted in the middle of its own work. */
  if (path->end > FW_PATH_INTERRUPTED && interrupted->memory &&
      fw_x86_repeats(&interrupted->decoded))
    return FW_PATH_INTERRUPTED;
  for (int i = FW_PATH_INTERRUPTED - 1; i >= path->first; i--)
    if (path->instructions[i].memory)
      return i;
  for (int i = FW_PATH_INTERRUPTED; i < path->certain_end; i++)
    if (path->instructions[i].memory)
      return i;
  return FW_PATH_NONE;
}

/* The index registers are not compared, because an unrolled loop may give each copy its own. */
static gboolean
is_same_access(const FwPathInstruction *a, const FwPathInstruction *b)
{
  return a->memory && b->memory && a->decoded.mnemonic == b->decoded.mnemonic &&
         a->memory->actions == b->memory->actions && a->memory->size == b->memory->size &&
         a->memory->mem.base == b->memory->mem.base &&
         a->memory->mem.scale == b->memory->mem.scale &&
         a->memory->mem.disp.value == b->memory->mem.disp.value;
}

int
fw_x86_path_next_turn(const FwPath *path, int index)
{
  for (int i = MAX(index + 1, FW_PATH_INTERRUPTED); i < path->end; i++)
    if (is_same_access(&path->instructions[index], &path->instructions[i]))
      return i;
  return FW_PATH_NONE;
}
