/* The decoder for 64-bit Arm, on any host. LLVM assembles the instructions, and what they do is
 * written here from Arm's manual. */
#include "tests/support/support.h"

#include "isa/isa.h"

#define INSTRUCTION_BYTES 4
#define ROOM 256 /* for each piece of code */
#define NONE G_MAXUINT64

/* The registers that matter. Each has its sign set at another width. */
#define X0 0x10000ULL
#define X1 0x1122334455667788ULL
#define X2 0x20000ULL
#define X3 0x77777777fffffffeULL
#define X4 0x8899aabbccddeef1ULL
#define X5 5ULL
#define FP 0x7f0000000020ULL
#define SP 0x7f0000000000ULL
#define PC 0x400ff8ULL

static const guint64 registers[FW_MAX_PERF_REGISTERS] = {
    X0, X1, X2, X3, X4, X5, [29] = FP, [31] = SP, [32] = PC,
};
static const guint64 stack[] = {0x30000, 0x40000, 0xfffffffc, 0x50000, 0x60000};

/* Assembles the @n_rows texts that start each row of a table, ROOM bytes apart. Instructions are
 * divided by ";", and a "!" is left out. */
static guint8 *
assemble(gconstpointer table, gsize n_rows, gsize row_bytes)
{
  g_autoptr(GString) source = g_string_new(NULL);
  char *code;

  for (gsize i = 0; i < n_rows; i++) {
    const char *const *text = (gconstpointer)((const char *)table + i * row_bytes);

    g_string_append_printf(source, "%s\n.org %zu\n", *text, (i + 1) * ROOM);
  }
  g_string_replace(source, "! ", " ", 0);
  g_string_replace(source, ";", "\n", 0);
  g_assert_true(g_file_set_contents("code.s", source->str, -1, NULL));
  shell("llvm-mc -triple=aarch64 -mattr=+v8.5a,+sve -filetype=obj -o code.o code.s && "
        "llvm-objcopy -O binary -j .text code.o code");
  g_assert_true(g_file_get_contents("code", &code, NULL, NULL));
  return (guint8 *)code;
}

#define ASSEMBLE(table) assemble(table, G_N_ELEMENTS(table), sizeof((table)[0]))

static FwInstruction
decode(const guint8 *code, gsize row)
{
  return fw_isa_aarch64.decoder->decode(code + row * ROOM, ROOM);
}

/* What @instruction leaves in the word at @offset of its access, which held @before. */
static guint64
stored_word(const FwInstruction *instruction, guint offset, guint64 before)
{
  guint size = instruction->is_pair ? instruction->size / 2 : instruction->size;
  FwMovedBytes moved;

  if (instruction->update != FW_UPDATE_NONE)
    return fw_instruction_update(instruction, registers, before);
  if (!fw_instruction_moved_bytes(instruction, registers, offset, size, &moved))
    return NONE;
  return moved.bytes;
}

