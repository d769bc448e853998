/* The callers, the callees and the source lines of one function. Activating a caller or a callee
 * goes to that function. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_FUNCTION_DETAILS (fw_function_details_get_type())
G_DECLARE_FINAL_TYPE(FwFunctionDetails, fw_function_details, FW, FUNCTION_DETAILS, AdwBin)

void fw_function_details_set_document(FwFunctionDetails *self, FwDocument *document);

/* @function is NULL for one that only the baseline has. */
void fw_function_details_show(FwFunctionDetails *self, FwSelection *selection,
                              const FwSymbol *function, gboolean hide_inlined);

void fw_function_details_turn_to_callers(FwFunctionDetails *self);
void fw_function_details_set_compact(FwFunctionDetails *self, gboolean is_compact);
