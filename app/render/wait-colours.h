/* The colours of running and of waiting, which are the same in every view. */
#pragma once

#include "analysis/select/time-use.h"
#include "render/paint.h"

FwColour fw_running_colour(void);
FwColour fw_wait_colour(FwWaitReason reason);
FwColour fw_time_use_colour(FwTimeUse use);
