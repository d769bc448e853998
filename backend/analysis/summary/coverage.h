/* How much of a selection has complete stacks and named frames, and which binaries are to blame for
 * the rest. Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  FwWeight all, good;
  FwWeight uncertain; /* the stacks that have FW_UNCERTAIN */
  FwWeight *bad_in;   /* the rest, for each binary's id; 0 is for code in no binary */
} FwCoverage;

/* In @stacks, a sample counts once if it has a stack. A cut stack is blamed on the binary of its
 * outermost frame. In @names, a sample counts once for each of its frames. */
void fw_coverage_measure(FwSelection *selection, FwCoverage *stacks, FwCoverage *names);
void fw_coverage_clear(FwCoverage *coverage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwCoverage, fw_coverage_clear)

/* The rest goes by cost, as the views do. Only if nothing has a cost does it go by samples. */

/* Whether so much is missing that the user should be told why. */
gboolean fw_coverage_is_poor(const FwCoverage *coverage);

/* The good share, such as "97.5%". */
char *fw_coverage_format(const FwCoverage *coverage);
char *fw_coverage_format_uncertain(const FwCoverage *stacks);

/* The few binaries that are most to blame, each with its share. It is untrusted text. */
char *fw_coverage_list_causes(const FwCoverage *coverage, const FwProfile *profile);
