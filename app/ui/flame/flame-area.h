/* A call tree that can be scrolled, zoomed and walked with the mouse and the keyboard.
 *
 * It emits "zoomed", and "pointed" with the node that the pointer or the keyboard is on. */
#pragma once

#include "render/flame.h"
#include "ui/common/canvas.h"

#define FW_TYPE_FLAME_AREA (fw_flame_area_get_type())
G_DECLARE_FINAL_TYPE(FwFlameArea, fw_flame_area, FW, FLAME_AREA, AdwBin)

/* Its tree is NULL until it is given one. */
const FwFlame *fw_flame_area_get(FwFlameArea *self);

/* The zoom carries over as far as the new tree has it. @tree may be NULL. */
void fw_flame_area_take_tree(FwFlameArea *self, FwTree *tree);
/* It takes @matches, which may be NULL. */
void fw_flame_area_set_matches(FwFlameArea *self, guint8 *matches);
void fw_flame_area_zoom(FwFlameArea *self, guint32 node);
