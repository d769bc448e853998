/* Carries out a plan whose event is simulated. It blocks, as fw_record() does. */
#pragma once

#include "client/outcome.h"
#include "client/plan.h"

gboolean fw_simulate(FwPlan *plan, const FwRecordObserver *observer, FwOutcome *outcome,
                     GError **error);
