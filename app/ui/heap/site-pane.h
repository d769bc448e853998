/* One site of the heap: its sums, its blocks' sizes and lifetimes, the accesses to them, and its
 * stack. All of that is about all times, whichever moment is chosen. Private to this folder. */
#pragma once

#include "ui/common/ui.h"
#include "ui/heap/heap-contents.h"

#define FW_TYPE_SITE_PANE (fw_site_pane_get_type())
G_DECLARE_FINAL_TYPE(FwSitePane, fw_site_pane, FW, SITE_PANE, AdwBin)

/* @site is one of @overview's. */
void fw_site_pane_show(FwSitePane *self, FwHeapOverview *overview, const FwHeapSite *site,
                       guint32 stack);
