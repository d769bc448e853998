/* Stands in for a view of cache levels that would be empty. It says why the samples have no levels,
 * and offers to run the session's command in the simulator. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_LEVELS_OFFER (fw_levels_offer_get_type())
G_DECLARE_FINAL_TYPE(FwLevelsOffer, fw_levels_offer, FW, LEVELS_OFFER, AdwBin)

/* Whether the samples of @event say which level served them. */
gboolean fw_levels_are_known(const FwProfile *profile, const FwEvent *event);

/* Explains the lack of levels in the samples of @event. */
void fw_levels_offer_explain(FwLevelsOffer *self, FwDocument *document, const FwEvent *event);

/* Makes @button the same offer, for a view that has more to show than levels. Returns FALSE if
 * nothing can be simulated here. */
gboolean fw_levels_offer_set_up_button(GtkButton *button, FwDocument *document);
