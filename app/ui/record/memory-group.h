/* The part of the record dialog that asks where data addresses come from, whether to follow
 * allocations, and how to filter the samples. It emits "changed" when the source does. */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_MEMORY_GROUP (fw_memory_group_get_type())
G_DECLARE_FINAL_TYPE(FwMemoryGroup, fw_memory_group, FW, MEMORY_GROUP, AdwBin)

/* Chooses the automatic source, unless one that measures is chosen already. */
void fw_memory_group_switch_on(FwMemoryGroup *self);

/* Choosing the simulator also names heap blocks. Leaving it switches the group off. */
void fw_memory_group_set_simulated(FwMemoryGroup *self, gboolean is_simulated);
gboolean fw_memory_group_is_simulated(FwMemoryGroup *self);
/* The entry for the sizes of the caches. */
GtkEditable *fw_memory_group_get_caches(FwMemoryGroup *self);

gboolean fw_memory_group_fill_plan(FwMemoryGroup *self, FwPlan *plan, GError **error);

/* The settings, as "(ubds)": source, whether to follow allocations, their least size, filter. */
GVariant *fw_memory_group_save(FwMemoryGroup *self);
void fw_memory_group_restore(FwMemoryGroup *self, GVariant *saved);
