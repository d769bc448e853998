#include "isa/x86/translate.h"

#include "isa/instruction.h"

#include <Zydis/Zydis.h>

#define REACH 32
/* A jump through a table may have led to any instruction, so the past is known for only a few. */
#define REACH_WITH_TABLE 3
#define MOST_VALUES_EACH 32
#define STACK_POINTER 7

typedef struct {
  ZydisDecodedInstruction self;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  guint32 end;                       /* its offset */
  const ZydisDecodedOperand *memory; /* what it accesses, or NULL */
} Instruction;

typedef struct {
  Instruction path[2 * REACH];
  int first, end;  /* the interrupt is before path[REACH] */
  int certain_end; /* from here on, a branch is assumed to go round its loop */
  guint32 offset;
  guint16 held[FW_EQUATIONS_REGISTERS];
  FwEquations *recipe;
} Translator;

static gboolean
writes(const ZydisDecodedOperand *operand)
{
  return (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
}

static gboolean
decode(const FwFlow *flow, guint32 offset, Instruction *instruction)
{
  ZydisInstructionCategory kind;
  ZydisDecoder decoder;

  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (!fw_flow_starts_at(flow, offset) ||
      !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, flow->code + offset, flow->length - offset,
                                           &instruction->self, instruction->operands)))
    return FALSE;
  kind = instruction->self.meta.category;
  instruction->end = offset + instruction->self.length;
  instruction->memory = NULL;
  if (kind == ZYDIS_CATEGORY_WIDENOP || kind == ZYDIS_CATEGORY_NOP ||
      kind == ZYDIS_CATEGORY_PREFETCH)
    return TRUE;
  for (guint i = instruction->self.operand_count; i-- > 0;)
    if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
        instruction->operands[i].actions)
      instruction->memory = &instruction->operands[i];
  return TRUE;
}

static void
find_path(Translator *translator, const FwFlow *flow)
{
  gint64 at = translator->offset;

  translator->first = translator->end = REACH;
  translator->certain_end = 2 * REACH;
  while (translator->first > (flow->has_table ? REACH - REACH_WITH_TABLE : 0) &&
         (at = fw_flow_predecessor(flow, at)) >= 0 &&
         decode(flow, at, &translator->path[translator->first - 1]))
    translator->first--;
  for (at = translator->offset; translator->end < 2 * REACH && at >= 0 && at < flow->length &&
                                decode(flow, at, &translator->path[translator->end]);) {
    const Instruction *instruction = &translator->path[translator->end++];
    ZydisInstructionCategory kind = instruction->self.meta.category;
    gint64 jump = instruction->self.raw.imm[0].value.s;

    at = instruction->end;
    if (kind == ZYDIS_CATEGORY_COND_BR) {
      translator->certain_end = MIN(translator->certain_end, translator->end);
      at += MIN(jump, 0);
    } else if (kind == ZYDIS_CATEGORY_UNCOND_BR && instruction->self.raw.imm[0].is_relative) {
      at += jump;
    } else if (kind == ZYDIS_CATEGORY_UNCOND_BR || kind == ZYDIS_CATEGORY_CALL ||
               kind == ZYDIS_CATEGORY_RET || kind == ZYDIS_CATEGORY_SYSCALL ||
               kind == ZYDIS_CATEGORY_INTERRUPT) {
      break;
    }
  }
}

static guint16
unknown(Translator *translator)
{
  return translator->recipe->n_values++;
}

static guint16
emit(Translator *translator, FwStepKind kind, guint16 a, guint16 b, gint64 factor, gint64 constant)
{
  FwStep step = {kind, unknown(translator), a, b, factor, constant};

  translator->recipe->steps[translator->recipe->n_steps++] = step;
  return step.result;
}

static guint16
plus(Translator *translator, guint16 value, gint64 constant)
{
  return emit(translator, FW_STEP_SUM, value, FW_EQUATIONS_ZERO, 0, constant);
}

static guint16
narrowed(Translator *translator, guint16 value, guint bits)
{
  return bits >= 64 ? value
                    : emit(translator, FW_STEP_AND, value,
                           plus(translator, FW_EQUATIONS_ZERO, (gint64)((1ULL << bits) - 1)), 0, 0);
}

static guint16
held_in(Translator *translator, ZydisRegister reg)
{
  guint8 number = fw_register_number(reg);

  if (reg == ZYDIS_REGISTER_NONE)
    return FW_EQUATIONS_ZERO;
  return number == FW_NO_REGISTER || (reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH)
             ? unknown(translator)
             : translator->held[number];
}