static void
test_accesses(void)
{
  static const struct {
    const char *text, *kind;
    guint size;
    guint64 address, value, second;
  } rows[] = {
      {"str x1, [x0]", "w", 8, X0, X1, 0},
      {"str w1, [x0, 16380]", "w", 4, X0 + 16380, 0x55667788, 0},
      {"strh w1, [x0, 2]", "w", 2, X0 + 2, 0x7788, 0},
      {"strb w1, [sp, 1]", "w", 1, SP + 1, 0x88, 0},
      {"stur x1, [x29, -9]", "w", 8, FP - 9, X1, 0},
      {"sturh w1, [x0, -1]", "w", 2, X0 - 1, 0x7788, 0},
      {"sttr x1, [x0, 3]", "w", 8, X0 + 3, X1, 0},
      {"str xzr, [sp]", "w", 8, SP, 0, 0},
      {"str x29, [x0]", "w", 8, X0, FP, 0},
      {"str w29, [x0]", "w", 4, X0, 0x20, 0},
      {"str x1, [x0, -8]!", "w", 8, X0 - 8, X1, 0},
      {"str x1, [x0], -8", "w", 8, X0, X1, 0},
      {"str x1, [x0, x5]", "w", 8, X0 + 5, X1, 0},
      {"str x1, [x0, xzr]", "w", 8, X0, X1, 0},
      {"str x1, [x0, x5, lsl 3]", "w", 8, X0 + 40, X1, 0},
      {"str x1, [x0, w3, sxtw 3]", "w", 8, X0 - 16, X1, 0},
      {"strb w1, [x0, w3, sxtw]", "w", 1, X0 - 2, 0x88, 0},
      {"strb w1, [x0, x5, lsl 0]", "w", 1, X0 + 5, 0x88, 0},
      {"strh w1, [x0, w3, uxtw 1]", "w", 2, X0 + 0x1fffffffc, 0x7788, 0},
      {"str x1, [x0, x3, sxtx]", "w", 8, X0 + X3, X1, 0},
      {"stp x1, x4, [sp, -32]!", "w", 16, SP - 32, X1, X4},
      {"stp wzr, w4, [x0], 8", "w", 8, X0, 0, 0xccddeef1},
      {"stnp x4, xzr, [x0, 16]", "w", 16, X0 + 16, X4, 0},
      {"stlr x1, [x0]", "w", 8, X0, X1, 0},
      {"stlrb w1, [x0]", "w", 1, X0, 0x88, 0},
      {"stlur w1, [x0, -4]", "w", 4, X0 - 4, 0x55667788, 0},

      /* A sample has no vector registers. */
      {"str q1, [x0, x5, lsl 4]", "w", 16, X0 + 80, NONE, 0},
      {"str d1, [x0]", "w", 8, X0, NONE, 0},
      {"str b1, [x0]", "w", 1, X0, NONE, 0},
      {"stp q1, q2, [x0, 32]", "w", 32, X0 + 32, NONE, 0},
      {"st1 {v0.16b, v1.16b}, [x0], 32", "w", 32, X0, NONE, 0},
      {"st4 {v0.2s-v3.2s}, [x0], x2", "w", 32, X0, NONE, 0},
      {"st1 {v0.s}[1], [x0]", "w", 4, X0, NONE, 0},
      {"st2 {v0.d, v1.d}[1], [x0]", "w", 16, X0, NONE, 0},
      {"ld1r {v0.8h}, [x0]", "r", 2, X0, NONE, 0},

      /* Before a load, its register does not have the value. */
      {"ldr x1, [x1]", "r", 8, X1, NONE, 0},
      {"ldrsw x1, [x0, 4]", "r", 4, X0 + 4, NONE, 0},
      {"ldursb w1, [x0, -1]", "r", 1, X0 - 1, NONE, 0},
      {"ldpsw x1, x2, [x0]", "r", 8, X0, NONE, 0},
      {"ldarh w1, [x0]", "r", 2, X0, NONE, 0},
      {"ldapr w1, [x0]", "r", 4, X0, NONE, 0},
      {"ldapursw x1, [x0, 8]", "r", 4, X0 + 8, NONE, 0},
      {"ldr x1, . - 16", "r", 8, PC - 16, NONE, 0},

      {"ldaxr x1, [x0]", "rx", 8, X0, NONE, 0},
      {"stlxrb w2, w1, [x0]", "wx", 1, X0, NONE, 0},
      {"stxp w2, x1, x4, [x0]", "wx", 16, X0, NONE, 0},

      /* Memory holds 5 before these. */
      {"swpal x1, x2, [x0]", "rw", 8, X0, X1, 0},
      {"swpb wzr, w2, [sp]", "rw", 1, SP, 0, 0},
      {"ldaddal w3, w2, [x0]", "rw", 4, X0, 3, 0},
      {"stadd x1, [x0]", "rw", 8, X0, X1 + 5, 0},
      {"ldclrb w4, w2, [x0]", "rw", 1, X0, 0x04, 0},
      {"ldeorb w4, w2, [x0]", "rw", 1, X0, 0xf4, 0},
      {"ldsetb w4, w2, [x0]", "rw", 1, X0, 0xf5, 0},
      {"ldsmax w3, w2, [x0]", "rw", 4, X0, 5, 0},
      {"ldsmax x3, x2, [x0]", "rw", 8, X0, X3, 0},
      {"ldsminh w3, w2, [x0]", "rw", 2, X0, 0xfffe, 0},
      {"ldumax w3, w2, [x0]", "rw", 4, X0, 0xfffffffe, 0},
      {"ldumin w3, w2, [x0]", "rw", 4, X0, 5, 0},
      {"casal x5, x1, [x0]", "rw", 8, X0, X1, 0},
      {"cash w2, w1, [x0]", "rw", 2, X0, 5, 0},
      {"casp x2, x3, x4, x5, [x0]", "rw", 16, X0, NONE, 0},
  };
  g_autofree guint8 *code = ASSEMBLE(rows);

  for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
    FwInstruction found = decode(code, i);
    guint64 address = fw_instruction_register_sum(&found, registers) + found.displacement;
    g_autofree char *kind = g_strconcat(found.reads ? "r" : "", found.writes ? "w" : "",
                                        found.is_exclusive ? "x" : "", NULL);

    g_test_message("%s", rows[i].text);
    if (found.from_ip)
      address += PC + found.length;
    g_assert_cmpstr(kind, ==, rows[i].kind);
    g_assert_cmpuint(found.size, ==, rows[i].size);
    g_assert_true(found.has_address);
    g_assert_cmphex(address, ==, rows[i].address);
    g_assert_cmphex(stored_word(&found, 0, 5), ==, rows[i].value);
    if (found.is_pair)
      g_assert_cmphex(stored_word(&found, found.size / 2, 5), ==, rows[i].second);
  }
}

