/* One watchpoint of the record dialog: its name, completed from the program, its access and its
 * filter.
 *
 * It emits "changed" when it may need another number of debug registers. */
#pragma once

#include "client/plan.h"
#include "client/watch.h"
#include "ui/common/ui.h"

#define FW_TYPE_WATCH_CARD (fw_watch_card_get_type())
G_DECLARE_FINAL_TYPE(FwWatchCard, fw_watch_card, FW, WATCH_CARD, GtkBox)

void fw_watch_card_set_name(FwWatchCard *self, const char *name);

/* Names are looked up in @program, which the card borrows. It may be NULL. */
void fw_watch_card_set_target(FwWatchCard *self, FwImage *program, gboolean has_bpf);

/* The number of debug registers that it needs. It is 0 until its name has been found. */
guint fw_watch_card_get_registers(FwWatchCard *self);

/* A card without a name adds nothing. */
gboolean fw_watch_card_fill_plan(FwWatchCard *self, FwPlan *plan, GError **error);

/* The card's settings, as "(sus)": name, access, filter. */
GVariant *fw_watch_card_save(FwWatchCard *self);
void fw_watch_card_restore(FwWatchCard *self, GVariant *saved);
