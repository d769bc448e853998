/* A list model that has only a length. Its items are empty objects, made when they are asked for.
 *
 * A list view needs a model, but a table's cells look up their text by position. With this model a
 * table of a million rows needs no object for each. Private to this folder. */
#pragma once

#include <gio/gio.h>

#define FW_TYPE_POSITION_LIST (fw_position_list_get_type())
G_DECLARE_FINAL_TYPE(FwPositionList, fw_position_list, FW, POSITION_LIST, GObject)

/* Adds or removes items at the end. The others are not reported as changed. */
void fw_position_list_set_length(FwPositionList *self, guint length);