static void
test_no_access(void)
{
  static const char *const rows[] = {
      "add x0, x1, x2",    "prfm pldl1keep, [x0]",  "dc civac, x0", "ret",
      "ldraa x1, [x0, 8]", "st1b {z0.b}, p0, [x0]", ".inst 0",
  };
  g_autofree guint8 *code = ASSEMBLE(rows);

  for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
    FwInstruction found = decode(code, i);

    g_test_message("%s", rows[i]);
    g_assert_cmpuint(found.length, ==, INSTRUCTION_BYTES);
    g_assert_cmpuint(found.size, ==, 0);
    g_assert_false(found.has_value);
  }
  g_assert_cmpuint(fw_isa_aarch64.decoder->decode(code, INSTRUCTION_BYTES - 1).length, ==, 0);
}

/* The address that a timer's sample gets at @offset, or NONE. */
static guint64
solve(const FwFlow *flow, guint32 offset)
{
  g_autofree FwEquations *equations = fw_isa_aarch64.decoder->translate(flow, offset);
  FwThreadState state = {
      .registers = registers,
      .stack_start = SP,
      .stack = (const guint8 *)stack,
      .stack_bytes = sizeof stack,
  };
  guint64 address = NONE;

  g_assert_cmpuint(equations->n_values, <=, FW_EQUATIONS_MAX_VALUES);
  fw_equations_solve(equations, &state, &address);
  return address;
}

typedef struct {
  const char *text; /* the interrupt comes at "! ", or else at the start */
  guint64 address;
} Scene;

static guint32
bytes_until(const char *text, const char *end)
{
  guint32 bytes = 0;

  for (; end && text < end; text++)
    if (*text == ';')
      bytes += INSTRUCTION_BYTES;
  return bytes;
}

static void
check_scenes(const Scene *scenes, gsize n_scenes)
{
  const FwInstructionDecoder *decoder = fw_isa_aarch64.decoder;
  g_autofree guint8 *code = assemble(scenes, n_scenes, sizeof *scenes);

  for (gsize i = 0; i < n_scenes; i++) {
    const char *text = scenes[i].text;
    guint32 length = bytes_until(text, text + strlen(text)) + INSTRUCTION_BYTES;
    FwFlow *flow = decoder->flow_new(code + i * ROOM, length);

    g_test_message("%s", text);
    g_assert_cmphex(solve(flow, bytes_until(text, strstr(text, "! "))), ==, scenes[i].address);
    decoder->flow_free(flow);
  }
}

/* The result of @code in x9 becomes an address. */
#define RESULT(code, value)                                                                        \
  {                                                                                                \
    code "; ldr x10, [x9]", (guint64)(value)                                                       \
  }

