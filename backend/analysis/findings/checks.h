/* The checks. Each has a file of its own, and a row in findings.c. search.h says how they answer.
 */
#pragma once

#include "analysis/findings/search.h"

void fw_check_hot_function(FwSearch *search);
void fw_check_locks(FwSearch *search);
void fw_check_overloaded_cpu(FwSearch *search);
void fw_check_contended_lines(FwSearch *search);
void fw_check_cache_misses(FwSearch *search);
void fw_check_spread_fields(FwSearch *search);
void fw_check_heap_growth(FwSearch *search);
void fw_check_heap_churn(FwSearch *search);
void fw_check_heap_use(FwSearch *search);
void fw_check_use_after_free(FwSearch *search);
void fw_check_rare_writer(FwSearch *search);
void fw_check_doubtful_stacks(FwSearch *search);
