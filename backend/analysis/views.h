/* The tables that have a name, for `report --view` and the window's Export menu. Any thread. */
#pragma once

#include "analysis/tables/table.h"

typedef enum { FW_NEEDS_NOTHING, FW_NEEDS_WATCHPOINT, FW_NEEDS_ADDRESSES } FwNeed;

typedef struct {
  const char *name;
  const char *title; /* untranslated */
  FwTable *(*make)(FwSelection *selection);
  FwNeed need;
} FwNamedTable;

/* It ends with a NULL name. */
const FwNamedTable *fw_named_tables(void);

/* Of a table or a picture. */
FwNeed fw_view_need(const char *name);
gboolean fw_profile_meets(const FwProfile *profile, FwNeed need);