static void
test_arithmetic(void)
{
  static const Scene scenes[] = {
      RESULT("mov x9, sp", SP),
      RESULT("mov w9, w4", (guint32)X4),
      RESULT("mov x9, -3", -3),
      RESULT("mov w9, -3", 0xfffffffd),
      RESULT("mov x9, 0x50000", 0x50000),
      RESULT("mov x9, 0xff00ff00ff00ff00", 0xff00ff00ff00ff00),
      RESULT("mov x9, x1; movk x9, 0xabcd, lsl 32", 0x1122abcd55667788),
      RESULT("mvn x9, x1", ~X1),
      RESULT("neg x9, x5, lsl 2", -20),
      RESULT("add x9, x0, 1, lsl 12", X0 + 4096),
      RESULT("add x9, x0, w3, sxtw 3", X0 - 16),
      RESULT("add x9, x0, w4, uxtb 1", X0 + 0x1e2),
      RESULT("add x9, x0, w4, sxth", X0 - 0x110f),
      RESULT("add w9, w0, w4, lsr 4", X0 + 0x0ccddeef),
      RESULT("subs x9, x0, x4, asr 56", X0 + 0x78),
      RESULT("and x9, x1, -16", X1 & ~15ULL),
      RESULT("bic x9, x1, x4", X1 & ~X4),
      RESULT("orr x9, x0, x5, lsl 4", X0 | 0x50),
      RESULT("eor x9, x1, x1, lsr 7", X1 ^ (X1 >> 7)),
      RESULT("lsl w9, w4, 4", 0xcddeef10),
      RESULT("lsr x9, x4, 33", X4 >> 33),
      RESULT("asr w9, w4, 8", 0xffccddee),
      RESULT("asr x9, x4, 8", 0xff8899aabbccddee),
      RESULT("ubfx x9, x1, 12, 8", 0x67),
      RESULT("sbfx x9, x4, 8, 12", -0x212),
      RESULT("ubfiz x9, x4, 3, 8", 0xf1 << 3),
      RESULT("sbfiz x9, x3, 3, 32", -16),
      RESULT("sxtw x9, w3", -2),
      RESULT("sxtb w9, w4", 0xfffffff1),
      RESULT("uxth w9, w4", 0xeef1),
      RESULT("mul x9, x1, x4", X1 * X4),
      RESULT("madd x9, x5, x2, x0", X0 + 5 * X2),
      RESULT("msub x9, x5, x2, x0", X0 - 5 * X2),
      RESULT("smaddl x9, w3, w5, x0", X0 - 10),
      RESULT("umaddl x9, w3, w5, x0", X0 + 5 * 0xfffffffeULL),
      RESULT("smull x9, w3, w5", -10),
      RESULT("nop; adr x9, . + 20", PC + 24),
      /* These are `adrp x9` for the page before, on either side of the end of a page. */
      RESULT("nop; .inst 0xf0ffffe9", 0x3ff000),
      RESULT("nop; nop; .inst 0xf0ffffe9", 0x400000),
      RESULT("mov x9, x0; cmp x9, 1; tst x9, 1; prfm pldl1keep, [x2]; fmov d9, x1", X0),

      RESULT("ror x9, x1, 3", NONE),
      RESULT("lsl x9, x1, x5", NONE),
      RESULT("eor x9, x0, x1, ror 3", NONE),
      RESULT("mov x9, x0; csel x9, x0, x1, eq", NONE),
      RESULT("mov x9, x0; fmov x9, d0", NONE),
      RESULT("mov x9, x0; mrs x9, tpidr_el0", NONE),
      RESULT("mov x9, x0; bfi x9, x1, 3, 4", NONE),
      RESULT("mov x9, x0; incb x9", NONE),
      RESULT("mov x30, x0; paciasp; mov x9, x30", NONE),
  };

  check_scenes(scenes, G_N_ELEMENTS(scenes));
}

