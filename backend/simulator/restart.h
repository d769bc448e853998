/* After an exec, Valgrind starts again with the options that it has now. These change them. */
#pragma once

#include "simulator/core.h"

#define FW_PROGRAM_OPTION "--program"

/* Gives @option, such as "--log-fd", this value from the next exec on. */
void fw_restart_set_text(const HChar *option, const HChar *value);
void fw_restart_set_number(const HChar *option, ULong value);

/* The value of @option, or NULL. */
const HChar *fw_restart_text(const HChar *option);
