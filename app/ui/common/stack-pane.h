/* A stack under a title and a few sentences. Each of its functions has a menu of links. */
#pragma once

#include "model/profile.h"
#include "ui/common/ui.h"

#define FW_TYPE_STACK_PANE (fw_stack_pane_get_type())
G_DECLARE_FINAL_TYPE(FwStackPane, fw_stack_pane, FW, STACK_PANE, AdwBin)

/* It takes both texts, which must be printable. @details may be NULL. */
void fw_stack_pane_take_text(FwStackPane *self, char *title, char *details);

/* Puts @widget between the texts and the stack. */
void fw_stack_pane_set_more(FwStackPane *self, GtkWidget *widget);

/* The links lead to the samples of @event; if that is NULL, the user's event stays. */
void fw_stack_pane_set_stack(FwStackPane *self, const FwProfile *profile, const FwEvent *event,
                             guint32 stack);

/* The same for a waker's stack. Its links remove the filter, which was chosen for the waiter. */
void fw_stack_pane_set_waker_stack(FwStackPane *self, const FwProfile *profile,
                                   const FwEvent *event, guint32 stack);

/* Shows a second stack below the one that was just set, as the cause of a fault. */
void fw_stack_pane_add_stack(FwStackPane *self, const char *heading, const FwProfile *profile,
                             guint32 stack);
