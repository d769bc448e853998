/* Says in words how a selection differs from its baseline. All text is printable. Any thread. */
#pragma once

#include "analysis/calls/noise.h"

/* Such as "+213 ms ± 41.0 ms". It says so if the change is within the noise. */
char *fw_change_describe(const FwEvent *event, FwChange change);

/* The same in percent of the cost before, which must be above zero. */
char *fw_change_describe_percent(FwChange change);

/* Two lines: the overall change, and the wall time of each side. */
GPtrArray *fw_comparison_headlines(const FwSelection *selection);

/* What the margins mean, and which noise they leave out. */
char *fw_comparison_describe_noise(const FwSelection *selection);
