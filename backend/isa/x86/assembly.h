/* x86 instructions as text, in Intel's syntax. Private to this folder. Any thread. */
#pragma once

#include "isa/assembly.h"

FwAssembly fw_x86_64_disassemble(const guint8 *code, gsize length, guint64 address, GString *text);
FwAssembly fw_x86_32_disassemble(const guint8 *code, gsize length, guint64 address, GString *text);
