/* The term, the operator and the value of one of the builder's rows. After each edit it changes its
 * FwRow in place, and activates "builder.edited". Private to this folder. */
#pragma once

#include "analysis/select/suggest.h"
#include "filter/program.h"
#include "filter/rows.h"
#include "ui/common/ui.h"

/* What the filter is for: a session, or an event that is to be recorded. Both may be NULL. */
typedef struct {
  const FwProfile *profile;
  const FwEventSpec *event;
  FwKernelView kernel; /* what BPF will see of @event */
  FwSuggester *suggester;
} FwFilterSubject;

#define FW_TYPE_COMPARISON_EDITOR (fw_comparison_editor_get_type())
G_DECLARE_FINAL_TYPE(FwComparisonEditor, fw_comparison_editor, FW, COMPARISON_EDITOR, GtkBox)

/* The widget borrows @row and @subject. */
FwComparisonEditor *fw_comparison_editor_new(FwRow *row, const FwFilterSubject *subject);
