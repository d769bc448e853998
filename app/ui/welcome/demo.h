/* The recording of the bundled program that fills every view. */
#pragma once

#include "client/plan.h"

FwPlan *fw_demo_plan(GError **error);
