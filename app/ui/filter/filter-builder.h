/* Shows a filter as text and as rows. Editing either one updates the other. It also has undo, the
 * presets and the user's saved filters.
 *
 * It emits "changed" after each of the user's edits. The signal's argument is TRUE if the edit only
 * continues a run of typing, so that a history can keep the whole run as one step. */
#pragma once

#include "model/profile.h"
#include "ui/common/completion.h"
#include "ui/common/ui.h"

#define FW_TYPE_FILTER_BUILDER (fw_filter_builder_get_type())
G_DECLARE_FINAL_TYPE(FwFilterBuilder, fw_filter_builder, FW, FILTER_BUILDER, GtkBox)

/* The text is whatever the user has typed, so it may not parse. */
const char *fw_filter_builder_get_text(FwFilterBuilder *self);
void fw_filter_builder_set_text(FwFilterBuilder *self, const char *text);

/* Shows why the text could not be used, until the next edit. If the text does not parse, the
 * builder is showing that mistake already, and this does nothing. */
void fw_filter_builder_show_error(FwFilterBuilder *self, const GError *error);

/* For filtering a session: the rows suggest values from @profile, which the builder borrows. */
void fw_filter_builder_set_profile(FwFilterBuilder *self, const FwProfile *profile);

/* An FwSuggestFunc for any entry that takes a filter for the same samples as @builder. */
GPtrArray *fw_filter_builder_suggest(const FwSuggestQuery *query, gpointer builder);

/* Makes the rows scroll once they are taller than @height, or than the room. The other controls
 * stay where they are. Call it only once. */
void fw_filter_builder_limit_rows(FwFilterBuilder *self, int height);

/* For filtering a recording: each row says whether the kernel or the recorder will decide it. The
 * builder borrows @event, which may be NULL. */
void fw_filter_builder_set_event(FwFilterBuilder *self, const FwEventSpec *event, gboolean has_bpf);

/* Parses the filter in @entry. If it has a mistake, this underlines the place and returns the
 * message. Otherwise it removes the underline and returns NULL. */
char *fw_entry_check_filter(GtkEntry *entry);
