#include "base/cancel.h"

static _Thread_local const FwCancel *current;

const FwCancel *
fw_cancel_swap(const FwCancel *cancel)
{
  const FwCancel *before = current;

  current = cancel;
  return before;
}

const FwCancel *
fw_cancel_current(void)
{
  return current;
}

gboolean
fw_is_cancelled(void)
{
  return current && current->is_cancelled(current->data);
}
