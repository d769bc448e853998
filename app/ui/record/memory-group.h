/* The record dialog's choice of data addresses, with their filter.  */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_MEMORY_GROUP (fw_memory_group_get_type())
G_DECLARE_FINAL_TYPE(FwMemoryGroup, fw_memory_group, FW, MEMORY_GROUP, AdwBin)

void fw_memory_group_switch_on(FwMemoryGroup *self);
gboolean fw_memory_group_fill_plan(FwMemoryGroup *self, FwPlan *plan, GError **error);

/* As "(ubds)". */
GVariant *fw_memory_group_save(FwMemoryGroup *self);
void fw_memory_group_restore(FwMemoryGroup *self, GVariant *saved);
