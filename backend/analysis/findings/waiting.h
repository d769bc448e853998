/* What the checks of waits share. A share is of the wall time of the threads that waited. Every
 * long wait is recorded, so these checks ask for a least time, and not for a least number of
 * samples. */
#pragma once

#include "analysis/findings/search.h"
#include "analysis/waits/wall-time.h"

#define FW_MILLISECONDS(n) ((n)*G_GUINT64_CONSTANT(1000000))

/* NULL if the search is only about another event, or the session has no waits. */
FwSelection *fw_search_waits(const FwSearch *search);

char *fw_measure_of_wall_time(const FwSelection *waits);

/* The figure of @finding, such as "74.0% of the wall time of 8 threads". */
char *fw_describe_wall_share(const FwFinding *finding, guint n_threads);

/* The rank of a finding about @ns of waiting. */
double fw_rank_waiting(const FwWallTime *wall, guint64 ns);
