/* The context menu of a function, which is the same wherever a function appears: links to the views
 * that can show it, filters, transforms and Copy Name. A link to a missing page is hidden.
 *
 *     FwPlace place = {.view = "flame", .function = symbol, .path = path};
 *     g_autoptr(GMenu) menu = fw_function_menu_new(&place);
 *
 *     fw_menu_add(fw_function_menu_section(menu, FW_MENU_COPY), label, "session.copy", stack);
 *     fw_popup_menu(widget, G_MENU_MODEL(menu), x, y);
 *
 * Its own items take the mnemonics C, A, T, G, F, S, W, M, L and N. Main thread only. */
#pragma once

#include "ui/common/place.h"

typedef enum {
  FW_MENU_LINKS,
  FW_MENU_FILTERS,
  FW_MENU_TRANSFORMS,
  FW_MENU_COPY,
} FwMenuSection;

/* @place has the function, and whatever else is known of it, such as its path or line. Its view is
 * the one that the user is in, whose link is left out; or NULL to have all links. */
GMenu *fw_function_menu_new(const FwPlace *place);

/* A section of such a menu, to which a view can add items. The menu owns it. */
GMenu *fw_function_menu_section(GMenu *menu, FwMenuSection section);
