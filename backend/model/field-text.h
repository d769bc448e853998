/* The text of each TEXT row of field-table.h. Filtering while recording, filtering a profile,
 * completion and the report of samples all read it from here. Any thread. */
#pragma once

#include "model/sample.h"

/* What a text is taken from. A field reads only the member that its FW_FROM_* trait names, and a
 * field of the whole stack reads @symbol, once for each function. */
typedef struct {
  const FwTask *task;
  const FwEvent *event;
  const FwSymbol *symbol;
  const FwFrame *frame;
  gboolean wants_path; /* of a file: its whole path, and not only its name */
} FwTextSource;

/* Whether @field is a TEXT row. */
gboolean fw_field_has_text(FwField field);

/* NULL if @source has no such text. It lives as long as the things that @source points to. */
const char *fw_field_text(FwField field, const FwTextSource *source);
