/* One event of the record dialog: its name, its rate and its filter. */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_EVENT_CARD (fw_event_card_get_type())
G_DECLARE_FINAL_TYPE(FwEventCard, fw_event_card, FW, EVENT_CARD, GtkBox)

/* The card keeps a reference to both arrays. If @name is NULL, it shows the default event. */
FwEventCard *fw_event_card_new(GPtrArray *pmus, GPtrArray *catalog, const char *name);

void fw_event_card_set_has_bpf(FwEventCard *self, gboolean has_bpf);
gboolean fw_event_card_fill_plan(FwEventCard *self, FwPlan *plan, GError **error);

/* The card's settings, as "(sdus)": name, rate, kind of rate, filter. */
GVariant *fw_event_card_save(FwEventCard *self);
void fw_event_card_restore(FwEventCard *self, GVariant *saved);
