/* Findings as a table, which is how programs get them. Any thread. */
#pragma once

#include "analysis/findings/findings.h"

FwTable *fw_findings_table(const FwFindings *findings);
