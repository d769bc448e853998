/* The steps of an edited text, for undo and redo. It starts with the empty text. Keys that are
 * typed without a pause make one step. Private to this folder. */
#pragma once

#include <glib.h>

typedef struct FwTextHistory FwTextHistory;

FwTextHistory *fw_text_history_new(void);
void fw_text_history_free(FwTextHistory *history);

/* Makes @text the current step, and drops the steps that were undone. @is_typing says that a key
 * press made the change. Returns whether that key continues a run of typing. */
gboolean fw_text_history_add(FwTextHistory *history, const char *text, gboolean is_typing);

gboolean fw_text_history_can_undo(const FwTextHistory *history);
gboolean fw_text_history_can_redo(const FwTextHistory *history);

/* These move by one step, which must exist, and return its text. */
const char *fw_text_history_undo(FwTextHistory *history);
const char *fw_text_history_redo(FwTextHistory *history);
