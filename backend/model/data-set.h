/* A set in which equal data shares one FwData, and so one row of a session. The text of what is
 * added must be interned. One thread at a time. */
#pragma once

#include "model/data.h"

GHashTable *fw_data_set_new(void);

/* The member that equals @data, which is a new copy if there was none. It lives as long as @set. */
FwData *fw_data_set_add(GHashTable *set, const FwData *data);
