#include "isa/x86/assembly.h"

#include <Zydis/Zydis.h>

#define MAX_TEXT_BYTES 256

/* Most conditions have two names. These give the ones that compilers and objdump write. */
static void
rename_condition(GString *text, ZydisMnemonic mnemonic)
{
  static const char *const stems[] = {"j", "set", "cmov"};
  static const struct {
    const char *zydis, *usual;
  } conditions[] = {
      {.zydis = "z", .usual = "e"},   {.zydis = "nz", .usual = "ne"},
      {.zydis = "nb", .usual = "ae"}, {.zydis = "nbe", .usual = "a"},
      {.zydis = "nl", .usual = "ge"}, {.zydis = "nle", .usual = "g"},
  };
  const char *name = ZydisMnemonicGetString(mnemonic);

  for (guint i = 0; i < G_N_ELEMENTS(stems); i++) {
    if (!g_str_has_prefix(name, stems[i]))
      continue;
    for (guint k = 0; k < G_N_ELEMENTS(conditions); k++) {
      if (strcmp(name + strlen(stems[i]), conditions[k].zydis) == 0) {
        g_autofree char *usual = g_strconcat(stems[i], conditions[k].usual, NULL);

        g_string_replace(text, name, usual, 1);
      }
    }
  }
}

static void
write_text(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
           const ZydisDecodedInstruction *instruction, guint64 address, GString *text)
{
  static const ZydisFormatterProperty paddings[] = {
      ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
      ZYDIS_FORMATTER_PROP_DISP_PADDING,
      ZYDIS_FORMATTER_PROP_IMM_PADDING,
  };
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  char buffer[MAX_TEXT_BYTES];
  ZydisFormatter formatter;

  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  for (guint i = 0; i < G_N_ELEMENTS(paddings); i++)
    ZydisFormatterSetProperty(&formatter, paddings[i], ZYDIS_PADDING_DISABLED);

  if (!ZYAN_SUCCESS(ZydisDecoderDecodeOperands(decoder, context, instruction, operands,
                                               ZYDIS_MAX_OPERAND_COUNT)))
    return;
  if (!ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, instruction, operands,
                                                    instruction->operand_count_visible, buffer,
                                                    sizeof buffer, address, NULL)))
    return;
  g_string_assign(text, buffer);
  rename_condition(text, instruction->mnemonic);
}

static FwAssembly
disassemble(const ZydisDecoder *decoder, const guint8 *code, gsize length, guint64 address,
            GString *text)
{
  ZydisDecodedInstruction instruction;
  ZydisDecoderContext context;
  FwAssembly result;

  if (text)
    g_string_assign(text, FW_BAD_INSTRUCTION);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, &context, code, length, &instruction)))
    return (FwAssembly){.length = 1};
  if (text)
    write_text(decoder, &context, &instruction, address, text);

  /* Both kinds of distance count from the instruction's end. */
  result = (FwAssembly){.length = instruction.length};
  if (instruction.raw.imm[0].is_relative) {
    gboolean is_call = instruction.mnemonic == ZYDIS_MNEMONIC_CALL;

    result.reference = is_call ? FW_REFERS_BY_CALL : FW_REFERS_BY_JUMP;
    result.target = address + instruction.length + instruction.raw.imm[0].value.s;
  } else if (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
    result.reference = FW_REFERS_TO_DATA;
    result.target = address + instruction.length + instruction.raw.disp.value;
  }
  return result;
}

FwAssembly
fw_x86_64_disassemble(const guint8 *code, gsize length, guint64 address, GString *text)
{
  ZydisDecoder decoder;

  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  return disassemble(&decoder, code, length, address, text);
}

FwAssembly
fw_x86_32_disassemble(const guint8 *code, gsize length, guint64 address, GString *text)
{
  ZydisDecoder decoder;

  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
  return disassemble(&decoder, code, length, address, text);
}
