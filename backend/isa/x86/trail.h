/* Private to this folder. Any thread. */
#pragma once

#include "isa/trail.h"

/* @code starts just after a call. It is untrusted. */
void fw_x86_follow_result(const guint8 *code, gsize length, FwTrail *trail);
