/* Carries out a plan: starts the command and the recording, and follows both to their end.
 *
 * It blocks, and meanwhile runs the calling thread's default main context. */
#pragma once

#include "client/outcome.h"
#include "client/plan.h"

gboolean fw_record(FwPlan *plan, const FwRecordObserver *observer, FwOutcome *outcome,
                   GError **error);
