/* The search field of the flame graph. It marks the matching boxes, says what they cost, and steps
 * through them from the costliest on. Private to this folder. */
#pragma once

#include "ui/flame/flame-area.h"

#define FW_TYPE_FLAME_SEARCH (fw_flame_search_get_type())
G_DECLARE_FINAL_TYPE(FwFlameSearch, fw_flame_search, FW, FLAME_SEARCH, GtkBox)

/* It borrows @area. */
void fw_flame_search_set_area(FwFlameSearch *self, FwFlameArea *area);

/* Searches again, after the area has got a new tree. */
void fw_flame_search_update(FwFlameSearch *self);

/* Goes to the next or the previous match. */
void fw_flame_search_step(FwFlameSearch *self, gboolean backwards);

/* Searches for exactly @function, as a link asks for, and goes to its box @item unless that is 0.
 */
void fw_flame_search_show_function(FwFlameSearch *self, const FwSymbol *function, guint32 item);

/* That function, for as long as the user has not changed the text; or NULL. */
const FwSymbol *fw_flame_search_get_function(FwFlameSearch *self);

void fw_flame_search_clear(FwFlameSearch *self);
