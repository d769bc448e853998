/* A filter as text and as rows, each following the other, with undo, presets and saved filters.
 *
 * It emits "changed" after each of the user's edits, with whether that only went on typing. */
#pragma once

#include "model/profile.h"
#include "ui/common/ui.h"

#define FW_TYPE_FILTER_BUILDER (fw_filter_builder_get_type())
G_DECLARE_FINAL_TYPE(FwFilterBuilder, fw_filter_builder, FW, FILTER_BUILDER, GtkBox)

/* It may not parse. */
const char *fw_filter_builder_get_text(FwFilterBuilder *self);
void fw_filter_builder_set_text(FwFilterBuilder *self, const char *text);

/* Over a session, which outlives it, it completes values. */
void fw_filter_builder_set_profile(FwFilterBuilder *self, const FwProfile *profile);

/* Before a recording, it says where each clause runs. It borrows @event, which may be NULL. */
void fw_filter_builder_set_event(FwFilterBuilder *self, const FwEventSpec *event, gboolean has_bpf);

/* Underlines the place of the mistake in @entry's filter, and returns the message; or NULL. */
char *fw_entry_check_filter(GtkEntry *entry);
