#include "analysis/waits/wait-sample.h"

#include "analysis/watch/watchpoints.h"

FwSelection *
fw_selection_for_waits(FwSelection *selection)
{
  return fw_selection_for_event(selection, selection->profile->waits);
}
