/* Asks what to record. It keeps its answers for the next time.
 *
 * It emits "planned" with an FwPlan, which the handler takes over. The plan has no output file. */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_RECORD_DIALOG (fw_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(FwRecordDialog, fw_record_dialog, FW, RECORD_DIALOG, AdwWindow)

/* Shows the dialog. @error, which may be NULL, says why the last plan did not start. */
void fw_record_dialog_present(FwRecordDialog *self, const GError *error);

void fw_record_dialog_add_watchpoint(FwRecordDialog *self, const char *name);
void fw_record_dialog_add_memory(FwRecordDialog *self);
void fw_record_dialog_add_waits(FwRecordDialog *self);
void fw_record_dialog_add_heap(FwRecordDialog *self);
void fw_record_dialog_choose_simulation(FwRecordDialog *self);

/* Makes the target a command that the user has recorded before. If it is not the one that the
 * dialog had, the watchpoints are removed, because their names belong to the old program. */
void fw_record_dialog_set_own_command(FwRecordDialog *self, const FwPlan *plan);

/* The same for the untrusted command of a session's file, which is also shown in full. Unless the
 * user records it, the dialog forgets it when it closes. @folder may be NULL. */
void fw_record_dialog_propose_command(FwRecordDialog *self, const char *command,
                                      const char *folder);

/* Does what the Record button does. If something is wrong, the dialog appears and says so. */
void fw_record_dialog_submit(FwRecordDialog *self);
