/* The parts of the filter language in plain words, for menus. All are translated. Any thread. */
#pragma once

#include "filter/filter.h"

/* "Binary" for dso. It is the term's own name if it has no label. */
const char *fw_term_label(const FwTerm *term);

/* "is at most" for <=. */
const char *fw_op_label(FwOp op);

/* "Modified in another core" for mem_snoop's hitm. NULL if @word is not a value of @term. */
const char *fw_value_label(const FwTerm *term, const char *word);

/* "Socket or pipe" for FW_WAIT_POLL. */
const char *fw_wait_reason_label(FwWaitReason reason);
