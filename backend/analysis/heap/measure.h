/* Chooses the heap's samples, and weighs them by one of the measures of select/blocks.h. The result
 * is a selection like any other, so every view that adds up cost can show it. Any thread. */
#pragma once

#include "analysis/select/selection.h"

/* The same filter on the heap, in bytes. The profile must have a heap. */
FwSelection *fw_selection_for_heap(FwSelection *selection);

/* The heap's samples that match the filter of @selection, weighed by @measure. The peak and the end
 * add their clause to the filter. If @selection has a baseline with a heap, that is weighed in the
 * same way, and has its own peak. The profile must have a heap. */
FwSelection *fw_heap_measure(FwSelection *selection, FwMeasure measure);

/* The filter that fw_heap_measure() adds for a @selection of the heap, or NULL if it adds none. */
char *fw_heap_measure_clause(const FwSelection *selection, FwMeasure measure);
