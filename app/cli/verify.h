/* `doctor --verify`. Only the main thread. */
#pragma once

#include "base/base.h"

/* Records workloads with known answers from each source that @pmus offer, and prints what came out
 * right. Returns whether all did. */
gboolean fw_verify(const GPtrArray *pmus);
