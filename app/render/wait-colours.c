#include "render/wait-colours.h"

/* Running is warm, like the boxes of a flame graph. Being blocked is cool, and grey where it is
 * mostly harmless. Waiting for a CPU is neither, and stands out. */
#define RUNNING_AMBER 0xf5a63c

static const guint32 wait_colours[FW_N_WAIT_REASONS] = {
    [FW_WAIT_NO_REASON] = 0xa8a6ad, [FW_WAIT_LOCK] = 0x8a4fd8,  [FW_WAIT_IO] = 0x1c71d8,
    [FW_WAIT_POLL] = 0x2ab5c0,      [FW_WAIT_SLEEP] = 0x8797ad, [FW_WAIT_CHILD] = 0x3fa860,
    [FW_WAIT_CPU] = 0xe0335c,       [FW_WAIT_OTHER] = 0x9c8468,
};

FwColour
fw_running_colour(void)
{
  return fw_colour_hex(RUNNING_AMBER);
}

FwColour
fw_wait_colour(FwWaitReason reason)
{
  return fw_colour_hex(wait_colours[reason]);
}

FwColour
fw_time_use_colour(FwTimeUse use)
{
  return use == FW_USE_RUNNING ? fw_running_colour() : fw_wait_colour(use);
}
