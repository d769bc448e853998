/* A call tree, drawn as a flame graph that the mouse and the keyboard can scroll, zoom and walk.
 *
 * It emits "zoomed" after each zoom, and "pointed" with the item that the pointer or the keyboard's
 * cursor has moved to. It emits "chosen" with an item that the user zooms to, and "menu" with an
 * item and the x and y at which its context menu should open. */
#pragma once

#include "render/flame.h"
#include "ui/common/canvas.h"

#define FW_TYPE_FLAME_AREA (fw_flame_area_get_type())
G_DECLARE_FINAL_TYPE(FwFlameArea, fw_flame_area, FW, FLAME_AREA, AdwBin)

/* What is shown now. Its tree is NULL until the area is given one. */
const FwFlame *fw_flame_area_get(FwFlameArea *self);

/* Takes over @tree, which may be NULL. The zoom stays on the same path of calls, as far as the new
 * tree has that path. */
void fw_flame_area_take_tree(FwFlameArea *self, FwTree *tree);

/* Takes over the arrays, which are as in FwFlame. */
void fw_flame_area_set_matches(FwFlameArea *self, guint8 *matches, guint8 *vanished_matches);

void fw_flame_area_zoom(FwFlameArea *self, guint32 item);

/* Scrolls to the row of @item, and leaves the zoom alone. */
void fw_flame_area_scroll_to(FwFlameArea *self, guint32 item);

/* Scrolls to @item, zooms if it is hidden or too narrow to read, and outlines it. */
void fw_flame_area_reveal(FwFlameArea *self, guint32 item);
