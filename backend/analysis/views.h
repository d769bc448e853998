/* The tables that have a name, for `report --view` and the window's Export menu. Any thread. */
#pragma once

#include "analysis/table.h"

typedef struct {
  const char *name;
  const char *title; /* untranslated */
  FwTable *(*make)(FwSelection *selection);
  gboolean needs_watchpoint;
} FwNamedTable;

/* It ends with a NULL name. */
const FwNamedTable *fw_named_tables(void);
