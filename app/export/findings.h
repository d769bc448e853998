/* Findings as text for people. Programs get them as a table. Any thread. */
#pragma once

#include "analysis/findings/findings.h"

#include <stdio.h>

/* A paragraph for each of the first @max_rows findings, or for all if that is 0. Then what else was
 * looked for, and what could not be. */
void fw_write_findings(const FwFindings *findings, guint max_rows, FILE *out);
