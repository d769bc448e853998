/* What makes each language's runtime name the code that it generates. Any thread. */
#pragma once

#include "client/plan.h"

/* Adds the variables to the environment of @plan's command, keeping the options that they have. The
 * session gets a note on them. */
void fw_plan_ask_for_jit_names(FwPlan *plan);
