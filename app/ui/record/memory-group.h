/* The part of the record dialog that asks where data addresses come from, whether to follow
 * allocations, and how to filter the samples. */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_MEMORY_GROUP (fw_memory_group_get_type())
G_DECLARE_FINAL_TYPE(FwMemoryGroup, fw_memory_group, FW, MEMORY_GROUP, AdwBin)

/* Chooses the automatic source, unless a source is chosen already. */
void fw_memory_group_switch_on(FwMemoryGroup *self);
gboolean fw_memory_group_fill_plan(FwMemoryGroup *self, FwPlan *plan, GError **error);

/* The settings, as "(ubds)": source, whether to follow allocations, their least size, filter. */
GVariant *fw_memory_group_save(FwMemoryGroup *self);
void fw_memory_group_restore(FwMemoryGroup *self, GVariant *saved);
