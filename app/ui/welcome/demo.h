/* The plan for “Try the Demo”. It records the program in app/demo so that every view is filled. */
#pragma once

#include "client/plan.h"

/* The demo is simulated with these, so that it reaches every level whatever this machine has. */
#define FW_DEMO_CACHES "32K,256K,4M"

FwPlan *fw_demo_plan(GError **error);
