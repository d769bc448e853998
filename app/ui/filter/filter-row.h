/* One row of the builder: a comparison, or a group with the rows inside it. After each edit it
 * changes its FwRow in place, and activates "builder.edited". Private to this folder. */
#pragma once

#include "ui/filter/comparison-editor.h"

#define FW_TYPE_FILTER_ROW (fw_filter_row_get_type())
G_DECLARE_FINAL_TYPE(FwFilterRow, fw_filter_row, FW, FILTER_ROW, GtkBox)

/* The widget of the outermost group, which has only that group's own controls. It puts the rows
 * inside into @children, so that they can scroll while it stays. It borrows all three. */
FwFilterRow *fw_filter_row_new_root(FwRow *root, const FwFilterSubject *subject, GtkBox *children);
