#include "client/outcome.h"

void
fw_outcome_clear(FwOutcome *outcome)
{
  g_clear_pointer(&outcome->status, fw_status_free);
}