static guint16
address_of(Translator *translator, const Instruction *instruction,
           const ZydisDecodedOperand *operand)
{
  const ZydisDecodedOperandMem *memory = &operand->mem;
  gboolean pushes = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
                    memory->base == ZYDIS_REGISTER_RSP && writes(operand);

  /* A sample has neither the thread's pointer nor the vector registers. */
  if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS ||
      instruction->self.address_width != 64)
    return unknown(translator);
  if (memory->base == ZYDIS_REGISTER_RIP)
    return plus(translator, FW_EQUATIONS_IP,
                (gint64)instruction->end - translator->offset + memory->disp.value);
  return emit(translator, FW_STEP_SUM, held_in(translator, memory->base),
              held_in(translator, memory->index), memory->scale,
              memory->disp.value - (pushes ? operand->size / 8 : 0));
}

/* Whether what path[@index] loads is a local variable that the snapshot holds unchanged. */
static gboolean
is_in_snapshot(const Translator *translator, int index, const ZydisDecodedOperand *load)
{
  if ((load->mem.base != ZYDIS_REGISTER_RBP && load->mem.base != ZYDIS_REGISTER_RSP) ||
      load->size > 64 || load->mem.index != ZYDIS_REGISTER_NONE)
    return FALSE;
  for (int i = MIN(index, REACH); i < MAX(index, REACH); i++) {
    const ZydisDecodedOperand *store = translator->path[i].memory;

    if (store && writes(store) && store->mem.base == load->mem.base &&
        (store->mem.index != ZYDIS_REGISTER_NONE ||
         store->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN ||
         (store->mem.disp.value < load->mem.disp.value + load->size / 8 &&
          load->mem.disp.value < store->mem.disp.value + store->size / 8)))
      return FALSE;
  }
  return TRUE;
}

/* A register's value has all of its 64 bits, whatever the operand's size. */
static guint16
operand_value(Translator *translator, int index, guint number)
{
  const Instruction *instruction = &translator->path[index];
  const ZydisDecodedOperand *operand = &instruction->operands[number];

  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
    return held_in(translator, operand->reg.value);
  if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return plus(translator, FW_EQUATIONS_ZERO, operand->imm.value.s);
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && is_in_snapshot(translator, index, operand))
    return emit(translator, FW_STEP_LOAD, address_of(translator, instruction, operand),
                FW_EQUATIONS_ZERO, 0, operand->size / 8);
  return unknown(translator);
}

