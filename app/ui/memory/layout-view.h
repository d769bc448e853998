/* Shows the layout of one object, with a list to choose another from. Activating a field adds it to
 * the filter.
 *
 * It emits "explained" with the text for the field that the keyboard has moved to. */
#pragma once

#include "analysis/memory/layout.h"
#include "ui/document/document.h"

#define FW_TYPE_LAYOUT_VIEW (fw_layout_view_get_type())
G_DECLARE_FINAL_TYPE(FwLayoutView, fw_layout_view, FW, LAYOUT_VIEW, AdwBin)

/* Call it once. */
void fw_layout_view_set_document(FwLayoutView *self, FwDocument *document);

/* From now on it shows the object in @row of the table @objects, or says why that has no layout.
 * Until an object is chosen, it shows the hottest struct. */
void fw_layout_view_follow(FwLayoutView *self, const FwTable *objects, guint row);

/* The name in it lives as long as the session's profile. */
FwLayoutOptions fw_layout_view_get_options(FwLayoutView *self);
