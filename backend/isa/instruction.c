#include "isa/instruction.h"

#include "model/values.h"

static guint64
register_value(const guint64 *registers, guint8 number)
{
  return number < FW_MAX_PERF_REGISTERS ? registers[number] : 0;
}

guint64
fw_instruction_register_sum(const FwInstruction *instruction, const guint64 *registers)
{
  guint64 index = register_value(registers, instruction->index);

  if (instruction->index_bytes > 0)
    index = fw_value_extend(index, instruction->index_bytes, instruction->index_is_signed);
  return register_value(registers, instruction->base) + index * instruction->scale;
}

gboolean
fw_instruction_moved_bytes(const FwInstruction *instruction, const guint64 *registers,
                           guint64 offset, guint size, FwMovedBytes *moved)
{
  guint source_bytes = instruction->is_pair ? instruction->size / 2 : instruction->size;
  guint8 source = instruction->source;
  guint64 whole;

  if (!instruction->has_value || offset >= instruction->size)
    return FALSE;
  if (offset >= source_bytes) {
    source = instruction->second_source;
    offset -= source_bytes;
  }
  if (offset + size > source_bytes)
    return FALSE;
  whole = register_value(registers, source) | instruction->immediate;
  moved->source = source;
  moved->shift = instruction->source_shift + 8 * offset;
  moved->bytes = fw_value_extend(whole >> moved->shift, size, FALSE);
  return TRUE;
}

guint64
fw_instruction_update(const FwInstruction *instruction, const guint64 *registers, guint64 before)
{
  guint size = instruction->size;
  guint64 source = fw_value_extend(register_value(registers, instruction->source), size, FALSE);
  guint64 expected = fw_value_extend(register_value(registers, instruction->expected), size, FALSE);
  gboolean is_signed_greater =
      (gint64)fw_value_extend(source, size, TRUE) > (gint64)fw_value_extend(before, size, TRUE);

  switch (instruction->update) {
  case FW_UPDATE_ADD:
    return fw_value_extend(before + source, size, FALSE);
  case FW_UPDATE_CLEAR_BITS:
    return before & ~source;
  case FW_UPDATE_FLIP_BITS:
    return before ^ source;
  case FW_UPDATE_SET_BITS:
    return before | source;
  case FW_UPDATE_SIGNED_MAX:
    return is_signed_greater ? source : before;
  case FW_UPDATE_SIGNED_MIN:
    return is_signed_greater ? before : source;
  case FW_UPDATE_UNSIGNED_MAX:
    return MAX(source, before);
  case FW_UPDATE_UNSIGNED_MIN:
    return MIN(source, before);
  case FW_UPDATE_IF_EXPECTED:
    return before == expected ? source : before;
  case FW_UPDATE_NONE:
    break;
  }
  return before;
}
