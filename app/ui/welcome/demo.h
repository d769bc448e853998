/* The plan for “Try the Demo”. It records the program in app/demo so that every view is filled. */
#pragma once

#include "client/plan.h"

FwPlan *fw_demo_plan(GError **error);
