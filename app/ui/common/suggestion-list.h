/* The popover that shows an entry's suggestions. It takes neither the focus nor a grab. Private to
 * completion.c.
 *
 * It emits "clicked" after a click has selected one of its suggestions. */
#pragma once

#include "analysis/select/suggest.h"
#include "ui/common/ui.h"

#define FW_TYPE_SUGGESTION_LIST (fw_suggestion_list_get_type())
G_DECLARE_FINAL_TYPE(FwSuggestionList, fw_suggestion_list, FW, SUGGESTION_LIST, GtkPopover)

/* The list becomes a child of @entry. */
FwSuggestionList *fw_suggestion_list_new(GtkEntry *entry);

/* Opens the list, with nothing selected. @problem, which may be NULL, is shown at its head. */
void fw_suggestion_list_show(FwSuggestionList *self, const GPtrArray *suggestions,
                             const char *problem);
void fw_suggestion_list_hide(FwSuggestionList *self);

/* The index of the selected suggestion, or -1 for none. */
int fw_suggestion_list_get_selected(FwSuggestionList *self);

/* Scrolls to the suggestion too. A negative @index selects none. */
void fw_suggestion_list_select(FwSuggestionList *self, int index);
