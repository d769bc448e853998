/* Branches are told by their encoding. Capstone 4 lacks those that authenticate a pointer, and to
 * miss one would make the flow wrong. A whole function is swept, so this is also much faster. */
#include "isa/aarch64/control.h"

#include "isa/aarch64/encoding.h"

typedef struct {
  guint32 mask, bits;
  FwControlKind kind;
  guint target_high, target_low; /* the field that counts instructions; both 0 without one */
} Encoding;

/* clang-format off */
static const Encoding encodings[] = {
    /* b; bl */
    {.mask = 0xfc000000, .bits = 0x14000000, .kind = FW_CONTROL_JUMP, .target_high = 25},
    {.mask = 0xfc000000, .bits = 0x94000000, .kind = FW_CONTROL_CALL, .target_high = 25},
    /* b.eq and the like; cbz and cbnz; tbz and tbnz */
    {.mask = 0xff000000, .bits = 0x54000000, .kind = FW_CONTROL_BRANCH, .target_high = 23, .target_low = 5},
    {.mask = 0x7e000000, .bits = 0x34000000, .kind = FW_CONTROL_BRANCH, .target_high = 23, .target_low = 5},
    {.mask = 0x7e000000, .bits = 0x36000000, .kind = FW_CONTROL_BRANCH, .target_high = 18, .target_low = 5},
    /* br; blr; ret: each with or without authentication */
    {.mask = 0xfee00000, .bits = 0xd6000000, .kind = FW_CONTROL_JUMP},
    {.mask = 0xfee00000, .bits = 0xd6200000, .kind = FW_CONTROL_CALL},
    {.mask = 0xfee00000, .bits = 0xd6400000, .kind = FW_CONTROL_RETURN},
    /* svc, brk and the other exceptions */
    {.mask = 0xff000000, .bits = 0xd4000000, .kind = FW_CONTROL_CALL},
    {.mask = 0xffffffff, .bits = 0xd503201f, .kind = FW_CONTROL_NOP},
};
/* clang-format on */

FwControl
fw_arm_read_control(const guint8 *code, gsize length)
{
  FwControl control = {.length = FW_ARM_INSTRUCTION_BYTES, .kind = FW_CONTROL_NEXT};
  guint32 word;

  if (length < FW_ARM_INSTRUCTION_BYTES)
    return (FwControl){0};
  word = fw_arm_word(code);
  for (guint i = 0; i < G_N_ELEMENTS(encodings); i++) {
    const Encoding *encoding = &encodings[i];

    if ((word & encoding->mask) != encoding->bits)
      continue;
    control.kind = encoding->kind;
    control.has_target = encoding->target_high > 0;
    if (control.has_target)
      control.distance = FW_ARM_INSTRUCTION_BYTES *
                         fw_arm_signed_field(word, encoding->target_high, encoding->target_low);
    break;
  }
  return control;
}
