/* A load or a store is written as its data registers, its memory, and perhaps a step for the base.
 * The mnemonic is a stem, which says what it does, and a suffix, which gives a size that is not the
 * register's. Capstone's own flags for reading and writing are not used: version 4 says that `str`
 * reads its memory, and that `stlxr` does not write it. */
#include "isa/aarch64/access.h"

#include "isa/aarch64/atomics.h"

/* The size of the block that `dc zva` clears on most CPUs. */
#define USUAL_BLOCK_BYTES 64

typedef struct {
  const char *text;
  gboolean is_exclusive;
  gboolean has_lanes; /* it moves structures between memory and vectors */
} Stem;

/* What follows "ld" or "st". */
static const Stem stems[] = {
    {.text = "r"},
    {.text = "ur"},
    {.text = "tr"},
    {.text = "ar"},
    {.text = "lr"},
    {.text = "p"},
    {.text = "np"},
    {.text = "xr", .is_exclusive = TRUE},
    {.text = "xp", .is_exclusive = TRUE},
    {.text = "axr", .is_exclusive = TRUE},
    {.text = "axp", .is_exclusive = TRUE},
    {.text = "lxr", .is_exclusive = TRUE},
    {.text = "lxp", .is_exclusive = TRUE},
    {.text = "1", .has_lanes = TRUE},
    {.text = "2", .has_lanes = TRUE},
    {.text = "3", .has_lanes = TRUE},
    {.text = "4", .has_lanes = TRUE},
};

typedef struct {
  const char *text;
  guint8 bytes; /* for each register, or 0 for all of it */
  gboolean is_signed;
} Suffix;

static const Suffix suffixes[] = {
    {.text = ""},
    {.text = "r"}, /* one element goes to all lanes */
    {.text = "b", .bytes = 1},
    {.text = "h", .bytes = 2},
    {.text = "sb", .bytes = 1, .is_signed = TRUE},
    {.text = "sh", .bytes = 2, .is_signed = TRUE},
    {.text = "sw", .bytes = 4, .is_signed = TRUE},
};

/* A load or a store, taken apart. */
typedef struct {
  gboolean is_store;
  const Stem *stem;
  const Suffix *suffix;
  const FwArmOperand *status; /* of an exclusive store, or NULL */
  const FwArmOperand *data;
  guint n_data;
  const FwArmOperand *place; /* memory, or the constant address of a literal */
  const FwArmOperand *step;  /* or NULL */
} Transfer;

static gboolean
is_load_or_store(guint32 word)
{
  return (word & 0x0a000000) == 0x08000000;
}

static gboolean
is_sve(guint32 word)
{
  return fw_arm_field(word, 28, 25) == 2;
}

static gboolean
is_hint(guint32 word)
{
  return (word & 0xfffff01f) == 0xd503201f;
}

static gboolean
is_dc_zva(guint32 word)
{
  return (word & 0xffffffe0) == 0xd50b7420;
}

static gboolean
parse_mnemonic(const char *mnemonic, Transfer *transfer)
{
  transfer->is_store = g_str_has_prefix(mnemonic, "st");
  if (!transfer->is_store && !g_str_has_prefix(mnemonic, "ld"))
    return FALSE;
  mnemonic += strlen("ld");
  for (guint i = 0; i < G_N_ELEMENTS(stems); i++) {
    if (!g_str_has_prefix(mnemonic, stems[i].text))
      continue;
    for (guint j = 0; j < G_N_ELEMENTS(suffixes); j++) {
      if (strcmp(mnemonic + strlen(stems[i].text), suffixes[j].text) == 0) {
        transfer->stem = &stems[i];
        transfer->suffix = &suffixes[j];
        return TRUE;
      }
    }
  }
  return FALSE;
}

static gboolean
parse_operands(const FwArmInstruction *instruction, Transfer *transfer)
{
  const FwArmOperand *operand = instruction->operands;
  const FwArmOperand *end = operand + instruction->n_operands;

  if (transfer->is_store && transfer->stem->is_exclusive)
    transfer->status = operand++;
  transfer->data = operand;
  while (operand < end && (operand->kind == FW_ARM_GENERAL || operand->kind == FW_ARM_VECTOR))
    operand++;
  transfer->n_data = operand - transfer->data;
  if (operand >= end || transfer->n_data == 0 || operand->kind == FW_ARM_OTHER)
    return FALSE;
  transfer->place = operand++;
  if (operand < end)
    transfer->step = operand;
  return transfer->stem->has_lanes || transfer->n_data <= 2;
}

/* How much ld1, st4 and their like move for each register. Capstone's versions tell that in
 * different ways, and the encoding in one. */
static guint
lane_transfer_bytes(guint32 word)
{
  gboolean is_one_element = fw_arm_field(word, 24, 24);
  guint scale = fw_arm_field(word, 15, 14);
  guint size = fw_arm_field(word, 11, 10);

  if (!is_one_element)
    return fw_arm_field(word, 30, 30) ? 16 : 8;
  if (scale == 3)
    return 1 << size;
  if (scale == 2 && size == 1)
    return 8;
  return 1 << scale;
}

static guint
bytes_per_register(const Transfer *transfer, guint32 word)
{
  if (transfer->stem->has_lanes)
    return lane_transfer_bytes(word);
  return transfer->suffix->bytes ? transfer->suffix->bytes : transfer->data->bytes;
}

