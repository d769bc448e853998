/* The record dialog's watchpoints, and the debug registers that they use. */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_WATCH_LIST (fw_watch_list_get_type())
G_DECLARE_FINAL_TYPE(FwWatchList, fw_watch_list, FW, WATCH_LIST, AdwBin)

void fw_watch_list_add(FwWatchList *self, const char *name);

/* Names are looked up in the file @program, which may be NULL. The file is not read until the list
 * has a watchpoint. */
void fw_watch_list_set_target(FwWatchList *self, const char *program, gboolean has_bpf);

gboolean fw_watch_list_fill_plan(FwWatchList *self, FwPlan *plan, GError **error);

/* The settings of all cards, as "a(sus)". Restoring replaces the cards that are there. */
GVariant *fw_watch_list_save(FwWatchList *self);
void fw_watch_list_restore(FwWatchList *self, GVariant *saved);
