/* The Export menu, which is made from the registry of views. Each item activates "session.export"
 * with a target of the form "VIEW.FORMAT", which is also the end of the suggested file name. */
#pragma once

#include "export/export.h"
#include "ui/common/ui.h"

/* Offers the views that are available for @selection. */
GMenuModel *fw_export_menu_new(const FwSelection *selection);

/* The view and the format that an item's @target stands for. */
FwExport fw_export_from_target(const char *target);
