/* Evaluates the DWARF expressions that unwind rules use in PLTs, signal frames and realigned
 * stacks. Only the operations that occur there are known. Any thread. */
#pragma once

#include "symbols/sites/rule.h"
#include "symbols/unwind/snapshot.h"

/* @is_value says whether @result is the answer itself, and not the address that holds it. FALSE if
 * the expression is damaged, is not understood, or reads outside the snapshot. */
gboolean fw_expression_evaluate(const FwLocation *location, const FwSnapshot *snapshot, guint64 cfa,
                                guint64 *result, gboolean *is_value);