static void
test_paths(void)
{
  static const Scene scenes[] = {
      {"ldr x1, [x0, 8]; ! ret", X0 + 8},
      {"ldr x1, [x0]; str x1, [x2]; ! ldr x1, [sp]", X2},
      /* A stream's pointer has moved on. */
      {"ldr x1, [x0], 8; ! ret", X0 - 8},
      {"ldr x1, [x0, 8]!; ! ret", X0},
      {"ldp q0, q1, [x0], 32; ! ret", X0 - 32},
      {"ld1 {v0.4s}, [x0], x5; ! ret", X0 - 5},
      {"ldr x1, [x0, x5, lsl 3]; add x5, x5, 1; ! ret", X0 + 32},
      {"dc zva, x0; add x0, x0, 64; ! ret", X0 - 64},
      /* A chase has overwritten its address, and gives that of its next turn. */
      {"1: ldr x0, [x0, 8]; ! subs x5, x5, 1; b.ne 1b; ret", X0 + 8},
      {"1: ldr x0, [x0, 8]; ! cbnz x0, 1b; ret", X0 + 8},
      {"1: ldr x0, [x0, 8]; ! tbz x0, 40, 1b; ret", X0 + 8},
      {"ldr x0, [x0, 8]; ! ret", NONE},
      {"ldp x1, x0, [x0]; ! ret", NONE},
      {"swp x1, x0, [x0]; ! ret", NONE},
      {"cas x0, x1, [x0]; ! ret", NONE},
      {"ldadd x0, x1, [x0]; ! ret", X0},
      /* The past ends where control may have come from elsewhere. */
      {"cbz x1, 1f; ldr x1, [x0]; 1: ! ret", NONE},
      {"ldr x1, [x0]; bl . + 4096; ! ret", NONE},
      {"ldr x1, [x0]; blraaz x3; ! ret", NONE},
      {"ldr x1, [x0]; svc 0; ! ret", NONE},
      {"ldr x1, [x0]; b 1f; ldr x1, [x2]; retaa; nop; 1: ! ret", X0},
      {"! cbz x1, 1f; ldr x1, [x0]; 1: ret", NONE},
      /* An access that is not understood is not blamed on its neighbour. */
      {"ldr x1, [x0]; ld1d {z0.d}, p0/z, [x2]; ! ret", NONE},
      /* Unoptimised code has its pointers on the stack. */
      {"ldr x0, [sp, 8]; ldr x0, [x0]; ! ret", 0x40000},
      {"ldur x0, [x29, -8]; ldr x0, [x0]; ! ret", 0x50000},
      {"ldp x1, x0, [sp]; ldr x0, [x0]; ! ret", 0x40000},
      {"ldrsw x0, [sp, 16]; ldr x0, [x2, x0]; ! ret", X2 - 4},
      {"ldr x0, [sp, 8]; str x1, [sp]; ldr x0, [x0]; ! ret", 0x40000},
      {"ldr x0, [sp, 8]; stp x1, x2, [sp]; ldr x0, [x0]; ! ret", NONE},
      {"ldr x0, [sp, 8]; stur x1, [x29, -24]; ldr x0, [x0]; ! ret", NONE},
      {"ldr x0, [sp, 8]; add sp, sp, 8; str x1, [sp]; sub sp, sp, 8; ldr x0, [x0]; ! ret", NONE},
  };

  check_scenes(scenes, G_N_ELEMENTS(scenes));
}

/* Any word may be in a binary. The sanitizers give this test its teeth. */
static void
test_random_code(void)
{
  const FwInstructionDecoder *decoder = fw_isa_aarch64.decoder;
  const guint n_words = 40000;
  const guint words_per_interrupt = 16;
  g_autoptr(GRand) random = g_rand_new_with_seed(14);
  g_autofree guint32 *words = g_new(guint32, n_words);
  guint n_accesses = 0;
  FwFlow *flow;

  for (guint i = 0; i < n_words; i++)
    words[i] = g_rand_int(random);
  flow = decoder->flow_new((const guint8 *)words, n_words * INSTRUCTION_BYTES);
  for (guint i = 0; i < n_words; i++) {
    FwInstruction found = decoder->decode((const guint8 *)&words[i], INSTRUCTION_BYTES);

    g_assert_cmpuint(found.size, <=, 64);
    if (found.has_value)
      g_assert_cmpuint(found.size, <=, found.is_pair ? 16 : 8);
    if (found.size > 0)
      n_accesses++;
    if (i % words_per_interrupt == 0)
      solve(flow, i * INSTRUCTION_BYTES);
  }
  decoder->flow_free(flow);
  g_assert_cmpuint(n_accesses, >, n_words / 20);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/aarch64/accesses", test_accesses);
  g_test_add_func("/aarch64/no-access", test_no_access);
  g_test_add_func("/aarch64/arithmetic", test_arithmetic);
  g_test_add_func("/aarch64/paths", test_paths);
  g_test_add_func("/aarch64/random-code", test_random_code);
  return support_run(NULL);
}
