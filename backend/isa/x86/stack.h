/* What x86 code does to the stack, in both modes. The bytes are untrusted. Private to this folder.
 * Any thread. */
#pragma once

#include "isa/frames.h"

FwStackEffect fw_x86_64_read_stack_effect(const guint8 *code, gsize length);
FwStackEffect fw_x86_32_read_stack_effect(const guint8 *code, gsize length);

FwCallKind fw_x86_find_call(const guint8 *code, gsize end);
