/* Asks what to record. It keeps its answers for the next time.
 *
 * It emits "planned" with an FwPlan that has no output yet, which the handler takes. */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_RECORD_DIALOG (fw_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(FwRecordDialog, fw_record_dialog, FW, RECORD_DIALOG, AdwWindow)

/* With @error, it says why the last plan did not start. */
void fw_record_dialog_present(FwRecordDialog *self, const GError *error);
void fw_record_dialog_add_watchpoint(FwRecordDialog *self, const char *name);
void fw_record_dialog_add_memory(FwRecordDialog *self);
/* One that differs takes the place of the last, and of its watchpoints. */
void fw_record_dialog_set_command(FwRecordDialog *self, const char *command);

/* As its Record button does. It shows itself if something is wrong. */
void fw_record_dialog_submit(FwRecordDialog *self);
