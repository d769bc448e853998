/* The DWARF expressions that unwind rules use: in PLTs, signal frames and realigned stacks. */
#pragma once

#include "symbols/unwind/unwind.h"

/* @is_value says whether @result is the answer itself, and not the address that holds it. */
gboolean fw_expression_evaluate(const FwLocation *location, const FwSnapshot *snapshot, guint64 cfa,
                                guint64 *result, gboolean *is_value);
