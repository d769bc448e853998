/* What one comparison means: for a number, as the evaluator's range; for text, as a match.
 * Every evaluator of the language is built on these. Any thread. */
#pragma once

#include "bpf/evaluator.h"
#include "filter/filter.h"
#include "model/field-text.h"

/* What the meaning of a number depends on. */
typedef struct {
  guint64 start_ns;       /* the perf clock at the recording's start */
  FwValueType value_type; /* of the event's watched variable */
} FwBasis;

struct fw_range fw_comparison_range(const FwFilter *comparison, FwBasis basis);

/* How many bytes at the start of the comparison's text stand for themselves. That is all of them,
 * unless it is a glob. */
gsize fw_comparison_literal_length(const FwFilter *comparison);

/* Whether @text is the comparison's text, or fits its glob. It ignores that `!=` negates. */
gboolean fw_comparison_finds(const FwFilter *comparison, const char *text);

/* The whole comparison for a text that a sample has, or lacks (NULL). */
gboolean fw_comparison_holds(const FwFilter *comparison, const char *text);

/* The same two, for the text that the comparison's field has in @source. */
gboolean fw_comparison_finds_text(const FwFilter *comparison, FwTextSource source);
gboolean fw_comparison_holds_for_text(const FwFilter *comparison, FwTextSource source);

/* The whole comparison on a field of the running symbol or frame. */
gboolean fw_comparison_holds_for_frame(const FwFilter *comparison, const FwFrame *frame);

/* The whole comparison on `data_object`. */
gboolean fw_comparison_holds_for_data(const FwFilter *comparison, const FwData *data,
                                      guint64 address);

/* The whole comparison on `data_field`, for an access of @n_bytes at @offset in @type. */
gboolean fw_comparison_holds_for_fields(const FwFilter *comparison, const FwType *type,
                                        guint64 offset, guint64 n_bytes);

/* The whole comparison, on any field that is neither a slot nor a part of one. */
gboolean fw_comparison_holds_for_sample(const FwFilter *comparison, const FwSample *sample);
