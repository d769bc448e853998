#include "analysis/memory/hot-fields.h"

FwHotFields
fw_hot_fields_measure(const FwLayout *layout)
{
  FwHotFields hot = {0};
  guint64 next_byte = 0, next_line = 0; /* those before have been counted */

  for (guint i = 0; i < layout->rows->len; i++) {
    const FwLayoutRow *row = fw_layout_row(layout, i);
    guint64 end_byte = MAX(row->offset + row->size, next_byte);
    guint64 end_line = MAX(fw_layout_last_line(layout, row) + 1, next_line);

    if (!row->is_tile || row->heat != FW_FIELD_IS_HOT)
      continue;
    hot.n_bytes += end_byte - MAX(row->offset, next_byte);
    hot.n_lines += end_line - MAX(fw_layout_first_line(layout, row), next_line);
    next_byte = end_byte;
    next_line = end_line;
  }
  hot.n_lines_needed = (hot.n_bytes + FW_LINE_BYTES - 1) / FW_LINE_BYTES;
  return hot;
}

gboolean
fw_layout_has_open_arrays(const FwLayout *layout)
{
  for (guint i = 1; i < layout->rows->len; i++) {
    const FwLayoutRow *row = fw_layout_row(layout, i);

    if (row->type && row->type->element && (!row->is_tile || row->size == 0))
      return TRUE;
  }
  return FALSE;
}
