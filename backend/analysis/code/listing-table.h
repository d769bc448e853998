/* A function's listing as a table, with a row for each instruction. Any thread. */
#pragma once

#include "analysis/tables/table.h"

typedef struct {
  const char *function;      /* its name; NULL for the hottest */
  const FwSymbol *symbol;    /* if it is known, the very function, which wins over the name */
  const char *source_folder; /* where moved source files are, or NULL */
} FwCodeViewOptions;

/* It fails only if no selected sample is in the function that is named. */
FwTable *fw_listing_table(FwSelection *selection, FwCodeViewOptions options, GError **error);
