/* The context menu of a box in the flame graph. */
#pragma once

#include "render/flame-items.h"
#include "ui/common/place.h"

/* NULL for a root, which has none. */
GMenu *fw_flame_menu_new(const FwTree *tree, guint32 item);

/* Where @item is, for links and for Back. NULL unless it is a function of this session. */
FwPlace *fw_flame_place_new(const FwTree *tree, guint32 item);