/* What path[@index] leaves in the register that is its first operand. */
static guint16
result_of(Translator *translator, int index)
{
#define OPERAND(number) operand_value(translator, index, number)
  const Instruction *instruction = &translator->path[index];
  const ZydisDecodedOperand *operands = instruction->operands;
  ZydisMnemonic name = instruction->self.mnemonic;
  guint count = operands[1].imm.value.u & (operands[0].size - 1);
  guint n_visible = instruction->self.operand_count_visible;

  switch (name) {
  case ZYDIS_MNEMONIC_MOV:
    return OPERAND(1);
  case ZYDIS_MNEMONIC_MOVZX:
    return narrowed(translator, OPERAND(1), operands[1].size);
  case ZYDIS_MNEMONIC_MOVSX:
  case ZYDIS_MNEMONIC_MOVSXD:
  case ZYDIS_MNEMONIC_CDQE:
    return emit(translator, FW_STEP_EXTEND, OPERAND(1), FW_EQUATIONS_ZERO, 0, operands[1].size / 8);
  case ZYDIS_MNEMONIC_LEA:
    return address_of(translator, instruction, &operands[1]);
  case ZYDIS_MNEMONIC_ADD:
  case ZYDIS_MNEMONIC_SUB:
    return emit(translator, FW_STEP_SUM, OPERAND(0), OPERAND(1),
                name == ZYDIS_MNEMONIC_ADD ? 1 : -1, 0);
  case ZYDIS_MNEMONIC_INC:
  case ZYDIS_MNEMONIC_DEC:
    return plus(translator, OPERAND(0), name == ZYDIS_MNEMONIC_INC ? 1 : -1);
  case ZYDIS_MNEMONIC_IMUL:
    return n_visible < 2 ? unknown(translator)
                         : emit(translator, FW_STEP_PRODUCT, OPERAND(n_visible - 2),
                                OPERAND(n_visible - 1), 0, 0);
  case ZYDIS_MNEMONIC_AND:
  case ZYDIS_MNEMONIC_OR:
    return emit(translator, name == ZYDIS_MNEMONIC_AND ? FW_STEP_AND : FW_STEP_OR, OPERAND(0),
                OPERAND(1), 0, 0);
  case ZYDIS_MNEMONIC_XOR:
    return emit(translator, FW_STEP_XOR, OPERAND(0), OPERAND(1), 0, 0);
  case ZYDIS_MNEMONIC_SHL:
  case ZYDIS_MNEMONIC_SHR:
    if (operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
      return unknown(translator);
    if (name == ZYDIS_MNEMONIC_SHL)
      return emit(translator, FW_STEP_SUM, FW_EQUATIONS_ZERO, OPERAND(0), (gint64)(1ULL << count),
                  0);
    return emit(translator, FW_STEP_SHIFT_RIGHT, narrowed(translator, OPERAND(0), operands[0].size),
                FW_EQUATIONS_ZERO, 0, count);
  default:
    return unknown(translator);
  }
#undef OPERAND
}

static void
execute(Translator *translator, int index)
{
  const Instruction *instruction = &translator->path[index];
  ZydisMnemonic name = instruction->self.mnemonic;

  for (guint i = 0; i < instruction->self.operand_count; i++) {
    const ZydisDecodedOperand *operand = &instruction->operands[i];
    guint8 reg = operand->type == ZYDIS_OPERAND_TYPE_REGISTER && writes(operand)
                     ? fw_register_number(operand->reg.value)
                     : FW_NO_REGISTER;

    if (reg == FW_NO_REGISTER)
      continue;
    if (reg == STACK_POINTER && i > 0 && instruction->self.operand_width == 64 &&
        (name == ZYDIS_MNEMONIC_PUSH || name == ZYDIS_MNEMONIC_POP))
      translator->held[reg] =
          plus(translator, translator->held[reg], name == ZYDIS_MNEMONIC_PUSH ? -8 : 8);
    else if (i == 0 && operand->size >= 32)
      translator->held[reg] = narrowed(translator, result_of(translator, index), operand->size);
    else
      translator->held[reg] = unknown(translator);
  }
}

/* The last access before the interrupt, or else the one that is sure to come next; or -1. */
static int
choose_nearest(const Translator *translator)
{
  const ZyanU64 repeats = ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;

  /* A repeated move is interrupted while it is still at itself. */
  if (translator->end > REACH && translator->path[REACH].memory &&
      (translator->path[REACH].self.attributes & repeats))
    return REACH;
  for (int i = REACH - 1; i >= translator->first; i--)
    if (translator->path[i].memory)
      return i;
  for (int i = REACH; i < MIN(translator->end, translator->certain_end); i++)
    if (translator->path[i].memory)
      return i;
  return -1;
}

/* The same instruction again, or its like in an unrolled loop; or -1. */
static int
choose_again(const Translator *translator, int nearest)
{
  const ZydisDecodedOperand *model = translator->path[nearest].memory;

  for (int i = MAX(nearest + 1, REACH); i < translator->end; i++) {
    const ZydisDecodedOperand *other = translator->path[i].memory;

    if (other && translator->path[i].self.mnemonic == translator->path[nearest].self.mnemonic &&
        other->actions == model->actions && other->size == model->size &&
        other->mem.base == model->mem.base && other->mem.scale == model->mem.scale &&
        other->mem.disp.value == model->mem.disp.value)
      return i;
  }
  return -1;
}

static FwAccess
access_of(Translator *translator, const Instruction *instruction)
{
  return (FwAccess){address_of(translator, instruction, instruction->memory),
                    CLAMP(instruction->memory->size / 8, 1, G_MAXUINT8),
                    writes(instruction->memory),
                    (instruction->self.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
                        instruction->self.mnemonic == ZYDIS_MNEMONIC_XCHG};
}

FwEquations *
fw_translate(const FwFlow *flow, guint32 offset)
{
  g_autofree Translator *translator = g_new0(Translator, 1);
  FwEquations *recipe = g_malloc0(sizeof *recipe + FW_EQUATIONS_MAX_VALUES * sizeof(FwStep));
  int nearest, again, last;

  translator->offset = offset;
  translator->recipe = recipe;
  recipe->n_values = FW_EQUATIONS_ZERO + 1;
  for (guint reg = 0; reg < FW_EQUATIONS_REGISTERS; reg++)
    translator->held[reg] = recipe->now[reg] = reg;
  if (fw_flow_starts_at(flow, offset))
    find_path(translator, flow);
  nearest = translator->end ? choose_nearest(translator) : -1;
  again = nearest < 0 ? -1 : choose_again(translator, nearest);
  last = nearest < 0 ? -1 : MAX(MAX(nearest, again), REACH);
  for (int i = translator->first; i <= last; i++) {
    if (recipe->n_values > FW_EQUATIONS_MAX_VALUES - MOST_VALUES_EACH) {
      recipe->nearest.size = recipe->again.size = 0;
      break;
    }
    if (i == REACH)
      memcpy(recipe->now, translator->held, sizeof recipe->now);
    if (i == nearest || i == again)
      *(i == nearest ? &recipe->nearest : &recipe->again) =
          access_of(translator, &translator->path[i]);
    if (i < last)
      execute(translator, i);
  }
  return g_realloc(recipe, sizeof *recipe + recipe->n_steps * sizeof(FwStep));
}