static void
describe_address(FwInstruction *result, const FwArmOperand *place)
{
  if (place->kind == FW_ARM_CONSTANT) {
    result->from_ip = TRUE;
    result->displacement = place->constant - FW_ARM_INSTRUCTION_BYTES;
    return;
  }
  result->displacement = place->constant;
  result->index = place->index;
  result->index_bytes = place->extended_bytes;
  result->index_is_signed = place->is_signed;
  result->scale = 1ULL << place->shift_bits;
}

/* Without a step, the base becomes the address of the access. */
static void
describe_write_back(FwArmAccess *access, const Transfer *transfer)
{
  access->writes_back = TRUE;
  if (transfer->step) {
    access->step_register = transfer->step->reg;
    access->step = transfer->step->constant;
  } else {
    access->step = transfer->place->constant;
  }
}

static void
describe_stored(FwArmAccess *access, const Transfer *transfer)
{
  FwInstruction *result = &access->instruction;

  if (transfer->status) {
    access->written = fw_arm_register_bit(transfer->status->reg);
    return;
  }
  result->has_value = TRUE;
  result->source = transfer->data[0].reg;
  result->is_pair = transfer->n_data == 2;
  if (result->is_pair)
    result->second_source = transfer->data[1].reg;
}

static void
describe_loaded(FwArmAccess *access, const Transfer *transfer)
{
  access->n_loaded = MIN(transfer->n_data, G_N_ELEMENTS(access->loaded));
  access->loaded_bytes = transfer->data->bytes;
  access->extends_sign = transfer->suffix->is_signed;
  for (guint i = 0; i < access->n_loaded; i++) {
    access->loaded[i] = transfer->data[i].reg;
    access->written |= fw_arm_register_bit(transfer->data[i].reg);
  }
}

static FwArmAccess
describe_transfer(const FwArmInstruction *instruction, const Transfer *transfer)
{
  guint size = transfer->n_data * bytes_per_register(transfer, instruction->word);
  FwArmAccess access = fw_arm_access_at(transfer->place->reg, size);

  access.instruction.reads = !transfer->is_store;
  access.instruction.writes = transfer->is_store;
  access.instruction.is_exclusive = transfer->stem->is_exclusive;
  access.is_atomic = transfer->stem->is_exclusive;
  describe_address(&access.instruction, transfer->place);
  if (instruction->writes_back || transfer->step)
    describe_write_back(&access, transfer);
  if (transfer->data->kind != FW_ARM_GENERAL)
    return access;
  if (transfer->is_store)
    describe_stored(&access, transfer);
  else
    describe_loaded(&access, transfer);
  return access;
}

/* Its register may point anywhere into the block. */
static FwArmAccess
describe_clearing(const FwArmInstruction *instruction)
{
  FwArmAccess access = fw_arm_access_at(instruction->operands[1].reg, USUAL_BLOCK_BYTES);

  access.instruction.writes = TRUE;
  access.instruction.clears_block = TRUE;
  access.instruction.has_address = FALSE;
  return access;
}

FwArmAccess
fw_arm_describe_access(const FwArmInstruction *instruction)
{
  FwArmAccess access = {.instruction = {.length = FW_ARM_INSTRUCTION_BYTES}};
  Transfer transfer = {0};

  if (is_dc_zva(instruction->word) && instruction->n_operands == 2)
    return describe_clearing(instruction);
  if (!is_load_or_store(instruction->word) || fw_arm_describe_atomic(instruction->word, &access))
    return access;
  if (parse_mnemonic(instruction->mnemonic, &transfer) && parse_operands(instruction, &transfer))
    return describe_transfer(instruction, &transfer);
  return access;
}

gboolean
fw_arm_has_unknown_effects(const FwArmInstruction *instruction, const FwArmAccess *access)
{
  gboolean is_prefetch = g_str_has_prefix(instruction->mnemonic, "prf");

  if (access->instruction.size > 0 || is_prefetch)
    return FALSE;
  return instruction->mnemonic[0] == '\0' || is_load_or_store(instruction->word) ||
         is_sve(instruction->word);
}

/* Nearly all that is no access writes its first operand, and nothing else. */
guint32
fw_arm_written_registers(const FwArmInstruction *instruction, const FwArmAccess *access)
{
  static const char *const only_read[] = {"cmp", "cmn",  "tst", "ccmp", "ccmn",
                                          "cbz", "cbnz", "tbz", "tbnz", NULL};
  /* Some hints sign or authenticate the pointer in one of these, and `chkfeat` changes x16. */
  const guint32 of_hints =
      fw_arm_register_bit(FW_ARM_LR) | fw_arm_register_bit(17) | fw_arm_register_bit(16);

  if (fw_arm_has_unknown_effects(instruction, access))
    return G_MAXUINT32;
  if (access->writes_back)
    return access->written | fw_arm_register_bit(access->instruction.base);
  if (access->instruction.size > 0)
    return access->written;
  if (is_hint(instruction->word))
    return strcmp(instruction->mnemonic, "nop") == 0 ? 0 : of_hints;
  if (instruction->operands[0].kind != FW_ARM_GENERAL ||
      g_strv_contains(only_read, instruction->mnemonic))
    return 0;
  return fw_arm_register_bit(instruction->operands[0].reg);
}
