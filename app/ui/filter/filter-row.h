/* One row of the builder: a comparison, or a group with the rows inside it. After each edit it
 * changes its FwRow in place, and activates "builder.edited". Private to this folder. */
#pragma once

#include "filter/program.h"
#include "filter/rows.h"
#include "model/profile.h"
#include "ui/common/ui.h"

/* What the filter is for: a session, or an event that is to be recorded. Both may be NULL. */
typedef struct {
  const FwProfile *profile;
  const FwEventSpec *event;
  FwKernelView kernel; /* what BPF will see of @event */
} FwFilterSubject;

#define FW_TYPE_FILTER_ROW (fw_filter_row_get_type())
G_DECLARE_FINAL_TYPE(FwFilterRow, fw_filter_row, FW, FILTER_ROW, GtkBox)

/* The widget borrows @row and @subject. */
FwFilterRow *fw_filter_row_new(FwRow *row, const FwFilterSubject *subject);
