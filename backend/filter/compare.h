/* What one comparison means: for a number, as the evaluator's range; for text, as a match.
 * Every evaluator of the language is built on these. Any thread. */
#pragma once

#include "bpf/evaluator.h"
#include "filter/filter.h"
#include "model/sample.h"

/* @start_ns is the perf clock at the recording's start. */
struct fw_range fw_comparison_range(const FwFilter *comparison, guint64 start_ns);

/* Whether @text is the comparison's text, or fits its glob. It ignores that `!=` negates. */
gboolean fw_comparison_finds(const FwFilter *comparison, const char *text);

/* The whole comparison for a text that a sample has, or lacks (NULL). */
gboolean fw_comparison_holds(const FwFilter *comparison, const char *text);

/* The text that `symbol` or `dso` compares when @symbol is running; NULL if there is none. */
const char *fw_comparison_text_of(const FwFilter *comparison, const FwSymbol *symbol);

/* The whole comparison, on any term that is text. */
gboolean fw_comparison_holds_for_sample(const FwFilter *comparison, const FwSample *sample);
